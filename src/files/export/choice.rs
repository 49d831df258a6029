//! Chooses the size and the format of a bake, by its source and its budget.

use super::baked::Baked;
use super::{Export, ExportError};
use crate::environment::reference::{Measure, Screen};
use crate::environment::{Cube, EnvError, HdrImage, Settings, resample_to_cube};
use crate::files::read::Reading;
use crate::files::{Cause, CubeFile, TexelFormat};
use crate::{RowScheduler, RunError, Unwatched, Watcher};

const SMALLEST_SIZE: u32 = 16;
/// The highest level whose files every decoder reads without more memory.
const BUDGET_ZSTD: u8 = 19;
/// No real sky is compressed by more than this, so a larger bake is not tried.
const BEST_RATIO: u64 = 3;
/// Enough directions to rank the candidates, over a source that is shrunk to a cube of this edge.
const JUDGED_DIRECTIONS: usize = 100;
const JUDGED_SIZE: u32 = 256;

/// A size and a format, and their files.
struct Candidate {
    export: Export,
    files: Vec<(Vec<u8>, usize)>,
}

impl Candidate {
    fn bytes(&self) -> u64 {
        self.files.iter().map(|(bytes, _)| bytes.len() as u64).sum()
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

        // For each format, the largest size that fits. Each size is baked once.
        let mut waiting = export.formats_to_try();
        let mut bakes = Vec::new();
        let mut fitting = Vec::new();
        let mut refusal = None;
        let sizes: Vec<_> = export.sizes_to_try().collect();
        for (index, sized) in sizes.iter().enumerate() {
            let is_last = index + 1 == sizes.len();
            let hopeful: Vec<_> = waiting
                .iter()
                .copied()
                .filter(|&format| is_last || sized.least_bytes(format) <= budget)
                .collect();
            if hopeful.is_empty() {
                continue;
            }
            let mut baked = bake(sized)?;
            for format in hopeful {
                baked.export.format = Some(format);
                if let Err(too_dim) = baked.check_range() {
                    refusal.get_or_insert(too_dim);
                    continue;
                }
                let candidate = Candidate { export: baked.export, files: files_of(&baked)? };
                let smallest = candidate.bytes();
                if smallest <= budget {
                    waiting.retain(|&other| other != format);
                    fitting.push((bakes.len(), candidate));
                } else if !matches!(refusal, Some(ExportError::OverBudget { smallest: less, .. }) if less <= smallest)
                {
                    refusal = Some(ExportError::OverBudget {
                        budget,
                        smallest,
                        size: sized.settings.size,
                        format,
                    });
                }
            }
            bakes.push(baked);
        }

        let best = match fitting.len() {
            0 => return Err(refusal.unwrap_or(ExportError::NoUastc)),
            1 => 0,
            _ => {
                export.closest(source, fitting.iter().map(|(_, candidate)| candidate), scheduler)?
            }
        };
        let (index, Candidate { export, files }) = fitting.swap_remove(best);
        Ok(Baked { export, files: Some(files), ..bakes.swap_remove(index) })
    }

    fn formats_to_try(&self) -> Vec<TexelFormat> {
        let is_built =
            |format: &TexelFormat| *format != TexelFormat::Uastc || cfg!(feature = "uastc");
        self.format.map_or_else(
            || self.target.formats().iter().copied().filter(is_built).collect(),
            |format| vec![format],
        )
    }

    /// The export at each size that it can have, the largest first.
    fn sizes_to_try(&self) -> impl Iterator<Item = Self> {
        let zstd = self.zstd.or(self.target.preset().zstd.map(|_| BUDGET_ZSTD));
        let sizes =
            (SMALLEST_SIZE.ilog2()..=self.settings.size.ilog2()).rev().map(|log2| 1 << log2);
        let sized = sizes.map(move |size| Self {
            settings: Settings { size, ..self.settings },
            zstd,
            budget: None,
            ..*self
        });
        sized.filter(|export| export.check().is_ok())
    }

    /// Fewer bytes than the chain would have in `format`.
    fn least_bytes(&self, format: TexelFormat) -> u64 {
        let of_level = |size: u32| 6 * format.bytes_of(size as usize, size as usize) as u64;
        self.ladder().rungs().map(|rung| of_level(rung.size)).sum::<u64>() / BEST_RATIO
    }

    /// The index of the candidate with the least error on screen.
    fn closest<'a>(
        &self,
        source: &HdrImage,
        candidates: impl Iterator<Item = &'a Candidate>,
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
        let errors = candidates.map(error_of).collect::<Result<Vec<_>, ExportError>>()?;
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
