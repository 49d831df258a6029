use ovenbird::environment::{Method, Settings, bake_payload, sky};
use ovenbird::files::read_source;

use crate::Folder;
use crate::common::gpu;
use crate::common::skies::radiance_bytes;

fn with_panorama() -> Folder {
    let folder = Folder::new();
    folder.write("in.hdr", radiance_bytes(&sky(256).unwrap()));
    folder
}

#[test]
fn the_file_is_the_librarys_payload() {
    let folder = with_panorama();
    let said = folder.succeeds("env in.hdr -o é.envm --size 64 --irradiance-size 8 --mips 3 --method sampled --samples 32 --clamp 5 --backend cpu");
    let settings = Settings {
        size: 64,
        irradiance_size: 8,
        mips: Some(3),
        method: Method::Sampled,
        samples: 32,
        clamp: 5.0,
        ..Settings::default()
    };
    let expected =
        bake_payload(&read_source(folder.path("in.hdr")).unwrap(), &settings, &ovenbird::Serial)
            .unwrap();
    assert!(folder.read("é.envm") == *expected && said.contains("on cpu"));
    assert_eq!(folder.names("."), ["in.hdr", "é.envm"]);
}

#[test]
fn the_defaults_as_inspect_reports_them_and_a_preview() {
    let folder = Folder::new();
    folder.succeeds("env sky -o sky.envm --preview sky.png");
    let report: serde_json::Value =
        serde_json::from_str(&folder.succeeds("inspect sky.envm --json")).unwrap();
    assert_eq!(
        ["prefilter_face", "prefilter_mips", "irradiance_face"]
            .map(|key| report[key].as_u64().unwrap()),
        [512, 7, 32]
    );
    assert_eq!(report["levels"][7]["roughness"], 1.0);
    assert!(folder.succeeds("inspect sky.envm").contains("mip 6"));

    let preview = image::load_from_memory(&folder.read("sky.png")).unwrap().into_rgb8();
    let ([red, _, blue], [_, green, ground_blue]) = (preview[(1100, 60)].0, preview[(600, 500)].0);
    assert!(blue > red + 40 && green > ground_blue + 20, "the sky is blue and the ground green");
}

#[test]
fn verify_passes_a_right_bake_and_fails_a_wrong_one() {
    let folder = with_panorama();
    folder.succeeds("env in.hdr -o tree.envm --size 32");
    assert!(folder.succeeds("verify in.hdr tree.envm").contains("irradiance"));
    folder.fails("verify in.hdr tree.envm --threshold 0.0001%", &["tree.envm", "threshold"]);
    folder.fails("verify stars tree.envm --texels 20", &["threshold"]);
    folder.succeeds("env in.hdr -o clamped.envm --size 32 --clamp 3");
    folder.succeeds("verify in.hdr clamped.envm --clamp 3");
    folder.fails("verify in.hdr clamped.envm", &["threshold"]);
    folder.succeeds("env in.hdr -o probe.envm --size 32 --clamp 3 --clamp-mip0");
    folder.succeeds("verify in.hdr probe.envm --clamp 3 --clamp-mip0");
}

#[test]
fn bad_sources_and_settings_leave_an_earlier_output_whole() {
    let folder = with_panorama();
    folder.write("out.envm", "earlier");
    folder.write("empty.hdr", "");
    folder.write("cut.hdr", &folder.read("in.hdr")[..5000]);
    folder.write("crlf.hdr", "#?RADIANCE\r\n\r\n-Y 1 +X 2\r\n");
    folder.write("text.hdr", "hello\n");
    folder.write("square.hdr", "#?RADIANCE\n\n-Y 8 +X 8\n");
    for (name, cause) in [
        ("gone.hdr", "os error"),
        ("empty.hdr", "empty"),
        ("cut.hdr", "truncated"),
        ("text.hdr", "Radiance"),
        ("crlf.hdr", "line endings"),
        ("square.hdr", "8 x 8"),
    ] {
        folder.fails(&format!("env {name} -o out.envm --backend cpu"), &[name, cause]);
    }
    for (option, cause) in [
        ("--size 500", "16 to 2048"),
        ("--irradiance-size 4", "8 to 128"),
        ("--mips 9", "1 to 8"),
        ("--samples 0", "1 to 32768"),
        ("--clamp -1", "-1"),
    ] {
        folder.fails(&format!("env in.hdr -o out.envm {option}"), &[cause]);
    }
    folder.fails("env in.hdr -o out.envm --preview nowhere/p.png", &["nowhere/p.png"]);
    assert_eq!(folder.read("out.envm"), b"earlier");
    assert!(folder.names(".").iter().all(|name| !name.starts_with('.')));
}

