//! The options of an export, and what follows from them.

use super::error::MOST_ZSTD;
use super::{ExportError, Target};
use crate::environment::{
    HdrImage, Ladder, Method, Projection, Sampler, Settings, chain_length, max_mip_count,
};
use crate::files::TexelFormat;

/// A size that follows its source is at least this, which a chain needs for its roughnesses.
const SMALLEST_FOLLOWING_SIZE: u32 = 64;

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
    /// The zstd level of a KTX2 file, up to 22, or 0 for none. `None` is the target's own.
    pub zstd: Option<u8>,
    /// Leaves each texel the exact integral. Otherwise an engine's chain is fitted to its sampler, so that
    /// what it reads between texels and between mips is closest to the integral.
    pub exact: bool,
    /// Bakes smaller than `settings.size` if the source has too few pixels to fill it.
    pub size_follows_source: bool,
    /// The most bytes for all of the target's files. The size, up to `settings.size`, and the format, if it
    /// is not given, are then those that fit with the least error on screen.
    pub budget: Option<u64>,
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
            _ if !format.is_built() => Err(ExportError::NoUastc),
            _ if preset.sampler == Some(Sampler::CubeUv) && self.settings.mips.is_some() => {
                Err(ExportError::FixedMips(target))
            }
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
        self.ladder().levels
    }

    /// Whether the chain is fitted to the engine's sampler.
    pub fn is_fitted(&self) -> bool {
        // A fit would take the noise of samples for detail.
        self.target.is_engine() && !self.exact && self.settings.method == Method::Tree
    }

    /// What follows the name in each of the target's files, such as `_diffuse.ktx2`.
    pub fn endings(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.target.preset().files.iter().map(|&(ending, _)| ending)
    }

    /// The lines that load the files of this name in the target's engine, if it is one.
    pub fn snippet(&self, name: &str) -> Option<String> {
        let lines = self.target.preset().snippet?.trim_end();
        let last_mip = self.mip_count().saturating_sub(1).to_string();
        // three.js reads UASTC HDR from r170, and must be told where its transcoder is.
        let (oldest_three, transcoder) = match self.texel_format() {
            TexelFormat::Uastc => ("170", ".setTranscoderPath(\"basis/\")"),
            _ => ("150", ""),
        };
        let lines =
            lines.replace("{oldest_three}", oldest_three).replace("{transcoder}", transcoder);
        Some(lines.replace("{last_mip}", &last_mip).replace("{name}", &asset_name(name)))
    }

    /// With the size that `source` is to be baked at.
    pub(super) fn sized_for(&self, source: &HdrImage) -> Self {
        // Four faces go round a panorama.
        let pixels = match source.projection() {
            Projection::Panorama => source.width().max(2 * source.height()) / 4,
            Projection::Cube => source.width(),
        };
        let mut size = self.settings.size;
        let has_mips = |size| self.settings.mips.is_none_or(|mips| mips <= max_mip_count(size));
        while self.size_follows_source
            && size / 2 >= pixels.max(SMALLEST_FOLLOWING_SIZE)
            && has_mips(size / 2)
        {
            size /= 2;
        }
        Self { settings: Settings { size, ..self.settings }, size_follows_source: false, ..*self }
    }

    /// The levels that the target reads.
    pub(in crate::files) fn ladder(&self) -> Ladder {
        let preset = self.target.preset();
        let size = self.settings.size;
        match preset.sampler.unwrap_or(Sampler::Mips(preset.convention.curve)) {
            Sampler::CubeUv => Ladder::cube_uv(size),
            sampler => Ladder { sampler, size, levels: self.plain_mip_count() },
        }
    }

    fn plain_mip_count(&self) -> u32 {
        let preset = self.target.preset();
        let usual = chain_length(self.settings.size, preset.smallest_mip).max(preset.fewest_mips);
        self.settings.mips.unwrap_or(usual)
    }

    /// The settings, with the number of mips filled in, and the target's curve and orientation in place of
    /// their own. The irradiance stays E until it is encoded.
    pub(super) fn resolved_settings(&self) -> Settings {
        Settings {
            mips: Some(self.plain_mip_count()),
            convention: self.target.preset().convention,
            ..self.settings
        }
    }
}

/// A name without the characters that mean something in a string literal, a URL or an asset path.
pub(in crate::files) fn asset_name(name: &str) -> String {
    name.replace(|c: char| c.is_control() || "\"\\#?%:".contains(c), "_")
}
