//! The builder of a planet from maps.

use godot::prelude::*;
use ovenbird::files::{Cause, ElevationError, ElevationReading, HeightEncoding};
use ovenbird::terrain::{ColorMap, HeightMap};

use crate::error::{Problem, warn};
use crate::game_file::GameFile;
use crate::images::Snapshot;

/// A planet from an equirectangular map, seen from outside with north at the top and +X at the centre.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct HeightMapBuilder {
    /// A TIFF, OpenEXR, PNG, `.r16` or `.raw` file of heights, read at its full depth and exported with
    /// the game. It takes the place of [member height_map].
    #[var(set, hint = FILE_PATH, hint_string = "*.tif,*.tiff,*.exr,*.png,*.r16,*.raw,*.webp,*.jpg,*.hdr", usage_flags = [DEFAULT])]
    height_file: GString,
    /// An [Image] or a [Texture2D] whose red channel is the height. Godot cuts an imported 16-bit PNG to
    /// eight bits, which show as terraces, so give that as [member height_file].
    #[var(set, hint = RESOURCE_TYPE, hint_string = "Texture2D,Image", usage_flags = [DEFAULT])]
    height_map: Option<Gd<Resource>>,
    /// The colours, at any size. Without one the planet is white.
    #[var(set, hint = RESOURCE_TYPE, hint_string = "Texture2D,Image", usage_flags = [DEFAULT])]
    color_map: Option<Gd<Resource>>,
    /// The ground is at `radius * (1 + height * height_scale)`.
    #[export(range = (0.0, 0.2, 0.001, or_less, or_greater))]
    #[init(val = HeightMap::NORMALISED_SCALE)]
    height_scale: f32,
    /// If it is not 0, the map's values are metres on a world of this radius, such as 6371000 for the
    /// Earth. One over it then takes the place of [member height_scale].
    #[export(range = (0.0, 10_000_000.0, 1.0, or_greater, suffix = "m"))]
    map_radius: f64,

    /// How the red, green and blue of [member height_file] make metres: `"none"`, `"terrarium"` or `"terrain-rgb"`.
    #[export_group(name = "Height File")]
    #[var(hint = ENUM, hint_string = "none,terrarium,terrain-rgb", usage_flags = [DEFAULT])]
    #[init(val = "none".into())]
    height_encoding: GString,
    /// Whether [member no_data] applies. The file's own no-data tag and the usual marks, such as -32768,
    /// count without it.
    #[export]
    has_no_data: bool,
    /// The stored value that marks missing data, if [member has_no_data] is on.
    #[export]
    no_data: f64,
    base: Base<Resource>,
}

// Setting the same image or file again, after changing it, is an edit too.
#[godot_api]
impl HeightMapBuilder {
    #[func]
    fn set_height_file(&mut self, path: GString) {
        self.height_file = path;
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_height_map(&mut self, map: Option<Gd<Resource>>) {
        self.height_map = map;
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_color_map(&mut self, map: Option<Gd<Resource>>) {
        self.color_map = map;
        self.base_mut().emit_changed();
    }
}

/// A builder's maps as they were at one moment, for a worker to read.
pub struct MapSource {
    heights: Heights,
    colors: Option<Snapshot>,
    reading: ElevationReading,
    height_scale: f32,
}

enum Heights {
    File(GameFile),
    Image(Snapshot),
    /// A builder that has just been made has no map yet, and is a plain sphere.
    Flat,
}

impl HeightMapBuilder {
    pub fn source(&self) -> Result<MapSource, Problem> {
        let heights = if self.height_file.is_empty() {
            snapshot("height_map", self.height_map.as_ref())?.map_or(Heights::Flat, Heights::Image)
        } else {
            Heights::File(GameFile::at(&self.height_file.to_string()))
        };
        let radius = Some(self.map_radius).filter(|&radius| radius != 0.0);
        radius.map_or(Ok(()), HeightMap::check_radius)?;
        let reading = ElevationReading {
            encoding: self.encoding()?,
            no_data: self.has_no_data.then_some(self.no_data),
            radius,
        };
        let colors = snapshot("color_map", self.color_map.as_ref())?;
        Ok(MapSource { heights, colors, reading, height_scale: self.height_scale })
    }

    fn encoding(&self) -> Result<Option<HeightEncoding>, Problem> {
        match &*self.height_encoding.to_lower().to_string() {
            "none" | "" => Ok(None),
            "terrarium" => Ok(Some(HeightEncoding::Terrarium)),
            "terrain-rgb" => Ok(Some(HeightEncoding::TerrainRgb)),
            _ => Err(Problem::argument(
                "height_encoding",
                &self.height_encoding.to_variant(),
                "\"none\", \"terrarium\" or \"terrain-rgb\"",
            )),
        }
    }
}

fn snapshot(name: &str, map: Option<&Gd<Resource>>) -> Result<Option<Snapshot>, Problem> {
    let Some(map) = map.map(Gd::to_variant) else { return Ok(None) };
    let wrong = || Problem::argument(name, &map, "an Image or a Texture2D");
    Snapshot::of_variant(&map).ok_or_else(wrong)?.map(Some)
}

impl MapSource {
    pub fn height_scale(&self) -> f32 {
        self.reading.radius.map_or(self.height_scale, |radius| radius.recip() as f32)
    }

    /// Decodes and filters the maps. This is slow, and is for a worker.
    pub fn read(&self) -> Result<HeightMap, Problem> {
        let map = self.heights()?;
        // A scale that is still the default was probably not chosen, so it must suit the heights.
        if self.height_scale() == HeightMap::NORMALISED_SCALE {
            map.check_default_scale(self.height_scale).map_err(Problem::NoPlanet)?;
        }
        if map.replaced() > 0 {
            let message = format!("{} voids were filled from their rims", map.replaced());
            warn("HeightMapBuilder", &message);
        }
        let Some(colors) = self.colors.as_ref().map(Snapshot::colors).transpose()? else {
            return Ok(map);
        };
        Ok(map.with_colors(ColorMap::from_floats(colors.width, colors.height, colors.pixels)?))
    }

    fn heights(&self) -> Result<HeightMap, Problem> {
        match &self.heights {
            Heights::File(file) => {
                file.read_height_map(&self.reading).map_err(|problem| match problem {
                    Problem::File(error)
                        if matches!(error.cause, Cause::Elevation(ElevationError::Coloured)) =>
                    {
                        Problem::Coloured(error)
                    }
                    other => other,
                })
            }
            Heights::Image(snapshot) => {
                let floats = snapshot.floats()?;
                let reds = floats.pixels.iter().map(|pixel| pixel[0]).collect();
                Ok(HeightMap::new(floats.width, floats.height, reds)?)
            }
            // The smallest map that the library takes.
            Heights::Flat => Ok(HeightMap::new(4, 2, vec![0.0; 8])?),
        }
    }
}
