//! Where a picture lies on the sphere: its shape, its GPano tags, or its name in a folder of faces.

use image::{RgbImage, imageops};
use ovenbird::environment::reference::Measure;
use ovenbird::environment::*;
use ovenbird::files::*;
use ovenbird::glam::{Vec3, vec3};
use ovenbird::{Threads, Unwatched};
use proptest::prelude::*;
use tiff::encoder::Compression::Uncompressed;
use tiff::encoder::colortype::RGB32Float;

use crate::common::energy::{cube_energy, source_energy};
use crate::common::pictures::*;
use crate::common::skies::{any_place, cube, disc, panorama};
use crate::common::{back_ends, seeded};

fn floats(width: u32, pixels: &[[f32; 3]]) -> Vec<u8> {
    tiff::<RGB32Float>(
        (width, pixels.len() as u32 / width),
        pixels.as_flattened(),
        Uncompressed,
        None,
    )
}

fn tagged(width: u32, pixels: &[[f32; 3]], tags: &str) -> Vec<u8> {
    png_16(width, pixels, &[(b"cICP", &[1, 8, 0, 1]), (b"iTXt", &xmp_chunk(&xmp(tags, "")))], None)
}

#[test]
fn a_picture_within_one_percent_of_two_to_one_is_a_panorama() {
    for (width, height, is_panorama) in [
        (384, 190, true),
        (384, 194, true),
        (384, 189, false),
        (1001, 500, true),
        (1024, 500, false),
        (8, 5, false),
    ] {
        let file = read(&floats(width, &vec![[1.0; 3]; (width * height) as usize]));
        assert_eq!(file.is_ok(), is_panorama, "{width} x {height}");
    }
}

#[test]
fn sheets_and_domes_are_read_only_when_asked_for() {
    let source = cube(4, |d| d + 1.0);
    for (layout, across) in [(Layout::Sheet3x2, 3), (Layout::Sheet2x3, 2)] {
        let pixel = |at: usize| {
            let [x, y] = [at % (4 * across), at / (4 * across)];
            source.pixels()[(y / 4 * across + x / 4) * 16 + y % 4 * 4 + x % 4]
        };
        let sheet = floats(4 * across as u32, &(0..96).map(pixel).collect::<Vec<_>>());
        let Err(Cause::NoLayout { width, height }) = read(&sheet) else {
            panic!("{layout} was guessed")
        };
        assert_eq!(Layout::nearest(width, height), layout);
        assert!(SourceFile::from_bytes(sheet, Some(layout)).unwrap().image == source);
    }
    let sky = panorama(32, |d| (d + 1.0) * f32::from(d.y > 0.0));
    let dome = floats(32, &sky.pixels()[..32 * 8]);
    assert!(read(&dome).is_err() && Layout::nearest(32, 8) == Layout::Dome);
    assert!(SourceFile::from_bytes(dome, Some(Layout::Dome)).unwrap().image == sky);
}

#[test]
fn a_photograph_is_no_cross_but_a_jpeg_cross_with_a_credit_is() {
    let scene =
        |x: u32, y: u32| image::Rgb([(x / 2) as u8, (y + x / 8) as u8, ((x * y) % 97) as u8]);
    let photograph = jpeg(&RgbImage::from_fn(256, 192, scene), &[]);
    assert!(matches!(
        read(&photograph),
        Err(Cause::NotCross { layout: Layout::HorizontalCross, .. })
    ));
    assert!(SourceFile::from_bytes(photograph, Some(Layout::HorizontalCross)).is_ok());
    for background in [0, 128, 255] {
        let cross = RgbImage::from_fn(240, 180, |x, y| match (x / 60, y / 60) {
            (1, _) | (_, 1) => scene(x, y),
            (3, 2) if (160..168).contains(&y) && x % 3 == 0 => [200, 0, 0].into(),
            _ => [background; 3].into(),
        });
        assert_eq!(read(&jpeg(&cross, &[])).unwrap().layout, Layout::HorizontalCross);
    }
}

