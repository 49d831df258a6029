//! Finding the edits near a place without looking at the others.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::edit::Edit;

/// An edit's unit direction, with its place in the list.
type Entry = GeomWithData<[f64; 3], usize>;

/// The edits whose radii are within a factor of two, so that one search distance suits them all.
#[derive(Debug)]
struct SizeClass {
    /// In metres. No radius in the class is larger.
    radius: f64,
    centres: RTree<Entry>,
}

#[derive(Debug, Default)]
pub(super) struct Indexed {
    pub edits: Vec<Edit>,
    /// Built by the first search, which is usually on a worker.
    classes: OnceLock<Vec<SizeClass>>,
}

impl Indexed {
    pub fn new(edits: Vec<Edit>) -> Self {
        Self { edits, classes: OnceLock::new() }
    }

    /// In their order, the edits that may come within the chord `reach` of a unit direction. Those
    /// with a radius far under `least_radius` metres are left out.
    pub fn near(
        &self,
        centre: DVec3,
        reach: f64,
        least_radius: f64,
        planet_radius: f64,
    ) -> impl Iterator<Item = &Edit> {
        let classes = self.classes.get_or_init(|| self.classify());
        let mut found = Vec::new();
        for class in classes.iter().filter(|class| class.radius >= least_radius) {
            let distance = reach + class.radius / planet_radius;
            let entries =
                class.centres.locate_within_distance(centre.to_array(), distance * distance);
            found.extend(entries.map(|entry| entry.data));
        }
        found.sort_unstable();
        found.into_iter().map(|index| &self.edits[index])
    }

    fn classify(&self) -> Vec<SizeClass> {
        let mut by_exponent = BTreeMap::<i32, Vec<Entry>>::new();
        for (index, edit) in self.edits.iter().enumerate() {
            let entry = Entry::new(edit.direction.normalize().to_array(), index);
            by_exponent.entry(edit.radius.log2().ceil() as i32).or_default().push(entry);
        }
        let class = |(exponent, entries)| SizeClass {
            radius: 2f64.powi(exponent),
            centres: RTree::bulk_load(entries),
        };
        by_exponent.into_iter().map(class).collect()
    }
}
