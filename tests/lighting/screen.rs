//! What a renderer shows of a chain, between its texels and between its mips.

use std::f32::consts::PI;
use std::sync::LazyLock;

use ovenbird::environment::reference::{Measure, Screen};
use ovenbird::environment::shading::read_prefiltered;
use ovenbird::environment::{HdrImage, Method, Settings, bake_payload};
use ovenbird::files::{Baked, CubeFile, Export, Target};
use ovenbird::glam::{Vec3, vec3};
use ovenbird::{RowScheduler, Serial, Threads, Unwatched};
use proptest::prelude::*;

use crate::common::energy::{cube_energy, source_energy};
use crate::common::skies::{disc, dusk, lamps, panorama};
use crate::common::{back_ends, seeded};
use crate::{colours, difference};

const ENGINES: [Target; 5] =
    [Target::Bevy, Target::Three, Target::ThreeCubeUv, Target::Babylon, Target::Filament];

static SUNLIT: LazyLock<HdrImage> = LazyLock::new(|| sunlit(vec3(0.5, 0.6, -0.3), 2000.0));

fn sunlit(sun: Vec3, radiance: f32) -> HdrImage {
    panorama(256, |direction| dusk(direction) + radiance * disc(direction, sun.normalize(), 4.0))
}

fn bake(
    target: Target,
    size: u32,
    exact: bool,
    source: &HdrImage,
    scheduler: &dyn RowScheduler,
) -> Baked {
    let export = Export {
        target,
        exact,
        settings: Settings { size, ..Settings::default() },
        ..Export::default()
    };
    export.bake(source, scheduler, &Unwatched).unwrap()
}

fn screen(target: Target) -> Screen {
    let convention = target.convention();
    let measure = Measure { rotation_degrees: convention.turn_degrees, ..Measure::default() };
    Screen::new(&measure, &SUNLIT, convention, 80, &Unwatched).unwrap()
}

#[test]
fn a_fitted_chain_is_closer_on_screen_than_an_exact_one() {
    for target in ENGINES {
        let screen = screen(target);
        let [exact, fitted] = [true, false].map(|exact| {
            screen.errors(&bake(target, 256, exact, &SUNLIT, &Threads).view()).overall.mean
        });
        assert!(fitted < 0.8 * exact && fitted < 0.05, "{target}: {fitted} against {exact}");
    }
}

#[test]
fn our_own_lookup_is_closer_than_a_trilinear_fetch() {
    let screen = screen(Target::Envm);
    let payload = bake_payload(&SUNLIT, &Settings::default(), &Threads).unwrap();
    let baked = payload.view();
    let ours = screen.errors_by(|direction, roughness| {
        read_prefiltered(baked.mips(), direction, roughness, baked.irradiance_at(direction) / PI)
    });
    let plain = screen.errors(&baked);
    assert!(
        ours.overall.mean < 0.65 * plain.overall.mean,
        "{:?} against {:?}",
        ours.overall,
        plain.overall
    );
    let [ours, plain] = [ours, plain].map(|shown| shown.by_roughness.last().unwrap().1.p99);
    assert!(ours < plain / 3.0, "at roughness 1, {ours} against {plain}");
}

#[test]
fn exact_levels_hold_the_integral_at_each_engines_own_roughness_and_texels() {
    for target in [Target::ThreeCubeUv, Target::Babylon] {
        let baked = bake(target, 64, true, &SUNLIT, &Threads);
        let measure = Measure {
            texels: 60,
            rotation_degrees: target.convention().turn_degrees,
            ..Measure::default()
        };
        let report = measure.run(&SUNLIT, &baked.view(), &Unwatched).unwrap();
        assert!(report.passes(1.0), "{target}: {report:?}");
    }
    let sizes: Vec<_> = bake(Target::ThreeCubeUv, 64, true, &SUNLIT, &Threads)
        .view()
        .mips()
        .iter()
        .map(|cube| cube.size())
        .collect();
    assert_eq!(sizes, [62, 30, 14, 14, 14, 14, 14, 14, 14]);
}

