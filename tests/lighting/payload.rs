//! The ENVM layout, and the limits on a bake.

use ovenbird::environment::*;
use proptest::prelude::*;

use crate::common::seeded;

fn numbered(size: u32, first: f32) -> Cube {
    let mut cube = Cube::new(size);
    cube.texels_mut()
        .iter_mut()
        .zip(0..)
        .for_each(|(texel, i)| *texel = [first + i as f32, 0.5, 0.25, 1.0]);
    cube
}

fn small_payload() -> Vec<u8> {
    serialise_payload(&numbered(8, 1e4), &[numbered(16, 2e4), numbered(8, 3e4)]).unwrap().to_vec()
}

#[test]
fn the_bytes_are_the_documented_layout() {
    let mut expected: Vec<u8> =
        [0x4D56_4E45u32, 0, 8, 16, 2, 0].into_iter().flat_map(u32::to_le_bytes).collect();
    for (size, first) in [(8, 1e4), (16, 2e4), (8, 3e4)] {
        expected.extend(
            (0..6 * size * size)
                .flat_map(|i| [first + i as f32, 0.5, 0.25, 1.0])
                .flat_map(f32::to_le_bytes),
        );
    }
    assert!(expected.starts_with(b"ENVM") && small_payload() == expected);
}

#[test]
fn a_view_points_into_the_bytes_at_any_alignment() {
    let shifted = [&[0][..], &small_payload()].concat();
    let view = deserialise(&shifted[1..]).unwrap();
    assert_eq!(view.irradiance().bytes().as_ptr(), shifted[25..].as_ptr());
    assert_eq!(view.mips()[1].bytes().as_ptr_range().end, shifted.as_ptr_range().end);
    assert_eq!(view.mips()[1].texel(7), [30_007.0, 0.5, 0.25, 1.0]);
}

#[test]
fn each_kind_of_damage_is_named() {
    let with = |at: usize, value: u32| {
        let mut bytes = small_payload();
        bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
        deserialise(&bytes).and_then(|view| view.check_values()).unwrap_err().to_string()
    };
    assert!(with(0, 0x474e_5089).contains("\\x89PNG"));
    assert!(with(4, 7).contains("format is 7"));
    assert!(with(8, 9).contains("irradiance size is 9"));
    assert!(with(12, 1 << 31).contains("prefilter size is 2147483648"));
    assert!(with(16, 0).contains("0 mips"));
    assert!(with(16, 3).contains("needs 38424"));
    assert!(with(24 + 6 * 64 * 16 + 16, f32::NAN.to_bits()).contains("texel 1 of mip 0 holds NaN"));
    assert_eq!(deserialise(&[]), Err(PayloadError::TooShort(0)));
}

#[test]
fn a_chain_must_halve() {
    let refused = serialise_payload(&Cube::new(8), &[Cube::new(32), Cube::new(8)]);
    assert_eq!(refused, Err(EnvError::MipSize { mip: 1, size: 8, expected: 16 }));
    assert!(serialise_payload(&Cube::new(8), &[]).is_err());
}

#[test]
fn sizes_counts_and_roughness() {
    assert_eq!([0, 4, 16, 512, 2048].map(max_mip_count), [1, 1, 3, 8, 10]);
    assert_eq!(
        [(0, 1), (0, 5), (1, 5), (4, 5)].map(|(mip, count)| prefilter_roughness(mip, count)),
        [0.0, 0.0, 0.25, 1.0]
    );
    assert_eq!((check_sizes(16, 8, 0.0), check_sizes(2048, 128, 12.5)), (Ok(()), Ok(())));
    for (size, irradiance, clamp) in
        [(8, 8, 0.0), (4096, 8, 0.0), (500, 8, 0.0), (16, 4, 0.0), (16, 256, 0.0), (16, 24, 0.0)]
    {
        assert!(matches!(check_sizes(size, irradiance, clamp), Err(EnvError::Size { .. })));
    }
    for clamp in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(check_sizes(16, 8, clamp), Err(EnvError::Clamp(_))));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_other_length_is_refused(len in 0..40_000usize) {
        let mut bytes = small_payload();
        let whole = bytes.len();
        bytes.resize(len, 0);
        prop_assert_eq!(deserialise(&bytes).is_ok(), len == whole);
    }

    #[test]
    fn any_changed_header_is_refused(at in 0..20usize, flip in 1..=255u8) {
        let mut bytes = small_payload();
        bytes[at] ^= flip;
        prop_assert!(deserialise(&bytes).is_err());
    }
}
