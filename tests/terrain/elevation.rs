//! Elevation files, as GIS tools, tile services and terrain editors save them.

use std::io::Cursor;

use image::{ImageBuffer, ImageFormat, Luma, Rgb};
use ovenbird::files::{Cause, ElevationError, ElevationReading, HeightEncoding};
use ovenbird::terrain::{Builder, HeightMap, TerrainError};
use proptest::prelude::*;
use tiff::encoder::colortype::{self, ColorType};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::common::seeded;

const PLAIN: ElevationReading = ElevationReading { encoding: None, no_data: None, radius: None };
const METRES: ElevationReading = ElevationReading { radius: Some(6_371_000.0), ..PLAIN };
const NO_DATA: u16 = 42_113;
const METADATA: u16 = 42_112;

/// 64 x 32 pixels from 500 to 4500, and a hole of 12 if there is a `void`.
fn ground(void: Option<f64>) -> Vec<f64> {
    let pixel = |i: u32| {
        let is_hole = (20..24).contains(&(i % 64)) && (10..13).contains(&(i / 64));
        void.filter(|_| is_hole).unwrap_or((500.0 + 4000.0 * f64::from(i / 64) / 31.0).round())
    };
    (0..64 * 32).map(pixel).collect()
}

fn tiff<C: ColorType>(values: &[f64], cast: fn(f64) -> C::Inner, tags: &[(u16, &str)]) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<C>(64, 32).unwrap();
    for &(tag, text) in tags {
        image.encoder().write_tag(Tag::Unknown(tag), text).unwrap();
    }
    image.write_data(&values.iter().copied().map(cast).collect::<Vec<_>>()).unwrap();
    bytes.into_inner()
}

