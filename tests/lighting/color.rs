//! What a file says of its own colours is followed.

use image::RgbImage;
use moxcms::{ColorProfile, curve_from_gamma};
use ovenbird::files::Cause;
use ovenbird::glam::{Vec3, vec3};
use tiff::encoder::Compression::Uncompressed;
use tiff::encoder::colortype::{CMYK8, RGB8, RGB32Float};

use crate::common::pictures::*;

/// Rec. 709's red, in linear Display P3 and in linear Rec. 2020.
const RED_IN_P3: Vec3 = vec3(0.822_46, 0.033_19, 0.017_08);
const RED_IN_2020: Vec3 = vec3(0.627_40, 0.069_10, 0.016_39);

#[track_caller]
fn assert_reads(bytes: &[u8], expected: Vec3, tolerance: f32, color_space: &str) {
    let file = read(bytes).unwrap();
    let got = Vec3::from(file.image.pixels()[0]);
    assert!(got.abs_diff_eq(expected, tolerance * expected.max_element()), "{got} for {expected}");
    assert!(file.color_space.contains(color_space), "{}", file.color_space);
}

#[track_caller]
fn assert_refused(bytes: &[u8], words: &str) {
    let message = read(bytes).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

fn with_cicp(signal: Vec3, cicp: [u8; 4]) -> Vec<u8> {
    png_16(2, &[signal.into(); 2], &[(b"cICP", &cicp)], None)
}

fn pq(light: f32) -> f32 {
    let power = (light * 203.0 / 10_000.0).powf(2610.0 / 16_384.0);
    ((0.835_937_5 + 18.851_563 * power) / (1.0 + 18.6875 * power)).powf(78.843_75)
}

fn srgb(light: f32) -> f32 {
    if light < 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

#[test]
fn a_pngs_code_points_come_before_its_other_tags() {
    assert_reads(
        &with_cicp(vec3(30.0, 1.0, 0.02).map(pq), [1, 16, 0, 1]),
        vec3(30.0, 1.0, 0.02),
        1e-3,
        "PQ Rec. 709",
    );
    assert_reads(
        &with_cicp((8.0 * RED_IN_2020).map(pq), [9, 16, 0, 1]),
        8.0 * Vec3::X,
        2e-3,
        "PQ Rec. 2020",
    );
    // In HLG's scene light, a signal of 0.5 is 1 / 12 of the peak, and 0.75 is 0.265 of it.
    assert_reads(
        &with_cicp(vec3(1.0, 0.75, 0.5), [1, 18, 0, 1]),
        vec3(3.774, 1.0, 0.3145),
        1e-3,
        "HLG",
    );
    assert_reads(&with_cicp(RED_IN_P3.map(srgb), [12, 13, 0, 1]), Vec3::X, 2e-3, "Display P3");
    let narrow = (16.0 + 219.0 * vec3(1.0, 0.5, 0.0)) * 256.0 / 65_535.0;
    assert_reads(&with_cicp(narrow, [1, 8, 0, 0]), vec3(1.0, 0.5, 0.0), 1e-4, "linear");
    let both = png_16(
        2,
        &[[0.25; 3]; 2],
        &[(b"cICP", &[1, 8, 0, 1])],
        ColorProfile::new_srgb().encode().ok(),
    );
    assert_reads(&both, Vec3::splat(0.25), 1e-4, "linear");

    assert_refused(&with_cicp(Vec3::ONE, [1, 9, 0, 1]), "transfer function code 9");
    assert_refused(&with_cicp(Vec3::ONE, [200, 8, 0, 1]), "primaries code 200");
}

#[test]
fn a_pngs_gamma_goes_with_its_chromaticities() {
    let points = [31_270u32, 32_900, 70_800, 29_200, 17_000, 79_700, 13_100, 4600]
        .map(u32::to_be_bytes)
        .concat();
    let png = png_16(
        2,
        &[RED_IN_2020.powf(0.5).into(); 2],
        &[(b"gAMA", &50_000u32.to_be_bytes()), (b"cHRM", &points)],
        None,
    );
    assert_reads(&png, Vec3::X, 2e-3, "gamma 2.00 Rec. 2020");
}

#[test]
fn an_icc_profile_is_followed_in_every_format() {
    let icc = ColorProfile::new_display_p3().encode().unwrap();
    let codes = RED_IN_P3.to_array().map(|light| (srgb(light) * 255.0).round() as u8);
    let picture = RgbImage::from_pixel(16, 8, codes.into());
    for bytes in [
        png_16(2, &[RED_IN_P3.map(srgb).into(); 2], &[], Some(icc.clone())),
        jpeg(&picture, &[(2, [b"ICC_PROFILE\0\x01\x01", &icc[..]].concat())]),
        tiff::<RGB8>((16, 8), &picture, Uncompressed, Some(&icc)),
        webp(&picture, Some(icc.clone())),
    ] {
        assert_reads(&bytes, Vec3::X, 0.015, "ICC");
    }

    // A float picture keeps its light above 1.
    let mut linear = ColorProfile::new_bt2020();
    linear.cicp = None;
    [linear.red_trc, linear.green_trc, linear.blue_trc] =
        [(); 3].map(|()| Some(curve_from_gamma(1.0)));
    let floats = [(500.0 * RED_IN_2020).to_array(); 2];
    let bytes = tiff::<RGB32Float>(
        (2, 1),
        floats.as_flattened(),
        Uncompressed,
        Some(&linear.encode().unwrap()),
    );
    assert_reads(&bytes, 500.0 * Vec3::X, 3e-3, "ICC");

    let hdr = ColorProfile::new_bt2020_pq().encode().ok();
    assert_reads(&png_16(2, &[[pq(20.0); 3]; 2], &[], hdr), Vec3::splat(20.0), 2e-3, "PQ");
}

#[test]
fn colours_that_cannot_be_converted_are_refused_by_name() {
    assert_refused(&tiff::<CMYK8>((2, 1), &[0; 8], Uncompressed, None), "CMYK");
    let mut icc = ColorProfile::new_srgb().encode().unwrap();
    icc[16..20].copy_from_slice(b"CMYK");
    assert_refused(&png_16(2, &[[0.5; 3]; 2], &[], Some(icc)), "CMYK");
    assert_refused(&png_16(2, &[[0.5; 3]; 2], &[], Some(vec![7; 200])), "ICC profile");
}

fn iso_segment(numbers: &[u32]) -> (u8, Vec<u8>) {
    // Version 0; one channel, in the base's colour space; then a numerator and a denominator for each value.
    let flags: &[u8] = if numbers.is_empty() { &[] } else { &[0x40] };
    let fractions: Vec<_> = numbers.iter().flat_map(|number| number.to_be_bytes()).collect();
    (2, [b"urn:iso:std:iso:ts:21496:-1\0\0\0\0\0", flags, &fractions].concat())
}

#[test]
fn a_gain_map_gives_the_full_light_whichever_metadata_it_has() {
    let base = RgbImage::from_pixel(32, 16, [188; 3].into());
    let map = RgbImage::from_pixel(8, 4, [64; 3].into());
    let light = |min: f32, max: f32, gamma: f32, offset: f32| {
        (0.502_886 + offset) * (min + (max - min) * (64f32 / 255.0).powf(1.0 / gamma)).exp2()
            - offset
    };
    let declared = jpeg(&base, &[xmp_segment(&xmp("g:Version='1.0'", ""))]);
    let with_map = |attributes: &str, elements: &str| {
        [declared.clone(), jpeg(&map, &[xmp_segment(&xmp(attributes, elements))])].concat()
    };
    let plain = with_map("g:GainMapMax='8'", "");
    assert_reads(&plain, Vec3::splat(light(0.0, 8.0, 1.0, 1.0 / 64.0)), 1e-4, "gain map");
    let each_channel = "<g:GainMapMax><rdf:Seq><rdf:li>4</rdf:li>\n<rdf:li>8</rdf:li><rdf:li>10</rdf:li></rdf:Seq></g:GainMapMax>";
    let bytes =
        with_map("g:GainMapMin='-1' g:Gamma='2' g:OffsetSDR='0' g:OffsetHDR='0'", each_channel);
    assert_reads(
        &bytes,
        vec3(4.0, 8.0, 10.0).map(|max| light(-1.0, max, 2.0, 0.0)),
        1e-4,
        "gain map",
    );
    assert_reads(
        &with_map("g:GainMapMax='8' g:BaseRenditionIsHDR='True'", ""),
        Vec3::splat(0.502_886),
        1e-4,
        "sRGB",
    );
    assert_refused(&with_map("g:GainMapMax='lots'", ""), "GainMapMax");

    let iso_base = jpeg(&base, &[iso_segment(&[])]);
    let iso =
        [iso_base.clone(), jpeg(&map, &[iso_segment(&[0, 1, 6, 1, 1, 2, 6, 1, 3, 2, 1, 8, 1, 8])])]
            .concat();
    assert_reads(&iso, Vec3::splat(light(0.5, 6.0, 1.5, 0.125)), 1e-4, "gain map");

    // Without its map, or with half of it, a file would lose most of its light.
    assert!(matches!(read(&iso_base), Err(Cause::GainMap(_))));
    assert!(read(&iso[..iso.len() - 8]).is_err());
    let apples = "<x xmlns:a='http://ns.apple.com/HDRGainMap/1.0/' a:HDRGainMapVersion='65536'/>";
    assert_refused(
        &[jpeg(&base, &[(2, b"MPF\0II*\0".to_vec())]), jpeg(&map, &[xmp_segment(apples)])].concat(),
        "Apple",
    );
}

#[test]
fn radiance_applies_its_primaries_and_only_its_own_lines() {
    let radiance = |lines: &str| {
        [
            format!("#?RADIANCE\n{lines}\n-Y 1 +X 2\n").as_bytes(),
            &[161, 18, 4, 128, 161, 18, 4, 128],
        ]
        .concat()
    };
    let stored = vec3(161.0, 18.0, 4.0) / 256.0;
    let rec_2020 = "PRIMARIES= 0.708 0.292 0.170 0.797 0.131 0.046 0.3127 0.3290\n";
    assert_reads(&radiance(rec_2020), Vec3::X, 5e-3, "Rec. 2020");
    let quoted = format!(
        "in.hdr:\n\tEXPOSURE=8\n\tFORMAT=32-bit_rle_xyze\n\t{rec_2020} COLORCORR=1 2 3\n#EXPOSURE=4\nEXPOSURE=0.5\n"
    );
    assert_reads(&radiance(&quoted), 2.0 * stored, 1e-6, "Rec. 709");
    assert_reads(&radiance("PRIMARIES=0 0 0 0 0 0 0 0\n"), stored, 1e-6, "Rec. 709");
}

#[test]
fn a_sun_that_overflowed_its_halves_keeps_its_warm_colour() {
    use exr::prelude::{AttributeValue, Image, SpecificChannels, WritableImage, f16};
    for primaries in [None, Some("lin_ap1_scene")] {
        let sun = |_| (f16::from_f32(90_000.0), f16::from_f32(70_000.0), f16::from_f32(50_000.0));
        let mut image = Image::from_channels((2, 1), SpecificChannels::rgb(sun));
        let id = primaries.map(|id| ("colorInteropID".into(), AttributeValue::Text(id.into())));
        image.layer_data.attributes.other.extend(id);
        let mut bytes = std::io::Cursor::new(Vec::new());
        image.write().to_unbuffered(&mut bytes).unwrap();
        assert_reads(bytes.get_ref(), vec3(65_504.0, 65_504.0, 50_000.0), 0.04, "linear");
        assert_eq!(read(bytes.get_ref()).unwrap().image.repairs().unwrap().infinite, 4);
    }
}
