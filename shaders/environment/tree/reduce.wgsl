// Merges the children of the tree's nodes of one height.
// Twin: `reduce` in src/environment/kernels/tree/moments.rs

struct ReduceParams {
    first: u32,
    count: u32,
}

@group(0) @binding(0) var<uniform> params: ReduceParams;
@group(0) @binding(1) var<storage, read> order: array<u32>;
@group(0) @binding(2) var<storage, read> cells: array<Cell>;
@group(0) @binding(3) var<storage, read_write> nodes: array<Node>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn reduce(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let index = order[params.first + id.x];
    let children = child_indices(cells[index].children);
    var weighted = vec4(0.0);
    for (var child = children.x; child < children.y; child++) {
        weighted += vec4(nodes[child].centroid, 1.0) * element_sum(nodes[child].energy);
    }
    moments.origin = weighted.xyz / max(weighted.w, NO_ENERGY);
    for (var child = children.x; child < children.y; child++) {
        add_node(nodes[child]);
    }
    nodes[index] = finish(cells[index].children);
}
