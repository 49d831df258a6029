//! A bake from memory to memory. Only the source goes to the device, and only the result comes back.

use super::passes::{Piece, Runner, Work, read_source};
use super::sampled::DeviceLookup;
use super::source::{Band, SourceWindow};
use crate::environment::recipe::Recipe;
use crate::environment::resample::Pass;
use crate::environment::sampled::samples;
use crate::environment::shrink::fitted;
use crate::environment::tree::device::DeviceTree;
use crate::environment::{HdrImage, Method, Texel};
use crate::gpu::Job;
use crate::{Cost, Gpu, RunError};

pub(in crate::environment) fn bake<'a>(
    job: &mut Job<'a>,
    source: &HdrImage,
    recipe: &Recipe,
    mut outputs: Vec<&'a mut [Texel]>,
) -> Result<(), RunError> {
    let gpu = job.gpu();
    for clamp in recipe.clamps() {
        let image = fitted(source, recipe, clamp, &job.rows())?;
        let (mirror, convolved) = recipe.with_clamp(clamp);
        let method = (!convolved.is_empty()).then_some(recipe.method);
        let tree = (method == Some(Method::Tree))
            .then(|| DeviceTree::new(gpu, &image, recipe.sharpest, clamp));
        let lookup =
            (method == Some(Method::Sampled)).then(|| DeviceLookup::new(gpu, recipe.mirror_size));
        let wants_mirror = mirror.is_some() || lookup.is_some();
        let passes =
            wants_mirror.then(|| Pass::plan(&image, recipe, clamp, &job.rows())).transpose()?;
        let mut runner =
            Sliced { job, image: &image, lookup: lookup.as_ref(), unread: &mut outputs };
        read_source(&mut runner, (image.shape, clamp), tree.as_ref(), passes, mirror)?;

        if let Some(tree) = tree {
            tree.gather(&mut runner, &recipe.faces, convolved)?;
        } else if let Some(lookup) = lookup {
            for (place, level) in convolved {
                let texels = std::mem::take(&mut outputs[place]);
                lookup.fill(job, &samples(level.filter, recipe.samples), level.size, texels)?;
            }
        }
    }
    Ok(())
}

struct Sliced<'a, 'r> {
    job: &'r mut Job<'a>,
    image: &'r HdrImage,
    /// Takes every piece, which is then one of mip 0.
    lookup: Option<&'r DeviceLookup>,
    /// The part of each level that no piece has filled yet.
    unread: &'r mut [&'a mut [Texel]],
}

impl Runner for Sliced<'_, '_> {
    fn gpu(&self) -> &Gpu {
        self.job.gpu()
    }

    fn budget(&self) -> Cost {
        self.gpu().slice_cost()
    }

    fn band(&mut self, window: SourceWindow) -> Result<Band, RunError> {
        // Frees the band before last.
        self.job.end_slice()?;
        let pixels = self.gpu().upload("source band", &self.image.pixels()[window.held()]);
        Ok(Band { window, pixels })
    }

    fn run(&mut self, Work { dispatches, cost, finishes }: Work) -> Result<(), RunError> {
        self.job.record(&dispatches);
        if let Some(Piece { texels, spans }) = finishes {
            if let Some(lookup) = self.lookup {
                lookup.store(self.job, &texels, spans[0]);
            }
            let targets = spans.iter().filter_map(|span| {
                self.unread[span.level?].split_off_mut(..span.count).map(bytemuck::cast_slice_mut)
            });
            let targets: Vec<_> = targets.collect();
            if !targets.is_empty() {
                self.job.read_back(&texels, targets);
            }
        }
        self.job.spent(cost)
    }
}
