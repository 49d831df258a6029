//! A volume as bytes to store: a header, each probe's harmonics, then each probe's sight.

use bytemuck::{Pod, Zeroable, pod_collect_to_vec};
use glam::{UVec3, Vec3};
use half::f16;

use super::error::ProbeError;
use super::grid::ProbeGrid;
use super::sight::{SAMPLES, Sight};
use super::volume::ProbeVolume;
use crate::environment::Harmonics;

const MAGIC: [u8; 4] = *b"OVPV";
const FORMAT: u32 = 0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: [u8; 4],
    format: u32,
    size: Vec3,
    counts: UVec3,
}

type StoredLight = [Vec3; 9];
type StoredSight = [f16; SAMPLES];

impl ProbeVolume {
    /// About a kilobyte for each probe, little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = Header {
            magic: MAGIC,
            format: FORMAT,
            size: self.grid.size(),
            counts: self.grid.counts(),
        };
        let mut bytes = bytemuck::bytes_of(&header).to_vec();
        for light in &self.light {
            bytes.extend(bytemuck::bytes_of::<StoredLight>(&light.0));
        }
        for sight in &self.sights {
            bytes.extend(bytemuck::bytes_of::<StoredSight>(&sight.0.map(f16::from_f32)));
        }
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, and checks it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ProbeError> {
        let damaged = |cause: String| Err(ProbeError::Damaged(cause));
        let split = bytes.split_at_checked(size_of::<Header>());
        let Some((header, body)) = split.filter(|_| bytes.starts_with(&MAGIC)) else {
            return damaged("it does not start with a volume's header".into());
        };
        let Header { format, size, counts, .. } = bytemuck::pod_read_unaligned(header);
        if format != FORMAT {
            return damaged(format!("its format is {format}, and only {FORMAT} is known"));
        }
        if counts.min_element() < 2 {
            return damaged(format!("its grid is {counts}, and needs two probes along each axis"));
        }
        let grid = ProbeGrid::with_counts(size, counts)?;
        let light_bytes = grid.count() * size_of::<StoredLight>();
        let expected = light_bytes + grid.count() * size_of::<StoredSight>();
        if body.len() != expected {
            return damaged(format!("its probes take {} bytes, not {expected}", body.len()));
        }

        let light: Vec<StoredLight> = pod_collect_to_vec(&body[..light_bytes]);
        let sights: Vec<StoredSight> = pod_collect_to_vec(&body[light_bytes..]);
        let is_nearness = |value: &f16| value.is_finite() && value.is_sign_positive();
        if !light.as_flattened().iter().all(|colour| colour.is_finite())
            || !sights.as_flattened().iter().all(is_nearness)
        {
            return damaged("it holds a value that no bake writes".into());
        }
        let sights = sights.into_iter().map(|sight| Sight(sight.map(f16::to_f32)));
        Ok(Self::of(grid, light.into_iter().map(Harmonics).collect(), sights.collect()))
    }
}
