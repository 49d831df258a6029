//! Notices that a builder was edited, whether or not it says so.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use parking_lot::Mutex;

use crate::callbacks;
use crate::convert::{has_usage, is_alive};

/// How often each resource that is watched has emitted `changed`.
static EDITS: Mutex<BTreeMap<i64, u64>> = Mutex::new(BTreeMap::new());

pub fn count_edit(resource_id: i64) {
    *EDITS.lock().entry(resource_id).or_default() += 1;
}

/// Changes when an exported value does, or when the builder or a resource that it exports emits `changed`.
pub fn fingerprint(builder: &Gd<Resource>) -> u64 {
    let mut hasher = DefaultHasher::new();
    builder.instance_id().hash(&mut hasher);
    edit_count(builder).hash(&mut hasher);
    for property in builder.get_property_list().iter_shared() {
        let name = property.get_or_nil("name").to_string();
        // Every resource has these, and they have no bearing on the terrain.
        let is_bookkeeping = name.starts_with("resource_") || name.starts_with("metadata/");
        if is_bookkeeping || !has_usage(&property, PropertyUsageFlags::DEFAULT) {
            continue;
        }
        let value = builder.get(&name);
        value.hash_u32().hash(&mut hasher);
        let items = match value.try_to::<AnyArray>() {
            Ok(array) => array.iter_shared().collect(),
            Err(_) => vec![value],
        };
        for resource in items.iter().filter_map(|item| item.try_to().ok()) {
            edit_count(&resource).hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// How often a resource has emitted `changed` since this was first asked of it.
pub fn edit_count(resource: &Gd<Resource>) -> u64 {
    let id = resource.instance_id().to_i64();
    let mut edits = EDITS.lock();
    if !edits.contains_key(&id) {
        edits.retain(|&id, _| is_alive(id));
        resource.clone().connect("changed", &callbacks::count_edit(id));
    }
    *edits.entry(id).or_default()
}
