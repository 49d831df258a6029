use ovenbird::glam::DVec3;
use ovenbird::terrain::*;
use ovenbird::{RunError, Threads, Unwatched};

use crate::builders::bake;
use crate::common::gpu;
use crate::{chunk, degrees_off, triangle, true_normal};

const FLAT: &str = "fn height(dir: vec3f) -> f32 { return 0.0; }\n";

#[test]
fn heights_colours_and_normals_follow_the_code_and_its_parameters() {
    let Some(gpu) = gpu() else { return };
    // Its names are also the kernel's own.
    let code = "\u{feff}@id(7) override tile: f32 = 9.0;\r\noverride params: f32;\r\nconst WORKGROUP_SIZE = 0.5;\r\n
        fn ground(x: f32) -> f32 { return x * params; }
        fn height(dir: vec3f) -> f32 { return ground(dir.x) + tile * dir.y; }
        fn color(dir: vec3f, h: f32) -> vec4f { return vec4(WORKGROUP_SIZE, 2.0, -1.0, 0.0); } // no newline";
    let wgsl = WgslBuilder::new(code).unwrap();
    assert_eq!(wgsl.parameters().collect::<Vec<_>>(), [("tile", Some(9.0)), ("params", None)]);
    let builder =
        wgsl.with_parameter("tile", 0.25).unwrap().with_parameter("params", -0.5).unwrap().into();
    let ids = [0, 5, 12, 20].map(|depth| chunk(depth, 2));
    let slope = DVec3::new(-0.5, 0.25, 0.0);
    for (id, surface) in ids.iter().zip(bake(&builder, &ids, 33, gpu)) {
        for (texel, d) in triangle(id.corners(), 33) {
            assert!((f64::from(surface.heights()[texel]) - slope.dot(d)).abs() < 1e-6);
            assert!(
                degrees_off(
                    surface.normals().unwrap()[texel],
                    true_normal(d, slope.dot(d), slope, 1.0)
                ) < 0.6
            );
            assert_eq!(surface.colors()[texel], [128, 255, 0, 255]);
        }
    }
}

#[test]
fn nan_becomes_level_white_ground() {
    let Some(gpu) = gpu() else { return };
    let wgsl = WgslBuilder::new(
        "fn height(dir: vec3f) -> f32 { return bitcast<f32>(bitcast<u32>(dir.x) | 0x7fc00000u); }",
    )
    .unwrap();
    let surface = bake(&wgsl.into(), &[chunk(9, 0)], 8, gpu).remove(0);
    assert_eq!((surface.heights(), surface.colors()), (&[0.0; 64][..], &[[255; 4]; 64][..]));
    assert_eq!(surface.replaced(), 64);
    assert!(degrees_off(surface.normals().unwrap()[0], chunk(9, 0).corners().centre()) < 0.6);
}

#[test]
fn only_the_heights_that_are_not_finite_are_counted() {
    let Some(gpu) = gpu() else { return };
    let code = "fn height(dir: vec3f) -> f32 { return 0.5 / max(dir.x, 0.0); }";
    let ids: Vec<_> = ChunkId::all_at(0).collect();
    for surface in bake(&WgslBuilder::new(code).unwrap().into(), &ids, 8, gpu) {
        assert!(surface.heights().iter().all(|height| height.is_finite()));
        let zeroed = surface.heights().iter().filter(|&&height| height == 0.0).count();
        assert_eq!(surface.replaced(), zeroed);
    }
}

#[test]
fn long_loops_give_right_results_or_an_error() {
    let Some(gpu) = gpu() else { return };
    // Every turn counts, but no compiler can know that.
    let counting = "override edge: f32;
        fn share(dir: vec3f) -> f32 {
            var turns = 0.0;
            for (var i = 0.0; i < edge; i += 1.0) {
                for (var j = 0.0; j < edge; j += 1.0) { turns += step(sin(dir.x * i + j), 2.0); }
            }
            return turns / (edge * edge);
        }";
    let in_height = "fn height(dir: vec3f) -> f32 { return share(dir); }";
    let in_color = "fn height(dir: vec3f) -> f32 { return 1.0; }
        fn color(dir: vec3f, height: f32) -> vec3f { return vec3(share(dir)); }";
    // At 150, one call of `height` is within Mesa's limit and five are not.
    for (code, edge) in
        [(in_height, 100.0), (in_height, 150.0), (in_height, 300.0), (in_color, 300.0)]
    {
        let wgsl = WgslBuilder::new(&format!("{counting}{code}")).unwrap();
        let builder = wgsl.with_parameter("edge", edge).unwrap().into();
        let corners = chunk(9, 0).corners();
        match bake_chunks(&builder, &[corners], 8, gpu, &Unwatched) {
            Ok(surfaces) => {
                assert!(surfaces[0].heights().iter().all(|height| (height - 1.0).abs() < 1e-6));
                assert_eq!(surfaces[0].colors(), [[255; 4]; 64]);
                assert!(degrees_off(surfaces[0].normals().unwrap()[0], corners.centre()) < 0.6);
            }
            Err(error) => assert!(error == TerrainError::LoopsCutShort && edge > 100.0, "{error}"),
        }
    }
}

#[test]
fn an_error_points_at_the_users_own_line() {
    let cases = [
        (
            "// one\n\nfn height(dir: vec3f) -> f32 {\n    return dri.x;\n}".to_owned(),
            Some(4),
            "dri",
        ),
        (
            "fn height(dir: vec3f) -> f32 {\n    let a = 2.0;\n    return dir * a;\n}".to_owned(),
            Some(3),
            "",
        ),
        ("\nfn height(dir: vec2f) -> f32 { return 0.0; }".to_owned(), Some(2), "dir: vec3f"),
        (format!("{FLAT}fn color(dir: vec3f) -> vec3f {{ return dir; }}"), Some(2), "height: f32"),
        (format!("{FLAT}@group(0) @binding(9) var<uniform> u: f32;"), Some(2), "override"),
        (format!("{FLAT}override count: u32 = 1;"), Some(2), "f32"),
        (format!("{FLAT}/* never closed"), Some(2), ""),
        (format!("{FLAT}@compute @workgroup_size(1) fn main() {{}}"), None, "entry point"),
        (format!("{FLAT}fn normalize(x: f32) -> f32 {{ return x; }}"), None, "rename"),
        (String::new(), None, "fn height"),
    ];
    for (code, line, words) in cases {
        let error = WgslBuilder::new(&code).unwrap_err();
        assert!(
            error.position.map(|(line, _)| line) == line && error.message.contains(words),
            "{code}: {error}"
        );
        assert_eq!(error.to_string().lines().count(), 1);
    }
}

#[test]
fn parameters_are_checked_and_the_cpu_says_that_it_cannot() {
    let wgsl = || WgslBuilder::new(&format!("{FLAT}override gain: f32;")).unwrap();
    assert!(wgsl().with_parameter("gian", 1.0).unwrap_err().message.contains("[\"gain\"]"));
    assert!(wgsl().with_parameter("gain", f32::NAN).is_err());
    assert!(Builder::from(wgsl()).check().unwrap_err().to_string().contains("no default"));
    let builder = wgsl().with_parameter("gain", 1.0).unwrap().into();
    assert_eq!(
        bake_chunks(&builder, &[chunk(0, 0).corners()], 8, &Threads, &Unwatched),
        Err(RunError::NeedsGpu.into())
    );
}
