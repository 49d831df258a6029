//! The resident chunks on the rendering server.

mod batch;
mod layer;
mod page;
mod shading;

use std::collections::BTreeSet;

pub use batch::{Appearance, Batch};
use godot::classes::ShaderMaterial;
use godot::prelude::*;
pub use layer::Layout;
use layer::ORIGIN_STEP;
use ovenbird::glam::DVec3;
use ovenbird::terrain::{ChunkGrid, ChunkId, Realisation, StreamSettings, Streamer};
use page::{Page, grid_mesh};
use rustc_hash::FxHashMap;
use shading::MaterialCopy;
pub use shading::Shading;

use super::space::Space;
use crate::error::Problem;
use crate::server::{Owned, set_uniform};
use crate::shaders;

/// The origin that chunks are drawn from goes no further than this many steps from the planet's
/// centre, so that the shader's integers cannot overflow.
const FARTHEST_ORIGIN: f64 = (1 << 30) as f64;

/// A chunk's place among the pages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    page: usize,
    layer: usize,
}

struct Resident {
    slot: Slot,
    bounds: [DVec3; 2],
}

pub struct Drawing {
    pages: Vec<Page>,
    mesh: Owned,
    scenario: Rid,
    layout: Layout,
    chunks: FxHashMap<ChunkId, Resident>,
    /// The first is used first, which keeps the chunks on few pages.
    free: BTreeSet<Slot>,
    shading: Shading,
    material: MaterialCopy,
    default_material: Option<Gd<ShaderMaterial>>,
    /// The point of the planet that chunks are drawn from, in steps. It is near the world's origin.
    origin: DVec3,
}

impl Drawing {
    pub fn new(scenario: Rid, tile_res: u32, grid: &ChunkGrid) -> Self {
        Self {
            pages: Vec::new(),
            mesh: grid_mesh(grid),
            scenario,
            layout: Layout::new(tile_res, grid),
            chunks: FxHashMap::default(),
            free: BTreeSet::new(),
            shading: Shading::default(),
            material: MaterialCopy::default(),
            default_material: try_load(&shaders::folder().path_join(shaders::GROUND)).ok(),
            origin: DVec3::ZERO,
        }
    }

    pub fn set_shading(&mut self, shading: Shading) {
        if shading != self.shading {
            for page in &self.pages {
                shading.apply_to(page.material.0, Some(&self.shading));
            }
            self.shading = shading;
        }
    }

    /// A material that cannot draw a planet is an error, and the default one takes its place.
    pub fn set_material(&mut self, material: Option<&Gd<ShaderMaterial>>) -> Result<(), Problem> {
        let copies: Vec<_> = self.pages.iter().map(|page| page.material.0).collect();
        let outcome = material.map(|material| self.material.follow(material, &copies));
        if let (None | Some(Err(_)), Some(default)) = (&outcome, &self.default_material) {
            self.material.follow(default, &copies)?;
        }
        outcome.unwrap_or(Ok(()))
    }

    /// Makes a chunk drawable, in place of any earlier form of it.
    pub fn realise(&mut self, chunk: Realisation<'_>, grid: &ChunkGrid, settings: &StreamSettings) {
        let Some(layer) = self.layout.pack(chunk, grid, settings) else { return };
        let earlier = self.chunks.get(&chunk.id).map(|resident| resident.slot);
        let slot = earlier.or_else(|| self.free.pop_first()).unwrap_or_else(|| {
            let page = Page::new(&layer.image, &self.layout, self.mesh.0, self.scenario);
            self.add_page(page)
        });
        self.pages[slot.page].store(slot.layer, &layer.image);
        self.chunks.insert(chunk.id, Resident { slot, bounds: layer.bounds });
    }

    pub fn evict(&mut self, id: ChunkId) {
        self.free.extend(self.chunks.remove(&id).map(|resident| resident.slot));
    }

    /// Takes the chunks that the streamer has drawn, for the next [`place`](Self::place).
    pub fn list(&mut self, streamer: &Streamer) {
        self.pages.iter_mut().for_each(Page::begin_list);
        for (&id, &morph) in streamer.drawn().iter().zip(streamer.morphs()) {
            if let Some(&Resident { slot, bounds }) = self.chunks.get(&id) {
                self.pages[slot.page].list(slot.layer, id, morph, bounds);
            }
        }
    }

    pub fn place(&mut self, space: &Space, appearance: Appearance) {
        let nearest = space.to_planet(Vector3::ZERO) / ORIGIN_STEP;
        let nearest = nearest.clamp(DVec3::splat(-FARTHEST_ORIGIN), DVec3::splat(FARTHEST_ORIGIN));
        // A drift of under a step is let be, so that a planet which moves slowly seldom changes it.
        if (nearest - self.origin).abs().max_element() > 1.0 {
            self.origin = nearest.round();
            self.pages.iter().for_each(|page| self.give_origin(page));
        }
        let origin = self.origin * ORIGIN_STEP;
        let frame = space.frame_at(origin);
        self.pages.iter_mut().for_each(|page| page.show(origin, frame, appearance));
    }

    /// Returns the page's first slot, and frees the others.
    fn add_page(&mut self, page: Page) -> Slot {
        self.material.apply_to(page.material.0);
        self.shading.apply_to(page.material.0, None);
        self.give_origin(&page);
        let index = self.pages.len();
        self.pages.push(page);
        self.free
            .extend((1..Page::capacity(&self.layout)).map(|layer| Slot { page: index, layer }));
        Slot { page: index, layer: 0 }
    }

    fn give_origin(&self, page: &Page) {
        let steps = Vector3i::from_array(self.origin.as_ivec3().to_array());
        set_uniform(page.material.0, "baked_origin", steps);
    }
}
