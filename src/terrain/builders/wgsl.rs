//! Terrain from a user's own WGSL.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::differences::LEAST_STEP;
use super::kernel::Program;
use super::wgsl_check::{Parameter, WgslError, check_interface, parameters, parse};
use super::wgsl_faults::{LOOPS_CUT_SHORT, NOT_FINITE};
use crate::RunError;
use crate::gpu::{Job, Resident, Shader, shader};

/// The kernel around a user's `height` and `color`.
pub(crate) const USER_TERRAIN: Shader = shader!("terrain/user_terrain", uses ["terrain/chunk", "terrain/surface", "terrain/differences"], overrides [&[
    ("LEAST_STEP", LEAST_STEP as f64),
    ("LOOPS_CUT_SHORT", LOOPS_CUT_SHORT as f64),
    ("NOT_FINITE", NOT_FINITE as f64),
]]);

pub(crate) const FLAT: &str = "fn height(dir: vec3f) -> f32 { return 0.0; }\n";
pub(crate) const WHITE: &str = "fn color(dir: vec3f, height: f32) -> vec3f { return vec3(1.0); }\n";

/// Goes before each of the kernel's own names, which leaves users every ordinary one.
const PREFIX: &str = "ovenbird_";

static KERNEL: LazyLock<String> = LazyLock::new(|| {
    let source = USER_TERRAIN.source();
    let module = parse(&format!("{FLAT}{WHITE}{source}")).expect("the kernel is valid");
    let functions = module.functions.iter().map(|(_, function)| &function.name);
    let names = functions
        .chain(module.types.iter().map(|(_, ty)| &ty.name))
        .chain(module.constants.iter().map(|(_, constant)| &constant.name))
        .chain(module.overrides.iter().map(|(_, constant)| &constant.name))
        .chain(module.global_variables.iter().map(|(_, global)| &global.name));
    let mut own: HashSet<&str> = names
        .flatten()
        .chain(module.entry_points.iter().map(|entry| &entry.name))
        .map(String::as_str)
        .collect();
    own.retain(|name| !["height", "color"].contains(name));
    own.insert("WORKGROUP_SIZE");

    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    let words = source.split_inclusive(is_separator);
    words
        .flat_map(|word| {
            [if own.contains(word.trim_end_matches(is_separator)) { PREFIX } else { "" }, word]
        })
        .collect()
});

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
        let code = code.trim_start_matches('\u{feff}');
        let module = parse(code)?;
        let color = if check_interface(code, &module)? { "" } else { WHITE };
        let source = format!("{code}\n{color}{}", *KERNEL);
        parse(&source).map_err(|clash| {
            let hint = format!("use nothing that only fragment shaders have, and rename anything that starts with `{PREFIX}` or hides a built-in");
            WgslError::new(format!("the code does not fit in the compute kernel ({hint}): {}", clash.message))
        })?;
        Ok(Self { source, parameters: parameters(code, &module)?, pipeline: Resident::default() })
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

    pub(super) fn check(&self) -> Result<(), WgslError> {
        match self
            .parameters
            .iter()
            .find(|parameter| !parameter.has_default && parameter.value.is_none())
        {
            Some(unset) => Err(WgslError::new(format!(
                "the parameter `{}` has no default and was given no value",
                unset.name
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn program(&self, job: &Job<'_>) -> Result<Program, RunError> {
        let pipeline = self.pipeline.get(job.gpu(), |gpu| {
            let own = USER_TERRAIN
                .constants()
                .into_iter()
                .map(|(name, value)| (format!("{PREFIX}{name}"), value));
            let set = self
                .parameters
                .iter()
                .filter_map(|parameter| Some((parameter.key.clone(), parameter.value?.into())));
            let constants: Vec<_> = own.chain(set).collect();
            let constants: Vec<_> =
                constants.iter().map(|(name, value)| (name.as_str(), *value)).collect();
            gpu.compile(USER_TERRAIN.name, &self.source, &constants)
        })?;
        Ok(Program { pipeline, buffers: Vec::new(), textures: Vec::new() })
    }
}
