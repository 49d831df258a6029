//! One bake, as the files that a target loads.

mod baked;
mod presets;

pub use baked::{Baked, Encoded};
use presets::Content;
pub use presets::Target;

use super::TexelFormat;
use crate::environment::{EnvError, HdrImage, Settings, bake_under, chain_length, max_mip_count};
use crate::{RowScheduler, Watcher};

const MOST_ZSTD: u8 = 22;
/// A tiny cube keeps this many mips, although its target's chain would end sooner.
const SHORTEST_DEFAULT_CHAIN: u32 = 3;

/// What to bake, and for whom.
///
/// ```no_run
/// use ovenbird::files::{Export, Output, Target, read_source};
///
/// let export = Export { target: Target::Bevy, ..Export::default() };
/// let baked = export.bake(&read_source("park.exr")?, &ovenbird::Threads, &ovenbird::Unwatched)?;
/// for (ending, file) in export.endings().zip(baked.encode()?) {
///     file.stage(&Output::new(format!("assets/park{ending}"))?)?.commit()?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Export {
    /// The engine or the container.
    pub target: Target,
    /// The bake. Without `mips`, the chain has the target's own length.
    pub settings: Settings,
    /// One of [`Target::formats`]. `None` is the first.
    pub format: Option<TexelFormat>,
    /// The zstd level of a KTX2 file, up to 22, or 0 for none. `None` is 1 for Bevy, else 0.
    pub zstd: Option<u8>,
}

/// Why an [`Export`] cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The target cannot hold or load this format.
    #[error("the format is {format}; {target} takes {}", target.formats().iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))]
    Format {
        /// The format given.
        format: TexelFormat,
        /// The target.
        target: Target,
    },
    /// The target writes no KTX2.
    #[error("only KTX2 has zstd, and {0} writes none")]
    NoZstd(Target),
    /// The zstd level is too high.
    #[error("the zstd level is {0}; the range is 0 to {MOST_ZSTD}")]
    ZstdLevel(u8),
    /// The target lights matte surfaces from the last mip, which would be a mirror.
    #[error("1 mip was given; {0} needs at least 2, since it takes diffuse light from the last")]
    OneMip(Target),
    /// The bake was refused, or failed.
    #[error(transparent)]
    Bake(#[from] EnvError),
}

impl Export {
    /// Refuses what every bake would refuse, without a source.
    pub fn check(&self) -> Result<(), ExportError> {
        let (target, preset, format) = (self.target, self.target.preset(), self.texel_format());
        self.resolved_settings().check()?;
        match self.zstd {
            _ if !preset.formats.contains(&format) => Err(ExportError::Format { format, target }),
            _ if self.mip_count() < preset.fewest_mips => Err(ExportError::OneMip(target)),
            Some(1..) if preset.zstd.is_none() => Err(ExportError::NoZstd(target)),
            Some(level) if level > MOST_ZSTD => Err(ExportError::ZstdLevel(level)),
            _ => Ok(()),
        }
    }

    /// Bakes each mip at the target's own roughness and in its orientation.
    pub fn bake(
        &self,
        source: &HdrImage,
        scheduler: &dyn RowScheduler,
        watcher: &dyn Watcher,
    ) -> Result<Baked, ExportError> {
        self.check()?;
        let (settings, convention) = (self.resolved_settings(), self.target.convention());
        Ok(Baked {
            export: *self,
            cubes: bake_under(source, &settings, &convention, scheduler, watcher)?,
        })
    }

    /// The format that is written.
    pub fn texel_format(&self) -> TexelFormat {
        self.format.unwrap_or(self.target.formats()[0])
    }

    /// The number of mips that are baked.
    pub fn mip_count(&self) -> u32 {
        let size = self.settings.size;
        let own = chain_length(size, self.target.preset().smallest_mip);
        self.settings.mips.unwrap_or(own.max(SHORTEST_DEFAULT_CHAIN).min(max_mip_count(size)))
    }

    /// What follows the name in each of the target's files, such as `_diffuse.ktx2`.
    pub fn endings(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.target.preset().files.iter().map(|&(ending, _)| ending)
    }

    /// The lines that load the files of this name in the target's engine, if it is one.
    pub fn snippet(&self, name: &str) -> Option<String> {
        let lines = self.target.preset().snippet?.trim_end();
        let last_mip = self.mip_count().saturating_sub(1).to_string();
        Some(lines.replace("{last_mip}", &last_mip).replace("{name}", &asset_name(name)))
    }

    fn resolved_settings(&self) -> Settings {
        Settings { mips: Some(self.mip_count()), ..self.settings }
    }
}

/// A name without the characters that mean something in a string literal, a URL or an asset path.
pub(super) fn asset_name(name: &str) -> String {
    name.replace(|c: char| c.is_control() || "\"\\#?%:".contains(c), "_")
}
