//! What a user chooses about a bake.

pub(super) mod convention;
pub(crate) mod ladder;
pub(super) mod method;
pub(crate) mod settings;
