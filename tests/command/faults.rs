//! What the system does to a running command.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use crate::Folder;

const OLD: &[u8] = b"an earlier bake";

/// Runs a line of shell in which `ovenbird` is the command, and takes the shell's process.
fn start(folder: &Folder, line: &str) -> Child {
    Command::new("sh")
        .args(["-c", &line.replace("ovenbird", "exec \"$0\""), env!("CARGO_BIN_EXE_ovenbird")])
        .current_dir(folder.path("."))
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[track_caller]
fn fails(folder: &Folder, line: &str, words: &[&str]) {
    let output = start(folder, line).wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    let is_named = said.lines().count() == 1 && words.iter().all(|word| said.contains(word));
    assert!(output.status.code() == Some(1) && is_named, "{line}: {:?} {said}", output.status);
}

#[test]
fn a_disk_that_fills_loses_no_earlier_file() {
    let folder = Folder::new();
    for name in ["a.envm", "a.ktx2", "a.dds", "a.exr"] {
        folder.write(name, OLD);
        let line = format!("ulimit -f 64; ovenbird env sky -o {name} --size 64 --backend cpu");
        fails(&folder, &line, &[name, "too large"]);
        assert_eq!(folder.read(name), OLD);
    }
    // Here the chain fits, and the second file of the pair does not.
    let line =
        "ulimit -f 64; ovenbird env sky -o a.dds --size 16 --irradiance-size 128 --backend cpu";
    fails(&folder, line, &["a_diffuse.dds", "too large"]);
    assert_eq!((&folder.read("a.dds")[..], folder.names(".").len()), (OLD, 4));

    fails(
        &folder,
        "ulimit -f 8; ovenbird terrain noise -o t --depth 0 --backend cpu",
        &["too large"],
    );
    // What was written is whole, and no manifest vouches for the folder.
    for name in folder.names("t") {
        assert!(name.starts_with(|first: char| first.is_ascii_digit()), "{name}");
        folder.succeeds(&format!("inspect t/{name}"));
    }
}

#[test]
fn memory_that_is_refused_is_named() {
    let folder = Folder::new();
    let limit = "export RAYON_NUM_THREADS=2 MALLOC_ARENA_MAX=1; ulimit -v 400000";
    fails(
        &folder,
        &format!("{limit}; ovenbird env sky -o a.envm --size 2048 --backend cpu"),
        &["out of memory"],
    );
    assert!(folder.names(".").is_empty());
}

#[test]
fn an_interrupt_during_a_write_leaves_the_earlier_file_and_no_other() {
    for (name, signal) in [("INT", 2), ("TERM", 15)] {
        let folder = Folder::new();
        folder.write("a.ktx2", OLD);
        // The file stays open for as long as this compression takes, which is many seconds.
        let mut bake =
            start(&folder, "ovenbird env sky -o a.ktx2 --format rgba32f --zstd=22 --backend cpu");
        let open_files = format!("/proc/{}/fd", bake.id());
        let mut sightings = 0;
        while sightings < 20 {
            assert!(bake.try_wait().unwrap().is_none());
            let files = std::fs::read_dir(&open_files)
                .unwrap()
                .filter_map(|file| file.ok()?.path().read_link().ok());
            sightings += files
                .filter(|file| file.starts_with(folder.path("").canonicalize().unwrap()))
                .count();
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert_eq!(folder.names(".").len(), 2);
        assert!(start(&folder, &format!("kill -{name} {}", bake.id())).wait().unwrap().success());
        assert_eq!(bake.wait().unwrap().signal(), Some(signal));
        assert_eq!((&folder.read("a.ktx2")[..], folder.names(".").len()), (OLD, 1));
    }
}

#[test]
fn processes_that_write_one_output_leave_the_whole_of_one_bake() {
    let folder = Folder::new();
    let line = |stops: u32, name: &str| {
        format!("ovenbird env sky -o {name}.dds --exposure={stops} --size 128 --backend cpu")
    };
    let pair = |name: &str| {
        [folder.read(&format!("{name}.dds")), folder.read(&format!("{name}_diffuse.dds"))]
    };
    let alone = [0, 1, 2, 3].map(|stops| {
        assert!(start(&folder, &line(stops, "alone")).wait().unwrap().success());
        pair("alone")
    });
    for _ in 0..3 {
        let rivals = [0, 1, 2, 3].map(|stops| start(&folder, &line(stops, "shared")));
        assert!(rivals.into_iter().all(|mut rival| rival.wait().unwrap().success()));
        assert!(alone.contains(&pair("shared")) && folder.names(".").len() == 4);
    }
}

#[test]
fn standard_output_may_be_closed_gone_or_full() {
    let folder = Folder::new();
    let bake = "ovenbird env sky --size 16 --backend cpu --target three --json -o";
    assert!(start(&folder, &format!("{bake} closed >&- 2>&-")).wait().unwrap().success());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    for arguments in [
        "env sky --size 16 --backend cpu --target three -o gone",
        "inspect gone/sky_pmrem.ktx2",
        "adapters",
        "--help",
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ovenbird"));
        command
            .args(arguments.split(' '))
            .current_dir(folder.path("."))
            .stdout(writer.try_clone().unwrap());
        assert!(command.output().unwrap().status.success(), "{arguments}");
    }
    fails(&folder, &format!("{bake} full >/dev/full"), &["standard output", "No space"]);
    let [closed, gone, full] =
        ["closed", "gone", "full"].map(|name| folder.read(&format!("{name}/sky_pmrem.ktx2")));
    assert!(closed == gone && gone == full);
}

#[test]
fn an_interrupt_ends_the_wait_for_a_folders_lock_with_nothing_written() {
    for (name, signal) in [("INT", 2), ("TERM", 15)] {
        let folder = Folder::new();
        let held = std::fs::File::open(folder.path(".")).unwrap();
        held.lock().unwrap();
        let mut bake = start(&folder, "ovenbird env sky -o a.dds --size 16 --backend cpu");
        let is_waiting =
            |line: &str| line.contains("->") && line.contains(&format!(" {} ", bake.id()));
        while !std::fs::read_to_string("/proc/locks").unwrap().lines().any(is_waiting) {
            assert!(!folder.path("a.dds").exists());
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert!(start(&folder, &format!("kill -{name} {}", bake.id())).wait().unwrap().success());
        // The lock is still held, so only the signal can end it.
        let ended = (0..5000).find_map(|_| {
            std::thread::sleep(std::time::Duration::from_millis(2));
            bake.try_wait().unwrap()
        });
        drop(held);
        bake.wait().unwrap();
        assert_eq!(ended.and_then(|status| status.signal()), Some(signal));
        assert!(folder.names(".").is_empty());
    }
}

#[test]
fn a_header_that_claims_too_much_is_refused_within_a_memory_cap() {
    use crate::common::pictures::*;
    let folder = Folder::new();
    let picture = image::RgbImage::from_fn(30, 15, |x, y| [(x * y) as u8; 3].into());
    let patched = |mut bytes: Vec<u8>, at: usize, with: &[u8]| {
        bytes[at..at + with.len()].copy_from_slice(with);
        bytes
    };
    let square = [8192u32.to_le_bytes(); 2].concat();
    let mut tiff = tiff::<tiff::encoder::colortype::RGB8>(
        (30, 15),
        &picture,
        tiff::encoder::Compression::Lzw,
        None,
    );
    // The width, the height and the rows of a strip are each one LONG.
    for (tag, value) in [(256u16, 32_768u32), (257, 16_384), (278, 16_384)] {
        let entry = [&tag.to_le_bytes()[..], b"\x04\0\x01\0\0\0"].concat();
        let at = tiff.windows(8).position(|bytes| bytes == entry).unwrap();
        tiff = patched(tiff, at + 8, &value.to_le_bytes());
    }
    folder.succeeds("env sky --target bevy -o . --size 16 --backend cpu");
    let dds = dds_cube(4, &[[1.0; 3]; 96], dds::Format::R16G16B16A16_FLOAT);
    for (name, bytes, cause) in [
        ("a.tif", tiff, "truncated"),
        ("a.dds", patched(dds, 12, &square), "truncated"),
        ("a.ktx", ktx_cube(8192, [0x1406, 0x1908, 0x8814], &[0; 96]), "truncated"),
        ("a.ktx2", patched(folder.read("sky_specular.ktx2"), 20, &square), "truncated"),
        // Any size can be a valid WebP, so the cap is what refuses this one.
        (
            "a.webp",
            patched(webp(&picture, None), 21, &(16_381u32 | 8190 << 14).to_le_bytes()),
            "memory",
        ),
    ] {
        folder.write(name, bytes);
        let limit = "export RAYON_NUM_THREADS=2 MALLOC_ARENA_MAX=1; ulimit -v 400000";
        fails(
            &folder,
            &format!("{limit}; ovenbird env {name} -o out.envm --size 16 --backend cpu"),
            &[name, cause],
        );
    }
}
