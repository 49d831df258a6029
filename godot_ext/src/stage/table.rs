//! The three textures from which `baked_probes.gdshaderinc` reads a world's probes and volumes.
//!
//! Their ids never change, so a material is given them once, and a probe that moves costs one upload.

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Texture2DArray};
use godot::prelude::*;
use ovenbird::glam::Vec4;
use ovenbird::probes::{ProbeVolume, Tiles};

use super::boxes::{Gathered, Placed, ProbeBox, VolumeBox};
use crate::convert::vec3;
use crate::lighting::ProbeTextures;

/// Every pixel looks at each of these, so only those nearest the camera are kept.
const MOST_PROBES: usize = 32;
/// So many of the largest fill a texture of 16,384 rows.
const MOST_VOLUMES: usize = 8;
const COLUMNS: usize = 8;
const ROWS: usize = 1 + MOST_VOLUMES + MOST_PROBES;
/// In metres. It keeps a shader's divisions finite, and is more than a position's rounding.
const SHORTEST: f32 = 0.01;

type Row = [Vec4; COLUMNS];

pub struct Table {
    texture: Gd<ImageTexture>,
    rows: Vec<Row>,
    tiles: Gd<ImageTexture>,
    /// The images that are stacked in `tiles`.
    stacked: Vec<Gd<Image>>,
    strips: Gd<Texture2DArray>,
    /// The image that each layer of `strips` holds.
    layers: Vec<Option<Gd<Image>>>,
}

impl Table {
    pub fn new() -> Self {
        let mut table = Self {
            texture: ImageTexture::new_gd(),
            rows: Vec::new(),
            tiles: ImageTexture::new_gd(),
            stacked: Vec::new(),
            strips: Texture2DArray::new_gd(),
            layers: Vec::new(),
        };
        table.texture.set_image(blank(COLUMNS as i32, ROWS as i32, Format::RGBAF).as_ref());
        table.tiles.set_image(blank(1, 1, Format::RGBAH).as_ref());
        table.make_layers(1, Vector2i::ONE);
        table
    }

    pub fn textures(&self) -> ProbeTextures {
        ProbeTextures {
            table: self.texture.get_rid(),
            tiles: self.tiles.get_rid(),
            strips: self.strips.get_rid(),
        }
    }

    pub fn update(&mut self, gathered: &Gathered, camera: Vector3) {
        let volumes = nearest(&gathered.volumes, |volume| &volume.placed, camera, MOST_VOLUMES);
        let probes = nearest(&gathered.probes, |probe| &probe.placed, camera, MOST_PROBES);
        self.stack_tiles(&volumes);
        self.fill_layers(&probes, gathered.probe_nodes);

        let mut rows = vec![[Vec4::ZERO; COLUMNS]];
        rows[0][..3].copy_from_slice(&[
            Vec4::new(volumes.len() as f32, probes.len() as f32, 0.0, 0.0),
            Vec4::new(
                ProbeVolume::LIFT,
                ProbeVolume::RETREAT,
                ProbeVolume::SOFTNESS,
                ProbeVolume::BURIED_WEIGHT,
            ),
            Vec4::new(Tiles::EDGE as f32, Tiles::ACROSS as f32, 0.0, 0.0),
        ]);
        let mut first_tile_row = 0;
        for VolumeBox { placed, grid, tiles } in volumes {
            let mut row = box_row(placed);
            row[5] = grid.counts().as_vec3().extend(first_tile_row as f32);
            row[6] = grid.step().extend(grid.step().max_element());
            row[7] += grid.position(0).extend(0.0);
            rows.push(row);
            first_tile_row += tiles.get_height() as usize / Tiles::EDGE;
        }
        for ProbeBox { placed, layer, origin_offset, is_projected } in probes {
            let index = self.layers.iter().position(|held| held.as_ref() == Some(&layer.strips));
            let mut row = box_row(&Placed { energy: placed.energy * layer.gain, ..*placed });
            let numbers =
                [index.unwrap_or(0) as u32, layer.size, layer.mip_count, layer.irradiance_size];
            row[5] = numbers.map(|number| number as f32).into();
            row[6] = vec3(*origin_offset).extend(f32::from(*is_projected));
            rows.push(row);
        }
        rows.resize(ROWS, [Vec4::ZERO; COLUMNS]);

        if rows != self.rows {
            let bytes = bytemuck::cast_slice::<_, u8>(&rows).into();
            let image =
                Image::create_from_data(COLUMNS as i32, ROWS as i32, false, Format::RGBAF, &bytes);
            self.texture.update(image.as_ref());
            self.rows = rows;
        }
    }

