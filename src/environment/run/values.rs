//! What the stages of a running plan have made.

use std::collections::BTreeMap;
use std::ops::Index;

use crate::environment::plan::StageId;

/// The values of one type, each under the stage that made it.
pub(super) struct Values<T>(BTreeMap<StageId, T>);

impl<T> Default for Values<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Values<T> {
    pub fn insert(&mut self, stage: StageId, value: T) {
        self.0.insert(stage, value);
    }
}

/// A plan names only values that an earlier stage of the right kind has made.
impl<T> Index<StageId> for Values<T> {
    type Output = T;

    fn index(&self, stage: StageId) -> &T {
        &self.0[&stage]
    }
}
