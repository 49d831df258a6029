//! Opens a KTX or KTX2 file with Khronos's libktx, and prints each face's bytes, mip by mip.

use std::error::Error;
use std::fs::File;
use std::io::Write;
use std::sync::{Arc, Mutex};

use libktx_rs::sources::StreamSource;
use libktx_rs::{RustKtxStream, Texture, TextureCreateFlags};

fn main() -> Result<(), Box<dyn Error>> {
    let file = File::open(std::env::args().nth(1).ok_or("give a file")?)?;
    let stream = RustKtxStream::new(Box::new(file)).map_err(|code| format!("stream: {code}"))?;
    #[expect(clippy::arc_with_non_send_sync, reason = "libktx-rs asks for this type")]
    let source =
        StreamSource::new(Arc::new(Mutex::new(stream)), TextureCreateFlags::LOAD_IMAGE_DATA);
    let mut faces = Vec::new();
    Texture::new(source)?.iterate_levels(|mip, face, _, _, _, bytes| {
        faces.push((mip, face, bytes.to_vec()));
        Ok(())
    })?;
    faces.sort();
    Ok(faces.iter().try_for_each(|(.., bytes)| std::io::stdout().write_all(bytes))?)
}
