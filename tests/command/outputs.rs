//! Targets, containers and batches.

use ovenbird::environment::sky;
use ovenbird::glam::Vec3;
use serde_json::Value;

use crate::Folder;
use crate::common::skies::{dusk, panorama, radiance_bytes};

const SMALL: &str = "--size 16 --backend cpu";

fn json(text: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(text.as_ref()).unwrap()
}

#[test]
fn each_target_writes_its_files_and_inspect_reads_them() {
    let folder = Folder::new();
    folder.write("é.HDR", radiance_bytes(&sky(64).unwrap()));
    for (target, container, files) in [
        ("envm", "ENVM", &["é.envm"][..]),
        ("bevy", "KTX2", &["é_diffuse.ktx2", "é_specular.ktx2"]),
        ("three", "KTX2", &["é_pmrem.ktx2"]),
        ("filament", "KTX", &["é_ibl.ktx", "é_skybox.ktx"]),
        ("gltf", "KTX2", &["é_diffuse.ktx2", "é_specular.ktx2"]),
        ("godot", "DDS", &["é_diffuse.dds", "é_specular.dds"]),
    ] {
        let said = folder.succeeds(&format!("env é.HDR --target {target} -o new/{target} {SMALL}"));
        assert_eq!(folder.names(&format!("new/{target}")), files);
        for file in files {
            assert!(target == "envm" || said.contains(&format!("{file}\"")), "{said}");
            let report = json(folder.succeeds(&format!("inspect new/{target}/{file} --json")));
            assert!(
                report["container"] == container
                    && report["levels"][0]["mean"].as_f64() > Some(0.1)
            );
        }
    }
    let source = json(folder.succeeds("inspect é.HDR --json"));
    assert!(source["layout"] == "panorama" && source["levels"][0]["size"] == 64);
}

#[test]
fn the_extension_chooses_the_container() {
    let folder = Folder::new();
    folder.write("in.hdr", radiance_bytes(&sky(64).unwrap()));
    for (file, options, said) in [
        ("a.KTX2", "--format rgb9e5 --zstd", "KTX2, RGB9E5"),
        ("a.dds", "--format BC6H", "DDS, BC6H"),
        ("a.exr", "--sh", "OpenEXR, RGBA32F"),
    ] {
        folder.succeeds(&format!("env in.hdr -o {file} {options} {SMALL}"));
        assert!(folder.succeeds(&format!("inspect {file}")).contains(said));
    }
    assert_eq!(
        folder.names("."),
        [
            "a.KTX2",
            "a.dds",
            "a.exr",
            "a_diffuse.dds",
            "a_diffuse.exr",
            "a_diffuse.ktx2",
            "a_sh.json",
            "in.hdr"
        ]
    );
    assert_eq!(json(folder.read("a_sh.json"))["diffuse"].as_array().unwrap().len(), 9);
    assert!(folder.succeeds("inspect a_sh.json").contains("radiance"));

    folder.fails("env in.hdr -o b.envm --format rgba16f", &["rgba16f", "rgba32f"]);
    folder.fails("env in.hdr -o b.dds --zstd", &["only KTX2"]);
    folder.fails("env in.hdr -o b.ktx", &["b.ktx", ".ktx2"]);
    folder.fails("env in.hdr -o b.ktx2 --target bevy", &["folder"]);
    folder.fails("env in.hdr sky -o b.envm", &["b.envm", "2 sources"]);
    folder.fails("env a_diffuse.exr -o a.exr", &["overwrite"]);
}

