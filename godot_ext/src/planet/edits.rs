//! Notices that a builder was edited, whether or not it says so.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use parking_lot::Mutex;

use crate::service::BakeService;

/// How often each resource that is watched has emitted `changed`.
static EDITS: Mutex<BTreeMap<i64, u64>> = Mutex::new(BTreeMap::new());

pub fn count_edit(resource_id: i64) {
    *EDITS.lock().entry(resource_id).or_default() += 1;
}

/// Changes when an exported value does, or when the builder or a resource that it exports emits `changed`.
pub fn fingerprint(builder: &Gd<Resource>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (builder.instance_id(), edit_count(builder)).hash(&mut hasher);
    for property in builder.get_property_list().iter_shared() {
        let (name, usage) = (
            property.get_or_nil("name").to_string(),
            property.get_or_nil("usage").try_to::<i64>().unwrap_or_default(),
        );
        let exported = PropertyUsageFlags::DEFAULT.ord() as i64;
        if usage & exported == exported
            && !name.starts_with("resource_")
            && !name.starts_with("metadata/")
        {
            let value = builder.get(&name);
            value.hash_u32().hash(&mut hasher);
            let listed = value.try_to::<AnyArray>().map(|array| array.iter_shared().collect());
            for resource in
                listed.unwrap_or(vec![value]).iter().filter_map(|item| item.try_to().ok())
            {
                edit_count(&resource).hash(&mut hasher);
            }
        }
    }
    hasher.finish()
}

fn edit_count(resource: &Gd<Resource>) -> u64 {
    let (id, mut edits) = (resource.instance_id().to_i64(), EDITS.lock());
    if !edits.contains_key(&id) {
        edits
            .retain(|&id, _| InstanceId::try_from_i64(id).is_some_and(InstanceId::lookup_validity));
        // A method rather than a closure, which must not outlive the library.
        let count = Callable::from_object_method(&BakeService::singleton(), "_count_edit")
            .bind(&[id.to_variant()]);
        resource.clone().connect("changed", &count);
    }
    *edits.entry(id).or_default()
}
