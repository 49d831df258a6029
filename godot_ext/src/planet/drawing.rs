//! The resident chunks on the rendering server.

use std::collections::HashMap;

use godot::classes::RenderingServer;
use godot::classes::mesh::ArrayType;
use godot::classes::rendering_server::PrimitiveType;
use godot::prelude::*;
use ovenbird::terrain::{ChunkGrid, ChunkId, ChunkMesh, StreamSettings, Surface};

use super::atlas::{Slot, TileAtlas};
use crate::convert::{packed, vector3, vectors};
use crate::lighting::{ProbeTextures, Uniforms};
use crate::server::set_uniform;

/// All that the planet's materials depend on.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Shading {
    pub lighting: Uniforms,
    pub probes: Option<ProbeTextures>,
    pub roughness: f32,
}

impl Shading {
    /// `before` is what the material has, if it is not new.
    fn apply_to(&self, material: Rid, before: Option<&Self>) {
        self.lighting.apply(material, before.map(|before| &before.lighting));
        if before.is_none_or(|before| before.probes != self.probes) {
            ProbeTextures::apply(self.probes, material);
        }
        set_uniform(material, "roughness", self.roughness);
    }
}

/// One chunk on the rendering server.
struct ChunkInstance {
    mesh: Rid,
    instance: Rid,
    slot: Slot,
    origin: Vector3,
    /// Where the planet was when this was last placed, or `None` while it is hidden.
    shown_at: Option<Transform3D>,
    /// The last [`Drawing::pass`] that showed it.
    last_shown: u64,
}

impl Drop for ChunkInstance {
    fn drop(&mut self) {
        [self.instance, self.mesh]
            .into_iter()
            .for_each(|rid| RenderingServer::singleton().free_rid(rid));
    }
}

pub struct Drawing {
    scenario: Rid,
    chunks: HashMap<ChunkId, ChunkInstance>,
    shown: Vec<ChunkId>,
    atlas: TileAtlas,
    shading: Shading,
    /// Counts the calls of [`show`](Self::show).
    pass: u64,
}

/// Godot's front faces wind clockwise.
pub fn clockwise(triangles: &[[u32; 3]]) -> impl ExactSizeIterator<Item = u32> {
    (0..3 * triangles.len()).map(|corner| triangles[corner / 3][2 - corner % 3])
}

/// A chunk's vertices and triangles, as the rendering server takes them.
fn mesh_arrays(mesh: ChunkMesh, grid: &ChunkGrid, slot: Slot) -> VarArray {
    let uvs = packed(grid.uvs().iter().map(|uv| Vector2::new(uv.x, uv.y)));
    // The shader reads the chunk's layer from UV2, so that a page's chunks can share a material.
    let layers = packed(grid.uvs().iter().map(|_| Vector2::new(slot.layer as f32, 0.0)));
    let indices = packed(clockwise(grid.triangles()).map(|index| index as i32));

    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    let mut set = |kind: ArrayType, array: Variant| arrays.set(kind.ord() as usize, &array);
    set(ArrayType::VERTEX, vectors(mesh.positions).to_variant());
    set(ArrayType::NORMAL, vectors(mesh.directions).to_variant());
    set(ArrayType::TEX_UV, uvs.to_variant());
    set(ArrayType::TEX_UV2, layers.to_variant());
    set(ArrayType::INDEX, indices.to_variant());
    arrays
}

impl Drawing {
    pub fn new(scenario: Rid) -> Self {
        Self {
            scenario,
            chunks: HashMap::new(),
            shown: Vec::new(),
            atlas: TileAtlas::default(),
            shading: Shading::default(),
            pass: 0,
        }
    }

    /// An estimate of the video memory that one chunk takes.
    pub fn bytes_per_chunk(tile_res: u32, grid: &ChunkGrid) -> usize {
        // A colour and a normal.
        const TEXEL_BYTES: usize = 4 + 4;
        // A position and two pairs of texture coordinates.
        const VERTEX_BYTES: usize = 12 + 8 + 8;
        // Three 16-bit indices.
        const TRIANGLE_BYTES: usize = 3 * 2;
        TEXEL_BYTES * (tile_res as usize).pow(2)
            + VERTEX_BYTES * grid.uvs().len()
            + TRIANGLE_BYTES * grid.triangles().len()
    }

    pub fn set_shading(&mut self, shading: Shading) {
        if shading != self.shading {
            self.atlas
                .materials()
                .for_each(|material| shading.apply_to(material, Some(&self.shading)));
            self.shading = shading;
        }
    }

    /// Makes a chunk drawable, in place of any earlier form of it. It is hidden until shown.
    pub fn realise(
        &mut self,
        id: ChunkId,
        surface: &Surface,
        grid: &ChunkGrid,
        settings: &StreamSettings,
    ) {
        let earlier = self.chunks.remove(&id).map(|chunk| chunk.slot);
        let Some(slot) =
            self.atlas.store(earlier, surface, |material| self.shading.apply_to(material, None))
        else {
            return;
        };
        let shape = grid.mesh(id, surface, settings);
        let origin = vector3(shape.origin.as_vec3());
        let arrays = mesh_arrays(shape, grid, slot);

        let mut server = RenderingServer::singleton();
        let mesh = server.mesh_create();
        server.mesh_add_surface_from_arrays(mesh, PrimitiveType::TRIANGLES, &arrays);
        server.mesh_surface_set_material(mesh, 0, self.atlas.material(slot));
        let instance = server.instance_create2(mesh, self.scenario);
        server.instance_set_visible(instance, false);
        self.chunks.insert(
            id,
            ChunkInstance { mesh, instance, slot, origin, shown_at: None, last_shown: 0 },
        );
    }

    pub fn evict(&mut self, id: ChunkId) {
        if let Some(chunk) = self.chunks.remove(&id) {
            self.atlas.release(chunk.slot);
        }
    }

    /// Shows these chunks and no others.
    pub fn show(&mut self, drawn: &[ChunkId], planet: Transform3D) {
        let mut server = RenderingServer::singleton();
        self.pass += 1;
        for id in drawn {
            let Some(chunk) = self.chunks.get_mut(id) else { continue };
            chunk.last_shown = self.pass;
            let before = chunk.shown_at.replace(planet);
            if before != Some(planet) {
                server
                    .instance_set_transform(chunk.instance, planet.translated_local(chunk.origin));
            }
            if before.is_none() {
                server.instance_set_visible(chunk.instance, true);
            }
        }
        for id in std::mem::replace(&mut self.shown, drawn.to_vec()) {
            if let Some(chunk) =
                self.chunks.get_mut(&id).filter(|chunk| chunk.last_shown != self.pass)
            {
                chunk.shown_at = None;
                server.instance_set_visible(chunk.instance, false);
            }
        }
    }
}
