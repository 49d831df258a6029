//! The lighting bake, through the library.

mod accuracy;
mod closed_forms;
#[cfg(feature = "files")]
mod color;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "files")]
mod compact;
mod conventions;
#[cfg(feature = "files")]
mod exports;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "files")]
mod formats;
mod highlights;
mod large;
#[cfg(feature = "files")]
mod layouts;
mod parity;
mod payload;
#[cfg(feature = "files")]
mod placement;
#[cfg(feature = "files")]
mod range;
#[cfg(feature = "files")]
mod real_inputs;
mod rebake;
mod schedulers;
#[cfg(feature = "files")]
mod screen;
mod shading;
mod sources;
mod sun;

use ovenbird::environment::{CubeView, Method, Settings};
use ovenbird::glam::{Vec3, Vec4};

const METHODS: [Method; 2] = [Method::Tree, Method::Sampled];

fn sized(size: u32, method: Method) -> Settings {
    Settings { size, irradiance_size: 16, method, ..Settings::default() }
}

fn colours(cube: CubeView<'_>) -> impl Iterator<Item = Vec3> {
    cube.texels().map(|texel| {
        assert_eq!(texel[3], 1.0, "alpha");
        Vec4::from(texel).truncate()
    })
}

/// The mean and the largest of `Σ|got - expected| / Σ expected` over a cube.
fn difference(got: CubeView<'_>, expected: impl Iterator<Item = Vec3>) -> (f32, f32) {
    let error = |(got, expected): (Vec3, Vec3)| {
        (got - expected).abs().element_sum() / expected.element_sum().max(1e-30)
    };
    let errors: Vec<_> = colours(got).zip(expected).map(error).collect();
    assert!(errors.len() == got.texels().len() && errors.iter().all(|error| error.is_finite()));
    (errors.iter().sum::<f32>() / errors.len() as f32, errors.into_iter().fold(0.0, f32::max))
}
