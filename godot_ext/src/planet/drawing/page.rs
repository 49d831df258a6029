//! Up to 256 chunks that are drawn in one call: a texture array, and instances of the shared grid.

use godot::classes::mesh::ArrayType;
use godot::classes::rendering_server::{PrimitiveType, TextureLayeredType};
use godot::classes::{Image, RenderingServer};
use godot::prelude::*;
use ovenbird::glam::DVec3;
use ovenbird::terrain::{ChunkGrid, ChunkId};

use super::batch::{Appearance, Batch};
use super::layer::Layout;
use crate::convert::{clockwise, packed, vector3};
use crate::server::{Owned, set_uniform};

/// The most layers that every renderer is sure to allow in an array.
const MOST_LAYERS: usize = 256;
/// Large tiles get fewer, so that making a page takes no more than a few frames' time.
const MOST_BYTES: usize = 16 << 20;

/// An instance is a transform of twelve numbers, and four of its own. The transform is always the
/// identity, so that motion vectors stay right when the instances change places.
const IDLE: [f32; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 0.];
const NO_BOUNDS: [DVec3; 2] = [DVec3::INFINITY, DVec3::NEG_INFINITY];

/// The grid as a mesh. A vertex has only its index and its place on the tile: the shader finds the rest.
pub fn grid_mesh(grid: &ChunkGrid) -> Owned {
    let numbers = packed((0..grid.uvs().len()).map(|index| Vector3::new(index as f32, 0.0, 0.0)));
    let uvs = packed(grid.uvs().iter().map(|uv| Vector2::new(uv.x, uv.y)));
    let indices = packed(clockwise(grid.triangles()).map(|index| index as i32));
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    let mut set = |kind: ArrayType, array: Variant| arrays.set(kind.ord() as usize, &array);
    set(ArrayType::VERTEX, numbers.to_variant());
    set(ArrayType::NORMAL, packed(grid.uvs().iter().map(|_| Vector3::UP)).to_variant());
    set(ArrayType::TEX_UV, uvs.to_variant());
    set(ArrayType::INDEX, indices.to_variant());

    let mut server = RenderingServer::singleton();
    let mesh = Owned(server.mesh_create());
    server.mesh_add_surface_from_arrays(mesh.0, PrimitiveType::TRIANGLES, &arrays);
    mesh
}

pub struct Page {
    // The fields are dropped in this order, each before what it uses.
    batch: Batch,
    pub material: Owned,
    texture: Owned,
    /// What each instance has of its own: its layer, its morph and which child it is.
    listed: Vec<[f32; 3]>,
    uploaded: Vec<[f32; 3]>,
    instances: PackedFloat32Array,
    bounds: [DVec3; 2],
}

impl Page {
    pub fn capacity(layout: &Layout) -> usize {
        (MOST_BYTES / layout.bytes()).clamp(1, MOST_LAYERS)
    }

    /// Every layer starts as `image`.
    pub fn new(image: &Gd<Image>, layout: &Layout, mesh: Rid, scenario: Rid) -> Self {
        let mut server = RenderingServer::singleton();
        let capacity = Self::capacity(layout);
        let images = (0..capacity).map(|_| image.clone()).collect();
        let texture =
            Owned(server.texture_2d_layered_create(&images, TextureLayeredType::LAYERED_2D_ARRAY));
        let material = Owned(server.material_create());
        set_uniform(material.0, "baked_chunks", texture.0);
        let sizes = [layout.tile_res as i32, layout.tile_start as i32, layout.width_bits as i32];
        set_uniform(material.0, "baked_chunk_layout", Vector3i::from_array(sizes));
        Self {
            batch: Batch::new(mesh, capacity, true, material.0, scenario),
            material,
            texture,
            listed: Vec::new(),
            uploaded: Vec::new(),
            instances: IDLE.repeat(capacity).into(),
            bounds: NO_BOUNDS,
        }
    }

    pub fn store(&self, layer: usize, image: &Gd<Image>) {
        RenderingServer::singleton().texture_2d_update(self.texture.0, image, layer as i32);
    }

    pub fn begin_list(&mut self) {
        self.listed.clear();
        self.bounds = NO_BOUNDS;
    }

    pub fn list(&mut self, layer: usize, id: ChunkId, morph: f32, [low, high]: [DVec3; 2]) {
        self.listed.push([layer as f32, morph, (id.path() % 4) as f32]);
        self.bounds = [self.bounds[0].min(low), self.bounds[1].max(high)];
    }

    /// Draws what is listed. The shader gives positions relative to `origin`, whose place is `frame`.
    pub fn show(&mut self, origin: DVec3, frame: Transform3D, appearance: Appearance) {
        let is_visible = appearance.is_visible && !self.listed.is_empty();
        if is_visible {
            let [low, high] = self.bounds.map(|corner| vector3((corner - origin).as_vec3()));
            self.batch.set_bounds(Aabb::from_position_end(low, high));
        }
        if is_visible && self.listed != self.uploaded {
            let (instances, _) = self.instances.as_mut_slice().as_chunks_mut::<{ IDLE.len() }>();
            for (instance, own) in instances.iter_mut().zip(&self.listed) {
                instance[12..15].copy_from_slice(own);
            }
            self.batch.set_instances(&self.instances, self.listed.len());
            self.uploaded.clone_from(&self.listed);
        }
        self.batch.place(frame, Appearance { is_visible, ..appearance });
    }
}
