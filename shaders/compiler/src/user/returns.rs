//! Lets a function end where control never gets to, as after a `loop` that only `return` leaves.
//!
//! naga puts a `return` with no value there, and then refuses it. It becomes one of zero, which is
//! what the function gives if the budget cuts that loop short.

use super::link::{Linked, is_users};
use naga::{Block, Expression, Function, Handle, Span, Statement};

/// The ways in which control may leave a statement and stay in the function.
#[derive(Clone, Copy, Default)]
struct Flow {
    goes_on: bool,
    breaks: bool,
}

type Zero<'a> = dyn FnMut() -> Handle<Expression> + 'a;

impl Linked {
    pub(super) fn complete_returns(&mut self) {
        let entries = self.module.entry_points.iter_mut().map(|entry| &mut entry.function);
        let all = self.module.functions.iter_mut().map(|(_, function)| function).chain(entries);
        for function in all.filter(|it| is_users(it.name.as_ref())) {
            if let Function { body, expressions, result: Some(result), .. } = function {
                let zero = Expression::ZeroValue(result.ty);
                complete(body, true, &mut || expressions.append(zero.clone(), Span::UNDEFINED));
            }
        }
    }
}

fn complete(block: &mut Block, is_reached: bool, zero: &mut Zero<'_>) -> Flow {
    let mut flow = Flow { goes_on: is_reached, breaks: false };
    for (statement, span) in block.span_iter_mut() {
        let is_reached = flow.goes_on;
        let own = match statement {
            Statement::Block(block) => complete(block, is_reached, zero),
            Statement::If { accept, reject, .. } => {
                let [a, b] = [accept, reject].map(|it| complete(it, is_reached, zero));
                Flow { goes_on: a.goes_on || b.goes_on, breaks: a.breaks || b.breaks }
            }
            Statement::Switch { cases, .. } => {
                let mut goes_on = false;
                for case in cases {
                    let inner = complete(&mut case.body, is_reached, zero);
                    goes_on |= inner.breaks || inner.goes_on && !case.fall_through;
                }
                Flow { goes_on, breaks: false }
            }
            Statement::Loop { body, break_if, .. } => {
                let breaks = complete(body, is_reached, zero).breaks;
                Flow { goes_on: breaks || is_reached && break_if.is_some(), breaks: false }
            }
            Statement::Return { value } => {
                let is_written = span.is_some_and(|it| it.is_defined());
                if value.is_none() && !is_reached && !is_written {
                    *value = Some(zero());
                }
                Flow::default()
            }
            Statement::Break => Flow { goes_on: false, breaks: is_reached },
            Statement::Continue => Flow::default(),
            _ => continue,
        };
        flow = Flow { goes_on: own.goes_on, breaks: flow.breaks || own.breaks };
    }
    flow
}
