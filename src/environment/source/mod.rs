//! What a bake starts from: images, their repair, the sun and the built-in skies.

pub(super) mod generators;
pub(crate) mod image;
pub(crate) mod pixels;
pub(super) mod row_summary;
pub(super) mod sun;
