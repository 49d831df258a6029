//! Carries a plan out on a GPU, from memory to memory. Only the source goes to the device, and only
//! the result comes back.

use std::borrow::Cow;
use std::ops::Range;

use wgpu::Buffer;

use super::dispatches::{Host, record_plan};
use super::values::Values;
use crate::environment::geometry::faces::Texel;
use crate::environment::geometry::shape::Shape;
use crate::environment::kernels::recorder::{Finished, Recorder, Work};
use crate::environment::kernels::shrink::shrunk;
use crate::environment::kernels::source_band::{Band, SourceWindow};
use crate::environment::plan::{Plan, StageId};
use crate::environment::source::image::HdrImage;
use crate::gpu::Job;
use crate::schedule::Rows;
use crate::{Cost, Gpu, RunError};

/// `outputs` is the memory of each of the plan's outputs.
pub(super) fn run<'a>(
    job: &mut Job<'a>,
    source: &HdrImage,
    plan: &Plan,
    outputs: Vec<&'a mut [Texel]>,
) -> Result<(), RunError> {
    let rows = job.rows();
    let mut slices = Slices {
        job,
        rows,
        plan,
        source,
        images: Values::default(),
        uploaded: None,
        unfilled: outputs,
    };
    record_plan(plan, &mut slices)
}

struct Slices<'a, 'r> {
    job: &'r mut Job<'a>,
    rows: Rows<'a>,
    plan: &'r Plan,
    source: &'r HdrImage,
    images: Values<Cow<'r, HdrImage>>,
    /// The last band. Most sources are one band, and so are uploaded once for all stages.
    uploaded: Option<Upload>,
    /// The part of each output that nothing has been read back into yet.
    unfilled: Vec<&'a mut [Texel]>,
}

struct Upload {
    image: StageId,
    held: Range<usize>,
    pixels: Buffer,
}

impl Recorder for Slices<'_, '_> {
    fn gpu(&self) -> &Gpu {
        self.job.gpu()
    }

    fn budget(&self) -> Cost {
        self.gpu().slice_cost()
    }

    fn record(&mut self, work: Work) -> Result<(), RunError> {
        self.job.record(&work.dispatches);
        if let Some(Finished { texels, spans }) = work.finished {
            let targets = spans.iter().filter_map(|span| {
                let unfilled = &mut self.unfilled[self.plan.place_of(span.output)];
                unfilled.split_off_mut(..span.count).map(bytemuck::cast_slice_mut)
            });
            self.job.read_back(&texels, targets.collect());
        }
        self.job.spent(work.cost)
    }
}

impl Host for Slices<'_, '_> {
    fn open_source(&mut self, id: StageId, shape: Shape, clamp: f32) -> Result<(), RunError> {
        self.images.insert(id, shrunk(self.source, shape, clamp, &self.rows)?);
        Ok(())
    }

    fn pixels(&self, id: StageId) -> Option<&HdrImage> {
        Some(&self.images[id])
    }

    fn band(&mut self, image: StageId, window: SourceWindow) -> Result<Band, RunError> {
        let held = window.held();
        let pixels =
            match self.uploaded.take().filter(|last| last.image == image && last.held == held) {
                Some(last) => last.pixels,
                None => {
                    // This frees the band before last, so no more than two are ever on the device.
                    self.job.end_slice()?;
                    self.gpu().upload("source band", &self.images[image].pixels()[held.clone()])
                }
            };
        self.uploaded = Some(Upload { image, held, pixels: pixels.clone() });
        Ok(Band { window, pixels })
    }

    fn rows(&self) -> &Rows<'_> {
        &self.rows
    }
}
