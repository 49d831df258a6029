//! A scene of boxes, ray-cast as a renderer would draw it: backs are not drawn.

use ovenbird::environment::texel_direction;
use ovenbird::glam::{Mat3, Vec3};
use ovenbird::probes::{Capture, ProbeGrid, ProbeVolume};
use ovenbird::{Threads, Unwatched};

#[derive(Clone, Copy)]
pub struct Block {
    pub low: Vec3,
    pub high: Vec3,
    pub glow: f32,
    pub albedo: f32,
}

#[derive(Clone)]
pub struct Scene {
    pub blocks: Vec<Block>,
    pub sky: f32,
    /// From the volume's space to that of the blocks.
    pub turn: Mat3,
    pub draws_backs: bool,
}

impl Scene {
    /// A closed room of this inner size. Its last wall is the one towards +X.
    pub fn room(size: Vec3, albedo: f32) -> Self {
        let outer = size / 2.0 + 0.2;
        let wall = |(axis, side): (usize, f32)| {
            let mut low = -outer;
            let mut high = outer;
            if side > 0.0 {
                low[axis] = size[axis] / 2.0;
            } else {
                high[axis] = -size[axis] / 2.0;
            }
            Block { low, high, glow: 0.0, albedo }
        };
        let walls = [(2, -1.0), (2, 1.0), (1, -1.0), (1, 1.0), (0, -1.0), (0, 1.0)].map(wall);
        Self { blocks: walls.into(), sky: 10.0, turn: Mat3::IDENTITY, draws_backs: false }
    }

    fn cast(&self, from: Vec3, direction: Vec3) -> Option<(f32, Block)> {
        let hit = |block: &Block| {
            let [a, b] = [block.low, block.high].map(|corner| (corner - from) / direction);
            let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
            if enters > leaves || leaves < 0.0 {
                None
            } else if enters > 0.0 {
                Some((enters, *block))
            } else {
                self.draws_backs.then_some((leaves, Block { glow: 0.0, ..*block }))
            }
        };
        self.blocks.iter().filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub fn capture(&self, from: Vec3) -> Capture {
        let size = Capture::SIZE as usize;
        let pixel = |index: usize| {
            let direction = texel_direction(Capture::SIZE, index);
            let hit = self.cast(self.turn * from, self.turn * direction);
            let lit = match hit {
                Some((distance, _)) if index / size % 2 == 1 => {
                    1.0 / (distance * direction.abs().max_element())
                }
                None if index / size % 2 == 1 => 0.0,
                Some((_, block)) => block.glow,
                None => self.sky,
            };
            ([lit; 3], [hit.map_or(0.0, |(_, block)| block.albedo); 3])
        };
        let (lit, albedo): (Vec<_>, Vec<_>) = (0..6 * size * size).map(pixel).unzip();
        Capture::new(&lit, Some(&albedo)).unwrap()
    }

    pub fn update(&self, volume: ProbeVolume, probes: Vec<usize>, bounces: u32) -> ProbeVolume {
        let grid = volume.grid();
        let captures: Vec<_> =
            probes.into_iter().map(|probe| (probe, self.capture(grid.position(probe)))).collect();
        volume.update(&captures, bounces, &Threads, &Unwatched).unwrap()
    }

    pub fn bake(&self, size: Vec3, spacing: f32, bounces: u32) -> ProbeVolume {
        let grid = ProbeGrid::new(size, spacing).unwrap();
        self.update(ProbeVolume::dark(grid), (0..grid.count()).collect(), bounces)
    }
}
