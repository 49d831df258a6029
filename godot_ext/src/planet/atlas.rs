//! Chunks' colours and normals on the renderer, as layers of texture arrays.
//!
//! Each array is a page, with one material that all its chunks share.

use godot::classes::image::Format;
use godot::classes::rendering_server::TextureLayeredType;
use godot::classes::{Image, RenderingServer};
use godot::prelude::*;
use ovenbird::terrain::Surface;

use crate::shaders;

/// Small enough that making a page does not show as a hitch.
const PAGE_BYTES: usize = 512 << 10;
/// The most layers that every renderer is sure to allow in an array.
const MOST_LAYERS: usize = 256;

#[derive(Clone, Copy)]
pub struct Slot {
    page: usize,
    pub layer: usize,
}

struct Page {
    texture: Rid,
    material: Rid,
}

#[derive(Default)]
pub struct TileAtlas {
    pages: Vec<Page>,
    free: Vec<Slot>,
}

impl TileAtlas {
    /// Uploads a surface into `slot`, or else into a free one. If that takes a new page,
    /// `set_up_material` is given its material.
    pub fn store(
        &mut self,
        slot: Option<Slot>,
        surface: &Surface,
        set_up_material: impl FnOnce(Rid),
    ) -> Option<Slot> {
        let mut server = RenderingServer::singleton();
        let edge = surface.tile_res() as i32;
        // A layer has the colours in its upper half and the normals in its lower.
        let bytes = [surface.srgb_colors(), surface.normals()?].concat();
        let image = Image::create_from_data(
            edge,
            2 * edge,
            false,
            Format::RGBA8,
            &bytes.as_flattened().into(),
        )?;
        if slot.is_none() && self.free.is_empty() {
            let layers = (PAGE_BYTES / size_of_val(&bytes[..])).clamp(1, MOST_LAYERS);
            let texture = server.texture_2d_layered_create(
                &(0..layers).map(|_| image.clone()).collect(),
                TextureLayeredType::LAYERED_2D_ARRAY,
            );
            let material = server.material_create();
            server.material_set_shader(material, shaders::rid(shaders::PLANET));
            server.material_set_param(material, "tiles", &texture.to_variant());
            set_up_material(material);
            self.free.extend((0..layers).rev().map(|layer| Slot { page: self.pages.len(), layer }));
            self.pages.push(Page { texture, material });
            // Every layer of a new page holds this image already.
            return self.free.pop();
        }
        let slot = slot.or_else(|| self.free.pop())?;
        // The headless renderer has no textures.
        if self.pages[slot.page].texture.is_valid() {
            server.texture_2d_update(self.pages[slot.page].texture, &image, slot.layer as i32);
        }
        Some(slot)
    }

    pub fn release(&mut self, slot: Slot) {
        self.free.push(slot);
    }

    pub fn material(&self, slot: Slot) -> Rid {
        self.pages[slot.page].material
    }

    pub fn materials(&self) -> impl Iterator<Item = Rid> {
        self.pages.iter().map(|page| page.material)
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        [self.material, self.texture]
            .into_iter()
            .filter(|rid| rid.is_valid())
            .for_each(|rid| RenderingServer::singleton().free_rid(rid));
    }
}
