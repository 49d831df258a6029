use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use image::{ImageBuffer, Luma, Rgb};
use ovenbird::terrain::*;

use crate::Folder;
use crate::common::{gpu, test_data};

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
    let colors = picture(&folder, "out/7-2-13.color.png");
    assert!(colors.pixels().zip(surface.srgb_colors()).all(|(file, baked)| file.0 == baked[..3]));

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
        ("noise --radius 5", &["--radius", "height map"]),
        ("good.wgsl --no-data -1", &["--no-data", "height map"]),
        ("square.png --radius 0", &["radius is 0"]),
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

/// The lowest and the highest height in the tiles of `out`.
fn height_range(folder: &Folder) -> [f32; 2] {
    let names = folder.names("out").into_iter().filter(|name| name.ends_with(".exr"));
    let all = names.flat_map(|name| heights(folder, &format!("out/{name}")));
    all.fold([f32::MAX, f32::MIN], |[low, high], height| [low.min(height), high.max(height)])
}

/// The colours in the tiles of `out`, each once.
fn colors(folder: &Folder) -> Vec<[u8; 3]> {
    let names = folder.names("out").into_iter().filter(|name| name.ends_with(".color.png"));
    let mut all = std::collections::BTreeSet::new();
    for name in names {
        all.extend(picture(folder, &format!("out/{name}")).pixels().map(|pixel| pixel.0));
    }
    all.into_iter().collect()
}

#[test]
fn metres_need_a_radius_and_voids_are_counted() {
    let folder = Folder::new();
    let pixel =
        |x: usize, _| ([f32::NAN, -3.4e38, -7.0].get(x).copied().unwrap_or(-400.0), 0f32, 0f32);
    exr::prelude::write_rgb_file(folder.path("in.exr"), 8, 4, pixel).unwrap();
    let line = "terrain in.exr -o out --depth 0 --backend cpu --no-data -7e0";
    folder.fails(line, &["in.exr", "-400", "--radius", "--height-scale"]);
    assert!(!folder.path("out").exists());
    assert_eq!(folder.run(&format!("{line} --radius 1000 --height-scale 1")).0, Some(2));

    let (status, _, stderr) = folder.run(&format!("{line} --radius 2000"));
    assert!(
        status == Some(0) && stderr.contains("12 voids") && stderr.lines().count() == 1,
        "{stderr}"
    );
    assert!(height_range(&folder).iter().all(|height| (height + 400.0).abs() < 1e-3));
    let settings = &manifest(&folder)["settings"];
    assert!(settings["radius"] == 2000.0 && settings["height_scale"] == 0.0005, "{settings}");

    let (status, _, stderr) = folder.run(&format!("{line} --height-scale 1"));
    assert!(status == Some(0) && stderr.contains("below the planet's centre"), "{stderr}");
}

#[test]
fn a_coloured_map_needs_its_encoding_and_dark_colours_survive() {
    let folder = Folder::new();
    ImageBuffer::from_pixel(8, 4, Rgb([130u8, 10, 128])).save(folder.path("in.png")).unwrap();
    ImageBuffer::from_pixel(8, 4, Rgb([2u8, 5, 20])).save(folder.path("sea.png")).unwrap();
    let line = "terrain in.png -o out --depth 0 --backend cpu --radius 6371000 --color-map sea.png";
    folder.fails(line, &["in.png", "--height-encoding"]);
    folder.succeeds(&format!("{line} --height-encoding terrarium"));
    assert!(height_range(&folder).iter().all(|height| (height - 522.5).abs() < 1e-3));
    assert_eq!(colors(&folder), [[2, 5, 20]]);
    assert_eq!(manifest(&folder)["settings"]["height_encoding"], "terrarium");
}

#[test]
fn wgsl_heights_that_are_not_finite_are_counted_once() {
    if gpu().is_none() {
        return;
    }
    let folder = Folder::new();
    folder.write("a.wgsl", "fn height(dir: vec3f) -> f32 { return 1.0 / max(dir.x - 2.0, 0.0); }");
    // This is more than one batch.
    let (status, _, stderr) = folder.run("terrain a.wgsl -o out --depth 1");
    assert!(status == Some(0) && stderr.matches("not finite").count() == 1, "{stderr}");
    assert!(stderr.contains(&format!("{} heights", 80 * 64 * 64)), "{stderr}");
}

