//! `verify` on every kind of file.

use ovenbird::glam::{Vec3, vec3};

use crate::Folder;
use crate::common::skies::{disc, dusk, panorama, radiance_bytes};

const QUICK: &str = "--texels 30";

fn with_sources() -> Folder {
    let folder = Folder::new();
    let sky =
        |direction: Vec3| dusk(direction) + 900.0 * disc(direction, vec3(0.6, 0.64, 0.48), 6.0);
    folder.write("park.hdr", radiance_bytes(&panorama(128, sky)));
    folder.write(
        "mirrored.hdr",
        radiance_bytes(&panorama(128, |direction| sky(direction * vec3(1.0, 1.0, -1.0)))),
    );
    folder.write("brighter.hdr", radiance_bytes(&panorama(128, |direction| sky(direction) * 1.25)));
    folder
}

#[track_caller]
fn is_refused(folder: &Folder, arguments: &str) {
    let (status, stdout, stderr) = folder.run(&format!("verify {arguments} {QUICK}"));
    assert!(status == Some(1) && stderr.starts_with("error: "), "{arguments}: {stdout}{stderr}");
}

#[test]
fn every_file_passes_untold_and_fails_against_the_wrong_source() {
    let mut exports = vec![
        "bevy --format bc6h",
        "three",
        "three-cubeuv",
        "babylon",
        "filament",
        "godot --format rgb9e5",
        "exr",
    ];
    exports.extend(cfg!(feature = "uastc").then_some("gltf --format uastc"));
    for export in exports {
        let folder = with_sources();
        folder.succeeds(&format!("env park.hdr -o out --size 32 --rotate 33 --exposure -1.5 --clamp 200 --target {export}"));
        let mut chains = 0;
        for file in folder.names("out") {
            let report = folder.succeeds(&format!("verify park.hdr out/{file} {QUICK}"));
            chains += usize::from(report.contains("on screen"));
            is_refused(&folder, &format!("mirrored.hdr out/{file}"));
            let notes = folder.succeeds(&format!("inspect out/{file}"));
            assert!(notes.contains("settings: rotate 33, exposure -1.5, clamp 200"), "{notes}");
        }
        assert_eq!(chains, 1, "{export}");
    }
}

#[test]
fn a_fitted_file_fails_if_it_is_damaged_or_too_dark() {
    let folder = with_sources();
    folder.succeeds("env park.hdr -o . --size 64 --target three");
    is_refused(&folder, "brighter.hdr park_pmrem.ktx2");
    let whole = folder.read("park_pmrem.ktx2");
    // The smallest mip comes first, so these are in a rough mip and in mip 0.
    for (start, byte) in [(whole.len() / 8, 0), (whole.len() / 2, 0), (whole.len() / 2, 0xff)] {
        let mut damaged = whole.clone();
        damaged[start..][..512].fill(byte);
        folder.write("damaged.ktx2", damaged);
        is_refused(&folder, "park.hdr damaged.ktx2");
    }
}

#[test]
fn a_file_with_no_recipe_is_told_its_target() {
    let folder = with_sources();
    folder.succeeds("env park.hdr -o . --size 32 --target godot --exact --mips 4");
    let mut file = folder.read("park_specular.dds");
    file[32..76].fill(0);
    folder.write("park_specular.dds", file);
    is_refused(&folder, "park.hdr park_specular.dds");
    folder.succeeds(&format!("verify park.hdr park_specular.dds --target godot {QUICK}"));
}
