use std::path::PathBuf;

use ovenbird::environment::{HdrImage, built_in_source};
use ovenbird::files::{Layout, read_faces, read_source, read_source_as};

use crate::{Outcome, terminal};

/// What is baked, or was.
#[derive(clap::Args)]
pub struct SourceArgs {
    /// A Radiance, OpenEXR, PNG or JPEG environment, or the built-in `sky` or `stars`
    pub source: PathBuf,
    /// How the picture is laid out [default: by its shape]
    #[arg(long, value_enum, ignore_case = true)]
    layout: Option<Layout>,
    /// SOURCE is the +X face of a cube, and these are the rest
    #[arg(long, num_args = 5, value_names = ["NX", "PY", "NY", "PZ", "NZ"], conflicts_with = "layout", action = clap::ArgAction::Set)]
    faces: Vec<PathBuf>,
    /// Turn the source about +Y, anticlockwise seen from above
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0)]
    pub rotate: f32,
    /// Brighten the source; each stop doubles it
    #[arg(long, value_name = "STOPS", default_value_t = 0.0)]
    exposure: f32,
}

impl SourceArgs {
    pub fn files(&self) -> Vec<&std::path::Path> {
        [&self.source].into_iter().chain(&self.faces).map(PathBuf::as_path).collect()
    }

    pub fn load(&self) -> Outcome<HdrImage> {
        let image = match (<[_; 6]>::try_from(self.files()), self.layout) {
            (Ok(faces), _) => read_faces(&faces)?,
            (_, Some(layout)) => read_source_as(&self.source, layout)?,
            _ => self
                .source
                .to_str()
                .and_then(built_in_source)
                .map_or_else(|| read_source(&self.source), Ok)?,
        };
        if let Some(repairs) = image.repairs() {
            terminal::tell(format_args!("warning: {}: {repairs}", self.source.display()));
        }
        Ok(image.exposed(self.exposure)?)
    }
}
