//! Calling the methods of a builder's script.
//!
//! A script may call the planet back, edit it or free it. So the planet must not be borrowed during
//! any call in this file.

use std::cell::Cell;
use std::collections::VecDeque;
use std::time::Instant;

use godot::prelude::*;
use ovenbird::glam::{DVec3, Vec3};
use ovenbird::terrain::{
    GroundPoint, Request, StreamSettings, SubmitError, TerrainError, normal_samples,
    normal_through, precise_chunk_dirs,
};

use super::chunk_builder::{ChunkBuilder, raw_submission};
use super::space::numbers_of;
use crate::convert::{vec3, vectors};
use crate::error::Problem;

const BAKE_REQUESTED: &str = "_bake_requested";

thread_local! {
    /// A builder's method is running. If that asks its planet about the ground, it must not be called again.
    static IS_CALLING: Cell<bool> = const { Cell::new(false) };
}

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
        let directions = precise_chunk_dirs(&request.id.corners(), self.settings.tile_res)?;
        let Answer { heights, colors, normals } = Answer::of(script, &directions)?;
        let submission = raw_submission(request.handle, &heights, &colors, &normals);
        match script.bind().queue.submit_raw(&submission) {
            Err(error @ SubmitError::WrongLength { .. }) => Err(TerrainError::from(error).into()),
            // Any other refusal is harmless: an edit has outdated the chunk, or the queue is full and
            // the streamer will ask for it again.
            _ => Ok(()),
        }
    }
}

/// What a script's methods say of some directions. The lengths are not checked.
struct Answer {
    heights: PackedFloat32Array,
    colors: PackedColorArray,
    /// Empty if the script has no method for them.
    normals: PackedVector3Array,
}

impl Answer {
    fn of(script: &mut Gd<ChunkBuilder>, directions: &[DVec3]) -> Result<Self, Problem> {
        let heights = heights(script, directions)?;
        let arguments = [rounded(directions), heights.to_variant()];
        let colors = call_optional(script, "color", &arguments, "a PackedColorArray")?
            .unwrap_or_else(|| vec![Color::WHITE; directions.len()].into());
        let normals = call_optional(script, "normal", &arguments, "a PackedVector3Array")?
            .unwrap_or_default();
        Ok(Self { heights, colors, normals })
    }
}

fn rounded(directions: &[DVec3]) -> Variant {
    vectors(directions.iter().map(|direction| direction.as_vec3())).to_variant()
}

fn heights(
    script: &mut Gd<ChunkBuilder>,
    directions: &[DVec3],
) -> Result<PackedFloat32Array, Problem> {
    let (method, argument) = if script.has_method("precise_height") {
        ("precise_height", numbers_of(directions).to_variant())
    } else {
        ("height", rounded(directions))
    };
    let heights = call_optional(script, method, &[argument], "a PackedFloat32Array")?;
    Ok(heights.unwrap_or_else(|| vec![0.0; directions.len()].into()))
}

/// The height in one direction, if the script can be asked now and gives one.
pub fn height_now(script: &Gd<ChunkBuilder>, direction: DVec3) -> Option<f32> {
    let script = &mut script.clone();
    let can_ask = godot::sys::is_main_thread() && !IS_CALLING.get() && !is_asynchronous(script);
    if !can_ask || !is_ready(script).ok()? {
        return None;
    }
    let [height] = *heights(script, &[direction]).ok()?.as_slice() else { return None };
    Some(finite_or_zero(height))
}

/// The ground in unit directions, before any edits.
pub fn ground_points(
    script: &mut Gd<ChunkBuilder>,
    directions: &[DVec3],
    settings: &StreamSettings,
) -> Result<Vec<GroundPoint>, Problem> {
    let elevation = |height: f32| {
        settings.radius * f64::from(finite_or_zero(height) * settings.height_scale).max(-1.0)
    };
    let answer = Answer::of(script, directions)?;
    let mut normals: Vec<_> = answer.normals.as_slice().iter().copied().map(vec3).collect();
    if normals.is_empty() {
        let around: Vec<_> =
            directions.iter().flat_map(|&at| normal_samples(at, settings.radius)).collect();
        let position = |(at, &height): (&DVec3, _)| at * (settings.radius + elevation(height));
        let positions: Vec<_> =
            around.iter().zip(heights(script, &around)?.as_slice()).map(position).collect();
        normals.extend(positions.as_chunks().0.iter().copied().map(normal_through));
    }
    for (what, len) in [
        ("height", answer.heights.len()),
        ("color", answer.colors.len()),
        ("normal", normals.len()),
    ] {
        if len != directions.len() {
            let what =
                format!("the length of what {what}() gave for {} directions", directions.len());
            return Err(Problem::argument(what, &(len as i64).to_variant(), "the same"));
        }
    }
    let point = |index: usize| {
        let Color { r, g, b, .. } = answer.colors[index];
        GroundPoint {
            elevation: elevation(answer.heights[index]),
            normal: normals[index].normalize_or(directions[index].as_vec3()),
            color: Vec3::new(r, g, b),
        }
    };
    Ok((0..directions.len()).map(point).collect())
}

fn finite_or_zero(height: f32) -> f32 {
    if height.is_finite() { height } else { 0.0 }
}

fn call(
    script: &mut Gd<ChunkBuilder>,
    method: &'static str,
    arguments: &[Variant],
) -> Result<Variant, Problem> {
    let was_calling = IS_CALLING.replace(true);
    let result = script.try_call(method, arguments);
    IS_CALLING.set(was_calling);
    result.map_err(|_| Problem::Signature { method, arguments: arguments.len() })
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
