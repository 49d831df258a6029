//! The resource that holds a volume's bake.

use std::sync::Arc;

use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use ovenbird::probes::{ProbeVolume, Tetrahedra, Tiles};
use ovenbird::{RowScheduler, Threads, Unwatched, Watcher};

use crate::error::{Problem, report};
use crate::sent::Sendable;

/// The probes of a [BakedProbeVolume], which its bake makes. Each takes about a kilobyte.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct BakedVolumeData {
    /// All of it, as bytes. Reading it makes a copy.
    #[var(get = get_data, set = set_data, usage_flags = [STORAGE])]
    data: PhantomVar<PackedByteArray>,
    pub contents: Option<Contents>,
    base: Base<Resource>,
}

/// A volume, in the forms that it is drawn from. Clones share them.
#[derive(Clone)]
pub struct Contents {
    pub volume: Arc<ProbeVolume>,
    pub tiles: Gd<Image>,
    pub tetrahedra: Arc<Tetrahedra>,
}

// SAFETY: none of it changes once it is made.
unsafe impl Sendable for Contents {}

impl PartialEq for Contents {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.volume, &other.volume)
    }
}

impl Contents {
    pub fn of(
        volume: ProbeVolume,
        scheduler: &dyn RowScheduler,
        watcher: &dyn Watcher,
    ) -> Result<Self, Problem> {
        let tiles = volume.tiles();
        let bytes = bytemuck::cast_slice::<_, u8>(&tiles.texels).into();
        let mut image = Image::new_gd();
        image.set_data(Tiles::WIDTH as i32, tiles.height() as i32, false, Format::RGBAH, &bytes);
        let tetrahedra = volume.tetrahedra(scheduler, watcher)?.into();
        Ok(Self { volume: volume.into(), tiles: image, tetrahedra })
    }
}

#[godot_api]
impl BakedVolumeData {
    #[func]
    fn get_data(&self) -> PackedByteArray {
        self.contents.as_ref().map(|contents| contents.volume.to_bytes()).unwrap_or_default().into()
    }

    #[func]
    fn set_data(&mut self, data: PackedByteArray) {
        let read = || Contents::of(ProbeVolume::from_bytes(data.as_slice())?, &Threads, &Unwatched);
        match (!data.is_empty()).then(read).transpose() {
            Ok(contents) => self.contents = contents,
            Err(problem) => return report("BakedVolumeData.data", &problem),
        }
        self.base_mut().emit_changed();
    }
}
