//! Resamples on a device.

use glam::Vec4;
use wgpu::Buffer;

use super::highlights::Highlights;
use crate::environment::geometry::faces::{Texel, padded, texel_count};
use crate::environment::geometry::footprint::POLE_WARP;
use crate::environment::geometry::shape::Projection;
use crate::environment::kernels::face_row::band_texels;
use crate::environment::kernels::recorder::{Recorder, Work};
use crate::environment::kernels::source_band::{Band, SourceWindow};
use crate::environment::plan::{Resample, Target, cost};
use crate::gpu::{Shader, shader, shared_struct};
use crate::schedule::lanes::ATAN_SERIES;
use crate::{Cost, Gpu, RunError};

/// Plain taps misjudge a pixel by a few percent of how far it stands out, so a texel whose pixels are
/// within this factor of each other needs no dense ones.
const DENSE_CONTRAST: f64 = 4.0;
const CONSTANTS: &[(&str, f64)] =
    &[("POLE_WARP", POLE_WARP as f64), ("DENSE_CONTRAST", DENSE_CONTRAST)];

pub(crate) const FROM_PANORAMA: Shader = shader!(
    "environment/resample/resample",
    uses ["common/angle", "environment/cube", "environment/source"],
    overrides [CONSTANTS, &[("IS_CUBE", 0.0), ("FINDS_HIGHLIGHTS", 0.0)]]
);
pub(crate) const FROM_CUBE: Shader = Shader {
    name: "environment/resample/resample, from a cube",
    overrides: &[CONSTANTS, &[("IS_CUBE", 1.0), ("FINDS_HIGHLIGHTS", 0.0)]],
    ..FROM_PANORAMA
};
pub(crate) const FROM_UNSEEN_CUBE: Shader = Shader {
    name: "environment/resample/resample, from an unseen cube",
    overrides: &[CONSTANTS, &[("IS_CUBE", 1.0), ("FINDS_HIGHLIGHTS", 1.0)]],
    ..FROM_PANORAMA
};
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
        span: u32,
        taps: u32,
        dense_taps: u32,
        ceiling: f32,
        first: u32,
        count: u32,
        /// Where texel `first` is in the buffer.
        offset: u32,
    }
}

/// A resample stage on a device. It adds up its result as the source's bands go by.
pub(crate) struct DeviceResample<'a> {
    stage: &'a Resample,
    ceiling: f32,
    splats: Option<&'a Highlights>,
    piece_texels: usize,
    /// The result: in one buffer if it is an image, and else in one for each piece. A piece has its
    /// buffer only from the first band until it is finished.
    buffers: Vec<Option<Buffer>>,
}

/// Some finished texels of a resampled cube.
pub(crate) struct Piece {
    pub texels: Buffer,
    pub first: usize,
    pub count: usize,
}

impl<'a> DeviceResample<'a> {
    pub fn new(
        recorder: &dyn Recorder,
        stage: &'a Resample,
        ceiling: f32,
        splats: Option<&'a Highlights>,
    ) -> Self {
        let texels = texel_count(stage.size);
        let piece_texels =
            band_texels(stage.size, cost::of_resampled_texel(stage), recorder.budget());
        let whole = (stage.target == Target::Image)
            .then(|| recorder.gpu().storage::<Texel>("larger cube", texels));
        Self { stage, ceiling, splats, piece_texels, buffers: vec![whole; texels / piece_texels] }
    }

    /// Adds one band of the source. With the last band, `finish` gets each piece to add to its work.
    pub fn add_band(
        &mut self,
        recorder: &mut dyn Recorder,
        band: &Band,
        mut finish: impl FnMut(&Gpu, Piece, &mut Work) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let Resample { source, size, span, faces, taps, dense_taps, target, .. } = *self.stage;
        let count = self.piece_texels;
        let shader = match source.projection {
            Projection::Panorama => &FROM_PANORAMA,
            Projection::Cube if dense_taps > taps => &FROM_UNSEEN_CUBE,
            Projection::Cube => &FROM_CUBE,
        };
        for (index, buffer) in self.buffers.iter_mut().enumerate() {
            let gpu = recorder.gpu();
            let first = index * count;
            let params = ResampleParams {
                source: band.window,
                face: padded(faces[first / (size as usize).pow(2)]),
                atan_series: ATAN_SERIES,
                size,
                span,
                taps,
                dense_taps,
                ceiling: self.ceiling,
                first: first as u32,
                count: count as u32,
                offset: if target == Target::Image { first as u32 } else { 0 },
            };
            let texels =
                buffer.get_or_insert_with(|| gpu.storage::<Texel>("resampled texels", count));
            let dispatch = gpu.bind(shader, &params, &[&band.pixels, texels], count)?;
            let cost = band.window.share_of(count as Cost * cost::of_resampled_texel(self.stage));
            let mut work = Work::unfinished(vec![dispatch], cost);
            if let Some(texels) = buffer.take_if(|_| band.window.is_last()) {
                let splats = self.splats.map_or(&[][..], |all| all.within(first, count));
                if !splats.is_empty() {
                    let params =
                        HighlightsParams { first_texel: first as u32, count: splats.len() as u32 };
                    work.dispatches.push(gpu.bind(
                        &HIGHLIGHTS,
                        &params,
                        &[&gpu.upload("splats", splats), &texels],
                        splats.len(),
                    )?);
                }
                finish(gpu, Piece { texels, first, count }, &mut work)?;
            }
            recorder.record(work)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod registered {
    use super::*;
    use crate::shader_tests::register;

    register!(shader: FROM_PANORAMA, structs: [ResampleParams]);
    register!(shader: FROM_CUBE, structs: []);
    register!(shader: FROM_UNSEEN_CUBE, structs: []);
    register!(shader: HIGHLIGHTS, structs: [HighlightsParams, crate::environment::kernels::resample::highlights::Splat]);
}
