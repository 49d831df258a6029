//! What a user chooses about a bake.

pub(super) mod convention;
pub(super) mod method;
pub(crate) mod settings;
