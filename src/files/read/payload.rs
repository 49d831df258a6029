//! Reading an ENVM file.

use std::io::Read;
use std::path::Path;

use super::Input;
use crate::environment::Payload;
use crate::files::error::naming;
use crate::files::{Cause, FileError};

/// Reads an ENVM file, and checks its header, its length and its values.
pub fn read_payload(path: impl AsRef<Path>) -> Result<Payload, FileError> {
    naming(path.as_ref(), |path| {
        let Input { reader: mut file, len } = Input::open(path)?;
        let mut header = Vec::new();
        file.by_ref().take(Payload::HEADER_LEN as u64).read_to_end(&mut header)?;
        let mut payload = Payload::for_header::<Cause>(&header, len as usize)?;
        file.read_exact(bytemuck::cast_slice_mut(payload.texels_mut()))?;
        payload.view().check_values()?;
        Ok(payload)
    })
}
