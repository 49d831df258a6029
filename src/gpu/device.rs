//! An open device, and the pipelines compiled for it.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use wgpu::{ComputePipeline, DeviceType, ShaderSource};

use super::adapter::{self, Adapter};
use super::error_scope;
use super::probe::Probe;
use super::shader::Shader;
use crate::schedule::sync::lock;
use crate::schedule::{Cost, GpuError};

// A slice should take some tens of milliseconds on the slowest device of its kind, since a watchdog
// may allow much less than Windows's two seconds. Any discrete GPU is several CPU cores' worth, and
// the others may be no more than one.
const DISCRETE_SLICE: Cost = 100_000_000;
const OTHER_SLICE: Cost = 20_000_000;

/// A device with its compiled pipelines, and the [`RowScheduler`](crate::RowScheduler) that runs
/// the WGSL kernels. Clones share both; keep one, since compiling takes longer than a bake.
#[derive(Debug, Clone)]
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// Whether the device is the caller's, who may be drawing with it.
    pub(super) is_borrowed: bool,
    pub(super) probe: Option<Arc<dyn Probe>>,
    pipelines: Arc<Mutex<HashMap<PipelineKey, Arc<CompiledOnce>>>>,
    tuning: Tuning,
    slice_cost: Cost,
}

/// How the kernels divide their work. The results are the same, but for rounding.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tuning {
    /// For a real GPU: many invocations share each piece of work, so that none runs long.
    Hardware,
    /// For an adapter that runs on the CPU, where barriers are slow: each invocation works alone.
    Software,
}

/// A shader's name, and the bits of its overrides' values.
type PipelineKey = (&'static str, Vec<u64>);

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

    /// Opens `adapter`, asking for no more than wgpu's default limits, and for timestamps if it has them.
    pub fn open(adapter: &Adapter) -> Result<Self, GpuError> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("ovenbird"),
            required_features: adapter.0.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: wgpu::Limits::default().or_worse_values_from(&adapter.0.limits()),
            // The default reserves blocks of 128 MB and 64 MB, more than most bakes use.
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.0.request_device(&descriptor)).map_err(|error| {
                GpuError::Open { adapter: adapter.to_string(), cause: error.to_string() }
            })?;
        Ok(Self { is_borrowed: false, ..Self::from_device(device, queue) })
    }

    /// Shares a device that the caller already has. It needs wgpu's default limits and no feature.
    /// Its error handlers are left alone, and a bake never waits on it in a way that holds up the
    /// caller's frame.
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let kind = device.adapter_info().device_type;
        Self {
            device,
            queue,
            is_borrowed: true,
            probe: None,
            pipelines: Arc::default(),
            tuning: if kind == DeviceType::Cpu { Tuning::Software } else { Tuning::Hardware },
            slice_cost: if kind == DeviceType::DiscreteGpu { DISCRETE_SLICE } else { OTHER_SLICE },
        }
    }

    /// The same device with another [`tuning`](Self::tuning), to test the kernels of one kind of
    /// adapter on the other. [`Tuning::Hardware`] also makes submissions as large as a discrete GPU's.
    pub fn with_tuning(self, tuning: Tuning) -> Self {
        let slice_cost = match tuning {
            Tuning::Hardware => DISCRETE_SLICE,
            Tuning::Software => OTHER_SLICE,
        };
        Self { tuning, slice_cost, ..self }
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

    /// False for a device that runs on the CPU, such as lavapipe or WARP.
    pub fn is_hardware(&self) -> bool {
        self.device.adapter_info().device_type != DeviceType::Cpu
    }

    /// The same device, with every dispatch measured by `probe`.
    pub(super) fn probed(&self, probe: Arc<dyn Probe>) -> Self {
        let can_share = self.probe.is_none() && !probe.rewrites_shaders();
        let pipelines = if can_share { self.pipelines.clone() } else { Arc::default() };
        Self { probe: Some(probe), pipelines, ..self.clone() }
    }

    /// The most work in one submission.
    pub(crate) fn slice_cost(&self) -> Cost {
        self.slice_cost
    }

    /// Whether `other` is a clone of this.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pipelines, &other.pipelines)
    }

    /// Compiles `shader` on first use.
    pub(crate) fn pipeline(&self, shader: &Shader) -> Result<ComputePipeline, GpuError> {
        let constants = shader.constants();
        let key = (shader.name, constants.iter().map(|(_, value)| value.to_bits()).collect());
        // The map is not held while compiling, so that other shaders stay usable meanwhile.
        let slot = lock(&self.pipelines).entry(key).or_default().clone();
        match &mut *lock(&slot) {
            Some(pipeline) => Ok(pipeline.clone()),
            empty => {
                Ok(empty.insert(self.compile(shader.name, &shader.source(), &constants)?).clone())
            }
        }
    }

    pub(crate) fn compile(
        &self,
        label: &str,
        wgsl: &str,
        constants: &[(&str, f64)],
    ) -> Result<ComputePipeline, GpuError> {
        let source = match &self.probe {
            Some(probe) => probe.instrument(wgsl)?,
            None => ShaderSource::Wgsl(wgsl.into()),
        };
        self.catching_errors(|| {
            let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source };
            let module = self.device.create_shader_module(descriptor);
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
        error_scope::catching_errors(&self.device, &self.queue, work)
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
    use crate::gpu::test_gpu;

    #[test]
    fn a_shader_that_failed_once_is_compiled_again() {
        let Some(gpu) = test_gpu() else { return };
        let shader = |files| Shader { name: "one name", files, overrides: &[] };
        assert!(gpu.pipeline(&shader(&["not WGSL"])).is_err());
        gpu.pipeline(&shader(&["@compute @workgroup_size(1) fn main() {}"])).unwrap();
    }

    #[test]
    fn a_shader_is_compiled_once_for_each_value_of_its_overrides() {
        let Some(gpu) = test_gpu() else { return };
        let files = &["override LANES: u32; @compute @workgroup_size(LANES) fn main() {}"];
        let pipeline =
            |overrides| gpu.pipeline(&Shader { name: "lanes", files, overrides }).unwrap();
        assert_eq!(pipeline(&[&[("LANES", 1.0)]]), pipeline(&[&[("LANES", 1.0)]]));
        assert_ne!(pipeline(&[&[("LANES", 1.0)]]), pipeline(&[&[("LANES", 64.0)]]));
    }
}