#[test]
fn gpano_places_a_crop_even_if_it_was_resized_or_crosses_the_seam() {
    let band: Vec<_> = (0..24 * 4).map(|index| [(index + 1) as f32 / 255.0; 3]).collect();
    for (scale, left) in [(1, 4), (10, 4), (1, 30)] {
        let [full, width, height, corner, top] = [40, 24, 4, left, 6].map(|pixels| pixels * scale);
        let tags = format!(
            "p:FullPanoWidthPixels='{full}' p:FullPanoHeightPixels='{}' p:CroppedAreaImageWidthPixels='{width}' p:CroppedAreaImageHeightPixels='{height}' p:CroppedAreaLeftPixels='{corner}' p:CroppedAreaTopPixels='{top}'",
            full / 2
        );
        let file = read(&tagged(24, &band, &tags)).unwrap();
        assert_eq!(
            (file.layout, file.image.width(), file.image.height()),
            (Layout::Panorama, 40, 20)
        );
        for (index, pixel) in file.image.pixels().iter().enumerate() {
            let [x, y] = [(index + 40 - left) % 40, (index / 40).wrapping_sub(6)];
            let expected = if x < 24 && y < 4 { band[y * 24 + x][0] } else { 0.0 };
            assert!((pixel[0] - expected).abs() < 1e-6, "{index}");
        }
        // Cropped again since it was tagged.
        assert!(matches!(read(&tagged(12, &band, &tags)), Err(Cause::Placement(_))));
    }
    assert!(
        read(&tagged(24, &band, "p:ProjectionType='cylindrical'"))
            .unwrap_err()
            .to_string()
            .contains("cylindrical")
    );
}

#[test]
fn gpano_pitch_raises_the_centre_and_roll_lowers_the_right_side() {
    let (sin, cos) = 30f32.to_radians().sin_cos();
    for (tags, in_picture, in_world) in [
        ("p:PosePitchDegrees='30' p:PoseHeadingDegrees='77'", Vec3::X, vec3(cos, sin, 0.0)),
        ("p:PoseRollDegrees='30'", Vec3::Z, vec3(0.0, -sin, cos)),
        (
            "p:PosePitchDegrees='30' p:PoseRollDegrees='30'",
            Vec3::Z,
            vec3(sin * sin, -sin * cos, cos),
        ),
    ] {
        let picture = panorama(256, |d| Vec3::splat(0.001 + 0.99 * disc(d, in_picture, 6.0)));
        let source = read(&tagged(256, picture.pixels(), tags)).unwrap().image;
        for (name, scheduler) in back_ends() {
            let payload =
                bake_payload(&source, &crate::sized(64, Method::Tree), scheduler).unwrap();
            assert!(payload.view().mips()[0].sample(in_world).x > 0.8, "{name} {tags}");
            assert!(
                Measure { texels: 50, ..Measure::default() }
                    .run(&source, &payload.view(), &Unwatched)
                    .unwrap()
                    .passes(1.0)
            );
        }
        assert!(source.clone().extract_sun().unwrap().direction.distance(in_world) < 0.01);
        assert!(
            source
                .mirrored()
                .extract_sun()
                .unwrap()
                .direction
                .distance(in_world * vec3(1.0, 1.0, -1.0))
                < 0.01
        );
    }
}

fn face_picture(face: usize) -> RgbImage {
    RgbImage::from_fn(16, 16, |x, y| {
        let direction = texel_direction(16, face * 256 + (y * 16 + x) as usize);
        (direction * 100.0 + 128.0).to_array().map(|code| code as u8).into()
    })
}

fn folder_of(names: [&str; 6], picture: impl Fn(usize) -> RgbImage) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (face, name) in names.into_iter().enumerate() {
        picture(face).save(folder.path().join(format!("{name}.png"))).unwrap();
    }
    folder
}

