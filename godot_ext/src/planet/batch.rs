//! `BakeService.bake_chunks`.

use godot::prelude::*;
use ovenbird::terrain::{
    Corners, NormalJob, Rgba8, bake_chunks, check_tile_res, pack_normals_batch, unpack_normal,
};
use ovenbird::{JobKind, RowScheduler, Watcher};

use super::native::Native;
use crate::convert::{Sent, corners, count, entry, packed, vectors};
use crate::error::Problem;
use crate::job::BakeJob;

/// What one call may return, as floats: about 2 GiB.
const MOST_TEXELS: i64 = 1 << 26;

struct Item {
    corners: Corners,
    tile_res: u32,
    /// Empty where a builder makes them.
    heights: PackedFloat32Array,
    /// A copy of the request, to be filled in.
    answer: VarDictionary,
}

pub fn start_batch(builder: &Variant, requests: &Variant, height_scale: f32) -> Gd<BakeJob> {
    BakeJob::start("BakeService.bake_chunks", || {
        let resource = builder
            .try_to::<Option<Gd<Resource>>>()
            .map_err(|_| Problem::argument("the builder", builder, "a native builder or null"))?;
        let native = resource.as_ref().map(Native::of).transpose()?;
        let requests = requests
            .try_to::<AnyArray>()
            .map_err(|_| Problem::argument("requests", requests, "an Array"))?;
        let items = requests
            .iter_shared()
            .map(|request| Item::of(&request, native.is_none()))
            .collect::<Result<Vec<_>, _>>()?;
        let texels: i64 = items.iter().map(|item| i64::from(item.tile_res).pow(2)).sum();
        if texels > MOST_TEXELS {
            return Err(Problem::argument(
                "the number of texels",
                &texels.to_variant(),
                "at most 67108864 in one call",
            ));
        }

        let (items, kind) =
            (Sent(items), native.as_ref().map_or(JobKind::Chunks, |native| native.kind));
        Ok((kind, move |scheduler: &dyn RowScheduler, watcher: &dyn Watcher| {
            for alike in items.get().chunk_by(|a, b| a.tile_res == b.tile_res) {
                match &native {
                    Some(native) => build(native, alike, scheduler, watcher)?,
                    None => pack(alike, height_scale, scheduler)?,
                }
            }
            Ok(items
                .get()
                .iter()
                .map(|item| item.answer.to_variant())
                .collect::<VarArray>()
                .to_variant())
        }))
    })
}

impl Item {
    fn of(request: &Variant, has_heights: bool) -> Result<Self, Problem> {
        let request = request
            .try_to::<AnyDictionary>()
            .map_err(|_| Problem::argument("a request", request, "a Dictionary"))?;
        let mut answer = VarDictionary::new();
        request.iter_shared().for_each(|(key, value)| answer.set(&key, &value));
        let tile_res = count(entry(&answer, "tile_res", "a whole number")?);
        check_tile_res(tile_res)?;
        let heights = if has_heights {
            entry(&answer, "heights", "a PackedFloat32Array, where there is no builder")?
        } else {
            Default::default()
        };
        Ok(Self {
            corners: corners(&entry(&answer, "corners", "a PackedVector3Array")?)?,
            tile_res,
            heights,
            answer,
        })
    }

    fn set(&self, key: &str, value: impl ToGodot) {
        self.answer.clone().set(key, &value.to_variant());
    }

    fn set_normals(&self, normals: &[Rgba8]) {
        self.set(
            "normals",
            vectors(normals.iter().map(|&normal| unpack_normal(normal).normalize())),
        );
    }
}

fn build(
    native: &Native,
    items: &[Item],
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<(), Problem> {
    let corners: Vec<_> = items.iter().map(|item| item.corners).collect();
    for (item, surface) in items.iter().zip(bake_chunks(
        &native.builder()?,
        &corners,
        items[0].tile_res,
        scheduler,
        watcher,
    )?) {
        item.set("heights", PackedFloat32Array::from(surface.heights()));
        let color = |bytes: &Rgba8| {
            let [r, g, b, a] = bytes.map(|byte| f32::from(byte) * (1.0 / 255.0));
            Color { r, g, b, a }
        };
        item.set("colors", packed(surface.colors().iter().map(color)));
        item.set_normals(surface.normals().unwrap_or_default());
    }
    Ok(())
}

fn pack(items: &[Item], height_scale: f32, scheduler: &dyn RowScheduler) -> Result<(), Problem> {
    let jobs: Vec<_> = items
        .iter()
        .map(|item| NormalJob {
            corners: item.corners,
            heights: item.heights.as_slice(),
            supplied: None,
        })
        .collect();
    let all = pack_normals_batch(&jobs, items[0].tile_res, height_scale, scheduler)?;
    items.iter().zip(all).for_each(|(item, normals)| item.set_normals(&normals));
    Ok(())
}
