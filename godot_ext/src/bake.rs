//! `BakeService.bake_environment`

use godot::classes::DirectionalLight3D;
use godot::prelude::*;
use ovenbird::{JobKind, RowScheduler, Watcher};

use crate::capture::SkySource;
use crate::job::BakeJob;
use crate::lighting::{Recipe, Source};
use crate::main_thread::scene_tree;

const CONTEXT: &str = "BakeService.bake_environment";

pub fn start(source: &Variant, settings: &AnyDictionary) -> Gd<BakeJob> {
    if let Some(sky) = SkySource::of(source) {
        return BakeJob::spawn(CONTEXT, |handle| {
            let recipe = Recipe::parse(settings)?;
            let drawn_size = SkySource::drawn_size(recipe.settings.size);
            Ok(async move {
                let baking = sky.bake(recipe, drawn_size, main_suns(), |done| handle.advance(done));
                Ok(baking.await?.to_variant())
            })
        });
    }
    BakeJob::start(CONTEXT, || {
        let recipe = Recipe::parse(settings)?;
        let source = Source::of(source)?;
        Ok((JobKind::Lighting, move |scheduler: &dyn RowScheduler, watcher: &dyn Watcher| {
            Ok(recipe.bake(source.decode()?, scheduler, watcher)?.to_variant())
        }))
    })
}

/// The lights that a sky would see in the main window's world.
fn main_suns() -> Vec<Gd<DirectionalLight3D>> {
    let Some(root) = scene_tree().ok().and_then(|tree| tree.get_root()) else { return Vec::new() };
    let found = root.find_children_ex("*").type_("DirectionalLight3D").owned(false).done();
    let suns = found.iter_shared().filter_map(|node| node.try_cast::<DirectionalLight3D>().ok());
    suns.filter(|sun| sun.is_visible_in_tree() && sun.get_world_3d() == root.find_world_3d())
        .collect()
}
