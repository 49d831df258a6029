//! Terrain from a user's own WGSL. It has no Rust form.

mod check;
mod gpu;

use check::Parameter;

use super::builder::{Builder, Terrain};
use super::cpu::CpuForm;
use super::gpu::GpuForm;
use crate::gpu::Resident;
use crate::terrain::{Surface, TerrainError, WgslError};
use crate::{Cost, Gpu, RunError};

/// A guess, since the code could do anything and `height` runs five times for each texel.
const TEXEL_COST: Cost = 300;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A `height` function in WGSL, with an optional `color` and named parameters. It runs only on a GPU.
///
/// ```
/// use ovenbird::terrain::WgslBuilder;
///
/// let dunes = WgslBuilder::new("
///     override amplitude: f32 = 0.01;
///     fn height(dir: vec3f) -> f32 { return amplitude * sin(40.0 * dir.y); }
///     fn color(dir: vec3f, height: f32) -> vec3f { return vec3(0.5, 0.35, 0.2); }
/// ")?.with_parameter("amplitude", 0.02)?;
/// assert_eq!(dunes.parameters().collect::<Vec<_>>(), [("amplitude", Some(0.02))]);
/// # Ok::<(), ovenbird::terrain::WgslError>(())
/// ```
#[derive(Debug)]
pub struct WgslBuilder {
    /// The user's text, then the kernel.
    source: String,
    parameters: Vec<Parameter>,
    pipeline: Resident<wgpu::ComputePipeline>,
}

impl WgslBuilder {
    /// Checks the code, which needs no device.
    pub fn new(code: &str) -> Result<Self, WgslError> {
        let code = code.trim_start_matches(BYTE_ORDER_MARK);
        let module = check::parse(code)?;
        let interface = check::interface(code, &module)?;
        Ok(Self {
            source: gpu::append_kernel(code, interface.has_color)?,
            parameters: check::parameters(code, &module)?,
            pipeline: Resident::default(),
        })
    }

    /// The parameters in the order declared, each with its value or else its default.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, Option<f32>)> {
        self.parameters
            .iter()
            .map(|parameter| (&*parameter.name, parameter.value.or(parameter.default)))
    }

    /// Sets a parameter that the code declares as `override name: f32`.
    pub fn with_parameter(mut self, name: &str, value: f32) -> Result<Self, WgslError> {
        let Some(index) = self.parameters.iter().position(|parameter| parameter.name == name)
        else {
            let declared: Vec<_> = self.parameters().map(|(name, _)| name).collect();
            return Err(WgslError::new(format!(
                "there is no parameter {name:?}; the code declares {declared:?}"
            )));
        };
        if !value.is_finite() {
            return Err(WgslError::new(format!(
                "the parameter `{name}` is {value}; it must be finite"
            )));
        }
        self.parameters[index].value = Some(value);
        Ok(Self { pipeline: Resident::default(), ..self })
    }
}

impl From<WgslBuilder> for Builder {
    fn from(wgsl: WgslBuilder) -> Self {
        Self::new(wgsl, 1.0)
    }
}

impl Terrain for WgslBuilder {
    fn check(&self) -> Result<(), TerrainError> {
        let is_unset = |parameter: &&Parameter| !parameter.has_default && parameter.value.is_none();
        let Some(Parameter { name, .. }) = self.parameters.iter().find(is_unset) else {
            return Ok(());
        };
        let message = format!("the parameter `{name}` has no default and was given no value");
        Err(WgslError::new(message).into())
    }

    fn texel_cost(&self) -> Cost {
        TEXEL_COST
    }

    fn cpu_form(&self) -> Option<Box<dyn CpuForm + '_>> {
        None
    }

    fn gpu_form(&self, gpu: &Gpu) -> Result<GpuForm, RunError> {
        let pipeline =
            self.pipeline.get(gpu, |gpu| gpu::compile(gpu, &self.source, &self.parameters))?;
        Ok(GpuForm { label: gpu::SHADER.name, pipeline, buffers: Vec::new(), textures: Vec::new() })
    }

    /// Fails if the driver cut loops short. Otherwise it zeroes the heights that are not finite.
    fn finish(&self, surface: &mut Surface) -> Result<(), TerrainError> {
        if surface.heights.iter().any(|height| height.to_bits() == gpu::LOOPS_CUT_SHORT) {
            return Err(TerrainError::LoopsCutShort);
        }
        surface.zero_non_finite_heights();
        Ok(())
    }
}