    fn stack_tiles(&mut self, volumes: &[&VolumeBox]) {
        let wanted: Vec<_> = volumes.iter().map(|volume| volume.tiles.clone()).collect();
        if wanted == self.stacked {
            return;
        }
        let mut bytes = PackedByteArray::new();
        wanted.iter().for_each(|tiles| bytes.extend_array(&tiles.get_data()));
        let height: i32 = wanted.iter().map(|tiles| tiles.get_height()).sum();
        let stack = match height {
            0 => blank(1, 1, Format::RGBAH),
            _ => Image::create_from_data(Tiles::WIDTH as i32, height, false, Format::RGBAH, &bytes),
        };
        self.tiles.set_image(stack.as_ref());
        self.stacked = wanted;
    }

    /// Uploads only the probes that have no layer yet, unless the texture has to grow. That is slow, so it
    /// grows at once to hold all that are `expected`.
    fn fill_layers(&mut self, probes: &[&ProbeBox], expected: usize) {
        let wanted: Vec<_> = probes.iter().map(|probe| &probe.layer.strips).collect();
        for layer in &mut self.layers {
            layer.take_if(|held| !wanted.contains(&&*held));
        }
        let size = Vector2i::new(self.strips.get_width(), self.strips.get_height());
        let needed = wanted.iter().fold(size, |most, strips| most.coord_max(strips.get_size()));
        if needed != size || wanted.len() > self.layers.len() {
            let count = wanted.len().max(expected).next_power_of_two().min(MOST_PROBES);
            self.make_layers(count, needed);
        }
        for strips in wanted {
            if !self.layers.iter().flatten().any(|held| held == strips)
                && let Some(free) = self.layers.iter().position(Option::is_none)
            {
                self.strips.update_layer(padded(strips, needed).as_ref(), free as i32);
                self.layers[free] = Some(strips.clone());
            }
        }
    }

    fn make_layers(&mut self, count: usize, size: Vector2i) {
        let blank = blank(size.x, size.y, Format::RGBE9995);
        self.strips.create_from_images(&std::iter::repeat_n(blank, count).flatten().collect());
        self.layers = vec![None; count];
    }
}

fn blank(width: i32, height: i32, format: Format) -> Option<Gd<Image>> {
    Image::create_empty(width, height, false, format)
}

/// The layers of an array are all one size.
fn padded(strips: &Gd<Image>, size: Vector2i) -> Option<Gd<Image>> {
    if strips.get_size() == size {
        return Some(strips.clone());
    }
    let mut larger = blank(size.x, size.y, strips.get_format())?;
    larger.blit_rect(strips, Rect2i::new(Vector2i::ZERO, strips.get_size()), Vector2i::ZERO);
    Some(larger)
}

/// They keep their order, so that a camera which moves among the same boxes changes nothing.
fn nearest<T>(all: &[T], placed: fn(&T) -> &Placed, camera: Vector3, most: usize) -> Vec<&T> {
    let mut ranked: Vec<_> =
        all.iter().map(|item| placed(item).distance_to(camera)).zip(0..).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.truncate(most);
    ranked.sort_by_key(|&(_, index)| index);
    ranked.into_iter().map(|(_, index): (_, usize)| &all[index]).collect()
}

/// What probes and volumes share: a bounding sphere, three axes with their half sizes, four settings,
/// and last of all a priority.
fn box_row(placed: &Placed) -> Row {
    let Placed { transform, half_size, energy, share, .. } = *placed;
    let fade_distance = placed.fade_distance.max(SHORTEST);
    // A box of half the length counts 64 times as much. The bounds keep the weights within a float's range.
    let priority = (half_size.x * half_size.y * half_size.z).powi(-2).clamp(1e-15, 1e6);
    [
        vec3(transform.origin).extend(half_size.length() + fade_distance),
        vec3(transform.basis.col_a()).extend(half_size.x),
        vec3(transform.basis.col_b()).extend(half_size.y),
        vec3(transform.basis.col_c()).extend(half_size.z),
        Vec4::new(fade_distance, share, energy.max(0.0), placed.blend_distance.max(SHORTEST)),
        Vec4::ZERO,
        Vec4::ZERO,
        Vec4::W * priority,
    ]
}
