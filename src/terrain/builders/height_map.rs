//! Terrain from a map of a globe: the twin of `height_map.wgsl`.

use std::f32::consts::TAU;

use rayon::prelude::*;

use super::ColorMap;
use super::color_map::{ROOT_BITS, WHITE_ROOT};
use super::differences::{Heights, LEAST_STEP};
use super::grid::{Grid, Location, check_size, filled_size};
use super::kernel::{Ground, Program, Terrain};
use super::pyramid::Pyramid;
use super::reduce::Pixel;
use super::voids::{fill_voids, is_void};
use crate::RunError;
use crate::gpu::{Job, Resident, Shader, TABLE_EDGE, shader, shared_struct};
use crate::schedule::lanes::*;
use crate::terrain::TerrainError;
use crate::terrain::error::check_range;

pub(crate) const HEIGHT_MAP: Shader = shader!("terrain/height_map", uses ["common/angle", "terrain/chunk", "terrain/surface", "terrain/differences"], overrides [&[
    ("LEAST_STEP", LEAST_STEP as f64),
    ("TABLE_EDGE", TABLE_EDGE as f64),
    ("ROOT_BITS", ROOT_BITS as f64),
    ("WHITE_ROOT", WHITE_ROOT as f64),
]]);

/// Heights on an equirectangular map of the globe, filtered to a texel's size and sampled bicubically.
///
/// The map is seen from outside: a direction is in column `0.5 - atan2(z, x) / 2π` of its width, and
/// north, +Y, is at the top.
#[derive(Debug)]
pub struct HeightMap {
    heights: Pyramid,
    colors: ColorMap,
    height_range: [f32; 2],
    height_scale: f32,
    /// The scale follows from a radius that the caller gave, so it is no guess to be checked.
    has_radius: bool,
    replaced: usize,
    on_device: Resident<[wgpu::TextureView; 2]>,
}

shared_struct! {
    pub(crate) struct Maps {
        atan_series: [f32; 8],
        least_step: f32,
        padding_a: u32,
        padding_b: u32,
        padding_c: u32,
    }
}

impl HeightMap {
    /// The height scale that makes a map from 0 to 1 look like a planet.
    pub const NORMALISED_SCALE: f32 = 0.03;

    /// A white map of h itself, row by row from the north, with a height scale of 1.
    ///
    /// [Voids](Self::is_void) are filled from their rims. Smaller copies are made for coarse chunks, on
    /// rayon's current pool, and take a third more memory.
    pub fn new(width: u32, height: u32, mut heights: Vec<f32>) -> Result<Self, TerrainError> {
        let size = filled_size(width, height, heights.len())?;
        let replaced = fill_voids(size, &mut heights);
        let height_range = range_of(&heights);
        Ok(Self {
            heights: Pyramid::new::<Height>(size, bytemuck::cast_vec(heights))?,
            colors: ColorMap::new(4, 2, vec![[255; 4]; 8])?,
            height_range,
            height_scale: 1.0,
            has_radius: false,
            replaced,
            on_device: Resident::default(),
        })
    }

    /// The same for heights from 0 to 1, with [`NORMALISED_SCALE`](Self::NORMALISED_SCALE).
    pub fn normalised(width: u32, height: u32, heights: Vec<f32>) -> Result<Self, TerrainError> {
        Ok(Self { height_scale: Self::NORMALISED_SCALE, ..Self::new(width, height, heights)? })
    }

    /// Says that the heights are metres, on a planet of this radius in metres. They stay as they are,
    /// and the height scale becomes 1 / `radius`.
    pub fn with_radius(self, radius: f64) -> Result<Self, TerrainError> {
        Self::check_radius(radius)?;
        Ok(Self { height_scale: radius.recip() as f32, has_radius: true, ..self })
    }

    /// Colours the map, bilinearly.
    pub fn with_colors(self, colors: ColorMap) -> Self {
        Self { colors, on_device: Resident::default(), ..self }
    }

    /// Whether a value stands for missing data: it is not finite, or is beyond ±10⁹.
    pub fn is_void(height: f32) -> bool {
        is_void(height)
    }

    /// How many voids were filled.
    pub fn replaced(&self) -> usize {
        self.replaced
    }

    /// The lowest and the highest height.
    pub fn height_range(&self) -> [f32; 2] {
        self.height_range
    }

    /// Refuses a size outside 4 x 2 to 32768 x 16384, before its pixels are allocated.
    pub fn check_size(width: u32, height: u32) -> Result<(), TerrainError> {
        check_size(width, height)
    }

