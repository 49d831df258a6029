// Seeded continents and ridges.
// Twin, with the tables: src/terrain/builders/noise.rs

struct Shaping {
    sea_level: f32,
    shore: f32,
    foothills: f32,
    plateau: f32,
    crest: f32,
    lapse: f32,
    polar_roughness: f32,
    bareness: f32,
    finest_crag: f32,
}

struct Octave {
    shift: vec3f,
    frequency: f32,
    continent: f32,
    ridge: f32,
    moisture: f32,
    seed: u32,
}

struct Coat {
    color: vec3f,
    field: u32,
    start: f32,
    end: f32,
    land_only: f32,
    padding: u32,
}

@group(0) @binding(3) var<storage, read> shaping: Shaping;
@group(0) @binding(4) var<storage, read> octaves: array<Octave>;
@group(0) @binding(5) var<storage, read> coats: array<Coat>;

fn ramp(value: f32, start: f32, end: f32) -> f32 {
    return saturate((value - start) / (end - start));
}

fn ground(direction: vec3f, texel_angle: f32) -> Ground {
    let shape = shaping;
    // Each is a gradient, and in w the value.
    var continent = vec4(0.0, 0.0, 0.0, -shape.sea_level);
    var ridges = vec4(0.0);
    var crag_gradient = vec3(0.0);
    var dryness = 0.0;
    for (var i = 0u; i < arrayLength(&octaves); i++) {
        let octave = octaves[i];
        let noise = simplex(direction * octave.frequency + octave.shift, octave.seed);
        // An octave fades out between eight texels a cell and two.
        let resolved = saturate((0.5 - octave.frequency * texel_angle) / 0.375);
        let fold = sqrt(noise.w * noise.w + shape.crest);
        let gradient = noise.xyz * (octave.frequency * resolved);
        continent += vec4(gradient, noise.w) * octave.continent;
        ridges += vec4(gradient * (-2.0 * noise.w / fold), 1.0 - fold) * ((1.0 - fold) * octave.ridge);
        crag_gradient = select(crag_gradient, ridges.xyz, octave.frequency < shape.finest_crag);
        dryness += noise.w * octave.moisture * resolved;
    }

    // Both ramps leave the sea with a slope of 0.
    let inland = max(continent.w, 0.0);
    let shore = inland / (inland + shape.shore);
    let rise = ramp(inland, 0.0, shape.foothills);
    let mask = rise * rise * (3.0 - 2.0 * rise);
    // Squaring sharpens the peaks and smooths the valleys.
    let peaks = ridges.w * ridges.w;
    let height = inland * shore * shape.plateau + mask * peaks;
    let steepness = shore * (2.0 - shore) * shape.plateau + rise * (1.0 - rise) * peaks * (6.0 / shape.foothills);
    let gradient = continent.xyz * steepness + ridges.xyz * (mask * ridges.w * 2.0);

    let polar = direction.y * direction.y;
    let cliff = length(crag_gradient) * mask * ridges.w * (2.0 * shape.bareness);
    let cold = polar + height * shape.lapse + dryness * shape.polar_roughness - cliff * 0.5;
    let fields = vec4(continent.w, height + cliff, dryness + 0.15 - polar, cold);
    let land = ramp(continent.w, 0.0, 1e-3);
    var color = vec3(0.0);
    for (var i = 0u; i < arrayLength(&coats); i++) {
        let coat = coats[i];
        color = mix(color, coat.color, ramp(fields[coat.field], coat.start, coat.end) * mix(1.0, land, coat.land_only));
    }
    return Ground(height, gradient, color);
}
