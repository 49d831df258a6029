//! The order of a bake's dispatches.

use wgpu::Buffer;

use super::resample::DeviceResample;
use super::source::{Band, SourceWindow};
use crate::environment::Texel;
use crate::environment::image::Shape;
use crate::environment::resample::Passes;
use crate::environment::tree::device::DeviceTree;
use crate::gpu::Dispatch;
use crate::{Cost, Gpu, RunError};

/// Where the source comes from, and where the dispatches and their results go.
pub(in crate::environment) trait Runner {
    fn gpu(&self) -> &Gpu;

    /// The most work that one call of [`run`](Self::run) should be.
    fn budget(&self) -> Cost;

    fn band(&mut self, window: SourceWindow) -> Result<Band, RunError>;

    fn run(&mut self, work: Work) -> Result<(), RunError>;
}

pub(in crate::environment) struct Work {
    pub dispatches: Vec<Dispatch>,
    pub cost: Cost,
    pub finishes: Option<Piece>,
}

/// Finished texels: each span's, one after another. A level's spans come in order.
pub(in crate::environment) struct Piece {
    pub texels: Buffer,
    pub spans: Vec<Span>,
}

/// A run of whole rows.
#[derive(Clone, Copy)]
pub(in crate::environment) struct Span {
    /// Its level's place in the recipe. `None` for a mip 0 that is only looked up in.
    pub level: Option<usize>,
    pub first: usize,
    pub count: usize,
}

/// Passes the source through the device once, band by band, into the tree's leaves and mip 0, whose
/// place in the recipe is `mirror`.
pub(super) fn read_source(
    runner: &mut dyn Runner,
    (shape, clamp): (Shape, f32),
    tree: Option<&DeviceTree>,
    passes: Option<Passes>,
    mirror: Option<usize>,
) -> Result<(), RunError> {
    let (first, second) = passes.unzip();
    let second = second.flatten().map(|pass| {
        let larger = pass.step.source;
        let pixels = runner.gpu().storage::<Texel>("larger cube", larger.len());
        (pass, Band { window: SourceWindow::whole(larger, 4, 0.0), pixels })
    });
    let larger = second.as_ref().map(|(_, larger)| larger.pixels.clone());
    let mut first = first.map(|pass| DeviceResample::new(runner, pass, mirror, larger));

    for window in SourceWindow::bands(shape, clamp) {
        let band = runner.band(window)?;
        if let Some(tree) = tree {
            tree.add_band(runner, &band)?;
        }
        if let Some(first) = &mut first {
            first.add_band(runner, &band)?;
        }
    }
    let Some((pass, larger)) = second else { return Ok(()) };
    DeviceResample::new(runner, pass, mirror, None).add_band(runner, &larger)
}
