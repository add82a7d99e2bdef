//! Small graphs that between them have every kind of pass, for the mock and for a device.

use fire_core::backend::{Blend, Format, ImageDesc};
use fire_core::unstable::*;
use fire_core::{Extent, Rect};

/// The side of the images.
pub const SIDE: u32 = 4;
/// The bytes of one of them, and of each graph's result.
pub const BYTES: usize = (4 * SIDE * SIDE) as usize;

/// Sets 16 words to 1, and adds 10 to the first 8 and 100 to the first 4. The last dispatch takes
/// its size from an earlier one.
pub fn count<'g>(graph: &mut Graph<'g>, result: &mut Buffer<'g>) {
    let (mut words, mut size) = (graph.buffer("words", BYTES as u64), graph.buffer("size", 16));
    graph.fill(&mut words, 1);
    graph.fill(&mut size, 0);
    graph.dispatch("first", TestAdd { words: &mut words, value: 10 }, [8, 1, 1]);
    graph.dispatch("size", TestAdd { words: &mut size, value: 1 }, [3, 1, 1]);
    graph.dispatch_indirect("second", TestAdd { words: &mut words, value: 100 }, &size, 0);
    graph.copy_buffer(&words, result, BYTES as u64);
}

/// Paints an image's red with 5 in compute, then adds a green of 5 to it twice, by an indirect draw
/// whose number of instances a dispatch has raised from 1.
pub fn paint<'g>(graph: &mut Graph<'g>, result: &mut Buffer<'g>) {
    let extent = Extent::new(SIDE, SIDE);
    let mut counts = graph.buffer("counts", 16);
    graph.fill(&mut counts, 5);
    let mut canvas = graph.image("canvas", ImageDesc::new(extent, Format::Rgba8Unorm));
    graph.dispatch("paint", TestPaint { counts: &counts, canvas: &mut canvas }, [SIDE, SIDE, 1]);

    // Each of the first four is one short of a draw of three indices from the second.
    let before = graph.upload("draw", 5, |words| words.copy_from_slice(&[2, 1, 0, -1, 0]));
    let mut draw = graph.buffer("arguments", 20);
    graph.copy_buffer(&before, &mut draw, 20);
    graph.dispatch("raise", TestAdd { words: &mut draw, value: 1 }, [4, 1, 1]);
    let indices = graph.upload("indices", 4, |words| words.copy_from_slice(&[0, 0, 1, 2]));
    let raster = Raster { blend: Blend::Add, ..Raster::default() };
    let (program, key) = (TestCover { counts: &counts }, TestCoverVariant {});
    let mut pass = graph.render("cover", [(&mut canvas).into()]);
    pass.draw_indirect(program, key, raster, (&indices, &[]), &draw, 1);
    graph.copy_to_buffer(&canvas, Rect::from(extent), result, 0);
}
