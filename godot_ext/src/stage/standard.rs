//! A `StandardMaterial3D` or an `ORMMaterial3D`, drawn by `baked_standard.gdshaderinc`.

use godot::classes::base_material_3d::{
    EmissionOperator, Feature, Flags, ShadingMode, Transparency,
};
use godot::classes::{BaseMaterial3D, RenderingServer, StandardMaterial3D, Texture};
use godot::prelude::*;

use crate::server::{self, Owned};
use crate::shaders;

/// The properties that the shader has as uniforms, under the same names.
const UNIFORMS: [&str; 30] = [
    "albedo_color",
    "albedo_texture",
    "uv1_scale",
    "uv1_offset",
    "uv1_triplanar_sharpness",
    "grow_amount",
    "alpha_scissor_threshold",
    "alpha_hash_scale",
    "alpha_antialiasing_edge",
    "orm_texture",
    "metallic",
    "metallic_specular",
    "metallic_texture",
    "metallic_texture_channel",
    "roughness",
    "roughness_texture",
    "roughness_texture_channel",
    "normal_texture",
    "normal_scale",
    "emission",
    "emission_energy_multiplier",
    "emission_texture",
    "ao_texture",
    "ao_texture_channel",
    "ao_light_affect",
    "rim",
    "rim_tint",
    "rim_texture",
    "backlight",
    "backlight_texture",
];

/// A material with any of these switched on is left as it is.
const NOT_CARRIED: [&str; 19] = [
    "refraction_enabled",
    "detail_enabled",
    "subsurf_scatter_enabled",
    "subsurf_scatter_transmittance_enabled",
    "anisotropy_enabled",
    "clearcoat_enabled",
    "heightmap_enabled",
    "bent_normal_enabled",
    "billboard_mode",
    "fixed_size",
    "use_point_size",
    "use_particle_trails",
    "use_z_clip_scale",
    "use_fov_override",
    "proximity_fade_enabled",
    "distance_fade_mode",
    "stencil_mode",
    "albedo_texture_msdf",
    "shadow_to_opacity",
];

/// Those names as the engine takes them. Making one is slower than reading its property.
pub struct Names {
    uniforms: [StringName; UNIFORMS.len()],
    not_carried: [StringName; NOT_CARRIED.len()],
}

impl Default for Names {
    fn default() -> Self {
        Self {
            uniforms: UNIFORMS.map(StringName::from),
            not_carried: NOT_CARRIED.map(StringName::from),
        }
    }
}

impl Names {
    /// The property that keeps a material from being converted.
    pub fn obstacle(&self, material: &Gd<BaseMaterial3D>) -> Option<&'static str> {
        let switched_on = self.not_carried.iter().position(|name| material.get(name).booleanize());
        let has_second_planes = material.get_flag(Flags::UV2_USE_TRIPLANAR);
        switched_on.map(|index| NOT_CARRIED[index]).or(has_second_planes.then_some("uv2_triplanar"))
    }
}

/// Our copy of a material on the rendering server. The original tells nobody of its edits, so it is read again.
pub struct Conversion {
    pub material: Owned,
    header: Vec<&'static str>,
    values: Vec<Variant>,
    /// The next pass, and the render priority.
    order: (Rid, i32),
}

impl Conversion {
    pub fn new() -> Self {
        Self {
            material: server::material(Rid::Invalid),
            header: Vec::new(),
            values: Vec::new(),
            order: (Rid::Invalid, 0),
        }
    }

    pub fn follow(&mut self, original: &Gd<BaseMaterial3D>, names: &Names) {
        let mut server = RenderingServer::singleton();
        let id = self.material.0;
        let header = header(original);
        if header != self.header {
            server.material_set_shader(
                id,
                shaders::with_include(&header.concat(), "baked_standard.gdshaderinc"),
            );
            self.header = header;
        }
        let values: Vec<_> =
            names.uniforms.iter().map(|name| as_uniform(original.get(name))).collect();
        for (index, value) in values.iter().enumerate() {
            if self.values.get(index) != Some(value) {
                server.material_set_param(id, &names.uniforms[index], value);
            }
        }
        self.values = values;

        let next_pass = original.get_next_pass().map_or(Rid::Invalid, |next| next.get_rid());
        let order = (next_pass, original.get_render_priority());
        if order != self.order {
            server.material_set_next_pass(id, order.0);
            server.material_set_render_priority(id, order.1);
            self.order = order;
        }
    }
}

pub fn takes_ambient_light(material: &Gd<BaseMaterial3D>) -> bool {
    material.get_shading_mode() != ShadingMode::UNSHADED
        && !material.get_flag(Flags::DISABLE_AMBIENT_LIGHT)
}

/// What the engine draws a surface with if it has no material.
pub fn engine_default() -> Gd<BaseMaterial3D> {
    let grey = Color::from_rgb(0.6, 0.6, 0.6);
    // The Compatibility renderer takes that number to be sRGB.
    let is_linear = RenderingServer::singleton().get_rendering_device().is_some();
    let mut material = StandardMaterial3D::new_gd();
    material.set_albedo(if is_linear { grey.linear_to_srgb() } else { grey });
    material.set_roughness(0.8);
    material.set_metallic(0.2);
    material.upcast()
}

