//! The node that fills a box with diffuse probes.

use godot::classes::notify::Node3DNotification;
use godot::classes::{IVisualInstance3D, VisualInstance3D};
use godot::prelude::*;
use ovenbird::probes::{ProbeGrid, ProbeVolume};

use super::fade::Fade;
use super::lightmap::Lightmap;
use super::presence::{Presence, announce_result, placement};
use super::volume_bake::VolumeBake;
use super::volume_data::{BakedVolumeData, Contents};
use crate::capture::Scene;
use crate::convert::{color, count, vec3, vector3};
use crate::error::Problem;
use crate::job::BakeJob;
use crate::stage::{Gathered, Placed, VolumeBox, layers};
use crate::task::until;

/// Fills a box with diffuse light probes, which see the whole scene.
///
/// Press Bake in the inspector, or call [method bake]. The result is saved with the scene. It lights each
/// pixel of the meshes under a [BakedLighting], and of the add-on's materials. Any other mesh gets one
/// sample, if its [member GeometryInstance3D.gi_mode] is dynamic. Dynamic meshes are left out of the capture.
#[derive(GodotClass)]
#[class(init, tool, base = VisualInstance3D)]
pub struct BakedProbeVolume {
    #[export_tool_button(fn = Self::bake_by_button, name = "Bake", icon = "Bake")]
    bake_button: PhantomVar<Callable>,
    /// The box that the next bake fills. The node's scale does not change it.
    #[export]
    #[init(val = Vector3::new(10.0, 4.0, 10.0))]
    size: Vector3,
    /// The probes are at most this far apart. Keep it below the width of the narrowest passage.
    #[export(range = (0.1, 16.0, 0.05, or_greater, suffix = "m"))]
    #[init(val = 2.0)]
    spacing: f32,
    /// How often the light that the probes see is bounced again. At 0 they see only the sky, what glows, and
    /// what a lamp or the sun lights, and a bake takes half as long.
    #[export(range = (0.0, 16.0, 1.0))]
    #[init(val = 2)]
    bounces: i64,
    /// The layers that the capture sees.
    #[export(flags_3d_render)]
    #[init(val = layers::USERS)]
    cull_mask: u32,
    /// Multiplies its light.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    energy: f32,
    /// The result of the last bake, in the node's own space.
    #[export]
    data: Option<Gd<BakedVolumeData>>,

    /// Where volumes overlap, this one gains its full weight so far inside its faces.
    #[export_group(name = "Blending")]
    #[export(range = (0.0, 8.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 1.0)]
    blend_distance: f32,
    /// Its light fades out over this distance beyond its box.
    #[export(range = (0.0, 8.0, 0.01, or_greater, suffix = "m"))]
    fade_distance: f32,
    /// A new result fades in over this time.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "s"))]
    fade_time: f32,

    fade: Fade<Contents>,
    lightmap: Option<Lightmap>,
    /// What the editor was last told to show.
    warning: Option<String>,
    presence: Option<Presence>,
    base: Base<VisualInstance3D>,
}

#[godot_api]
impl BakedProbeVolume {
    /// Captures every probe, over many frames. The job's result is the new [member data]. Earlier bakes are
    /// cancelled, and so is this one if the node leaves the tree.
    #[func]
    fn bake(&mut self) -> Gd<BakeJob> {
        self.presence.iter_mut().for_each(Presence::cancel_jobs);
        self.start("BakedProbeVolume.bake", None)
    }

    /// Captures again only the probes that light `region`, which is in world space. Make it take in all
    /// that the change lights or shades, such as the whole room. It first waits for earlier bakes.
    #[func]
    fn bake_region(&mut self, region: Aabb) -> Gd<BakeJob> {
        self.start("BakedProbeVolume.bake_region", Some(region))
    }

    /// The probes that a bake would capture, or 0 if it would be refused.
    #[func]
    fn get_probe_count(&self) -> i64 {
        self.grid().map_or(0, |grid| grid.count() as i64)
    }

    /// What a white matte surface shows at a position and a normal in world space. Outside the box, it is
    /// the light at the nearest border.
    #[func]
    fn sample_irradiance(&self, position: Vector3, normal: Vector3) -> Color {
        let sample = || {
            let to_local =
                self.base().is_inside_tree().then(|| placement(&self.base()))??.affine_inverse();
            let point = Some(vec3(to_local * position)).filter(|point| point.is_finite())?;
            let normal = vec3(to_local.basis * normal).try_normalize()?;
            Some(
                self.contents()?.volume.diffuse(point, normal, point + normal)
                    * self.energy.max(0.0),
            )
        };
        sample().map_or(Color::BLACK, color)
    }
}

