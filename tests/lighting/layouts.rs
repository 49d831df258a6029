//! Environments in every format and layout that we read.

use std::path::Path;

use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage, attribute};
use ovenbird::environment::*;
use ovenbird::files::*;
use ovenbird::glam::{Vec3, vec3};

use crate::common::skies::cube;
use crate::common::test_data;
use crate::{colours, difference};

const EDGE: usize = 6;

fn write_exr(
    path: &Path,
    size: (usize, usize),
    pixel: impl Fn(usize, usize) -> [f32; 3] + Sync,
    primaries: Option<[(f32, f32); 4]>,
) {
    let mut image = Image::from_channels(
        size,
        SpecificChannels::rgb(|Vec2(x, y)| <(f32, f32, f32)>::from(pixel(x, y))),
    );
    image.attributes.chromaticities = primaries.map(|xy| attribute::Chromaticities {
        red: xy[0].into(),
        green: xy[1].into(),
        blue: xy[2].into(),
        white: xy[3].into(),
    });
    image.write().to_file(path).unwrap();
}

#[test]
fn every_layout_of_a_cube_gives_that_cube() {
    let (folder, source) = (tempfile::tempdir().unwrap(), cube(EDGE as u32, |d| d + 1.0));
    let texel = |face: usize, x: usize, y: usize| {
        source.pixels()[(face * EDGE + y % EDGE) * EDGE + x % EDGE]
    };
    // Faces by number; `u` is -Z upside down.
    for sheet in [
        &["012345"][..],
        &["0", "1", "2", "3", "4", "5"],
        &[".2..", "1405", ".3.."],
        &[".2.", "140", ".3.", ".u."],
    ] {
        let pixel = |x: usize, y: usize| match sheet[y / EDGE].as_bytes()[x / EDGE] {
            b'.' => [f32::NAN; 3],
            b'u' => texel(5, EDGE - 1 - x % EDGE, EDGE - 1 - y % EDGE),
            face => texel(usize::from(face - b'0'), x, y),
        };
        let path = folder.path().join("a sheet é.EXR");
        write_exr(&path, (sheet[0].len() * EDGE, sheet.len() * EDGE), pixel, None);
        assert!(read_source(&path).unwrap() == source, "{sheet:?}");
    }
    let faces = [0, 1, 2, 3, 4, 5].map(|face| folder.path().join(format!("{face}.exr")));
    faces
        .iter()
        .enumerate()
        .for_each(|(face, path)| write_exr(path, (EDGE, EDGE), |x, y| texel(face, x, y), None));
    assert!(read_faces(&faces).unwrap() == source);

    assert!(matches!(
        read_source(&faces[0]).unwrap_err().cause,
        Cause::NoLayout { width: 6, height: 6 }
    ));
    assert!(matches!(
        read_source_as(&faces[0], Layout::VerticalCross).unwrap_err().cause,
        Cause::WrongLayout { across: 3, down: 4, .. }
    ));
    assert_eq!(
        read_source_as(&faces[0], Layout::Panorama).unwrap().projection(),
        Projection::Panorama
    );
    write_exr(&faces[3], (5, 5), |_, _| [0.0; 3], None);
    assert_eq!(read_faces(&faces).unwrap_err().path, faces[3]);
}

#[test]
fn acescg_and_srgb_become_linear_rec_709() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, x: usize| {
        Vec3::from(read_source(folder.path().join(name)).unwrap().pixels()[x])
    };
    let acescg = [(0.713, 0.293), (0.165, 0.83), (0.128, 0.044), (0.32168, 0.33767)];
    // White, and the ACEScg value of Rec. 709's red.
    let pixel = |x: usize, _| [[1.0; 3], [0.6131, 0.0702, 0.0206]][x];
    write_exr(&folder.path().join("aces.exr"), (2, 1), pixel, Some(acescg));
    assert!(
        read("aces.exr", 0).abs_diff_eq(Vec3::ONE, 1e-5)
            && read("aces.exr", 1).abs_diff_eq(Vec3::X, 1e-3)
    );
    write_exr(&folder.path().join("zeros.exr"), (2, 1), pixel, Some([(0.0, 0.0); 4]));
    assert_eq!(read("zeros.exr", 1), vec3(0.6131, 0.0702, 0.0206));

    for (name, tolerance) in [("a.png", 1e-4), ("a.jpg", 0.02)] {
        image::RgbImage::from_pixel(16, 8, image::Rgb([188, 255, 10]))
            .save(folder.path().join(name))
            .unwrap();
        assert!(read(name, 0).abs_diff_eq(vec3(0.502_886, 1.0, 0.003_035), tolerance), "{name}");
    }
}

#[test]
fn real_openexr_files_equal_the_clean_one() {
    let Some(folder) = test_data("formats") else { return };
    let blurred = |name: &str| {
        read_source(folder.join(name)).map(|image| {
            compute_prefilter(
                &image,
                &Settings { size: 64, ..Settings::default() },
                &ovenbird::Threads,
            )
            .unwrap()
            .remove(1)
        })
    };
    let (clean, mut compared) = (blurred("gen_float_zip.exr").unwrap(), 0);
    for name in std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
    {
        let (mean, limit) = match name.as_str() {
            "gen_half_htj2k.exr" => {
                assert!(blurred(&name).unwrap_err().to_string().to_lowercase().contains("htj2k"));
                continue;
            }
            "gen_luminance.exr" => {
                let grey = colours(clean.view())
                    .map(|colour| Vec3::splat(colour.dot(vec3(0.2126, 0.7152, 0.0722))));
                (difference(blurred(&name).unwrap().view(), grey).0, 0.05)
            }
            "gen_window_tophalf.exr" => {
                let (whole, half) = (
                    read_source(folder.join("gen_float_zip.exr")).unwrap(),
                    read_source(folder.join(&name)).unwrap(),
                );
                assert!(half.pixels()[256 * 64..].iter().all(|&pixel| pixel == [0.0; 3]));
                (Vec3::from(half.pixels()[9000]).distance(whole.pixels()[9000].into()), 0.01)
            }
            _ if name.starts_with("gen_") && name.ends_with(".exr") => {
                (difference(blurred(&name).unwrap().view(), colours(clean.view())).0, 0.01)
            }
            _ => continue,
        };
        assert!(mean < limit, "{name}: {mean}");
        compared += 1;
    }
    assert!(compared > 15);

    let [cube, panorama] =
        ["Cube", "LatLong"].map(|kind| blurred(&format!("aswf_Orientation{kind}.exr")).unwrap());
    let (mean, max) = difference(cube.view(), colours(panorama.view()));
    assert!(mean < 0.01 && max < 0.08, "{mean} {max}");
    blurred("aswf_StageEnvLatLong.exr").unwrap();
}
