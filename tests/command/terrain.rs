use image::{ImageBuffer, Luma, Rgb};
use ovenbird::terrain::*;

use crate::Folder;
use crate::common::gpu;

fn heights(folder: &Folder, name: &str) -> Vec<f32> {
    let image = exr::prelude::read_first_flat_layer_from_file(folder.path(name)).unwrap();
    image.layer_data.channel_data.list[0].sample_data.values_as_f32().collect()
}

fn picture(folder: &Folder, name: &str) -> image::RgbImage {
    image::load_from_memory(&folder.read(name)).unwrap().into_rgb8()
}

fn manifest(folder: &Folder) -> serde_json::Value {
    serde_json::from_slice(&folder.read("out/manifest.json")).unwrap()
}

#[test]
fn noise_tiles_are_the_librarys_surfaces() {
    let folder = Folder::new();
    folder.succeeds("terrain noise -o out --tile-res 16 --seed 7 --height-scale 0.1 --backend cpu --preview out/globe.png");
    assert_eq!(folder.names("out").len(), 3 * 320 + 2);
    let id = ChunkId::new(7, 2, 13).unwrap();
    let builder =
        Builder::from(NoiseProvider { seed: 7, ..NoiseProvider::default() }).with_height_scale(0.1);
    let surface =
        bake_chunks(&builder, &[id.corners()], 16, &ovenbird::Serial, &ovenbird::Unwatched)
            .unwrap()
            .remove(0);
    assert_eq!(heights(&folder, "out/7-2-13.height.exr"), surface.heights());
    assert!(
        picture(&folder, "out/7-2-13.normal.png")
            .pixels()
            .zip(surface.normals().unwrap())
            .all(|(file, baked)| file.0 == baked[..3])
    );
    let linear = |code: u8| (ovenbird::files::from_srgb(code) * 255.0).round() as u8;
    assert!(
        picture(&folder, "out/7-2-13.color.png")
            .pixels()
            .zip(surface.colors())
            .all(|(file, baked)| linear(file[1]).abs_diff(baked[1]) <= 1)
    );

    let manifest = manifest(&folder);
    assert_eq!(
        (manifest["settings"]["height_scale"].as_f64(), manifest["settings"]["seed"].as_u64()),
        (Some(0.1), Some(7))
    );
    let entry = &manifest["chunks"][7 * 16 + 13];
    assert!(
        entry["color"] == "7-2-13.color.png"
            && (entry["corners"][0][0].as_f64().unwrap() + 0.951_056_5).abs() < 1e-6
    );
}

#[test]
fn a_png_spans_0_to_1_and_an_exr_holds_heights() {
    let folder = Folder::new();
    ImageBuffer::from_pixel(16, 8, Luma([13_107u16])).save(folder.path("grey.PNG")).unwrap();
    ImageBuffer::from_pixel(17, 8, Rgb([13_107u16; 3])).save(folder.path("rgb.png")).unwrap();
    ImageBuffer::from_pixel(8, 4, Rgb([188u8, 0, 255])).save(folder.path("paint.png")).unwrap();
    exr::prelude::write_rgb_file(folder.path("float.exr"), 16, 8, |_, _| (-0.25f32, 0f32, 0f32))
        .unwrap();
    for (source, height, scale) in
        [("grey.PNG", 0.2, 0.03), ("rgb.png", 0.2, 0.03), ("float.exr", -0.25, 1.0)]
    {
        folder.succeeds(&format!(
            "terrain {source} -o out --depth 0 --tile-res 9 --color-map paint.png --backend cpu"
        ));
        assert!(
            heights(&folder, "out/19-0-0.height.exr").iter().all(|got| (got - height).abs() < 1e-6),
            "{source}"
        );
        assert_eq!(picture(&folder, "out/3-0-0.color.png")[(4, 4)].0, [188, 0, 255]);
        assert_eq!(manifest(&folder)["settings"]["height_scale"], scale);
    }
}

#[test]
fn no_chunk_outline_shows_in_the_preview_of_a_smooth_globe() {
    let folder = Folder::new();
    let bumps = |x: usize, y: usize| {
        0.02 * (x as f32 / 512.0 * 6.0 * std::f32::consts::TAU).sin()
            * ((y as f32 + 0.5) / 256.0 * std::f32::consts::PI).sin().powi(4)
    };
    exr::prelude::write_rgb_file(folder.path("in.exr"), 512, 256, |x, y| (bumps(x, y), 0f32, 0f32))
        .unwrap();
    folder.succeeds("terrain in.exr -o out --backend cpu --preview globe.png");
    let globe = picture(&folder, "globe.png");
    // The lit side.
    for (x, y) in (200..560).flat_map(|x| (250..700).map(move |y| (x, y))) {
        assert!(
            globe[(x, y)][0] > 100
                && [(x + 1, y), (x, y + 1)]
                    .iter()
                    .all(|&next| globe[next][0].abs_diff(globe[(x, y)][0]) <= 1),
            "{x} {y}"
        );
    }
}

