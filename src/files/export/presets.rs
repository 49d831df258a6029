//! What each engine loads, as data.

use std::fmt;
use std::path::Path;

use glam::{Vec3, vec3};

use crate::environment::{Convention, Diffuse, RoughnessCurve, Sampler};
use crate::files::{Container, TexelFormat};
use TexelFormat::*;

/// Who a bake is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Target {
    /// One ENVM payload
    #[default]
    Envm,
    /// Two KTX2 cubes for Bevy's EnvironmentMapLight
    Bevy,
    /// One KTX2 cube for three.js r187 and later
    Three,
    /// One KTX2 atlas for three.js r150 to r186
    #[cfg_attr(feature = "cli", value(name = "three-cubeuv"))]
    ThreeCubeUv,
    /// One .env file for Babylon.js
    Babylon,
    /// A KTX cube with spherical harmonics, and a skybox, for Filament
    Filament,
    /// Two KTX2 cubes, laid out as by Khronos's glTF IBL Sampler
    Gltf,
    /// Two DDS cubes that Godot loads without the extension
    Godot,
    /// Two KTX2 cubes, with ENVM's roughness and orientation
    Ktx2,
    /// The same as DDS
    Dds,
    /// The same as OpenEXR strips
    Exr,
}

/// What a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::files) enum Content {
    /// The whole bake, as ENVM.
    Payload,
    /// The mips.
    Chain(Container),
    /// Mip 0.
    Sky(Container),
    /// E / π
    Diffuse(Container),
}

/// All that differs from one target to another.
pub(in crate::files) struct Preset {
    /// What each file's name ends with.
    pub files: &'static [(&'static str, Content)],
    /// The first is the default.
    pub formats: &'static [TexelFormat],
    pub convention: Convention,
    /// The engine's own z is the negative of the one that the convention speaks of.
    pub is_left_handed: bool,
    /// How the engine finds a roughness in the chain, where that is not by the convention's curve.
    pub sampler: Option<Sampler>,
    /// The edge that the chain ends at by default.
    pub smallest_mip: u32,
    /// 2 where the last mip is the diffuse light too.
    pub fewest_mips: u32,
    /// The engine wants mips down to 1 x 1.
    pub pads: bool,
    /// The default zstd level. It is `None` where the container has no zstd.
    pub zstd: Option<u8>,
    /// The chain's file carries the harmonics.
    pub embeds_harmonics: bool,
    /// The lines that load the files, with `{name}` and `{last_mip}` to fill in.
    pub snippet: Option<&'static str>,
}

const ENVM: Preset = Preset {
    files: &[(".envm", Content::Payload)],
    formats: &[Rgba32f],
    convention: Convention::ENVM,
    is_left_handed: false,
    sampler: None,
    smallest_mip: 8,
    fewest_mips: 1,
    pads: false,
    zstd: None,
    embeds_harmonics: false,
    snippet: None,
};

const KTX2: Preset = Preset {
    files: &[
        (".ktx2", Content::Chain(Container::Ktx2)),
        ("_diffuse.ktx2", Content::Diffuse(Container::Ktx2)),
    ],
    formats: &[Rgba16f, Rgba32f, Rgb9e5, Bc6h, Uastc],
    zstd: Some(0),
    ..ENVM
};

const DDS: Preset = Preset {
    files: &[
        (".dds", Content::Chain(Container::Dds)),
        ("_diffuse.dds", Content::Diffuse(Container::Dds)),
    ],
    formats: &[Rgba16f, Rgba32f, Rgb9e5, Bc6h],
    zstd: None,
    ..KTX2
};

const EXR: Preset = Preset {
    files: &[
        (".exr", Content::Chain(Container::Exr)),
        ("_diffuse.exr", Content::Diffuse(Container::Exr)),
    ],
    formats: &[Rgba32f, Rgba16f],
    ..ENVM
};

const GLTF: Preset = Preset {
    files: &[
        ("_specular.ktx2", Content::Chain(Container::Ktx2)),
        ("_diffuse.ktx2", Content::Diffuse(Container::Ktx2)),
    ],
    snippet: Some(include_str!("snippets/gltf.txt")),
    ..KTX2
};

