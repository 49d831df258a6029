//! The base class of builders that are scripts.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use godot::global::Error;
use godot::prelude::*;
use ovenbird::terrain::{
    RawSubmission, Request, SubmitError, SubmitQueue, TerrainError, chunk_dirs, precise_chunk_dirs,
};
use parking_lot::Mutex;

use super::space::numbers_of;
use crate::convert::{self, count, vec3, vectors};
use crate::error::report;

/// The base of a script that makes terrain for a [BakedPlanet].
///
/// For background work, define `_bake_requested(requests: Array) -> void` and answer each request with
/// [method submit_chunk], from any thread. A request is a Dictionary with `handle`, `corners`,
/// `tile_res` and `depth`.
///
/// Without it, the planet calls `height(dirs: PackedVector3Array) -> PackedFloat32Array`,
/// `color(dirs, heights) -> PackedColorArray` and `normal(dirs, heights) -> PackedVector3Array` on the
/// main thread. Each is optional. On a large planet define `precise_height(dirs: PackedFloat64Array)` in place
/// of `height`: it gets x, y and z of each direction in 64 bits.
///
/// The ground is at `radius * (1 + height * height_scale)`, where `height_scale` is the script's own
/// property, or 1. Nothing is requested while an optional `_base_ready() -> bool` is false. The
/// `changed` signal, or a change in an exported value, bakes the planet again.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct ChunkBuilder {
    /// Scripts written for other planet add-ons set this to 1. It has no effect here.
    #[var]
    device: i64,
    pub(super) queue: SubmitQueue,
    /// Each mistake is printed once, since a script is likely to repeat it for every chunk.
    reported: Mutex<HashSet<Mistake>>,
    base: Base<Resource>,
}

/// By the method that it was made in.
#[derive(PartialEq, Eq, Hash)]
enum Mistake {
    SubmitChunk(Discriminant<SubmitError>),
    ChunkDirs,
    PreciseDirs,
}

#[godot_api]
impl ChunkBuilder {
    /// Answers a request, from any thread, at any time and any number of times. The last answer wins.
    ///
    /// `heights` and the linear `colors` have `tile_res * tile_res` entries, in the order of
    /// [method chunk_dirs]. Without `normals`, they are worked out from the heights. It returns `OK`,
    /// `ERR_DOES_NOT_EXIST` if an edit has overtaken the request, `ERR_INVALID_DATA`, or `ERR_BUSY` if the
    /// planet has 64 MiB of answers that it has yet to take.
    #[func]
    fn submit_chunk(
        &self,
        handle: i64,
        heights: PackedFloat32Array,
        colors: PackedColorArray,
        #[opt(default = &PackedVector3Array::new())] normals: PackedVector3Array,
    ) -> Error {
        let Err(error) =
            self.queue.submit_raw(&raw_submission(handle, &heights, &colors, &normals))
        else {
            return Error::OK;
        };
        // The planet that made the request reports a wrong length. No planet hears of these two.
        if matches!(error, SubmitError::BadHandle(_) | SubmitError::Full(_))
            && self.reported.lock().insert(Mistake::SubmitChunk(discriminant(&error)))
        {
            report("ChunkBuilder.submit_chunk", &error);
        }
        match error {
            SubmitError::ForeignTag(_) => Error::ERR_DOES_NOT_EXIST,
            SubmitError::Full(_) => Error::ERR_BUSY,
            _ => Error::ERR_INVALID_DATA,
        }
    }

    /// The unit direction of each texel of a chunk, row by row. Any thread may call it.
    #[func]
    fn chunk_dirs(&self, corners: PackedVector3Array, tile_res: i64) -> PackedVector3Array {
        let dirs = convert::corners(&corners)
            .and_then(|corners| Ok(chunk_dirs(&corners, count(tile_res))?));
        if let Err(problem) = &dirs
            && self.reported.lock().insert(Mistake::ChunkDirs)
        {
            report("ChunkBuilder.chunk_dirs", problem);
        }
        vectors(dirs.unwrap_or_default())
    }

    /// The same for a request's handle, as x, y and z of each in 64 bits. A Vector3 is good only to
    /// 0.4 m on the Earth. Any thread may call it.
    #[func]
    fn precise_dirs(&self, handle: i64, tile_res: i64) -> PackedFloat64Array {
        let dirs = Request::of_handle(handle)
            .map_err(TerrainError::from)
            .and_then(|request| precise_chunk_dirs(&request.id.corners(), count(tile_res)));
        if let Err(error) = &dirs
            && self.reported.lock().insert(Mistake::PreciseDirs)
        {
            report("ChunkBuilder.precise_dirs", error);
        }
        numbers_of(&dirs.unwrap_or_default())
    }
}

pub(super) fn raw_submission(
    handle: i64,
    heights: &PackedFloat32Array,
    colors: &PackedColorArray,
    normals: &PackedVector3Array,
) -> RawSubmission {
    RawSubmission {
        handle,
        heights: heights.to_vec(),
        colors: colors
            .as_slice()
            .iter()
            .map(|color| [color.r, color.g, color.b, color.a])
            .collect(),
        normals: normals.as_slice().iter().copied().map(vec3).collect(),
    }
}
