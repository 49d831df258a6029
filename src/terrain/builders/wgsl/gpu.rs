//! Joins a user's code to `user_terrain.wgsl`, and compiles the two as one shader.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::check::{Parameter, parse};
use crate::Gpu;
use crate::gpu::{GpuError, Shader, shader};
use crate::terrain::WgslError;
use crate::terrain::builders::{brush, differences};

/// The bits that the kernel stores for a height that was NaN or infinite: the usual quiet NaN.
const NOT_FINITE: u32 = 0x7fc0_0000;
/// The bits that it stores for a height if the driver ended a loop early. Any other NaN would do.
pub(super) const LOOPS_CUT_SHORT: u32 = 0x7fc0_100f;

/// The kernel that calls a user's `height` and `color`.
pub(super) const SHADER: Shader = shader!(
    "terrain/builders/wgsl/user_terrain",
    uses["terrain/chunk", "terrain/builders/surface", "terrain/builders/brush", "terrain/builders/differences"],
    overrides[
        differences::OVERRIDES,
        brush::OVERRIDES,
        &[("LOOPS_CUT_SHORT", LOOPS_CUT_SHORT as f64), ("NOT_FINITE", NOT_FINITE as f64)]
    ]
);

/// Stands in for a user's `height` where the kernel is parsed without any user's code.
const FLAT: &str = "fn height(dir: vec3f) -> f32 { return 0.0; }\n";
/// The `color` of a builder that declares none.
const WHITE: &str = "fn color(dir: vec3f, height: f32) -> vec3f { return vec3(1.0); }\n";

#[cfg(test)]
crate::shader_tests::register! { shader: SHADER, after: [FLAT, WHITE], structs: [] }

/// Goes before each name that the kernel declares, so that none can clash with a user's.
const PREFIX: &str = "ovenbird_";

static PREFIXED_KERNEL: LazyLock<String> = LazyLock::new(|| {
    let source = SHADER.source();
    let names = kernel_names(&source);
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    let mut prefixed = String::new();
    for word in source.split_inclusive(is_separator) {
        if names.contains(word.trim_end_matches(is_separator)) {
            prefixed.push_str(PREFIX);
        }
        prefixed.push_str(word);
    }
    prefixed
});

/// The names that the kernel declares at module scope.
fn kernel_names(source: &str) -> HashSet<String> {
    let module = parse(&format!("{FLAT}{WHITE}{source}")).expect("the kernel is valid");
    let functions = module.functions.iter().map(|(_, function)| &function.name);
    let mut names: HashSet<String> = functions
        .chain(module.types.iter().map(|(_, ty)| &ty.name))
        .chain(module.constants.iter().map(|(_, constant)| &constant.name))
        .chain(module.overrides.iter().map(|(_, constant)| &constant.name))
        .chain(module.global_variables.iter().map(|(_, global)| &global.name))
        .flatten()
        .chain(module.entry_points.iter().map(|entry| &entry.name))
        .cloned()
        .collect();
    // These two are the user's to declare.
    names.remove("height");
    names.remove("color");
    // naga keeps no record of a constant that is declared without a type.
    names.insert("WORKGROUP_SIZE".into());
    names
}

/// The whole shader. The user's code comes first, so that its lines keep their numbers.
pub(super) fn append_kernel(code: &str, has_color: bool) -> Result<String, WgslError> {
    let color = if has_color { "" } else { WHITE };
    let source = format!("{code}\n{color}{}", *PREFIXED_KERNEL);
    match parse(&source) {
        Ok(_) => Ok(source),
        Err(clash) => Err(WgslError::new(format!(
            "the code does not fit in the compute kernel (use nothing that only fragment shaders \
             have, and rename anything that starts with `{PREFIX}` or hides a built-in): {}",
            clash.message
        ))),
    }
}

/// Compiles what [`append_kernel`] made, with the values that the parameters have now.
pub(super) fn compile(
    gpu: &Gpu,
    source: &str,
    parameters: &[Parameter],
) -> Result<wgpu::ComputePipeline, GpuError> {
    let kernel_constants: Vec<_> = SHADER
        .constants()
        .into_iter()
        .map(|(name, value)| (format!("{PREFIX}{name}"), value))
        .collect();
    let mut constants: Vec<_> =
        kernel_constants.iter().map(|(name, value)| (name.as_str(), *value)).collect();
    for parameter in parameters {
        constants.extend(parameter.value.map(|value| (parameter.key.as_str(), value.into())));
    }
    gpu.compile(SHADER.name, source, &constants)
}
