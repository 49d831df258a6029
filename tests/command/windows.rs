//! What is different on Windows.

use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};

use ovenbird::files::{Cause, Output, Staged};

use crate::Folder;
use crate::common::skies::{dusk, panorama, radiance_bytes};

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GenerateConsoleCtrlEvent(event: u32, group: u32) -> i32;
}

#[test]
fn wildcards_drive_letters_backslashes_and_accents_work() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("cielos")).unwrap();
    for name in ["cielos\\mañana.hdr", "cielos\\夜.HDR"] {
        folder.write(name, radiance_bytes(&panorama(32, dusk)));
    }
    let output = folder.path("été\\out");
    assert_eq!(output.to_str().unwrap().as_bytes()[1], b':');
    let mut command = Command::new(env!("CARGO_BIN_EXE_ovenbird"));
    command.args(["env", "--size", "16", "-o"]).arg(output).arg("cielos\\*.hdr");
    assert!(command.current_dir(folder.path("")).output().unwrap().status.success());
    assert_eq!(folder.names("été/out"), ["mañana.envm", "夜.envm"]);
}

#[test]
fn a_file_that_is_open_keeps_its_whole_set_as_it_was() {
    let folder = Folder::new();
    folder.succeeds("env sky -o a.dds --size 16");
    let before = folder.read("a.dds");
    let outputs = ["a.dds", "a_diffuse.dds"].map(|name| Output::new(folder.path(name)).unwrap());
    let staged = outputs.iter().map(|output| output.stage(b"new").unwrap()).collect();

    let held = std::fs::File::open(folder.path("a_diffuse.dds")).unwrap();
    assert!(matches!(Staged::commit_all(staged).unwrap_err().cause, Cause::OpenElsewhere));
    folder.fails("env sky -o a.dds --size 32", &["a_diffuse.dds", "another program"]);
    assert_eq!(folder.read("a.dds"), before);
    assert_eq!(folder.names(""), ["a.dds", "a_diffuse.dds"]);
    drop(held);
    folder.succeeds("env sky -o a.dds --size 32");
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    // An interrupt travels through a console, so the test runs again in one of its own.
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    let mut again = Command::new(std::env::current_exe().unwrap());
    again
        .args(["--ignored", "--exact", "windows::interrupt_a_bake"])
        .creation_flags(CREATE_NO_WINDOW);
    let report = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
}

#[test]
#[ignore = "needs a console, which an_interrupt_leaves_no_temporary_file gives it"]
fn interrupt_a_bake() {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const CTRL_BREAK_EVENT: u32 = 1;
    const STATUS_CONTROL_C_EXIT: u32 = 0xc000_013a;
    let folder = Folder::new();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ovenbird"));
    command
        .args("env sky -o a.ktx2 --size 256 --format rgba32f --zstd=22".split(' '))
        .current_dir(folder.path(""));
    let mut bake =
        command.creation_flags(CREATE_NEW_PROCESS_GROUP).stdout(Stdio::null()).spawn().unwrap();
    // The file that is being compressed stays for seconds, where a trial write is gone at once.
    let mut seen = 0;
    while seen < 10 {
        assert!(bake.try_wait().unwrap().is_none(), "the bake ended first");
        seen = if folder.names("").is_empty() { 0 } else { seen + 1 };
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert_ne!(GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, bake.id()), 0);
    assert_eq!(bake.wait().unwrap().code(), Some(STATUS_CONTROL_C_EXIT as i32));
    assert!(folder.names("").is_empty());
}
