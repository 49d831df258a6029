//! Keeps the library in memory until the process ends.
//!
//! Godot unloads it before it exits, but the threads of rayon's pool never stop. One that woke in
//! unloaded code would crash the exit. On Linux, `build.rs` has the linker do the same. macOS never
//! unloads a library that has thread-local values.

use std::ffi::c_void;

const GET_MODULE_HANDLE_EX_FLAG_PIN: u32 = 1;
const GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS: u32 = 4;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut *mut c_void) -> i32;
}

/// The C runtime calls the functions in this section as the library is loaded.
#[used]
#[unsafe(link_section = ".CRT$XCU")]
static ON_LOAD: extern "C" fn() = pin;

extern "C" fn pin() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    let mut module = std::ptr::null_mut();
    // SAFETY: the address is within this library, and `module` is valid to write.
    unsafe { GetModuleHandleExW(flags, (&raw const ON_LOAD).cast(), &mut module) };
}
