//! What became of one source.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use crate::environment::{Harmonics, Repairs, Sun};
use crate::files::{Export, Layout};

/// One source's finished bake.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    /// What its files' names start with.
    pub name: String,
    /// The files that were written.
    pub files: Vec<PathBuf>,
    /// The length of each.
    pub bytes: Vec<u64>,
    /// The export, with the size and the format that this source or the budget led to.
    pub export: Export,
    /// How the source's pixels lay.
    pub layout: Layout,
    /// The colour space that the source was converted from.
    pub color_space: String,
    /// What was wrong with the source's values, if anything.
    pub repairs: Option<Repairs>,
    /// The texels that were beyond the format's range, and whose excess went to those round them.
    pub dimmed: usize,
    /// The sun that was taken out, in the target's world.
    pub sun: Option<Sun>,
    /// The diffuse light, in the target's world.
    pub harmonics: Harmonics,
    /// How long each stage took.
    pub times: Times,
}

/// The wall time of each stage. Those of different sources overlap.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Times {
    /// Reading the source, with its exposure and its sun.
    pub decode: Duration,
    /// The bake.
    pub bake: Duration,
    /// Converting texels, and drawing the preview.
    pub encode: Duration,
    /// Writing, with zstd.
    pub write: Duration,
}

impl Record {
    /// One object, as `ovenbird env --json` prints it.
    pub fn to_json(&self) -> Value {
        let Times { decode, bake, encode, write } = self.times;

        json!({
            "files": self.files.iter().map(|file| file.to_string_lossy()).collect::<Vec<_>>(),
            "bytes": self.bytes,
            "target": self.export.target.to_string(),
            "format": self.export.texel_format().to_string(),
            "size": self.export.settings.size,
            "mips": self.export.mip_count(),
            "fitted": self.export.is_fitted(),
            "load": self.export.snippet(&self.name),
            "layout": self.layout.to_string(),
            "color_space": self.color_space,
            "seconds": {
                "decode": decode.as_secs_f64(),
                "bake": bake.as_secs_f64(),
                "encode": encode.as_secs_f64(),
                "write": write.as_secs_f64(),
            },
            "repairs": self.repairs.map(|Repairs { negative, nan, infinite }| {
                json!({"negative": negative, "nan": nan, "infinite": infinite})
            }),
            "dimmed_texels": self.dimmed,
            "sun": sun_json(self.sun),
            "sh": harmonics_json(&self.harmonics),
        })
    }
}

pub(super) fn sun_json(sun: Option<Sun>) -> Value {
    json!(sun.map(|Sun { direction, color, irradiance, angular_diameter_degrees, share }| json!({
        "direction": direction.to_array(),
        "color": color.to_array(),
        "irradiance": irradiance,
        "angular_diameter_degrees": angular_diameter_degrees,
        "share": share,
    })))
}

pub(super) fn harmonics_json(harmonics: &Harmonics) -> Value {
    json!({
        "basis": Harmonics::BASIS,
        "diffuse": harmonics.0.map(|colour| colour.to_array()),
        "radiance": harmonics.radiance().map(|colour| colour.to_array()),
    })
}
