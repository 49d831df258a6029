//! Small shaders whose counts can be worked out on paper.

use super::counter::{Counter, DispatchCount};
use super::weights::{BARRIER, BRANCH, MEMORY_ACCESS, SPECIAL, UNIFORM_ACCESS};
use crate::gpu::driver::Commands;
use crate::gpu::{Dispatch, test_gpu};

/// What every shader here starts with: `results[0] = value;`.
const START: u32 = UNIFORM_ACCESS + MEMORY_ACCESS;
/// One turn of `spin`: the comparison, its branch, the increment and the jump back.
const TURN: u32 = 2 + 2 * BRANCH;
/// The last comparison of `spin`, and its branch.
const SPIN_EXIT: u32 = 1 + BRANCH;

/// Runs `body` in workgroups of 64, with `lane` as the index in each.
fn count(declarations: &str, body: &str, workgroups: usize) -> Option<DispatchCount> {
    let counter = Counter::new(&test_gpu()?);
    let gpu = counter.gpu();
    let wgsl = format!(
        "@group(0) @binding(0) var<uniform> value: f32;
        @group(0) @binding(1) var<storage, read_write> results: array<f32>;
        override LANES: u32;
        {declarations}
        fn spin(turns: u32) {{ for (var turn = 0u; turn < turns; turn++) {{}} }}
        @compute @workgroup_size(LANES) fn main(@builtin(local_invocation_index) lane: u32) {{
            let x = value;
            results[0] = x;
            {body}
        }}"
    );
    let pipeline = gpu.compile("test", &wgsl, &[("LANES", 64.0)]).unwrap();
    let results = gpu.storage::<f32>("results", 1);
    let resources = [results.as_entire_binding()];
    let dispatch = gpu.bind_pipeline("test", &pipeline, &2f32, resources, 64 * workgroups);
    let mut commands = Commands::new(gpu);
    Dispatch::record_all(&[dispatch], &mut commands.encoder);
    commands.submit().wait().unwrap();
    Some(counter.take().unwrap().remove(0))
}

#[test]
fn arithmetic_is_weighted_by_its_components() {
    for (body, instructions) in [
        ("", 0),
        ("let a = vec3(x) * x + x;", 6),
        ("let a = mat3x3(vec3(x), vec3(x), vec3(x)) * vec3(x);", 9),
        ("let a = sqrt(vec2(x)).x / x;", 3 * SPECIAL + 1),
        ("if LANES * 2u > 100u { let a = x + f32(LANES / 3u); }", 1),
    ] {
        let Some(count) = count("", body, 3) else { return };
        let each = u64::from(START + instructions);
        assert_eq!((count.invocations, count.chain, count.work), (192, each, 192 * each), "{body}");
    }
}

#[test]
fn the_chain_is_the_slowest_invocation_even_if_it_returns_early() {
    let Some(count) = count("", "if lane == 5u { spin(100u); return; } spin(1u);", 1) else {
        return;
    };
    let shared = START + 1 + BRANCH + SPIN_EXIT;
    assert_eq!(count.invocations, 64);
    assert_eq!(count.chain, u64::from(shared + 100 * TURN));
    assert_eq!(count.work, u64::from(64 * shared + (100 + 63) * TURN));
}

#[test]
fn a_barrier_joins_the_chains_of_a_workgroup() {
    let declarations = "var<workgroup> flags: array<u32, LANES>; fn join() { workgroupBarrier(); }";
    let body = |between| format!("spin(lane); {between} spin(63u - lane);");
    let Some(apart) = count(declarations, &body(""), 2) else { return };
    let joined = count(declarations, &body("join();"), 2).unwrap();
    assert_eq!(joined.chain - apart.chain, u64::from(63 * TURN + BARRIER));
    assert_eq!(joined.work - apart.work, u64::from(128 * BARRIER));
    let loaded = count(declarations, &body("let a = workgroupUniformLoad(&flags[0]);"), 2).unwrap();
    assert_eq!(loaded.chain - apart.chain, u64::from(63 * TURN) + (loaded.work - apart.work) / 128);
}

#[test]
fn long_loops_run_to_their_end_and_the_total_passes_32_bits() {
    // Just within Mesa 22's budget. The product is counted, though the driver drops it.
    let body = "let m = mat4x4(vec4(x), vec4(x), vec4(x), vec4(x));
        for (var turn = 0u; turn < 65000u; turn++) { let a = m * m * m * m * m; }";
    let Some(count) = count("", body, 5) else { return };
    let each = u64::from(START + 65_000 * (TURN + 4 * 64) + SPIN_EXIT);
    assert_eq!((count.chain, count.work), (each, 320 * each));
    assert!(count.work > u64::from(u32::MAX));
}
