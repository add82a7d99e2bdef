//! Refuses a barrier that only some of a workgroup might reach, where a device may wait for ever.
//!
//! WGSL forbids those, but naga does not look for them. This errs on the safe side: a variable varies
//! everywhere if it varies anywhere, and so does all that a loop without a barrier assigns, since the
//! budget may end such a loop early for some invocations.

use super::Result;
use super::link::Linked;
use super::walk::{functions, statements};
use naga::{AddressSpace, Binding, Block, BuiltIn, Expression, Function, Handle, Module, Span};
use naga::{Statement, StorageAccess};
use std::collections::BTreeSet;

/// By function, whether it reaches a barrier.
pub(super) struct Waiting(Vec<bool>);

impl Waiting {
    pub(super) fn new(module: &Module) -> Self {
        let mut waiting = Self(Vec::new());
        for function in functions(module) {
            let waits = waiting.within(&function.body);
            waiting.0.push(waits);
        }
        waiting
    }

    pub(super) fn within(&self, block: &Block) -> bool {
        statements(block).into_iter().any(|(statement, _)| self.at(statement))
    }

    fn at(&self, statement: &Statement) -> bool {
        match statement {
            Statement::Call { function, .. } => self.0[function.index()],
            Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } => true,
            _ => false,
        }
    }
}

/// Something of a function that may differ between the invocations of a workgroup.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Varying {
    Argument(u32),
    Local(usize),
    Result,
}

/// The ways out of a block that only some invocations may take.
#[derive(Clone, Copy, Default)]
struct Exits {
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Exits {
    fn or(self, other: Self) -> Self {
        Self {
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }

    fn any(self) -> bool {
        self.breaks || self.continues || self.returns
    }
}

/// A statement, and what is wrong with it.
type Refusal = (Span, &'static str);

struct Analysis<'a> {
    module: &'a Module,
    waiting: &'a Waiting,
    /// With the index of its function.
    varying: &'a mut BTreeSet<(usize, Varying)>,
    function: (usize, &'a Function),
    /// By expression. A pointer varies if it or what it points to does.
    values: Vec<bool>,
}

impl Linked {
    pub(super) fn check_barriers(&self) -> Result<()> {
        let (waiting, mut varying) = (Waiting::new(&self.module), BTreeSet::new());
        let mut known = None;
        while waiting.0.contains(&true) && known.replace(varying.len()) != Some(varying.len()) {
            for function in functions(&self.module).enumerate() {
                let (module, waiting, varying) = (&self.module, &waiting, &mut varying);
                let mut analysis =
                    Analysis { module, waiting, varying, function, values: Vec::new() };
                for (_, expression) in function.1.expressions.iter() {
                    analysis.values.push(analysis.varies(expression));
                }
                analysis
                    .block(&function.1.body, false)
                    .map_err(|(span, rule)| self.error(span, rule))?;
            }
        }
        Ok(())
    }
}

impl Analysis<'_> {
    fn varies(&self, expression: &Expression) -> bool {
        use Expression::*;
        let module = self.module;
        let any = |all: &[Handle<Expression>]| all.iter().any(|it| self.values[it.index()]);
        let is_marked = |what| self.varying.contains(&(self.function.0, what));
        match *expression {
            Literal(_) | Constant(_) | ZeroValue(_) | ArrayLength(_) => false,
            WorkGroupUniformLoadResult { .. } => false,
            ImageQuery { query: naga::ImageQuery::Size { level }, .. } => any(level.as_slice()),
            Compose { ref components, .. } => any(components),
            Access { base: a, index: b } | Binary { left: a, right: b, .. } => any(&[a, b]),
            AccessIndex { base: it, .. }
            | Splat { value: it, .. }
            | Swizzle { vector: it, .. }
            | Load { pointer: it }
            | Unary { expr: it, .. }
            | As { expr: it, .. }
            | Relational { argument: it, .. } => any(&[it]),
            Select { condition, accept, reject } => any(&[condition, accept, reject]),
            Math { arg, arg1, arg2, arg3, .. } => {
                [Some(arg), arg1, arg2, arg3].iter().any(|it| any(it.as_slice()))
            }
            LocalVariable(local) => is_marked(Varying::Local(local.index())),
            CallResult(callee) => self.varying.contains(&(callee.index(), Varying::Result)),
            FunctionArgument(index) if self.function.0 < module.functions.len() => {
                is_marked(Varying::Argument(index))
            }
            FunctionArgument(index) => !matches!(
                self.function.1.arguments[index as usize].binding,
                Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups))
            ),
            GlobalVariable(global) => !matches!(
                module.global_variables[global].space,
                AddressSpace::Uniform | AddressSpace::Storage { access: StorageAccess::LOAD }
            ),
            _ => true,
        }
    }

