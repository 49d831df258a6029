//! The resident chunks on the rendering server.

use std::collections::HashMap;

use godot::classes::RenderingServer;
use godot::classes::mesh::ArrayType;
use godot::classes::rendering_server::PrimitiveType;
use godot::prelude::*;
use ovenbird::terrain::{ChunkGrid, ChunkId, StreamSettings, Surface};

use super::tiles::{Slot, Tiles};
use crate::convert::{packed, vector3, vectors};
use crate::lighting::{BakedEnvironment, light_material};

/// All that the planet's materials depend on.
#[derive(Clone, PartialEq, Default)]
pub struct Look {
    pub environment: Option<Gd<BakedEnvironment>>,
    /// Changes with the environment's data.
    pub radiance: Option<Rid>,
    pub rotation: Vector3,
    pub roughness: f32,
}

impl Look {
    fn dress(&self, material: Rid) {
        light_material(material, self.environment.as_ref(), self.rotation);
        RenderingServer::singleton().material_set_param(
            material,
            "roughness",
            &self.roughness.to_variant(),
        );
    }
}

struct Piece {
    mesh: Rid,
    instance: Rid,
    slot: Slot,
    origin: Vector3,
    /// Where the planet was when this was last placed, or `None` while it is hidden.
    shown_at: Option<Transform3D>,
    shown_in: u64,
}

impl Drop for Piece {
    fn drop(&mut self) {
        [self.instance, self.mesh]
            .into_iter()
            .for_each(|rid| RenderingServer::singleton().free_rid(rid));
    }
}

pub struct Drawing {
    scenario: Rid,
    pieces: HashMap<ChunkId, Piece>,
    shown: Vec<ChunkId>,
    tiles: Tiles,
    look: Look,
    pass: u64,
}

/// Godot's front faces wind clockwise.
pub fn clockwise(triangles: &[[u32; 3]]) -> impl ExactSizeIterator<Item = u32> {
    (0..3 * triangles.len()).map(|corner| triangles[corner / 3][2 - corner % 3])
}

impl Drawing {
    pub fn new(scenario: Rid) -> Self {
        Self {
            scenario,
            pieces: HashMap::new(),
            shown: Vec::new(),
            tiles: Tiles::default(),
            look: Look::default(),
            pass: 0,
        }
    }

    /// What a chunk costs the renderer: its tile, 28 bytes a vertex and its indices.
    pub fn bytes_a_chunk(tile_res: u32, grid: &ChunkGrid) -> usize {
        8 * (tile_res as usize).pow(2) + 28 * grid.uvs().len() + 6 * grid.triangles().len()
    }

    pub fn set_look(&mut self, look: Look) {
        if look != self.look {
            self.tiles.materials().for_each(|material| look.dress(material));
            self.look = look;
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
        let earlier = self.pieces.remove(&id).map(|piece| piece.slot);
        let Some(slot) = self.tiles.store(earlier, surface, |material| self.look.dress(material))
        else {
            return;
        };
        let (shape, mut server) = (grid.mesh(id, surface, settings), RenderingServer::singleton());
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        let parts = [
            (ArrayType::VERTEX, vectors(shape.positions).to_variant()),
            (ArrayType::NORMAL, vectors(shape.directions).to_variant()),
            (
                ArrayType::TEX_UV2,
                packed(grid.uvs().iter().map(|_| Vector2::new(slot.layer as f32, 0.0)))
                    .to_variant(),
            ),
            (
                ArrayType::TEX_UV,
                packed(grid.uvs().iter().map(|uv| Vector2::new(uv.x, uv.y))).to_variant(),
            ),
            (
                ArrayType::INDEX,
                packed(clockwise(grid.triangles()).map(|index| index as i32)).to_variant(),
            ),
        ];
        parts.iter().for_each(|(kind, array)| arrays.set(kind.ord() as usize, array));

        let mesh = server.mesh_create();
        server.mesh_add_surface_from_arrays(mesh, PrimitiveType::TRIANGLES, &arrays);
        server.mesh_surface_set_material(mesh, 0, self.tiles.material(slot));
        let instance = server.instance_create2(mesh, self.scenario);
        server.instance_set_visible(instance, false);
        self.pieces.insert(
            id,
            Piece {
                mesh,
                instance,
                slot,
                origin: vector3(shape.origin.as_vec3()),
                shown_at: None,
                shown_in: 0,
            },
        );
    }

    pub fn evict(&mut self, id: ChunkId) {
        if let Some(piece) = self.pieces.remove(&id) {
            self.tiles.release(piece.slot);
        }
    }

    /// Shows these chunks and no others.
    pub fn show(&mut self, drawn: &[ChunkId], planet: Transform3D) {
        let mut server = RenderingServer::singleton();
        self.pass += 1;
        for id in drawn {
            let Some(piece) = self.pieces.get_mut(id) else { continue };
            piece.shown_in = self.pass;
            let before = piece.shown_at.replace(planet);
            if before != Some(planet) {
                server
                    .instance_set_transform(piece.instance, planet.translated_local(piece.origin));
            }
            if before.is_none() {
                server.instance_set_visible(piece.instance, true);
            }
        }
        for id in std::mem::replace(&mut self.shown, drawn.to_vec()) {
            if let Some(piece) =
                self.pieces.get_mut(&id).filter(|piece| piece.shown_in != self.pass)
            {
                piece.shown_at = None;
                server.instance_set_visible(piece.instance, false);
            }
        }
    }
}
