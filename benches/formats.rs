//! Times reading each format beside the crate that decodes it.
//!
//! `cargo bench --bench formats -- PANORAMA.hdr`. It needs `cwebp`.

#[path = "../tests/common/pictures.rs"]
#[allow(dead_code)]
mod pictures;
mod timing;

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::Path;
use std::process::Command;

use image::RgbImage;
use ovenbird::environment::{HdrImage, Settings};
use ovenbird::files::{Export, Output, Target, TexelFormat, read_source};
use ovenbird::{Threads, Unwatched};
use rayon::prelude::*;
use tiff::encoder::colortype::{RGB16, RGB32Float};
use tiff::encoder::{Compression, DeflateLevel};
use timing::*;

/// Decodes a file with a crate and nothing of ours.
type Alone = fn(&Path) -> Outcome;

fn main() -> Outcome {
    let [panorama] = &arguments()[..] else {
        println!("formats: give a panorama, as scripts/bench does");
        return Ok(());
    };
    let original = read_source(panorama)?;
    let folder = tempfile::tempdir()?;
    table(
        "Formats",
        "Width | File | Crate alone | Ours | Writing the floats alone | Ours less that, against the crate",
    );
    for width in [1024, 8192] {
        let path = folder.path().join("source");
        let time = |name: &str, alone: Alone| {
            let crate_ms = median_ms(|| alone(&path).expect("the file is whole"));
            let ours = median_ms(|| read_source(&path).expect("the file is whole"));
            // A crate that gives integers leaves the floats to be written; one that gives floats does not.
            let gives_floats = ["float", "half", "BC6H"].iter().any(|word| name.contains(word));
            let floats = if gives_floats { 0.0 } else { median_ms(|| write_floats(width)) };
            println!(
                "| {width} | {name} | {crate_ms:.1} | {ours:.1} | {floats:.1} | {:.2}x |",
                (ours - floats) / crate_ms
            );
        };
        let size = (width as u32, width as u32 / 2);
        let pixels: Vec<_> = (0..width * width / 2)
            .map(|at| resized_pixel(&original, width, at % width, at / width))
            .collect();
        let signals: Vec<_> =
            pixels.iter().map(|pixel| pixel.map(|value| value.min(1.0).sqrt())).collect();
        let picture = RgbImage::from_fn(size.0, size.1, |x, y| {
            signals[(y * size.0 + x) as usize].map(|signal| (signal * 255.0) as u8).into()
        });

        std::fs::write(
            &path,
            pictures::tiff::<RGB32Float>(
                size,
                pixels.as_flattened(),
                Compression::Uncompressed,
                None,
            ),
        )?;
        time("TIFF, float", tiff_alone);
        std::fs::write(
            &path,
            pictures::tiff::<RGB32Float>(
                size,
                pixels.as_flattened(),
                Compression::Deflate(DeflateLevel::Fast),
                None,
            ),
        )?;
        time("TIFF, float, deflate", tiff_alone);
        let codes: Vec<_> =
            signals.as_flattened().iter().map(|signal| (signal * 65_535.0) as u16).collect();
        std::fs::write(&path, pictures::tiff::<RGB16>(size, &codes, Compression::Lzw, None))?;
        time("TIFF, 16 bits, LZW", tiff_alone);
        std::fs::write(
            &path,
            pictures::png_16(size.0, &signals, &[(b"cICP", &[9, 16, 0, 1])], None),
        )?;
        time("PNG, PQ in Rec. 2020", png_alone);
        std::fs::write(&path, pictures::webp(&picture, None))?;
        time("WebP, lossless", webp_alone);
        run(Command::new("cwebp").args(["-m", "0", "-o"]).arg(&path).arg(&path));
        time("WebP, lossy", webp_alone);
        let with_xmp =
            |tags| pictures::jpeg(&picture, &[pictures::xmp_segment(&pictures::xmp(tags, ""))]);
        std::fs::write(
            &path,
            [with_xmp("g:Version='1.0'"), with_xmp("g:GainMapMax='4'")].concat(),
        )?;
        time("JPEG with a gain map", jpegs_alone);

        let cubes: [(_, _, _, Alone); 3] = [
            ("DDS, half", Target::Dds, TexelFormat::Rgba16f, dds_alone),
            ("DDS, BC6H", Target::Dds, TexelFormat::Bc6h, dds_alone),
            ("KTX2, half, zstd", Target::Ktx2, TexelFormat::Rgba16f, ktx2_alone),
        ];
        for (name, target, format, alone) in cubes {
            write_cube(&original, width as u32 / 4, target, format, &path)?;
            time(name, alone);
        }
    }
    Ok(())
}

