use std::path::Path;

use ovenbird::environment::{HdrImage, built_in_source};
use ovenbird::files::read_panorama;

use crate::{Outcome, terminal};

/// A built-in sky by its name, or else a file.
pub fn load(source: &Path) -> Outcome<HdrImage> {
    let image =
        source.to_str().and_then(built_in_source).map_or_else(|| read_panorama(source), Ok)?;
    if let Some(repairs) = image.repairs() {
        terminal::tell(format_args!("warning: {}: {repairs}", source.display()));
    }
    Ok(image)
}
