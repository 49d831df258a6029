//! What each of the nodes has while it is in a world.

use godot::classes::{EditorInterface, Engine};
use godot::obj::WithBaseField;
use godot::prelude::*;

use crate::convert::{vec3, vector3};
use crate::job::BakeJob;
use crate::stage::{Gathered, Membership, Stage};

/// Dropping it takes the node's light away, and cancels its bakes.
pub struct Presence {
    membership: Membership,
    jobs: Vec<Gd<BakeJob>>,
}

impl Presence {
    /// `contribute` is called before each frame is drawn.
    pub fn enter<T>(node: Gd<T>, contribute: fn(&mut T, &mut Gathered)) -> Option<Self>
    where
        T: WithBaseField + Inherits<Node3D>,
    {
        let stage = Stage::of(&node.clone().upcast())?;
        let id = node.instance_id();
        let membership =
            stage.join(id, move |gathered| contribute(&mut node.clone().bind_mut(), gathered));
        Some(Self { membership, jobs: Vec::new() })
    }

    pub fn stage(&self) -> &Stage {
        &self.membership.stage
    }

    /// Those that have not ended.
    pub fn jobs(&self) -> Vec<Gd<BakeJob>> {
        self.jobs.iter().filter(|job| !job.bind().is_finished()).cloned().collect()
    }

    pub fn keep(&mut self, job: &Gd<BakeJob>) {
        self.jobs = self.jobs();
        self.jobs.push(job.clone());
    }

    pub fn cancel_jobs(&mut self) {
        self.jobs.drain(..).for_each(|job| job.bind().cancel());
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.cancel_jobs();
    }
}

/// Where a node is, without its scale. It is `None` if the scale has flattened it.
pub fn placement(node: &Node3D) -> Option<Transform3D> {
    let Transform3D { basis, origin } = node.get_global_transform();
    let x = vec3(basis.col_a()).try_normalize()?;
    let y = vec3(basis.col_b()).reject_from_normalized(x).try_normalize()?;
    // A mirrored room keeps its light in the right places.
    let z = x.cross(y) * basis.determinant().signum();
    origin
        .is_finite()
        .then(|| Transform3D::new(Basis::from_cols(vector3(x), vector3(y), vector3(z)), origin))
}

/// Shows a new result in the inspector, and has the editor ask to save it.
pub fn announce_result(mut node: Gd<Node3D>) {
    if Engine::singleton().is_editor_hint() {
        node.notify_property_list_changed();
        EditorInterface::singleton().mark_scene_as_unsaved();
    }
}
