//! Users' passes, for the mock and for a device.

use fire_core::extend::*;
use fire_core::glam::{Vec4, vec3};
use fire_core::{Extent, include_shader};

include_shader!(pub programs);
include_shader!(pub wild);

use programs::*;

/// A simulation that counts its steps and sums their times in `state`.
pub fn clock(state: &LastingBuffer<Clock>) -> Pass {
    let state = state.clone();
    Pass::new(Point::AfterScene, move |graph| {
        graph.simulate(&state, |graph, clock| graph.dispatch(Min { clock }, [1; 3]));
    })
}

/// Every kind of call, each on the result of an earlier one. It leaves `result` as 111, 11 and 1, four
/// of each. The picture is then half red, with two green squares of 4 pixels at its bottom left.
pub fn every_call(result: &LastingBuffer<u32>) -> Pass {
    let result = result.clone();
    Pass::new(Point::AfterScene, move |graph| {
        let (mut words, mut counts) = (graph.buffer(12), graph.buffer(1));
        let ones = graph.upload(&[1; 12]);
        graph.copy(&ones, &mut words);
        graph.dispatch(Add { words: &mut words, amount: 10 }, [8, 1, 1]);
        graph.dispatch(Add { words: &mut counts, amount: 2 }, [1; 3]);
        graph.dispatch_indirect(Add { words: &mut words, amount: 100 }, [64, 1, 1], &counts);
        let mut kept = graph.lasting(&result);
        graph.copy(&words, &mut kept);

        let (mut canvas, mut copy) = (graph.image(Extent::new(1, 1)), graph.image(graph.extent()));
        graph.dispatch(Paint { counts: &counts, canvas: &mut canvas }, [1; 3]);
        graph.fullscreen(Show { source: &canvas }, &mut copy);
        graph.effect(Show { source: &copy });
        let square = Square { center: vec3(2.0, 2.0, 50.0), radius: 2.0, color: Vec4::Y + Vec4::W };
        graph.draw_indirect(square, Draw::quads(5), &counts);
    })
}
