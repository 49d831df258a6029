//! Turns each stage of a plan into its dispatches. Both ways of running on a device share this.

use wgpu::TextureView;

use super::textures::{Storage, faces_of};
use super::values::Values;
use crate::RunError;
use crate::environment::geometry::shape::Shape;
use crate::environment::kernels::recorder::{Finished, Recorder, Span};
use crate::environment::kernels::resample::gpu::{DeviceResample, Piece};
use crate::environment::kernels::resample::highlights::Highlights;
use crate::environment::kernels::sampled;
use crate::environment::kernels::source_band::{Band, SourceWindow};
use crate::environment::kernels::tree::gpu::DeviceTree;
use crate::environment::plan::samples::samples;
use crate::environment::plan::{Plan, Resample, Stage, StageId, Target};
use crate::environment::source::image::HdrImage;
use crate::schedule::Rows;

/// Where a source comes from, and where the dispatches go.
pub(super) trait Host: Recorder {
    /// Makes ready the source at `shape`. Later calls speak of it by `id`.
    fn open_source(&mut self, id: StageId, shape: Shape, clamp: f32) -> Result<(), RunError>;

    /// The source's pixels, if they are in memory.
    fn pixels(&self, id: StageId) -> Option<&HdrImage>;

    /// Some of the source's rows, on the device.
    fn band(&mut self, id: StageId, window: SourceWindow) -> Result<Band, RunError>;

    /// The CPU's threads, for what is quicker done than dispatched.
    fn rows(&self) -> &Rows<'_>;
}

pub(super) fn record_plan(plan: &Plan, host: &mut impl Host) -> Result<(), RunError> {
    let mut made = Made::default();
    for (id, stage) in plan.stages() {
        match *stage {
            Stage::Source { shape, clamp } => {
                host.open_source(id, shape, clamp)?;
                made.images.insert(id, None);
            }
            Stage::Highlights { image, clamp, faces, span } => {
                // A plan asks for highlights only where the pixels are known.
                if let Some(pixels) = host.pixels(image) {
                    made.highlights
                        .insert(id, Highlights::find(pixels, clamp, &faces, span, host.rows())?);
                }
            }
            Stage::Resample(ref resample) => made.resample(host, id, resample)?,
            Stage::Tree { image, shape, clamp, sharpest } => {
                let tree = DeviceTree::new(host.gpu(), shape, host.pixels(image), sharpest, clamp);
                for window in SourceWindow::bands(shape, clamp) {
                    let band = host.band(image, window)?;
                    tree.add_band(host, &band)?;
                }
                tree.reduce(host)?;
                made.trees.insert(id, tree);
            }
            Stage::Gather { tree, faces, ref levels } => {
                made.trees[tree].gather(host, &faces, levels)?
            }
            Stage::Sample { lookup, level, samples: count } => {
                sampled::gpu::fill(
                    host,
                    &made.lookups[lookup],
                    &samples(level.filter, count),
                    level,
                )?;
            }
        }
    }
    Ok(())
}

/// The values that the stages have made so far.
#[derive(Default)]
struct Made {
    /// An image that was made on the device, or `None` for the host's source.
    images: Values<Option<Band>>,
    highlights: Values<Highlights>,
    trees: Values<DeviceTree>,
    lookups: Values<TextureView>,
}

impl Made {
    fn resample(
        &mut self,
        host: &mut impl Host,
        id: StageId,
        stage: &Resample,
    ) -> Result<(), RunError> {
        let ceiling = stage.ceiling.map_or(f32::MAX, |id| self.highlights[id].ceiling);
        let splats = stage.splats.map(|id| &self.highlights[id]);
        let mut resample = DeviceResample::new(host, stage, ceiling, splats);
        let lookup = (stage.target == Target::Lookup)
            .then(|| sampled::gpu::lookup_texture(host.gpu(), stage.size));
        let mut image = None;

        let made_here = self.images[stage.image].clone();
        let windows: Vec<_> = match &made_here {
            Some(band) => vec![band.window],
            None => SourceWindow::bands(stage.source, stage.clamp).collect(),
        };
        for window in windows {
            let band = made_here.clone().map_or_else(|| host.band(stage.image, window), Ok)?;
            resample.add_band(host, &band, |gpu, Piece { texels, first, count }, work| {
                match (stage.target, &lookup) {
                    (Target::Output(output), _) => {
                        work.finished =
                            Some(Finished { texels, spans: vec![Span { output, first, count }] });
                    }
                    (_, Some(lookup)) => work.dispatches.push(Storage::FLOATS.store(
                        gpu,
                        &texels,
                        0,
                        first..first + count,
                        lookup,
                        0,
                    )?),
                    // Its texels have four floats each.
                    _ => {
                        image = Some(Band {
                            window: SourceWindow::whole(Shape::cube(stage.size), 4, 0.0),
                            pixels: texels,
                        })
                    }
                }
                Ok(())
            })?;
        }
        self.images.insert(id, image);
        if let Some(lookup) = lookup {
            self.lookups.insert(id, faces_of(&lookup, 0));
        }
        Ok(())
    }
}
