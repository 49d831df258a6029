//! The bytes of a file, on disk or in memory.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use crate::files::Cause;
use crate::schedule::pages::Pages;

/// Large enough that decoders seldom call the system, and that it holds any format's signature and mark.
const BUFFER_BYTES: usize = 1 << 16;

pub(in crate::files) trait ReadSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadSeek for T {}

pub(in crate::files) type Reader = BufReader<Box<dyn ReadSeek>>;

/// A file that is open for reading. Decoders check a header's claims against `len`.
pub(in crate::files) struct Input {
    pub reader: Reader,
    pub len: u64,
}

impl Input {
    /// Refuses a pipe or a device, since opening one can wait for ever.
    pub fn open(path: &Path) -> Result<Self, Cause> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(Cause::NotFile);
        }
        Ok(Self::new(Box::new(File::open(path)?), metadata.len()))
    }

    pub fn of_bytes(bytes: Vec<u8>) -> Self {
        let len = bytes.len() as u64;
        Self::new(Box::new(Cursor::new(bytes)), len)
    }

    fn new(bytes: Box<dyn ReadSeek>, len: u64) -> Self {
        Self { reader: BufReader::with_capacity(BUFFER_BYTES, bytes), len }
    }

    /// The first bytes, which stay unread.
    pub fn start(&mut self) -> Result<&[u8], Cause> {
        Ok(self.reader.fill_buf()?)
    }

    pub fn into_bytes(mut self) -> Result<Pages<u8>, Cause> {
        let mut bytes = Pages::zeroed(self.len as usize)?;
        self.reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
