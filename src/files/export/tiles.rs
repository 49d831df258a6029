//! A planet as a folder of tiles and a manifest.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use image::RgbImage;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::files::error::naming;
use crate::files::write::mark::{MANIFEST_START, has_mark, start_of};
use crate::files::write::{FolderLock, encode_grey};
use crate::files::{Cause, FileError, Output, check_distinct, check_replaceable, encode_png};
use crate::terrain::{ChunkId, Rgba8, Surface};

/// Each depth has four times the files of the last, so a small slip in it could fill a disk.
const MOST_FILES: u128 = 1_000_000;
const MANIFEST: &str = "manifest.json";
/// How the names of a chunk's files end.
const ENDINGS: [&str; 3] = ["height.exr", "normal.png", "color.png"];

/// A folder that gets three files for each chunk of one depth, and a manifest.
#[derive(Debug)]
pub struct TileFolder {
    folder: PathBuf,
    depth: u8,
    inputs: Vec<PathBuf>,
}

/// The right to write a [`TileFolder`]. Other processes that ask for it wait until it is dropped.
#[derive(Debug)]
#[must_use = "the turn ends when this is dropped"]
pub struct Turn {
    _lock: FolderLock,
}

impl TileFolder {
    /// Refuses a depth that needs more than a million files. No file among `inputs` will be replaced.
    pub fn new(folder: impl AsRef<Path>, depth: u32, inputs: &[&Path]) -> Result<Self, FileError> {
        naming(folder.as_ref(), |folder| {
            let files_at_depth_0 = (ChunkId::all_at(0).count() * ENDINGS.len()) as u128;
            let files =
                4u128.checked_pow(depth).and_then(|splits| splits.checked_mul(files_at_depth_0));
            if files.is_none_or(|files| files > MOST_FILES) {
                return Err(Cause::TooManyFiles {
                    depth,
                    files: files.map_or(format!("{files_at_depth_0} x 4^{depth}"), |files| {
                        files.to_string()
                    }),
                    most: MOST_FILES as u32,
                });
            }
            Ok(Self {
                folder: folder.to_owned(),
                depth: depth as u8,
                inputs: inputs.iter().map(PathBuf::from).collect(),
            })
        })
    }

    /// Makes the folder if it is missing, and checks that it can be written.
    pub fn create(&self) -> Result<(), FileError> {
        naming(&self.folder, |folder| Ok(std::fs::create_dir_all(folder)?))?;
        Output::new(self.folder.join(MANIFEST)).map(drop)
    }

    /// Waits until no other process is writing the folder, which must exist. `on_wait` is called first
    /// if one is.
    pub fn take_turn(&self, on_wait: impl FnOnce()) -> Turn {
        Turn { _lock: FolderLock::take(&self.folder, on_wait) }
    }

    /// Refuses a folder in which the manifest or a tile would replace a file that Ovenbird did not write.
    pub fn check_replaceable(&self) -> Result<(), FileError> {
        let check = |name: &str| {
            // If the file is one of the inputs, the error says that instead. Forcing would not help there.
            check_replaceable(self.folder.join(name))
                .map_err(|refusal| self.output(name).err().unwrap_or(refusal))
        };
        check(MANIFEST)?;
        if self.has_unmarked_bake() {
            return Ok(());
        }
        let chunks: Vec<_> = self.chunks().collect();
        let refusal_of = |&id| file_names(id).iter().find_map(|name| check(name).err());
        chunks.par_iter().find_map_first(refusal_of).map_or(Ok(()), Err)
    }

    /// Whether the manifest is one from before files had a mark, and lists the tiles of this depth.
    fn has_unmarked_bake(&self) -> bool {
        let start = start_of(&self.folder.join(MANIFEST));
        let lists = |id| {
            memchr::memmem::find(&start, json!(file_names(id)[0]).to_string().as_bytes()).is_some()
        };
        has_mark(&start)
            && !start.starts_with(MANIFEST_START.as_bytes())
            && self.chunks().take(1).all(lists)
    }

