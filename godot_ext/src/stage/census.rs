//! The nodes of one world, which are looked at in turn since Godot does not announce their changes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::time::{Duration, Instant};

use godot::classes::{Camera3D, DirectionalLight3D, World3D};
use godot::prelude::*;

use super::member::{Member, Visit};

/// Of each frame. A scene of a few dozen meshes is seen whole in it.
const BUDGET: Duration = Duration::from_micros(200);
/// While a capture waits for all to be seen.
const HURRIED_BUDGET: Duration = Duration::from_micros(500);

pub struct Census {
    pub world: Gd<World3D>,
    members: BTreeMap<InstanceId, Member>,
    /// Cameras and planets, which are seen every frame.
    prompt: BTreeSet<InstanceId>,
    suns: BTreeSet<InstanceId>,
    /// Whatever has a mask of the layers that it reaches.
    observers: BTreeSet<InstanceId>,
    last_seen: Option<InstanceId>,
    /// The turns until every member has been seen since [`hurry`](Self::hurry).
    turns_left: usize,
}

impl Census {
    pub fn new(world: Gd<World3D>) -> Self {
        Self {
            world,
            members: BTreeMap::new(),
            prompt: BTreeSet::new(),
            suns: BTreeSet::new(),
            observers: BTreeSet::new(),
            last_seen: None,
            turns_left: 0,
        }
    }

    pub fn hurry(&mut self) {
        self.turns_left = self.members.len();
    }

    pub fn has_seen_all(&self) -> bool {
        self.turns_left == 0
    }

    /// A node is seen at once, so that it is never drawn without its light.
    pub fn add(&mut self, node: &Gd<Node3D>, visit: &mut Visit<'_>) {
        if !self.holds(node) {
            return;
        }
        let id = node.instance_id();
        let Some(member) = Member::new(node.clone(), visit.gathered) else { return };
        // A node that comes again may have another parent.
        self.members.insert(id, member);
        let is_any = |classes: &[&str]| classes.iter().any(|&class| node.is_class(class));
        self.prompt.extend(is_any(&["Camera3D", "BakedPlanet"]).then_some(id));
        self.suns.extend(is_any(&["DirectionalLight3D"]).then_some(id));
        self.observers
            .extend(is_any(&["Camera3D", "Light3D", "Decal", "ReflectionProbe"]).then_some(id));
        self.see(id, visit);
    }

    pub fn take_turns(&mut self, visit: &mut Visit<'_>) {
        for id in self.prompt.clone() {
            self.see(id, visit);
        }
        let deadline = Instant::now() + if self.has_seen_all() { BUDGET } else { HURRIED_BUDGET };
        for _ in 0..self.members.len() {
            let after = self.last_seen.map_or(Bound::Unbounded, Bound::Excluded);
            let next = self.members.range((after, Bound::Unbounded)).chain(&self.members).next();
            let Some((&id, _)) = next else { break };
            self.last_seen = Some(id);
            self.turns_left = self.turns_left.saturating_sub(1);
            self.see(id, visit);
            if Instant::now() > deadline {
                break;
            }
        }
        if std::mem::take(&mut visit.stand_ins.has_changed) {
            // Else a camera would lose sight of what has just moved to a new layer.
            for id in &self.observers {
                let member =
                    self.members.get_mut(id).filter(|member| member.node.is_instance_valid());
                member.into_iter().for_each(|member| member.observe(visit.stand_ins));
            }
            self.hurry();
        }
    }

    /// Those of the scene itself that are shown.
    pub fn suns(&self) -> Vec<Gd<DirectionalLight3D>> {
        let own = self
            .present(&self.suns)
            .filter(|member| !member.is_foreign() && member.node.is_visible_in_tree());
        own.filter_map(|member| member.node.clone().try_cast().ok()).collect()
    }

    pub fn camera_position(&self) -> Option<Vector3> {
        let mut cameras = self
            .present(&self.prompt)
            .filter_map(|member| member.node.clone().try_cast::<Camera3D>().ok());
        let is_in_use = |camera: &Gd<Camera3D>| {
            camera.get_viewport().and_then(|viewport| viewport.get_camera_3d()).as_ref()
                == Some(camera)
        };
        cameras.find(is_in_use).map(|camera| camera.get_global_position())
    }

    fn present<'a>(&'a self, ids: &'a BTreeSet<InstanceId>) -> impl Iterator<Item = &'a Member> {
        ids.iter().filter_map(|id| self.members.get(id)).filter(|member| self.holds(&member.node))
    }

    fn holds(&self, node: &Gd<Node3D>) -> bool {
        node.is_instance_valid()
            && node.is_inside_tree()
            && node.get_world_3d().as_ref() == Some(&self.world)
    }

    fn see(&mut self, id: InstanceId, visit: &mut Visit<'_>) {
        if self.members.get(&id).is_some_and(|member| self.holds(&member.node)) {
            self.members.entry(id).and_modify(|member| member.visit(visit));
        } else {
            self.members.remove(&id);
            for ids in [&mut self.prompt, &mut self.suns, &mut self.observers] {
                ids.remove(&id);
            }
        }
    }
}
