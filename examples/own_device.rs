//! Bakes lighting and chunks in the background, on a wgpu device that the program already has.

use ovenbird::environment::{Settings, sky};
use ovenbird::terrain::{ChunkId, NoiseProvider, Request, SubmitQueue};
use ovenbird::{Baker, wgpu};

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let baker = Baker::from_device(device.clone(), queue.clone())?;

    let lighting =
        baker.bake_environment(sky(512)?, Settings { size: 128, ..Settings::default() })?;

    let surfaces = SubmitQueue::new();
    let inbox = surfaces.open(32, 100)?;
    let roots = ChunkId::all_at(0).filter_map(|id| Request::new(inbox.tag(), id)).collect();
    let chunks =
        baker.bake_chunks(&NoiseProvider::default().into(), roots, 32, surfaces.clone())?;

    chunks.wait()?;
    println!("{} surfaces and {} bytes of lighting", inbox.drain().len(), lighting.wait()?.len());
    Ok(())
}
