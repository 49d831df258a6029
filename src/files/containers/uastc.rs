//! UASTC HDR 4x4, through Basis Universal. A build without the `uastc` feature refuses it.

#[cfg(feature = "uastc")]
use basisu_c_sys::{BasisTextureFormat, TranscodeTargetFormat, common, extra};

/// Why a build without the encoder refuses the format.
pub(in crate::files) const MISSING: &str = "this build of Ovenbird has no UASTC; take a released one, or build with `--features uastc`, which needs a C++ compiler and libclang";

/// Encodes rows of `width` RGBA32F texels on the calling thread. `blocks` has a byte for each texel.
#[cfg(feature = "uastc")]
pub(super) fn encode(rows: &[u8], width: usize, blocks: &mut [u8]) -> Result<(), String> {
    /// From 0 to 10. This is that of Basis Universal's own command. More takes twice as long for 5% less error.
    const EFFORT: i32 = 2;

    extra::basisu_encoder_init();
    let size = extra::types::Extent3d {
        width: width as u32,
        height: (blocks.len() / width) as u32,
        depth_or_array_layers: 1,
    };
    let mut encoder = extra::BasisuEncoder::new();
    let image =
        extra::SourceImage { data: rows, format: extra::SourceImageFormat::Rgba32Float, size };
    let options = extra::BasisuEncoderParams {
        basis_tex_format: BasisTextureFormat::UastcHdr4x4,
        // This format has no setting of quality.
        quality_level: -1,
        effort_level: EFFORT,
        flags_and_quality: common::BU_COMP_FLAGS_KTX2_OUTPUT,
        low_level_uastc_rdo_or_dct_quality: 0.0,
    };
    let file = encoder.set_image(image).and_then(|()| encoder.compress(options));
    let file = file.map_err(|error| error.to_string())?;
    // The encoder makes a whole KTX2 file, whose only level is at its end.
    let start = file.len().checked_sub(blocks.len()).ok_or("the encoder's file is too short")?;
    blocks.copy_from_slice(&file[start..]);
    Ok(())
}

/// Every level of a KTX2 file as RGBA16F, the largest first.
#[cfg(feature = "uastc")]
pub(super) fn decode(file: &[u8]) -> Result<Vec<u8>, String> {
    extra::basisu_transcoder_init();
    let formats = extra::SupportedTextureCompression::empty();
    let transcoder = extra::BasisuTranscoder::new(file, formats, extra::ChannelType::Rgba);
    let image = transcoder
        .and_then(|file| file.transcode(Some(TranscodeTargetFormat::RgbaHalf), Some(false)));
    Ok(image.map_err(|error| error.to_string())?.data)
}

#[cfg(not(feature = "uastc"))]
pub(super) fn encode(_rows: &[u8], _width: usize, _blocks: &mut [u8]) -> Result<(), String> {
    Err(MISSING.into())
}

#[cfg(not(feature = "uastc"))]
pub(super) fn decode(_file: &[u8]) -> Result<Vec<u8>, String> {
    Err(MISSING.into())
}
