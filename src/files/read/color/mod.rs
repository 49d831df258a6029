//! From the colour space that a file declares to linear Rec. 709.
//!
//! A format's reader gives a [`ColorTag`]. That becomes a [`ColorSpace`], which is a transfer curve
//! and a matrix.

mod cicp;
mod icc;
mod primaries;
mod space;
mod tag;

pub(super) use cicp::Cicp;
pub(super) use primaries::{Primaries, of_interop_id};
pub(super) use space::{ColorSpace, change_primaries};
pub(super) use tag::ColorTag;
