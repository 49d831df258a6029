//! The ENVM payload: a header, the irradiance cube, then the mips.

use std::ops::Deref;

use bytemuck::{Pod, Zeroable};
use glam::{BVec3, Vec3};

use super::cube::{Cube, CubeView};
use super::view::EnvMapView;
use crate::RunError;
use crate::environment::error::EnvError;
use crate::environment::geometry::faces::{Texel, texel_count};
use crate::environment::options::convention::{Convention, Diffuse, RoughnessCurve};
use crate::environment::options::ladder::{Ladder, Sampler};
use crate::environment::options::settings::{check_mip_count, check_sizes};
use crate::schedule::pages::Pages;

#[cfg(target_endian = "big")]
compile_error!("ENVM is little-endian, and is read and written in place");

const MAGIC: [u8; 4] = *b"ENVM";
/// Floats in the default convention.
const PLAIN: u32 = 0;
/// Floats in another convention, which the header gives. A reader that knows only [`PLAIN`] refuses it.
const WITH_CONVENTION: u32 = 1;
/// In the header's convention, bits 0 to 2 are set for each axis that a lookup negates.
const QUADRATIC_BIT: u32 = 1 << 3;
const OVER_PI_BIT: u32 = 1 << 4;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: [u8; 4],
    format_id: u32,
    irradiance_face: u32,
    prefilter_face: u32,
    prefilter_mips: u32,
    /// 0 in a plain payload.
    convention: u32,
}

impl Header {
    /// The header at the start of `bytes`, checked against the length of the whole payload.
    fn parse(bytes: &[u8], len: usize) -> Result<Self, PayloadError> {
        let header = bytes.get(..size_of::<Self>()).ok_or(PayloadError::TooShort(bytes.len()))?;
        let header: Self = bytemuck::pod_read_unaligned(header);
        if header.magic != MAGIC {
            return Err(PayloadError::Magic(header.magic));
        }
        let has_convention = header.format_id == WITH_CONVENTION
            && (1..2 * OVER_PI_BIT).contains(&header.convention);
        if header.format_id != PLAIN && !has_convention {
            return Err(PayloadError::Format(header.format_id));
        }
        check_sizes(header.prefilter_face, header.irradiance_face, 0.0)
            .and_then(|()| check_mip_count(header.prefilter_face, header.prefilter_mips))
            .map_err(PayloadError::Sizes)?;
        if len != header.payload_len() {
            return Err(PayloadError::Length { got: len, expected: header.payload_len() });
        }
        Ok(header)
    }

    fn cube_sizes(self) -> impl Iterator<Item = u32> {
        let mips = (0..self.prefilter_mips).map(move |mip| self.prefilter_face >> mip);
        [self.irradiance_face].into_iter().chain(mips)
    }

    fn payload_len(self) -> usize {
        size_of::<Self>() + self.cube_sizes().map(texel_count).sum::<usize>() * size_of::<Texel>()
    }

    fn view(self, bytes: &[u8]) -> EnvMapView<'_> {
        let mut rest = &bytes[size_of::<Self>()..];
        let cubes = self.cube_sizes().map(|size| {
            let (bytes, after) = rest.split_at(texel_count(size) * size_of::<Texel>());
            rest = after;
            CubeView { size, bytes }
        });
        let mut mips: Vec<_> = cubes.collect();
        let convention = self.convention();
        let sampler = Sampler::Mips(convention.curve);
        let ladder = Ladder { sampler, size: self.prefilter_face, levels: self.prefilter_mips };
        EnvMapView { irradiance: mips.remove(0), mips, convention, ladder }
    }

    fn convention(self) -> Convention {
        let has = |bit: u32| self.format_id == WITH_CONVENTION && self.convention & bit != 0;
        Convention {
            curve: if has(QUADRATIC_BIT) {
                RoughnessCurve::Quadratic
            } else {
                RoughnessCurve::Linear
            },
            turn_degrees: 0.0,
            lookup: Vec3::select(BVec3::new(has(1), has(2), has(4)), Vec3::NEG_ONE, Vec3::ONE),
            diffuse: if has(OVER_PI_BIT) { Diffuse::Radiance } else { Diffuse::Irradiance },
        }
    }
}

/// Why bytes are not an ENVM payload.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PayloadError {
    /// There is no whole header.
    #[error("not an ENVM payload: it has {0} bytes, and the header alone takes 24")]
    TooShort(usize),
    /// The first four bytes are wrong.
    #[error("not an ENVM payload: it starts with \"{}\", not \"ENVM\"", .0.escape_ascii())]
    Magic([u8; 4]),
    /// The texel format is not one that this release knows.
    #[error("the payload's format is {0}; only 0 is known, and 1 with a convention")]
    Format(u32),
    /// The header's sizes are not allowed.
    #[error("the payload's header is damaged: {0}")]
    Sizes(EnvError),
    /// The payload is cut short, or has bytes after its last mip.
    #[error("the payload has {got} bytes where its header needs {expected}")]
    Length {
        /// The length given.
        got: usize,
        /// The length that the header implies.
        expected: usize,
    },
    /// A texel holds what no bake writes.
    #[error("the payload is damaged: texel {texel} of {level} holds {value}")]
    Value {
        /// `"irradiance"` or `"mip N"`.
        level: String,
        /// The texel's index in its cube.
        texel: usize,
        /// The NaN, infinity or negative number.
        value: f32,
    },
}

