use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use wgpu::{ComputePipeline, DeviceType, ErrorFilter};

use super::{Adapter, GpuError, Shader, adapter};
use crate::Cost;
use crate::schedule::sync::lock;

/// A device with its compiled pipelines, and the [`RowScheduler`](crate::RowScheduler) that runs
/// the WGSL kernels. Clones share both; keep one, since compiling takes longer than a bake.
#[derive(Debug, Clone)]
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pipelines: Arc<Mutex<HashMap<&'static str, Arc<CompiledOnce>>>>,
    tuning: Tuning,
}

/// How the kernels divide their work. The results are the same, but for rounding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tuning {
    /// For a real GPU: many invocations share each piece of work, so that none runs long.
    Hardware,
    /// For an adapter that runs on the CPU, where barriers are slow: each invocation works alone.
    Software,
}

/// Empty until a compilation succeeds: a failure may pass, as a lack of memory does.
type CompiledOnce = Mutex<Option<ComputePipeline>>;

impl Gpu {
    /// Opens the best adapter, which may be a software one.
    pub fn new() -> Result<Self, GpuError> {
        Self::among(wgpu::Backends::all())
    }

    pub(crate) fn among(apis: wgpu::Backends) -> Result<Self, GpuError> {
        Self::open(&Adapter::best(apis).ok_or(GpuError::NoAdapter)?)
    }

    /// Opens `adapter`, asking for no more than wgpu's default limits.
    pub fn open(adapter: &Adapter) -> Result<Self, GpuError> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("ovenbird"),
            required_limits: wgpu::Limits::default().or_worse_values_from(&adapter.0.limits()),
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.0.request_device(&descriptor)).map_err(|error| {
                GpuError::Open { adapter: adapter.to_string(), cause: error.to_string() }
            })?;
        Ok(Self::from_device(device, queue))
    }

    /// Shares a device that the caller already has. It needs wgpu's default limits and no feature.
    /// Its error handlers are left alone.
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let is_software = device.adapter_info().device_type == DeviceType::Cpu;
        let tuning = if is_software { Tuning::Software } else { Tuning::Hardware };
        Self { device, queue, pipelines: Arc::default(), tuning }
    }

    /// The same device with another [`tuning`](Self::tuning), to test the kernels of one kind of
    /// adapter on the other.
    pub fn with_tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// How its kernels divide their work. It starts as suits the adapter.
    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// The device that it runs on.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// That device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    pub(crate) fn is_hardware(&self) -> bool {
        self.device.adapter_info().device_type != DeviceType::Cpu
    }

    /// The work in one submission: some tens of milliseconds on the slowest device of this kind,
    /// since a watchdog may allow much less than Windows's two seconds.
    pub(crate) fn slice_cost(&self) -> Cost {
        match self.device.adapter_info().device_type {
            DeviceType::DiscreteGpu => 100_000_000,
            _ => 20_000_000,
        }
    }

    pub(crate) fn pipeline(&self, shader: &Shader) -> Result<ComputePipeline, GpuError> {
        // The map is not held while compiling, so that other shaders stay usable meanwhile.
        let slot = lock(&self.pipelines).entry(shader.name).or_default().clone();
        match &mut *lock(&slot) {
            Some(pipeline) => Ok(pipeline.clone()),
            empty => Ok(empty
                .insert(self.compile(shader.name, &shader.source(), &shader.constants())?)
                .clone()),
        }
    }

    /// Whether `other` is a clone of this.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pipelines, &other.pipelines)
    }

    pub(crate) fn compile(
        &self,
        label: &str,
        source: &str,
        constants: &[(&str, f64)],
    ) -> Result<ComputePipeline, GpuError> {
        self.catching_errors(|| {
            let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(label),
                source: wgpu::ShaderSource::Wgsl(source.into()),
            });
            Ok(self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(label),
                layout: None,
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    ..Default::default()
                },
                cache: None,
            }))
        })
    }

    /// Returns what wgpu reports on this thread during `work`; uncaught, it would panic.
    pub(crate) fn catching_errors<T, E: From<GpuError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        match self.first_error(work) {
            (result, None) => result,
            (_, Some(wgpu::Error::Validation { .. })) if self.is_lost() => {
                Err(GpuError::Lost("it accepts no work".into()).into())
            }
            (_, Some(error)) => Err(GpuError::from(error).into()),
        }
    }

    /// A lost device hands out invalid objects in silence, so even the plainest call then fails. Its
    /// own callback would say so, but belongs to whoever made the device.
    fn is_lost(&self) -> bool {
        self.first_error(|| self.upload("probe", &[0u32])).1.is_some()
    }

    fn first_error<T>(&self, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        // Scopes pop innermost first, which puts a refused allocation before the errors it causes.
        let errors = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
        (result, errors.reduce(|first, _| first))
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        adapter::describe(&self.device.adapter_info(), f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shader_that_failed_once_is_compiled_again() {
        let Ok(gpu) = Gpu::new() else {
            return assert!(
                std::env::var_os("OVENBIRD_REQUIRE_GPU").is_none(),
                "there is no adapter"
            );
        };
        let shader = |files| Shader { name: "one name", files, overrides: &[] };
        assert!(gpu.pipeline(&shader(&["not WGSL"])).is_err());
        gpu.pipeline(&shader(&["@compute @workgroup_size(1) fn main() {}"])).unwrap();
    }
}
