//! Finds the sources of a batch whose outputs would have the same name.

use std::collections::HashMap;

/// Another source would write one of this source's files.
#[derive(Debug, Clone)]
pub(super) struct Clash {
    /// The other source's index.
    pub other: usize,
    pub file: String,
}

/// The first clash of each source, if it has one. Case is ignored, as it is on some disks.
pub(super) fn clashes(names: &[String], endings: &[&str]) -> Vec<Option<Clash>> {
    let mut first_writers = HashMap::new();
    let mut clashes = vec![None; names.len()];
    for (source, name) in names.iter().enumerate() {
        for file in endings.iter().map(|ending| format!("{name}{ending}")) {
            let first = *first_writers.entry(file.to_lowercase()).or_insert(source);
            if first != source {
                clashes[first].get_or_insert(Clash { other: source, file: file.clone() });
                clashes[source].get_or_insert(Clash { other: first, file });
            }
        }
    }
    clashes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::shader_tests::seeded(200))]

        #[test]
        fn exactly_the_sources_that_share_a_file_clash(names in prop::collection::vec("[aAb](_diffuse|_1)?", 1..5)) {
            let files = |name: &String| [format!("{name}.dds"), format!("{name}_diffuse.dds")].map(|file| file.to_lowercase());
            for (source, clash) in clashes(&names, &[".dds", "_diffuse.dds"]).into_iter().enumerate() {
                let shares = |other: usize| other != source && files(&names[other]).iter().any(|file| files(&names[source]).contains(file));
                prop_assert_eq!(clash.is_some(), (0..names.len()).any(shares));
                prop_assert!(clash.is_none_or(|clash| shares(clash.other)));
            }
        }
    }
}
