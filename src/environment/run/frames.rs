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
        let costs: Vec<_> = recording.works.iter().map(|work| work.cost).collect();
        for (work, frame) in recording.works.into_iter().zip(frame_of_each(&costs, count)) {
            frames.dispatches[frame].extend(work.dispatches);
            frames.finished.extend(work.finished);
        }
        Ok(frames)
    }
}

/// Shares pieces of work out among `count` frames, in order, so that the fullest frame is as light as it can be.
fn frame_of_each(costs: &[Cost], count: u32) -> Vec<usize> {
    let mut most = costs.iter().sum::<Cost>() / Cost::from(count);
    loop {
        let mut frame = 0;
        let mut filled = 0;
        let place = |&cost: &Cost| {
            if filled > 0 && filled + cost > most {
                frame += 1;
                filled = 0;
            }
            filled += cost;
            frame
        };
        let frames = costs.iter().map(place).collect();
        if frame < count as usize {
            return frames;
        }
        // The costs are not known to better than a few percent.
        most += most / 32 + 1;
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::shader_tests::seeded(64))]

        #[test]
        fn frames_keep_the_order_and_none_is_much_over_its_share(costs in prop::collection::vec(0..1000u64, 1..80), count in 1..=64u32) {
            let frames = frame_of_each(&costs, count);
            prop_assert!(frames.is_sorted() && frames.iter().all(|&frame| frame < count as usize));
            let mut filled = vec![0; count as usize];
            frames.iter().zip(&costs).for_each(|(&frame, cost)| filled[frame] += cost);
            let bound = costs.iter().sum::<Cost>() / Cost::from(count) + costs.iter().max().unwrap();
            prop_assert!(filled.iter().all(|&cost| cost <= bound + bound / 32 + 1));
        }
    }
}
