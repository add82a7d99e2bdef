//! One triangle over the picture, for programs that need more than a full-screen pass gives.

use crate::Rect;
use crate::backend::DrawIndexed;
use crate::render::graph::{Draw, Graph, Image, Raster};

/// Draws the program's vertices 0, 1 and 2 inside `scissor`, in a pass of their own.
pub(super) fn draw_triangle<'g, P: Draw<'g>, const N: usize>(
    graph: &mut Graph<'g>,
    name: &'static str,
    attachments: [&mut Image<'g>; N],
    (program, key): (P, P::Key),
    raster: Raster,
    scissor: Rect,
) {
    let indices =
        graph.upload("a triangle's indices", 3, |all| all.copy_from_slice(&[0_u32, 1, 2]));
    let draw = DrawIndexed {
        index_count: 3,
        instance_count: 1,
        first_index: 0,
        vertex_offset: 0,
        first_instance: 0,
    };
    let mut pass = graph.render(name, attachments.map(Into::into));
    pass.draw_indexed(program, key, raster, (&indices, &[]), scissor, draw);
}