    /// Refuses another output that has the name of a tile or of the manifest.
    pub fn check_apart(&self, other: &Path) -> Result<(), FileError> {
        let name = other.file_name().unwrap_or_default().to_string_lossy();
        let is_ours =
            name == MANIFEST || ENDINGS.iter().any(|ending| name.ends_with(&format!(".{ending}")));
        if is_ours {
            check_distinct(
                &[],
                &[&Output::unprobed(&self.folder.join(&*name))?, &Output::unprobed(other)?],
            )
        } else {
            Ok(())
        }
    }

    /// Removes an earlier manifest, which stops being true with the first new tile.
    pub fn retire_manifest(&self) -> Result<(), FileError> {
        // This refuses a manifest that is protected or is an input.
        self.output(MANIFEST)?;
        naming(&self.folder.join(MANIFEST), |path| {
            if path.exists() { Ok(std::fs::remove_file(path)?) } else { Ok(()) }
        })
    }

    /// The chunks that belong in it.
    pub fn chunks(&self) -> impl Iterator<Item = ChunkId> + use<> {
        ChunkId::all_at(self.depth)
    }

    /// How many those are.
    pub fn chunk_count(&self) -> usize {
        ChunkId::all_at(0).count() << (2 * self.depth)
    }

    /// Writes each chunk's heights, normals and sRGB colours, on all cores.
    pub fn write(&self, chunks: &[ChunkId], surfaces: &[Surface]) -> Result<(), FileError> {
        chunks.par_iter().zip(surfaces).try_for_each(|(&id, surface)| {
            let edge = surface.tile_res();
            let png = |texels: &[Rgba8]| {
                let mut picture = RgbImage::new(edge, edge);
                picture
                    .pixels_mut()
                    .zip(texels)
                    .for_each(|(pixel, &[r, g, b, _])| pixel.0 = [r, g, b]);
                encode_png(&picture).map_err(Cause::from)
            };
            let encoded = [
                encode_grey(edge, surface.heights()),
                png(surface.normals().unwrap_or_default()),
                png(surface.srgb_colors()),
            ];
            file_names(id).into_iter().zip(encoded).try_for_each(|(name, bytes)| {
                self.output(&name)?.stage_with(|file| Ok(file.write_all(&bytes?)?))?.commit()
            })
        })
    }

    /// Writes `manifest.json`: `settings`, and each chunk's id, corners and files.
    pub fn write_manifest(&self, settings: &Value) -> Result<(), FileError> {
        self.output(MANIFEST)?.stage_with(|file| {
            // Chunk by chunk, so that memory does not grow with their number.
            let mut file = BufWriter::new(file);
            write!(file, "{MANIFEST_START}\"settings\":{settings},\"chunks\":[")?;
            for (index, id) in self.chunks().enumerate() {
                let [height, normal, color] = file_names(id);
                let corners = id.corners().at_radius(1.0).map(|corner| corner.to_array());
                let chunk = json!({
                    "face": id.face(), "depth": id.depth(), "path": id.path(), "corners": corners,
                    "height": height, "normal": normal, "color": color,
                });
                write!(file, "{}\n{chunk}", if index > 0 { "," } else { "" })?;
            }
            writeln!(file, "\n]}}")?;
            Ok(file.flush()?)
        })?.commit()
    }

    /// A file in the folder, which must not be one of the inputs.
    fn output(&self, name: &str) -> Result<Output, FileError> {
        let output = Output::unprobed(&self.folder.join(name))?;
        check_distinct(&self.inputs.iter().map(PathBuf::as_path).collect::<Vec<_>>(), &[&output])?;
        Ok(output)
    }
}

fn file_names(id: ChunkId) -> [String; 3] {
    ENDINGS.map(|ending| format!("{}-{}-{}.{ending}", id.face(), id.depth(), id.path()))
}
