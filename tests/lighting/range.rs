//! Light that a format, or nine harmonics, can hardly hold.

use ovenbird::environment::*;
use ovenbird::files::*;
use ovenbird::glam::{DVec3, Vec3, Vec4, vec3};
use ovenbird::{Threads, Unwatched};
use proptest::prelude::*;

use crate::common::energy::cube_energy;
use crate::common::seeded;
use crate::common::skies::{cube, disc, panorama};
use crate::exports::{export, files};

fn any_direction() -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-1f32..1.0).prop_map(|xyz| Vec3::from(xyz).normalize_or(Vec3::X))
}

fn direction_of_light(cube: CubeView<'_>) -> Vec3 {
    let [_, y, z, x, ..] = Harmonics::of_irradiance(cube, Vec3::ONE).0;
    vec3(x.x, y.x, z.x).normalize()
}

#[test]
fn a_sun_of_600_000_keeps_its_light_in_every_format() {
    for sun in [vec3(0.3, 0.6, 0.74), Vec3::ONE, Vec3::Y].map(Vec3::normalize) {
        let source =
            panorama(1024, |at| vec3(0.3, 0.5, 0.9) + vec3(6e5, 5e5, 4e5) * disc(at, sun, 1.2));
        let mip0 = |format| {
            files(Export { format: Some(format), ..export(Target::Ktx2, 256) }, &source)
                .remove(0)
                .levels
                .remove(0)
        };
        let exact = mip0(TexelFormat::Rgba32f);
        assert!(exact.view().brightest() > 3e5);
        for format in [TexelFormat::Rgba16f, TexelFormat::Rgb9e5, TexelFormat::Bc6h] {
            let stored = mip0(format);
            let kept = cube_energy(stored.view()) / cube_energy(exact.view());
            assert!(
                (kept.element_sum() / 3.0 - 1.0).abs() < 0.01,
                "{format} keeps {kept} at {sun}"
            );
            assert!(kept.max_element() - kept.min_element() < 0.02, "{format} tints it by {kept}");
            let turn = direction_of_light(stored.view()).distance(direction_of_light(exact.view()));
            assert!(turn < 0.002, "{format} turns it by {turn}");
        }
    }
}

#[test]
fn a_sky_too_dim_for_its_format_is_refused() {
    let bake = |level: f32, format| {
        let export = Export { format: Some(format), ..export(Target::Ktx2, 16) };
        export.bake(&cube(4, |_| Vec3::splat(level)), &Threads, &Unwatched).map(drop)
    };
    assert!(
        bake(1e-8, TexelFormat::Rgba16f)
            .unwrap_err()
            .to_string()
            .contains("rgba16f holds little below 6e-6")
    );
    assert_eq!(
        [
            bake(1e-8, TexelFormat::Rgba32f),
            bake(0.0, TexelFormat::Rgba16f),
            bake(1e-5, TexelFormat::Rgb9e5)
        ],
        [Ok(()), Ok(()), Ok(())]
    );
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn spreading_keeps_the_energy_of_any_lights(lights in prop::collection::vec((0..6 * 24 * 24usize, prop::array::uniform3(0f32..20.0)), 1..30)) {
        let mut lit = Cube::new(24);
        lights.into_iter().for_each(|(index, colour)| lit.texels_mut()[index] = Vec3::from(colour).extend(1.0).into());
        let spread = lit.view().spread_within(1.0).to_cube();
        prop_assert!(spread.texels().iter().all(|&texel| Vec4::from(texel).clamp(Vec4::ZERO, Vec4::ONE) == texel.into()));
        prop_assert!((cube_energy(spread.view()) / cube_energy(lit.view())).abs_diff_eq(DVec3::ONE, 1e-4));
    }

    #[test]
    fn windowed_harmonics_are_never_negative_and_keep_their_mean(
        suns in prop::collection::vec((any_direction(), prop::array::uniform3(0f32..9.0)), 1..3),
        sky in 0f32..0.3,
    ) {
        let mut light = Harmonics::of_lights(suns.into_iter().map(|(at, colour)| (at, colour.into())));
        light.0[0] += sky;
        let windowed = light.windowed();
        prop_assert!((0..6 * 50 * 50).all(|index| windowed.diffuse(texel_direction(50, index)).min_element() >= 0.0));
        prop_assert_eq!(windowed.0[0], light.0[0]);
        prop_assert!(windowed.0[1].length() >= 0.85 * light.0[1].length());
    }
}
