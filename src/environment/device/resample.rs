//! Resamples on a device.

use glam::Vec4;
use wgpu::Buffer;

use super::source::{Band, SourceWindow};
use crate::environment::cube::{padded, texel_count};
use crate::environment::highlights::PIXELS_PER_BIT_LOG2;
use crate::environment::recipe::band_texels;
use crate::environment::resample::Pass;
use crate::environment::{Texel, cost};
use crate::gpu::{Job, Shader, shader, shared_struct};
use crate::lanes::ATAN_SERIES;
use crate::{Cost, RunError};

pub(crate) const RESAMPLE: Shader = shader!("resample", uses ["angle", "cube", "source"], overrides [&[("PIXELS_PER_BIT_LOG2", PIXELS_PER_BIT_LOG2 as f64)]]);

shared_struct! {
    pub(crate) struct ResampleParams {
        source: SourceWindow,
        face: [Vec4; 3],
        atan_series: [f32; 8],
        size: u32,
        taps: u32,
        fine_taps: u32,
        fine_stride: u32,
        first: u32,
        count: u32,
        padding_a: u32,
        padding_b: u32,
    }
}

/// A finished run of whole rows on one face.
pub(super) struct Piece {
    pub first: usize,
    pub count: usize,
    pub texels: Buffer,
}

/// One pass, which adds up its result as the source's bands go by.
pub(super) struct DeviceResample {
    pass: Pass,
    highlights: Buffer,
    piece_texels: usize,
    /// Empty before the first band and after the last.
    unfinished: Vec<Option<Buffer>>,
}

impl DeviceResample {
    pub fn new(job: &Job<'_>, pass: Pass) -> Self {
        let size = pass.step.size;
        let piece_texels =
            band_texels(size, cost::of_resampled_texel(&pass.step), job.gpu().slice_cost());
        let highlights = job.upload("highlights", &pass.highlights.0);
        Self {
            pass,
            highlights,
            piece_texels,
            unfinished: vec![None; texel_count(size) / piece_texels],
        }
    }

    /// Adds one of `bands` bands. With the last, each piece goes to `deliver`, in order.
    pub fn add_band<'a>(
        &mut self,
        job: &mut Job<'a>,
        band: &Band,
        bands: usize,
        mut deliver: impl FnMut(&mut Job<'a>, Piece),
    ) -> Result<(), RunError> {
        let (Pass { step, faces, fine_taps, fine_stride, .. }, count) =
            (&self.pass, self.piece_texels);
        for (index, unfinished) in self.unfinished.iter_mut().enumerate() {
            let first = index * count;
            let params = ResampleParams {
                source: band.window,
                face: padded(faces[first / (step.size as usize).pow(2)]),
                atan_series: ATAN_SERIES,
                size: step.size,
                taps: step.taps,
                fine_taps: *fine_taps,
                fine_stride: *fine_stride,
                first: first as u32,
                count: count as u32,
                padding_a: 0,
                padding_b: 0,
            };
            let texels = unfinished
                .take()
                .unwrap_or_else(|| job.storage::<Texel>("resampled texels", count));
            job.dispatch(&RESAMPLE, &params, &[&band.pixels, &self.highlights, &texels], count)?;
            if band.window.is_last() {
                deliver(job, Piece { first, count, texels });
            } else {
                *unfinished = Some(texels);
            }
            job.spent(count as Cost * cost::of_resampled_texel(step) / bands as Cost)?;
        }
        Ok(())
    }
}
