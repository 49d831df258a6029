//! The nodes that light a scene: `BakedLighting`, `BakedProbe` and `BakedProbeVolume`.

mod engine_probe;
mod fade;
mod lighting;
mod lightmap;
mod presence;
mod probe;
mod sky_follower;
mod volume;
mod volume_bake;
mod volume_data;
