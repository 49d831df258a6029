//! Calling the methods of a builder's script.
//!
//! A script may call the planet back, edit it or free it. So the planet must not be borrowed during
//! any call in this file.

use std::collections::VecDeque;
use std::time::Instant;

use godot::prelude::*;
use ovenbird::terrain::{Request, StreamSettings, SubmitError, TerrainError, chunk_dirs};

use super::chunk_builder::{ChunkBuilder, raw_submission};
use crate::convert::vectors;
use crate::error::Problem;

const BAKE_REQUESTED: &str = "_bake_requested";

pub fn is_asynchronous(script: &Gd<ChunkBuilder>) -> bool {
    script.has_method(BAKE_REQUESTED)
}

pub fn is_ready(script: &mut Gd<ChunkBuilder>) -> Result<bool, Problem> {
    Ok(call_optional(script, "_base_ready", &[], "true or false")?.unwrap_or(true))
}

/// Requests for a script, kept until the planet's borrow has ended.
pub struct ScriptCall {
    pub script: Gd<ChunkBuilder>,
    pub requests: VecDeque<Request>,
    pub settings: StreamSettings,
}

impl ScriptCall {
    /// An asynchronous script is given all the requests. Any other computes them one by one until the
    /// deadline, and always at least one. Returns those that there was no time for.
    pub fn run(mut self, deadline: Instant) -> Result<VecDeque<Request>, Problem> {
        if is_asynchronous(&self.script) {
            let requests: Array<VarDictionary> =
                self.requests.iter().map(|request| self.describe(request)).collect();
            call(&mut self.script, BAKE_REQUESTED, &[requests.to_variant()])?;
            return Ok(VecDeque::new());
        }
        while let Some(request) = self.requests.pop_front() {
            self.compute(request)?;
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(self.requests)
    }

    fn describe(&self, request: &Request) -> VarDictionary {
        let corners = request.id.corners().at_radius(self.settings.radius);
        vdict! {
            "handle" => request.handle,
            "corners" => &vectors(corners.map(|corner| corner.as_vec3())),
            "tile_res" => self.settings.tile_res,
            "depth" => request.id.depth(),
        }
    }

    /// Calls `height`, `color` and `normal` for one chunk, and submits the result.
    fn compute(&mut self, request: Request) -> Result<(), Problem> {
        let script = &mut self.script;
        let tile_res = self.settings.tile_res;
        let area = tile_res.pow(2) as usize;
        let dirs = vectors(chunk_dirs(&request.id.corners(), tile_res)?).to_variant();
        let heights: PackedFloat32Array =
            call_optional(script, "height", std::slice::from_ref(&dirs), "a PackedFloat32Array")?
                .unwrap_or_else(|| vec![0.0; area].into());
        let arguments = [dirs, heights.to_variant()];
        let colors = call_optional(script, "color", &arguments, "a PackedColorArray")?
            .unwrap_or_else(|| vec![Color::WHITE; area].into());
        let normals = call_optional(script, "normal", &arguments, "a PackedVector3Array")?
            .unwrap_or_default();

        let submission = raw_submission(request.handle, &heights, &colors, &normals);
        match script.bind().queue.submit_raw(&submission) {
            Err(error @ SubmitError::WrongLength { .. }) => Err(TerrainError::from(error).into()),
            // Any other refusal is harmless: an edit has outdated the chunk, or the queue is full and
            // the streamer will ask for it again.
            _ => Ok(()),
        }
    }
}

fn call(
    script: &mut Gd<ChunkBuilder>,
    method: &'static str,
    arguments: &[Variant],
) -> Result<Variant, Problem> {
    script
        .try_call(method, arguments)
        .map_err(|_| Problem::Signature { method, arguments: arguments.len() })
}

/// What a method returns, or `None` if the script does not have it.
fn call_optional<T: FromGodot>(
    script: &mut Gd<ChunkBuilder>,
    method: &'static str,
    arguments: &[Variant],
    expected: &'static str,
) -> Result<Option<T>, Problem> {
    if !script.has_method(method) {
        return Ok(None);
    }
    let result = call(script, method, arguments)?;
    let wrong_type = |_| Problem::argument(format!("the result of {method}()"), &result, expected);
    result.try_to_relaxed().map(Some).map_err(wrong_type)
}
