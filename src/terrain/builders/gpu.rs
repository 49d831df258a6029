//! The part of the WGSL form that all builders share: the dispatches of `surface.wgsl`.
//!
//! One invocation bakes one texel and shares nothing with the others, so a batch of chunks fills a
//! large GPU, and the same shape suits a software one.

use wgpu::{BindingResource, Buffer, ComputePipeline, TextureView};

use super::site::Site;
use super::texels::Origin;
use crate::gpu::{Job, shared_struct};
use crate::terrain::Surface;
use crate::terrain::geometry::Tile;
use crate::{Cost, RunError};

/// A builder's pipeline, with its own resources. Bindings 0 to 3 are those that all builders share.
/// The buffers are bound from 4 on, then the builder's origins if it has any, then the textures.
pub(super) struct GpuForm {
    /// Names its passes in profiles and in errors.
    pub label: &'static str,
    pub pipeline: ComputePipeline,
    pub buffers: Vec<Buffer>,
    pub textures: Vec<TextureView>,
}

shared_struct! {
    struct SurfaceParams {
        tile_res: u32,
        /// The dispatch's first texel, counted through all the bound tiles.
        first: u32,
        count: u32,
        height_scale: f32,
    }
}

#[cfg(test)]
crate::shader_tests::register! { structs: [SurfaceParams] }

/// The most tiles in a band. At thirty origins each, those then take 16 MB.
const MOST_SITES: usize = 1 << 14;

/// What stays the same through all the dispatches of one bake.
pub(super) struct SurfaceBake<'t> {
    pub form: GpuForm,
    pub tile_res: u32,
    pub height_scale: f32,
    pub texel_cost: Cost,
    pub origins: &'t dyn Fn(&Site) -> Vec<Origin>,
}

impl SurfaceBake<'_> {
    /// Records the work that fills `surfaces`, in bands of as many chunks as fit one buffer.
    pub fn record<'a>(
        &self,
        job: &mut Job<'a>,
        sites: &[Site],
        surfaces: &'a mut [Surface],
    ) -> Result<(), RunError> {
        let band_len = (Job::BAND_BYTES / Surface::bytes_at(self.tile_res)).clamp(1, MOST_SITES);
        for (sites, surfaces) in sites.chunks(band_len).zip(surfaces.chunks_mut(band_len)) {
            self.record_band(job, sites, surfaces)?;
        }
        Ok(())
    }

    /// A costly builder needs several dispatches for a band, so that none trips a driver's watchdog.
    fn record_band<'a>(
        &self,
        job: &mut Job<'a>,
        sites: &[Site],
        surfaces: &'a mut [Surface],
    ) -> Result<(), RunError> {
        let gpu = job.gpu();
        let texels = sites.len() * self.tile_res.pow(2) as usize;
        let mut tiles = Vec::with_capacity(sites.len());
        let mut brushes = Vec::new();
        for site in sites {
            brushes.extend_from_slice(&site.brushes);
            tiles.push(Tile { brushes_end: brushes.len() as u32, ..site.tile });
        }
        // A brush is about as much work as an octave of noise, which is one unit.
        let texel_cost = self.texel_cost + (brushes.len() / sites.len()) as Cost;
        let dispatch_texels = (gpu.slice_cost() / texel_cost).max(1) as usize;
        let tiles = gpu.upload("tiles", &tiles);
        let brushes = gpu.upload("brushes", &brushes);
        let origins: Vec<_> = sites.iter().flat_map(self.origins).collect();
        let origins = (!origins.is_empty()).then(|| gpu.upload("origins", &origins));
        // A texel takes one word in each of a surface's four arrays.
        let output = gpu.storage::<[u32; 4]>("surfaces", texels);

        let mut unreported_cost = 0;
        for first in (0..texels).step_by(dispatch_texels) {
            if first > 0 {
                job.spent(unreported_cost)?;
            }
            let count = dispatch_texels.min(texels - first);
            let params = SurfaceParams {
                tile_res: self.tile_res,
                first: first as u32,
                count: count as u32,
                height_scale: self.height_scale,
            };
            let buffers =
                [&tiles, &output, &brushes].into_iter().chain(&self.form.buffers).chain(&origins);
            let textures = self.form.textures.iter().map(BindingResource::TextureView);
            let resources = buffers.map(Buffer::as_entire_binding).chain(textures);
            let GpuForm { label, pipeline, .. } = &self.form;
            job.record(&[gpu.bind_pipeline(label, pipeline, &params, resources, count)]);
            unreported_cost = count as Cost * texel_cost;
        }
        // Reporting a cost may end the slice. The last one waits until here, so that the readback
        // shares its dispatch's slice.
        job.read_back(&output, surfaces.iter_mut().flat_map(arrays_of).collect());
        job.spent(unreported_cost)
    }
}

/// A surface's arrays as bytes, in the order in which `surface.wgsl` writes them.
fn arrays_of(surface: &mut Surface) -> [&mut [u8]; 4] {
    [
        bytemuck::cast_slice_mut(&mut surface.heights),
        surface.colors.as_flattened_mut(),
        surface.srgb_colors.as_flattened_mut(),
        surface.normals.get_or_insert_default().as_flattened_mut(),
    ]
}
