//! The stage of each world, and its turn in a frame.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use godot::classes::{DirectionalLight3D, RenderingServer, World3D};
use godot::prelude::*;

use super::boxes::Gathered;
use super::census::Census;
use super::layers::StandIns;
use super::materials::Materials;
use super::member::Visit;
use super::table::Table;
use crate::callbacks;
use crate::main_thread::{main_thread_cell, scene_tree};
use crate::task::until;

main_thread_cell! {
    /// By their worlds.
    static STAGES: BTreeMap<InstanceId, Weak<Shared>> = BTreeMap::new();
}
main_thread_cell! {
    /// The nodes that have entered the tree since the last update.
    static ADDED: Vec<Gd<Node3D>> = Vec::new();
}

type Contribution = Rc<dyn Fn(&mut Gathered)>;

/// Joins the add-on's nodes in one world to the meshes that they light. It lasts while any of them, or
/// any capture, holds it.
#[derive(Clone)]
pub struct Stage(Rc<Shared>);

/// The cells are apart, since a node uses some of them during its contribution.
struct Shared {
    world: Gd<World3D>,
    contributions: RefCell<BTreeMap<InstanceId, Contribution>>,
    /// Each capture under way holds a clone.
    sessions: Rc<()>,
    volume_bakes: RefCell<Vec<Weak<()>>>,
    /// Whether the whole tree must be searched for members.
    needs_search: Cell<bool>,
    state: RefCell<State>,
}

/// Members are dropped first, since they draw with the materials, which read the table.
struct State {
    census: Census,
    materials: Materials,
    table: Option<Table>,
    stand_ins: StandIns,
    was_capturing: bool,
}

/// A node's place on a stage. Dropping it takes the node off.
pub struct Membership {
    pub stage: Stage,
    node: InstanceId,
}

/// While there is one, what moves is hidden from captures.
pub struct Session {
    _token: Rc<()>,
    _stage: Stage,
}

impl Stage {
    /// `None` for a node that is in no world. Call it on the main thread.
    pub fn of(node: &Gd<Node3D>) -> Option<Self> {
        let world =
            (node.is_instance_valid() && node.is_inside_tree()).then(|| node.get_world_3d())??;
        let id = world.instance_id();
        let existing = STAGES.with(|stages| stages.borrow().get(&id).and_then(Weak::upgrade));
        Some(Self(existing.unwrap_or_else(|| {
            let shared = Rc::new(Shared::new(world));
            STAGES.with(|stages| stages.borrow_mut().insert(id, Rc::downgrade(&shared)));
            listen();
            shared
        })))
    }

    /// `contribute` is called before each frame is drawn.
    pub fn join(
        self,
        node: InstanceId,
        contribute: impl Fn(&mut Gathered) + 'static,
    ) -> Membership {
        self.0.contributions.borrow_mut().insert(node, Rc::new(contribute));
        Membership { stage: self, node }
    }

    pub fn world(&self) -> Gd<World3D> {
        self.0.world.clone()
    }

    /// Has every node read afresh before the next frame.
    pub fn refresh(&self) {
        self.0.needs_search.set(true);
    }

    pub fn suns(&self) -> Vec<Gd<DirectionalLight3D>> {
        self.0.state.borrow().census.suns()
    }

    pub fn hidden_layers(&self) -> Rc<Cell<u32>> {
        self.0.state.borrow().stand_ins.hidden()
    }

    /// Waits until every node has been seen again, and hidden if it should be.
    pub async fn begin_capture(&self) -> Session {
        let session = Session { _token: self.0.sessions.clone(), _stage: self.clone() };
        self.0.state.borrow_mut().census.hurry();
        until(|| {
            let state = self.0.state.borrow();
            (state.was_capturing && state.census.has_seen_all()).then_some(())
        })
        .await;
        session
    }

