//! What can be wrong with an elevation file.

/// Why a file's values cannot be taken as heights.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ElevationError {
    /// Its red, green and blue differ, and no encoding was given.
    #[error("the picture is coloured, and a height map is grey unless its colours encode metres")]
    Coloured,
    /// An encoding was given for a file that cannot hold one.
    #[error("a height encoding needs red, green and blue of 8 bits each, saved without loss")]
    NotEncoded,
    /// No pixel decodes to a height that any ground has.
    #[error(
        "no pixel decodes to a height between -12 km and 25 km, so the picture has another encoding"
    )]
    OtherEncoding,
    /// It has no header, and its length is that of no map.
    #[error(
        "its {0} bytes are no map of 16-bit values that is twice as wide as it is high; save it with a header, as PNG or TIFF"
    )]
    HeaderlessLength(u64),
    /// It has no header, and is noise unless its bytes are exchanged.
    #[error(
        "its values are big-endian; save it as little-endian, which some tools call Windows order"
    )]
    BigEndian,
    /// One of GDAL's tags cannot be read.
    #[error("its GDAL {tag} is damaged: {fault}")]
    GdalTag {
        /// What the tag gives.
        tag: &'static str,
        /// What is wrong with it.
        fault: String,
    },
    /// Every pixel is missing data.
    #[error("the map has no height at all: every pixel is a void")]
    AllVoid,
}
