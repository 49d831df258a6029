//! The compressed form of a payload.

use ovenbird::Threads;
use ovenbird::environment::*;
use ovenbird::files::{compress_payload, decompress_payload};
use proptest::prelude::*;

use crate::common;

fn worst_error(a: &Payload, b: &Payload) -> f32 {
    let values = |payload: &Payload| bytemuck::pod_collect_to_vec::<u8, f32>(&payload[24..]);
    assert_eq!(a[..24], b[..24]);
    let error = |(a, b): (f32, f32)| if a == b { 0.0 } else { (a / b - 1.0).abs() };
    values(a).into_iter().zip(values(b)).map(error).fold(0.0, f32::max)
}

/// Each channel of each pixel is anywhere within so many stops.
fn static_noise(size: u32, stops: f32) -> HdrImage {
    let mut state = 1u64;
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (stops * (state >> 40) as f32 / (1 << 24) as f32).exp2()
    };
    HdrImage::cube(size, (0..6 * size * size).map(|_| [next(), next(), next()]).collect()).unwrap()
}

#[test]
fn the_default_bake_fits_seven_megabytes_whatever_its_source() {
    for (source, limit) in [(sky(1024).unwrap(), 0.002), (static_noise(512, 12.0), 0.032)] {
        let payload = bake_payload(&source, &Settings::default(), &Threads).unwrap();
        let bytes = compress_payload(&payload).unwrap();
        assert!(bytes.len() < 7_000_000, "{}", bytes.len());
        let error = worst_error(&decompress_payload(&bytes).unwrap(), &payload);
        assert!(error <= limit, "{error}");
    }
}

proptest! {
    #![proptest_config(common::seeded(32))]

    #[test]
    fn any_range_survives_and_no_damage_does(stops in -30.0f32..30.0, place: prop::sample::Index, flip in 1u8..) {
        let settings = Settings { size: 16, irradiance_size: 8, ..Settings::default() };
        let payload = bake_payload(&static_noise(16, 20.0).exposed(stops).unwrap(), &settings, &Threads).unwrap();
        let mut bytes = compress_payload(&payload).unwrap();
        let again = decompress_payload(&bytes).unwrap();
        prop_assert!(worst_error(&again, &payload) <= 0.002);
        prop_assert!(compress_payload(&again).unwrap() == bytes, "saving again loses nothing more");

        let place = place.index(bytes.len());
        prop_assert!(decompress_payload(&bytes[..place]).is_err());
        bytes[place] ^= flip;
        // A few bits of a header are not used.
        prop_assert!(decompress_payload(&bytes).ok().is_none_or(|read| read == again));
    }
}
