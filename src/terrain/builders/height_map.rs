//! Terrain from a map of a globe: the twin of `height_map.wgsl`.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec3};

use super::differences::{Heights, LEAST_STEP};
use super::kernel::{Ground, Program, Terrain};
use crate::RunError;
use crate::gpu::{Job, Resident, Shader, TABLE_EDGE, shader, shared_struct};
use crate::lanes::*;
use crate::terrain::error::check_range;
use crate::terrain::surface::color_bytes;
use crate::terrain::{Rgba8, TerrainError};

pub(crate) const HEIGHT_MAP: Shader = shader!("height_map", uses ["angle", "chunk", "surface", "differences"], overrides [
    &[("LEAST_STEP", LEAST_STEP as f64), ("TABLE_EDGE", TABLE_EDGE as f64)]
]);

const LARGEST: (u32, u32) = (32_768, 16_384);

/// An equirectangular grid, seen from outside: column `0.5 - atan2(z, x) / 2π`, north at the top.
#[derive(Clone)]
struct Map<T> {
    size: UVec2,
    pixels: Vec<T>,
}

impl<T> std::fmt::Debug for Map<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} x {}", self.size.x, self.size.y)
    }
}

impl<T: Copy> Map<T> {
    fn new(width: u32, height: u32, pixels: Vec<T>) -> Result<Self, TerrainError> {
        HeightMap::check_size(width, height)?;
        if pixels.len() != width as usize * height as usize {
            return Err(TerrainError::PixelCount { got: pixels.len(), width, height });
        }
        Ok(Self { size: UVec2::new(width, height), pixels })
    }

    /// The pixel at or before each direction, and how far past it the direction is.
    #[inline(always)]
    fn locate<S: Simd>(&self, Vectors { x, y, z }: Vectors<S>) -> ([Ints<S>; 2], [Floats<S>; 2]) {
        let size = self.size.as_vec2();
        let column = angle_of(z, x).mul_add(-size.x / TAU, size.x / 2.0 - 0.5);
        let row = angle_of(x.mul_add(x, z * z).sqrt(), y).mul_add(size.y / PI, -0.5);
        (
            [column.floor().to_int(), row.floor().to_int()],
            [column - column.floor(), row - row.floor()],
        )
    }

    /// The index of a pixel up to two outside the map. Past a pole lies the other side of the globe.
    #[inline(always)]
    fn index<S: Simd>(&self, column: Ints<S>, row: Ints<S>) -> Ints<S> {
        let [width, height] = self.size.as_ivec2().to_array();
        let folded = row.max(-1 - row).min(2 * height - 1 - row);
        let column = folded.simd_eq(row).select(column, column + width / 2);
        let column = column
            .simd_lt(0)
            .select(column + width, column.simd_ge(width).select(column - width, column));
        folded * width + column
    }
}

/// Linear colours for a [`HeightMap`], laid out as it is, at any size.
#[derive(Debug, Clone)]
pub struct ColorMap(Map<Rgba8>);

impl ColorMap {
    /// Linear colours, row by row from the north. Alpha is ignored.
    pub fn new(width: u32, height: u32, colors: Vec<Rgba8>) -> Result<Self, TerrainError> {
        Map::new(width, height, colors).map(Self)
    }

    /// The same from linear colours that run from 0 to 1.
    pub fn from_floats(
        width: u32,
        height: u32,
        colors: impl IntoIterator<Item = [f32; 3]>,
    ) -> Result<Self, TerrainError> {
        Self::new(width, height, colors.into_iter().map(color_bytes).collect())
    }
}

/// Heights on an equirectangular map of the globe, sampled bicubically.
///
/// The map is seen from outside: a direction is in column `0.5 - atan2(z, x) / 2π` of its width, and
/// north, +Y, is at the top.
#[derive(Debug)]
pub struct HeightMap {
    heights: Map<f32>,
    colors: ColorMap,
    height_scale: f32,
    replaced: usize,
    on_device: Resident<[wgpu::TextureView; 2]>,
}

shared_struct! {
    pub(crate) struct Maps {
        atan_series: [f32; 8],
        heights_size: UVec2,
        colors_size: UVec2,
        least_step: f32,
        padding_a: u32,
        padding_b: u32,
        padding_c: u32,
    }
}

impl HeightMap {
    /// The height scale that makes a map from 0 to 1 look like a planet.
    pub const NORMALISED_SCALE: f32 = 0.03;

    /// A white map of h itself, row by row from the north, with a height scale of 1. Heights that are
    /// not finite become 0.
    pub fn new(width: u32, height: u32, mut heights: Vec<f32>) -> Result<Self, TerrainError> {
        let replaced = heights
            .iter_mut()
            .filter(|height| !height.is_finite())
            .map(|height| *height = 0.0)
            .count();
        let white = ColorMap::new(4, 2, vec![[255; 4]; 8])?;
        Ok(Self {
            heights: Map::new(width, height, heights)?,
            colors: white,
            height_scale: 1.0,
            replaced,
            on_device: Resident::default(),
        })
    }

