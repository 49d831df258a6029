use std::fmt;

use wgpu::{AdapterInfo, Backends, DeviceType, DownlevelFlags, InstanceDescriptor, InstanceFlags};

use super::GpuError;

/// A GPU, or a software stand-in for one, that can run compute shaders.
#[derive(Debug, Clone)]
pub struct Adapter(pub(super) wgpu::Adapter);

impl Adapter {
    /// Every adapter on this machine, best first. `WGPU_BACKEND` narrows the search.
    pub fn all() -> Vec<Self> {
        Self::among(Backends::all())
    }

    /// The best adapter of these APIs. OpenGL is started only if it is among them and no other has hardware.
    pub fn best(apis: Backends) -> Option<Self> {
        let primary = Self::among(apis & Backends::PRIMARY).into_iter().next();
        if primary.as_ref().is_some_and(Self::is_hardware) {
            return primary;
        }
        primary.into_iter().chain(Self::among(apis & Backends::SECONDARY)).min_by_key(Self::rank)
    }

    /// The adapter at this index of [`all`](Self::all), or else the first whose description holds
    /// this text, in any case.
    pub fn find(wanted: &str) -> Result<Self, GpuError> {
        let all = Self::all();
        let text = wanted.trim().to_lowercase();
        // One digit is always an index; "4090" is a name.
        let found = match text.parse::<usize>() {
            Ok(index) if index < all.len().max(10) => all.get(index),
            _ => all.iter().find(|adapter| adapter.to_string().to_lowercase().contains(&text)),
        };
        found.cloned().ok_or_else(|| GpuError::NoSuchAdapter {
            wanted: wanted.to_owned(),
            found: all.iter().map(Self::to_string).collect(),
        })
    }

    /// False for an adapter that runs on the CPU, such as lavapipe or WARP.
    pub fn is_hardware(&self) -> bool {
        self.0.get_info().device_type != DeviceType::Cpu
    }

    fn among(backends: Backends) -> Vec<Self> {
        let mut descriptor = InstanceDescriptor::new_without_display_handle_from_env();
        descriptor.backends &= backends;
        // A debug build would turn on Direct3D's debug layer, which removes a host's own device.
        descriptor.flags = InstanceFlags::empty().with_env();
        let instance = wgpu::Instance::new(descriptor);
        let mut adapters: Vec<_> = pollster::block_on(instance.enumerate_adapters(backends))
            .into_iter()
            .filter(|adapter| {
                adapter.get_downlevel_capabilities().flags.contains(DownlevelFlags::COMPUTE_SHADERS)
            })
            .map(Self)
            .collect();
        adapters.sort_by_key(Self::rank);
        adapters
    }

    fn rank(&self) -> (bool, bool, bool) {
        let info = self.0.get_info();
        (
            !self.is_hardware(),
            info.backend == wgpu::Backend::Gl,
            info.device_type != DeviceType::DiscreteGpu,
        )
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(&self.0.get_info(), f)
    }
}

pub(super) fn describe(info: &AdapterInfo, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let kind = match info.device_type {
        DeviceType::DiscreteGpu => "discrete",
        DeviceType::IntegratedGpu => "integrated",
        DeviceType::VirtualGpu => "virtual",
        DeviceType::Cpu => "software",
        DeviceType::Other => "other",
    };
    write!(f, "{}, {}, {kind}", info.name, info.backend)
}
