// Adds the pixels of one band of the source to the leaves of the tree.
// Twin: `leaf` in src/environment/kernels/tree/moments.rs

struct LeavesParams {
    source: SourceWindow,
    floor: vec3f,
    first: u32,
    count: u32,
}

struct GridRow {
    base: vec3f,
    area: f32,
    first: vec3f,
    source: u32,
    second: vec3f,
    padding: u32,
}

struct GridColumn {
    at: vec2f,
    step: vec2f,
    source: u32,
    padding: u32,
}

@group(0) @binding(0) var<uniform> params: LeavesParams;
@group(0) @binding(2) var<storage, read> order: array<u32>;
@group(0) @binding(3) var<storage, read> cells: array<Cell>;
@group(0) @binding(4) var<storage, read> grid_rows: array<GridRow>;
@group(0) @binding(5) var<storage, read> grid_columns: array<GridColumn>;
@group(0) @binding(6) var<storage, read_write> nodes: array<Node>;

fn along_row(row: GridRow, amounts: vec2f) -> vec3f {
    return row.first * amounts.x + row.second * amounts.y;
}

// A pixel's unit direction, and the inverse of the length that it had.
fn pixel_direction(row: GridRow, column: GridColumn) -> vec4f {
    let direction = row.base + along_row(row, column.at);
    return vec4(direction, 1.0) / length(direction);
}

// Spreads everything added so far evenly along `edge`.
fn smear(edge: vec3f) {
    let weighted = edge * (element_sum(moments.energy) / 12.0);
    moments.squares += weighted * edge;
    moments.products += weighted * edge.yzx;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn leaf(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.count {
        return;
    }
    let index = order[params.first + id.x];
    let cell = cells[index];
    let start = vec2(cell.columns, cell.rows) & vec2(0xffffu);
    let end = vec2(cell.columns, cell.rows) >> vec2(16u);
    let top = grid_rows[start.y].source;
    if top >= params.source.end_row || grid_rows[end.y - 1u].source < params.source.first_row {
        return;
    }

    let middle_row = grid_rows[(start.y + end.y) / 2u];
    let middle_column = grid_columns[(start.x + end.x) / 2u];
    let middle = pixel_direction(middle_row, middle_column);
    let origin = middle.xyz;
    moments.origin = origin;
    var farthest_squared = 0.0;
    for (var y = start.y; y < end.y; y++) {
        let row = grid_rows[y];
        if !in_band(row.source) {
            continue;
        }
        for (var x = start.x; x < end.x; x++) {
            let column = grid_columns[x];
            let above_floor = max(pixel(column.source, row.source) - params.floor, vec3(0.0));
            let direction = pixel_direction(row, column);
            let offset = direction.xyz - origin;
            add_point(offset, above_floor * (row.area * direction.w * direction.w * direction.w));
            farthest_squared = max(farthest_squared, dot(offset, offset));
        }
    }

    // Each pixel is a rectangle, not a point. All take the shape of the middle one.
    let stride = along_row(middle_row, middle_column.step);
    let across = (stride - origin * dot(stride, origin)) * middle.w;
    let down = cross(origin, across) * (middle_row.area * middle.w * middle.w * middle.w / dot(across, across));
    smear(across);
    smear(down);
    moments.radius = sqrt(farthest_squared) + length(across + down) / 2.0;

    if top < params.source.first_row {
        // An earlier band had the upper part of this leaf.
        let upper = nodes[index];
        let radius = max(moments.radius, upper.reach - distance(upper.centroid, origin));
        add_node(upper);
        moments.radius = radius;
    }
    nodes[index] = finish(0u);
}
