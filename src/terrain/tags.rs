//! The process's tags. Each is held by at most one planet.

use std::collections::VecDeque;
use std::sync::{LazyLock, Mutex};

use super::TAG_MASK;
use crate::schedule::sync::lock;

/// A returned tag waits behind all the others, so that late answers under it have long died out.
static FREE: LazyLock<Mutex<VecDeque<u16>>> =
    LazyLock::new(|| Mutex::new((0..=TAG_MASK).collect()));

#[derive(Debug)]
pub(super) struct Tag(pub u16);

impl Tag {
    pub fn take() -> Option<Self> {
        lock(&FREE).pop_front().map(Self)
    }
}

impl Drop for Tag {
    fn drop(&mut self) {
        lock(&FREE).push_back(self.0);
    }
}
