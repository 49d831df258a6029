//! The errors that a script can be shown, and printing them.

use godot::prelude::*;
use ovenbird::environment::{EnvError, PayloadError};
use ovenbird::terrain::{TerrainError, WgslError};

/// Everything that a script can be told went wrong.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{what} is {got}; it must be {expected}")]
    Argument { what: String, got: String, expected: &'static str },
    #[error("there is no setting {key:?}; the settings are {known}")]
    UnknownSetting { key: String, known: &'static str },
    #[error(
        "{0} is a BakedEnvironment here, not a picture; load() it, or write its whole path in the script that bakes it"
    )]
    AlreadyBaked(String),
    #[error("a headless Godot draws nothing, so it cannot capture; saved bakes still load")]
    Headless,
    #[error("a capture can be started only on the main thread")]
    OffMainThread,
    #[error("the node must be in the scene tree")]
    OutsideTree,
    #[error("the node's scale is 0 along an axis, or its place is not finite")]
    Flattened,
    #[error("the renderer did not give a capture back")]
    ReadBack,
    #[error("there is no bake to patch, or its size or spacing has changed; call bake() first")]
    NoVolume,
    #[error("{0}: no such file or resource")]
    Missing(String),
    #[error("{0} has no pixels that this build of Godot can read")]
    Unreadable(String),
    #[error(
        "a headless or Compatibility renderer cannot give a Cubemap's pixels back; pass an Array of its six Images"
    )]
    CubemapUnreadable,
    #[error(
        "this payload was baked under another convention than Godot's materials read; bake it with the default one"
    )]
    OtherConvention,
    #[error("the source is {0} x {1}; a panorama is twice as wide as it is high")]
    NotPanorama(u32, u32),
    #[error(
        "the builder's {method}() cannot be called with the {arguments} arguments that a planet gives it; see the help of ChunkBuilder"
    )]
    Signature { method: &'static str, arguments: usize },
    #[error("{0}; set map_radius if they are metres, or else set height_scale")]
    NoPlanet(TerrainError),
    #[error("{0}; set height_encoding for those")]
    Coloured(ovenbird::files::FileError),
    #[error(
        "{0} was not exported as it is; write its whole path in a scene, a resource or the script that sets height_file"
    )]
    NotExported(String),
    #[error(
        "the material's shader does not include baked_planet.gdshaderinc, or does not compile; the default one is drawn"
    )]
    NoPlanetShader,
    #[error("the planet has left the scene tree, or its builder has failed or been replaced")]
    PlanetGone,
    #[error("layer {0} of scatter: {1}")]
    Scatter(usize, Box<Problem>),
    #[error("the baker has shut down")]
    ShutDown,
    #[error(transparent)]
    File(#[from] ovenbird::files::FileError),
    #[error(transparent)]
    Payload(#[from] PayloadError),
    #[error(transparent)]
    Environment(#[from] EnvError),
    #[error(transparent)]
    Terrain(#[from] TerrainError),
    #[error("WGSL: {0}")]
    Wgsl(#[from] WgslError),
    #[error(transparent)]
    Probes(#[from] ovenbird::probes::ProbeError),
    #[error(transparent)]
    Stored(#[from] ovenbird::files::Cause),
    /// Something that several jobs need could not be made, such as a native builder.
    #[error(transparent)]
    Shared(#[from] std::sync::Arc<Problem>),
    #[error(transparent)]
    Run(#[from] ovenbird::RunError),
    #[error(transparent)]
    Job(#[from] ovenbird::JobError),
    #[error(transparent)]
    Busy(#[from] ovenbird::Busy),
}

impl Problem {
    /// Says that `what` was given a wrong value, and what was expected of it.
    pub fn argument(what: impl Into<String>, got: &Variant, expected: &'static str) -> Self {
        let got = match got.try_to::<Gd<Object>>() {
            Ok(object) => format!("a {}", object.get_class()),
            // Every type from Dictionary on is a container, which may be far too long to print.
            Err(_) if got.get_type().ord() >= VariantType::DICTIONARY.ord() => {
                format!("a {}", godot::global::type_string(got.get_type().ord().into()))
            }
            Err(_) => godot::global::var_to_str(got).to_string(),
        };
        Self::Argument { what: what.into(), got, expected }
    }
}

/// Prints one Godot error.
pub fn report(context: &str, problem: &dyn std::fmt::Display) {
    godot::global::push_error(&[format!("{context}: {problem}").to_variant()]);
}

/// Prints one Godot warning.
pub fn warn(context: &str, message: &dyn std::fmt::Display) {
    godot::global::push_warning(&[format!("{context}: {message}").to_variant()]);
}
