//! The work that is both counted and timed on a device.

#[path = "../../tests/common/probe.rs"]
mod probe;

use ovenbird::environment::*;
use ovenbird::terrain::{Builder, ChunkId, HeightMap, NoiseProvider, bake_chunks};
use ovenbird::{Gpu, Threads, Unwatched};

use crate::timing::Outcome;

const SIZES: [u32; 2] = [128, 512];
const SPREAD_FRAMES: u32 = 8;
const CHUNKS: usize = 64;
const TILE_RES: u32 = 64;

pub enum Case {
    Bake(Settings),
    Rebake(Rebake),
    Chunks(Builder),
}

/// Runs the next frame of a case, and waits for it. Only a rebake can have more than one.
pub type Frame<'a> = Box<dyn FnMut() -> Outcome + 'a>;

/// Each case, with its title.
pub fn cases() -> Outcome<Vec<(String, Case)>> {
    let mut cases = Vec::new();
    for size in SIZES {
        let settings = Settings { size, ..Settings::default() };
        let whole = Rebake { settings, ..Rebake::default() };
        let turned = Rebake { settings: Settings { rotation_degrees: 30.0, ..settings }, ..whole };
        let spread = Rebake { frames: SPREAD_FRAMES, ..whole };
        cases.extend([
            (format!("bake at {size}"), Case::Bake(settings)),
            (format!("rebake at {size}, whole"), Case::Rebake(whole)),
            (format!("rebake at {size}, turned by 30°"), Case::Rebake(turned)),
            (format!("rebake at {size}, spread over {SPREAD_FRAMES} frames"), Case::Rebake(spread)),
        ]);
    }
    let hills = (0..1024 * 512).map(|pixel| (pixel as f32 * 0.1).sin().abs()).collect();
    let builders: [(_, Builder); 2] = [
        ("noise", NoiseProvider::default().into()),
        ("height-map", HeightMap::normalised(1024, 512, hills)?.into()),
    ];
    cases.extend(builders.map(|(name, builder)| {
        (format!("{CHUNKS} {name} chunks of {TILE_RES}"), Case::Chunks(builder))
    }));
    Ok(cases)
}

/// Whether a title holds every one of the words.
pub fn is_picked(title: &str, words: &[String]) -> bool {
    words.iter().all(|word| title.split([' ', ':', ',']).any(|part| part == word))
}

impl Case {
    pub fn frames(&self) -> u32 {
        if let Self::Rebake(rebake) = self { rebake.frames } else { 1 }
    }

    pub fn prepare<'a>(&'a self, gpu: &'a Gpu, panorama: &'a HdrImage) -> Outcome<Frame<'a>> {
        Ok(match self {
            Self::Bake(settings) => Box::new(move || {
                bake_payload(panorama, settings, gpu)?;
                Ok(())
            }),
            Self::Chunks(builder) => {
                let chunks: Vec<_> =
                    ChunkId::all_at(4).take(CHUNKS).map(ChunkId::corners).collect();
                Box::new(move || {
                    bake_chunks(builder, &chunks, TILE_RES, gpu, &Unwatched)?;
                    Ok(())
                })
            }
            Self::Rebake(rebake) => {
                let size = rebake.settings.size;
                let source = probe::probe(gpu, size, 6);
                probe::fill(gpu, &source, resample_to_cube(panorama, size, &Threads)?.texels());
                let mut rebaker = Rebaker::new(gpu, &source, rebake)?;
                Box::new(move || {
                    probe::frame(gpu, &mut rebaker);
                    Ok(())
                })
            }
        })
    }
}
