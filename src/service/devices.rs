//! The service's back end, opened on first use.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::gpu::GpuError;
use crate::sync::lock;
use crate::{Backend, BackendChoice, Gpu, RunError};

/// Not OpenGL: a service lives beside a renderer, and starting a second OpenGL can crash the first.
const APIS: wgpu::Backends = wgpu::Backends::PRIMARY;

#[derive(Default)]
pub(super) struct Devices {
    /// `None` for a back end that the caller gave, which cannot be opened again.
    choice: Option<BackendChoice>,
    backend: Mutex<Option<Backend>>,
    /// For users' WGSL, where `Auto` found no hardware.
    software: Mutex<Option<Gpu>>,
    had_hardware: AtomicBool,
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
        if matches!(backend, Backend::Cpu) && self.had_hardware.load(Ordering::Relaxed) {
            // A GPU is away for some seconds after a reset, so the next job looks for it again.
            lock(&self.backend).take_if(|backend| matches!(backend, Backend::Cpu));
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
            let main = lock(&self.backend)
                .take_if(|backend| matches!(backend, Backend::Gpu(gpu) if gpu.is(lost)));
            self.had_hardware.fetch_or(main.is_some(), Ordering::Relaxed);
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
