//! How a file was baked, as the file itself records it.

use super::presets::Content;
use super::{Export, Target};
use crate::environment::Settings;
use crate::files::containers::{Notes, RECIPE_BYTES, recipe_in, recipe_note};
use crate::files::read::{Layout, Reading};

/// Files hold an index into each of these lists, so they only ever grow at their ends.
const TARGETS: [Target; 11] = {
    use Target::*;
    [Envm, Bevy, Three, Filament, Gltf, Godot, Ktx2, Dds, Exr, ThreeCubeUv, Babylon]
};
const LAYOUTS: [Layout; 9] = {
    use Layout::*;
    [
        Panorama,
        Dome,
        HorizontalCross,
        VerticalCross,
        HorizontalStrip,
        VerticalStrip,
        Sheet3x2,
        Sheet2x3,
        OpenexrCube,
    ]
};
const VERSION: u32 = 1;

/// What is needed to measure a file against its source.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    /// Who it was baked for, which gives its convention.
    pub target: Target,
    /// Which of that target's files it is, in the order of [`Export::endings`].
    pub file: usize,
    /// The levels that were baked. Any after them only pad the chain.
    pub mips: u32,
    /// Whether its chain was fitted to the engine's sampler.
    pub is_fitted: bool,
    /// How its source was read.
    pub reading: Reading,
    /// See [`Settings`].
    pub rotation_degrees: f32,
    /// See [`Settings`].
    pub clamp: f32,
    /// See [`Settings`].
    pub clamp_mip0: bool,
}

impl Recipe {
    pub(super) fn new(export: &Export, reading: Reading, file: usize) -> Self {
        let Settings { rotation_degrees, clamp, clamp_mip0, .. } = export.settings;
        let is_chain = matches!(export.target.preset().files[file].1, Content::Chain(_));
        let mips = if is_chain { export.mip_count() } else { 1 };
        let is_fitted = is_chain && export.is_fitted();
        Self {
            target: export.target,
            file,
            mips,
            is_fitted,
            reading,
            rotation_degrees,
            clamp,
            clamp_mip0,
        }
    }

    /// The recipe among a file's notes.
    pub fn in_notes(notes: &Notes) -> Option<Self> {
        let words: [u32; RECIPE_BYTES / 4] = bytemuck::cast(recipe_in(notes)?);
        let [VERSION, target, file, mips, flags, layout, rotation, exposure, clamp] = words else {
            return None;
        };
        let [is_fitted, clamp_mip0, mirror, extract_sun] =
            [0, 1, 2, 3].map(|bit| flags >> bit & 1 == 1);
        let target = *TARGETS.get(target as usize)?;
        let layout = LAYOUTS.get(layout as usize).copied();
        ((file as usize) < target.preset().files.len()).then_some(Self {
            target,
            file: file as usize,
            mips,
            is_fitted,
            reading: Reading {
                layout,
                exposure_stops: f32::from_bits(exposure),
                mirror,
                extract_sun,
            },
            rotation_degrees: f32::from_bits(rotation),
            clamp: f32::from_bits(clamp),
            clamp_mip0,
        })
    }

    /// The note that [`in_notes`](Self::in_notes) reads.
    pub(super) fn note(&self) -> (String, String) {
        let Reading { layout, exposure_stops, mirror, extract_sun } = self.reading;
        let index = |found: Option<usize>| found.map_or(u32::MAX, |index| index as u32);
        let flags = [self.is_fitted, self.clamp_mip0, mirror, extract_sun];
        let words = [
            VERSION,
            index(TARGETS.iter().position(|&target| target == self.target)),
            self.file as u32,
            self.mips,
            (0..).zip(flags).map(|(bit, is_set)| u32::from(is_set) << bit).sum(),
            index(LAYOUTS.iter().position(|&known| Some(known) == layout)),
            self.rotation_degrees.to_bits(),
            exposure_stops.to_bits(),
            self.clamp.to_bits(),
        ];
        recipe_note(bytemuck::cast_slice(&words))
    }

    pub(in crate::files) fn content(&self) -> Content {
        self.target.preset().files[self.file].1
    }

    /// The same for a person: the target, what the file holds, how it is read, and any settings.
    pub(in crate::files) fn in_words(&self) -> Notes {
        let holds = match self.content() {
            Content::Diffuse(_) => "the diffuse light, E / π",
            Content::Sky(_) => "the sky",
            _ if self.is_fitted => "GGX mips, fitted to the engine's sampler",
            _ => "GGX mips, exact at each texel",
        };
        let Reading { layout, exposure_stops, mirror, extract_sun } = self.reading;
        let number = |name: &str, value: f32| (value != 0.0).then(|| format!("{name} {value}"));
        let settings = [
            layout.map(|layout| format!("layout {layout}")),
            number("rotate", self.rotation_degrees),
            number("exposure", exposure_stops),
            number("clamp", self.clamp),
            self.clamp_mip0.then(|| "clamp-mip0".into()),
            mirror.then(|| "mirror".into()),
            extract_sun.then(|| "extract-sun".into()),
        ];
        let settings = settings.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let convention = self.target.convention();
        let orientation = format!(
            "the target's own turn of {}°, read at a direction times {}",
            convention.turn_degrees, convention.lookup
        );
        let notes = [
            ("target", self.target.to_string()),
            ("holds", holds.into()),
            ("orientation", orientation),
            ("settings", settings),
        ];
        notes
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(key, text)| (key.into(), text))
            .collect()
    }
}
