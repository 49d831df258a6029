//! Reading Radiance files as they are really saved.

use ovenbird::environment::{HdrImage, sky};
use ovenbird::files::{Cause, read_source};
use proptest::prelude::*;

use crate::common::skies::radiance_bytes;
use crate::common::{seeded, test_data};

fn read(bytes: &[u8]) -> Result<HdrImage, Cause> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read_source(&file).map_err(|error| error.cause)
}

/// Two pixels of (1, 0.5, 0.25).
fn with_header(header: &str) -> Result<HdrImage, Cause> {
    read(&[header.as_bytes(), &[128, 64, 32, 129, 128, 64, 32, 129]].concat())
}

#[test]
fn headers_as_programs_write_them() {
    let cases = [
        ("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n", [1.0, 0.5, 0.25]),
        ("#?RGBE\n# made by hand\nSOFTWARE=x\n\n-Y 1 +X 2\n", [1.0, 0.5, 0.25]),
        ("#?RADIANCE\nEXPOSURE=0\n\n-Y 1 +X 2\n", [1.0, 0.5, 0.25]),
        ("#?RADIANCE\nEXPOSURE=2\nEXPOSURE=          4.0\n\n-Y 1 +X 2\n", [0.125, 0.0625, 0.03125]),
        ("#?RADIANCE\nCOLORCORR=2 1 0.5\n\n-Y 1 +X 2\n", [0.5, 0.5, 0.5]),
    ];
    for (header, expected) in cases {
        assert_eq!(with_header(header).unwrap().pixels(), [expected; 2], "{header}");
    }
}

#[test]
fn a_header_that_lies_is_refused() {
    assert!(matches!(with_header("#?RADIANCE\n\n-Y 16384 +X 32768\n"), Err(Cause::Truncated)));
    assert!(matches!(with_header("#?RADIANCE\n\n-Y 50000 +X 100000\n"), Err(Cause::Source(_))));
    // Twice this height is the width, in 32 bits.
    assert!(matches!(
        with_header("#?RADIANCE\n\n-Y 2147483649 +X 2\n"),
        Err(Cause::NoLayout { .. })
    ));
    assert!(matches!(
        with_header("#?RADIANCE\n\n-Y 64 +X 64\n"),
        Err(Cause::NoLayout { width: 64, height: 64 })
    ));
}

#[test]
fn a_jpeg_or_png_that_lacks_pixels_is_refused() {
    let picture = image::RgbImage::from_fn(128, 64, |x, y| [(x * y) as u8, x as u8, 9].into());
    let [jpeg, png] = [image::ImageFormat::Jpeg, image::ImageFormat::Png].map(|format| {
        let mut bytes = std::io::Cursor::new(Vec::new());
        picture.write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    });
    for whole in [&jpeg, &png] {
        assert!(read(whole).is_ok() && read(&[whole, &b"a trailer"[..]].concat()).is_ok());
        for kept in [whole.len() / 2, whole.len() * 19 / 20] {
            assert!(matches!(read(&whole[..kept]), Err(Cause::Truncated)));
            assert!(read(&[&whole[..kept], &vec![0; whole.len() - kept]].concat()).is_err());
        }
    }
    let (mut huge, size) =
        (jpeg.clone(), jpeg.windows(2).position(|pair| pair == b"\xff\xc0").unwrap() + 5);
    huge[size..size + 4].copy_from_slice(b"\x40\0\x80\0");
    assert!(matches!(read(&huge), Err(Cause::Truncated)));
}

#[test]
fn real_files_equal_the_clean_one_or_are_refused_by_cause() {
    let Some(folder) = test_data("formats") else { return };
    let open = |name: &str| read_source(folder.join(format!("gen_{name}.hdr")));
    let clean = open("base").unwrap();
    for name in ["flat", "magic_rgbe", "exposure_2x4", "colorcorr"] {
        for (got, clean) in open(name).unwrap().pixels().iter().zip(clean.pixels()) {
            let [got, clean] = [got, clean].map(|&pixel| ovenbird::glam::Vec3::from(pixel));
            assert!(
                got.abs_diff_eq(clean, clean.max_element() * 0.04),
                "{name}: {got} against {clean}"
            );
        }
    }
    for (name, cause) in
        [("xyze", "xyze"), ("orient_mYmX", "-X"), ("orient_pXmY", "+X"), ("orient_pYpX", "+Y")]
    {
        let message = open(name).unwrap_err().cause.to_string();
        assert!(message.contains(cause), "{message}");
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_file_cut_anywhere_is_refused_and_a_changed_one_never_panics(at in 0f32..1.0, byte: u8) {
        let mut bytes = radiance_bytes(&sky(32).unwrap());
        let at = (at * bytes.len() as f32) as usize;
        prop_assert!(read(&bytes[..at]).is_err());
        bytes[at] = byte;
        if let Err(cause) = read(&bytes) {
            prop_assert_eq!(cause.to_string().lines().count(), 1);
        }
    }
}