/// The server takes a texture by its id, and refuses even a null object, which the binding calls nil.
fn as_uniform(value: Variant) -> Variant {
    if ![VariantType::OBJECT, VariantType::NIL].contains(&value.get_type()) {
        return value;
    }
    value.try_to::<Gd<Texture>>().map_or(Variant::nil(), |texture| texture.get_rid().to_variant())
}

/// The code before the include, in pieces. Each list is in the order of the engine's enum.
fn header(material: &Gd<BaseMaterial3D>) -> Vec<&'static str> {
    let pick =
        |index: i32, words: &[&'static str]| words.get(index as usize).copied().unwrap_or(words[0]);
    let has = |flag| material.get_flag(flag);
    let uses = |feature| material.get_feature(feature);
    let transparency = material.get_transparency();
    let is_cut_out =
        [Transparency::ALPHA_SCISSOR, Transparency::ALPHA_HASH].contains(&transparency);
    let antialiasing = if is_cut_out { material.get_alpha_antialiasing().ord() } else { 0 };
    let is_per_vertex = material.get_shading_mode() == ShadingMode::PER_VERTEX;
    let depth_test =
        if has(Flags::DISABLE_DEPTH_TEST) { 2 } else { material.get_depth_test().ord() };
    let filters = [
        "nearest",
        "linear",
        "nearest_mipmap",
        "linear_mipmap",
        "nearest_mipmap_anisotropic",
        "linear_mipmap_anisotropic",
    ];

    let mut pieces = vec![
        "shader_type spatial;\nrender_mode blend_",
        pick(material.get_blend_mode().ord(), &["mix", "add", "sub", "mul", "premul_alpha"]),
        ", depth_draw_",
        pick(material.get_depth_draw_mode().ord(), &["opaque", "always", "never"]),
        ", cull_",
        pick(material.get_cull_mode().ord(), &["back", "front", "disabled"]),
        ", diffuse_",
        pick(material.get_diffuse_mode().ord(), &["burley", "lambert", "lambert_wrap", "toon"]),
        ", specular_",
        pick(material.get_specular_mode().ord(), &["schlick_ggx", "toon", "disabled"]),
        pick(depth_test, &["", ", depth_test_inverted", ", depth_test_disabled"]),
        pick(antialiasing, &["", ", alpha_to_coverage", ", alpha_to_coverage_and_one"]),
    ];
    let optional = [
        (is_per_vertex, ", vertex_lighting"),
        (transparency == Transparency::ALPHA_DEPTH_PRE_PASS, ", depth_prepass_alpha"),
        (has(Flags::DONT_RECEIVE_SHADOWS), ", shadows_disabled"),
        (has(Flags::DISABLE_FOG), ", fog_disabled"),
        (has(Flags::DISABLE_SPECULAR_OCCLUSION), ", specular_occlusion_disabled"),
        (true, ";\n#define SAMPLING filter_"),
        (true, pick(material.get_texture_filter().ord(), &filters)),
        (true, if has(Flags::USE_TEXTURE_REPEAT) { ", repeat_enable" } else { ", repeat_disable" }),
        (material.is_class("ORMMaterial3D"), "\n#define HAS_ORM"),
        (is_per_vertex, "\n#define HAS_VERTEX_LIGHTING"),
        (material.is_grow_enabled(), "\n#define HAS_GROW"),
        (transparency != Transparency::DISABLED, "\n#define HAS_ALPHA"),
        (transparency == Transparency::ALPHA_SCISSOR, "\n#define HAS_ALPHA_SCISSOR"),
        (transparency == Transparency::ALPHA_HASH, "\n#define HAS_ALPHA_HASH"),
        (antialiasing != 0, "\n#define HAS_ALPHA_ANTIALIASING"),
        (has(Flags::ALBEDO_FROM_VERTEX_COLOR), "\n#define HAS_VERTEX_COLOR"),
        (has(Flags::SRGB_VERTEX_COLOR), "\n#define HAS_SRGB_VERTEX_COLOR"),
        (has(Flags::ALBEDO_TEXTURE_FORCE_SRGB), "\n#define HAS_FORCED_SRGB"),
        (has(Flags::UV1_USE_TRIPLANAR), "\n#define HAS_TRIPLANAR"),
        (has(Flags::UV1_USE_WORLD_TRIPLANAR), "\n#define HAS_WORLD_TRIPLANAR"),
        (has(Flags::AO_ON_UV2), "\n#define HAS_OCCLUSION_ON_UV2"),
        (has(Flags::EMISSION_ON_UV2), "\n#define HAS_EMISSION_ON_UV2"),
        (
            material.get_emission_operator() == EmissionOperator::MULTIPLY,
            "\n#define HAS_MULTIPLIED_EMISSION",
        ),
        (uses(Feature::NORMAL_MAPPING), "\n#define HAS_NORMAL_MAP"),
        (uses(Feature::EMISSION), "\n#define HAS_EMISSION"),
        (uses(Feature::AMBIENT_OCCLUSION), "\n#define HAS_OCCLUSION"),
        (uses(Feature::RIM), "\n#define HAS_RIM"),
        (uses(Feature::BACKLIGHT), "\n#define HAS_BACKLIGHT"),
    ];
    pieces.extend(optional.into_iter().filter_map(|(is_wanted, piece)| is_wanted.then_some(piece)));
    pieces
}
