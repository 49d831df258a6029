//! Chooses the size and the format of a bake, by its source and its budget.

use std::collections::BTreeMap;

use super::baked::Baked;
use super::{Export, ExportError};
use crate::environment::reference::{Measure, Screen};
use crate::environment::{Cube, EnvError, HdrImage, PREFILTER_SIZES, Settings, resample_to_cube};
use crate::files::read::Reading;
use crate::files::{Cause, CubeFile, TexelFormat};
use crate::{RowScheduler, RunError, Unwatched, Watcher};

/// The highest level whose files every decoder reads without more memory.
const BUDGET_ZSTD: u8 = 19;
/// zstd takes at least about a tenth off any chain, so the search starts at a size that should just fit.
const USUAL_SHARE: f64 = 0.9;
/// A chain of twice the edge has four times the texels, and at least this many times the bytes.
const LEAST_GROWTH: u64 = 3;
/// Below this edge a file grows by less, since much of CubeUV's and Babylon's is of a fixed size.
const LEAST_STEADY_SIZE: u32 = 64;
/// Enough directions to rank the candidates, over a source that is shrunk to a cube of this edge.
const JUDGED_DIRECTIONS: usize = 100;
const JUDGED_SIZE: u32 = 256;

/// A size and a format, and their files.
struct Candidate {
    /// Its place among the sizes of its search.
    place: usize,
    export: Export,
    files: Vec<(Vec<u8>, usize)>,
}

impl Candidate {
    fn bytes(&self) -> u64 {
        self.files.iter().map(|(bytes, _)| bytes.len() as u64).sum()
    }

    /// The fewest bytes that the next size up could have. Only the first file, the chain, grows.
    fn least_bytes_of_larger(&self) -> u64 {
        let growth = if self.export.settings.size < LEAST_STEADY_SIZE { 1 } else { LEAST_GROWTH };
        self.bytes() + (growth - 1) * self.files[0].0.len() as u64
    }
}

/// The search for what fits a budget. Each size is baked once, for all the formats.
struct Search<'a> {
    budget: u64,
    /// The largest first.
    sizes: Vec<Export>,
    bake: &'a dyn Fn(&Export) -> Result<Baked, ExportError>,
    /// By their place among the sizes.
    bakes: BTreeMap<usize, Baked>,
}

impl Search<'_> {
    /// The largest size that fits in `format`, down to the one at `last`.
    fn largest_fit(&mut self, format: TexelFormat, last: usize) -> Result<Candidate, ExportError> {
        let budget = self.budget;
        let should_fit =
            |sized: &Export| USUAL_SHARE * sized.raw_bytes(format) as f64 <= budget as f64;
        let start = self.sizes[..last].iter().position(should_fit).unwrap_or(last);
        let mut best = self.encode(start, format)?;
        while best.place > 0 && best.least_bytes_of_larger() <= budget {
            let larger = self.encode(best.place - 1, format)?;
            if larger.bytes() > budget {
                break;
            }
            best = larger;
        }
        while best.bytes() > budget {
            if best.place == last {
                let size = best.export.settings.size;
                return Err(ExportError::OverBudget {
                    budget,
                    smallest: best.bytes(),
                    size,
                    format,
                });
            }
            best = self.encode(best.place + 1, format)?;
        }
        Ok(best)
    }

    /// The place of the smallest size at which `format` could beat those that fit already, if there is one.
    fn last_worth_trying(&self, format: TexelFormat, fitting: &[Candidate]) -> Option<usize> {
        // Without blocks, a format's own error is too small to see, so only a larger size looks better.
        let clean =
            fitting.iter().filter(|candidate| !candidate.export.texel_format().has_blocks());
        let Some(best) = clean.min_by_key(|candidate| candidate.place) else {
            return Some(self.sizes.len() - 1);
        };
        let is_denser =
            best.export.raw_bytes(format) < best.export.raw_bytes(best.export.texel_format());
        best.place.checked_sub(1).filter(|_| is_denser)
    }

    fn encode(&mut self, place: usize, format: TexelFormat) -> Result<Candidate, ExportError> {
        let mut baked = self.take(place)?;
        baked.export.format = Some(format);
        let baked = self.bakes.entry(place).or_insert(baked);
        baked.check_range()?;
        Ok(Candidate { place, export: baked.export, files: files_of(baked)? })
    }

    fn take(&mut self, place: usize) -> Result<Baked, ExportError> {
        self.bakes.remove(&place).map_or_else(|| (self.bake)(&self.sizes[place]), Ok)
    }
}

impl Export {
    /// Bakes each mip at the target's own roughness and in its orientation.
    pub fn bake(
        &self,
        source: &HdrImage,
        scheduler: &dyn RowScheduler,
        watcher: &dyn Watcher,
    ) -> Result<Baked, ExportError> {
        self.bake_as_read(source, Reading::default(), scheduler, watcher)
    }