#[test]
fn the_shared_maps_give_their_right_results() {
    let Some(inputs) = test_data("inputs") else { return };
    let folder = Folder::new();
    for entry in std::fs::read_dir(inputs).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            folder.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
        }
    }
    let line = |arguments: &str| format!("terrain {arguments} -o out --backend cpu");
    folder.fails(&line("land_metres.exr"), &["--radius", "--height-scale"]);
    folder.fails(&line("terrarium.png"), &["--height-encoding"]);
    for (source, has_voids) in [
        ("land_metres.exr", false),
        ("int16_nodata.tif", true),
        ("float_nodata.exr", true),
        ("terrarium.png --height-encoding terrarium", false),
    ] {
        let (status, _, stderr) = folder.run(&line(&format!("{source} --radius 6371000")));
        assert!(status == Some(0) && stderr.contains("voids") == has_voids, "{source}: {stderr}");
        let [low, high] = height_range(&folder);
        assert!(
            (low - 500.0).abs() < 20.0 && (high - 4500.0).abs() < 20.0,
            "{source}: {low} {high}"
        );
    }
    folder.succeeds(&line("headerless.r16"));
    let [low, high] = height_range(&folder);
    assert!(low.abs() < 0.01 && (high - 1.0).abs() < 0.01, "{low} {high}");
    for (map, color) in [("dark_ocean.png", [2, 5, 20]), ("fine_stripes.png", [188; 3])] {
        folder.succeeds(&line(&format!("flat.png --color-map {map}")));
        assert_eq!(colors(&folder), [color]);
    }
}

const SMALL: &str = "terrain noise -o out --depth 0 --tile-res 8 --backend cpu";

fn contents(folder: &Folder, within: &str) -> Vec<Vec<u8>> {
    folder.names(within).iter().map(|name| folder.read(&format!("{within}/{name}"))).collect()
}

fn save_unmarked_picture(folder: &Folder, name: &str) {
    ImageBuffer::from_pixel(8, 8, Rgb([1u8, 2, 3])).save(folder.path(name)).unwrap();
}

#[test]
fn another_programs_manifest_tile_or_preview_is_replaced_only_by_force() {
    let line = format!("{SMALL} --preview out/globe.png");
    for name in ["manifest.json", "19-0-0.color.png", "globe.png"] {
        let folder = Folder::new();
        folder.succeeds(&line);
        let ours = contents(&folder, "out");
        match name {
            "manifest.json" => folder.write("out/manifest.json", r#"{"name": "My web app"}"#),
            _ => save_unmarked_picture(&folder, &format!("out/{name}")),
        }
        let before = contents(&folder, "out");
        folder.fails(&format!("{line} --seed 1"), &[name, "--force"]);
        assert!(contents(&folder, "out") == before, "{name}");
        folder.succeeds(&format!("{line} --force"));
        assert!(contents(&folder, "out") == ours, "{name}");
        folder.succeeds(&format!("{line} --seed 1"));
    }
}

#[test]
fn a_manifest_from_before_the_mark_vouches_for_the_tiles_that_it_lists() {
    let folder = Folder::new();
    folder.succeeds(SMALL);
    let marked = String::from_utf8(folder.read("out/manifest.json")).unwrap();
    folder.write("out/manifest.json", marked.replace(r#""writer":"Ovenbird","#, ""));
    save_unmarked_picture(&folder, "out/3-0-0.color.png");
    save_unmarked_picture(&folder, "out/3-1-0.color.png");
    folder.fails(&SMALL.replace("--depth 0", "--depth 1"), &["3-1-0.color.png"]);
    folder.succeeds(SMALL);
    assert_eq!(manifest(&folder)["writer"], "Ovenbird");
}

fn start(folder: &Folder, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ovenbird"));
    command.args(arguments.split(' ')).current_dir(folder.path("."));
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
#[cfg(unix)]
fn runs_into_one_folder_leave_the_whole_of_one_bake() {
    let folder = Folder::new();
    let line = |seed: u32| {
        format!("terrain noise -o out --depth 1 --tile-res 8 --backend cpu --seed {seed}")
    };
    let alone = [0, 1, 2].map(|seed| {
        folder.succeeds(&line(seed));
        contents(&folder, "out")
    });
    for _ in 0..4 {
        let rivals = [0, 1, 2].map(|seed| start(&folder, &line(seed)));
        assert!(rivals.into_iter().all(|mut rival| rival.wait().unwrap().success()));
        assert!(alone.contains(&contents(&folder, "out")));
    }
}

#[test]
#[cfg(unix)]
fn a_run_that_waits_for_its_folder_says_so_and_ends_at_a_signal() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::new();
    std::fs::create_dir(folder.path("out")).unwrap();
    let held = std::fs::File::open(folder.path("out")).unwrap();
    held.lock().unwrap();
    let waiting = || {
        let mut run = start(&folder, SMALL);
        let mut said = String::new();
        BufReader::new(run.stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
        assert!(said.starts_with("Waiting"), "{said}");
        run
    };
    for signal in [2, 15] {
        let mut run = waiting();
        let kill = format!("kill -{signal} {}", run.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(run.wait().unwrap().signal(), Some(signal));
        assert!(folder.names("out").is_empty());
    }
    let mut run = waiting();
    held.unlock().unwrap();
    assert!(run.wait().unwrap().success());
    assert_eq!(folder.names("out").len(), 61);
}
