//! Light probes: what is made of a renderer's views of a scene. Nothing here knows an engine.
//!
//! A [`ProbeGrid`] says where to look from. The views from one place become a [`Capture`], and all
//! the captures a [`ProbeVolume`], which gives the diffuse light anywhere in its box. A shader reads
//! that from [`Tiles`], and an engine that interpolates probes itself from [`Tetrahedra`]. [`Strips`]
//! lay out a reflection probe's cubes for a renderer that has no cube arrays.

mod bytes;
mod capture;
mod error;
mod grid;
mod sight;
mod strips;
mod tetrahedra;
mod tiles;
mod volume;

pub use capture::Capture;
pub use error::ProbeError;
pub use grid::ProbeGrid;
pub use strips::Strips;
pub use tetrahedra::{Branch, Split, Tetrahedra};
pub use tiles::Tiles;
pub use volume::ProbeVolume;