/// A whole payload. It dereferences to its bytes.
pub struct Payload(Pages<u8>);

impl Payload {
    /// A payload with its header and zeroed texels. The sizes have been checked.
    pub(crate) fn zeroed(
        irradiance_face: u32,
        prefilter_face: u32,
        prefilter_mips: u32,
        convention: Convention,
    ) -> Result<Self, RunError> {
        let convention = convention.lookup.is_negative_bitmask()
            | (u32::from(convention.curve == RoughnessCurve::Quadratic) * QUADRATIC_BIT)
            | (u32::from(convention.diffuse == Diffuse::Radiance) * OVER_PI_BIT);
        let header = Header {
            magic: MAGIC,
            format_id: if convention == 0 { PLAIN } else { WITH_CONVENTION },
            irradiance_face,
            prefilter_face,
            prefilter_mips,
            convention,
        };
        let mut bytes = Pages::zeroed(header.payload_len())?;
        bytes[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        Ok(Self(bytes))
    }

    #[cfg(feature = "files")]
    pub(crate) const HEADER_LEN: usize = size_of::<Header>();

    /// A payload to read a file's texels into. Nothing is allocated unless the file's length is right.
    #[cfg(feature = "files")]
    pub(crate) fn for_header<E: From<PayloadError> + From<RunError>>(
        header: &[u8],
        len: usize,
    ) -> Result<Self, E> {
        let header = Header::parse(header, len)?;
        Ok(Self::zeroed(
            header.irradiance_face,
            header.prefilter_face,
            header.prefilter_mips,
            header.convention(),
        )?)
    }

    /// Copies bytes that hold a payload, after checking its header, its length and its values.
    pub fn from_bytes<E: From<PayloadError> + From<RunError>>(bytes: &[u8]) -> Result<Self, E> {
        deserialise(bytes)?.check_values()?;
        let mut copy = Pages::zeroed(bytes.len())?;
        copy.copy_from_slice(bytes);
        Ok(Self(copy))
    }

    pub(crate) fn texels_mut(&mut self) -> &mut [Texel] {
        bytemuck::cast_slice_mut(&mut self.0[size_of::<Header>()..])
    }

    /// The cubes inside.
    pub fn view(&self) -> EnvMapView<'_> {
        bytemuck::pod_read_unaligned::<Header>(&self.0[..size_of::<Header>()]).view(&self.0)
    }
}

impl Deref for Payload {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Payload {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl PartialEq for Payload {
    fn eq(&self, other: &Self) -> bool {
        self[..] == other[..]
    }
}

impl std::fmt::Debug for Payload {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Payload({} bytes)", self.len())
    }
}

impl EnvMapView<'_> {
    /// Reads every texel, which [`deserialise`] does not, and refuses what no bake writes.
    pub fn check_values(&self) -> Result<(), PayloadError> {
        for (level, cube) in self.named_cubes() {
            for (texel, values) in cube.texels().enumerate() {
                if let Some(value) =
                    values.into_iter().find(|value| !(0.0..=f32::MAX).contains(value))
                {
                    return Err(PayloadError::Value { level, texel, value });
                }
            }
        }
        Ok(())
    }
}

/// Packs an irradiance cube and a mip chain of the default convention.
pub fn serialise_payload(irradiance: &Cube, mips: &[Cube]) -> Result<Payload, EnvError> {
    let size = mips.first().map_or(0, Cube::size);
    let count = mips.len() as u32;
    check_sizes(size, irradiance.size(), 0.0)?;
    check_mip_count(size, count)?;
    if let Some((mip, cube)) = (0..).zip(mips).find(|(mip, cube)| cube.size() != size >> mip) {
        return Err(EnvError::MipSize { mip, size: cube.size(), expected: size >> mip });
    }
    let mut payload = Payload::zeroed(irradiance.size(), size, count, Convention::ENVM)?;
    let texels = [irradiance].into_iter().chain(mips).flat_map(Cube::texels);
    payload.texels_mut().iter_mut().zip(texels).for_each(|(target, texel)| *target = *texel);
    Ok(payload)
}

/// Checks a payload's header and length, and borrows its cubes.
pub fn deserialise(bytes: &[u8]) -> Result<EnvMapView<'_>, PayloadError> {
    Ok(Header::parse(bytes, bytes.len())?.view(bytes))
}
