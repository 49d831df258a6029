//! Adds to the library's errors the options that would get past them.

use std::error::Error;

use ovenbird::environment::PayloadError;
use ovenbird::files::{BatchError, Cause, ElevationError, ExportError, FileError, Layout};
use ovenbird::terrain::TerrainError;

/// The error as one line, with what to try if an option can help.
pub fn with_hint(error: &(dyn Error + 'static)) -> String {
    if let Some(BatchError::OneFile { file, .. }) = error.downcast_ref()
        && file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
    {
        return format!("{error}; --preview with no name draws one for each");
    }
    match error.downcast_ref::<FileError>().and_then(|error| hint(&error.cause)) {
        Some(hint) => format!("{error}; {hint}"),
        None => error.to_string(),
    }
}

fn hint(cause: &Cause) -> Option<String> {
    Some(match cause {
        Cause::NoLayout { width, height } if width == height => {
            "for one face of a cube, give --faces or a folder with px, nx, py, ny, pz and nz; --layout panorama would stretch it over the sphere".into()
        }
        &Cause::NoLayout { width, height } => match Layout::nearest(width, height) {
            Layout::Panorama => "--layout panorama would stretch it over the sphere".into(),
            Layout::Dome => "--layout dome would read it as the upper half of the sky".into(),
            sheet => format!("--layout {sheet} would read it as a sheet of six faces"),
        },
        Cause::NotCross { layout, .. } => format!(
            "--layout {layout} would read it as a cross anyway, and --layout panorama would stretch it over the sphere"
        ),
        Cause::Placement(_) => "--layout panorama would ignore the tags".into(),
        Cause::Export(ExportError::OverBudget { budget, .. }) if *budget < 1000 => {
            format!("for kilobytes write {budget}k, with no space")
        }
        Cause::Payload(PayloadError::Magic(_)) => "`verify` takes the source first, and then the baked file".into(),
        Cause::NotOurs => "choose another name, or give --force to replace it".into(),
        Cause::Terrain(TerrainError::NoPlanet { .. }) => {
            "give --radius METRES if they are metres, or else --height-scale".into()
        }
        Cause::Elevation(ElevationError::Coloured) => {
            "give --height-encoding terrarium or terrain-rgb for those, or --color-map to paint with it".into()
        }
        _ => return None,
    })
}
