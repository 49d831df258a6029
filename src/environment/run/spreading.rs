//! Stores a rebake's mip 0 in half floats without losing a sun's light. `bright.wgsl` says how.

use glam::Vec3;
use wgpu::{BindingResource, Buffer, Texture};

use super::textures::{StoreParams, faces_of};
use crate::Gpu;
use crate::environment::kernels::recorder::Span;
use crate::environment::source::image::OVERFLOW;
use crate::gpu::{Dispatch, GpuError, Shader, shader, shared_struct};

/// A real sun covers under 200 texels of the largest cube. Each texel of mip 0 reads the whole list.
const MOST_BRIGHT: usize = 1024;

const LIST: Shader = shader!("environment/textures/list_bright", uses ["environment/cube", "environment/textures/storing", "environment/textures/bright"], overrides [&[("MOST_BRIGHT", MOST_BRIGHT as f64)]]);
const STORE: Shader = shader!("environment/textures/store_spread", uses ["environment/cube", "environment/textures/storing", "environment/textures/bright"], overrides [&[("MOST_BRIGHT", MOST_BRIGHT as f64)]]);

shared_struct! {
    struct BrightTexel {
        direction: Vec3,
        peak: f32,
        excess: Vec3,
        padding: f32,
    }
}

/// Some of mip 0's texels, from `offset` on in a buffer.
pub(super) struct Piece<'a> {
    pub texels: &'a Buffer,
    pub offset: usize,
    pub span: Span,
}

/// The list of bright texels.
#[derive(Debug)]
pub(super) struct Spreading {
    list: Buffer,
    count: Buffer,
}

impl Spreading {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            list: gpu.storage::<BrightTexel>("bright texels", MOST_BRIGHT),
            count: gpu.storage::<u32>("their count", 1),
        }
    }

    /// What copies all of mip 0 into `texture`.
    pub fn store(
        &self,
        gpu: &Gpu,
        pieces: &[Piece<'_>],
        texture: &Texture,
    ) -> Result<Vec<Dispatch>, GpuError> {
        let params = |piece: &Piece<'_>| StoreParams {
            size: texture.width(),
            first: piece.span.first as u32,
            count: piece.span.count as u32,
            offset: piece.offset as u32,
            brightest: OVERFLOW,
        };
        let lister = gpu.pipeline(&LIST)?;
        let list = |piece: &Piece<'_>, params: StoreParams| {
            let resources = [
                piece.texels.as_entire_binding(),
                self.list.as_entire_binding(),
                self.count.as_entire_binding(),
            ];
            gpu.bind_pipeline(LIST.name, &lister, &params, resources, params.count.max(1) as usize)
        };
        let storer = gpu.pipeline(&STORE)?;
        let faces = faces_of(texture, 0);
        let store = |piece: &Piece<'_>| {
            let resources = [
                BindingResource::TextureView(&faces),
                piece.texels.as_entire_binding(),
                self.list.as_entire_binding(),
                self.count.as_entire_binding(),
            ];
            gpu.bind_pipeline(STORE.name, &storer, &params(piece), resources, piece.span.count)
        };
        let emptying =
            pieces.first().map(|piece| list(piece, StoreParams { count: 0, ..params(piece) }));
        let listing = pieces.iter().map(|piece| list(piece, params(piece)));
        Ok(emptying.into_iter().chain(listing).chain(pieces.iter().map(store)).collect())
    }
}

#[cfg(test)]
mod registered {
    use super::*;
    use crate::shader_tests::register;

    register!(shader: LIST, structs: [BrightTexel]);
    register!(shader: STORE, structs: []);
}
