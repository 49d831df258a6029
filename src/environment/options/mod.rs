//! What a user chooses about a bake.

pub(super) mod convention;
#[cfg_attr(not(feature = "files"), allow(dead_code, reason = "only exports have other samplers"))]
pub(crate) mod ladder;
pub(super) mod method;
pub(crate) mod settings;
