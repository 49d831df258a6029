//! The total light of a source or a cube, from exact solid angles.

use std::f64::consts::{PI, TAU};

use ovenbird::environment::{CubeView, HdrImage, Projection};
use ovenbird::glam::{DVec3, Vec3};

fn on_cube(size: usize, colours: impl Iterator<Item = [f32; 3]>) -> DVec3 {
    let corner = |x: usize, y: usize| {
        let [u, v] = [x, y].map(|line| 2.0 * line as f64 / size as f64 - 1.0);
        (u * v).atan2((u * u + v * v + 1.0).sqrt())
    };
    let corners: Vec<_> =
        (0..(size + 1).pow(2)).map(|at| corner(at % (size + 1), at / (size + 1))).collect();
    let light = |(index, colour): (usize, [f32; 3])| {
        let at = index / size % size * (size + 1) + index % size;
        Vec3::from(colour).as_dvec3()
            * (corners[at + size + 2] - corners[at + size + 1] - corners[at + 1] + corners[at])
    };
    colours.enumerate().map(light).sum()
}

pub fn cube_energy(cube: CubeView<'_>) -> DVec3 {
    on_cube(cube.size() as usize, cube.texels().map(|[r, g, b, _]| [r, g, b]))
}

pub fn source_energy(source: &HdrImage) -> DVec3 {
    let width = source.width() as usize;
    if source.projection() == Projection::Cube {
        return on_cube(width, source.pixels().iter().copied());
    }
    let cosine = |y: usize| (y as f64 / f64::from(source.height()) * PI).cos();
    let light = |(y, row): (usize, &[[f32; 3]])| {
        let sum: DVec3 = row.iter().map(|&pixel| Vec3::from(pixel).as_dvec3()).sum();
        sum * (cosine(y) - cosine(y + 1)) * TAU / width as f64
    };
    source.pixels().chunks(width).enumerate().map(light).sum()
}
