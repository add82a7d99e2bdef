//! Makes a user's code call the functions of `guards.wesl`.

use super::barriers::Waiting;
use super::error::Place;
use super::link::{Linked, is_users};
use super::walk::{blocks_mut, functions, statements};
use naga::{Arena, Binding, Block, BuiltIn, Expression, Function, Handle, Literal, ShaderStage};
use naga::{Span, Statement, TypeInner};

type Expressions = Arena<Expression>;

/// Appends a call with one argument, and returns its result.
fn call(
    (block, expressions): (&mut Block, &mut Expressions),
    function: Handle<Function>,
    argument: Handle<Expression>,
) -> Handle<Expression> {
    let result = expressions.append(Expression::CallResult(function), Span::UNDEFINED);
    let call = Statement::Call { function, arguments: vec![argument], result: Some(result) };
    block.push(call, Span::UNDEFINED);
    result
}

pub(super) fn emit(
    (block, expressions): (&mut Block, &mut Expressions),
    it: Expression,
) -> Handle<Expression> {
    let start = expressions.len();
    let handle = expressions.append(it, Span::UNDEFINED);
    block.push(Statement::Emit(expressions.range_from(start)), Span::UNDEFINED);
    handle
}

/// Visits each statement after those inside it.
pub(super) fn rewrite(block: &mut Block, visit: &mut impl FnMut(&mut Statement, Span)) {
    for (statement, span) in block.span_iter_mut() {
        blocks_mut(statement).into_iter().for_each(|inner| rewrite(inner, visit));
        visit(statement, span.map_or(Span::UNDEFINED, |span| *span));
    }
}

impl Linked {
    /// Has every turn of the user's loops draw on the invocation's one budget. Each reports its place
    /// in `loops`, counted on from `first_site`, to which it is added if it is new.
    pub(super) fn add_loop_budget(&mut self, loops: &mut Vec<Place>, first_site: u32) {
        let mut sites = Vec::new();
        for function in functions(&self.module).filter(|it| is_users(it.name.as_ref())) {
            for (statement, span) in statements(&function.body) {
                if let Statement::Loop { .. } = statement {
                    let place = self.first_place([span]);
                    loops.extend((!loops.contains(&place)).then(|| place.clone()));
                    sites.push((span, loops.iter().take_while(|it| **it != place).count() + 1));
                }
            }
        }
        let guards = ["must_stop", "must_stop_together"].map(|name| self.guard(name));
        let waiting = Waiting::new(&self.module);
        let entries = self.module.entry_points.iter_mut().map(|entry| &mut entry.function);
        let all = self.module.functions.iter_mut().map(|(_, function)| function).chain(entries);
        for Function { body, expressions, .. } in all.filter(|it| is_users(it.name.as_ref())) {
            rewrite(body, &mut |statement, span| {
                let Statement::Loop { body, continuing, .. } = statement else { return };
                let (_, site) = sites.iter().find(|it| it.0 == span).expect("it was listed");
                let site = expressions
                    .append(Expression::Literal(Literal::U32(first_site + *site as u32)), span);
                let guard = guards[usize::from(waiting.within(body) || waiting.within(continuing))];
                let mut guarded = Block::new();
                let condition = call((&mut guarded, expressions), guard, site);
                let accept = Block::from_vec(vec![Statement::Break]);
                guarded.push(Statement::If { condition, accept, reject: Block::new() }, span);
                guarded.append(body);
                *body = guarded;
            });
        }
    }

    /// Passes each position and colour through its guard on the way out.
    pub(super) fn guard_outputs(&mut self) {
        let [position, color] = ["guard_position", "guard_color"].map(|name| self.guard(name));
        for entry in &mut self.module.entry_points {
            let Function { body, expressions, result: Some(result), .. } = &mut entry.function
            else {
                continue;
            };
            let guard = if entry.stage == ShaderStage::Vertex { position } else { color };
            rewrite(body, &mut |statement, span| {
                let Statement::Return { value: Some(base) } = *statement else { return };
                let mut block = Block::new();
                let value = match &self.module.types[result.ty].inner {
                    TypeInner::Struct { members, .. } => {
                        let components = (0..).zip(members).map(|(index, member)| {
                            let access = Expression::AccessIndex { base, index };
                            let value = emit((&mut block, expressions), access);
                            match member.binding {
                                Some(Binding::BuiltIn(BuiltIn::Position { .. })) => {
                                    call((&mut block, expressions), guard, value)
                                }
                                _ => value,
                            }
                        });
                        let whole =
                            Expression::Compose { ty: result.ty, components: components.collect() };
                        emit((&mut block, expressions), whole)
                    }
                    _ => call((&mut block, expressions), guard, base),
                };
                block.push(Statement::Return { value: Some(value) }, span);
                *statement = Statement::Block(block);
            });
        }
    }
}
