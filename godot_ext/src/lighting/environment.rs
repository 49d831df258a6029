//! The resource that holds a lighting bake.

use std::f32::consts::FRAC_1_PI;

use godot::classes::image::Format;
use godot::classes::{Cubemap, Image, Material, RenderingServer};
use godot::prelude::*;
use ovenbird::environment::{Cube, CubeView, Payload, Texel};
use ovenbird::{RowScheduler, Serial};
use parking_lot::Mutex;

use crate::convert::vec3;
use crate::error::{Problem, report};
use crate::sent::Sent;

const FACES: usize = 6;

/// Image-based lighting: a radiance [Cubemap] with GGX mips, and an irradiance [Cubemap].
///
/// Both are in world space. Get one from [method BakeService.bake_environment], or by loading an
/// `.envm` file. It saves as `.envm`, `.res` or `.tres`. [BakedMaterial] and [BakedSkyMaterial] draw
/// with it.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct BakedEnvironment {
    /// The whole bake, as the bytes of an ENVM file. Reading it makes a copy.
    #[var(get = get_data, set = set_data, usage_flags = [STORAGE])]
    data: PhantomVar<PackedByteArray>,
    /// Mip `i` has the roughness `i / (mip_count - 1)`. The mips after those only pad the chain to 1 x 1.
    #[var(no_set)]
    radiance: Option<Gd<Cubemap>>,
    /// The irradiance over π, which is what a white matte surface shows.
    #[var(no_set)]
    irradiance: Option<Gd<Cubemap>>,
    /// The number of baked mips in [member radiance].
    #[var(no_set)]
    mip_count: i32,
    payload: Option<Payload>,
    base: Base<Resource>,
}

#[godot_api]
impl BakedEnvironment {
    /// Sets the uniforms of `baked_lighting.gdshaderinc` on a material of your own, with the lighting
    /// turned by `rotation` as [member Environment.sky_rotation] turns a sky. They are not saved with
    /// the material, and last only while you keep this resource.
    #[func]
    fn apply_to(
        &self,
        material: Option<Gd<Material>>,
        #[opt(default = Vector3::ZERO)] rotation: Vector3,
    ) {
        match material {
            Some(material) => set_uniforms(material.get_rid(), Some(self), rotation),
            None => report(
                "BakedEnvironment.apply_to",
                &Problem::argument("the material", &Variant::nil(), "a Material"),
            ),
        }
    }

    /// The radiance from a direction, as a mirror of this roughness sees it.
    #[func]
    fn sample_radiance(&self, direction: Vector3, #[opt(default = 0.0)] roughness: f32) -> Color {
        color_or_black(
            self.payload
                .as_ref()
                .map(|payload| payload.view().prefiltered(vec3(direction), roughness)),
        )
    }

    /// The irradiance over π at a normal.
    #[func]
    fn sample_irradiance(&self, normal: Vector3) -> Color {
        color_or_black(
            self.payload
                .as_ref()
                .map(|payload| payload.view().irradiance().sample(vec3(normal)) * FRAC_1_PI),
        )
    }

    #[func]
    fn get_data(&self) -> PackedByteArray {
        self.bytes().into()
    }

    #[func]
    fn set_data(&mut self, data: PackedByteArray) {
        if data.is_empty() {
            self.payload = None;
            self.radiance = None;
            self.irradiance = None;
            self.mip_count = 0;
        } else {
            match parse_payload(data.as_slice()) {
                Ok(payload) => self.fill(payload, &Serial),
                Err(problem) => return report("BakedEnvironment.data", &problem),
            }
        }
        self.base_mut().emit_changed();
    }
}

/// Reads an ENVM payload that the addon's materials can light with.
pub fn parse_payload(bytes: &[u8]) -> Result<Payload, Problem> {
    let payload = Payload::from_bytes::<Problem>(bytes)?;
    if payload.view().convention() == ovenbird::environment::Convention::ENVM {
        Ok(payload)
    } else {
        Err(Problem::OtherConvention)
    }
}

impl BakedEnvironment {
    pub fn of(payload: Payload, scheduler: &dyn RowScheduler) -> Gd<Self> {
        let mut environment = Self::new_gd();
        environment.bind_mut().fill(payload, scheduler);
        environment
    }

