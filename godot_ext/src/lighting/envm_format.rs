//! `load("res://x.envm")` and `ResourceSaver.save`.

use godot::classes::{
    FileAccess, IResourceFormatLoader, IResourceFormatSaver, ProjectSettings, ResourceLoader,
    ResourceSaver,
};
use godot::global::Error;
use godot::prelude::*;
use ovenbird::Serial;
use ovenbird::files::Output;
use parking_lot::Mutex;

use super::environment::{BakedEnvironment, parse_payload};
use crate::error::{report, warn};
use crate::sent::{Sendable, Sent};

const EXTENSION: &str = "envm";

struct Handlers {
    loader: Gd<EnvmLoader>,
    saver: Gd<EnvmSaver>,
}

// SAFETY: they have no state, and the engine itself calls them from any thread.
unsafe impl Sendable for Handlers {}

static REGISTERED: Mutex<Option<Sent<Handlers>>> = Mutex::new(None);

pub fn register_envm_format() {
    let loader = EnvmLoader::new_gd();
    let saver = EnvmSaver::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    ResourceSaver::singleton().add_resource_format_saver(&saver);
    *REGISTERED.lock() = Some(Sent(Handlers { loader, saver }));
}

pub fn unregister_envm_format() {
    if let Some(Sent(Handlers { loader, saver })) = REGISTERED.lock().take() {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
        ResourceSaver::singleton().remove_resource_format_saver(&saver);
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatLoader)]
struct EnvmLoader;

#[godot_api]
impl IResourceFormatLoader for EnvmLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        [EXTENSION.into()].into()
    }

    fn handles_type(&self, class: StringName) -> bool {
        class == BakedEnvironment::class_id().to_string_name()
            || class == Resource::class_id().to_string_name()
    }

    fn get_resource_type(&self, path: GString) -> GString {
        if path.get_extension().to_lower() == EXTENSION {
            BakedEnvironment::class_id().to_gstring()
        } else {
            GString::new()
        }
    }

    fn load(
        &self,
        path: GString,
        _original_path: GString,
        _use_sub_threads: bool,
        _cache_mode: i32,
    ) -> Variant {
        if !FileAccess::file_exists(&path) {
            return Error::ERR_FILE_NOT_FOUND.to_variant();
        }
        // Through the engine, which also reads inside an exported pack.
        match parse_payload(FileAccess::get_file_as_bytes(&path).as_slice()) {
            Ok(payload) => BakedEnvironment::of(payload, None, &Serial).to_variant(),
            Err(problem) => {
                report(&path.to_string(), &problem);
                Error::ERR_FILE_CORRUPT.to_variant()
            }
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatSaver)]
struct EnvmSaver;

/// The resource, if it is a `BakedEnvironment` that holds a bake.
fn as_filled_environment(resource: Option<Gd<Resource>>) -> Option<Gd<BakedEnvironment>> {
    resource?
        .try_cast::<BakedEnvironment>()
        .ok()
        .filter(|environment| !environment.bind().bytes().is_empty())
}

#[godot_api]
impl IResourceFormatSaver for EnvmSaver {
    fn recognize(&self, resource: Option<Gd<Resource>>) -> bool {
        as_filled_environment(resource).is_some()
    }

    fn get_recognized_extensions(&self, resource: Option<Gd<Resource>>) -> PackedStringArray {
        as_filled_environment(resource).map(|_| EXTENSION.into()).into_iter().collect()
    }

    fn save(&mut self, resource: Option<Gd<Resource>>, path: GString, _flags: u32) -> Error {
        let Some(environment) = as_filled_environment(resource) else {
            return Error::ERR_INVALID_PARAMETER;
        };
        if environment.bind().sun().energy > 0.0 {
            warn(
                &path.to_string(),
                &"an .envm file has no place for the extracted sun; save as .res to keep it",
            );
        }
        let on_disk = ProjectSettings::singleton().globalize_path(&path).to_string();
        let written =
            Output::new(on_disk).and_then(|output| output.write(environment.bind().bytes()));
        written
            .inspect_err(|problem| report("BakedEnvironment", problem))
            .map_or(Error::ERR_FILE_CANT_WRITE, |()| Error::OK)
    }
}
