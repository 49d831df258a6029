//! The options of an export, and what follows from them.

use super::error::MOST_ZSTD;
use super::{ExportError, Target};
use crate::environment::{Settings, chain_length, max_mip_count};
use crate::files::TexelFormat;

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
    /// The bake. Without `mips`, the chain has the target's own length. Its `convention` is always the target's.
    pub settings: Settings,
    /// One of [`Target::formats`]. `None` is the first.
    pub format: Option<TexelFormat>,
    /// The zstd level of a KTX2 file, up to 22, or 0 for none. `None` is 1 for Bevy, else 0.
    pub zstd: Option<u8>,
}

impl Export {
    /// Refuses what every bake would refuse, without a source.
    pub fn check(&self) -> Result<(), ExportError> {
        let target = self.target;
        let preset = target.preset();
        let format = self.texel_format();
        self.resolved_settings().check()?;
        match self.zstd {
            _ if !preset.formats.contains(&format) => Err(ExportError::Format { format, target }),
            _ if self.mip_count() < preset.fewest_mips => Err(ExportError::OneMip(target)),
            Some(1..) if preset.zstd.is_none() => Err(ExportError::NoZstd(target)),
            Some(level) if level > MOST_ZSTD => Err(ExportError::ZstdLevel(level)),
            _ => Ok(()),
        }
    }

    /// The format that is written.
    pub fn texel_format(&self) -> TexelFormat {
        self.format.unwrap_or(self.target.formats()[0])
    }

    /// The number of mips that are baked.
    pub fn mip_count(&self) -> u32 {
        let size = self.settings.size;
        let usual = chain_length(size, self.target.preset().smallest_mip);
        self.settings.mips.unwrap_or(usual.max(SHORTEST_DEFAULT_CHAIN).min(max_mip_count(size)))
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

    /// The settings, with the number of mips filled in, and the target's curve and orientation in place of
    /// their own. The irradiance stays E until it is encoded.
    pub(super) fn resolved_settings(&self) -> Settings {
        Settings {
            mips: Some(self.mip_count()),
            convention: self.target.preset().convention,
            ..self.settings
        }
    }
}

/// A name without the characters that mean something in a string literal, a URL or an asset path.
pub(in crate::files) fn asset_name(name: &str) -> String {
    name.replace(|c: char| c.is_control() || "\"\\#?%:".contains(c), "_")
}
