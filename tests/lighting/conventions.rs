//! Bakes under a renderer's own curve, orientation and diffuse scale.

use ovenbird::environment::reference::Measure;
use ovenbird::environment::*;
use ovenbird::glam::vec3;
use ovenbird::{Threads, Unwatched};

use crate::common::skies::{dusk, panorama};
use crate::sized;

const OTHER: Convention = Convention {
    curve: RoughnessCurve::Quadratic,
    turn_degrees: 0.0,
    lookup: vec3(-1.0, 1.0, 1.0),
    diffuse: Diffuse::Radiance,
};

fn bake(source: &HdrImage, convention: Convention) -> Payload {
    bake_payload(source, &Settings { convention, ..sized(128, Method::Tree) }, &Threads).unwrap()
}

#[test]
fn a_stored_bake_reads_itself_by_its_own_convention() {
    let source = panorama(256, |d| dusk(d) + vec3(2.0, 0.0, 0.0) * d.x.max(0.0));
    let plain = bake(&source, Convention::ENVM);
    let stored = bake(&source, OTHER).to_vec();
    let other = deserialise(&stored).unwrap();
    assert_eq!((plain.view().convention(), other.convention()), (Convention::ENVM, OTHER));
    for direction in [vec3(1.0, 0.3, 0.2), vec3(-0.7, 0.5, 0.4), vec3(0.3, -0.6, -1.0)] {
        let ratio = other.irradiance_at(direction) / plain.view().irradiance_at(direction);
        assert!((ratio - 1.0).abs().max_element() < 5e-3, "{ratio}");
        // Read by the wrong curve, 0.4 would be 0.23 or 0.64.
        let ratio = other.prefiltered(direction, 0.4) / plain.view().prefiltered(direction, 0.4);
        assert!((ratio - 1.0).abs().max_element() < 0.03, "{ratio}");
    }
    let report =
        Measure { texels: 100, ..Measure::default() }.run(&source, &other, &Unwatched).unwrap();
    assert!(report.passes(1.0), "{report:#?}");
}

#[test]
fn a_uniform_sky_gives_its_radiance_under_the_radiance_convention() {
    let baked = bake(&panorama(64, |_| vec3(1.0, 2.0, 3.0)), OTHER);
    let texel = baked.view().irradiance().sample(vec3(0.2, 1.0, 0.3));
    assert!(texel.abs_diff_eq(vec3(1.0, 2.0, 3.0), 1e-5), "{texel}");
}

#[test]
fn a_lookup_that_is_not_a_mirror_is_refused() {
    let settings = Settings {
        convention: Convention { lookup: vec3(2.0, 1.0, 1.0), ..OTHER },
        ..Settings::default()
    };
    assert!(matches!(settings.check(), Err(EnvError::Lookup { .. })));
}

#[cfg(feature = "files")]
#[test]
fn an_engines_convention_gives_the_diffuse_cube_that_its_files_hold() {
    let baked =
        bake(&panorama(64, |_| vec3(1.0, 2.0, 3.0)), ovenbird::files::Target::Bevy.convention());
    assert!(
        baked
            .view()
            .irradiance()
            .sample(vec3(0.2, 1.0, 0.3))
            .abs_diff_eq(vec3(1.0, 2.0, 3.0), 1e-5)
    );
}

#[cfg(feature = "files")]
#[test]
fn a_stored_bake_is_described_by_its_own_curve() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("other.envm");
    std::fs::write(&path, &*bake(&panorama(64, dusk), OTHER)).unwrap();
    let levels = ovenbird::files::describe(&path).unwrap().levels;
    // Mip 1 of 5 is a quarter of the way down the chain.
    assert!((levels[2].roughness.unwrap() - (1.0 - 0.75f32.sqrt())).abs() < 1e-6);
}