    /// The same, for files that record the `reading` that `source` has been through.
    pub(in crate::files) fn bake_as_read(
        &self,
        source: &HdrImage,
        reading: Reading,
        scheduler: &dyn RowScheduler,
        watcher: &dyn Watcher,
    ) -> Result<Baked, ExportError> {
        self.check()?;
        let export = self.sized_for(source);
        let bake = |export: &Export| Baked::new(export, source, reading, scheduler, watcher);
        let Some(budget) = self.budget else {
            let baked = bake(&export)?;
            return baked.check_range().map(|()| baked);
        };

        let sizes = export.sizes_to_try().collect();
        let mut search = Search { budget, sizes, bake: &bake, bakes: BTreeMap::new() };
        let mut fitting = Vec::new();
        let mut refusals = Vec::new();
        for format in export.formats_to_try() {
            let Some(last) = search.last_worth_trying(format, &fitting) else { continue };
            match search.largest_fit(format, last) {
                Ok(candidate) => fitting.push(candidate),
                Err(ExportError::Bake(failure)) => return Err(failure.into()),
                Err(refusal) => refusals.push(refusal),
            }
        }
        // If nothing fits, the nearest miss tells the user most.
        let miss = |refusal: &ExportError| match *refusal {
            ExportError::OverBudget { smallest, .. } => smallest,
            _ => u64::MAX,
        };
        let best = match (fitting.len(), refusals.into_iter().min_by_key(miss)) {
            (0, Some(refusal)) => return Err(refusal),
            (1, _) => 0,
            _ => export.closest(source, &fitting, scheduler)?,
        };
        let Candidate { place, export, files } = fitting.swap_remove(best);
        Ok(Baked { export, files: Some(files), ..search.take(place)? })
    }

    fn formats_to_try(&self) -> Vec<TexelFormat> {
        let all = self.target.formats().iter().copied().filter(|format| format.is_built());
        self.format.map_or_else(|| all.collect(), |format| vec![format])
    }

    /// The export at each size that it can have, the largest first.
    fn sizes_to_try(&self) -> impl Iterator<Item = Self> {
        let zstd = self.zstd.or(self.target.preset().zstd.map(|_| BUDGET_ZSTD));
        let sizes = (PREFILTER_SIZES.start().ilog2()..=self.settings.size.ilog2())
            .rev()
            .map(|log2| 1 << log2);
        let sized = sizes.map(move |size| Self {
            settings: Settings { size, ..self.settings },
            zstd,
            budget: None,
            ..*self
        });
        sized.filter(|export| export.check().is_ok())
    }

    /// The bytes of the chain in `format`, before it is compressed.
    fn raw_bytes(&self, format: TexelFormat) -> u64 {
        let of_level = |size: u32| 6 * format.bytes_of(size as usize, size as usize) as u64;
        self.ladder().rungs().map(|rung| of_level(rung.size)).sum()
    }

    /// The index of the candidate with the least error on screen.
    fn closest(
        &self,
        source: &HdrImage,
        candidates: &[Candidate],
        scheduler: &dyn RowScheduler,
    ) -> Result<usize, ExportError> {
        let cube = resample_to_cube(source, JUDGED_SIZE, scheduler)?;
        let shrunk = HdrImage::cube(
            JUDGED_SIZE,
            cube.texels().iter().map(|&[r, g, b, _]| [r, g, b]).collect(),
        )?;
        let convention = self.target.convention();
        let measure = Measure {
            clamp: self.settings.clamp,
            rotation_degrees: self.settings.rotation_degrees + convention.turn_degrees,
            ..Measure::default()
        };
        let screen = Screen::new(&measure, &shrunk, convention, JUDGED_DIRECTIONS, &Unwatched)
            .map_err(EnvError::from)?;
        let error_of = |candidate: &Candidate| {
            let file = CubeFile::from_bytes(&candidate.files[0].0).map_err(as_export_error)?;
            let levels: Vec<_> = file.levels.iter().map(Cube::view).collect();
            Ok(screen.errors_of(&levels, candidate.export.ladder()).overall.mean)
        };
        let errors = candidates.iter().map(error_of).collect::<Result<Vec<_>, ExportError>>()?;
        Ok((0..errors.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0))
    }
}

fn files_of(baked: &Baked) -> Result<Vec<(Vec<u8>, usize)>, ExportError> {
    let files = baked.encode().map_err(EnvError::from)?;
    let whole = files.iter().map(|file| Ok((file.to_bytes()?.into_owned(), file.dimmed)));
    whole.collect::<Result<_, Cause>>().map_err(as_export_error)
}

/// Files in memory fail only if their encoder does.
fn as_export_error(cause: Cause) -> ExportError {
    EnvError::from(RunError::Encoder(cause.to_string())).into()
}
