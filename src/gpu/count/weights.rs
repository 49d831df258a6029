//! What each operation costs, in instructions of a GPU that works on one scalar at a time.
//!
//! The unit is one addition or multiplication. The other weights are round figures for how much
//! more slowly a desktop GPU issues each operation. They leave out the latency of memory, which a
//! GPU hides only while it has other warps to run.

use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, Arena, BinaryOperator, Expression, Handle, MathFunction, Module, ScalarKind,
    Statement, TypeInner,
};

/// A jump, taken or not.
pub(super) const BRANCH: u32 = 1;
/// A reciprocal, root, logarithm, exponential or sine: their unit has a quarter of the lanes.
pub(super) const SPECIAL: u32 = 4;
/// An inverse sine or tangent is a polynomial, after a division.
const INVERSE_TRIGONOMETRY: u32 = 20;
/// No GPU divides integers: it takes a reciprocal and corrects it.
const INTEGER_DIVISION: u32 = 20;
/// By a constant, it is a multiplication and a shift.
const CONSTANT_DIVISION: u32 = 2;
/// Loads and stores move this many bytes at once.
const ACCESS_BYTES: u32 = 16;
/// One access to a uniform, which the whole warp shares.
pub(super) const UNIFORM_ACCESS: u32 = 1;
/// One access to workgroup memory, which moves a word for each lane at a time.
const WORKGROUP_ACCESS: u32 = 4;
/// One access to a storage buffer or a texture, at half that rate.
pub(super) const MEMORY_ACCESS: u32 = 8;
/// An atomic both loads and stores.
const ATOMIC: u32 = 2 * MEMORY_ACCESS;
/// A barrier empties the pipeline, which is about this deep.
pub(super) const BARRIER: u32 = 20;

/// The weights within one function.
pub(super) struct Weights<'a> {
    module: &'a Module,
    info: &'a FunctionInfo,
    /// For each expression, whether the compiler knows its value once the overrides are set.
    is_constant: Vec<bool>,
    of_expression: Vec<u32>,
}

impl<'a> Weights<'a> {
    pub fn new(
        module: &'a Module,
        expressions: &Arena<Expression>,
        info: &'a FunctionInfo,
    ) -> Self {
        let mut weights = Self { module, info, is_constant: Vec::new(), of_expression: Vec::new() };
        // An expression's operands always come before it.
        for (handle, expression) in expressions.iter() {
            let is_constant = weights.folds(expression);
            let weight = if is_constant { 0 } else { weights.weigh(handle, expression) };
            weights.is_constant.push(is_constant);
            weights.of_expression.push(weight);
        }
        weights
    }

    /// Without the statements nested in it. A call is free, since GPUs' compilers inline them all.
    pub fn of_statement(&self, statement: &Statement) -> u32 {
        match *statement {
            Statement::Emit(ref range) => {
                range.clone().map(|handle| self.of_expression[handle.index()]).sum()
            }
            Statement::If { condition, .. } if self.is_constant(condition) => 0,
            Statement::If { .. } | Statement::Switch { .. } => BRANCH,
            Statement::Store { pointer, value } => self.access(pointer, value),
            Statement::ImageStore { .. } => MEMORY_ACCESS,
            Statement::Atomic { .. } | Statement::ImageAtomic { .. } => ATOMIC,
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => BARRIER,
            // It is a load between two barriers.
            Statement::WorkGroupUniformLoad { pointer, result } => {
                2 * BARRIER + self.access(pointer, result)
            }
            _ => 0,
        }
    }

    fn is_constant(&self, handle: Handle<Expression>) -> bool {
        self.is_constant[handle.index()]
    }

    fn folds(&self, expression: &Expression) -> bool {
        use Expression::*;
        let all = |operands: &[_]| operands.iter().all(|&operand| self.is_constant(operand));
        match *expression {
            Literal(_) | Constant(_) | Override(_) | ZeroValue(_) => true,
            Compose { ref components, .. } => all(components),
            Splat { value: operand, .. }
            | AccessIndex { base: operand, .. }
            | Unary { expr: operand, .. }
            | As { expr: operand, .. } => all(&[operand]),
            Binary { left, right, .. } => all(&[left, right]),
            Select { condition, accept, reject } => all(&[condition, accept, reject]),
            Math { arg, arg1, arg2, arg3, .. } => {
                all(&[Some(arg), arg1, arg2, arg3].map(|operand| operand.unwrap_or(arg)))
            }
            _ => false,
        }
    }