fn rgb(format: ImageFormat, pixel: impl Fn(u32, u32) -> [u8; 3]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    ImageBuffer::from_fn(64, 32, |x, y| Rgb(pixel(x, y))).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn headerless(values: impl IntoIterator<Item = u16>) -> Vec<u8> {
    values.into_iter().flat_map(u16::to_le_bytes).collect()
}

/// The range and the count of voids.
fn read(reading: ElevationReading, bytes: Vec<u8>) -> ([f32; 2], usize) {
    crate::common::pictures::keep_as_seed(&bytes);
    let map = reading.read_bytes("map", bytes).unwrap();
    (map.height_range(), map.replaced())
}

fn refusal(reading: ElevationReading, name: &str, bytes: Vec<u8>) -> ElevationError {
    match reading.read_bytes(name, bytes).unwrap_err().cause {
        Cause::Elevation(error) => error,
        other => panic!("{other}"),
    }
}

fn scale(map: HeightMap) -> f32 {
    Builder::from(map).height_scale()
}

#[test]
fn a_tiff_of_any_sample_type_has_its_tagged_voids_filled() {
    let tagged = |text| [(NO_DATA, text)];
    let files = [
        tiff::<colortype::GrayI16>(&ground(Some(-1.0)), |v| v as i16, &tagged("-1")),
        tiff::<colortype::Gray16>(&ground(Some(0.0)), |v| v as u16, &tagged("0")),
        tiff::<colortype::GrayI32>(&ground(Some(-5.0)), |v| v as i32, &tagged(" -5 ")),
        tiff::<colortype::Gray32>(
            &ground(Some(4_294_967_295.0)),
            |v| v as u32,
            &tagged("4294967295"),
        ),
        tiff::<colortype::Gray32Float>(
            &ground(Some(-88.8)),
            |v| v as f32,
            &tagged("-88.8000030517578125"),
        ),
        tiff::<colortype::Gray32Float>(&ground(Some(f64::NAN)), |v| v as f32, &tagged("nan")),
        tiff::<colortype::Gray64Float>(
            &ground(Some(f64::MIN)),
            |v| v,
            &tagged("-1.7976931348623157e+308"),
        ),
    ];
    for (index, file) in files.into_iter().enumerate() {
        assert_eq!(read(PLAIN, file.clone()), ([500.0, 4500.0], 12), "file {index}");
        let unscaled = Builder::from(PLAIN.read_bytes("map", file).unwrap()).check();
        assert!(matches!(unscaled, Err(TerrainError::NoPlanet { .. })), "file {index}");
    }
}

#[test]
fn unsigned_integers_span_0_to_1_unless_they_are_metres() {
    let plain_tiff = tiff::<colortype::Gray16>(&ground(None), |v| v as u16, &[]);
    let raw = headerless(ground(None).into_iter().map(|v| v as u16));
    for (name, bytes) in [("a.tif", plain_tiff), ("a.r16", raw.clone()), ("a.RAW", raw)] {
        let map = PLAIN.read_bytes(name, bytes.clone()).unwrap();
        assert_eq!(map.height_range(), [500.0 / 65_535.0, 4500.0 / 65_535.0], "{name}");
        assert_eq!(scale(map), 0.03);
        let map = METRES.read_bytes(name, bytes).unwrap();
        assert_eq!(map.height_range(), [500.0, 4500.0], "{name}");
        assert_eq!(scale(map), 1.0 / 6_371_000.0);
    }
}

#[test]
fn gdals_scale_and_offset_apply_and_a_radius_as_offset_is_the_datum() {
    let file = |offset: &str| {
        let xml = format!(
            r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">{offset}</Item>
            <Item name="SCALE" sample="0" role="scale">0.5</Item></GDALMetadata>"#
        );
        tiff::<colortype::Gray16>(
            &ground(Some(7.0)),
            |v| v as u16,
            &[(METADATA, &xml), (NO_DATA, "7")],
        )
    };
    assert_eq!(read(PLAIN, file("-1000")), ([-750.0, 1250.0], 12));
    let moon = ElevationReading { radius: Some(1_737_400.0), ..PLAIN };
    assert_eq!(read(moon, file("1737400")), ([250.0, 2250.0], 12));
    assert!(matches!(
        refusal(PLAIN, "a.tif", file("high")),
        ElevationError::GdalTag { tag: "offset", .. }
    ));
}

#[test]
fn untagged_sentinels_are_voids_only_far_from_the_ground() {
    let floats = |values: &[f64]| tiff::<colortype::Gray32Float>(values, |v| v as f32, &[]);
    for void in [-32_768.0, -32_767.0, -9999.0, -99_999.0, 32_767.0, -3.4e38, 1e20, f64::INFINITY] {
        assert_eq!(read(PLAIN, floats(&ground(Some(void)))), ([500.0, 4500.0], 12), "{void}");
    }
    let trench: Vec<_> = ground(None).into_iter().map(|v| v - 10_499.0).collect();
    assert_eq!(read(PLAIN, floats(&trench)), ([-9999.0, -5999.0], 0));
    let given = ElevationReading { no_data: Some(-0.1), ..PLAIN };
    assert_eq!(read(given, floats(&ground(Some(-0.1)))), ([500.0, 4500.0], 12));
    assert_eq!(refusal(PLAIN, "a.tif", floats(&[-32_768.0; 2048])), ElevationError::AllVoid);
}

#[test]
fn no_data_is_in_stored_units_and_white_is_a_height() {
    let mut png = Cursor::new(Vec::new());
    let steps = ImageBuffer::from_fn(64, 32, |x, _| Luma([[0u16, 13_107, 65_535][x as usize % 3]]));
    steps.write_to(&mut png, ImageFormat::Png).unwrap();
    assert_eq!(read(PLAIN, png.get_ref().clone()), ([0.0, 1.0], 0));
    let given = ElevationReading { no_data: Some(0.0), ..PLAIN };
    assert_eq!(read(given, png.into_inner()), ([0.2, 1.0], 22 * 32));
}

#[test]
fn encoded_colours_need_their_encoding() {
    let metres = ground(None);
    let encoded = |format, code: fn(f64) -> f64| {
        rgb(format, |x, y| {
            let [_, r, g, b] = (code(metres[(y * 64 + x) as usize]) as u32).to_be_bytes();
            // A tile service leaves missing data black.
            if x == 5 && y == 5 { [0; 3] } else { [r, g, b] }
        })
    };
    let terrarium: fn(f64) -> f64 = |metres| (metres + 32_768.25) * 256.0;
    let terrain_rgb: fn(f64) -> f64 = |metres| (metres + 10_000.5) * 10.0;
    for (encoding, code, extra) in [
        (HeightEncoding::Terrarium, terrarium, 0.25),
        (HeightEncoding::TerrainRgb, terrain_rgb, 0.5),
    ] {
        let reading = ElevationReading { encoding: Some(encoding), ..PLAIN };
        let png = encoded(ImageFormat::Png, code);
        assert_eq!(read(reading, png.clone()), ([500.0 + extra, 4500.0 + extra], 1));
        assert_eq!(refusal(METRES, "a.png", png), ElevationError::Coloured);
        let grey = tiff::<colortype::Gray8>(&metres, |v| v as u8, &[]);
        for bytes in [encoded(ImageFormat::Jpeg, code), grey] {
            assert_eq!(refusal(reading, "a", bytes), ElevationError::NotEncoded);
        }
    }
}

#[test]
fn a_noisy_grey_and_a_red_picture_are_height_maps() {
    let noisy = |x: u32, y: u32| [51 + (x % 3) as u8, 51, 51 - (y % 4) as u8];
    let pictures = [ImageFormat::Png, ImageFormat::Jpeg]
        .map(|format| [rgb(format, noisy), rgb(format, |_, _| [51, 0, 0])]);
    for bytes in pictures.concat() {
        let (range, _) = read(PLAIN, bytes);
        assert!(range.iter().all(|height| (height - 0.2).abs() < 0.01), "{range:?}");
    }
}

#[test]
fn a_headerless_file_of_another_shape_or_byte_order_is_refused() {
    let ramp = |len: u32| (0..len).map(|i| (20_000.0 + 9000.0 * (i as f32 * 0.01).sin()) as u16);
    assert!(PLAIN.read_bytes("a.raw", headerless(ramp(257 * 129))).is_ok());
    for len in [128 * 128, 257 * 257, 256 * 128 - 1] {
        let error = refusal(PLAIN, "a.r16", headerless(ramp(len)));
        assert_eq!(error, ElevationError::HeaderlessLength(2 * u64::from(len)));
    }
    let swapped = headerless(ramp(256 * 128).map(u16::swap_bytes));
    assert_eq!(refusal(PLAIN, "a.raw", swapped), ElevationError::BigEndian);
    assert!(matches!(PLAIN.read_bytes("a.r16", Vec::new()).unwrap_err().cause, Cause::Empty));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_headerless_map_of_any_size_is_read_and_one_cut_short_is_not(height in 2..90usize, cut in 1..4usize, level: u16) {
        let bytes = headerless(vec![level; 2 * height * height]);
        let map = PLAIN.read_bytes("a.r16", bytes.clone()).unwrap();
        prop_assert!(map.height_range().iter().all(|h| (h * 65_535.0).round() == f32::from(level)));
        prop_assert!(PLAIN.read_bytes("a.r16", bytes[cut..].to_vec()).is_err());
    }

    #[test]
    fn a_tiff_that_is_cut_anywhere_is_refused(kept in 0.0..0.999f64) {
        let bytes = tiff::<colortype::GrayI16>(&ground(None), |v| v as i16, &[(NO_DATA, "-1")]);
        let cut = bytes[..(bytes.len() as f64 * kept) as usize].to_vec();
        prop_assert!(PLAIN.read_bytes("a.tif", cut).is_err());
    }
}

#[test]
fn an_encoding_is_refused_for_a_lossy_file_and_for_the_other_encodings_colours() {
    use crate::common::pictures::{jpeg, webp};
    let terrarium = image::RgbImage::from_pixel(16, 8, [130, 0, 0].into());
    let [right, wrong] = [HeightEncoding::Terrarium, HeightEncoding::TerrainRgb]
        .map(|encoding| ElevationReading { encoding: Some(encoding), ..METRES });
    assert_eq!(read(right, webp(&terrarium, None)), ([512.0; 2], 0));
    assert_eq!(refusal(wrong, "a", webp(&terrarium, None)), ElevationError::OtherEncoding);
    assert_eq!(refusal(right, "a", jpeg(&terrarium, &[])), ElevationError::NotEncoded);
}