#[test]
fn a_damaged_payload_is_named() {
    let folder = with_panorama();
    folder.succeeds("env in.hdr -o whole.envm --size 16 --backend cpu");
    folder.write("cut.envm", &folder.read("whole.envm")[..1000]);
    folder.fails("inspect cut.envm", &["cut.envm", "1000 bytes"]);
    folder.fails("verify in.hdr in.hdr", &["in.hdr", "not an ENVM payload"]);
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = with_panorama();
    std::fs::rename(folder.path("in.hdr"), folder.path("in")).unwrap();
    let before = folder.read("in");
    std::fs::hard_link(folder.path("in"), folder.path("linked")).unwrap();
    for outputs in ["in", "./in", "linked", "a.envm --preview linked", "a --preview ./a"] {
        folder.fails(&format!("env in -o {outputs}"), &["overwrite"]);
    }
    for preview in [".", "new/"] {
        let (status, _, refusal) = folder.run(&format!("env in -o a.envm --preview {preview}"));
        assert!(status == Some(2) && refusal.contains("a folder, so name a .png"), "{refusal}");
    }
    folder.fails("env in -o a.envm --backdrop 0.3", &["--backdrop-blur 0.3"]);
    assert!(folder.read("in") == before);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_link_and_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = with_panorama();
    folder.write("real.envm", "earlier");
    std::fs::set_permissions(folder.path("real.envm"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.envm", folder.path("link.envm")).unwrap();
    folder.succeeds("env in.hdr -o link.envm --size 16 --backend cpu");
    assert!(folder.path("link.envm").is_symlink() && folder.read("real.envm").starts_with(b"ENVM"));
    assert_eq!(folder.path("real.envm").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn the_user_is_told_of_repaired_values() {
    let folder = Folder::new();
    folder.write(
        "hot.hdr",
        [&b"#?RADIANCE\n\n-Y 1 +X 2\n"[..], &[128, 128, 128, 255, 128, 128, 128, 129]].concat(),
    );
    let (status, _, stderr) = folder.run("env hot.hdr -o out.envm --size 16 --backend cpu");
    assert!(
        status == Some(0) && stderr.contains("hot.hdr") && stderr.contains("3 infinite"),
        "{stderr}"
    );
}

#[test]
fn without_a_driver_auto_takes_the_cpu_and_gpu_is_an_error() {
    let folder = Folder { without_drivers: true, ..with_panorama() };
    assert!(folder.succeeds("env in.hdr -o out.envm --size 16").contains("on cpu"));
    folder.fails("env in.hdr -o out.envm --backend gpu", &["no GPU adapter"]);
    assert_eq!(folder.succeeds("adapters"), "");
}

#[test]
fn an_adapter_is_listed_and_picked() {
    let Some(gpu) = gpu() else { return };
    let folder = with_panorama();
    assert!(folder.succeeds("adapters").starts_with(&format!("0: {gpu}")));
    let name = gpu.to_string().split(' ').next().unwrap().to_uppercase();
    for choice in ["--backend gpu", "--adapter 0", &format!("--adapter {name}")] {
        assert!(
            folder
                .succeeds(&format!("env in.hdr -o out.envm --size 16 {choice}"))
                .contains(&gpu.to_string())
        );
    }
    folder.fails("env in.hdr -o out.envm --adapter abacus", &["abacus", &gpu.to_string()]);
}

#[test]
fn six_faces_are_turned_exposed_and_verified() {
    let folder = Folder::new();
    for face in 0..6 {
        let colour = image::Rgb([if face == 0 { 255u8 } else { 0 }, 255, 0]);
        image::RgbImage::from_pixel(16, 16, colour)
            .save(folder.path(&format!("{face}.png")))
            .unwrap();
    }
    let options = "--faces 1.png 2.png 3.png 4.png 5.png --rotate 90 --exposure -1";
    folder.succeeds(&format!("env 0.png {options} -o out.envm --size 16 --backend cpu"));
    let payload = ovenbird::files::read_payload(folder.path("out.envm")).unwrap();
    assert_eq!(
        payload.view().mips()[0].sample(ovenbird::glam::Vec3::NEG_Z).to_array(),
        [0.5, 0.5, 0.0]
    );
    folder.succeeds(&format!("verify 0.png out.envm {options} --texels 20"));

    folder.fails("env 0.png -o out.envm", &["0.png", "16 x 16"]);
    folder.fails("env 0.png -o out.envm --layout horizontal-cross", &["4 x 3"]);
    folder.fails("env stars -o out.envm --exposure 99", &["-32 to 32"]);
}
