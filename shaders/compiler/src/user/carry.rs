//! Passes a material's varyings through a pass that has others of its own.
//!
//! WGSL cannot nest the structs that go between stages. Adding the members here keeps each pass's
//! shader from having to know what a user's `surface` function takes.

use super::guard::{emit, rewrite};
use super::link::Linked;
use naga::valid::ModuleInfo;
use naga::{Binding, Block, BuiltIn, Expression, Function, FunctionArgument, GlobalVariable};
use naga::{Handle, Span, Statement, StructMember, Type, TypeInner};

const NOWHERE: Span = Span::UNDEFINED;
/// No varying is larger.
const STRIDE: u32 = 16;

fn location(member: &mut StructMember) -> Option<&mut u32> {
    match &mut member.binding {
        Some(Binding::Location { location, .. }) => Some(location),
        _ => None,
    }
}

impl Linked {
    fn members(&self, ty: Handle<Type>) -> Vec<StructMember> {
        match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => members.clone(),
            _ => unreachable!("the varyings of every pass are a struct"),
        }
    }

    fn carrier(&self, name: &str) -> Option<Handle<GlobalVariable>> {
        let (mut globals, name) =
            (self.module.global_variables.iter(), Some(format!("fire_0_custom_surface_0_{name}")));
        globals.find(|(_, global)| global.name == name).map(|(handle, _)| handle)
    }

    /// Does nothing unless the fragment shader reads `carried`. The vertex shader must come first.
    pub(super) fn carry_varyings(&mut self, info: &ModuleInfo) -> Option<()> {
        let (carried, front) = (self.carrier("carried")?, self.carrier("carried_front")?);
        self.module.entry_points.get(1).filter(|_| !info.get_entry_point(1)[carried].is_empty())?;
        let own_type = self.module.entry_points[0].function.result.as_ref()?.ty;
        let mut members = self.members(own_type);
        let taken: Vec<_> = members.iter_mut().filter_map(|it| location(it).copied()).collect();
        let mut free = (0..).filter(|it| !taken.contains(it));
        let mut end = members.last()?.offset.next_multiple_of(STRIDE) + STRIDE;
        let (own_count, mut added) = (members.len() as u32, Vec::new());
        for (index, mut member) in (0..).zip(self.members(self.module.global_variables[carried].ty))
        {
            if let Some(location) = location(&mut member) {
                *location = free.next()?;
                (member.offset, end) = (end, end + STRIDE);
                members.push(member.clone());
                added.push((index, member));
            }
        }
        let inner = TypeInner::Struct { members, span: end };
        let ty = self.module.types.insert(Type { name: None, inner }, NOWHERE);

        let Function { body, expressions, result, .. } = &mut self.module.entry_points[0].function;
        result.as_mut()?.ty = ty;
        let source = expressions.append(Expression::GlobalVariable(carried), NOWHERE);
        rewrite(body, &mut |statement, span| {
            let Statement::Return { value: Some(own) } = *statement else { return };
            let mut block = Block::new();
            let mut emit = |expression| emit((&mut block, expressions), expression);
            let more = emit(Expression::Load { pointer: source });
            let parts =
                (0..own_count).map(|it| (own, it)).chain(added.iter().map(|it| (more, it.0)));
            let components =
                parts.map(|(base, index)| emit(Expression::AccessIndex { base, index }));
            let components = components.collect();
            let value = Some(emit(Expression::Compose { ty, components }));
            block.push(Statement::Return { value }, span);
            *statement = Statement::Block(block);
        });

        let front_type = self.module.global_variables[front].ty;
        let Function { body, expressions, arguments, .. } =
            &mut self.module.entry_points[1].function;
        let mut argument = |ty, binding: Option<Binding>| {
            let known = arguments.iter().position(|it| it.binding == binding);
            arguments.extend(known.is_none().then_some(FunctionArgument {
                name: None,
                ty,
                binding,
            }));
            Expression::FunctionArgument(known.unwrap_or(arguments.len() - 1) as u32)
        };
        let mut start = Block::new();
        let base = expressions.append(Expression::GlobalVariable(carried), NOWHERE);
        for (index, member) in added {
            let value = expressions.append(argument(member.ty, member.binding), NOWHERE);
            let pointer = emit((&mut start, expressions), Expression::AccessIndex { base, index });
            start.push(Statement::Store { pointer, value }, NOWHERE);
        }
        let facing = argument(front_type, Some(Binding::BuiltIn(BuiltIn::FrontFacing)));
        let [pointer, value] =
            [Expression::GlobalVariable(front), facing].map(|it| expressions.append(it, NOWHERE));
        start.push(Statement::Store { pointer, value }, NOWHERE);
        start.append(body);
        *body = start;
        Some(())
    }
}
