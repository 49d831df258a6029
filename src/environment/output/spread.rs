//! Fitting a cube into a format's range without losing its light.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::cube::CubeView;
use super::rows::CubeRows;
use crate::environment::geometry::faces::{
    FACES, Texel, texel_direction, texel_solid_angle, texel_towards,
};

/// Large enough that a thread's share of the search outweighs handing it over.
const PART_BYTES: usize = 1 << 18;

impl<'a> CubeView<'a> {
    /// The largest value in any channel, alpha aside.
    pub fn brightest(&self) -> f32 {
        self.bytes.par_chunks(PART_BYTES).map(brightest_of).reduce(|| 0.0, f32::max)
    }

    /// The cube with no channel above `limit`. What a light has beyond that fills the texels nearest to its
    /// centre, so it keeps its energy, its hue and its direction. Light is lost only if the cube is full.
    pub fn spread_within(&self, limit: f32) -> CubeRows<'a> {
        let edge = self.size as usize;
        let row_bytes = edge * size_of::<Texel>();
        let rows = self.bytes.par_chunks(row_bytes).with_min_len(PART_BYTES.div_ceil(row_bytes));
        let bright_rows: Vec<_> = rows.positions(|row| brightest_of(row) > limit).collect();
        let mut flood = Flood {
            cube: CubeRows::from(*self),
            limit,
            is_reached: vec![false; self.texels().len()],
            excess: DVec3::ZERO,
        };
        for index in bright_rows.into_iter().flat_map(|row| row * edge..(row + 1) * edge) {
            if flood.colour(index).max_element() > limit {
                flood.spread_from(index);
            }
        }
        flood.cube
    }
}

fn brightest_of(bytes: &[u8]) -> f32 {
    let texels = bytes.as_chunks::<{ size_of::<Texel>() }>().0.iter();
    let brighter = |most: Vec4, &texel| most.max(Vec4::from_array(bytemuck::cast(texel)));
    texels.fold(Vec4::ZERO, brighter).truncate().max_element()
}

struct Flood<'a> {
    cube: CubeRows<'a>,
    limit: f32,
    /// The texels that are full, or are on the present light's border. Each is filled only once, so the
    /// time grows no faster than the cube.
    is_reached: Vec<bool>,
    /// Light that has yet to find room: radiance times solid angle.
    excess: DVec3,
}

impl Flood<'_> {
    fn spread_from(&mut self, first: usize) {
        // All of the light is cut first, since its centre must be known before it grows.
        let mut centre = DVec3::ZERO;
        let mut border = Vec::new();
        let mut due = vec![first];
        self.is_reached[first] = true;
        while let Some(index) = due.pop() {
            if self.colour(index).max_element() > self.limit {
                centre += self.direction(index).as_dvec3() * self.cut(index);
                due.extend(self.new_neighbours(index));
            } else {
                border.push(index);
            }
        }
        let centre = centre.normalize_or_zero().as_vec3();

        let size = self.cube.size();
        // Positive floats sort as their bits do.
        let by_distance = |index| {
            Reverse((texel_direction(size, index).distance_squared(centre).to_bits(), index))
        };
        let mut border: BinaryHeap<_> = border.into_iter().map(by_distance).collect();
        while self.excess != DVec3::ZERO
            && let Some(Reverse((_, index))) = border.pop()
        {
            self.cut(index);
            self.fill(index);
            border.extend(self.new_neighbours(index).map(by_distance));
        }
        border.into_iter().for_each(|Reverse((_, index))| self.is_reached[index] = false);
    }

    /// Takes what a texel has beyond the limit. Returns how much that was.
    fn cut(&mut self, index: usize) -> f64 {
        let colour = self.colour(index);
        let kept = colour * (self.limit / colour.max_element()).min(1.0);
        let taken = (colour - kept).as_dvec3() * self.solid_angle(index);
        self.excess += taken;
        self.set_colour(index, kept);
        taken.element_sum()
    }

    /// Gives a texel as much of the excess as it has room for.
    fn fill(&mut self, index: usize) {
        let colour = self.colour(index);
        let all = self.excess / self.solid_angle(index);
        let room = (self.limit - colour).as_dvec3();
        let share = DVec3::select(all.cmpgt(room), room / all, DVec3::ONE).min_element();
        self.set_colour(index, colour + (all * share).as_vec3());
        self.excess *= 1.0 - share;
    }

    /// Those of the four texels beside one that were not reached before, across the edges of faces too.
    fn new_neighbours(&mut self, index: usize) -> impl Iterator<Item = usize> {
        let size = self.cube.size();
        let edge = size as usize;
        let place = Vec2::new((index % edge) as f32, (index / edge % edge) as f32) + 0.5;
        let beside = move |step: Vec2| {
            let on_face = (place + step) * 2.0 / size as f32 - 1.0;
            texel_towards(FACES[index / (edge * edge)] * on_face.extend(1.0), size)
        };
        let neighbours = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(beside);
        neighbours
            .into_iter()
            .filter(|&other| !std::mem::replace(&mut self.is_reached[other], true))
    }

    fn colour(&self, index: usize) -> Vec3 {
        Vec4::from(self.cube.texel(index)).truncate()
    }

    fn set_colour(&mut self, index: usize, colour: Vec3) {
        self.cube.set_texel(index, colour.min(Vec3::splat(self.limit)).extend(1.0).to_array());
    }

    fn direction(&self, index: usize) -> Vec3 {
        texel_direction(self.cube.size(), index)
    }

    fn solid_angle(&self, index: usize) -> f64 {
        texel_solid_angle(self.cube.size(), index).into()
    }
}
