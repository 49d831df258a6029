//! The library's services, each started on first use: the editor loads the extension just to import.

use std::sync::Arc;

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use ovenbird::{BackendChoice, Baker};
use parking_lot::Mutex;

use crate::error::Problem;

const SETTING: &str = "ovenbird/backend";
const CHOICES: [(&str, BackendChoice); 3] =
    [("auto", BackendChoice::Auto), ("gpu", BackendChoice::Gpu), ("cpu", BackendChoice::Cpu)];

struct Bakers {
    /// An index into `CHOICES` that overrides the project setting.
    chosen: Option<usize>,
    /// One stays when another is chosen, so that its jobs finish.
    started: [Option<Arc<Baker>>; 3],
    is_shut_down: bool,
}

static BAKERS: Mutex<Bakers> =
    Mutex::new(Bakers { chosen: None, started: [None, None, None], is_shut_down: false });

pub fn declare_project_setting() {
    BAKERS.lock().is_shut_down = false;
    let (mut settings, default) = (ProjectSettings::singleton(), CHOICES[0].0.to_variant());
    if !settings.has_setting(SETTING) {
        settings.set_setting(SETTING, &default);
    }
    settings.set_initial_value(SETTING, &default);
    settings.set_as_basic(SETTING, true);
    let choices = CHOICES.map(|(name, _)| name).join(",");
    let info = vdict! { "name" => SETTING, "type" => VariantType::STRING.ord(), "hint" => PropertyHint::ENUM.ord(), "hint_string" => choices };
    settings.add_property_info(&info);
}

fn parse(what: &str, name: &Variant) -> Result<usize, Problem> {
    let text = name.to_string();
    let index = CHOICES.iter().position(|(choice, _)| choice.eq_ignore_ascii_case(text.trim()));
    index.ok_or_else(|| Problem::argument(what, name, "\"auto\", \"gpu\" or \"cpu\""))
}

fn chosen() -> Result<usize, Problem> {
    let chosen = BAKERS.lock().chosen;
    chosen.map_or_else(
        || parse(SETTING, &ProjectSettings::singleton().get_setting_with_override(SETTING)),
        Ok,
    )
}

pub fn choice() -> Result<&'static str, Problem> {
    Ok(CHOICES[chosen()?].0)
}

pub fn choose(name: &GString) -> Result<(), Problem> {
    BAKERS.lock().chosen = Some(parse("backend", &name.to_variant())?);
    Ok(())
}

/// The baker of the present choice. Do not keep it: shutting down must be able to drop it.
pub fn current() -> Result<Arc<Baker>, Problem> {
    let (index, mut bakers) = (chosen()?, BAKERS.lock());
    if bakers.is_shut_down {
        return Err(Problem::ShutDown);
    }
    match &mut bakers.started[index] {
        Some(baker) => Ok(baker.clone()),
        empty => Ok(empty.insert(Baker::new(CHOICES[index].1)?.into()).clone()),
    }
}

pub fn shut_down() {
    let stopped = std::mem::replace(
        &mut *BAKERS.lock(),
        Bakers { chosen: None, started: Default::default(), is_shut_down: true },
    );
    drop(stopped);
}
