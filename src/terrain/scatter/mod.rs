//! The places of trees and rocks.
//!
//! Each triangle of one deep level of the chunk tree may hold one instance, and a hash of the triangle
//! and the seed says whether and where. So no place depends on a viewer or on the detail that is drawn.

mod field;
mod layer;

pub use field::ScatterField;
pub use layer::{Instance, ScatterLayer, Spot};