    pub fn radiance_rid(&self) -> Option<Rid> {
        self.radiance.as_ref().map(|cube| cube.get_rid())
    }

    pub fn bytes(&self) -> &[u8] {
        self.payload.as_deref().unwrap_or_default()
    }

    fn fill(&mut self, payload: Payload, scheduler: &dyn RowScheduler) {
        let view = payload.view();
        self.radiance = Some(cubemap(view.mips(), 1.0, scheduler));
        self.irradiance = Some(cubemap(&[view.irradiance()], FRAC_1_PI, scheduler));
        self.mip_count = view.mips().len() as i32;
        self.payload = Some(payload);
    }
}

fn color_or_black(value: Option<ovenbird::glam::Vec3>) -> Color {
    value.map_or(Color::BLACK, |value| Color::from_rgb(value.x, value.y, value.z))
}

/// One face of each level in turn, with its colours multiplied by `gain`, as an image with mipmaps.
fn face_image(levels: &[CubeView<'_>], face: usize, gain: f32) -> Option<Gd<Image>> {
    let face_len = |level: &CubeView<'_>| level.bytes().len() / FACES;
    let mut bytes = PackedByteArray::new();
    bytes.resize(levels.iter().map(face_len).sum());
    let mut rest = bytes.as_mut_slice();
    for level in levels {
        let (texels, after) = rest.split_at_mut(face_len(level));
        texels.copy_from_slice(&level.bytes()[face * texels.len()..][..texels.len()]);
        rest = after;
    }
    if gain != 1.0 {
        for texel in bytes.as_mut_slice().chunks_exact_mut(size_of::<Texel>()) {
            let [r, g, b, a]: Texel = bytemuck::pod_read_unaligned(texel);
            texel.copy_from_slice(bytemuck::bytes_of(&[r * gain, g * gain, b * gain, a]));
        }
    }
    let size = levels[0].size() as i32;
    Image::create_from_data(size, size, true, Format::RGBAF, &bytes)
}

/// Godot needs a chain of mips to run down to 1 x 1, so smaller ones are added after `mips`.
fn cubemap(mips: &[CubeView<'_>], gain: f32, scheduler: &dyn RowScheduler) -> Gd<Cubemap> {
    let padding = mips[mips.len() - 1].padding();
    let levels: Vec<_> = mips.iter().copied().chain(padding.iter().map(Cube::view)).collect();
    let faces = [(); FACES].map(|()| Mutex::new(Sent(None)));
    scheduler
        .for_each_row(faces.len(), &|face| faces[face].lock().0 = face_image(&levels, face, gain));
    let mut cubemap = Cubemap::new_gd();
    cubemap.create_from_images(&faces.into_iter().filter_map(|face| face.into_inner().0).collect());
    cubemap
}

/// Lights a material by an environment, or with none, leaves it to the scene's own sky.
pub fn light_material(
    material: Rid,
    environment: Option<&Gd<BakedEnvironment>>,
    rotation: Vector3,
) {
    set_uniforms(material, environment.map(Gd::bind).as_deref(), rotation);
}

/// The uniforms are set on the rendering server and not on the `Material`, which would save a second
/// copy of the cubes with the scene.
fn set_uniforms(material: Rid, environment: Option<&BakedEnvironment>, rotation: Vector3) {
    let rid_of = |cube: &Gd<Cubemap>| cube.get_rid().to_variant();
    let radiance = environment.and_then(|environment| environment.radiance.as_ref());
    let irradiance = environment.and_then(|environment| environment.irradiance.as_ref());
    let mip_count = environment.map_or(0, |environment| environment.mip_count);
    let uniforms = [
        ("baked_radiance", radiance.map_or(Variant::nil(), rid_of)),
        ("baked_irradiance", irradiance.map_or(Variant::nil(), rid_of)),
        ("baked_mip_count", mip_count.to_variant()),
        ("baked_rotation", Basis::from_euler(EulerOrder::YXZ, rotation).to_variant()),
    ];
    for (name, value) in uniforms {
        RenderingServer::singleton().material_set_param(material, name, &value);
    }
}
