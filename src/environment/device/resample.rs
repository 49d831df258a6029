//! Resamples on a device.

use glam::Vec4;
use wgpu::Buffer;

use super::passes::{Piece, Runner, Span, Work};
use super::source::{Band, SourceWindow};
use crate::environment::cube::{padded, texel_count};
use crate::environment::face_row::band_texels;
use crate::environment::resample::Pass;
use crate::environment::{Projection, Texel};
use crate::gpu::{Shader, shader, shared_struct};
use crate::schedule::lanes::ATAN_SERIES;
use crate::{Cost, RunError};

pub(crate) const FROM_PANORAMA: Shader = shader!("environment/resample/resample", uses ["common/angle", "environment/cube", "environment/source"], overrides [&[("IS_CUBE", 0.0)]]);
pub(crate) const FROM_CUBE: Shader =
    Shader { name: "resample a cube", overrides: &[&[("IS_CUBE", 1.0)]], ..FROM_PANORAMA };
pub(crate) const HIGHLIGHTS: Shader =
    shader!("environment/resample/highlights", uses [], overrides []);

shared_struct! {
    pub(crate) struct HighlightsParams {
        first_texel: u32,
        count: u32,
    }
}

shared_struct! {
    pub(crate) struct ResampleParams {
        source: SourceWindow,
        face: [Vec4; 3],
        atan_series: [f32; 8],
        size: u32,
        taps: u32,
        ceiling: f32,
        first: u32,
        count: u32,
        /// Where texel `first` is in the buffer.
        offset: u32,
        padding: [u32; 2],
    }
}

/// One pass, which adds up its result as the source's bands go by.
pub(super) struct DeviceResample {
    pass: Pass,
    level: Option<usize>,
    /// The input of a second pass. Without one, the result is handed over in pieces.
    whole: Option<Buffer>,
    piece_texels: usize,
    /// Empty before the first band and after the last.
    unfinished: Vec<Option<Buffer>>,
}

impl DeviceResample {
    pub fn new(
        runner: &dyn Runner,
        pass: Pass,
        level: Option<usize>,
        whole: Option<Buffer>,
    ) -> Self {
        let size = pass.step.size;
        let piece_texels = band_texels(size, pass.texel_cost(), runner.budget());
        let unfinished = vec![whole.clone(); texel_count(size) / piece_texels];
        Self { pass, level, whole, piece_texels, unfinished }
    }

    pub fn add_band(&mut self, runner: &mut dyn Runner, band: &Band) -> Result<(), RunError> {
        let Pass { step, faces, ceiling, highlights, .. } = &self.pass;
        let count = self.piece_texels;
        let shader = match step.source.projection {
            Projection::Panorama => &FROM_PANORAMA,
            Projection::Cube => &FROM_CUBE,
        };
        for (index, unfinished) in self.unfinished.iter_mut().enumerate() {
            let (gpu, first) = (runner.gpu(), index * count);
            let params = ResampleParams {
                source: band.window,
                face: padded(faces[first / (step.size as usize).pow(2)]),
                atan_series: ATAN_SERIES,
                size: step.size,
                taps: step.taps,
                ceiling: *ceiling,
                first: first as u32,
                count: count as u32,
                offset: if self.whole.is_some() { first as u32 } else { 0 },
                padding: [0; 2],
            };
            let texels =
                unfinished.get_or_insert_with(|| gpu.storage::<Texel>("resampled texels", count));
            let mut dispatches = vec![gpu.bind(shader, &params, &[&band.pixels, texels], count)?];
            let splats = highlights.within(first, count);
            if band.window.is_last() && !splats.is_empty() {
                let params =
                    HighlightsParams { first_texel: first as u32, count: splats.len() as u32 };
                let buffers = [&gpu.upload("splats", splats), &*texels];
                dispatches.push(gpu.bind(&HIGHLIGHTS, &params, &buffers, splats.len())?);
            }
            let finished = unfinished.take_if(|_| band.window.is_last() && self.whole.is_none());
            let spans = vec![Span { level: self.level, first, count }];
            runner.run(Work {
                dispatches,
                cost: band.window.share_of(count as Cost * self.pass.texel_cost()),
                finishes: finished.map(|texels| Piece { texels, spans }),
            })?;
        }
        Ok(())
    }
}
