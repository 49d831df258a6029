//! Baking lighting, keeping it, and shading with it.

mod environment;
mod envm_format;
mod materials;
mod settings;
mod source;

pub use environment::{BakedEnvironment, light_material};
pub use envm_format::{register_envm_format, unregister_envm_format};
use godot::prelude::*;
use ovenbird::environment::bake_payload_watched;
use ovenbird::{JobKind, RowScheduler, Watcher};
use source::Source;

use crate::job::BakeJob;

pub fn start(source: &Variant, settings: &AnyDictionary) -> Gd<BakeJob> {
    BakeJob::start("BakeService.bake_environment", || {
        let (mut settings, source) = (settings::parse(settings)?, Source::of(source)?);
        settings.rotation_degrees += source.rotation_degrees();
        Ok((JobKind::Lighting, move |scheduler: &dyn RowScheduler, watcher: &dyn Watcher| {
            let payload = bake_payload_watched(&source.decode()?, &settings, scheduler, watcher)?;
            Ok(BakedEnvironment::of(payload, scheduler).to_variant())
        }))
    })
}