#[test]
fn faces_that_are_no_power_of_two_are_right_by_every_method_on_every_back_end() {
    // At 16 a texel covers so many pixels that mip 0 is made in two steps.
    let soft = panorama(256, |direction| dusk(direction) + direction.x * direction.x);
    let hot = panorama(1024, |direction| dusk(direction) + lamps(direction));
    for (source, size, method) in
        [(&hot, 16, Method::Tree), (&hot, 64, Method::Tree), (&soft, 32, Method::Sampled)]
    {
        let target = Target::ThreeCubeUv;
        let export = Export {
            target,
            settings: crate::sized(size, method),
            exact: true,
            ..Export::default()
        };
        let rotation_degrees = target.convention().turn_degrees;
        let measure = Measure { texels: 30, rotation_degrees, ..Measure::default() };
        for (name, scheduler) in back_ends() {
            let baked = export.bake(source, scheduler, &Unwatched).unwrap();
            let report = measure.run(source, &baked.view(), &Unwatched).unwrap();
            assert!(report.passes(1.0), "{name} at {size}: {report:?}");
        }
    }
}

#[test]
fn a_fit_leaves_a_uniform_sky_as_it_is() {
    for colour in [vec3(0.25, 1.0, 3.0), Vec3::ZERO, vec3(0.0, 1e12, 0.0)] {
        for target in ENGINES {
            for cube in bake(target, 32, false, &panorama(16, |_| colour), &Threads).view().mips() {
                let (_, most) = difference(*cube, std::iter::repeat(colour));
                assert!(most < 1e-5, "{target}, {colour}: {most}");
            }
        }
    }
}

#[test]
fn a_fit_is_the_same_on_every_back_end() {
    let expected = bake(Target::Three, 64, false, &SUNLIT, &Serial);
    assert_eq!(bake(Target::Three, 64, false, &SUNLIT, &Threads).view(), expected.view());
    for (name, scheduler) in back_ends() {
        let baked = bake(Target::Three, 64, false, &SUNLIT, scheduler);
        for (got, expected) in baked.view().mips().iter().zip(expected.view().mips()) {
            let (mean, _) = difference(*got, colours(*expected));
            assert!(mean < 1e-3, "{name}: {mean}");
        }
    }
}

#[test]
fn an_atlas_and_a_babylon_file_read_back_as_their_levels() {
    let source = panorama(64, dusk);
    for (target, size, tolerance) in [
        (Target::ThreeCubeUv, 16, 1e-3),
        (Target::ThreeCubeUv, 128, 1e-3),
        (Target::Babylon, 32, 0.02),
    ] {
        let baked = bake(target, size, false, &source, &Threads);
        let file = CubeFile::from_bytes(&baked.encode().unwrap()[0].to_bytes().unwrap()).unwrap();
        assert!(file.levels.len() >= baked.view().mips().len());
        for (got, expected) in file.levels.iter().zip(baked.view().mips()) {
            let (mean, _) = difference(got.view(), colours(*expected));
            assert!(mean < tolerance, "{target} at {size}: {mean}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_fit_keeps_the_light_and_digs_no_black_ring(
        sun in prop::array::uniform3(0.1f32..1.0), is_below: bool, stops in 0..20, target in prop::sample::select(&ENGINES[..]),
    ) {
        let source = sunlit(Vec3::from(sun) * if is_below { -1.0 } else { 1.0 }, 2f32.powi(stops));
        let [exact, fitted] = [true, false].map(|exact| bake(target, 64, exact, &source, &Threads));
        let light = source_energy(&source);
        for (fitted, exact) in fitted.view().mips().iter().zip(exact.view().mips()) {
            let off = ((cube_energy(*fitted) - light) / light).abs().max_element();
            prop_assert!(off < 0.005, "{off} at {}", fitted.size());
            prop_assert!(colours(*fitted).zip(colours(*exact)).all(|(fitted, exact)| fitted.cmpge(exact * 0.09).all()));
        }
    }
}