#[test]
fn a_folder_of_faces_is_one_cube_under_any_usual_names() {
    let plain = folder_of(["px", "nx", "py", "ny", "pz", "nz"], face_picture);
    let expected = read_faces(
        &["px", "nx", "py", "ny", "pz", "nz"].map(|name| plain.path().join(format!("{name}.png"))),
    )
    .unwrap();
    for names in [
        ["px", "nx", "py", "ny", "pz", "nz"],
        ["posx", "negx", "posy", "negy", "posz", "negz"],
        ["Sky_POS_X", "Sky_NEG_X", "Sky_POS_Y", "Sky_NEG_Y", "Sky_POS_Z", "Sky_NEG_Z"],
        ["é+x", "é-x", "é+y", "é-y", "é+z", "é-z"],
        ["xp_1k", "xn_1k", "yp_1k", "yn_1k", "zp_1k", "zn_1k"],
        ["right", "left", "top", "bottom", "front", "back"],
        ["a_px_2k", "a_nx_2k", "a_py_2k", "a_ny_2k", "a_pz_2k", "a_nz_2k"],
        ["a_right1", "a_left2", "a_top3", "a_bottom4", "a_front5", "a_back6"],
        [
            "A_Cam_2_Left+X",
            "A_Cam_3_Right-X",
            "A_Cam_4_Up+Y",
            "A_Cam_5_Down-Y",
            "A_Cam_0_Front+Z",
            "A_Cam_1_Back-Z",
        ],
        // Unity's left is +X.
        ["Day Left", "Day Right", "Day Up", "Day Down", "Day Front", "Day Back"],
    ] {
        assert!(
            read_source(folder_of(names, face_picture).path()).unwrap() == expected,
            "{names:?}"
        );
    }
    let turned = |face| match face {
        2 => imageops::rotate90(&face_picture(2)),
        3 => imageops::rotate270(&face_picture(3)),
        _ => face_picture(face),
    };
    assert!(
        read_source(folder_of(["a_lf", "a_rt", "a_up", "a_dn", "a_ft", "a_bk"], turned).path())
            .unwrap()
            == expected
    );
    // Faces that do not meet at all stay as they are named.
    let flat = |face: usize| {
        RgbImage::from_pixel(4, 4, [255 * u8::from(face == 0), 40 * face as u8, 0].into())
    };
    assert_eq!(
        read_source(folder_of(["right", "left", "up", "down", "front", "back"], flat).path())
            .unwrap()
            .pixels()[0][0],
        1.0
    );

    std::fs::remove_file(plain.path().join("ny.png")).unwrap();
    assert!(read_source(plain.path()).unwrap_err().to_string().contains("\"ny\""));
}

#[test]
fn six_panoramas_named_like_faces_stay_six() {
    let folder =
        folder_of(["right", "left", "up", "down", "front", "back"], |_| RgbImage::new(8, 4));
    assert_eq!(Listing::of(folder.path()).unwrap().sources.len(), 6);
}

/// Each layout, with the columns and rows of its cells that hold the sphere.
fn layouts() -> Vec<(Layout, [u32; 2], Vec<[u32; 2]>)> {
    let all =
        |across: u32, down: u32| (0..across * down).map(|at| [at % across, at / across]).collect();
    let cross = |back| vec![[1, 0], [0, 1], [1, 1], [2, 1], [1, 2], back];
    vec![
        (Layout::Panorama, [4, 2], all(4, 2)),
        (Layout::Dome, [4, 1], all(4, 1)),
        (Layout::HorizontalCross, [4, 3], cross([3, 1])),
        (Layout::VerticalCross, [3, 4], cross([1, 3])),
        (Layout::HorizontalStrip, [6, 1], all(6, 1)),
        (Layout::VerticalStrip, [1, 6], all(1, 6)),
        (Layout::Sheet3x2, [3, 2], all(3, 2)),
        (Layout::Sheet2x3, [2, 3], all(2, 3)),
        (Layout::OpenexrCube, [1, 6], all(1, 6)),
    ]
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn a_bright_pixel_anywhere_in_any_layout_keeps_its_energy(
        edge in 16..80u32, cell in 0..24usize, x in any_place(), y in any_place(), size_log2 in 4..8u32, rotation_degrees in -180f32..180.0,
    ) {
        for (layout, [across, down], cells) in layouts() {
            let [column, row] = cells[cell % cells.len()];
            let mut pixels = vec![[0.0; 3]; (across * down * edge * edge) as usize];
            pixels[((row * edge + (y * edge as f32) as u32) * across * edge + column * edge + (x * edge as f32) as u32) as usize] = [9e4, 5e4, 1e4];
            let source = SourceFile::from_bytes(floats(across * edge, &pixels), Some(layout)).unwrap().image;
            let mip0 = prefilter_mip0(&source, &Settings { size: 1 << size_log2, rotation_degrees, ..Settings::default() }, &Threads).unwrap();
            let kept = cube_energy(mip0.view()) / source_energy(&source);
            prop_assert!((kept - 1.0).abs().max_element() < 0.005, "{layout}: {kept}");
        }
    }
}
