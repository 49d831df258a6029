//! The ground in any direction, whether or not a chunk is there.

use glam::{DVec2, DVec3, Vec3};

use super::builders::bake::bake_sites;
use super::builders::retouch::retouch;
use super::builders::site::Site;
use super::checks::unit_direction;
use super::edits::PlacedEdits;
use super::packing::unpack_srgb;
use super::{Builder, Edits, StreamSettings, Surface, TerrainError, unpack_normal};
use crate::{RowScheduler, Watcher};

/// The directions baked at once, which bounds the memory of their one-texel surfaces.
const BATCH_LEN: usize = 4096;

/// The texel that "full detail" stands for, in metres. It is half the smallest edit's radius, times the
/// four by which an edit may be smaller than a texel.
const FINEST_TEXEL: f64 = 0.002;

/// The ground in one direction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GroundPoint {
    /// In metres above the planet's radius.
    pub elevation: f64,
    /// A unit vector in the planet's space.
    pub normal: Vec3,
    /// Linear.
    pub color: Vec3,
}

impl GroundPoint {
    /// The ground at a point of a surface, which must have its normals.
    pub(super) fn on(surface: &Surface, uv: DVec2, radius: f64, height_scale: f32) -> Self {
        Self::blending(surface, &surface.blend_at(uv), radius, height_scale)
    }

    fn blending(
        surface: &Surface,
        texels: &[(usize, f32)],
        radius: f64,
        height_scale: f32,
    ) -> Self {
        let normals = surface.normals().unwrap_or_default();
        let mut point = Self { elevation: 0.0, normal: Vec3::ZERO, color: Vec3::ZERO };
        // Heights are measured from the first, since the weights add up to 1 only roughly.
        let base = surface.heights[texels[0].0];
        let mut rise = 0.0;
        for &(texel, weight) in texels {
            rise += (surface.heights[texel] - base) * weight;
            point.normal += unpack_normal(normals[texel]) * weight;
            point.color += unpack_srgb(surface.srgb_colors[texel]) * weight;
        }
        let height = f64::from(base) + f64::from(rise);
        Self {
            elevation: radius * (height * f64::from(height_scale)).max(-1.0),
            normal: point.normal.normalize_or_zero(),
            color: point.color.clamp(Vec3::ZERO, Vec3::ONE),
        }
    }

    /// Applies edits to ground that was worked out without them, such as by a script.
    pub fn edited(self, direction: DVec3, edits: &Edits, settings: &StreamSettings) -> Self {
        let StreamSettings { radius, height_scale, .. } = *settings;
        let edits = PlacedEdits { edits: edits.clone(), radius };
        let site = Site::of_point(direction, (FINEST_TEXEL / radius) as f32, &edits, height_scale);
        if site.brushes.is_empty() || height_scale == 0.0 {
            return self;
        }
        let height = (self.elevation / radius / f64::from(height_scale)) as f32;
        let surface =
            retouch(&Surface::of_point(height, self.color, self.normal), &site, height_scale);
        Self::blending(&surface, &[(0, 1.0)], radius, height_scale)
    }
}

/// Makes each a unit vector, or names the first that cannot be one.
pub fn unit_directions(
    directions: impl IntoIterator<Item = DVec3>,
) -> Result<Vec<DVec3>, TerrainError> {
    directions.into_iter().map(|direction| unit_direction("a direction", direction)).collect()
}

/// A builder's ground at full detail, edits included, on a planet of this radius. The directions may
/// have any length.
pub fn sample_ground(
    builder: &Builder,
    directions: &[DVec3],
    radius: f64,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<Vec<GroundPoint>, TerrainError> {
    super::checks::check_radius(radius)?;
    let height_scale = builder.height_scale();
    let texel_angle = (FINEST_TEXEL / radius) as f32;
    let site = |direction| Site::of_point(direction, texel_angle, &builder.edits, height_scale);
    let mut points = Vec::with_capacity(directions.len());
    for batch in directions.chunks(BATCH_LEN) {
        let sites: Vec<_> = unit_directions(batch.iter().copied())?.into_iter().map(site).collect();
        let progress = points.len() as f32 / directions.len() as f32;
        let surfaces = bake_sites(builder, &sites, 1, scheduler, &|_| watcher.advanced(progress))?;
        let point = |surface| GroundPoint::blending(surface, &[(0, 1.0)], radius, height_scale);
        points.extend(surfaces.iter().map(point));
    }
    Ok(points)
}
