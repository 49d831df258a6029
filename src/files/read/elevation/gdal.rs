//! What GDAL's TIFF tags say of the first band.

use super::ElevationError;
use crate::files::error::one_line;
use crate::files::read::picture::GeoTags;

/// An offset within this share of the planet's radius is taken to be that radius.
/// Mars's equatorial and mean radii differ by 0.2%.
const NEAR_RADIUS: f64 = 0.01;

/// A height is `stored * scale + offset`.
pub(super) struct Band {
    pub no_data: Option<f64>,
    pub scale: f64,
    offset: f64,
}

impl Default for Band {
    fn default() -> Self {
        Self { no_data: None, scale: 1.0, offset: 0.0 }
    }
}

impl Band {
    pub fn of(tags: &GeoTags) -> Result<Self, ElevationError> {
        let mut band = Self::default();
        if let Some(text) = tags.no_data.as_deref().filter(|text| !text.trim().is_empty()) {
            band.no_data = Some(number("no-data value", text)?);
        }
        let Some(xml) = &tags.metadata else { return Ok(band) };
        let document = roxmltree::Document::parse(xml)
            .map_err(|error| ElevationError::GdalTag { tag: "metadata", fault: one_line(error) })?;
        for item in document.descendants().filter(|item| item.attribute("sample") == Some("0")) {
            let text = item.text().unwrap_or_default();
            match item.attribute("role") {
                Some("scale") => band.scale = number("scale", text)?,
                Some("offset") => band.offset = number("offset", text)?,
                _ => {}
            }
        }
        Ok(band)
    }

    /// The offset that gives heights above the planet's radius. Planetary maps often have that radius as
    /// their offset, and so give distances from the centre.
    pub fn offset_from_datum(&self, radius: Option<f64>) -> f64 {
        self.offset - radius.filter(|r| (self.offset / r - 1.0).abs() < NEAR_RADIUS).unwrap_or(0.0)
    }
}

fn number(tag: &'static str, text: &str) -> Result<f64, ElevationError> {
    let fault = |_| ElevationError::GdalTag { tag, fault: format!("{text:?} is no number") };
    text.trim().parse().map_err(fault)
}
