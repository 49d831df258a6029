//! Checks a user's WGSL on its own, so that an error points at their line.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Expression, Literal, Module, Scalar, Span, TypeInner, VectorSize};

/// What is wrong with a user's WGSL. It displays as one line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", position.map_or(String::new(), |(line, column)| format!("line {line}, column {column}: ")))]
pub struct WgslError {
    /// The line and the column in the user's text, from 1, if the fault has a place.
    pub position: Option<(u32, u32)>,
    /// The fault.
    pub message: String,
}

impl WgslError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { position: None, message: message.into() }
    }

    fn at(source: &str, span: Option<Span>, message: impl Into<String>) -> Self {
        let location = span.filter(Span::is_defined).map(|span| span.location(source));
        Self {
            position: location.map(|at| (at.line_number, at.line_position)),
            message: message.into(),
        }
    }
}

pub(super) fn parse(source: &str) -> Result<Module, WgslError> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| {
        WgslError::at(source, error.labels().next().map(|(span, _)| span), error.message())
    })?;
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(
        |error| {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| {
                    cause.source()
                });
            // The spans run from the whole function to the expression at fault.
            WgslError::at(
                source,
                error.spans().last().map(|(span, _)| *span),
                causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
            )
        },
    )?;
    Ok(module)
}

/// Checks what the module declares against what a builder may. Returns whether it has a `color`.
pub(super) fn check_interface(source: &str, module: &Module) -> Result<bool, WgslError> {
    if let Some(entry) = module.entry_points.first() {
        return Err(WgslError::new(format!(
            "`{}` is an entry point; a builder has only plain functions",
            entry.name
        )));
    }
    if let Some((handle, _)) =
        module.global_variables.iter().find(|(_, global)| global.space != AddressSpace::Private)
    {
        let message = "a builder has no bindings or workgroup memory; declare a parameter as `override name: f32 = 1.0;`";
        return Err(WgslError::at(source, Some(module.global_variables.get_span(handle)), message));
    }
    let vector = |size| TypeInner::Vector { size, scalar: Scalar::F32 };
    let (float, vec3) = (TypeInner::Scalar(Scalar::F32), vector(VectorSize::Tri));
    let declares =
        |name: &str, arguments: &[&TypeInner], results: &[&TypeInner], signature: &str| {
            let Some((handle, function)) =
                module.functions.iter().find(|(_, f)| f.name.as_deref() == Some(name))
            else {
                return Ok(false);
            };
            let takes = function
                .arguments
                .iter()
                .map(|argument| &module.types[argument.ty].inner)
                .eq(arguments.iter().copied());
            if takes
                && function
                    .result
                    .as_ref()
                    .is_some_and(|result| results.contains(&&module.types[result.ty].inner))
            {
                Ok(true)
            } else {
                Err(WgslError::at(
                    source,
                    Some(module.functions.get_span(handle)),
                    format!("`{name}` must be `{signature}`"),
                ))
            }
        };
    const HEIGHT: &str = "fn height(dir: vec3f) -> f32";
    if !declares("height", &[&vec3], &[&float], HEIGHT)? {
        return Err(WgslError::new(format!("there is no `{HEIGHT}`")));
    }
    declares(
        "color",
        &[&vec3, &float],
        &[&vec3, &vector(VectorSize::Quad)],
        "fn color(dir: vec3f, height: f32) -> vec3f",
    )
}

/// A named float that the user's code declares with `override`.
#[derive(Debug, Clone)]
pub(super) struct Parameter {
    pub name: String,
    /// What wgpu knows it by: its `@id` if it has one.
    pub key: String,
    pub has_default: bool,
    /// Unknown if it is worked out from another parameter.
    pub default: Option<f32>,
    pub value: Option<f32>,
}

pub(super) fn parameters(source: &str, module: &Module) -> Result<Vec<Parameter>, WgslError> {
    let parameter = |(handle, declared): (_, &naga::Override)| {
        let name = declared.name.clone().unwrap_or_default();
        if module.types[declared.ty].inner != TypeInner::Scalar(Scalar::F32) {
            let message =
                format!("the parameter `{name}` must be an f32; use `const` for other types");
            return Err(WgslError::at(source, Some(module.overrides.get_span(handle)), message));
        }
        let default = match declared.init.map(|init| &module.global_expressions[init]) {
            Some(&Expression::Literal(Literal::F32(value))) => Some(value),
            _ => None,
        };
        let key = declared.id.map_or(name.clone(), |id| id.to_string());
        Ok(Parameter { name, key, has_default: declared.init.is_some(), default, value: None })
    };
    module.overrides.iter().map(parameter).collect()
}
