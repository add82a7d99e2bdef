//! Refuses operands that naga's validator lets pass, but that its writer or a device cannot take.

use super::Result;
use super::link::Linked;
use super::walk::{functions, statements};
use naga::{Arena, Expression, Handle, Literal, Statement};
use std::ops::RangeInclusive;

/// What WGSL allows, and Vulkan guarantees.
const TEXEL_OFFSETS: RangeInclusive<i32> = -8..=7;

impl Linked {
    pub(super) fn check_operands(&self) -> Result<()> {
        for function in functions(&self.module) {
            let expressions = &function.expressions;
            for (handle, expression) in expressions.iter() {
                if let Expression::ImageSample { offset: Some(offset), .. } = *expression
                    && !self.is_texel_offset(expressions, offset)
                {
                    let span = expressions.get_span(handle);
                    return Err(self.error(span, "a texel offset goes from -8 to 7"));
                }
            }
            for (statement, span) in statements(&function.body) {
                let Statement::Call { function, arguments, .. } = statement else { continue };
                let parameters = &self.module.functions[*function].arguments;
                let points_inside = arguments.iter().zip(parameters).any(|(given, parameter)| {
                    self.module.types[parameter.ty].inner.pointer_space().is_some()
                        && matches!(
                            expressions[*given],
                            Expression::Access { .. } | Expression::AccessIndex { .. }
                        )
                });
                if points_inside {
                    let rule = "a function takes a pointer to a whole variable, not to a part of \
                                one; copy the part into a `var`";
                    return Err(self.error(span, rule));
                }
            }
        }
        Ok(())
    }

    /// naga has evaluated the constant, so few kinds of expression are left.
    fn is_texel_offset(&self, arena: &Arena<Expression>, value: Handle<Expression>) -> bool {
        match arena[value] {
            Expression::ZeroValue(_) => true,
            Expression::Literal(Literal::I32(value)) => TEXEL_OFFSETS.contains(&value),
            Expression::Splat { value, .. } => self.is_texel_offset(arena, value),
            Expression::Compose { ref components, .. } => {
                components.iter().all(|&it| self.is_texel_offset(arena, it))
            }
            Expression::Constant(it) => self
                .is_texel_offset(&self.module.global_expressions, self.module.constants[it].init),
            _ => false,
        }
    }
}
