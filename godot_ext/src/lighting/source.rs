//! What a script may give as the source of a lighting bake.

use godot::classes::{
    CompressedTexture2D, FileAccess, Image, RenderingServer, ResourceLoader, TextureLayered,
    texture_layered::LayeredType,
};
use godot::global::Error;
use godot::prelude::*;
use ovenbird::environment::{BUILT_IN_SOURCES, HdrImage, built_in_source};
use ovenbird::files::{Cause, FileError, Layout};
use ovenbird::glam::{Mat3, UVec2};

use crate::error::Problem;
use crate::game_file::GameFile;
use crate::images::Snapshot;

const EXPECTED: &str = "a panorama Image or Texture2D, a Cubemap, a Sky or its material, an Array of six Images, a file path, \"sky\" or \"stars\"";

/// A source as it is captured on the caller's thread, which is quick. A worker decodes it.
pub enum Source {
    Panorama(Snapshot),
    Faces(Vec<Snapshot>),
    /// Read as the command reads it. The engine would cut a sun off at 65,408, and drop a gain map.
    File(GameFile),
    /// A built-in sky, or a picture that only the engine reads and that was not imported.
    Named(String),
}

/// A source's pixels, and the turn about +Y that puts them where Godot would show them.
pub struct Decoded {
    pub image: HdrImage,
    pub rotation_degrees: f32,
}

impl Decoded {
    /// Godot's panorama has +Z at its centre, where the library's has +X.
    fn panorama(image: HdrImage) -> Self {
        Self { image, rotation_degrees: -90.0 }
    }

    /// The same with a further turn, about any axis.
    pub fn turned(self, rotation: Mat3) -> Self {
        let to_world = rotation * Mat3::from_rotation_y(self.rotation_degrees.to_radians());
        Self::cube(self.image.turned(to_world))
    }

    /// Faces are in world space.
    pub fn cube(image: HdrImage) -> Self {
        Self { image, rotation_degrees: 0.0 }
    }
}

impl Source {
    pub fn of(value: &Variant) -> Result<Self, Problem> {
        // The import of a panorama cuts its sun, and its compression dims it.
        let texture = value.try_to::<Gd<CompressedTexture2D>>().ok();
        let original = texture.map(|texture| GameFile::at(&texture.get_path().to_string()));
        if let Some(file) = original.filter(GameFile::is_plainly_imported_hdr) {
            return Ok(Self::File(file));
        }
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

    pub fn decode(&self) -> Result<Decoded, Problem> {
        match self {
            Self::Panorama(snapshot) => {
                let floats = snapshot.colors()?;
                Ok(Decoded::panorama(HdrImage::panorama(
                    floats.width,
                    floats.height,
                    floats.pixels,
                )?))
            }
            Self::Faces(faces) => {
                let pixels: Result<Vec<_>, Problem> =
                    faces.iter().map(|face| Ok(face.colors()?.pixels)).collect();
                Ok(Decoded::cube(HdrImage::cube(faces[0].size().x, pixels?.concat())?))
            }
            Self::File(file) => match file.read_source() {
                Ok(read) => Ok(match read.layout {
                    // OpenEXR's cube is defined to match its panorama.
                    Layout::Panorama | Layout::Dome | Layout::OpenexrCube => {
                        Decoded::panorama(read.image)
                    }
                    _ => Decoded::cube(read.image),
                }),
                Err(problem @ Problem::File(FileError { cause: Cause::TexelFormat(_), .. })) => {
                    Self::decoded_by_engine(&file.bytes()).ok_or(problem)?.decode()
                }
                Err(problem) => Err(problem),
            },
            Self::Named(name) => match built_in_source(name) {
                Some(image) => Ok(Decoded::panorama(image)),
                None => Self::panorama(Snapshot::of(Image::load_from_file(name), name)?)?.decode(),
            },
        }
    }

    /// A DDS or KTX panorama in a format that only the engine decodes, such as ETC2 or Basis.
    fn decoded_by_engine(bytes: &PackedByteArray) -> Option<Self> {
        let mut image = Image::new_gd();
        let is_dds = bytes.as_slice().starts_with(b"DDS ");
        let load = if is_dds { Image::load_dds_from_buffer } else { Image::load_ktx_from_buffer };
        let loaded = (load(&mut image, bytes) == Error::OK).then_some(image);
        Self::panorama(Snapshot::of(loaded, "").ok()?).ok()
    }

    fn panorama(snapshot: Snapshot) -> Result<Self, Problem> {
        let UVec2 { x: width, y: height } = snapshot.size();
        HdrImage::check_panorama_size(width, height)?;
        ovenbird::files::check_two_to_one(width, height)
            .map_err(|_| Problem::NotPanorama(width, height))?;
        Ok(Self::Panorama(snapshot))
    }

    fn faces(images: impl Iterator<Item = Option<Gd<Image>>>, name: &str) -> Result<Self, Problem> {
        let faces = images.map(|image| Snapshot::of(image, name)).collect::<Result<Vec<_>, _>>()?;
        let sizes: Vec<_> = faces.iter().map(Snapshot::size).collect();
        if sizes.len() != 6 || sizes.iter().any(|&size| size != UVec2::splat(sizes[0].x)) {
            let what = "the size of each face".into();
            // Seven are enough to show that there are too many.
            let listed: Vec<_> = sizes.iter().take(7).map(|size| (size.x, size.y)).collect();
            let got = format!("{listed:?}");
            return Err(Problem::Argument { what, got, expected: "the same square for all six" });
        }
        Ok(Self::Faces(faces))
    }

    fn at(path: &str) -> Result<Self, Problem> {
        if BUILT_IN_SOURCES.contains(&path) {
            return Ok(Self::Named(path.to_owned()));
        }
        let file = GameFile::at(path);
        if file.is_source() {
            return Ok(Self::File(file));
        }
        // An exported game may have only the imported form.
        if ResourceLoader::singleton().exists(path) {
            return match ResourceLoader::singleton().load(path) {
                Some(loaded) if loaded.is_class("BakedEnvironment") => {
                    Err(Problem::AlreadyBaked(path.to_owned()))
                }
                loaded => Self::of(&loaded.to_variant()),
            };
        }
        if FileAccess::file_exists(path) {
            Ok(Self::Named(path.to_owned()))
        } else {
            Err(Problem::Missing(path.to_owned()))
        }
    }
}
