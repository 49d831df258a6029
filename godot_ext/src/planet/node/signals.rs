//! Telling scripts which chunks have come and gone.

use godot::prelude::*;
use ovenbird::terrain::{ChunkId, handle_encode};

use super::BakedPlanet;
use crate::convert::vectors;

const APPEARED: &str = "chunk_appeared";
const DISAPPEARED: &str = "chunk_disappeared";

impl BakedPlanet {
    /// A script that connects late hears of all that is drawn by then. The signals are deferred, since a
    /// handler may call the planet.
    pub(super) fn announce_chunks(&mut self) {
        if !self.base().has_connections(APPEARED) && !self.base().has_connections(DISAPPEARED) {
            return self.announced.clear();
        }
        let drawn = self.active.as_ref().map(|active| active.streamer.drawn().to_vec());
        self.announce(&drawn.unwrap_or_default());
    }

    /// Tells scripts that these chunks are drawn, and no others.
    pub(super) fn announce(&mut self, drawn: &[ChunkId]) {
        let before = std::mem::replace(&mut self.announced, drawn.iter().copied().collect());
        let number = |id| handle_encode(0, id).unwrap_or_default().to_variant();
        let gone = before
            .difference(&self.announced)
            .map(|&id| vec![DISAPPEARED.to_variant(), number(id)]);
        let new = self.announced.difference(&before).map(|&id| {
            let corners =
                vectors(id.corners().at_radius(self.radius).map(|corner| corner.as_vec3()));
            vec![APPEARED.to_variant(), number(id), id.depth().to_variant(), corners.to_variant()]
        });
        for arguments in gone.chain(new).collect::<Vec<_>>() {
            self.base_mut().call_deferred("emit_signal", &arguments);
        }
    }
}
