//! Pictures as other programs save them.

use std::io::Cursor;

use image::{ImageEncoder, RgbImage};
use ovenbird::files::{Cause, SourceFile};

pub fn read(bytes: &[u8]) -> Result<SourceFile, Cause> {
    keep_as_seed(bytes);
    SourceFile::from_bytes(bytes.to_vec(), None)
}

/// `scripts/fuzz` starts from the small files that the tests read, and names a folder to get them.
pub fn keep_as_seed(bytes: &[u8]) {
    if let Some(seeds) = std::env::var_os("OVENBIRD_FUZZ_SEEDS").filter(|_| bytes.len() < 20_000) {
        std::fs::write(std::path::Path::new(&seeds).join(format!("test-{}", bytes.len())), bytes)
            .unwrap();
    }
}

/// A 16-bit PNG with these chunks before its pixels.
pub fn png_16(
    width: u32,
    pixels: &[[f32; 3]],
    chunks: &[(&[u8; 4], &[u8])],
    icc: Option<Vec<u8>>,
) -> Vec<u8> {
    let mut info = png::Info::with_size(width, pixels.len() as u32 / width);
    info.color_type = png::ColorType::Rgb;
    info.bit_depth = png::BitDepth::Sixteen;
    info.icc_profile = icc.map(Into::into);
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap();
    for (name, data) in chunks {
        writer.write_chunk(png::chunk::ChunkType(**name), data).unwrap();
    }
    let codes = pixels
        .as_flattened()
        .iter()
        .flat_map(|value| ((value * 65_535.0).round() as u16).to_be_bytes());
    writer.write_image_data(&codes.collect::<Vec<_>>()).unwrap();
    writer.finish().unwrap();
    bytes
}

/// The chunk that holds a PNG's XMP.
pub fn xmp_chunk(xmp: &str) -> Vec<u8> {
    format!("XML:com.adobe.xmp\0\0\0\0\0{xmp}").into_bytes()
}

/// A packet with one description, whose attributes and elements are given.
pub fn xmp(attributes: &str, elements: &str) -> String {
    format!(
        "<?xpacket begin='\u{feff}'?><x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>\
         <rdf:Description xmlns:g='http://ns.adobe.com/hdr-gain-map/1.0/' xmlns:p='http://ns.google.com/photos/1.0/panorama/' {attributes}>\
         {elements}</rdf:Description></rdf:RDF></x:xmpmeta>  <?xpacket end='w'?>\0"
    )
}

/// A JPEG of the best quality, with these application segments: a number and its contents.
pub fn jpeg(picture: &RgbImage, segments: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let mut plain = Vec::new();
    let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut plain, 100);
    encoder
        .write_image(picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)
        .unwrap();
    let mut bytes = plain[..2].to_vec();
    for (number, contents) in segments {
        bytes.extend(
            [0xff, 0xe0 + number]
                .iter()
                .chain(&(contents.len() as u16 + 2).to_be_bytes())
                .chain(contents),
        );
    }
    [&bytes, &plain[2..]].concat()
}

pub fn xmp_segment(xmp: &str) -> (u8, Vec<u8>) {
    (1, format!("http://ns.adobe.com/xap/1.0/\0{xmp}").into_bytes())
}

/// A TIFF of any colour type, with an ICC profile if one is given.
pub fn tiff<C: tiff::encoder::colortype::ColorType>(
    (width, height): (u32, u32),
    samples: &[C::Inner],
    compression: tiff::encoder::Compression,
    icc: Option<&[u8]>,
) -> Vec<u8>
where
    [C::Inner]: tiff::encoder::TiffValue,
{
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder =
        tiff::encoder::TiffEncoder::new(&mut bytes).unwrap().with_compression(compression);
    let mut image = encoder.new_image::<C>(width, height).unwrap();
    if let Some(icc) = icc {
        image.encoder().write_tag(tiff::tags::Tag::IccProfile, icc).unwrap();
    }
    image.write_data(samples).unwrap();
    bytes.into_inner()
}

/// A lossless WebP.
pub fn webp(picture: &RgbImage, icc: Option<Vec<u8>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = image_webp::WebPEncoder::new(&mut bytes);
    if let Some(icc) = icc {
        encoder.set_icc_profile(icc);
    }
    encoder
        .encode(picture, picture.width(), picture.height(), image_webp::ColorType::Rgb8)
        .unwrap();
    bytes
}

/// A DDS cube with a full chain, in the older header where that can hold the format.
pub fn dds_cube(size: u32, pixels: &[[f32; 3]], format: dds::Format) -> Vec<u8> {
    let header = dds::header::Header::new_cube_map(size, size, format).with_mipmaps();
    let header = header.to_dx9().map_or(header, Into::into);
    let mut bytes = Vec::new();
    let mut encoder = dds::Encoder::new(&mut bytes, format, &header).unwrap();
    encoder.mipmaps.generate = true;
    for face in pixels.chunks((size * size) as usize) {
        let view = dds::ImageView::new(
            bytemuck::cast_slice(face),
            dds::Size::new(size, size),
            dds::ColorFormat::RGB_F32,
        );
        encoder.write_surface(view.unwrap()).unwrap();
    }
    encoder.finish().unwrap();
    bytes
}

/// A KTX 1 cube of one mip. `texels` is its OpenGL type, format and internal format.
pub fn ktx_cube(size: u32, texels: [u32; 3], faces: &[u8]) -> Vec<u8> {
    let [data_type, format, internal] = texels;
    let words = [
        0x0403_0201,
        data_type,
        1,
        format,
        internal,
        format,
        size,
        size,
        0,
        0,
        6,
        1,
        0,
        faces.len() as u32 / 6,
    ];
    [&b"\xabKTX 11\xbb\r\n\x1a\n"[..], &words.map(u32::to_le_bytes).concat(), faces].concat()
}