const BEVY: Preset = Preset {
    formats: &[Rgb9e5, Rgba16f, Rgba32f, Bc6h],
    // Bevy negates z before it samples a cube.
    convention: Convention { lookup: vec3(1.0, 1.0, -1.0), ..Convention::ENVM },
    zstd: Some(1),
    snippet: Some(include_str!("snippets/bevy.txt")),
    ..GLTF
};

const THREE: Preset = Preset {
    files: &[("_pmrem.ktx2", Content::Chain(Container::Ktx2))],
    formats: &[Rgba16f, Rgba32f, Uastc],
    convention: Convention {
        curve: RoughnessCurve::Quadratic,
        // three.js negates x before it samples a cube.
        lookup: vec3(-1.0, 1.0, 1.0),
        ..Convention::ENVM
    },
    fewest_mips: 2,
    snippet: Some(include_str!("snippets/three.txt")),
    ..KTX2
};

const THREE_CUBE_UV: Preset = Preset {
    files: &[("_cubeuv.ktx2", Content::Chain(Container::Ktx2))],
    convention: Convention::ENVM,
    sampler: Some(Sampler::CubeUv),
    // Two fifths of the atlas are empty.
    zstd: Some(1),
    snippet: Some(include_str!("snippets/three_cubeuv.txt")),
    ..THREE
};

const BABYLON: Preset = Preset {
    files: &[(".env", Content::Chain(Container::Babylon))],
    formats: &[Rgbd],
    // Its own loader puts a panorama's centre straight ahead of a camera that is not turned.
    convention: Convention { turn_degrees: 90.0, ..BEVY.convention },
    is_left_handed: true,
    sampler: Some(Sampler::Babylon),
    fewest_mips: 2,
    pads: true,
    snippet: Some(include_str!("snippets/babylon.txt")),
    ..ENVM
};

const FILAMENT: Preset = Preset {
    files: &[
        ("_ibl.ktx", Content::Chain(Container::Ktx1)),
        ("_skybox.ktx", Content::Sky(Container::Ktx1)),
    ],
    formats: &[Rgba16f],
    convention: Convention { curve: RoughnessCurve::Quadratic, ..GODOT.convention },
    smallest_mip: 16,
    fewest_mips: 2,
    embeds_harmonics: true,
    snippet: Some(include_str!("snippets/filament.txt")),
    ..ENVM
};

const GODOT: Preset = Preset {
    files: &[
        ("_specular.dds", Content::Chain(Container::Dds)),
        ("_diffuse.dds", Content::Diffuse(Container::Dds)),
    ],
    // Godot's panorama has +Z at its centre, where the library's has +X.
    convention: Convention { turn_degrees: -90.0, ..Convention::ENVM },
    pads: true,
    snippet: Some(include_str!("snippets/godot.txt")),
    ..DDS
};

impl Target {
    /// The plain container that a file's extension names, in any case.
    pub fn of_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Envm, Self::Ktx2, Self::Dds, Self::Exr]
            .into_iter()
            .find(|target| extension.eq_ignore_ascii_case(target.to_string()))
    }

    /// How the target reads its cubes. Only ENVM holds E; every engine wants E / π.
    pub fn convention(self) -> Convention {
        let diffuse = if self == Self::Envm { Diffuse::Irradiance } else { Diffuse::Radiance };
        Convention { diffuse, ..self.preset().convention }
    }

    /// The signs that take a direction in its convention's right-handed world to the engine's own axes.
    pub(in crate::files) fn handedness(self) -> Vec3 {
        if self.preset().is_left_handed { vec3(1.0, 1.0, -1.0) } else { Vec3::ONE }
    }

    /// Whether it is an engine, whose sampler is known, and not a plain container.
    pub fn is_engine(self) -> bool {
        self.preset().snippet.is_some()
    }

    /// The texel formats that it takes, the default first.
    pub fn formats(self) -> &'static [TexelFormat] {
        self.preset().formats
    }

    pub(in crate::files) fn preset(self) -> &'static Preset {
        match self {
            Self::Envm => &ENVM,
            Self::Bevy => &BEVY,
            Self::Three => &THREE,
            Self::ThreeCubeUv => &THREE_CUBE_UV,
            Self::Babylon => &BABYLON,
            Self::Filament => &FILAMENT,
            Self::Gltf => &GLTF,
            Self::Godot => &GODOT,
            Self::Ktx2 => &KTX2,
            Self::Dds => &DDS,
            Self::Exr => &EXR,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ThreeCubeUv => f.write_str("three-cubeuv"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}
