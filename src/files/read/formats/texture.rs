//! The largest mip of a DDS, KTX or KTX2 texture. A cube's faces come one below another.

use image::metadata::Orientation;

use crate::files::Cause;
use crate::files::containers::StoredTexture;
use crate::files::raster::Size;
use crate::files::read::color::{ColorTag, of_interop_id};
use crate::files::read::{Input, Layout, Picture};

pub(super) fn open(input: Input) -> Result<Picture, Cause> {
    let bytes = input.into_bytes()?;
    let texture = StoredTexture::parse(&bytes)?;
    let primaries = texture.primaries.and_then(of_interop_id);
    let color =
        if texture.is_srgb { ColorTag::Srgb(primaries) } else { ColorTag::Linear(primaries) };
    let is_cube = texture.faces == 6;
    // Rows that run upwards are marked "ru" in KTX2 and "S=r,T=u" in KTX. A cube's never do.
    let runs_upwards = !is_cube
        && texture.notes.iter().any(|(key, value)| key == "KTXorientation" && value.contains('u'));
    let size = Size { width: texture.width, height: texture.height.saturating_mul(texture.faces) };
    let kind = texture.container.name();
    Ok(Picture {
        layout: is_cube.then_some(Layout::Cube),
        orientation: if runs_upwards {
            Orientation::FlipVertical
        } else {
            Orientation::NoTransforms
        },
        ..Picture::new(kind, size, color, move |_| texture.decode(&bytes, 0))
    })
}
