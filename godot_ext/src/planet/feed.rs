//! How requests reach each kind of builder.

use std::collections::VecDeque;
use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;
use ovenbird::terrain::{
    Request, StreamSettings, Submission, SubmitQueue, bake_into, batch_len, chunk_dirs, pack_into,
};
use ovenbird::{JobKind, Ticket};

use super::chunk_builder::{ChunkBuilder, raw_submission};
use super::native::Native;
use crate::convert::vectors;
use crate::error::Problem;
use crate::job;

/// A builder as a planet uses it, from one edit to the next.
pub struct Feed {
    pub source: Source,
    tickets: Vec<Ticket<Result<usize, Problem>>>,
    /// Waiting for a synchronous script.
    backlog: VecDeque<Request>,
}

#[derive(Clone)]
pub enum Source {
    Native(Native),
    Script(Gd<ChunkBuilder>),
    /// It cannot run, and is left alone until it is edited or its [`Halt`](super::halt::Halt) is over.
    Halted,
}

impl Source {
    pub fn of(builder: Option<&Gd<Resource>>) -> Result<Self, Problem> {
        let Some(builder) = builder else { return Ok(Self::Native(Native::default_planet())) };
        let Ok(script) = builder.clone().try_cast::<ChunkBuilder>() else {
            return Native::of(builder).map(Self::Native);
        };
        // The editor does not run a script without @tool.
        let is_inert = Engine::singleton().is_editor_hint()
            && script.get_script().is_some_and(|script| !script.is_tool());
        Ok(if is_inert { Self::Halted } else { Self::Script(script) })
    }

    pub fn height_scale(&self) -> Option<f32> {
        match self {
            Self::Native(native) => Some(native.height_scale),
            Self::Script(script) => {
                Some(script.get("height_scale").try_to_relaxed().unwrap_or(1.0))
            }
            Self::Halted => None,
        }
    }

    pub fn kind(&self) -> JobKind {
        if let Self::Native(native) = self { native.kind } else { JobKind::Chunks }
    }

    /// This calls the script.
    pub fn is_ready(&mut self) -> Result<bool, Problem> {
        match self {
            Self::Script(script) => {
                Ok(ask(script, "_base_ready", &[], "true or false")?.unwrap_or(true))
            }
            source => Ok(!matches!(source, Self::Halted)),
        }
    }
}

/// Calls into a script, to be made when the planet is not borrowed.
pub enum Errand {
    Request(Gd<ChunkBuilder>, Vec<Request>),
    /// As many as there is time for, and at least one.
    Compute(Gd<ChunkBuilder>, VecDeque<Request>),
}

impl Feed {
    pub fn new(source: Source) -> Self {
        Self { source, tickets: Vec::new(), backlog: VecDeque::new() }
    }

    pub fn send(
        &mut self,
        requests: Vec<Request>,
        unpacked: Vec<Submission>,
        queue: &SubmitQueue,
        settings: &StreamSettings,
    ) -> Result<Option<Errand>, Problem> {
        let StreamSettings { tile_res, height_scale, .. } = *settings;
        let mut ended = Ok(());
        self.tickets.retain_mut(|ticket| {
            job::take(ticket)
                .map(|outcome| outcome.map(drop).unwrap_or_else(|problem| ended = Err(problem)))
                .is_none()
        });
        ended?;
        if !unpacked.is_empty() {
            let queue = queue.clone();
            self.keep(job::submit(JobKind::Chunks, move |scheduler, watcher| {
                Ok(pack_into(&unpacked, height_scale, &queue, scheduler, watcher)?)
            }))?;
        }
        match &self.source {
            Source::Native(native) => {
                // A job for each batch, so that the service's two workers overlap.
                let submit = |batch: &[Request]| {
                    let (native, queue, batch) = (native.clone(), queue.clone(), batch.to_vec());
                    job::submit(native.kind, move |scheduler, watcher| {
                        Ok(bake_into(
                            &native.builder()?,
                            &batch,
                            tile_res,
                            &queue,
                            scheduler,
                            watcher,
                        )?)
                    })
                };
                let submitted: Vec<_> = requests.chunks(batch_len(tile_res)).map(submit).collect();
                submitted.into_iter().try_for_each(|job| self.keep(job)).map(|()| None)
            }
            Source::Script(script) if script.has_method("_bake_requested") => {
                Ok((!requests.is_empty()).then(|| Errand::Request(script.clone(), requests)))
            }
            Source::Script(script) => {
                let new: Vec<_> = requests
                    .into_iter()
                    .filter(|request| !self.backlog.contains(request))
                    .collect();
                self.backlog.extend(new);
                Ok((!self.backlog.is_empty())
                    .then(|| Errand::Compute(script.clone(), std::mem::take(&mut self.backlog))))
            }
            Source::Halted => Ok(None),
        }
    }

