//! A planet's edits in their order.

use std::sync::Arc;

use super::edit::Edit;
use super::index::Indexed;
use crate::terrain::TerrainError;

/// The most edits that are searched one by one. With one more, all are indexed anew.
const MOST_RECENT: usize = 128;

/// Edits that apply in their order, on top of any builder. Clones are cheap.
#[derive(Debug, Clone, Default)]
pub struct Edits {
    /// The older ones, which clones share.
    pub(super) indexed: Arc<Indexed>,
    pub(super) recent: Vec<Edit>,
}

impl Edits {
    /// Adds an edit on top of the others, or refuses it if a number is out of its range.
    pub fn push(&mut self, edit: Edit) -> Result<(), TerrainError> {
        edit.check()?;
        self.recent.push(edit);
        if self.recent.len() > MOST_RECENT {
            *self = Self::of(self.iter().copied().collect());
        }
        Ok(())
    }

    /// Keeps only the first `len`.
    pub fn truncate(&mut self, len: usize) {
        match len.checked_sub(self.indexed.edits.len()) {
            Some(recent) => self.recent.truncate(recent),
            None => *self = Self::of(self.indexed.edits[..len].to_vec()),
        }
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.indexed.edits.len() + self.recent.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &Edit> {
        self.indexed.edits.iter().chain(&self.recent)
    }

    /// For storing: [`Edit::NUMBERS`] numbers an edit.
    pub fn to_numbers(&self) -> Vec<f64> {
        self.iter().flat_map(|edit| edit.to_numbers()).collect()
    }

    /// The inverse of [`to_numbers`](Self::to_numbers).
    pub fn from_numbers(numbers: &[f64]) -> Result<Self, TerrainError> {
        let (stored, []) = numbers.as_chunks() else {
            return Err(TerrainError::EditNumbers(numbers.len()));
        };
        stored.iter().copied().map(Edit::from_numbers).collect::<Result<_, _>>().map(Self::of)
    }

    /// The edits of either list that come after the start which both share.
    pub(in crate::terrain) fn differences<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = &'a Edit> {
        let known =
            if Arc::ptr_eq(&self.indexed, &other.indexed) { self.indexed.edits.len() } else { 0 };
        let pairs = self.iter().skip(known).zip(other.iter().skip(known));
        let shared = known + pairs.take_while(|(ours, theirs)| ours == theirs).count();
        self.iter().skip(shared).chain(other.iter().skip(shared))
    }

    fn of(edits: Vec<Edit>) -> Self {
        Self { indexed: Arc::new(Indexed::new(edits)), recent: Vec::new() }
    }
}

impl PartialEq for Edits {
    fn eq(&self, other: &Self) -> bool {
        self.differences(other).next().is_none()
    }
}