    /// [`volumes_baked`](Self::volumes_baked) waits until the result has been dropped.
    pub fn begin_volume_bake(&self) -> Rc<()> {
        let token = Rc::new(());
        let mut bakes = self.0.volume_bakes.borrow_mut();
        bakes.retain(|bake| bake.strong_count() > 0);
        bakes.push(Rc::downgrade(&token));
        token
    }

    /// Waits for the volumes that are being baked now, so that a capture shows their light.
    pub async fn volumes_baked(&self) {
        let bakes = self.0.volume_bakes.borrow().clone();
        until(|| bakes.iter().all(|bake| bake.strong_count() == 0).then_some(())).await;
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.stage.0.contributions.borrow_mut().remove(&self.node);
    }
}

impl Shared {
    fn new(world: Gd<World3D>) -> Self {
        let state = State {
            census: Census::new(world.clone()),
            materials: Materials::default(),
            table: None,
            stand_ins: StandIns::default(),
            was_capturing: false,
        };
        Self {
            world,
            contributions: RefCell::default(),
            sessions: Rc::new(()),
            volume_bakes: RefCell::default(),
            needs_search: Cell::new(true),
            state: state.into(),
        }
    }

    fn gather(&self) -> Gathered {
        let contributions: Vec<_> = self.contributions.borrow().values().cloned().collect();
        let mut gathered = Gathered::default();
        contributions.iter().for_each(|contribute| contribute(&mut gathered));
        gathered
    }

    fn update(&self, gathered: &Gathered, added: &[Gd<Node3D>]) {
        let State { census, materials, table, stand_ins, was_capturing } =
            &mut *self.state.borrow_mut();
        let is_capturing = Rc::strong_count(&self.sessions) > 1;
        if std::mem::replace(was_capturing, is_capturing) != is_capturing {
            census.hurry();
        }
        if table.is_none() && gathered.probes.len() + gathered.volumes.len() > 0 {
            *table = Some(Table::new());
            census.hurry();
        }
        let probes = table.as_ref().map(Table::textures);

        let mut visit = Visit { gathered, materials, stand_ins, probes, is_capturing };
        let found = if self.needs_search.take() { all_nodes() } else { Vec::new() };
        found.iter().chain(added).for_each(|node| census.add(node, &mut visit));
        census.take_turns(&mut visit);

        materials.light(gathered, probes);
        if let Some(table) = table {
            table.update(gathered, census.camera_position().unwrap_or_default());
        }
    }
}

/// Gives every stage its turn.
pub fn update_all() {
    let stages: Vec<_> = STAGES.with(|stages| {
        stages.borrow_mut().retain(|_, stage| stage.strong_count() > 0);
        stages.borrow().values().filter_map(Weak::upgrade).collect()
    });
    // Contributions come first, since they may add nodes.
    let gathered: Vec<_> = stages.iter().map(|stage| stage.gather()).collect();
    let added = ADDED.with(|added| added.take());
    stages.iter().zip(&gathered).for_each(|(stage, gathered)| stage.update(gathered, &added));
}

pub fn node_added(node: Gd<Node>) {
    // Nodes are added on the main thread only, and on no other are there stages.
    if STAGES.with(|stages| !stages.borrow().is_empty())
        && let Ok(node) = node.try_cast()
    {
        ADDED.with(|added| added.borrow_mut().push(node));
    }
}

fn all_nodes() -> Vec<Gd<Node3D>> {
    let Some(root) = scene_tree().ok().and_then(|tree| tree.get_root()) else { return Vec::new() };
    let found = root.find_children_ex("*").type_("Node3D").owned(false).done();
    found.iter_shared().filter_map(|node| node.try_cast().ok()).collect()
}

fn listen() {
    let connect = |mut source: Gd<Object>, signal: &str, callback: Callable| {
        if !source.is_connected(signal, &callback) {
            source.connect(signal, &callback);
        }
    };
    connect(RenderingServer::singleton().upcast(), "frame_pre_draw", callbacks::before_draw());
    if let Ok(tree) = scene_tree() {
        connect(tree.upcast(), "node_added", callbacks::node_added());
    }
}
