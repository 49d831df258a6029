//! The examples keep working.

mod common;
#[path = "../examples/own_device.rs"]
mod own_device;
#[path = "../examples/rebake.rs"]
mod rebake;
#[path = "../examples/stream.rs"]
mod stream;

#[test]
fn own_device() {
    if common::gpu().is_some() {
        own_device::main().unwrap();
    }
}

#[test]
fn stream() {
    stream::main().unwrap();
}

#[test]
fn rebake() {
    if common::gpu().is_some() {
        rebake::main().unwrap();
    }
}