    /// Refuses a radius outside 10⁻³ to 10¹².
    pub fn check_radius(radius: f64) -> Result<(), TerrainError> {
        check_range("radius", radius, 1e-3, 1e12)
    }

    /// Refuses a height scale at which the ground reaches the centre, or rises more than a radius. It
    /// is for a scale that nobody chose; one that was chosen may make any shape.
    pub fn check_default_scale(&self, height_scale: f32) -> Result<(), TerrainError> {
        let [lowest, highest] = self.height_range;
        if lowest * height_scale <= -1.0 || highest * height_scale > 1.0 {
            return Err(TerrainError::NoPlanet { lowest, highest, height_scale });
        }
        Ok(())
    }

    pub(super) fn height_scale(&self) -> f32 {
        self.height_scale
    }

    pub(super) fn has_radius(&self) -> bool {
        self.has_radius
    }

    /// A quarter of a pixel: closer, the rounding of a column would show.
    fn least_step(&self) -> f32 {
        TAU / self.heights.size().x as f32 / 4.0
    }

    pub(super) fn program(&self, job: &Job<'_>) -> Result<Program, RunError> {
        let colors = &self.colors.0;
        let textures = self.on_device.get(job.gpu(), |gpu| {
            Ok([
                gpu.table("height map", self.heights.bytes())?,
                gpu.table("colour map", colors.bytes())?,
            ])
        })?;
        let maps = Maps {
            atan_series: ATAN_SERIES,
            least_step: self.least_step(),
            ..bytemuck::Zeroable::zeroed()
        };
        Ok(Program {
            pipeline: job.gpu().pipeline(&HEIGHT_MAP)?,
            buffers: vec![
                job.gpu().upload("maps", &[maps]),
                job.gpu().upload("height levels", self.heights.levels()),
                job.gpu().upload("colour levels", colors.levels()),
            ],
            textures: textures.into(),
        })
    }
}

fn range_of(heights: &[f32]) -> [f32; 2] {
    // Large enough that a thread's share outweighs handing it over.
    const PART: usize = 1 << 16;
    let none = [f32::INFINITY, f32::NEG_INFINITY];
    let join = |a: [f32; 2], b: [f32; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let of_part = |part: &[f32]| part.iter().map(|&height| [height; 2]).fold(none, join);
    heights.par_chunks(PART).map(of_part).reduce(|| none, join)
}

struct Height;

impl Pixel for Height {
    const CHANNELS: u32 = 1;
    const REACH: f32 = 2.0;

    /// Catmull-Rom. Its second moment is 0, so it neither lowers a smooth hill nor fills a smooth
    /// valley, and chunks of two depths meet.
    fn kernel(distance: f32) -> f32 {
        if distance < 1.0 {
            1.0 + distance * distance * (1.5 * distance - 2.5)
        } else {
            -0.5 * (distance - 1.0) * (2.0 - distance).powi(2)
        }
    }

    #[inline(always)]
    fn unpack(word: u32, _channel: u32) -> f32 {
        f32::from_bits(word)
    }

    #[inline(always)]
    fn pack(value: f32, _channel: u32) -> u32 {
        value.to_bits()
    }
}

/// The weights of the four pixels around a point that is `t` past the second.
#[inline(always)]
fn catmull_rom<S: Simd>(t: Floats<S>) -> [Floats<S>; 4] {
    let s = 1.0 - t;
    let ts = t * s;
    [
        ts * s * -0.5,
        ts.mul_add(t.mul_add(-1.5, 1.0), s),
        ts.mul_add(s.mul_add(-1.5, 1.0), t),
        ts * t * -0.5,
    ]
}

impl Heights for Grid<'_> {
    #[inline(always)]
    fn height<S: Simd>(&self, direction: Vectors<S>) -> Floats<S> {
        let Location { column, row, across, down } = self.locate(direction);
        let mut height = Floats::splat(direction.x.simd, 0.0);
        for (j, row_weight) in (-1..).zip(catmull_rom(down)) {
            for (i, weight) in (-1..).zip(catmull_rom(across)) {
                let pixel: Floats<S> = self.pixel(column + i, row + j).bitcast();
                height = pixel.mul_add(weight * row_weight, height);
            }
        }
        height
    }
}

impl Terrain for HeightMap {
    #[inline(always)]
    fn ground<S: Simd>(&self, direction: Vectors<S>, texel_angle: f32) -> Ground<S> {
        let level = self.heights.level_for(texel_angle);
        Ground {
            height: level.height(direction),
            gradient: level.gradient(direction, texel_angle.max(self.least_step())),
            color: self.colors.color(direction, texel_angle),
        }
    }
}
