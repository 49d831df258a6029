//! Whatever answers a planet's requests.

use godot::classes::Engine;
use godot::prelude::*;
use ovenbird::JobKind;
use ovenbird::terrain::SubmitQueue;

use super::chunk_builder::ChunkBuilder;
use super::native::NativeBuilder;
use super::script;
use crate::error::Problem;

/// A planet's `builder` resource, by how it is run.
#[derive(Clone)]
pub enum Producer {
    Native(NativeBuilder),
    Script(Gd<ChunkBuilder>),
    /// The builder cannot run. It is left alone until it is edited or the planet's backoff is over.
    Halted,
}

impl Producer {
    pub fn of(builder: Option<&Gd<Resource>>, radius: f64) -> Result<Self, Problem> {
        let Some(builder) = builder else {
            return Ok(Self::Native(NativeBuilder::default_planet().at_radius(radius)));
        };
        let Ok(script) = builder.clone().try_cast::<ChunkBuilder>() else {
            return Ok(Self::Native(NativeBuilder::of(builder)?.at_radius(radius)));
        };
        // The editor does not run a script without @tool.
        let cannot_run = Engine::singleton().is_editor_hint()
            && script.get_script().is_some_and(|script| !script.is_tool());
        Ok(if cannot_run { Self::Halted } else { Self::Script(script) })
    }

    /// The queue for its answers. A script submits to its own, which all its planets share.
    pub fn queue(&self) -> SubmitQueue {
        match self {
            Self::Script(script) => script.bind().queue.clone(),
            Self::Native(_) | Self::Halted => SubmitQueue::new(),
        }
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

    pub fn job_kind(&self) -> JobKind {
        if let Self::Native(native) = self { native.kind } else { JobKind::Chunks }
    }

    /// Whether it is a script that takes requests now and answers them later.
    pub fn is_asynchronous_script(&self) -> bool {
        matches!(self, Self::Script(script) if script::is_asynchronous(script))
    }

    /// Whether it can take requests. This calls into a script, so the planet must not be borrowed.
    pub fn is_ready(&mut self) -> Result<bool, Problem> {
        match self {
            Self::Native(_) => Ok(true),
            Self::Script(script) => script::is_ready(script),
            Self::Halted => Ok(false),
        }
    }
}
