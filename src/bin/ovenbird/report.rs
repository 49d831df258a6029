//! What `env` says of each source.

use std::path::Path;

use ovenbird::Chosen;
use ovenbird::environment::Sun;
use ovenbird::files::{Batch, FileError, Record, Source, Target, TexelFormat, Times};
use serde_json::{Value, json};

use crate::byte_count;
use crate::hint::with_hint;
use crate::outcome::{Outcome, Reported};
use crate::terminal::{print, tell};

pub struct Report<'a> {
    batch: &'a Batch,
    json: bool,
    /// How an engine loads the first bake, which stands for the rest.
    snippet: Option<String>,
    /// Some bake is UASTC for three.js.
    needs_transcoder: bool,
    baked: usize,
    failed: usize,
    /// The first failure to print, if any.
    printing: Outcome,
}

impl<'a> Report<'a> {
    pub fn new(batch: &'a Batch, json: bool) -> Self {
        Self {
            batch,
            json,
            snippet: None,
            needs_transcoder: false,
            baked: 0,
            failed: 0,
            printing: Ok(()),
        }
    }

    pub fn failed(&mut self, source: &Path, error: &FileError) {
        self.failed += 1;
        let error = with_hint(error);
        tell(format_args!("error: {error}"));
        if self.json {
            self.print(json!({"source": source.to_string_lossy(), "error": error}));
        }
    }

    pub fn baked(&mut self, source: &Source, chosen: &Chosen, record: &Record) {
        self.baked += 1;
        self.warn(source.path(), record);
        if self.json {
            self.print_json(source.path(), chosen, record);
        } else {
            self.print_text(source.path(), chosen, record);
        }
    }

    /// A source that was skipped, with the record of the bake that it has.
    pub fn current(&mut self, source: &Source, mut record: Value) {
        self.baked += 1;
        if self.json {
            record["source"] = json!(source.path().to_string_lossy());
            record["error"] = json!(null);
            record["skipped"] = json!(true);
            self.print(record);
        } else {
            self.print(format!("Skipped {}: its files are up to date", source.path().display()));
        }
    }

    pub fn finish(mut self) -> Outcome {
        if self.needs_transcoder {
            tell(
                "note: to read UASTC a page also fetches three.js's transcoder, about 590 kB, or 260 kB gzipped; --format rgba16f needs none",
            );
        }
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

    fn warn(&self, source: &Path, record: &Record) {
        let name = source.display();
        let format = record.export.texel_format();
        if let Some(repairs) = record.repairs {
            tell(format_args!("warning: {name}: {repairs}"));
        }
        if record.dimmed > 0 {
            tell(format_args!(
                "note: {name}: {} texels were above {}, the most that {format} holds, so their light was spread as far as there was room; --extract-sun or --exposure would keep it in place",
                record.dimmed,
                format.brightest(),
            ));
        }
    }

    fn print_json(&mut self, source: &Path, chosen: &Chosen, record: &Record) {
        let mut line = record.to_json();
        line["source"] = json!(source.to_string_lossy());
        line["error"] = json!(null);
        line["backend"] = json!(chosen.backend.to_string());
        line["backend_reason"] = json!(chosen.reason.to_string());
        line["skipped"] = json!(false);
        self.print(line);
    }

    fn print_text(&mut self, source: &Path, chosen: &Chosen, record: &Record) {
        let export = &record.export;
        let name = source.display();
        let files: Vec<_> = record
            .files
            .iter()
            .zip(&record.bytes)
            .map(|(file, &bytes)| format!("{} ({})", file.display(), byte_count::show(bytes)))
            .collect();
        let Times { decode, bake, encode, write } = record.times;
        self.print(format!(
            "Baked {} (size {}, {} mips, irradiance {}, {}) from {name} ({}, {}) in {:.2} s on {chosen}",
            files.join(", "),
            export.settings.size,
            export.mip_count(),
            export.settings.irradiance_size,
            export.texel_format(),
            record.layout,
            record.color_space,
            (decode + bake + encode + write).as_secs_f32(),
        ));
        if self.batch.reading.extract_sun {
            self.print(record.sun.map_or(
                format!("No sun: no small light dominates {name}, so its lighting is whole."),
                describe_sun,
            ));
        }
        self.needs_transcoder |= export.texel_format() == TexelFormat::Uastc
            && matches!(export.target, Target::Three | Target::ThreeCubeUv);
        if self.snippet.is_none() {
            self.snippet = export.snippet(&record.name);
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
