//! One [`Baker`] for each choice of back end. Each starts on first use, since the editor often
//! loads the extension only to import files.

use std::sync::Arc;

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use ovenbird::{BackendChoice, Baker, JobKind, RowScheduler, Ticket, Watcher};
use parking_lot::Mutex;

use crate::error::Problem;

const SETTING: &str = "ovenbird/backend";

/// A value of the project setting.
#[derive(Clone, Copy)]
struct Choice {
    name: &'static str,
    backend: BackendChoice,
}

/// The first is the default.
const CHOICES: [Choice; 3] = [
    Choice { name: "auto", backend: BackendChoice::Auto },
    Choice { name: "gpu", backend: BackendChoice::Gpu },
    Choice { name: "cpu", backend: BackendChoice::Cpu },
];

struct Bakers {
    /// An index into `CHOICES` that overrides the project setting.
    chosen: Option<usize>,
    /// In the order of `CHOICES`. A baker is kept when another is chosen, so that its jobs finish.
    started: [Option<Arc<Baker>>; CHOICES.len()],
    is_shut_down: bool,
}

static BAKERS: Mutex<Bakers> =
    Mutex::new(Bakers { chosen: None, started: [None, None, None], is_shut_down: false });

pub fn declare_project_setting() {
    BAKERS.lock().is_shut_down = false;
    let mut settings = ProjectSettings::singleton();
    let default = CHOICES[0].name.to_variant();
    if !settings.has_setting(SETTING) {
        settings.set_setting(SETTING, &default);
    }
    settings.set_initial_value(SETTING, &default);
    settings.set_as_basic(SETTING, true);
    let choices = CHOICES.map(|choice| choice.name).join(",");
    let info = vdict! {
        "name" => SETTING,
        "type" => VariantType::STRING.ord(),
        "hint" => PropertyHint::ENUM.ord(),
        "hint_string" => choices,
    };
    settings.add_property_info(&info);
}

/// The index in `CHOICES` of a name. `what` says where the name came from, for the error.
fn parse(what: &str, name: &Variant) -> Result<usize, Problem> {
    let text = name.to_string();
    let index = CHOICES.iter().position(|choice| choice.name.eq_ignore_ascii_case(text.trim()));
    index.ok_or_else(|| Problem::argument(what, name, "\"auto\", \"gpu\" or \"cpu\""))
}

fn chosen() -> Result<usize, Problem> {
    let chosen = BAKERS.lock().chosen;
    chosen.map_or_else(
        || parse(SETTING, &ProjectSettings::singleton().get_setting_with_override(SETTING)),
        Ok,
    )
}

/// The name of the present choice.
pub fn choice() -> Result<&'static str, Problem> {
    Ok(CHOICES[chosen()?].name)
}

pub fn choose(name: &GString) -> Result<(), Problem> {
    BAKERS.lock().chosen = Some(parse("backend", &name.to_variant())?);
    Ok(())
}

/// The baker of the present choice. Do not keep it: shutting down must be able to drop it.
pub fn current() -> Result<Arc<Baker>, Problem> {
    let index = chosen()?;
    let mut bakers = BAKERS.lock();
    if bakers.is_shut_down {
        return Err(Problem::ShutDown);
    }
    match &mut bakers.started[index] {
        Some(baker) => Ok(baker.clone()),
        empty => Ok(empty.insert(Baker::new(CHOICES[index].backend)?.into()).clone()),
    }
}

pub fn shut_down() {
    let stopped = std::mem::replace(
        &mut *BAKERS.lock(),
        Bakers { chosen: None, started: Default::default(), is_shut_down: true },
    );
    // Dropping a baker waits for its workers, so the lock is released first.
    drop(stopped);
}

/// Queues work on the current baker.
pub fn submit<T: Send + 'static>(
    kind: JobKind,
    mut work: impl FnMut(&dyn RowScheduler, &dyn Watcher) -> Result<T, Problem> + Send + 'static,
) -> Result<Ticket<Result<T, Problem>>, Problem> {
    // The baker must see the library's errors, to recover from a lost device.
    Ok(current()?.submit(kind, move |scheduler, watcher| match work(scheduler, watcher) {
        Err(Problem::Environment(error)) => Err(error.into()),
        Err(Problem::Terrain(error)) => Err(error.into()),
        other => Ok(other),
    })?)
}

/// The outcome of work from [`submit`], if it has ended.
pub fn take<T>(ticket: &mut Ticket<Result<T, Problem>>) -> Option<Result<T, Problem>> {
    ticket.try_take().map(|outcome| outcome?)
}