    /// Whether a pointer into workgroup memory, which no function can take, leads to different places.
    fn address_varies(&self, pointer: Handle<Expression>) -> bool {
        match self.function.1.expressions[pointer] {
            Expression::Access { base, index } => {
                self.values[index.index()] || self.address_varies(base)
            }
            Expression::AccessIndex { base, .. } => self.address_varies(base),
            Expression::GlobalVariable(_) => false,
            _ => true,
        }
    }

    /// The variable that a pointer leads into, or the argument.
    fn root(&self, pointer: Handle<Expression>) -> Option<Varying> {
        match self.function.1.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
                self.root(base)
            }
            Expression::LocalVariable(local) => Some(Varying::Local(local.index())),
            Expression::FunctionArgument(index) => Some(Varying::Argument(index)),
            _ => None,
        }
    }

    fn mark(&mut self, function: usize, what: Option<Varying>, varies: bool) {
        self.varying.extend(what.filter(|_| varies).map(|what| (function, what)));
    }

    /// `split` says whether only some invocations may get here.
    fn block(&mut self, block: &Block, split: bool) -> std::result::Result<Exits, Refusal> {
        let mut exits = Exits::default();
        for (statement, span) in block.span_iter() {
            let split = split || exits.any();
            if split && self.waiting.at(statement) {
                return Err((*span, "only some of the workgroup might reach this barrier"));
            }
            if let Statement::WorkGroupUniformLoad { pointer, .. } = *statement
                && self.address_varies(pointer)
            {
                return Err((*span, "all of the workgroup must give this the same pointer"));
            }
            exits = exits.or(self.statement(statement, split)?);
        }
        Ok(exits)
    }

    fn statement(
        &mut self,
        statement: &Statement,
        split: bool,
    ) -> std::result::Result<Exits, Refusal> {
        let (own, none) = (self.function.0, Exits::default());
        let varies = |this: &Self, value: Handle<Expression>| split || this.values[value.index()];
        match *statement {
            Statement::Block(ref block) => return self.block(block, split),
            Statement::If { condition, ref accept, ref reject } => {
                let split = varies(self, condition);
                return Ok(self.block(accept, split)?.or(self.block(reject, split)?));
            }
            Statement::Switch { selector, ref cases } => {
                let (split, mut exits) = (varies(self, selector), none);
                for case in cases {
                    exits = exits.or(self.block(&case.body, split || exits.any())?);
                }
                return Ok(Exits { breaks: false, ..exits });
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                let waits = self.waiting.within(body) || self.waiting.within(continuing);
                let split = split || !waits || break_if.is_some_and(|it| varies(self, it));
                let mut turn = |split| {
                    let exits = self.block(body, split)?;
                    self.block(continuing, split || exits.any()).map(|more| exits.or(more))
                };
                let mut exits = turn(split)?;
                // Once some may have left, all of the next turn is split.
                if exits.any() && !split {
                    exits = turn(true)?;
                }
                return Ok(Exits { returns: exits.returns, ..none });
            }
            Statement::Break => return Ok(Exits { breaks: split, ..none }),
            Statement::Continue => return Ok(Exits { continues: split, ..none }),
            Statement::Return { value } => {
                let varies = split || value.is_some_and(|it| varies(self, it));
                self.mark(own, Some(Varying::Result), varies);
                return Ok(Exits { returns: split, ..none });
            }
            Statement::Store { pointer, value } => {
                self.mark(own, self.root(pointer), varies(self, pointer) || varies(self, value));
            }
            Statement::Call { function, ref arguments, .. } => {
                for (index, &argument) in (0..).zip(arguments) {
                    let (callee, parameter) = (function.index(), Varying::Argument(index));
                    self.mark(callee, Some(parameter), self.values[argument.index()]);
                    // Through a pointer, the callee may write.
                    let written = split || self.varying.contains(&(callee, parameter));
                    let root = self.root(argument).filter(|root| match root {
                        Varying::Argument(index) => self.is_pointer(*index),
                        _ => true,
                    });
                    self.mark(own, root, written);
                }
            }
            _ => {}
        }
        Ok(none)
    }

    fn is_pointer(&self, argument: u32) -> bool {
        let ty = self.function.1.arguments[argument as usize].ty;
        self.module.types[ty].inner.pointer_space().is_some()
    }
}
