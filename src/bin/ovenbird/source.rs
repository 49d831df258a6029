//! The options that say how a lighting source is read.

use std::path::{Path, PathBuf};

use ovenbird::files::{Layout, Reading, Source};

/// How a source is read: the same for a bake and for its check.
#[derive(clap::Args)]
#[command(next_help_heading = "Source")]
pub struct SourceArgs {
    /// How the picture is laid out [default: by its tags and its shape]
    #[arg(long, value_enum, ignore_case = true)]
    layout: Option<Layout>,
    /// SOURCE is the +X face of a cube, and these are the rest
    #[arg(long, num_args = 5, value_names = ["NX", "PY", "NY", "PZ", "NZ"], conflicts_with = "layout", action = clap::ArgAction::Set)]
    pub faces: Vec<PathBuf>,
    /// Negate z, for a skybox that was drawn for a left-handed world
    #[arg(long)]
    mirror: bool,
    /// Turn the source about +Y, anticlockwise seen from above
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0)]
    pub rotate: f32,
    /// Brighten the source; each stop doubles it
    #[arg(long, value_name = "STOPS", default_value_t = 0.0)]
    exposure: f32,
    /// Take a dominant sun out of the lighting, and report it as a directional light
    #[arg(long)]
    extract_sun: bool,
}

impl SourceArgs {
    /// Six faces if `--faces` was given, and else the one picture or folder at `path`.
    pub fn source(&self, path: &Path) -> Source {
        let faces: Vec<_> = [path.to_owned()].into_iter().chain(self.faces.clone()).collect();
        faces.try_into().map_or(Source::Picture(path.to_owned()), Source::Faces)
    }

    /// `recorded`, but for what these options set.
    pub fn over(&self, recorded: Reading) -> Reading {
        Reading {
            layout: self.layout.or(recorded.layout),
            exposure_stops: if self.exposure == 0.0 {
                recorded.exposure_stops
            } else {
                self.exposure
            },
            mirror: self.mirror || recorded.mirror,
            extract_sun: self.extract_sun || recorded.extract_sun,
        }
    }

    pub fn reading(&self) -> Reading {
        self.over(Reading::default())
    }
}
