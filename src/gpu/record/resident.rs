//! What stays on a device from one job to the next.

use std::sync::Mutex;

use crate::gpu::device::Gpu;
use crate::schedule::GpuError;
use crate::schedule::sync::lock;

/// A value made for a device on first use, and made again if another device asks.
#[derive(Debug)]
pub(crate) struct Resident<T>(Mutex<Option<(Gpu, T)>>);

impl<T> Default for Resident<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Resident<T> {
    pub fn get(
        &self,
        gpu: &Gpu,
        make: impl FnOnce(&Gpu) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        match &mut *lock(&self.0) {
            Some((owner, value)) if owner.is(gpu) => Ok(value.clone()),
            slot => Ok(slot.insert((gpu.clone(), make(gpu)?)).1.clone()),
        }
    }
}
