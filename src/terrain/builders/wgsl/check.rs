//! Checks a user's WGSL on its own, so that an error points at their line.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Expression, Literal, Module, Scalar, Span, TypeInner, VectorSize};

use crate::terrain::WgslError;

const FLOAT: TypeInner = TypeInner::Scalar(Scalar::F32);
const VEC3: TypeInner = TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::F32 };
const VEC4: TypeInner = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 };

/// A function that the kernel calls.
struct Signature {
    name: &'static str,
    arguments: &'static [TypeInner],
    /// It may return any one of these.
    results: &'static [TypeInner],
    /// The signature as an error message shows it.
    text: &'static str,
}

const HEIGHT: Signature = Signature {
    name: "height",
    arguments: &[VEC3],
    results: &[FLOAT],
    text: "fn height(dir: vec3f) -> f32",
};

const COLOR: Signature = Signature {
    name: "color",
    arguments: &[VEC3, FLOAT],
    results: &[VEC3, VEC4],
    text: "fn color(dir: vec3f, height: f32) -> vec3f",
};

impl Signature {
    /// Whether the module has a function of this name. It is an error if its types are others.
    fn is_declared(&self, source: &str, module: &Module) -> Result<bool, WgslError> {
        let mut functions = module.functions.iter();
        let Some((handle, function)) =
            functions.find(|(_, f)| f.name.as_deref() == Some(self.name))
        else {
            return Ok(false);
        };
        let arguments = function.arguments.iter().map(|argument| &module.types[argument.ty].inner);
        let result = function.result.as_ref().map(|result| &module.types[result.ty].inner);
        if arguments.eq(self.arguments) && result.is_some_and(|ty| self.results.contains(ty)) {
            return Ok(true);
        }
        let message = format!("`{}` must be `{}`", self.name, self.text);
        Err(error_at(source, Some(module.functions.get_span(handle)), message))
    }
}

fn error_at(source: &str, span: Option<Span>, message: impl Into<String>) -> WgslError {
    let location = span.filter(Span::is_defined).map(|span| span.location(source));
    WgslError {
        position: location.map(|at| (at.line_number, at.line_position)),
        message: message.into(),
    }
}

/// Parses and validates WGSL.
pub(super) fn parse(source: &str) -> Result<Module, WgslError> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| {
        error_at(source, error.labels().next().map(|(span, _)| span), error.message())
    })?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    if let Err(error) = validator.validate(&module) {
        let outermost: &dyn std::error::Error = error.as_inner();
        let causes = std::iter::successors(Some(outermost), |cause| cause.source());
        let causes: Vec<_> = causes.map(ToString::to_string).collect();
        // The spans narrow from the whole function to the expression at fault.
        let span = error.spans().last().map(|(span, _)| *span);
        return Err(error_at(source, span, causes.join(": ")));
    }
    Ok(module)
}

/// Which of the optional functions a user's code has.
pub(super) struct Interface {
    pub has_color: bool,
}

/// Checks that the module declares what a builder must, and nothing that a builder may not.
pub(super) fn interface(source: &str, module: &Module) -> Result<Interface, WgslError> {
    if let Some(entry) = module.entry_points.first() {
        return Err(WgslError::new(format!(
            "`{}` is an entry point; a builder has only plain functions",
            entry.name
        )));
    }
    let mut globals = module.global_variables.iter();
    if let Some((handle, _)) = globals.find(|(_, global)| global.space != AddressSpace::Private) {
        let message = "a builder has no bindings or workgroup memory; declare a parameter as `override name: f32 = 1.0;`";
        return Err(error_at(source, Some(module.global_variables.get_span(handle)), message));
    }
    if !HEIGHT.is_declared(source, module)? {
        return Err(WgslError::new(format!("there is no `{}`", HEIGHT.text)));
    }
    Ok(Interface { has_color: COLOR.is_declared(source, module)? })
}

/// A named float that the user's code declares with `override`.
#[derive(Debug, Clone)]
pub(super) struct Parameter {
    pub name: String,
    /// The key under which wgpu takes its value: its `@id` if it has one, and else its name.
    pub key: String,
    pub has_default: bool,
    /// `None` too if the default is an expression in other parameters.
    pub default: Option<f32>,
    /// What the user set.
    pub value: Option<f32>,
}

pub(super) fn parameters(source: &str, module: &Module) -> Result<Vec<Parameter>, WgslError> {
    let parameter = |(handle, declared): (_, &naga::Override)| {
        let name = declared.name.clone().unwrap_or_default();
        if module.types[declared.ty].inner != FLOAT {
            let message =
                format!("the parameter `{name}` must be an f32; use `const` for other types");
            return Err(error_at(source, Some(module.overrides.get_span(handle)), message));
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