    pub fn resume(&mut self, backlog: VecDeque<Request>) {
        self.backlog = backlog;
    }

    /// Whether silence means that a script has dropped a request, rather than that we are busy.
    pub fn awaits_script(&self) -> bool {
        matches!(&self.source, Source::Script(script) if script.has_method("_bake_requested"))
    }

    fn keep(
        &mut self,
        submitted: Result<Ticket<Result<usize, Problem>>, Problem>,
    ) -> Result<(), Problem> {
        match submitted {
            // The streamer asks again.
            Err(Problem::Busy(_)) => Ok(()),
            other => other.map(|ticket| self.tickets.push(ticket)),
        }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.tickets.iter().for_each(Ticket::cancel);
    }
}

impl Errand {
    /// Returns the requests that there was no time for.
    pub fn run(
        self,
        settings: &StreamSettings,
        deadline: Instant,
    ) -> Result<VecDeque<Request>, Problem> {
        match self {
            Self::Request(mut script, requests) => {
                let describe = |request: &Request| {
                    let corners = vectors(
                        request
                            .id
                            .corners()
                            .at_radius(settings.radius)
                            .map(|corner| corner.as_vec3()),
                    );
                    vdict! { "handle" => request.handle, "corners" => &corners, "tile_res" => settings.tile_res, "depth" => request.id.depth() }
                };
                call(
                    &mut script,
                    "_bake_requested",
                    &[requests.iter().map(describe).collect::<Array<VarDictionary>>().to_variant()],
                )?;
                Ok(VecDeque::new())
            }
            Self::Compute(mut script, mut backlog) => {
                while let Some(request) = backlog.pop_front() {
                    compute(&mut script, request, settings.tile_res)?;
                    if Instant::now() >= deadline {
                        break;
                    }
                }
                Ok(backlog)
            }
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

/// What an optional method returns, if the script has it.
fn ask<T: FromGodot>(
    script: &mut Gd<ChunkBuilder>,
    method: &'static str,
    arguments: &[Variant],
    expected: &'static str,
) -> Result<Option<T>, Problem> {
    let answer = script.has_method(method).then(|| call(script, method, arguments)).transpose()?;
    answer
        .map(|answer| {
            answer.try_to_relaxed().map_err(|_| {
                Problem::argument(format!("the result of {method}()"), &answer, expected)
            })
        })
        .transpose()
}

fn compute(script: &mut Gd<ChunkBuilder>, request: Request, tile_res: u32) -> Result<(), Problem> {
    let (dirs, area) = (
        vectors(chunk_dirs(&request.id.corners(), tile_res)?).to_variant(),
        tile_res.pow(2) as usize,
    );
    let heights: PackedFloat32Array =
        ask(script, "height", std::slice::from_ref(&dirs), "a PackedFloat32Array")?
            .unwrap_or_else(|| vec![0.0; area].into());
    let arguments = [dirs, heights.to_variant()];
    let colors = ask(script, "color", &arguments, "a PackedColorArray")?
        .unwrap_or_else(|| vec![Color::WHITE; area].into());
    let normals = ask(script, "normal", &arguments, "a PackedVector3Array")?.unwrap_or_default();
    match script.bind().queue.submit_raw(&raw_submission(
        request.handle,
        &heights,
        &colors,
        &normals,
    )) {
        Err(wrong @ ovenbird::terrain::SubmitError::WrongLength { .. }) => {
            Err(ovenbird::terrain::TerrainError::from(wrong).into())
        }
        // Overtaken by an edit, or asked for again later.
        _ => Ok(()),
    }
}
