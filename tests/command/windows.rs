//! What is different on Windows. `scripts/test-platforms` checks Ctrl-C, which needs a console.

use std::process::Command;

use ovenbird::files::{Cause, Output, Staged};

use crate::Folder;
use crate::common::skies::{dusk, panorama, radiance_bytes};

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
