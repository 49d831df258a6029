//! Shares each frame's views among all captures, in the order of asking.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::prelude::*;

use super::faces::Faces;
use super::readback::{self, Readback};
use super::rig::{Rig, View};
use crate::error::Problem;
use crate::main_thread::main_thread_cell;
use crate::task::until;

/// A cube is drawn within one frame. The engine tracks visibility ranges for 64 viewports of a world.
const ALLOWED_VIEWS: RangeInclusive<i64> = 6..=48;
/// A rig is slow to make, so it is kept so long for the next capture.
const RIG_LIFE: Duration = Duration::from_secs(5);

static VIEWS_PER_FRAME: AtomicI64 = AtomicI64::new(12);

main_thread_cell! {
    static QUEUE: Queue = Queue::EMPTY;
}

type Answer = RefCell<Option<Result<Faces, Problem>>>;

/// A cube that has been asked for. Dropping it withdraws the request.
pub struct Drawing(Rc<Answer>);

struct Request {
    view: View,
    answer: Weak<Answer>,
}

struct Queue {
    waiting: VecDeque<Request>,
    aimed: Vec<(Rig, Request)>,
    /// The number of frames that had been drawn when those were aimed.
    aimed_at: i32,
    reading: Vec<(Readback, Weak<Answer>)>,
    /// With the time of their last use.
    idle: Vec<(Rig, Instant)>,
}

impl Drawing {
    pub fn start(view: View) -> Self {
        let answer = Rc::default();
        let request = Request { view, answer: Rc::downgrade(&answer) };
        QUEUE.with(|queue| queue.borrow_mut().waiting.push_back(request));
        Self(answer)
    }

    pub async fn faces(self) -> Result<Faces, Problem> {
        until(|| self.0.take()).await
    }
}

pub fn views_per_frame() -> i64 {
    VIEWS_PER_FRAME.load(Ordering::Relaxed)
}

pub fn cubes_per_frame() -> usize {
    views_per_frame() as usize / 6
}

pub fn set_views_per_frame(views: i64) -> Result<(), Problem> {
    if !ALLOWED_VIEWS.contains(&views) {
        return Err(Problem::argument("views_per_frame", &views.to_variant(), "from 6 to 48"));
    }
    VIEWS_PER_FRAME.store(views, Ordering::Relaxed);
    Ok(())
}

/// Answers the requests whose pictures have come. Call it after each frame, whether or not that was drawn.
pub fn collect() {
    QUEUE.with(|queue| queue.borrow_mut().collect());
}

/// Chooses the views that the next frame draws.
pub fn aim() {
    QUEUE.with(|queue| queue.borrow_mut().aim());
}

/// Frees the rigs, which must happen before the rendering server goes.
pub fn release() {
    drop(QUEUE.with(|queue| queue.replace(Queue::EMPTY)));
    readback::forget_all();
}

impl Queue {
    const EMPTY: Self = Self {
        waiting: VecDeque::new(),
        aimed: Vec::new(),
        aimed_at: 0,
        reading: Vec::new(),
        idle: Vec::new(),
    };

    fn collect(&mut self) {
        if !self.aimed.is_empty() && Engine::singleton().get_frames_drawn() != self.aimed_at {
            for (rig, request) in self.aimed.drain(..) {
                self.reading.push((Readback::start(&rig), request.answer));
                rig.rest();
                self.idle.push((rig, Instant::now()));
            }
        }
        self.reading.retain_mut(|(readback, answer)| {
            let Some(faces) = readback.poll() else { return true };
            if let Some(answer) = answer.upgrade() {
                answer.replace(Some(faces));
            }
            false
        });
        // The device hands its pictures over only as later frames are drawn.
        match self.idle.first().filter(|_| !self.reading.is_empty()) {
            Some((rig, _)) => rig.ask_for_frame(),
            None => self.idle.retain(|(_, used)| used.elapsed() < RIG_LIFE),
        }
    }

    fn aim(&mut self) {
        while self.aimed.len() < cubes_per_frame()
            && let Some(request) = self.waiting.pop_front()
        {
            if request.answer.strong_count() == 0 {
                continue;
            }
            let fitting = self.idle.iter().position(|(rig, _)| rig.size == request.view.size);
            let rig =
                fitting.map_or_else(|| Rig::new(request.view.size), |at| self.idle.remove(at).0);
            rig.aim(&request.view);
            self.aimed.push((rig, request));
            self.aimed_at = Engine::singleton().get_frames_drawn();
        }
    }
}
