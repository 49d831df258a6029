//! Baking lighting, keeping it, and shading with it.

mod environment;
mod envm_format;
mod materials;
mod settings;
mod source;

pub use environment::{BakedEnvironment, light_material};
pub use envm_format::{register_envm_format, unregister_envm_format};
use godot::prelude::*;
use ovenbird::environment::{Settings, bake_payload_watched};
use ovenbird::{JobKind, RowScheduler, Watcher};
use source::Source;

use crate::job::BakeJob;

/// Starts the job of `BakeService.bake_environment`.
pub fn start(source: &Variant, settings: &AnyDictionary) -> Gd<BakeJob> {
    BakeJob::start("BakeService.bake_environment", || {
        let settings = settings::parse(settings)?;
        let source = Source::of(source)?;
        Ok((JobKind::Lighting, move |scheduler: &dyn RowScheduler, watcher: &dyn Watcher| {
            let decoded = source.decode()?;
            let rotation_degrees = settings.rotation_degrees + decoded.rotation_degrees;
            let settings = Settings { rotation_degrees, ..settings };
            let payload = bake_payload_watched(&decoded.image, &settings, scheduler, watcher)?;
            Ok(BakedEnvironment::of(payload, scheduler).to_variant())
        }))
    })
}
