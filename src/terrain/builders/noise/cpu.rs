//! The twin of `noise.wgsl`.

use glam::Vec3;

use super::tables::{COLOR_LAYERS, Tables};
use crate::noise::simplex_from;
use crate::schedule::lanes::*;
use crate::terrain::builders::cpu::GroundFunction;
use crate::terrain::builders::texels::{Ground, Texels};

/// The octaves, added up.
struct Sums<S: Simd> {
    continent: Floats<S>,
    continent_gradient: Vectors<S>,
    ridges: Floats<S>,
    ridge_gradient: Vectors<S>,
    /// The ridges' gradient without the finest octaves.
    cliff_gradient: Vectors<S>,
    dryness: Floats<S>,
}

/// 0 at `start` and 1 at `end`, linear between them and constant beyond.
#[inline(always)]
fn ramp<S: Simd>(value: Floats<S>, start: f32, end: f32) -> Floats<S> {
    ((value - start) * (1.0 / (end - start))).max(0.0).min(1.0)
}

impl Tables {
    #[inline(always)]
    fn sum_octaves<S: Simd>(&self, texels: Texels<'_, S>) -> Sums<S> {
        let simd = texels.offset.x.simd;
        let shaping = &self.shaping;
        let zero = Floats::splat(simd, 0.0);
        let flat = Vectors::splat(simd, Vec3::ZERO);
        let mut sums = Sums {
            continent: zero,
            continent_gradient: flat,
            ridges: zero,
            ridge_gradient: flat,
            cliff_gradient: flat,
            dryness: zero,
        };
        // The finest come first, or each would be rounded to the last digit of a large sum.
        for (octave, origin) in self.octaves.iter().zip(texels.origins).rev() {
            let base = origin.whole.truncate();
            let point = texels
                .offset
                .mul_add(octave.frequency, Vectors::splat(simd, origin.part.truncate()));
            let cells_per_texel = octave.frequency * texels.angle;
            let fade_length = shaping.fade_end - shaping.fade_start;
            let resolved = ((shaping.fade_end - cells_per_texel) / fade_length).clamp(0.0, 1.0);

            let (share, mean_ridge) =
                if octave.is_detail == 0 { (1.0, 0.0) } else { (resolved, shaping.mean_ridge) };
            if share == 0.0 {
                continue;
            }

            // The branches skip terms whose weight is 0. An octave that is too fine for the texels
            // adds only to the height, so the compiler drops its gradient.
            if resolved == 0.0 {
                let (value, _) = simplex_from(base, point, octave.seed);
                sums.continent = value.mul_add(octave.continent, sums.continent);
                let ridge = 1.0 - value.mul_add(value, shaping.crest).sqrt();
                sums.ridges = ridge.mul_add(ridge * octave.ridge, sums.ridges);
                continue;
            }
            let (value, gradient) = simplex_from(base, point, octave.seed);
            let gradient_scale = octave.frequency * resolved;
            sums.continent = value.mul_add(octave.continent * share, sums.continent);
            sums.continent_gradient =
                gradient.mul_add(octave.continent * gradient_scale, sums.continent_gradient);
            sums.dryness = value.mul_add(octave.dryness * resolved, sums.dryness);
            if octave.ridge == 0.0 {
                continue;
            }
            // A ridge is (1 - |value|)², with the corner of |value| rounded off.
            let rounded_abs = value.mul_add(value, shaping.crest).sqrt();
            let ridge = 1.0 - rounded_abs;
            sums.ridges =
                ridge.mul_add(ridge, -mean_ridge).mul_add(octave.ridge * share, sums.ridges);
            let ridge_slope = ridge * value / rounded_abs * (-2.0 * octave.ridge * gradient_scale);
            sums.ridge_gradient = gradient.mul_add(ridge_slope, sums.ridge_gradient);
            if octave.frequency < shaping.finest_cliff {
                sums.cliff_gradient = gradient.mul_add(ridge_slope, sums.cliff_gradient);
            }
        }
        sums.continent -= shaping.sea_level;
        sums
    }

    #[inline(always)]
    fn color<S: Simd>(
        &self,
        direction: Vectors<S>,
        sums: &Sums<S>,
        height: Floats<S>,
        cliff: Floats<S>,
    ) -> Vectors<S> {
        let simd = height.simd;
        let shaping = &self.shaping;
        let polar = direction.y * direction.y;
        let dryness = sums.dryness + shaping.equator_dryness - polar;
        let cold = polar + height * shaping.lapse_rate + sums.dryness * shaping.polar_roughness
            - cliff * shaping.snow_shedding;
        let fields = [sums.continent, height + cliff, dryness, cold];
        let land = ramp(sums.continent, 0.0, shaping.waterline);
        let mut color = Vectors::splat(simd, Vec3::ZERO);
        for layer in &COLOR_LAYERS {
            let mut opacity = ramp(fields[layer.field as usize], layer.start, layer.end);
            if layer.land_only != 0 {
                opacity *= land;
            }
            color = (Vectors::splat(simd, layer.color) - color).mul_add(opacity, color);
        }
        color
    }
}

impl GroundFunction for &Tables {
    #[inline(always)]
    fn ground<S: Simd>(&self, texels: Texels<'_, S>) -> Ground<S> {
        let shaping = &self.shaping;
        let sums = self.sum_octaves(texels);

        // The height is a plateau plus peaks. Both leave the sea with a slope of 0, so the coast has
        // no crease. Squaring the ridges sharpens the peaks and smooths the valleys.
        let inland = sums.continent.max(0.0);
        let shore = inland / (inland + shaping.shore);
        let rise = ramp(inland, 0.0, shaping.foothills);
        let smooth_rise = rise * rise * rise.mul_add(-2.0, 3.0);
        let peaks = sums.ridges * sums.ridges;
        let height = (inland * shore).mul_add(shaping.plateau, smooth_rise * peaks);

        // The chain rule, from the height's derivatives by each of the two sums.
        let by_continent = shore * (2.0 - shore) * shaping.plateau
            + rise * (1.0 - rise) * peaks * (6.0 / shaping.foothills);
        let by_ridges = smooth_rise * sums.ridges * 2.0;
        let gradient =
            sums.continent_gradient.mul_add(by_continent, sums.ridge_gradient * by_ridges);

        let steepness = sums.cliff_gradient.dot(sums.cliff_gradient).sqrt() * by_ridges;
        let color = self.color(texels.direction, &sums, height, steepness * shaping.bareness);
        Ground { height, gradient, color }
    }
}