#[godot_api]
impl IVisualInstance3D for BakedProbeVolume {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                self.presence = Presence::enter(self.to_gd(), Self::contribute);
            }
            Node3DNotification::EXIT_WORLD => {
                self.lightmap = None;
                self.presence = None;
            }
            _ => {}
        }
    }

    fn get_aabb(&self) -> Aabb {
        Aabb::new(-self.size.abs() / 2.0, self.size.abs())
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warning.iter().map(GString::from).collect()
    }
}

impl BakedProbeVolume {
    fn bake_by_button(&mut self) {
        self.bake();
    }

    fn grid(&self) -> Result<ProbeGrid, Problem> {
        Ok(ProbeGrid::new(vec3(self.size), self.spacing)?)
    }

    fn contents(&self) -> Option<Contents> {
        self.data.as_ref()?.bind().contents.clone()
    }

    fn start(&mut self, context: &'static str, region: Option<Aabb>) -> Gd<BakeJob> {
        let mut volume = self.to_gd();
        let node: Gd<Node3D> = volume.clone().upcast();
        let earlier_jobs = self.presence.as_ref().map(Presence::jobs).unwrap_or_default();
        let job = BakeJob::spawn(context, |handle| {
            let grid = self.grid()?;
            let bounces = count(self.bounces);
            ProbeVolume::check_bounces(bounces)?;
            let under_way = Scene::stage_of(&node)?.begin_volume_bake();
            let probes = (0..grid.count()).collect();
            let mut bake = VolumeBake {
                node,
                grid,
                earlier: None,
                probes,
                bounces,
                cull_mask: self.cull_mask,
            };
            Ok(async move {
                until(|| earlier_jobs.iter().all(|job| job.bind().is_finished()).then_some(()))
                    .await;
                if let Some(region) = region {
                    let earlier =
                        volume.bind().contents().filter(|earlier| earlier.volume.grid() == grid);
                    bake.earlier = Some(earlier.ok_or(Problem::NoVolume)?.volume);
                    let local =
                        placement(&bake.node).ok_or(Problem::Flattened)?.affine_inverse() * region;
                    bake.probes = grid.probes_around(vec3(local.position), vec3(local.end()));
                }
                let mut data = BakedVolumeData::new_gd();
                let contents = bake.run(&handle).await?;
                data.bind_mut().contents = Some(contents);
                volume.bind_mut().data = Some(data.clone());
                announce_result(volume.upcast());
                drop(under_way);
                Ok(data.to_variant())
            })
        });
        self.presence.iter_mut().for_each(|presence| presence.keep(&job));
        job
    }

    fn contribute(&mut self, gathered: &mut Gathered) {
        let contents = self.contents();
        self.update_warning(contents.as_ref());
        let elapsed = self.base().get_process_delta_time();
        self.fade.advance(contents.as_ref(), elapsed, self.fade_time);
        let transform = placement(&self.base()).filter(|_| self.base().is_visible_in_tree());
        let (Some(transform), Some(contents), Some(presence)) =
            (transform, contents, &self.presence)
        else {
            self.lightmap = None;
            return;
        };
        let lightmap = self
            .lightmap
            .get_or_insert_with(|| Lightmap::new(presence.stage().world().get_scenario()));
        lightmap.show(&contents, transform, self.energy);

        for (Contents { volume, tiles, .. }, share) in self.fade.shares() {
            let placed = Placed {
                transform,
                half_size: vector3(volume.grid().size() / 2.0),
                blend_distance: self.blend_distance,
                fade_distance: self.fade_distance,
                energy: self.energy,
                share,
            };
            gathered.volumes.push(VolumeBox { placed, grid: volume.grid(), tiles: tiles.clone() });
        }
    }

    fn update_warning(&mut self, contents: Option<&Contents>) {
        let warning = match (self.grid(), contents) {
            (Err(problem), _) => Some(format!("It cannot be baked: {problem}.")),
            (Ok(grid), Some(contents)) if grid == contents.volume.grid() => None,
            (Ok(_), Some(_)) => Some("Its size or spacing has changed. Bake it again.".into()),
            (Ok(_), None) => Some("It gives no light until it is baked.".into()),
        };
        if warning != self.warning {
            self.warning = warning;
            self.base_mut().update_configuration_warnings();
        }
    }
}
