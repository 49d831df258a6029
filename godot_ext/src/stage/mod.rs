//! Brings baked light to the meshes of a world, without changing any node or resource.
//!
//! Each frame the add-on's nodes say what light they have (`boxes`). That goes into textures (`table`)
//! and onto materials (`materials`, `standard`). A `census` finds the meshes, and a `member` holds what
//! has been done to each.

mod boxes;
mod census;
pub mod layers;
mod materials;
mod member;
mod standard;
mod surfaces;
mod table;
mod world;

pub use boxes::{Gathered, Lighting, Placed, ProbeBox, VolumeBox, Warnings};
pub use world::{Membership, Session, Stage, node_added, update_all};
