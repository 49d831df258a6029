//! Rewriting a shader so that it counts its own instructions.

use naga::valid::{Capabilities, FunctionInfo, ValidationFlags, Validator};
use naga::{Arena, Block, Expression, Function, Handle, Literal, Module, Span, Statement};

use super::weights::{BRANCH, Weights};
use crate::schedule::GpuError;

const BOOKKEEPING: &str = include_str!("count.wgsl");

/// The functions of `count.wgsl`.
struct Hooks {
    add: Handle<Function>,
    before_barrier: Handle<Function>,
    after_barrier: Handle<Function>,
    end: Handle<Function>,
}

pub(super) fn instrument(wgsl: &str) -> Result<Module, GpuError> {
    // The hooks come first, since naga lets a function call only those before it.
    let source = format!("{BOOKKEEPING}{wgsl}");
    let original = naga::front::wgsl::parse_str(&source)
        .map_err(|error| GpuError::Rejected(error.emit_to_string(&source)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .validate(&original)
        .map_err(|error| GpuError::Rejected(error.emit_to_string(&source)))?;
    let hook = |name: &str| {
        let found = original.functions.fetch_if(|function| function.name.as_deref() == Some(name));
        found.expect("count.wgsl declares it")
    };
    let hooks = Hooks {
        add: hook("count_add"),
        before_barrier: hook("count_before_barrier"),
        after_barrier: hook("count_after_barrier"),
        end: hook("count_end"),
    };
    let rewrite = |function: &mut Function, info: &FunctionInfo, is_entry_point| {
        let weights = Weights::new(&original, &function.expressions, info);
        let expressions = &mut function.expressions;
        let mut rewriter = Rewriter { hooks: &hooks, weights, expressions, is_entry_point };
        rewriter.rewrite(&mut function.body, 0);
    };

    let mut module = original.clone();
    // `count_end` is the last of the hooks.
    for (handle, function) in module.functions.iter_mut().filter(|(handle, _)| *handle > hooks.end)
    {
        rewrite(function, &info[handle], false);
    }
    for (index, entry_point) in module.entry_points.iter_mut().enumerate() {
        rewrite(&mut entry_point.function, info.get_entry_point(index), true);
        // For the paths that reach the end without a `return`.
        call(&mut entry_point.function.body, hooks.end, Vec::new());
    }
    Ok(module)
}

/// Inserts the hooks into one function.
struct Rewriter<'a> {
    hooks: &'a Hooks,
    weights: Weights<'a>,
    expressions: &'a mut Arena<Expression>,
    is_entry_point: bool,
}

impl Rewriter<'_> {
    /// Each straight run of statements is counted at once, before anything that could leave it or
    /// look at the count. `uncounted` is what entering the block costs.
    fn rewrite(&mut self, block: &mut Block, mut uncounted: u32) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            uncounted += self.weights.of_statement(&statement);
            let is_straight = matches!(
                statement,
                Statement::Emit(_)
                    | Statement::Store { .. }
                    | Statement::ImageStore { .. }
                    | Statement::Atomic { .. }
            );
            if !is_straight {
                self.count(block, std::mem::take(&mut uncounted));
            }
            self.rewrite_children(&mut statement);
            match statement {
                Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } => {
                    call(block, self.hooks.before_barrier, Vec::new());
                    block.push(statement, span);
                    call(block, self.hooks.after_barrier, Vec::new());
                }
                Statement::Return { .. } if self.is_entry_point => {
                    call(block, self.hooks.end, Vec::new());
                    block.push(statement, span);
                }
                _ => block.push(statement, span),
            }
        }
        self.count(block, uncounted);
    }

    fn rewrite_children(&mut self, statement: &mut Statement) {
        match statement {
            Statement::Block(inner) => self.rewrite(inner, 0),
            Statement::If { accept, reject, .. } => {
                self.rewrite(accept, 0);
                self.rewrite(reject, 0);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| self.rewrite(&mut case.body, 0));
            }
            Statement::Loop { body, continuing, .. } => {
                self.rewrite(body, 0);
                // The jump back to the start.
                self.rewrite(continuing, BRANCH);
            }
            _ => {}
        }
    }

    fn count(&mut self, block: &mut Block, instructions: u32) {
        if instructions > 0 {
            let literal = Expression::Literal(Literal::U32(instructions));
            call(block, self.hooks.add, vec![self.expressions.append(literal, Span::UNDEFINED)]);
        }
    }
}

fn call(block: &mut Block, function: Handle<Function>, arguments: Vec<Handle<Expression>>) {
    block.push(Statement::Call { function, arguments, result: None }, Span::UNDEFINED);
}
