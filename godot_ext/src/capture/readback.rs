//! Getting a rig's pictures from the renderer.

use std::sync::atomic::{AtomicI64, Ordering};

use godot::classes::image::Format;
use godot::classes::{Image, RenderingServer};
use godot::global::Error;
use godot::prelude::*;
use parking_lot::Mutex;

use super::faces::Faces;
use super::rig::Rig;
use crate::callbacks;
use crate::error::Problem;
use crate::images::Snapshot;
use crate::sent::Sent;

/// What the rendering thread has delivered: a readback's id, and the bytes of its next face.
static INBOX: Mutex<Vec<(i64, Sent<PackedByteArray>)>> = Mutex::new(Vec::new());

pub struct Readback {
    id: i64,
    size: i32,
    pictures: Vec<Option<Gd<Image>>>,
    is_encoded: bool,
}

impl Readback {
    /// The rig may be aimed again at once. Only the Compatibility renderer waits here for the GPU.
    pub fn start(rig: &Rig) -> Self {
        static NEXT_ID: AtomicI64 = AtomicI64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let mut server = RenderingServer::singleton();
        let is_compatibility = server.get_rendering_device().is_none();
        let mut pictures = Vec::new();
        if is_compatibility {
            pictures.extend(rig.textures().map(|texture| server.texture_2d_get(texture)));
        } else {
            server.call_on_render_thread(&callbacks::read_back(
                id,
                rig.textures().into_iter().collect(),
            ));
        }
        Self { id, size: rig.size as i32, pictures, is_encoded: is_compatibility }
    }

    /// The faces, once all have come.
    pub fn poll(&mut self) -> Option<Result<Faces, Problem>> {
        for (_, Sent(bytes)) in INBOX.lock().extract_if(.., |(id, _)| *id == self.id) {
            let picture =
                || Image::create_from_data(self.size, self.size, false, Format::RGBAH, &bytes);
            self.pictures.push((!bytes.is_empty()).then(picture).flatten());
        }
        (self.pictures.len() == 6).then(|| {
            let snapshot = |picture| Snapshot::of(picture, "").map_err(|_| Problem::ReadBack);
            let pictures = self.pictures.drain(..).map(snapshot).collect::<Result<_, _>>()?;
            Ok(Faces { pictures, is_encoded: self.is_encoded })
        })
    }
}

/// Runs on the rendering thread. The device answers in the order of asking.
pub fn read_back(id: i64, textures: &Array<Rid>) {
    let server = RenderingServer::singleton();
    let Some(mut device) = server.get_rendering_device() else { return };
    let receive = callbacks::receive_face(id);
    for texture in textures.iter_shared() {
        if device.texture_get_data_async(server.texture_get_rd_texture(texture), 0, &receive)
            != Error::OK
        {
            receive_face(id, PackedByteArray::new());
        }
    }
}

pub fn receive_face(id: i64, bytes: PackedByteArray) {
    INBOX.lock().push((id, Sent(bytes)));
}

pub fn forget_all() {
    INBOX.lock().clear();
}
