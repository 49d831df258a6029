//! The resource that holds a lighting bake.

use std::f32::consts::FRAC_1_PI;
use std::sync::OnceLock;

use godot::classes::image::Format;
use godot::classes::{Cubemap, DirectionalLight3D, IResource, Image};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use ovenbird::environment::{Convention, Payload, Sun};
use ovenbird::files::{compress_payload, decompress_payload, environment_preview};
use ovenbird::{RowScheduler, Serial};

use super::sun::Sunlight;
use super::textures::{DrawnCubes, ProbeLayer, exact_cubemap};
use super::uniforms::Cubes;
use crate::convert::{color, turn, vec3};
use crate::error::{Problem, report};
use crate::sent::Sendable;

/// Image-based lighting: radiance with GGX mips, irradiance, and perhaps a sun.
///
/// Get one by importing a panorama as one, from [method BakeService.bake_environment], or by loading
/// an `.envm` file. It saves as `.res`, `.tres` or `.envm`. [BakedLighting], [BakedMaterial] and
/// [BakedSkyMaterial] draw with it.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct BakedEnvironment {
    /// The whole bake, as the bytes of an ENVM file. Reading it makes a copy.
    #[var(get = get_data, set = set_data, usage_flags = [STORAGE])]
    data: PhantomVar<PackedByteArray>,
    /// What is saved in place of [member data] while [member compact] is on. Reading it compresses the bake.
    #[var(get = get_compact_data, set = set_compact_data, usage_flags = [STORAGE])]
    compact_data: PhantomVar<PackedByteArray>,
    /// Saves it in a fifth of the space or less. Each value is then rounded by up to 0.2%.
    #[export]
    pub compact: bool,
    /// A cube of floats in world space, which is made when it is first read. Mip `i` has the roughness
    /// `i / (mip_count - 1)`. The mips after those only pad the chain to 1 x 1.
    #[var(get = get_radiance, no_set)]
    radiance: PhantomVar<Option<Gd<Cubemap>>>,
    /// The same for the irradiance over π, which is what a white matte surface shows.
    #[var(get = get_irradiance, no_set)]
    irradiance: PhantomVar<Option<Gd<Cubemap>>>,
    /// The number of baked mips in [member radiance].
    #[var(get = get_mip_count, no_set)]
    mip_count: PhantomVar<i32>,

    /// The direction towards the sun that was extracted.
    #[export_group(name = "Sun", prefix = "sun_")]
    #[export]
    #[init(val = Vector3::UP)]
    sun_direction: Vector3,
    /// As [member Light3D.light_color].
    #[export(color_no_alpha)]
    #[init(val = Color::WHITE)]
    sun_color: Color,
    /// As [member Light3D.light_energy]. It is 0 if there is no sun.
    #[export]
    sun_energy: f32,

    bake: Option<Bake>,
    /// Kept through every change of the bake, so that materials follow it.
    drawn: Option<DrawnCubes>,
    base: Base<Resource>,
}

// SAFETY: it is sent only by the worker that made it, before any script knows of it.
unsafe impl Sendable for Gd<BakedEnvironment> {}

/// A payload, and what is made of it on demand.
struct Bake {
    payload: Payload,
    radiance: OnceLock<Gd<Cubemap>>,
    irradiance: OnceLock<Gd<Cubemap>>,
    probe_layer: OnceLock<Option<ProbeLayer>>,
}

#[godot_api]
impl BakedEnvironment {
    /// Gives a light the direction, colour and energy of the extracted sun. `rotation` and `energy` are
    /// those of the lighting that it goes with. Without a sun, the light's energy becomes 0.
    #[func]
    fn apply_sun(
        &self,
        light: Option<Gd<DirectionalLight3D>>,
        #[opt(default = Vector3::ZERO)] rotation: Vector3,
        #[opt(default = 1.0)] energy: f32,
    ) {
        match light {
            Some(mut light) => self.sun().turned(turn(rotation), energy).apply_to(&mut light),
            None => report(
                "BakedEnvironment.apply_sun",
                &Problem::argument("the light", &Variant::nil(), "a DirectionalLight3D"),
            ),
        }
    }

    /// The radiance from a direction, as a mirror of this roughness sees it.
    #[func]
    fn sample_radiance(&self, direction: Vector3, #[opt(default = 0.0)] roughness: f32) -> Color {
        let sample = |payload: &Payload| payload.view().prefiltered(vec3(direction), roughness);
        self.payload().map(sample).map_or(Color::BLACK, color)
    }

    /// The irradiance over π at a normal.
    #[func]
    fn sample_irradiance(&self, normal: Vector3) -> Color {
        let sample = |payload: &Payload| payload.view().irradiance_at(vec3(normal)) * FRAC_1_PI;
        self.payload().map(sample).map_or(Color::BLACK, color)
    }

