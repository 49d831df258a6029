//! Large zeroed buffers.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::RunError;

/// A zeroed slice in its own mapping. Unlike a `Vec` it can ask for huge pages, and faulting small
/// ones in takes as long as a bake's arithmetic.
#[derive(Debug)]
pub(crate) struct Pages<T> {
    mapping: MmapMut,
    item: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(len: usize) -> Result<Self, RunError> {
        let bytes = len.saturating_mul(size_of::<T>());
        let mapping = MmapMut::map_anon(bytes).map_err(|_| RunError::OutOfMemory { bytes })?;
        // Only a hint: a kernel without huge pages refuses it.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(memmap2::Advice::HugePage);
        Ok(Self { mapping, item: PhantomData })
    }

    /// The same bytes as other items, of which they must hold a whole number.
    #[cfg(feature = "files")]
    pub fn cast<U: Pod>(self) -> Pages<U> {
        Pages { mapping: self.mapping, item: PhantomData }
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.mapping)
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.mapping)
    }
}
