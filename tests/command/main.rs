//! The `ovenbird` command, as a user runs it.

#[path = "../common/mod.rs"]
mod common;
mod devices;
#[cfg(target_os = "linux")]
mod faults;
mod keeping;
mod lighting;
mod outputs;
mod pipelines;
mod terrain;
mod verifying;
#[cfg(windows)]
mod windows;

use std::path::PathBuf;
use std::process::Command;

/// An empty folder to run the command in.
struct Folder {
    folder: tempfile::TempDir,
    without_drivers: bool,
}

impl Folder {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), without_drivers: false }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Without a batch's ledger.
    fn names(&self, within: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(within)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| name != ".ovenbird-bakes.json");
        names.sort();
        names
    }

    /// The status, standard output and standard error. Arguments are split at single spaces.
    fn run(&self, arguments: &str) -> (Option<i32>, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ovenbird"));
        if self.without_drivers {
            // wgpu's stand-in back end is not compiled in, so this leaves no adapter.
            command.env("WGPU_BACKEND", "noop");
        }
        let output = command.args(arguments.split(' ')).current_dir(&self.folder).output().unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    #[track_caller]
    fn succeeds(&self, arguments: &str) -> String {
        let (status, stdout, stderr) = self.run(arguments);
        assert_eq!(status, Some(0), "{arguments}: {stdout}{stderr}");
        stdout
    }

    /// It must fail with one line that holds each of `words`.
    #[track_caller]
    fn fails(&self, arguments: &str, words: &[&str]) {
        let (status, _, stderr) = self.run(arguments);
        let named = words.iter().all(|word| stderr.contains(word));
        assert!(
            status == Some(1) && stderr.lines().count() == 1 && named,
            "{arguments}: {status:?} {stderr}"
        );
    }
}