    /// A tone-mapped picture of the sky, each mip, and spheres lit by them.
    #[func]
    pub fn get_preview(&self) -> Option<Gd<Image>> {
        let picture = environment_preview(&self.payload()?.view());
        let bytes = picture.as_raw().as_slice().into();
        Image::create_from_data(
            picture.width() as i32,
            picture.height() as i32,
            false,
            Format::RGB8,
            &bytes,
        )
    }

    #[func]
    fn get_radiance(&self) -> Option<Gd<Cubemap>> {
        let Bake { payload, radiance, .. } = self.bake.as_ref()?;
        Some(radiance.get_or_init(|| exact_cubemap(payload.view().mips(), 1.0)).clone())
    }

    #[func]
    fn get_irradiance(&self) -> Option<Gd<Cubemap>> {
        let Bake { payload, irradiance, .. } = self.bake.as_ref()?;
        Some(
            irradiance
                .get_or_init(|| exact_cubemap(&[payload.view().irradiance()], FRAC_1_PI))
                .clone(),
        )
    }

    #[func]
    fn get_mip_count(&self) -> i32 {
        self.payload().map_or(0, |payload| payload.view().mips().len() as i32)
    }

    #[func]
    fn get_data(&self) -> PackedByteArray {
        self.bytes().into()
    }

    #[func]
    fn set_data(&mut self, data: PackedByteArray) {
        self.load("BakedEnvironment.data", &data, parse_payload);
    }

    #[func]
    fn get_compact_data(&self) -> PackedByteArray {
        let compressed = self.payload().map(compress_payload).transpose();
        let compressed = compressed.inspect_err(|cause| report("BakedEnvironment", cause));
        compressed.ok().flatten().unwrap_or_default().into()
    }

    #[func]
    fn set_compact_data(&mut self, data: PackedByteArray) {
        self.load("BakedEnvironment.compact_data", &data, |bytes| {
            for_godot(decompress_payload(bytes)?)
        });
    }
}

#[godot_api]
impl IResource for BakedEnvironment {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == if self.compact { "data" } else { "compact_data" } {
            property.usage = PropertyUsageFlags::NONE;
        }
    }
}

/// Reads an ENVM payload that the addon's materials can light with.
pub fn parse_payload(bytes: &[u8]) -> Result<Payload, Problem> {
    for_godot(Payload::from_bytes::<Problem>(bytes)?)
}

fn for_godot(payload: Payload) -> Result<Payload, Problem> {
    let is_default = payload.view().convention() == Convention::ENVM;
    if is_default { Ok(payload) } else { Err(Problem::OtherConvention) }
}

impl BakedEnvironment {
    /// A bound on the radiance, if one is known, saves a pass over mip 0.
    pub fn of(payload: Payload, brightest: Option<f32>, scheduler: &dyn RowScheduler) -> Gd<Self> {
        let mut environment = Self::new_gd();
        environment.bind_mut().fill(payload, brightest, scheduler);
        environment
    }

    pub fn bytes(&self) -> &[u8] {
        self.payload().map(AsRef::as_ref).unwrap_or_default()
    }

    pub fn cubes(&self) -> Option<Cubes> {
        let drawn = self.drawn.as_ref().filter(|_| self.bake.is_some())?;
        Some(Cubes { radiance: drawn.radiance.get_rid(), irradiance: drawn.irradiance.get_rid() })
    }

    /// The first call is slow.
    pub fn probe_layer(&self) -> Option<ProbeLayer> {
        let Bake { payload, probe_layer, .. } = self.bake.as_ref()?;
        probe_layer.get_or_init(|| self.drawn.as_ref()?.probe_layer(&payload.view())).clone()
    }

    pub fn sun(&self) -> Sunlight {
        Sunlight { direction: self.sun_direction, color: self.sun_color, energy: self.sun_energy }
    }

    pub fn set_sun(&mut self, sun: &Sun) {
        Sunlight {
            direction: self.sun_direction,
            color: self.sun_color,
            energy: self.sun_energy,
        } = Sunlight::of(sun);
    }

    pub fn payload(&self) -> Option<&Payload> {
        self.bake.as_ref().map(|bake| &bake.payload)
    }

    /// Empty bytes empty the resource, and damaged ones leave it as it is.
    fn load(
        &mut self,
        context: &str,
        data: &PackedByteArray,
        parse: fn(&[u8]) -> Result<Payload, Problem>,
    ) {
        if data.is_empty() {
            self.bake = None;
        } else {
            match parse(data.as_slice()) {
                Ok(payload) => self.fill(payload, None, &Serial),
                Err(problem) => return report(context, &problem),
            }
        }
        self.base_mut().emit_changed();
    }

    fn fill(&mut self, payload: Payload, brightest: Option<f32>, scheduler: &dyn RowScheduler) {
        let view = payload.view();
        let brightest = brightest.unwrap_or_else(|| view.mips()[0].brightest());
        self.drawn.get_or_insert_with(DrawnCubes::new).fill(&view, brightest, scheduler);
        self.bake = Some(Bake {
            payload,
            radiance: OnceLock::new(),
            irradiance: OnceLock::new(),
            probe_layer: OnceLock::new(),
        });
    }
}
