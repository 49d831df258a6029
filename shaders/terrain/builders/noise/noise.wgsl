// Seeded continents and ridges.
// Twin: src/terrain/builders/noise/cpu.rs. The structs are explained and filled in tables.rs beside it.

struct Shaping {
    sea_level: f32,
    fade_start: f32,
    fade_end: f32,
    shore: f32,
    foothills: f32,
    plateau: f32,
    crest: f32,
    mean_ridge: f32,
    waterline: f32,
    equator_dryness: f32,
    lapse_rate: f32,
    polar_roughness: f32,
    bareness: f32,
    snow_shedding: f32,
    finest_cliff: f32,
}

struct Octave {
    frequency: f32,
    is_detail: u32,
    continent: f32,
    ridge: f32,
    dryness: f32,
    seed: u32,
}

struct ColorLayer {
    color: vec3f,
    field: u32,
    start: f32,
    end: f32,
    land_only: u32,
    padding: u32,
}

@group(0) @binding(4) var<storage, read> shaping: Shaping;
@group(0) @binding(5) var<storage, read> octaves: array<Octave>;
@group(0) @binding(6) var<storage, read> color_layers: array<ColorLayer>;
// For each chunk, one for each octave.
@group(0) @binding(7) var<storage, read> origins: array<Origin>;

// The octaves, added up.
struct Sums {
    continent: f32,
    continent_gradient: vec3f,
    ridges: f32,
    ridge_gradient: vec3f,
    // The ridges' gradient without the finest octaves.
    cliff_gradient: vec3f,
    dryness: f32,
}

// 0 at `start` and 1 at `end`, linear between them and constant beyond.
fn ramp(value: f32, start: f32, end: f32) -> f32 {
    return saturate((value - start) / (end - start));
}

fn sum_octaves(texel: Texel) -> Sums {
    // Loaded once, outside the loop.
    let shape = shaping;
    var sums = Sums();
    // The finest come first, or each would be rounded to the last digit of a large sum.
    for (var left = arrayLength(&octaves); left > 0u; left--) {
        let i = left - 1u;
        let octave = octaves[i];
        let cells_per_texel = octave.frequency * texel.angle;
        let resolved = ramp(cells_per_texel, shape.fade_end, shape.fade_start);
        let share = select(1.0, resolved, octave.is_detail != 0u);
        // All texels of a chunk skip the same octaves.
        if share == 0.0 {
            continue;
        }
        let origin = origins[texel.chunk * arrayLength(&octaves) + i];
        let noise = simplex_from(origin.whole.xyz, texel.offset * octave.frequency + origin.part.xyz, octave.seed);
        let gradient = noise.gradient * (octave.frequency * resolved);
        sums.continent += noise.value * (octave.continent * share);
        sums.continent_gradient += gradient * octave.continent;
        sums.dryness += noise.value * octave.dryness * resolved;

        // A ridge is (1 - |value|)², with the corner of |value| rounded off.
        let rounded_abs = sqrt(noise.value * noise.value + shape.crest);
        let ridge = 1.0 - rounded_abs;
        sums.ridges += (ridge * ridge - select(0.0, shape.mean_ridge, octave.is_detail != 0u)) * (octave.ridge * share);
        let ridge_gradient = gradient * (-2.0 * noise.value / rounded_abs * (ridge * octave.ridge));
        sums.ridge_gradient += ridge_gradient;
        sums.cliff_gradient += select(vec3(0.0), ridge_gradient, octave.frequency < shape.finest_cliff);
    }
    sums.continent -= shape.sea_level;
    return sums;
}

fn color(direction: vec3f, sums: Sums, height: f32, cliff: f32) -> vec3f {
    let polar = direction.y * direction.y;
    let dryness = sums.dryness + shaping.equator_dryness - polar;
    let cold = polar + height * shaping.lapse_rate + sums.dryness * shaping.polar_roughness
        - cliff * shaping.snow_shedding;
    let fields = vec4(sums.continent, height + cliff, dryness, cold);
    let land = ramp(sums.continent, 0.0, shaping.waterline);
    var blended = vec3(0.0);
    for (var i = 0u; i < arrayLength(&color_layers); i++) {
        let layer = color_layers[i];
        let opacity = ramp(fields[layer.field], layer.start, layer.end) * select(1.0, land, layer.land_only != 0u);
        blended = mix(blended, layer.color, opacity);
    }
    return blended;
}

fn ground(texel: Texel) -> Ground {
    let sums = sum_octaves(texel);

    // The height is a plateau plus peaks. Both leave the sea with a slope of 0, so the coast has
    // no crease. Squaring the ridges sharpens the peaks and smooths the valleys.
    let inland = max(sums.continent, 0.0);
    let shore = inland / (inland + shaping.shore);
    let rise = ramp(inland, 0.0, shaping.foothills);
    let smooth_rise = rise * rise * (3.0 - 2.0 * rise);
    let peaks = sums.ridges * sums.ridges;
    let height = inland * shore * shaping.plateau + smooth_rise * peaks;

    // The chain rule, from the height's derivatives by each of the two sums.
    let by_continent = shore * (2.0 - shore) * shaping.plateau
        + rise * (1.0 - rise) * peaks * (6.0 / shaping.foothills);
    let by_ridges = smooth_rise * sums.ridges * 2.0;
    let gradient = sums.continent_gradient * by_continent + sums.ridge_gradient * by_ridges;

    let steepness = length(sums.cliff_gradient) * by_ridges;
    return Ground(height, gradient, color(texel.direction, sums, height, steepness * shaping.bareness));
}
