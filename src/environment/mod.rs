//! Image-based lighting: an irradiance cube and a GGX-prefiltered mip chain from an HDR source.
//!
//! [`bake_payload`] takes an [`HdrImage`] to an ENVM [`Payload`], and [`deserialise`] reads one in
//! place. [`compute_irradiance`], [`compute_prefilter`] and [`prefilter_mip0`] bake its parts, and
//! [`CubeBake`] hands out its rows. A [`Rebaker`] lights from a cube that is already on a device.
//! Nothing here touches a file.

// In the order of a bake. Each folder imports only from those before it.
mod error;
pub(crate) mod geometry;
mod options;

mod source;

mod output;

#[cfg(feature = "files")]
mod fit;

mod plan;

pub(crate) mod kernels;

pub(crate) mod run;

pub mod reference;

pub use error::EnvError;
pub use geometry::faces::{Texel, texel_direction};
pub use geometry::shape::{Projection, panorama_direction};
pub use kernels::face_row::FaceRow;
pub use options::convention::{Convention, Diffuse, RoughnessCurve, prefilter_roughness};
pub use options::method::Method;
pub use options::settings::{Settings, check_sizes, max_mip_count};
pub use output::cube::{Cube, CubeView};
pub use output::harmonics::Harmonics;
pub use output::payload::{Payload, PayloadError, deserialise, serialise_payload};
pub use output::rows::CubeRows;
pub use output::shading;
pub use output::shading::env_brdf_approx;
pub use output::view::EnvMapView;
pub use plan::samples::{DEFAULT_IRRADIANCE_PHI_SAMPLES, DEFAULT_IRRADIANCE_THETA_SAMPLES};
pub use run::bake::{
    bake_payload, bake_payload_watched, compute_irradiance, compute_prefilter, prefilter_mip0,
    resample_to_cube,
};
pub use run::rebaker::{Rebake, RebakeSlot, RebakeTextures, Rebaker};
pub use run::rows::{CubeBake, face_rows};
pub use source::generators::{BUILT_IN_SOURCES, built_in_source, sky, stars};
pub use source::image::{HdrImage, Repairs};
pub use source::sun::Sun;
#[cfg(feature = "files")]
pub(crate) use {
    geometry::faces::{FACES, face_towards},
    geometry::shape::Shape,
    options::ladder::{CUBE_UV_LEAST_TILE, Ladder, Sampler},
    options::settings::{PREFILTER_SIZES, chain_length},
    output::chain::Chain,
    run::bake::bake_roughness,
    run::chain::bake_chain,
    source::image::OVERFLOW,
    source::pixels::Pixels,
};
