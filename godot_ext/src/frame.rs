//! The order of the extension's work in a frame.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{capture, clock, job, stage};

static HAS_UPDATED_STAGES: AtomicBool = AtomicBool::new(false);

/// All scripts have run by now, so whatever they changed is lit rightly in this very frame.
pub fn before_draw() {
    HAS_UPDATED_STAGES.store(true, Ordering::Relaxed);
    clock::timed(stage::update_all);
}

pub fn end() {
    // A headless engine draws no frames, and an idle editor few.
    if !HAS_UPDATED_STAGES.swap(false, Ordering::Relaxed) {
        clock::timed(stage::update_all);
    }
    clock::timed(capture::collect);
    job::poll_all();
    clock::timed(capture::aim);
}
