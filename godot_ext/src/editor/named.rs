//! Finds the files that a script, a scene or a resource may bake from.

use std::collections::HashSet;

use godot::classes::{ClassDb, PackedScene, ResourceLoader, Script};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use crate::convert::has_usage;
use crate::game_file::GameFile;

/// The members that take a path. A script that has neither word is not followed, so that a game's
/// other pictures are not exported twice.
const MEMBERS_WITH_PATHS: [&str; 2] = ["height_file", "bake_environment"];
const BUILDER: &str = "HeightMapBuilder";

/// A script or a scene that has any of these words may bake a texture or a sky.
const LIGHTING_WORDS: [&str; 4] =
    ["bake_environment", "BakedProbe", "BakedProbeVolume", "follow_sky"];

/// What one resource may bake from.
pub struct Named {
    /// The source files whose whole paths it holds.
    pub files: Vec<String>,
    pub bakes_lighting: bool,
}

impl Named {
    pub fn by(path: &GString, class: &GString) -> Self {
        let class = class.to_string();
        let may_name = ["PackedScene", "Resource", "ChunkBuilder", BUILDER].contains(&&*class)
            || ClassDb::singleton().is_parent_class(&class, "Script");
        let mut search = Search::default();
        if may_name && let Some(resource) = ResourceLoader::singleton().load(path) {
            search.resource(resource);
        }
        // A scene stores the names of its classes and properties as strings too.
        let has_baking_node =
            search.strings.iter().any(|string| LIGHTING_WORDS.contains(&string.as_str()));
        if search.has_baking_script {
            search.paths.append(&mut search.strings);
        }
        let in_project = |path: &&String| path.starts_with("res://") || path.starts_with("uid://");
        let files =
            search.paths.iter().filter(in_project).flat_map(|path| GameFile::at(path).sources());
        Self {
            files: files.collect(),
            bakes_lighting: has_baking_node || search.has_lighting_script,
        }
    }
}

/// A walk through a resource and all that it holds.
#[derive(Default)]
struct Search {
    /// The paths that are surely meant for a bake.
    paths: Vec<String>,
    /// Every stored string. They count only if a script beside them might bake from one.
    strings: Vec<String>,
    has_baking_script: bool,
    has_lighting_script: bool,
    seen: HashSet<InstanceId>,
}

impl Search {
    fn resource(&mut self, resource: Gd<Resource>) {
        if !self.seen.insert(resource.instance_id()) {
            return;
        }
        if let Ok(script) = resource.clone().try_cast::<Script>() {
            self.script(&script);
        } else if resource.is_class(BUILDER) {
            self.paths.push(resource.get("height_file").to_string());
        } else if resource.get_script().is_some()
            || resource.clone().try_cast::<PackedScene>().is_ok()
        {
            // The engine's other resources hold no path of ours, and reading a mesh's data is slow.
            for property in resource.get_property_list().iter_shared() {
                if has_usage(&property, PropertyUsageFlags::STORAGE) {
                    self.value(&resource.get(&property.get_or_nil("name").to_string()));
                }
            }
        }
    }

    fn value(&mut self, value: &Variant) {
        if let Ok(resource) = value.try_to() {
            self.resource(resource);
        } else if let Ok(string) = value.try_to::<GString>() {
            self.strings.push(string.to_string());
        } else if value.get_type() == VariantType::PACKED_STRING_ARRAY {
            // The binding converts any value at all to a packed array, so the type is asked first.
            let strings: PackedStringArray = value.to();
            self.strings.extend(strings.as_slice().iter().map(GString::to_string));
        } else if let Ok(array) = value.try_to::<AnyArray>() {
            array.iter_shared().for_each(|item| self.value(&item));
        } else if let Ok(dictionary) = value.try_to::<AnyDictionary>() {
            dictionary.iter_shared().for_each(|(_, item)| self.value(&item));
        }
    }

    fn script(&mut self, script: &Gd<Script>) {
        let code = script.get_source_code().to_string();
        self.has_lighting_script |= LIGHTING_WORDS.iter().any(|word| code.contains(word));
        if MEMBERS_WITH_PATHS.iter().any(|name| code.contains(name)) {
            self.has_baking_script = true;
            self.paths.extend(quoted_paths(&code).map(str::to_owned));
        }
        if let Some(base) = script.get_base_script() {
            self.resource(base.upcast());
        }
    }
}

/// The string literals that have a scheme, such as `res://`. Those passed straight to `load` or
/// `preload` are left out, since they want the imported form.
fn quoted_paths(code: &str) -> impl Iterator<Item = &str> {
    code.match_indices("://").filter_map(|(at, _)| {
        let before = code[..at].trim_end_matches(char::is_alphabetic);
        let quote = before.chars().next_back().filter(|&quote| quote == '"' || quote == '\'')?;
        let is_loaded = before.trim_end_matches(quote).trim_end().ends_with("load(");
        code[before.len()..].split(quote).next().filter(|_| !is_loaded)
    })
}
