//! Where the pixels of a panorama and the texels of a cube are on the sphere.

pub(crate) mod faces;
pub(crate) mod footprint;
pub(crate) mod pixel_grid;
pub(crate) mod shape;
