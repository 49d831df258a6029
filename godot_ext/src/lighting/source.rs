//! What a script may give as the source of a lighting bake.

use std::path::PathBuf;

use godot::classes::{
    FileAccess, Image, ProjectSettings, RenderingServer, ResourceLoader, TextureLayered,
    texture_layered::LayeredType,
};
use godot::prelude::*;
use ovenbird::environment::{BUILT_IN_SOURCES, HdrImage, built_in_source};
use ovenbird::files::read_source;

use crate::error::Problem;
use crate::images::Snapshot;

const EXPECTED: &str = "a panorama Image or Texture2D, a Cubemap, an Array of six Images, a file path, \"sky\" or \"stars\"";

/// Taken on the caller's thread, and decoded on a worker.
pub enum Source {
    Panorama(Snapshot),
    Faces(Vec<Snapshot>),
    /// Read as the command reads it. The engine would cut a sun off at 65,408.
    Radiance(PathBuf),
    /// A built-in sky, or a picture that was not imported.
    Named(String),
}

impl Source {
    pub fn of(value: &Variant) -> Result<Self, Problem> {
        if let Some(snapshot) = Snapshot::of_variant(value) {
            return Self::panorama(snapshot?);
        }
        if let Some(cube) = value
            .try_to::<Gd<TextureLayered>>()
            .ok()
            .filter(|texture| texture.get_layered_type() == LayeredType::CUBEMAP)
        {
            // Compatibility reads any layered texture back as an eight-bit 2D array, which a cube is not.
            if RenderingServer::singleton().get_rendering_device().is_none() {
                return Err(Problem::CubemapUnreadable);
            }
            return Self::faces(
                (0..cube.get_layers()).map(|face| cube.get_layer_data(face)),
                "the Cubemap",
            );
        }
        match value.get_type() {
            VariantType::STRING | VariantType::STRING_NAME => Self::at(&value.to_string()),
            VariantType::ARRAY => {
                let faces = value
                    .try_to::<AnyArray>()
                    .map_err(|_| Problem::argument("the source", value, EXPECTED))?;
                Self::faces(faces.iter_shared().map(|face| face.try_to().ok()), "a face")
            }
            _ => Err(Problem::argument("the source", value, EXPECTED)),
        }
    }

    /// Godot's panorama has +Z at its centre, where the library's has +X. Cubes are in world space.
    pub fn rotation_degrees(&self) -> f32 {
        if matches!(self, Self::Faces(_)) { 0.0 } else { -90.0 }
    }

    pub fn decode(&self) -> Result<HdrImage, Problem> {
        match self {
            Self::Panorama(snapshot) => {
                let floats = snapshot.colors()?;
                Ok(HdrImage::panorama(floats.width, floats.height, floats.pixels)?)
            }
            Self::Faces(faces) => {
                let pixels = faces.iter().map(|face| Ok(face.colors()?.pixels)).collect::<Result<
                    Vec<_>,
                    Problem,
                >>(
                )?;
                Ok(HdrImage::cube(faces[0].size().0, pixels.concat())?)
            }
            Self::Radiance(path) => Ok(read_source(path)?),
            Self::Named(name) => built_in_source(name).map_or_else(
                || Self::panorama(Snapshot::of(Image::load_from_file(name), name)?)?.decode(),
                Ok,
            ),
        }
    }

    fn panorama(snapshot: Snapshot) -> Result<Self, Problem> {
        let (width, height) = snapshot.size();
        HdrImage::check_panorama_size(width, height)?;
        ovenbird::files::check_two_to_one(width, height)
            .map_err(|_| Problem::NotPanorama(width, height))?;
        Ok(Self::Panorama(snapshot))
    }

    fn faces(images: impl Iterator<Item = Option<Gd<Image>>>, name: &str) -> Result<Self, Problem> {
        let faces = images.map(|image| Snapshot::of(image, name)).collect::<Result<Vec<_>, _>>()?;
        let sizes: Vec<_> = faces.iter().map(Snapshot::size).collect();
        if sizes.len() != 6 || sizes.iter().any(|&size| size != (sizes[0].0, sizes[0].0)) {
            let (what, got) =
                ("the size of each face".into(), format!("{:?}", &sizes[..sizes.len().min(7)]));
            return Err(Problem::Argument { what, got, expected: "the same square for all six" });
        }
        Ok(Self::Faces(faces))
    }

    fn at(path: &str) -> Result<Self, Problem> {
        if BUILT_IN_SOURCES.contains(&path) {
            return Ok(Self::Named(path.to_owned()));
        }
        let on_disk = PathBuf::from(ProjectSettings::singleton().globalize_path(path).to_string());
        let is_radiance =
            on_disk.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hdr"));
        if is_radiance && on_disk.is_absolute() && on_disk.is_file() {
            return Ok(Self::Radiance(on_disk));
        }
        // An exported game has only the imported form.
        if ResourceLoader::singleton().exists(path) {
            return Self::of(&ResourceLoader::singleton().load(path).to_variant());
        }
        if FileAccess::file_exists(path) {
            Ok(Self::Named(path.to_owned()))
        } else {
            Err(Problem::Missing(path.to_owned()))
        }
    }
}
