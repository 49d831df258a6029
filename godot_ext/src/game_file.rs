//! A file or a folder by its Godot path, for the library to read. It may be on disk or in a game's pack.

use std::path::{Path, PathBuf};

use godot::classes::{ConfigFile, DirAccess, FileAccess, Os, ProjectSettings, ResourceUid};
use godot::global::Error;
use godot::prelude::*;
use ovenbird::files::{
    Cause, ElevationReading, FileError, Listing, PICTURE_EXTENSIONS, Source, SourceFile,
    TexelFormat,
};
use ovenbird::terrain::HeightMap;

use crate::error::Problem;

/// Any thread may read it.
pub struct GameFile {
    /// Never a `uid://`.
    path: String,
}

impl GameFile {
    pub fn at(path: &str) -> Self {
        let uids = ResourceUid::singleton();
        let id = uids.text_to_id(path);
        Self {
            path: if uids.has_id(id) { uids.get_id_path(id).to_string() } else { path.to_owned() },
        }
    }

    /// Whether the library can read it as a lighting source. A picture that was imported as a `Cubemap`
    /// is left to the engine, since only its import settings say how its faces are arranged.
    pub fn is_source(&self) -> bool {
        self.is_folder()
            || (self.exists_with_extension(&PICTURE_EXTENSIONS) && !self.is_imported_cube())
    }

    /// Whether it is a Radiance or OpenEXR file whose imported texture is meant to show the same light.
    pub fn is_plainly_imported_hdr(&self) -> bool {
        let changes_light = |key| self.import_setting("params", key).booleanize();
        self.exists_with_extension(&["hdr", "exr"])
            && self.import_setting("remap", "type").to_string() == "CompressedTexture2D"
            && !["process/hdr_as_srgb", "process/hdr_clamp_exposure"].into_iter().any(changes_light)
    }

    /// Whether it is such a file, and a source, and its texture has lost light all the same.
    pub fn import_loses_light(&self) -> bool {
        // The compression modes from this one on are those for video memory.
        const VRAM_COMPRESSED: i64 = 2;
        let is_compressed = || {
            self.import_setting("params", "compress/mode")
                .try_to()
                .is_ok_and(|mode: i64| mode >= VRAM_COMPRESSED)
        };
        let is_cut = |source: &SourceFile| {
            source.image.brightest().max_element() > TexelFormat::Rgb9e5.brightest()
        };
        self.is_plainly_imported_hdr()
            && self.read_source().is_ok_and(|source| is_cut(&source) || is_compressed())
    }

    /// The paths of the files that a bake from it would read.
    pub fn sources(&self) -> Vec<String> {
        if self.is_folder() {
            let listing = self.on_disk().and_then(|folder| Listing::of(&folder).ok());
            let sources = listing.unwrap_or_default().sources;
            let cubes = sources.iter().filter(|source| matches!(source, Source::NamedFaces(_)));
            let names = cubes.flat_map(Source::files).filter_map(|file| file.file_name());
            names.map(|name| self.child(&name.to_string_lossy()).path).collect()
        } else if self.is_source()
            || self.exists_with_extension(&ElevationReading::HEADERLESS_EXTENSIONS)
        {
            vec![self.path.clone()]
        } else {
            Vec::new()
        }
    }

    pub fn read_source(&self) -> Result<SourceFile, Problem> {
        if let Some(path) = self.on_disk() {
            Ok(SourceFile::open(path, None)?)
        } else if self.is_folder() {
            self.read_packed_faces()
        } else {
            Ok(SourceFile::from_bytes(self.bytes().to_vec(), None)
                .map_err(|cause| self.error(cause))?)
        }
    }

    pub fn read_height_map(&self, reading: &ElevationReading) -> Result<HeightMap, Problem> {
        match self.on_disk() {
            Some(path) => Ok(reading.read(path)?),
            None if FileAccess::file_exists(&self.path) => {
                Ok(reading.read_bytes(&self.path, self.bytes().to_vec())?)
            }
            None if Os::singleton().has_feature("template") && self.path.starts_with("res://") => {
                Err(Problem::NotExported(self.path.clone()))
            }
            None => Err(Problem::Missing(self.path.clone())),
        }
    }

    pub fn bytes(&self) -> PackedByteArray {
        FileAccess::get_file_as_bytes(&self.path)
    }

    /// The library finds faces by their files' names, so they are unpacked for it.
    fn read_packed_faces(&self) -> Result<SourceFile, Problem> {
        let io_error = |error: std::io::Error| self.error(error.into());
        // Not every platform has a folder for temporary files, but each has this one.
        let unpacked = tempfile::tempdir_in(Os::singleton().get_user_data_dir().to_string())
            .map_err(io_error)?;
        for name in DirAccess::get_files_at(&self.path).as_slice().iter().map(GString::to_string) {
            let file = self.child(&name);
            if file.exists_with_extension(&PICTURE_EXTENSIONS) {
                std::fs::write(unpacked.path().join(name), file.bytes().as_slice())
                    .map_err(io_error)?;
            }
        }
        Ok(SourceFile::open(unpacked.path(), None).map_err(|error| self.error(error.cause))?)
    }

    /// In an exported game, `res://` has no place on disk.
    fn on_disk(&self) -> Option<PathBuf> {
        let path = ProjectSettings::singleton().globalize_path(&self.path).to_string();
        Some(PathBuf::from(path)).filter(|path| path.is_absolute() && path.exists())
    }

    fn is_folder(&self) -> bool {
        !self.path.is_empty() && DirAccess::dir_exists_absolute(&self.path)
    }

    fn exists_with_extension(&self, extensions: &[&str]) -> bool {
        let own = Path::new(&self.path).extension().unwrap_or_default();
        extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
            && FileAccess::file_exists(&self.path)
    }

    fn is_imported_cube(&self) -> bool {
        self.import_setting("remap", "type").to_string() == "CompressedCubemap"
    }

    /// Nil if there is none. An exported game has only the section `remap`.
    fn import_setting(&self, section: &str, key: &str) -> Variant {
        let mut import = ConfigFile::new_gd();
        let has_it = import.load(&format!("{}.import", self.path)) == Error::OK
            && import.has_section_key(section, key);
        if has_it { import.get_value(section, key) } else { Variant::nil() }
    }

    fn child(&self, name: &str) -> Self {
        Self { path: GString::from(&self.path).path_join(name).to_string() }
    }

    fn error(&self, cause: Cause) -> FileError {
        FileError { path: self.path.clone().into(), cause }
    }
}