#[test]
fn a_batch_goes_on_past_a_bad_file_and_overwrites_nothing() {
    let folder = Folder::new();
    for (path, level) in [("a/x.hdr", 1.0), ("b/w.hdr", 2.0), ("a/y.hdr", 4.0)] {
        std::fs::create_dir_all(folder.path(path).parent().unwrap()).unwrap();
        folder.write(path, radiance_bytes(&panorama(16, |_| Vec3::splat(level))));
    }
    for other in ["a/bad.hdr", "a/._x.hdr", "a/notes.txt"] {
        folder.write(other, "words");
    }
    let (status, stdout, stderr) =
        folder.run(&format!("env a b/w.hdr ./a/y.hdr -o out --json {SMALL}"));
    assert!(
        status == Some(1) && stderr.contains("bad.hdr") && stderr.contains("1 of 4"),
        "{stderr}"
    );
    let records: Vec<_> = stdout.lines().map(json).collect();
    assert!(records.len() == 4 && records[0]["error"].is_string());
    for stage in ["decode", "bake", "encode", "write"] {
        assert!(
            records[1..]
                .iter()
                .all(|record| record["seconds"][stage].is_f64() && record["error"].is_null())
        );
    }
    assert_eq!(folder.names("out"), ["w.envm", "x.envm", "y.envm"]);
    for (name, level) in [("x", 1.0), ("w", 2.0), ("y", 4.0)] {
        assert_eq!(
            json(folder.succeeds(&format!("inspect out/{name}.envm --json")))["levels"][1]["mean"],
            level
        );
    }
    folder.fails("env out -o again", &["out", "no picture"]);
    folder.fails("env a -o out --preview p.png", &["p.png", "3 sources"]);
}

#[test]
fn a_sun_is_reported_in_the_targets_world_or_said_to_be_missing() {
    let folder = Folder::new();
    folder.write("sunny.hdr", radiance_bytes(&sky(512).unwrap()));
    folder.write("dull.hdr", radiance_bytes(&panorama(64, dusk)));
    let direction = |options: &str| {
        assert!(
            folder
                .succeeds(&format!("env sunny.hdr -o out --extract-sun {options} {SMALL}"))
                .contains("Sun: ")
        );
        let towards = json(folder.read("out/sunny_sun.json"))["sun"]["direction"].clone();
        Vec3::from_array(serde_json::from_value(towards).unwrap())
    };
    let plain = direction("--target envm");
    folder.succeeds("verify sunny.hdr out/sunny.envm --extract-sun --texels 50");
    folder.fails("verify sunny.hdr out/sunny.envm --texels 50", &["threshold"]);
    assert_eq!(direction("--target bevy"), plain);
    assert_eq!(direction("--target godot"), Vec3::new(-plain.z, plain.y, plain.x));
    assert_eq!(direction("--target three --rotate 90"), Vec3::new(plain.z, plain.y, -plain.x));

    assert!(
        folder
            .succeeds(&format!("env dull.hdr -o dull.envm --extract-sun {SMALL}"))
            .contains("No sun")
    );
    assert!(json(folder.read("dull_sun.json"))["sun"].is_null());
}

#[test]
fn a_name_that_was_not_typed_loses_no_picture_and_no_other_bake() {
    let folder = Folder::new();
    for skybox in ["beach/", "forest/", "forest/dusk_"] {
        std::fs::create_dir_all(folder.path(&skybox.replace("dusk_", ""))).unwrap();
        let faces = ["px", "nx", "py", "ny", "pz", "nz"].map(|face| format!("{skybox}{face}.png"));
        faces.iter().for_each(|face| image::RgbImage::new(4, 4).save(folder.path(face)).unwrap());
        folder.succeeds(&format!(
            "env {} --faces {} -o out/ {SMALL}",
            faces[0],
            faces[1..].join(" ")
        ));
    }
    assert_eq!(folder.names("out"), ["beach.envm", "dusk.envm", "forest.envm"]);

    folder.write("out/park.hdr", radiance_bytes(&sky(32).unwrap()));
    for _ in 0..2 {
        folder.succeeds(&format!("env out --target exr -o out {SMALL}"));
    }
    assert_eq!(folder.names("out")[3..], ["park.exr", "park.hdr", "park_diffuse.exr"]);
    image::Rgb32FImage::new(8, 4).save(folder.path("out/park.exr")).unwrap();
    let original = folder.read("out/park.exr");
    folder
        .fails(&format!("env out/park.hdr --target exr -o out {SMALL}"), &["park.exr", "--force"]);
    assert_eq!(folder.read("out/park.exr"), original);
}
