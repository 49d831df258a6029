//! What `env` says of each source.

use std::path::Path;

use ovenbird::Backend;
use ovenbird::environment::Sun;
use ovenbird::files::{Batch, FileError, Record, Source, Times};
use serde_json::json;

use crate::hint::with_hint;
use crate::terminal::{print, tell};
use crate::{Outcome, Reported};

pub struct Report<'a> {
    batch: &'a Batch,
    json: bool,
    /// For the first bake, which stands for the rest.
    snippet: Option<String>,
    baked: usize,
    failed: usize,
    printing: Outcome,
}

impl<'a> Report<'a> {
    pub fn new(batch: &'a Batch, json: bool) -> Self {
        Self { batch, json, snippet: None, baked: 0, failed: 0, printing: Ok(()) }
    }

    pub fn failed(&mut self, source: &Path, error: &FileError) {
        self.failed += 1;
        let error = with_hint(error);
        tell(format_args!("error: {error}"));
        if self.json {
            self.print(json!({"source": source.to_string_lossy(), "error": error}));
        }
    }

    pub fn baked(&mut self, source: &Source, backend: &Backend, record: &Record) {
        let export = &self.batch.export;
        let name = source.path().display();
        let settings = export.settings;
        let mips = export.mip_count();
        let format = export.texel_format();
        self.baked += 1;
        if let Some(repairs) = record.repairs {
            tell(format_args!("warning: {name}: {repairs}"));
        }
        if record.dimmed > 0 {
            tell(format_args!(
                "note: {name}: {} texels were dimmed to {}, the most that {format} holds; --extract-sun or --exposure would keep that light",
                record.dimmed,
                format.brightest(),
            ));
        }
        let snippet = export.snippet(&record.name);
        if self.json {
            let mut line = record.to_json();
            for (key, value) in [
                ("source", json!(source.path().to_string_lossy())),
                ("error", json!(null)),
                ("backend", json!(backend.to_string())),
                ("target", json!(export.target.to_string())),
                ("format", json!(format.to_string())),
                ("size", json!(settings.size)),
                ("mips", json!(mips)),
                ("load", json!(snippet)),
            ] {
                line[key] = value;
            }
            return self.print(line);
        }
        self.snippet = self.snippet.take().or(snippet);
        let files: Vec<_> = record.files.iter().map(|file| file.to_string_lossy()).collect();
        let Times { decode, bake, encode, write } = record.times;
        self.print(format!(
            "Baked {} (size {}, {mips} mips, irradiance {}, {format}) from {name} ({}, {}) in {:.2} s on {backend}",
            files.join(", "),
            settings.size,
settings.irradiance_size, record.layout, record.color_space,
            (decode + bake + encode + write).as_secs_f32(),
        ));
        if self.batch.reading.extract_sun {
            self.print(record.sun.map_or(
                format!("No sun: no small light dominates {name}, so its lighting is whole."),
                describe_sun,
            ));
        }
    }

    pub fn finish(mut self) -> Outcome {
        if let Some(snippet) = self.snippet.take() {
            self.print(format!(
                "\nTo load it ({}), with its folder as the root of the assets:\n\n{snippet}",
                self.batch.export.target
            ));
        }
        self.printing?;
        match (self.failed, self.failed + self.baked) {
            (0, _) => Ok(()),
            (_, 1) => Err(Reported.into()),
            (failed, all) => Err(format!("{failed} of {all} sources failed").into()),
        }
    }

    /// A failure to print does not stop the bakes; it is reported after them.
    fn print(&mut self, line: impl std::fmt::Display) {
        if self.printing.is_ok() {
            self.printing = print(line);
        }
    }
}

fn describe_sun(
    Sun { direction, color, irradiance, angular_diameter_degrees, share }: Sun,
) -> String {
    format!(
        "Sun: towards {direction:.4}, colour {color:.3}, irradiance {irradiance:.4}, {angular_diameter_degrees:.2}° across; it was {:.0}% of the light, and is not in the files, so add it as a directional light",
        share * 100.0
    )
}
