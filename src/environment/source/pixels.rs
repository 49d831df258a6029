//! The memory of a source.

use std::ops::{Deref, DerefMut};

use crate::RunError;
use crate::schedule::pages::Pages;

/// RGB pixels, as a caller gave them or in pages of our own, which fill faster.
#[derive(Debug)]
pub(crate) enum Pixels {
    Given(Vec<[f32; 3]>),
    Mapped(Pages<[f32; 3]>),
}

impl Pixels {
    /// Black pixels. They take no memory until they are written, so a false header costs nothing.
    pub fn black(len: usize) -> Result<Self, RunError> {
        Pages::zeroed(len).map(Self::Mapped)
    }
}

impl Deref for Pixels {
    type Target = [[f32; 3]];

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Given(pixels) => pixels,
            Self::Mapped(pixels) => pixels,
        }
    }
}

impl DerefMut for Pixels {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Given(pixels) => pixels,
            Self::Mapped(pixels) => pixels,
        }
    }
}

impl From<Vec<[f32; 3]>> for Pixels {
    fn from(pixels: Vec<[f32; 3]>) -> Self {
        Self::Given(pixels)
    }
}

impl Clone for Pixels {
    fn clone(&self) -> Self {
        self.to_vec().into()
    }
}

impl PartialEq for Pixels {
    fn eq(&self, other: &Self) -> bool {
        self[..] == other[..]
    }
}
