// The bookkeeping of the instruction counter. It is put before a shader, and calls of these
// functions are then inserted into naga's form of that shader. It has no loop, so it uses none of
// the 65,535 turns that Mesa 22 allows an invocation.

struct CountTally {
    invocations: atomic<u32>,
    chain: atomic<u32>,
    work_low: atomic<u32>,
    work_high: atomic<u32>,
}

@group(1) @binding(0) var<storage, read_write> count_tally: CountTally;

// This invocation's instructions, and those that it spent at barriers waiting for slower ones.
var<private> count_work: u32;
var<private> count_waited: u32;
var<workgroup> count_slowest: atomic<u32>;

fn count_add(instructions: u32) {
    count_work += instructions;
}

fn count_before_barrier() {
    atomicMax(&count_slowest, count_work + count_waited);
}

fn count_after_barrier() {
    count_waited = atomicLoad(&count_slowest) - count_work;
    // Without this, a fast invocation could raise the maximum before a slow one has read it.
    workgroupBarrier();
}

fn count_end() {
    atomicAdd(&count_tally.invocations, 1u);
    atomicMax(&count_tally.chain, count_work + count_waited);
    let before = atomicAdd(&count_tally.work_low, count_work);
    if before + count_work < before {
        atomicAdd(&count_tally.work_high, 1u);
    }
}
