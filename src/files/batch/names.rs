//! Names for a batch's outputs, so that no two sources share a file.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use crate::files::export::asset_name;

/// Each source's stem. Where stems meet, each of those takes its extension or its folder too, so that a
/// name does not depend on the order of the sources; a number is the last resort. Case is ignored, as it
/// is on some disks.
pub(super) fn distinct_names(sources: &[&Path], endings: &[&str]) -> Vec<String> {
    let choices: Vec<_> = sources.iter().map(|source| choices(source)).collect();
    let mut uses: HashMap<_, usize> = HashMap::new();
    for name in choices.iter().flatten() {
        *uses.entry(name.to_lowercase()).or_default() += 1;
    }
    let (mut taken, mut numbers) = (HashSet::new(), 1..);
    let pick = |choices: &[String; 4]| {
        let own = choices.iter().filter(|name| uses[&name.to_lowercase()] == 1).cloned();
        let numbered = numbers.by_ref().map(|number: u64| format!("{}_{number}", choices[0]));
        let files = |name: &str| -> Vec<_> {
            endings.iter().map(|ending| format!("{name}{ending}").to_lowercase()).collect()
        };
        let is_free = |name: &String| files(name).iter().all(|file| !taken.contains(file));
        let name = own.chain(numbered).find(is_free).unwrap_or_default();
        taken.extend(files(&name));
        name
    };
    choices.iter().map(pick).collect()
}

fn choices(source: &Path) -> [String; 4] {
    let text = |part: Option<&OsStr>| asset_name(&part.unwrap_or_default().to_string_lossy());
    let whole = std::path::absolute(source).unwrap_or_default();
    let (stem, extension) = (text(source.file_stem()), text(source.extension()));
    let folder = text(whole.parent().and_then(Path::file_name));
    let (with_extension, with_folder) = (format!("{stem}_{extension}"), format!("{folder}_{stem}"));
    [stem, with_extension, with_folder.clone(), format!("{with_folder}_{extension}")]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_names_that_meet_grow() {
        let sources = ["a/park.hdr", "a/Park.exr", "a/sea.hdr", "b/sea.hdr", "a/hill #1.hdr"];
        assert_eq!(
            distinct_names(&sources.map(Path::new), &[".envm"]),
            ["park_hdr", "Park_exr", "a_sea", "b_sea", "hill _1"]
        );
    }

    proptest! {
        #![proptest_config(crate::shader_tests::seeded(200))]

        #[test]
        fn no_two_files_share_a_name(sources in prop::collection::vec("(a/|b/a/)?[aA](_a|_1|_hdr|_diffuse)?\\.(hdr|exr)", 1..20)) {
            let endings = [".dds", "_diffuse.dds"];
            let names = distinct_names(&sources.iter().map(Path::new).collect::<Vec<_>>(), &endings);
            let files = names.iter().flat_map(|name| endings.map(|ending| format!("{name}{ending}").to_lowercase()));
            prop_assert_eq!(files.collect::<HashSet<_>>().len(), 2 * sources.len());
        }
    }
}
