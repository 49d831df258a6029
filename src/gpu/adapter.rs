//! Finding the adapters that a machine has.

use std::fmt;

use wgpu::{AdapterInfo, Backends, DeviceType, DownlevelFlags, InstanceDescriptor, InstanceFlags};

use crate::schedule::GpuError;

/// The order in which graphics APIs are tried. DirectX 12 comes after Vulkan because it opens a
/// device on each adapter just to list them, and OpenGL last because it runs compute shaders worst.
const SEARCH_ORDER: [Backends; 5] =
    [Backends::METAL, Backends::VULKAN, Backends::DX12, Backends::BROWSER_WEBGPU, Backends::GL];

/// A number below this is always taken as an index. A larger one, such as 4090, may be a name.
const ALWAYS_AN_INDEX: usize = 10;

/// A GPU, or a software stand-in for one, that can run compute shaders.
#[derive(Debug, Clone)]
pub struct Adapter(pub(super) wgpu::Adapter);

impl Adapter {
    /// Every adapter on this machine, best first. `WGPU_BACKEND` narrows the search.
    pub fn all() -> Vec<Self> {
        Self::among(Backends::all())
    }

    /// The best adapter of the first of these APIs that has hardware, or else the best software one.
    /// An API can take seconds to start, so the later ones are then never started.
    pub fn best(apis: Backends) -> Option<Self> {
        let wanted = SEARCH_ORDER.into_iter().filter(|&api| apis.contains(api));
        let best_of_each = wanted.filter_map(|api| Self::among(api).into_iter().next());
        first_preferring(best_of_each, Self::is_hardware)
    }

    /// The adapter at this index of [`all`](Self::all), or else the first whose description holds
    /// this text, in any case.
    pub fn find(wanted: &str) -> Result<Self, GpuError> {
        let all = Self::all();
        let text = wanted.trim().to_lowercase();
        let found = match text.parse::<usize>() {
            Ok(index) if index < all.len().max(ALWAYS_AN_INDEX) => all.get(index),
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

    /// Sorts hardware before software, then OpenGL last, then discrete GPUs first.
    fn rank(&self) -> (bool, bool, bool) {
        let info = self.0.get_info();
        (
            !self.is_hardware(),
            info.backend == wgpu::Backend::Gl,
            info.device_type != DeviceType::DiscreteGpu,
        )
    }
}

/// The first preferred candidate, or else the first of all. It draws none after a preferred one.
fn first_preferring<T>(
    candidates: impl Iterator<Item = T>,
    is_preferred: impl Fn(&T) -> bool,
) -> Option<T> {
    let mut fallback = None;
    for candidate in candidates {
        if is_preferred(&candidate) {
            return Some(candidate);
        }
        fallback.get_or_insert(candidate);
    }
    fallback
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_stops_at_the_first_hardware() {
        let is_hardware = |name: &&str| name.starts_with("card");
        let mut found = ["lavapipe", "card by DirectX", "card by OpenGL"].into_iter();
        assert_eq!(first_preferring(&mut found, is_hardware), Some("card by DirectX"));
        assert_eq!(found.next(), Some("card by OpenGL"));
        let software = ["lavapipe", "llvmpipe"].into_iter();
        assert_eq!(first_preferring(software, is_hardware), Some("lavapipe"));
    }
}
