//! Bakes image-based lighting and planet terrain, on the GPU or the CPU.
//!
//! A bake is a function that takes a [`RowScheduler`]: [`Serial`], [`Threads`], a [`Gpu`], or a pool
//! of your own. [`environment`] has the lighting and [`terrain`] the planets. A [`Baker`] runs
//! either in the background. [`probes`] turns a renderer's views of a scene into indirect light.
//!
//! ```
//! use ovenbird::environment::{Settings, bake_payload, sky};
//!
//! let settings = Settings { size: 64, ..Settings::default() };
//! let payload = bake_payload(&sky(256)?, &settings, &ovenbird::Threads)?;
//! assert_eq!(payload.view().mips().len(), 4);
//! # Ok::<(), ovenbird::environment::EnvError>(())
//! ```
//!
//! # Features
//!
//! - `files`: the `files` module, which reads and writes images and payloads.
//! - `cli` (default): the `ovenbird` command. It implies `files`.
//! - `count`: `gpu::Counter`, which counts the instructions that the shaders run.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod backend;
pub mod environment;
#[cfg(feature = "files")]
pub mod files;
pub mod gpu;
mod noise;
pub mod probes;
mod schedule;
pub mod selftest;
mod service;
#[cfg(test)]
mod shader_tests;
mod srgb;
pub mod terrain;

pub use backend::{Backend, BackendChoice, Chosen, Reason};
pub use gpu::Gpu;
pub use schedule::{Cost, RowScheduler, RunError, Serial, Threads, Unwatched, Watcher};
pub use service::{Baker, Busy, JobError, JobKind, Ticket};
pub use {glam, wgpu};

#[cfg(all(doctest, feature = "files"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/chunks.md")]
#[doc = include_str!("../docs/conventions.md")]
#[doc = include_str!("../docs/rebake.md")]
#[doc = include_str!("../docs/service.md")]
struct ManualExamples;
