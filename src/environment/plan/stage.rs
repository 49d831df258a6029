//! A bake as a list of stages. Each reads what earlier ones made.

use glam::Mat3;

use crate::environment::geometry::faces::{Texel, texel_count};
use crate::environment::geometry::shape::Shape;

/// One cube of the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Output {
    Irradiance,
    Mip(u32),
}

/// What a texel holds of the source around its direction.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Filter {
    /// The mean under the GGX lobe with this α.
    Ggx { alpha: f32 },
    /// The mean under the cosine lobe, times this.
    Cosine { gain: f32 },
}

/// An output that is convolved.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Level {
    pub output: Output,
    pub size: u32,
    /// The texels across a face of the sphere. The kernels fill squares whose edge, `size`, is a power of
    /// two. Any other cube lies in their top left corners, and the rest runs on past its faces' edges.
    pub span: u32,
    pub filter: Filter,
}

/// The place in the plan of the stage that made a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StageId(pub usize);

/// Where resampled texels go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    Output(Output),
    /// An image for a later [`Stage::Resample`] to shrink.
    Image,
    /// A cube for [`Stage::Sample`] to look up in.
    Lookup,
}

/// From an image to a cube, by a grid of bilinear taps in each texel.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Resample {
    pub image: StageId,
    pub source: Shape,
    pub clamp: f32,
    pub size: u32,
    /// See [`Level::span`].
    pub span: u32,
    /// For each face of the cube, `(u, v, 1)` to a direction in the image.
    pub faces: [Mat3; 6],
    /// Across a texel, and down it.
    pub taps: u32,
    /// The taps for a texel with a bright pixel under it, where there are no highlights to say so
    /// beforehand. Else the same as `taps`.
    pub dense_taps: u32,
    /// The highlights whose ceiling the taps keep to.
    pub ceiling: Option<StageId>,
    /// The highlights whose light is added to the cube.
    pub splats: Option<StageId>,
    pub target: Target,
}

#[derive(Debug, Clone)]
pub(crate) enum Stage {
    /// Makes an image: the source at `shape`. One that is shrunk to it has `clamp` applied first.
    Source { shape: Shape, clamp: f32 },
    /// Makes highlights: the light that taps would misjudge, shared out over a cube of `span`.
    Highlights { image: StageId, clamp: f32, faces: [Mat3; 6], span: u32 },
    /// Fills its target.
    Resample(Resample),
    /// Makes a tree of the image's light, fine enough for a lobe whose α is `sharpest`.
    Tree { image: StageId, shape: Shape, clamp: f32, sharpest: f32 },
    /// Fills levels by summing a tree.
    Gather { tree: StageId, faces: [Mat3; 6], levels: Vec<Level> },
    /// Fills a level from `samples` lookups for each texel.
    Sample { lookup: StageId, level: Level, samples: u32 },
}

/// A whole bake. A plan for some of the outputs gives the same bytes for them as the plan for all.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    /// The shape of the source as it is given.
    pub source: Shape,
    pub stages: Vec<Stage>,
    /// Each output and its edge, in the payload's order.
    pub outputs: Vec<(Output, u32)>,
}

impl Plan {
    /// The stages in order, each with the id by which later ones name its value.
    pub fn stages(&self) -> impl Iterator<Item = (StageId, &Stage)> {
        (0..).map(StageId).zip(&self.stages)
    }

    /// Where an output is among the outputs.
    pub fn place_of(&self, output: Output) -> usize {
        self.outputs.partition_point(|&(other, _)| other < output)
    }

    /// Cuts texels in the payload's order into a slice for each output.
    pub fn split<'a>(&self, mut texels: &'a mut [Texel]) -> Vec<&'a mut [Texel]> {
        self.outputs
            .iter()
            .filter_map(|&(_, size)| texels.split_off_mut(..texel_count(size)))
            .collect()
    }
}
