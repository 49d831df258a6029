//! Sizes, budgets, pictures for a page, and batches that are run again.

use ovenbird::glam::Vec3;
use serde_json::Value;

use crate::Folder;
use crate::common::skies::{dusk, lamps, panorama, radiance_bytes};

fn records(folder: &Folder, arguments: &str) -> Vec<Value> {
    let lines = folder.succeeds(&format!("{arguments} --json"));
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn an_engines_size_follows_its_source_and_a_containers_does_not() {
    let folder = Folder::new();
    for (width, options, size) in [
        (64, "--target bevy", 64),
        (512, "--target bevy", 128),
        (600, "--target bevy", 256),
        (64, "--target bevy --size 128", 128),
        (64, "--target bevy --mips 7", 256),
        (64, "--target dds", 512),
    ] {
        folder.write("in.hdr", radiance_bytes(&panorama(width, dusk)));
        assert_eq!(
            records(&folder, &format!("env in.hdr -o out {options}"))[0]["size"],
            size,
            "{width} {options}"
        );
    }
}

#[test]
fn a_budget_is_kept_or_the_smallest_bake_is_named() {
    let folder = Folder::new();
    folder.write(
        "in.hdr",
        radiance_bytes(&panorama(512, |direction| dusk(direction) + lamps(direction))),
    );
    let mut sizes = Vec::new();
    for (text, most) in [("40k", 40_000), ("0.15MB", 150_000)] {
        let record =
            &records(&folder, &format!("env in.hdr -o out --target bevy --budget {text}"))[0];
        let lengths: Vec<_> = record["files"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| folder.read(file.as_str().unwrap()).len())
            .collect();
        assert!(
            lengths.iter().sum::<usize>() <= most && record["bytes"] == Value::from(lengths),
            "{record}"
        );
        sizes.push(record["size"].as_u64().unwrap());
    }
    assert!(sizes[0] < sizes[1], "{sizes:?}");

    let (_, _, refusal) = folder.run("env in.hdr -o none --target three --budget 100");
    let smallest = refusal.split("can be is ").nth(1).unwrap().split(',').next().unwrap();
    assert!(folder.names("none").is_empty());
    folder.succeeds(&format!("env in.hdr -o none --target three --budget {smallest}"));
}

#[test]
fn a_plain_sky_gets_the_largest_size_that_fits_once_it_is_compressed() {
    let folder = Folder::new();
    folder.write("in.hdr", radiance_bytes(&panorama(512, |_| ovenbird::glam::Vec3::ONE)));
    let options = "env in.hdr -o out.ktx2 --format rgba16f --budget 40k";
    let record = &records(&folder, options)[0];
    assert!(record["size"] == 128 && folder.read("out.ktx2").len() <= 40_000, "{record}");
}

#[test]
fn a_budget_of_just_a_bakes_bytes_gets_that_size() {
    let folder = Folder::new();
    for target in ["three-cubeuv --format rgba16f --zstd=3", "babylon"] {
        let options = format!("env sky -o out --exact --target {target}");
        let bytes = &records(&folder, &format!("{options} --size 32"))[0]["bytes"][0];
        let record = &records(&folder, &format!("{options} --budget {bytes}"))[0];
        assert_eq!(record["size"], 32, "{record}");
    }
}

#[test]
fn uastc_is_chosen_for_a_page_or_is_refused_by_a_build_without_it() {
    let folder = Folder::new();
    if cfg!(feature = "uastc") {
        let record = &records(&folder, "env sky -o out --target three --size 64 --budget 34k")[0];
        assert!(record["format"] == "uastc" && record["size"] == 64, "{record}");
    } else {
        folder.fails("env sky -o out --target three --format uastc", &["--features uastc"]);
    }
}

#[test]
fn a_batch_bakes_again_only_what_has_changed() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    let write = |name: &str, gain: f32| {
        folder.write(name, radiance_bytes(&panorama(32, |direction| dusk(direction) * gain)))
    };
    write("in/a.hdr", 1.0);
    write("in/b.hdr", 2.0);
    let baked = |options: &str| {
        let records =
            records(&folder, &format!("env in -o out --target bevy --size 16 --preview{options}"));
        assert_eq!(records.len(), 2);
        assert!(records.iter().all(|record| record["files"].as_array().unwrap().len() == 3));
        let baked = records.iter().filter(|record| record["skipped"] == false);
        baked.map(|record| record["source"].as_str().unwrap()[3..4].to_owned()).collect::<String>()
    };
    assert_eq!(baked(""), "ab");
    write("in/a.hdr", 1.0);
    assert_eq!(baked(""), "");
    write("in/a.hdr", 4.0);
    assert_eq!(baked(""), "a");
    std::fs::remove_file(folder.path("out/b_preview.png")).unwrap();
    assert_eq!(baked(""), "b");
    folder.succeeds("env in/a.hdr -o out --target bevy --size 32");
    assert_eq!(baked(""), "a");
    assert_eq!(baked(" --force"), "ab");
    assert_eq!(baked(" --exposure 1"), "ab");
    folder.write("out/.ovenbird-bakes.json", "[damaged");
    assert_eq!(baked(" --exposure 1"), "ab");
    assert_eq!(baked(" --exposure 1"), "");
}

#[test]
fn a_backdrop_is_the_tone_mapped_sky_and_is_no_source() {
    let folder = Folder::new();
    folder.write(
        "a.hdr",
        radiance_bytes(&panorama(256, |direction| {
            Vec3::splat(if direction.z > 0.0 { 1.0 } else { 0.0 })
        })),
    );
    let greys = |options: &str| {
        assert_eq!(records(&folder, &format!("env . -o . --size 16 {options}")).len(), 1);
        let picture = image::open(folder.path("a_backdrop.jpg")).unwrap().into_luma8();
        assert_eq!(picture.dimensions(), (256, 128));
        [64, 122, 192].map(|x| picture.get_pixel(x, 64).0[0])
    };
    // 1 - 1/e is 208 in sRGB.
    assert!(matches!(greys("--backdrop"), [0..3, 0..3, 206..211]));
    assert!(matches!(greys("--backdrop --rotate 180"), [206..211, 206..211, 0..3]));
    assert!(matches!(greys("--backdrop-blur 0.4"), [0..60, 100..190, 200..211]));
    folder.fails("env a.hdr -o . --backdrop-blur 2", &["2", "0 to 1"]);
}
