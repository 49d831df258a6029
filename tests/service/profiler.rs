//! Device time by shader.

use ovenbird::Gpu;
use ovenbird::environment::{Settings, bake_payload, sky};
use ovenbird::gpu::{DeviceTimes, GpuError, Profiler};

use crate::common::{gpu, own_device};

#[test]
fn a_profiled_bake_is_the_same_bake_and_names_its_shaders() {
    let Some(profiler) = gpu().and_then(|gpu| Profiler::new(gpu).ok()) else { return };
    let settings = Settings { size: 32, ..Settings::default() };
    let bake = |gpu: &Gpu| bake_payload(&sky(128).unwrap(), &settings, gpu).unwrap();
    assert!(bake(profiler.gpu()) == bake(gpu().unwrap()));
    let times = profiler.take().unwrap();
    let (_, gather) = times.by_label.iter().find(|(label, _)| label.contains("gather")).unwrap();
    assert!(!gather.is_zero() && *gather < times.elapsed, "{times:?}");
    assert_eq!(profiler.take().unwrap(), DeviceTimes::default());
}

#[test]
fn a_device_without_timestamps_is_refused() {
    let Some((device, queue)) = own_device() else { return };
    assert_eq!(Profiler::new(&Gpu::from_device(device, queue)).err(), Some(GpuError::NoTimestamps));
}
