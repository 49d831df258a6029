// ovenbird terrain examples/dunes.wgsl -o dunes --param amplitude=0.004 --preview dunes.png

override amplitude: f32 = 0.006;
override frequency: f32 = 60.0;

fn height(dir: vec3f) -> f32 {
    let wander = 3.0 * sin(9.0 * dir.x) + 2.0 * sin(14.0 * dir.z + 5.0 * dir.y);
    return amplitude * sin(frequency * dir.y + wander);
}

fn color(dir: vec3f, height: f32) -> vec3f {
    return mix(vec3(0.35, 0.14, 0.05), vec3(0.7, 0.45, 0.2), 0.5 + 0.5 * height / amplitude);
}
