//! A rebake's dispatches, recorded once and shared out among its frames.

use wgpu::Buffer;

use super::dispatches::{Host, record_plan};
use crate::environment::geometry::shape::Shape;
use crate::environment::kernels::recorder::{Finished, Recorder, Work};
use crate::environment::kernels::source_band::{Band, SourceWindow};
use crate::environment::plan::{Plan, StageId};
use crate::environment::source::image::HdrImage;
use crate::gpu::Dispatch;
use crate::schedule::Rows;
use crate::{Cost, Gpu, RunError, Serial, Unwatched};

/// The scratch buffers of a rebake, and the dispatches between them. It knows no texture, so any
/// number of sources can use it in turn.
#[derive(Debug)]
pub(super) struct Frames {
    /// What the source is loaded into before the first frame.
    pub bands: Vec<Band>,
    pub dispatches: Vec<Vec<Dispatch>>,
    /// What the results are stored from after the last.
    pub finished: Vec<Finished>,
}

impl Frames {
    pub fn new(gpu: &Gpu, plan: &Plan, count: u32) -> Result<Self, RunError> {
        let mut recording = Recording {
            gpu,
            rows: Rows::new(&Serial, &Unwatched, 0),
            // No one piece of work is more than a frame's share.
            budget: plan.cost() / Cost::from(count),
            bands: Vec::new(),
            works: Vec::new(),
        };
        record_plan(plan, &mut recording)?;

        let mut frames =
            Self { bands: recording.bands, dispatches: Vec::new(), finished: Vec::new() };
        frames.dispatches.resize_with(count as usize, Vec::new);
        let total: Cost = recording.works.iter().map(|work| work.cost).sum();
        let mut before = 0;
        for work in recording.works {
            // Each goes to the frame in which its middle falls.
            let frame = (before + work.cost / 2) * Cost::from(count) / (total + 1);
            frames.dispatches[frame as usize].extend(work.dispatches);
            frames.finished.extend(work.finished);
            before += work.cost;
        }
        Ok(frames)
    }
}

struct Recording<'a> {
    gpu: &'a Gpu,
    rows: Rows<'a>,
    budget: Cost,
    bands: Vec<Band>,
    works: Vec<Work>,
}

impl Recorder for Recording<'_> {
    fn gpu(&self) -> &Gpu {
        self.gpu
    }

    fn budget(&self) -> Cost {
        self.budget
    }

    fn record(&mut self, work: Work) -> Result<(), RunError> {
        self.works.push(work);
        Ok(())
    }
}

impl Host for Recording<'_> {
    fn open_source(&mut self, _id: StageId, _shape: Shape, _clamp: f32) -> Result<(), RunError> {
        Ok(())
    }

    fn pixels(&self, _id: StageId) -> Option<&HdrImage> {
        None
    }

    /// Every stage reads the same buffers, since a clamp is applied as they are read.
    fn band(&mut self, _id: StageId, window: SourceWindow) -> Result<Band, RunError> {
        let loaded = self.bands.iter().find(|band| band.window.held() == window.held());
        let pixels: Buffer = match loaded {
            Some(band) => band.pixels.clone(),
            None => {
                let pixels = self.gpu.storage::<[f32; 3]>("source band", window.held().len());
                self.bands.push(Band { window, pixels: pixels.clone() });
                pixels
            }
        };
        Ok(Band { window, pixels })
    }

    fn rows(&self) -> &Rows<'_> {
        &self.rows
    }
}
