//! Image-based lighting: an irradiance cube and a GGX-prefiltered mip chain from an HDR source.
//!
//! [`bake_payload`] takes an [`HdrImage`] to an ENVM [`Payload`], and [`deserialise`] reads one in
//! place. [`compute_irradiance`], [`compute_prefilter`] and [`prefilter_mip0`] bake its parts, and
//! [`CubeBake`] hands out its rows. A [`Rebaker`] lights from a cube that is already on a device. Nothing here touches a file.

mod bake;
mod convention;
mod cost;
mod cube;
mod cube_bake;
pub(crate) mod device;
mod error;
mod face_row;
mod generators;
mod harmonics;
pub(crate) mod highlights;
mod image;
mod payload;
mod pixels;
mod recipe;
pub mod reference;
mod resample;
mod row_summary;
pub(crate) mod sampled;
mod settings;
pub mod shading;
mod shrink;
mod sun;
pub(crate) mod tree;

pub use bake::{
    bake_payload, bake_payload_watched, compute_irradiance, compute_prefilter, prefilter_mip0,
    resample_to_cube,
};
pub use convention::{Convention, RoughnessCurve};
pub use cube::{Cube, CubeView, Texel, texel_direction};
pub use cube_bake::{CubeBake, face_rows};
pub use device::rebake::{Rebake, Rebaker};
pub use error::EnvError;
pub use face_row::FaceRow;
pub use generators::{BUILT_IN_SOURCES, built_in_source, sky, stars};
pub use harmonics::Harmonics;
pub use image::{HdrImage, Projection, Repairs, panorama_direction};
pub use payload::{EnvMapView, Payload, PayloadError, deserialise, serialise_payload};

pub use sampled::{DEFAULT_IRRADIANCE_PHI_SAMPLES, DEFAULT_IRRADIANCE_THETA_SAMPLES};
pub use settings::{Method, Settings, check_sizes, max_mip_count, prefilter_roughness};
pub use shading::env_brdf_approx;
pub use sun::Sun;
#[cfg(feature = "files")]
pub(crate) use {
    bake::bake_under, cube::FACES, cube::face_towards, image::OVERFLOW, image::Shape,
    pixels::Pixels, settings::chain_length,
};
