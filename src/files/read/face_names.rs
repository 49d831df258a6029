//! Finds the six faces of a cube among a folder's pictures, by their names.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::Picture;
use crate::files::{Cause, FileError};

/// Words for +X, -X, +Y, -Y, +Z and -Z, as they are most often meant.
const WORDS: [[&str; 6]; 4] = [
    ["right", "left", "top", "bottom", "front", "back"],
    ["right", "left", "up", "down", "front", "back"],
    ["rt", "lf", "up", "dn", "ft", "bk"],
    ["r", "l", "u", "d", "f", "b"],
];
/// What stands before or after an axis's letter.
const SIGNS: [[&str; 2]; 4] = [["p", "n"], ["pos", "neg"], ["positive", "negative"], ["+", "-"]];

/// With fewer faces than this, the names are taken to match by chance, and not to be a cube that
/// lacks some.
const FEWEST_FACES: usize = 5;

/// Six pictures in one folder whose names say which face each is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NamedFaces {
    /// The folder, or a path in it made of what the six names share.
    pub(super) path: PathBuf,
    /// +X, -X, +Y, -Y, +Z, -Z.
    pub(super) files: [PathBuf; 6],
    /// The names are words such as "left". Engines disagree on what those mean, so the faces must be
    /// arranged by their seams.
    pub(super) by_words: bool,
}

/// The pictures whose names differ only in one scheme's names for the faces.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    scheme: usize,
    before: String,
    after: String,
    extension: String,
}

impl Group {
    /// A name for the whole set: what its faces' names share, or else the folder itself.
    fn path_in(&self, folder: &Path) -> PathBuf {
        let parts = [&self.before, &self.after]
            .map(|part| part.trim_matches(|letter: char| !letter.is_alphanumeric()));
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        if parts.is_empty() { folder.to_owned() } else { folder.join(parts.join("_")) }
    }
}

/// Takes every set of faces out of `pictures`, which are in `folder`. A set that lacks one is an error.
pub(super) fn take_sets(
    folder: &Path,
    pictures: &mut Vec<PathBuf>,
) -> Vec<Result<NamedFaces, FileError>> {
    let schemes = schemes();
    let mut groups: BTreeMap<Group, [Option<&PathBuf>; 6]> = BTreeMap::new();
    for path in pictures.iter() {
        for (group, face) in groups_of(path, &schemes) {
            groups.entry(group).or_default()[face] = Some(path);
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    // A name may fit several schemes, so the most complete groups choose first.
    groups.sort_by_key(|(_, files)| files.iter().filter(|file| file.is_none()).count());

    let mut taken = HashSet::new();
    let mut sets = Vec::new();
    for (group, files) in groups {
        let present: Vec<_> = files.iter().flatten().copied().cloned().collect();
        let is_free = present.iter().all(|file| !taken.contains(file));
        if present.len() < FEWEST_FACES || !is_free || !present.iter().any(|file| is_square(file)) {
            continue;
        }
        taken.extend(present.iter().cloned());
        let path = group.path_in(folder);
        let by_words = group.scheme < WORDS.len();
        let missing = files.iter().position(Option::is_none).unwrap_or_default();
        sets.push(match present.try_into() {
            Ok(files) => Ok(NamedFaces { path, files, by_words }),
            Err(_) => Err(FileError {
                path,
                cause: Cause::MissingFace(schemes[group.scheme][missing].clone()),
            }),
        });
    }
    pictures.retain(|path| !taken.contains(path));
    sets
}

/// Whether a picture could be a face. Six panoramas may be named "left", "right" and so on too.
fn is_square(path: &Path) -> bool {
    Picture::open(path).is_ok_and(|picture| picture.size().width == picture.size().height)
}

/// [`WORDS`], then px, pos_x, x-neg, +x and their like.
fn schemes() -> Vec<[String; 6]> {
    let mut schemes: Vec<_> = WORDS.iter().map(|words| words.map(str::to_owned)).collect();
    for signs in SIGNS {
        for joint in ["", "_", "-"] {
            let axis = |face: usize| ["x", "y", "z"][face / 2];
            schemes.push(std::array::from_fn(|face| [signs[face % 2], axis(face)].join(joint)));
            schemes.push(std::array::from_fn(|face| [axis(face), signs[face % 2]].join(joint)));
        }
    }
    schemes
}

/// Each way to read a name as a face, and which face it then is.
fn groups_of(path: &Path, schemes: &[[String; 6]]) -> Vec<(Group, usize)> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let lower = stem.to_ascii_lowercase();
    let mut groups = Vec::new();
    for (scheme, names) in schemes.iter().enumerate() {
        for (face, name) in names.iter().enumerate() {
            for (at, _) in lower.match_indices(name) {
                let before = without_face_marks(&stem[..at]);
                let after = without_face_marks(&stem[at + name.len()..]);
                groups.push((Group { scheme, before, after, extension: extension.clone() }, face));
            }
        }
    }
    groups
}

/// Drops a face's number or axis from beside its word, as in Spacescape's "right1" and the
/// "Cam_2_Left+X" of Unity's sky packs.
fn without_face_marks(text: &str) -> String {
    let is_number = |part: &str| matches!(part.as_bytes(), [b'0'..=b'6']);
    let is_axis =
        |part: &str| matches!(part.to_ascii_lowercase().as_bytes(), [b'+' | b'-', b'x'..=b'z']);
    match text.strip_suffix('_').and_then(|rest| rest.rsplit_once('_')) {
        _ if is_number(text) || is_axis(text) => String::new(),
        Some((rest, number)) if is_number(number) && rest.ends_with("Cam") => rest.to_owned(),
        _ => text.to_owned(),
    }
}
