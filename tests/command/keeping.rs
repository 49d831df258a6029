//! Nothing of the user's is lost, and nothing of ours goes stale.

use ovenbird::environment::sky;

use crate::Folder;
use crate::common::pictures::{dds_cube, jpeg};
use crate::common::skies::radiance_bytes;

const SMALL: &str = "--size 16 --backend cpu";

fn with_park() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.write("in/park.hdr", radiance_bytes(&sky(256).unwrap()));
    folder
}

#[test]
fn what_ovenbird_did_not_write_is_replaced_only_by_force() {
    let folder = with_park();
    image::Rgb32FImage::new(8, 4).save(folder.path("theirs.exr")).unwrap();
    image::RgbImage::new(8, 4).save(folder.path("theirs.png")).unwrap();
    folder.write("theirs.dds", dds_cube(4, &[[1.0; 3]; 96], dds::Format::BC1_UNORM));
    folder.write("a_sun.json", r#"{"sun": "of my level"}"#);
    folder.write("notes", "words");
    for (theirs, options) in [
        ("theirs.exr", "-o theirs.exr"),
        ("theirs.dds", "-o theirs.dds"),
        ("notes", "-o notes"),
        ("theirs.png", "-o a.envm --preview theirs.png"),
        ("a_sun.json", "-o a.envm --extract-sun"),
    ] {
        let before = folder.read(theirs);
        let line = format!("env in/park.hdr {options} {SMALL}");
        folder.fails(&line, &[theirs, "--force"]);
        assert_eq!(folder.read(theirs), before);
        folder.succeeds(&format!("{line} --force"));
        assert_ne!(folder.read(theirs), before);
        folder.succeeds(&line);
    }
    for target in ["bevy", "filament", "godot"] {
        for _ in 0..2 {
            folder.succeeds(&format!("env in --target {target} -o in --sh {SMALL}"));
        }
    }
    folder.fails("env theirs.exr -o theirs.exr --force", &["overwrite"]);
}

#[test]
fn a_rebake_removes_the_json_that_it_outdates_and_no_other() {
    let folder = with_park();
    let bake = |options: &str| {
        folder.succeeds(&format!("env in -o out {options} {SMALL}"));
        folder.names("out").join(" ")
    };
    assert_eq!(bake("--sh --extract-sun"), "park.envm park_sh.json park_sun.json");
    assert_eq!(bake("--target three"), "park.envm park_pmrem.ktx2 park_sh.json park_sun.json");
    assert_eq!(bake("--sh"), "park.envm park_pmrem.ktx2 park_sh.json");
    folder.write("out/park_sun.json", r#"{"mine": true}"#);
    assert_eq!(bake("--target envm"), "park.envm park_pmrem.ktx2 park_sun.json");
    // As the first release wrote it, with no bake named.
    folder.write("out/park_sun.json", r#"{"sun": null}"#);
    assert_eq!(bake("--target envm"), "park.envm park_pmrem.ktx2");
}

#[test]
fn two_sources_with_one_name_are_both_refused_and_the_rest_are_baked() {
    let folder = with_park();
    folder.succeeds(&format!("env in -o out {SMALL}"));
    let before = folder.read("out/park.envm");
    for name in ["in/Park.jpg", "in/sea.jpg"] {
        folder.write(name, jpeg(&image::RgbImage::new(16, 8), &[]));
    }
    let (status, _, stderr) = folder.run(&format!("env in -o out {SMALL}"));
    assert!(
        status == Some(1) && stderr.contains("Park.jpg would") && stderr.contains("park.hdr would"),
        "{stderr}"
    );
    assert!(
        folder.names("out") == ["park.envm", "sea.envm"] && folder.read("out/park.envm") == before
    );
}

#[cfg(unix)]
#[test]
fn a_batch_takes_links_names_what_it_skips_and_opens_no_pipe() {
    let folder = with_park();
    std::os::unix::fs::symlink("park.hdr", folder.path("in/current.hdr")).unwrap();
    folder.write("in/dunes.avif", "not read");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(folder.path("in/pipe.exr"))
            .status()
            .unwrap()
            .success()
    );
    let (status, _, stderr) = folder.run(&format!("env in -o out {SMALL}"));
    assert!(
        status == Some(0) && stderr.contains("dunes.avif") && stderr.contains("pipe.exr"),
        "{stderr}"
    );
    assert_eq!(folder.names("out"), ["current.envm", "park.envm"]);
    for line in ["env in/pipe.exr -o out", "inspect in/pipe.exr", "verify sky in/pipe.exr"] {
        folder.fails(line, &["pipe.exr", "not a regular file"]);
    }
}

#[test]
fn inspect_fails_on_a_file_of_nans() {
    let folder = Folder::new();
    folder.write("bake.dds", dds_cube(4, &[[f32::NAN; 3]; 96], dds::Format::R32G32B32A32_FLOAT));
    exr::prelude::write_rgb_file(folder.path("picture.exr"), 8, 4, |_, _| (f32::NAN, 0f32, 0f32))
        .unwrap();
    folder.fails("inspect bake.dds", &["bake.dds", "288 values"]);
    folder.fails("inspect picture.exr --json", &["picture.exr", "32 values"]);
}

#[test]
fn the_result_says_how_the_source_was_read_and_a_refusal_what_would_read_it() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("beach")).unwrap();
    for face in ["px", "nx", "py", "ny", "pz", "nz"] {
        image::RgbImage::new(4, 4).save(folder.path(&format!("beach/{face}.png"))).unwrap();
    }
    assert!(folder.succeeds(&format!("env beach -o a.envm {SMALL}")).contains("(faces, sRGB)"));
    folder.succeeds("verify beach a.envm --texels 5");
    let record: serde_json::Value =
        serde_json::from_str(&folder.succeeds(&format!("env beach/ -o out --json {SMALL}")))
            .unwrap();
    assert!(
        record["layout"] == "faces"
            && record["color_space"] == "sRGB"
            && folder.names("out") == ["beach.envm"]
    );

    for (width, height, layout) in [
        (60, 40, "3x2"),
        (40, 60, "2x3"),
        (80, 20, "dome"),
        (64, 36, "panorama"),
        (64, 48, "horizontal-cross"),
    ] {
        let photograph =
            image::RgbImage::from_fn(width, height, |x, y| [3 * x as u8, 4 * y as u8, 0].into());
        photograph.save(folder.path("photo.png")).unwrap();
        folder.fails("env photo.png -o a.envm", &[&format!("--layout {layout}")]);
        assert!(
            folder
                .succeeds(&format!("env photo.png -o a.envm --layout {layout} {SMALL}"))
                .contains(&format!("({layout}, "))
        );
    }
}
