//! Buffers that shaders read and write.

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages};

use crate::gpu::device::Gpu;

impl Gpu {
    /// A zeroed storage buffer.
    pub(crate) fn storage<T>(&self, label: &str, len: usize) -> Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        // An empty buffer cannot be bound.
        create_buffer(&self.device, label, len.max(1) * size_of::<T>(), usage)
    }

    /// A storage buffer that holds `items` from the next submission on.
    pub(crate) fn upload<T: Pod>(&self, label: &str, items: &[T]) -> Buffer {
        let buffer = self.storage::<T>(label, items.len());
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    pub(super) fn uniform(&self, label: &str, value: &impl Pod) -> Buffer {
        // WGSL pads a struct to its alignment, which is 16 bytes at most.
        let bytes = size_of_val(value).next_multiple_of(16);
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let buffer = create_buffer(&self.device, label, bytes, usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(value));
        buffer
    }
}

pub(in crate::gpu) fn create_buffer(
    device: &wgpu::Device,
    label: &str,
    bytes: usize,
    usage: BufferUsages,
) -> Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes as u64,
        usage,
        mapped_at_creation: false,
    })
}
