//! The service's back end, opened on first use.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::gpu::GpuError;
use crate::schedule::sync::lock;
use crate::{Backend, BackendChoice, Gpu, RunError};

/// Not OpenGL: a service lives beside a renderer, and starting a second OpenGL can crash the first.
const APIS: wgpu::Backends = wgpu::Backends::PRIMARY;
/// A generous bound on how long a GPU is away after its driver resets it.
const LONGEST_RESET: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Devices {
    /// `None` for a back end that the caller gave, which cannot be opened again.
    choice: Option<BackendChoice>,
    backend: Mutex<Option<Backend>>,
    /// For users' WGSL, where `Auto` found no hardware.
    software: Mutex<Option<Gpu>>,
    /// When a hardware device was last lost.
    hardware_lost: Mutex<Option<Instant>>,
}

impl Devices {
    pub fn chosen(choice: BackendChoice) -> Self {
        Self { choice: Some(choice), ..Self::default() }
    }

    pub fn given(backend: Backend) -> Self {
        Self { backend: Mutex::new(Some(backend)), ..Self::default() }
    }

    pub fn backend(&self, needs_gpu: bool) -> Result<Backend, RunError> {
        let backend =
            get_or_open(&self.backend, || Backend::among(self.choice.unwrap_or_default(), APIS))?;
        if lock(&self.hardware_lost).is_some_and(|when| when.elapsed() < LONGEST_RESET) {
            // Anything but hardware serves this job only, so that the next looks for the GPU again.
            lock(&self.backend)
                .take_if(|backend| !matches!(backend, Backend::Gpu(gpu) if gpu.is_hardware()));
        }
        match backend {
            Backend::Cpu if needs_gpu && self.choice == Some(BackendChoice::Auto) => {
                get_or_open(&self.software, || Gpu::among(APIS))
                    .map(Backend::Gpu)
                    .map_err(RunError::for_wgsl)
            }
            backend => Ok(backend),
        }
    }

    /// Lets go of a lost device. Returns whether another can be opened.
    pub fn forget(&self, lost: &Gpu) -> bool {
        if self.choice.is_some() {
            lock(&self.backend)
                .take_if(|backend| matches!(backend, Backend::Gpu(gpu) if gpu.is(lost)));
            if lost.is_hardware() {
                *lock(&self.hardware_lost) = Some(Instant::now());
            }
            lock(&self.software).take_if(|gpu| gpu.is(lost));
        }
        self.choice.is_some()
    }
}

fn get_or_open<T: Clone>(
    slot: &Mutex<Option<T>>,
    open: impl FnOnce() -> Result<T, GpuError>,
) -> Result<T, GpuError> {
    match &mut *lock(slot) {
        Some(opened) => Ok(opened.clone()),
        empty => Ok(empty.insert(open()?).clone()),
    }
}
