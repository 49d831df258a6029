//! The WGSL form of a bake. Only the source goes to the device, and only the result comes back.

pub(crate) mod resample;
pub(crate) mod sampled;
pub(crate) mod source;

use resample::{DeviceResample, Piece};
use sampled::DeviceLookup;
use source::{Band, SourceWindow};

use super::recipe::{Filter, Level, Recipe};
use super::resample::Pass;
use super::sampled::samples;
use super::tree::device::DeviceTree;
use super::tree::{Lobe, trunk_band};
use super::{FaceRow, HdrImage, Method, Texel};
use crate::RunError;
use crate::gpu::Job;

type Output<'a> = (Level, &'a mut [Texel]);

pub(super) fn bake<'a>(
    job: &mut Job<'a>,
    image: &HdrImage,
    recipe: &Recipe,
    outputs: Vec<&'a mut [Texel]>,
) -> Result<(), RunError> {
    let mut outputs: Vec<Output<'a>> = recipe.levels.iter().copied().zip(outputs).collect();
    for clamp in recipe.clamps() {
        let mut convolved: Vec<_> =
            outputs.extract_if(.., |(level, _)| level.clamp == clamp).collect();
        let mirror = convolved.extract_if(.., |(level, _)| level.filter == Filter::Mirror).next();
        let method = (!convolved.is_empty()).then_some(recipe.method);
        let tree = (method == Some(Method::Tree))
            .then(|| DeviceTree::new(job, image, recipe.sharpest, clamp));
        let lookup =
            (method == Some(Method::Sampled)).then(|| DeviceLookup::new(job, recipe.mirror_size));
        let mirror = Mirror { unread: mirror.map(|(_, texels)| texels), lookup: lookup.as_ref() };
        read_source(job, image, recipe, clamp, tree.as_ref(), mirror)?;

        if let Some(tree) = tree {
            let rows = convolved.into_iter().flat_map(|(Level { size, filter, .. }, texels)| {
                FaceRow::split(0, size, trunk_band(size), texels).map(move |row| {
                    let face = recipe.faces[row.face()];
                    (row, Lobe::new(filter), face)
                })
            });
            tree.gather(job, rows.collect())?;
        } else if let Some(lookup) = lookup {
            for (level, texels) in convolved {
                lookup.fill(job, &samples(level.filter, recipe.samples), level.size, texels)?;
            }
        }
    }
    Ok(())
}

/// Where mip 0 is wanted.
struct Mirror<'a, 'l> {
    /// The part of the output that no piece has filled yet.
    unread: Option<&'a mut [Texel]>,
    lookup: Option<&'l DeviceLookup>,
}

impl<'a> Mirror<'a, '_> {
    fn deliver(&mut self, job: &mut Job<'a>, piece: Piece) {
        if let Some(lookup) = self.lookup {
            lookup.store(job, &piece);
        }
        if let Some(texels) =
            self.unread.as_mut().and_then(|unread| unread.split_off_mut(..piece.count))
        {
            job.read_back(&piece.texels, vec![bytemuck::cast_slice_mut(texels)]);
        }
    }
}

/// Passes the source through the device once, band by band, into the tree's leaves and mip 0.
fn read_source<'a>(
    job: &mut Job<'a>,
    image: &HdrImage,
    recipe: &Recipe,
    clamp: f32,
    tree: Option<&DeviceTree>,
    mut mirror: Mirror<'a, '_>,
) -> Result<(), RunError> {
    let wanted = mirror.unread.is_some() || mirror.lookup.is_some();
    let (first, shrink) = wanted.then(|| Pass::plan(image, recipe, clamp)).unzip();
    let mut first = first.map(|pass| DeviceResample::new(job, pass));
    let shrink = shrink.flatten().map(|pass| {
        let larger = pass.step.source;
        (
            pass,
            Band {
                window: SourceWindow::whole(larger, 4, 0.0),
                pixels: job.storage::<Texel>("larger cube", larger.len()),
            },
        )
    });

    let windows = SourceWindow::bands(image, clamp);
    let bands = windows.len();
    for window in windows {
        let band = Band::upload(job, image, window);
        if let Some(tree) = tree {
            tree.add_band(job, &band)?;
        }
        if let Some(first) = &mut first {
            first.add_band(job, &band, bands, |job, piece| match &shrink {
                None => mirror.deliver(job, piece),
                Some((_, larger)) => {
                    let offset = (piece.first * size_of::<Texel>()) as u64;
                    job.encoder().copy_buffer_to_buffer(
                        &piece.texels,
                        0,
                        &larger.pixels,
                        offset,
                        None,
                    );
                }
            })?;
        }
        if !window.is_last() {
            // Frees the band before last.
            job.end_slice()?;
        }
    }
    let Some((pass, larger)) = shrink else { return Ok(()) };
    DeviceResample::new(job, pass)
        .add_band(job, &larger, 1, |job, piece| mirror.deliver(job, piece))
}