#[test]
fn wgsl_takes_parameters_and_a_seed_in_any_windows_encoding() {
    if gpu().is_none() {
        return;
    }
    let folder = Folder::new();
    let code = "\u{feff}override lift: f32 = 0.0;\r\noverride seed: f32 = 0.0; // é\r\nfn height(dir: vec3f) -> f32 { return lift + seed; }\r\n";
    for bytes in
        [code.as_bytes().to_vec(), code.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        folder.write("a.WGSL", bytes);
        folder.succeeds("terrain a.WGSL -o out --depth 0 --tile-res 8 --param lift=-0.5 --seed 2");
        assert_eq!(heights(&folder, "out/0-0-0.height.exr"), [1.5; 64]);
    }
}

#[test]
fn refusals_name_their_cause_and_write_nothing() {
    let folder = Folder { without_drivers: true, ..Folder::new() };
    folder.write("good.wgsl", "fn height(dir: vec3f) -> f32 { return 0.0; }");
    folder.write("bad.wgsl", "\nfn height(dir: vec3f) -> f32 { return oops; }");
    folder.write("text.png", "hello");
    ImageBuffer::from_pixel(8, 8, Luma([0u16])).save(folder.path("square.png")).unwrap();
    let cases = [
        ("noise --depth 12", &["1006632960 files"][..]),
        ("noise --depth 4000000000", &["files"]),
        ("noise --tile-res 4", &["8 to 1024"]),
        ("noise --height-scale NaN", &["height_scale"]),
        ("bad.wgsl", &["bad.wgsl", "line 2", "oops"]),
        ("good.wgsl", &["needs a GPU adapter"]),
        ("good.wgsl --backend cpu", &["needs a GPU adapter"]),
        ("good.wgsl --param gain=1", &["good.wgsl", "gain"]),
        ("text.png", &["text.png", "PNG or JPEG"]),
        ("square.png", &["square.png", "8 x 8"]),
        ("gone.exr", &["gone.exr"]),
    ];
    for (arguments, words) in cases {
        folder.fails(&format!("terrain {arguments} -o out"), words);
    }
    assert!(!folder.path("out").exists());
    folder.fails("terrain noise -o text.png", &["text.png"]);
    folder.fails("terrain noise -o out --preview out/0-2-0.color.png", &["overwrite"]);
    assert_eq!(folder.run("terrain noise -o out --preview globe.jpg").0, Some(2));
}

#[test]
fn a_source_named_like_a_tile_is_not_overwritten() {
    let folder = Folder::new();
    ImageBuffer::from_pixel(8, 4, Luma([9u16])).save(folder.path("0-0-0.color.png")).unwrap();
    let before = folder.read("0-0-0.color.png");
    folder.fails("terrain 0-0-0.color.png -o . --depth 0 --backend cpu", &["overwrite"]);
    assert_eq!(folder.read("0-0-0.color.png"), before);
}

#[test]
fn a_bake_that_fails_part_way_leaves_no_manifest_of_the_one_before() {
    let folder = Folder::new();
    folder.succeeds("terrain noise -o out --depth 0 --tile-res 8 --backend cpu");
    std::fs::remove_file(folder.path("out/9-0-0.color.png")).unwrap();
    std::fs::create_dir(folder.path("out/9-0-0.color.png")).unwrap();
    folder.fails("terrain noise -o out --depth 0 --seed 1 --backend cpu", &["9-0-0.color.png"]);
    assert!(!folder.path("out/manifest.json").exists());
}

#[test]
fn holes_and_heights_in_metres_are_pointed_out() {
    let folder = Folder::new();
    exr::prelude::write_rgb_file(folder.path("in.exr"), 8, 4, |x, _| {
        (if x == 0 { f32::NAN } else { -400.0 }, 0f32, 0f32)
    })
    .unwrap();
    let (status, _, stderr) =
        folder.run("terrain in.exr -o out --depth 0 --backend cpu --height-scale 1");
    assert!(
        status == Some(0) && stderr.contains("4 voids") && stderr.contains("--height-scale"),
        "{stderr}"
    );
}
