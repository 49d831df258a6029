//! `BakeService.bake_chunks`.

use godot::prelude::*;
use ovenbird::files::from_srgb;
use ovenbird::terrain::{
    Corners, NormalJob, Rgba8, Surface, bake_chunks, check_tile_res, pack_normals_batch_watched,
    unpack_normal,
};
use ovenbird::{JobKind, RowScheduler, Watcher};

use super::native::NativeBuilder;
use crate::convert::{corners, count, entry, packed, vectors};
use crate::error::{Problem, warn};
use crate::job::BakeJob;
use crate::sent::{Sendable, Sent};

const CONTEXT: &str = "BakeService.bake_chunks";

/// The most texels in one call. Each comes back as eight floats, so this is 2 GiB.
const MOST_TEXELS: i64 = 1 << 26;

struct ChunkRequest {
    corners: Corners,
    tile_res: u32,
    /// Empty where a builder makes them.
    heights: PackedFloat32Array,
    /// A copy of the request, to be filled in.
    answer: VarDictionary,
}

// SAFETY: the answer is a copy that no script has until the job ends, and Godot copies the heights on write.
unsafe impl Sendable for ChunkRequest {}

pub fn start_batch(builder: &Variant, requests: &Variant, height_scale: f32) -> Gd<BakeJob> {
    BakeJob::start(CONTEXT, || {
        let resource = builder
            .try_to::<Option<Gd<Resource>>>()
            .map_err(|_| Problem::argument("the builder", builder, "a native builder or null"))?;
        let native = resource.as_ref().map(NativeBuilder::of).transpose()?;
        let requests = requests
            .try_to::<AnyArray>()
            .map_err(|_| Problem::argument("requests", requests, "an Array"))?;
        let items = requests
            .iter_shared()
            .map(|request| ChunkRequest::of(&request, native.is_none()))
            .collect::<Result<Vec<_>, _>>()?;
        let texels: i64 = items.iter().map(|item| i64::from(item.tile_res).pow(2)).sum();
        if texels > MOST_TEXELS {
            return Err(Problem::argument(
                "the number of texels",
                &texels.to_variant(),
                "at most 67108864 in one call",
            ));
        }

        let items = Sent(items);
        let kind = native.as_ref().map_or(JobKind::Chunks, |native| native.kind);
        Ok((kind, move |scheduler: &dyn RowScheduler, watcher: &dyn Watcher| {
            let mut replaced = 0;
            for same_size in items.get().chunk_by(|a, b| a.tile_res == b.tile_res) {
                match &native {
                    Some(native) => replaced += bake(native, same_size, scheduler, watcher)?,
                    None => add_normals(same_size, height_scale, scheduler, watcher)?,
                }
            }
            if replaced > 0 {
                warn(CONTEXT, &format_args!("{replaced} heights are not finite, and count as 0"));
            }
            let answers: VarArray =
                items.get().iter().map(|item| item.answer.to_variant()).collect();
            Ok(answers.to_variant())
        }))
    })
}

impl ChunkRequest {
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

/// Fills in the answers, which must share one `tile_res`. Returns how many heights were not finite.
fn bake(
    native: &NativeBuilder,
    items: &[ChunkRequest],
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<usize, Problem> {
    let corners: Vec<_> = items.iter().map(|item| item.corners).collect();
    let surfaces =
        bake_chunks(&native.builder()?, &corners, items[0].tile_res, scheduler, watcher)?;
    let linear = |&[r, g, b, _]: &Rgba8| Color::from_rgb(from_srgb(r), from_srgb(g), from_srgb(b));
    for (item, surface) in items.iter().zip(&surfaces) {
        item.set("heights", PackedFloat32Array::from(surface.heights()));
        item.set("colors", packed(surface.srgb_colors().iter().map(linear)));
        item.set_normals(surface.normals().unwrap_or_default());
    }
    Ok(surfaces.iter().map(Surface::replaced).sum())
}

/// Gives each answer the normals of its own heights. They must share one `tile_res`.
fn add_normals(
    items: &[ChunkRequest],
    height_scale: f32,
    scheduler: &dyn RowScheduler,
    watcher: &dyn Watcher,
) -> Result<(), Problem> {
    let jobs: Vec<_> = items
        .iter()
        .map(|item| NormalJob {
            corners: item.corners,
            heights: item.heights.as_slice(),
            supplied: None,
        })
        .collect();
    let all =
        pack_normals_batch_watched(&jobs, items[0].tile_res, height_scale, scheduler, watcher)?;
    items.iter().zip(all).for_each(|(item, normals)| item.set_normals(&normals));
    Ok(())
}