    /// Moving values among registers is free: swizzles, constructors, fields and local variables.
    fn weigh(&self, handle: Handle<Expression>, expression: &Expression) -> u32 {
        use Expression::*;
        match *expression {
            Access { index, .. } => u32::from(!self.is_constant(index)),
            Load { pointer } => self.access(pointer, handle),
            ImageLoad { .. } | ImageSample { .. } => MEMORY_ACCESS,
            ImageQuery { .. } | ArrayLength(_) => UNIFORM_ACCESS,
            Select { condition, .. } if self.is_constant(condition) => 0,
            Unary { .. } | Select { .. } | As { .. } => self.components(handle),
            Relational { argument, .. } => self.components(argument),
            Binary { op, left, right } => self.binary(op, left, right) * self.components(handle),
            Math { fun, arg, .. } => math(fun, self.components(arg).max(self.components(handle))),
            _ => 0,
        }
    }

    /// For each component of the result.
    fn binary(
        &self,
        op: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> u32 {
        use BinaryOperator::{Divide, Modulo, Multiply};
        use TypeInner::{Matrix, Vector};
        let is_float = self.type_of(left).scalar_kind() == Some(ScalarKind::Float);
        match (op, self.type_of(left), self.type_of(right)) {
            // A dot product for each.
            (Multiply, &Matrix { columns: terms, .. }, Matrix { .. } | Vector { .. })
            | (Multiply, &Vector { size: terms, .. }, Matrix { .. }) => terms.into(),
            (Divide | Modulo, ..) if self.is_constant(right) => CONSTANT_DIVISION,
            (Divide | Modulo, ..) if is_float => SPECIAL + 1,
            (Divide | Modulo, ..) => INTEGER_DIVISION,
            _ => 1,
        }
    }

    /// Loading or storing `value` through `pointer`.
    fn access(&self, pointer: Handle<Expression>, value: Handle<Expression>) -> u32 {
        let weight = match self.type_of(pointer).pointer_space() {
            Some(AddressSpace::Uniform) => UNIFORM_ACCESS,
            Some(AddressSpace::WorkGroup) => WORKGROUP_ACCESS,
            Some(AddressSpace::Storage { .. }) => MEMORY_ACCESS,
            _ => 0,
        };
        weight * self.type_of(value).size(self.module.to_ctx()).div_ceil(ACCESS_BYTES)
    }

    fn components(&self, handle: Handle<Expression>) -> u32 {
        match *self.type_of(handle) {
            TypeInner::Vector { size, .. } => size.into(),
            TypeInner::Matrix { columns, rows, .. } => u32::from(columns) * u32::from(rows),
            _ => 1,
        }
    }

    fn type_of(&self, handle: Handle<Expression>) -> &TypeInner {
        self.info[handle].ty.inner_with(&self.module.types)
    }
}

/// A built-in function of `n` components, by the formula that a compiler expands it to.
fn math(function: MathFunction, n: u32) -> u32 {
    use MathFunction::*;
    match function {
        // These are modifiers of another instruction, or a renaming of registers.
        Abs | Saturate | Transpose => 0,
        Clamp | Mix | Sign | Cross | Determinant => 2 * n,
        Reflect | FaceForward => 2 * n + 1,
        Sqrt | InverseSqrt | Exp2 | Log2 => SPECIAL * n,
        Sin | Cos | Exp | Log => (SPECIAL + 1) * n,
        Pow | Tan | Sinh | Cosh | Tanh | SmoothStep => (2 * SPECIAL + 1) * n,
        Asin | Acos | Atan | Atan2 | Asinh | Acosh | Atanh => INVERSE_TRIGONOMETRY * n,
        Length => n + SPECIAL,
        Distance | Normalize => 2 * n + SPECIAL,
        Refract | Inverse => 4 * n + SPECIAL,
        _ => n,
    }
}