    /// The same for heights from 0 to 1, with [`NORMALISED_SCALE`](Self::NORMALISED_SCALE).
    pub fn normalised(width: u32, height: u32, heights: Vec<f32>) -> Result<Self, TerrainError> {
        Ok(Self { height_scale: Self::NORMALISED_SCALE, ..Self::new(width, height, heights)? })
    }

    /// Colours the map, bilinearly.
    pub fn with_colors(self, colors: ColorMap) -> Self {
        Self { colors, on_device: Resident::default(), ..self }
    }

    /// How many heights were not finite.
    pub fn replaced(&self) -> usize {
        self.replaced
    }

    /// Refuses a size outside 4 x 2 to 32768 x 16384, before its pixels are allocated.
    pub fn check_size(width: u32, height: u32) -> Result<(), TerrainError> {
        check_range("the map's width", width, 4.0, LARGEST.0.into())?;
        check_range("the map's height", height, 2.0, LARGEST.1.into())
    }

    pub(super) fn height_scale(&self) -> f32 {
        self.height_scale
    }

    /// A quarter of a pixel: closer, the rounding of a column would show.
    fn least_step(&self) -> f32 {
        TAU / self.heights.size.x as f32 / 4.0
    }

    pub(super) fn program(&self, job: &Job<'_>) -> Result<Program, RunError> {
        let (heights, colors) = (&self.heights, &self.colors.0);
        let textures = self.on_device.get(job.gpu(), |gpu| {
            Ok([
                gpu.table("height map", bytemuck::cast_slice(&heights.pixels))?,
                gpu.table("colour map", colors.pixels.as_flattened())?,
            ])
        })?;
        let maps = Maps {
            atan_series: ATAN_SERIES,
            heights_size: heights.size,
            colors_size: colors.size,
            least_step: self.least_step(),
            ..bytemuck::Zeroable::zeroed()
        };
        Ok(Program {
            pipeline: job.gpu().pipeline(&HEIGHT_MAP)?,
            buffers: vec![job.gpu().upload("maps", &[maps])],
            textures: textures.into(),
        })
    }

    #[inline(always)]
    fn color<S: Simd>(&self, direction: Vectors<S>) -> Vectors<S> {
        let (simd, map) = (direction.x.simd, &self.colors.0);
        let ([column, row], [across, down]) = map.locate(direction);
        let mut color = Vectors::splat(simd, Vec3::ZERO);
        for (j, row_weight) in [(0, 1.0 - down), (1, down)] {
            for (i, weight) in [(0, 1.0 - across), (1, across)] {
                let index = map.index(column + i, row + j);
                let bits = Ints::from_fn(simd, |lane| {
                    i32::from_le_bytes(map.pixels[index[lane] as usize])
                });
                let pixel = Vectors::new(
                    (bits & 255).to_float(),
                    (bits >> 8 & 255).to_float(),
                    (bits >> 16 & 255).to_float(),
                );
                color = pixel.mul_add(weight * row_weight * (1.0 / 255.0), color);
            }
        }
        color
    }
}

#[inline(always)]
fn catmull_rom<S: Simd>(t: Floats<S>) -> [Floats<S>; 4] {
    let (s, ts) = (1.0 - t, t * (1.0 - t));
    [
        ts * s * -0.5,
        ts.mul_add(t.mul_add(-1.5, 1.0), s),
        ts.mul_add(s.mul_add(-1.5, 1.0), t),
        ts * t * -0.5,
    ]
}

impl Heights for HeightMap {
    #[inline(always)]
    fn height<S: Simd>(&self, direction: Vectors<S>) -> Floats<S> {
        let (simd, map) = (direction.x.simd, &self.heights);
        let ([column, row], [across, down]) = map.locate(direction);
        let mut height = Floats::splat(simd, 0.0);
        for (j, row_weight) in (-1..).zip(catmull_rom(down)) {
            for (i, weight) in (-1..).zip(catmull_rom(across)) {
                let index = map.index(column + i, row + j);
                height = Floats::from_fn(simd, |lane| map.pixels[index[lane] as usize])
                    .mul_add(weight * row_weight, height);
            }
        }
        height
    }
}

impl Terrain for HeightMap {
    #[inline(always)]
    fn ground<S: Simd>(&self, direction: Vectors<S>, texel_angle: f32) -> Ground<S> {
        let gradient = self.gradient(direction, texel_angle.max(self.least_step()));
        Ground { height: self.height(direction), gradient, color: self.color(direction) }
    }
}
