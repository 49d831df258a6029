//! OpenEXR, through the `exr` crate.

use std::fs::File;
use std::io::{BufReader, Cursor, Seek};

use exr::meta::attribute::EnvironmentMap;
use exr::prelude::traits::*;
use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Layer, MetaData};

use super::Cause;
use super::primaries::to_rec_709;

/// The first layer of a file. The picture is its display window, and is 0 where it has no data.
pub(super) struct ExrPicture(Image<Layer<AnyChannels<FlatSamples>>>);

impl ExrPicture {
    /// `check` sees the sizes in the header before any pixel is allocated.
    pub fn read(
        mut reader: BufReader<File>,
        check: impl Fn(u32, u32) -> Result<(), Cause>,
    ) -> Result<Self, Cause> {
        for header in MetaData::read_from_buffered(&mut reader, false)?.headers {
            let (shown, stored) = (header.shared_attributes.display_window.size, header.layer_size);
            check(shown.x() as u32, shown.y() as u32)?;
            // Overscan is a margin, never a multiple.
            if stored.area() > 4 * shown.area() {
                return Err(Cause::ExrWindows { stored: stored.into(), shown: shown.into() });
            }
        }
        reader.rewind()?;
        let layer =
            read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
        Ok(Self(layer.all_attributes().from_buffered(reader)?))
    }

    pub fn size(&self) -> (u32, u32) {
        let size = self.0.attributes.display_window.size;
        (size.x() as u32, size.y() as u32)
    }

    /// Whether the `envmap` attribute says that it is a cube.
    pub fn is_cube(&self) -> bool {
        self.0.layer_data.attributes.environment_map == Some(EnvironmentMap::Cube)
    }

    /// Its colours, in Rec. 709 whatever its chromaticities.
    pub fn colors(&self) -> Result<Vec<[f32; 3]>, Cause> {
        let mut colors = vec![[0.0; 3]; self.0.attributes.display_window.size.area()];
        for (index, name) in ["R", "G", "B"].into_iter().enumerate() {
            colors
                .iter_mut()
                .zip(self.channel(name)?)
                .for_each(|(color, value)| color[index] = value);
        }
        let primaries = self.0.attributes.chromaticities.map(|c| {
            [c.red, c.green, c.blue, c.white].map(|xy| glam::dvec2(xy.0.into(), xy.1.into()))
        });
        if let Some(matrix) = primaries.and_then(to_rec_709) {
            // An infinity would turn into NaNs, and so into a black sun.
            let finite =
                colors.iter_mut().filter(|color| color.iter().all(|value| value.is_finite()));
            finite.for_each(|color| *color = (matrix * glam::Vec3::from(*color)).to_array());
        }
        Ok(colors)
    }

    /// The channel with this name, under any layer prefix. A grey picture gives its one channel for all.
    pub fn channel(&self, name: &str) -> Result<Vec<f32>, Cause> {
        let (layer, shown) = (&self.0.layer_data, self.0.attributes.display_window);
        let channels = &layer.channel_data.list;
        let named = |name: &str| {
            channels
                .iter()
                .find(|channel| channel.name.to_string().rsplit('.').next() == Some(name))
        };
        let channel =
            named(name).or(named("Y")).or(channels.first().filter(|_| channels.len() == 1));
        let channel = channel.ok_or_else(|| {
            Cause::ExrChannels(channels.iter().map(|channel| channel.name.to_string()).collect())
        })?;

        let offset = shown.position - layer.attributes.layer_position;
        let stored = |at: usize, offset: i32, len: usize| {
            at.checked_add_signed(offset as isize).filter(|&at| at < len)
        };
        let value = |index: usize| {
            let x = stored(index % shown.size.x(), offset.x(), layer.size.x())?;
            let y = stored(index / shown.size.x(), offset.y(), layer.size.y())?;
            Some(channel.sample_data.value_by_flat_index(y * layer.size.x() + x).to_f32())
        };
        Ok((0..shown.size.area()).map(|index| value(index).unwrap_or(0.0)).collect())
    }
}

/// A file with one 32-bit channel, `Y`.
pub(super) fn encode_grey(edge: u32, values: &[f32]) -> Result<Vec<u8>, Cause> {
    let channels = AnyChannels::sort(
        [AnyChannel::new("Y", FlatSamples::F32(values.to_vec()))].into_iter().collect(),
    );
    let image = Image::from_encoded_channels(
        (edge as usize, edge as usize),
        Encoding::SMALL_LOSSLESS,
        channels,
    );
    let mut bytes = Cursor::new(Vec::new());
    image.write().non_parallel().to_unbuffered(&mut bytes)?;
    Ok(bytes.into_inner())
}
