//! Turning what wgpu reports into results. Uncaught, a report panics.

use wgpu::{BufferUsages, Device, ErrorFilter, Queue};

use crate::schedule::GpuError;

/// The result of `work`, unless wgpu reported an error on this thread meanwhile.
pub(super) fn catching_errors<T, E: From<GpuError>>(
    device: &Device,
    queue: &Queue,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    match first_error(device, work) {
        (result, None) => result,
        (_, Some(wgpu::Error::Validation { .. })) if is_lost(device, queue) => {
            Err(GpuError::Lost("it accepts no work".into()).into())
        }
        (_, Some(error)) => Err(GpuError::from(error).into()),
    }
}

/// A lost device hands out invalid objects in silence, so even the plainest call then fails. Its
/// own callback would say so, but belongs to whoever made the device.
fn is_lost(device: &Device, queue: &Queue) -> bool {
    let word = [0; 4];
    let descriptor = wgpu::BufferDescriptor {
        label: Some("is the device lost"),
        size: word.len() as u64,
        usage: BufferUsages::COPY_DST,
        mapped_at_creation: false,
    };
    let write = || queue.write_buffer(&device.create_buffer(&descriptor), 0, &word);
    first_error(device, write).1.is_some()
}

fn first_error<T>(device: &Device, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
    let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
    let scopes = filters.map(|filter| device.push_error_scope(filter));
    let result = work();
    // Scopes pop innermost first, which puts a refused allocation before the errors it causes.
    let errors = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
    (result, errors.reduce(|first, _| first))
}
