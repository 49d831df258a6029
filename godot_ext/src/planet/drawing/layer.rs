//! One chunk as a layer of a float texture. The reader is `baked_planet.gdshaderinc`.
//!
//! The texels are one run, wrapped into rows: the chunk's origin; then each vertex and its place on
//! the parent; then the triangle of the tile, whose texels hold the chunk's colour and normal and its
//! parent's.

use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use ovenbird::glam::{DVec3, Vec3};
use ovenbird::terrain::{ChunkGrid, ChunkMesh, Realisation, Rgba8, StreamSettings};

/// Origins are whole multiples of this many metres. The shader subtracts them as integers, which loses
/// nothing, and what is left over is small enough for f32. Twin: `BAKED_ORIGIN_STEP`.
pub const ORIGIN_STEP: f64 = 256.0;

type Texel = [f32; 4];

/// The shape of every layer of one planet.
#[derive(Clone, Copy, PartialEq)]
pub struct Layout {
    pub tile_res: u32,
    /// The index of the tile's first texel.
    pub tile_start: usize,
    /// The width is two to this power, so that the shader need not divide.
    pub width_bits: u32,
    height: usize,
}

pub struct Layer {
    pub image: Gd<Image>,
    /// The least and the greatest coordinates of its vertices, in the planet's space.
    pub bounds: [DVec3; 2],
}

impl Layout {
    pub fn new(tile_res: u32, grid: &ChunkGrid) -> Self {
        let tile_start = 1 + 2 * grid.uvs().len();
        let texels = tile_start + (tile_res * (tile_res + 1) / 2) as usize;
        let width = texels.isqrt().next_power_of_two();
        Self { tile_res, tile_start, width_bits: width.ilog2(), height: texels.div_ceil(width) }
    }

    pub fn bytes(&self) -> usize {
        (self.height << self.width_bits) * size_of::<Texel>()
    }

    pub fn pack(
        &self,
        chunk: Realisation<'_>,
        grid: &ChunkGrid,
        settings: &StreamSettings,
    ) -> Option<Layer> {
        let own = grid.mesh(chunk.id, chunk.surface, settings);
        let coarse = grid.mesh_on_parent(chunk.id, chunk.parent, settings);
        let steps = (own.origin / ORIGIN_STEP).round();
        let origin = steps * ORIGIN_STEP;
        let vertex = |mesh: &ChunkMesh, index: usize| {
            let position = mesh.origin + mesh.positions[index].as_dvec3();
            (position - origin).extend(position.length() - settings.radius).as_vec4()
        };

        let mut texels = Vec::<Texel>::with_capacity(self.height << self.width_bits);
        texels.push(steps.as_vec3().extend(0.0).into());
        let mut bounds = [Vec3::INFINITY, Vec3::NEG_INFINITY];
        for index in 0..grid.uvs().len() {
            for vertex in [vertex(&own, index), vertex(&coarse, index)] {
                bounds = [bounds[0].min(vertex.truncate()), bounds[1].max(vertex.truncate())];
                texels.push(vertex.into());
            }
        }
        let Realisation { surface, parent, .. } = chunk;
        let arrays =
            [surface.srgb_colors(), surface.normals()?, parent.srgb_colors(), parent.normals()?];
        let n = self.tile_res as usize;
        for row in 0..n {
            let [a, b, c, d] = arrays.map(|array| &array[row * n..][..n - row]);
            texels.extend((0..n - row).map(|x| [a[x], b[x], c[x], d[x]].map(as_number)));
        }
        texels.resize(self.height << self.width_bits, [0.0; 4]);

        let bytes = bytemuck::cast_slice::<_, u8>(&texels).into();
        let image = Image::create_from_data(
            1 << self.width_bits,
            self.height as i32,
            false,
            Format::RGBAF,
            &bytes,
        )?;
        Some(Layer { image, bounds: bounds.map(|corner| origin + corner.as_dvec3()) })
    }
}

/// Three bytes as one whole number, which an f32 holds exactly.
fn as_number(texel: Rgba8) -> f32 {
    (i32::from_le_bytes(texel) & 0xff_ffff) as f32
}