fn write_cube(
    source: &HdrImage,
    size: u32,
    target: Target,
    format: TexelFormat,
    path: &Path,
) -> Outcome {
    let settings = Settings { size, mips: Some(1), ..Settings::default() };
    let export = Export {
        target,
        settings,
        format: Some(format),
        zstd: (target == Target::Ktx2).then_some(1),
        ..Export::default()
    };
    Ok(export.bake(source, &Threads, &Unwatched)?.encode()?[0]
        .stage(&Output::new(path)?)?
        .commit()?)
}

/// The least that any colour conversion costs: filling a panorama of floats in new huge pages, on all cores.
fn write_floats(width: usize) -> memmap2::MmapMut {
    let mut floats = memmap2::MmapMut::map_anon(width * width / 2 * size_of::<[f32; 3]>())
        .expect("there is memory");
    #[cfg(target_os = "linux")]
    let _ = floats.advise(memmap2::Advice::HugePage);
    floats.par_chunks_mut(1 << 16).for_each(|part| part.fill(1));
    floats
}

fn open(path: &Path) -> Outcome<BufReader<File>> {
    Ok(BufReader::with_capacity(1 << 16, File::open(path)?))
}

fn tiff_alone(path: &Path) -> Outcome {
    tiff::decoder::Decoder::new(open(path)?)?
        .with_limits(tiff::decoder::Limits::unlimited())
        .read_image()?;
    Ok(())
}

fn png_alone(path: &Path) -> Outcome {
    let mut reader = png::Decoder::new(open(path)?).read_info()?;
    reader.next_frame(&mut vec![0; reader.output_buffer_size().ok_or("too large")?])?;
    Ok(())
}

fn webp_alone(path: &Path) -> Outcome {
    let mut decoder = image_webp::WebPDecoder::new(open(path)?)?;
    Ok(decoder.read_image(&mut vec![0; decoder.output_buffer_size().ok_or("too large")?])?)
}

fn jpegs_alone(path: &Path) -> Outcome {
    let bytes = std::fs::read(path)?;
    for start in memchr::memmem::find_iter(&bytes, b"\xff\xd8\xff") {
        zune_jpeg::JpegDecoder::new(Cursor::new(&bytes[start..])).decode()?;
    }
    Ok(())
}

fn dds_alone(path: &Path) -> Outcome {
    let mut decoder = dds::Decoder::new(open(path)?)?;
    let size = decoder.main_size();
    let mut faces = vec![0; 6 * size.pixels() as usize * size_of::<[f32; 3]>()];
    let face_bytes = faces.len() / 6;
    for face in faces.chunks_mut(face_bytes) {
        decoder.read_surface(
            dds::ImageViewMut::new(face, size, dds::ColorFormat::RGB_F32).ok_or("a wrong size")?,
        )?;
    }
    Ok(())
}

fn ktx2_alone(path: &Path) -> Outcome {
    use half::slice::HalfFloatSliceExt;
    let reader = ktx2::Reader::new(std::fs::read(path)?)?;
    let level = reader.levels().next().ok_or("no mip")?;
    let mut halves = vec![half::f16::ZERO; level.uncompressed_byte_length as usize / 2];
    zstd::bulk::decompress_to_buffer(level.data, bytemuck::cast_slice_mut::<_, u8>(&mut halves))?;
    std::hint::black_box(halves.to_f32_vec());
    Ok(())
}
