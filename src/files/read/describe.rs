//! What a file holds, in figures.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::{Input, Layout, Picture, read_payload};
use crate::environment::{CubeView, HdrImage};
use crate::files::containers::RECIPE_NOTE;
use crate::files::error::naming;
use crate::files::raster::Size;
use crate::files::write::mark::{BABYLON_MAGIC, has_mark};
use crate::files::{Cause, Container, CubeFile, FileError, Notes, Recipe};

/// A JSON array with more entries is only counted. This many shows a set of harmonics in full.
const LONGEST_ARRAY_SHOWN: usize = 9;

/// The contents of any file that is read or written here.
#[derive(Debug, Clone, PartialEq)]
pub struct Description {
    /// `ENVM`, `KTX`, `KTX2`, `DDS`, `OpenEXR`, `Radiance`, `TIFF`, `WebP`, `PNG`, `JPEG` or `JSON`.
    pub container: String,
    /// How a bake's texels are stored, in capitals.
    pub format: Option<String>,
    /// How a picture would be taken as a source, if it could be.
    pub layout: Option<Layout>,
    /// The colour space that a picture declares.
    pub color_space: Option<String>,
    /// The file's length.
    pub bytes: u64,
    /// Its cubes, or its one picture.
    pub levels: Vec<LevelSummary>,
    /// Its text.
    pub notes: Notes,
}

/// One cube or picture.
#[derive(Debug, Clone, PartialEq)]
pub struct LevelSummary {
    /// `irradiance`, `mip 0` and so on, or `picture`.
    pub name: String,
    /// The size of a face or of the picture.
    pub size: (u32, u32),
    /// Where the file records it.
    pub roughness: Option<f32>,
    /// The least finite value of any colour channel.
    pub min: f32,
    /// Their mean, not weighted by solid angle.
    pub mean: f32,
    /// The largest.
    pub max: f32,
    /// The NaNs and infinities.
    pub not_finite: usize,
    /// The NaNs among those.
    pub nan: usize,
}

/// Reads a whole file, and checks it as far as its kind allows.
pub fn describe(path: impl AsRef<Path>) -> Result<Description, FileError> {
    naming(path.as_ref(), |path| {
        let mut input = Input::open(path)?;
        let bytes = input.len;
        let start = input.start()?.to_vec();
        let is_marked_exr = start.starts_with(&exr::meta::magic_number::BYTES) && has_mark(&start);
        let description = match &start[..] {
            [b'E', b'N', b'V', b'M', ..] => payload(path),
            _ if start.starts_with(&BABYLON_MAGIC) => cubes(path),
            [b'{', ..] => json(path),
            // If it turns out not to be a baked cube, it may still be a picture.
            _ if is_marked_exr || Container::of_start(&start).is_some() => {
                cubes(path).or_else(|_| picture(input))
            }
            _ => picture(input),
        };
        Ok(Description { bytes, ..description? })
    })
}

impl Description {
    /// The first level with values that no program should have written: any that is not finite in a
    /// bake, and NaN in a picture, where an infinity is only a sun that overflowed.
    pub fn damaged_level(&self) -> Option<&LevelSummary> {
        let is_bake = self.format.is_some();
        self.levels.iter().find(|level| level.nan > 0 || (is_bake && level.not_finite > 0))
    }

    fn new(container: impl ToString, levels: Vec<LevelSummary>) -> Self {
        let container = container.to_string();
        Self {
            container,
            format: None,
            layout: None,
            color_space: None,
            bytes: 0,
            levels,
            notes: Notes::new(),
        }
    }
}

impl LevelSummary {
    fn new(name: String, size: (u32, u32), values: impl Iterator<Item = f32>) -> Self {
        let mut min = f32::MAX;
        let mut max = f32::MIN;
        let mut sum = 0.0;
        let mut finite = 0usize;
        let mut not_finite = 0;
        let mut nan = 0;
        values.for_each(|value| {
            if value.is_finite() {
                min = min.min(value);
                max = max.max(value);
                sum += f64::from(value);
                finite += 1;
            } else {
                not_finite += 1;
                nan += usize::from(value.is_nan());
            }
        });
        if finite == 0 {
            min = 0.0;
            max = 0.0;
        }
        let mean = (sum / finite.max(1) as f64) as f32;
        Self { name, size, roughness: None, min, mean, max, not_finite, nan }
    }

    fn of_cube(name: String, cube: CubeView<'_>, roughness: Option<f32>) -> Self {
        let values = cube.texels().flat_map(|[r, g, b, _]| [r, g, b]);
        Self { roughness, ..Self::new(name, (cube.size(), cube.size()), values) }
    }
}

fn payload(path: &Path) -> Result<Description, Cause> {
    let payload = read_payload(path).map_err(|error| error.cause)?;
    let view = payload.view();
    let mips = view.mips().len() as u32;
    // The irradiance comes first, and has no roughness.
    let levels = (0u32..).zip(view.named_cubes()).map(|(place, (name, cube))| {
        LevelSummary::of_cube(
            name,
            cube,
            place.checked_sub(1).map(|mip| view.convention().curve.roughness(mip, mips)),
        )
    });
    Ok(Description { format: Some("RGBA32F".into()), ..Description::new("ENVM", levels.collect()) })
}

fn cubes(path: &Path) -> Result<Description, Cause> {
    let CubeFile { container, format, levels, diffuse, mut notes } =
        CubeFile::from_bytes(&fs::read(path)?)?;
    if let Some(recipe) = Recipe::in_notes(&notes) {
        notes.retain(|(key, _)| key != RECIPE_NOTE);
        notes.extend(recipe.in_words());
    }
    let roughness_note = notes.extract_if(.., |(key, _)| key == "roughness").next();
    let (_, listed) = roughness_note.unwrap_or_default();
    let mut roughnesses = listed.split(' ').map(|number| number.parse().ok());
    let levels = levels.iter().enumerate().map(|(mip, cube)| {
        LevelSummary::of_cube(format!("mip {mip}"), cube.view(), roughnesses.next().flatten())
    });
    let diffuse = diffuse.map(|cube| LevelSummary::of_cube("irradiance".into(), cube.view(), None));
    let levels = diffuse.into_iter().chain(levels);
    let format = Some(format.to_string().to_uppercase());
    Ok(Description { format, notes, ..Description::new(container, levels.collect()) })
}

fn picture(input: Input) -> Result<Description, Cause> {
    let picture = Picture::read(input)?;
    let container = picture.kind;
    let Size { width, height } = picture.size();
    let layout = picture.implied_layout().ok();
    // A vertical strip or cross may be taller than any panorama.
    if layout.is_none() {
        HdrImage::check_panorama_size(width, height)?;
    }
    let (colors, color_space) = picture.into_colors()?;
    let level =
        LevelSummary::new("picture".into(), (width, height), colors.as_flattened().iter().copied());
    let color_space = Some(color_space);
    Ok(Description { layout, color_space, ..Description::new(container, vec![level]) })
}

fn json(path: &Path) -> Result<Description, Cause> {
    let object: serde_json::Map<_, _> = serde_json::from_slice(&fs::read(path)?)?;
    let note = |(key, value): (String, Value)| match value {
        Value::Array(entries) if entries.len() > LONGEST_ARRAY_SHOWN => {
            (key, format!("{} entries", entries.len()))
        }
        value => (key, value.to_string()),
    };
    Ok(Description {
        notes: object.into_iter().map(note).collect(),
        ..Description::new("JSON", Vec::new())
    })
}
