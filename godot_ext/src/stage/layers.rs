//! The render layers by which the add-on's cameras see other things than a game's do.
//!
//! A game has twenty layers, and the editor takes 25 to 31. The shaders have these too, in
//! `baked_layers.gdshaderinc`.

use std::cell::Cell;
use std::rc::Rc;

pub const USERS: u32 = (1 << 20) - 1;
/// Every camera of a capture has it.
pub const CAPTURE: u32 = 1 << 20;
/// Those that capture a volume have this too.
pub const VOLUME: u32 = 1 << 21;
/// All that the engine's reflection probe inside a `BakedProbe` sees.
pub const PROXY: u32 = 1 << 22;
/// Given to meshes without our shaders. That reflection probe lights only these, since it would replace
/// what our shaders work out.
pub const STOCK: u32 = 1 << 23;
/// On a capture's camera, it leaves the environment's light out.
pub const INTERIOR: u32 = 1 << 31;

/// Hides instances from captures alone.
///
/// A camera sees whatever shares a layer with it, so nothing can be excluded. Instead, such an instance
/// moves to a layer that the game does not use, and whatever saw its own layers gets that one too.
#[derive(Default)]
pub struct StandIns {
    /// The layers that any instance has been seen on.
    used: u32,
    /// An instance's own layers, and the one that stands in for them.
    given: Vec<(u32, u32)>,
    hidden: Rc<Cell<u32>>,
    /// Set when instances and observers that have been seen must be seen again.
    pub has_changed: bool,
}

impl StandIns {
    /// All the layers that stand in for others, now and later.
    pub fn hidden(&self) -> Rc<Cell<u32>> {
        self.hidden.clone()
    }

    pub fn note_used(&mut self, layers: u32) {
        self.used |= layers;
        if layers & self.hidden.get() != 0 {
            self.given.clear();
            self.hidden.set(0);
            self.has_changed = true;
        }
    }

    /// `None` if the game uses every layer.
    pub fn stand_in_for(&mut self, layers: u32) -> Option<u32> {
        if let Some(&(_, stand_in)) = self.given.iter().find(|(own, _)| *own == layers) {
            return Some(stand_in);
        }
        // From the top, since games number their layers from the bottom.
        let stand_in = 1 << (USERS & !self.used & !self.hidden.get()).checked_ilog2()?;
        self.given.push((layers, stand_in));
        self.hidden.set(self.hidden.get() | stand_in);
        self.has_changed = true;
        Some(stand_in)
    }

    /// The mask that lets a camera, a light or a decal reach just what its own mask does.
    pub fn for_observer(&self, mask: u32) -> u32 {
        // A light's mask has the upper layers too, which would reach every mesh that is marked as stock.
        let is_choosy = ![0, USERS].contains(&(mask & USERS));
        let own = if is_choosy { mask & !STOCK } else { mask };
        let seen = self.given.iter().filter(|(layers, _)| layers & mask != 0);
        seen.fold(own & !self.hidden.get(), |mask, (_, stand_in)| mask | stand_in)
    }
}
