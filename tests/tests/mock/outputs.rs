//! What depth, normals, ids and linear colour cost, and that asking for them breaks no rule.

use fire_backend_mock::{Fault, SubmissionRecord};
use fire_core::*;
use fire_tests::rig::{Rig, both_devices};

fn outputs(bits: u8) -> Outputs {
    let mut outputs = Outputs::default();
    [outputs.depth, outputs.normals, outputs.ids, outputs.linear_color] =
        [1, 2, 4, 8].map(|bit| bits & bit != 0);
    outputs
}

fn output_draws(frame: &SubmissionRecord) -> usize {
    frame.draws().iter().filter(|draw| draw.pass == "outputs").count()
}

fn lengths(picture: &Picture) -> [Option<usize>; 4] {
    [
        picture.depth().map(<[_]>::len),
        picture.normals().map(<[_]>::len),
        picture.ids().map(<[_]>::len),
        picture.linear_color().map(<[_]>::len),
    ]
}

#[test]
fn a_picture_holds_just_what_its_frame_asked_for_from_one_more_pass() {
    for device in both_devices() {
        let mut rig = Rig::triangle_on(device).offscreen();
        // An odd size leaves the images unaligned unless they are padded.
        rig.resize(7, 5);
        for bits in (0..16).chain([0]) {
            rig.view.outputs = outputs(bits);
            assert_eq!(output_draws(&rig.show()), usize::from(bits & 7 != 0));
            let picture = rig.renderer.read_pixels(rig.target).unwrap();
            assert_eq!(lengths(&picture), [1, 2, 4, 8].map(|bit| (bits & bit != 0).then_some(35)));
        }
    }
}

#[test]
fn a_window_draws_no_outputs() {
    let mut rig = Rig::triangle();
    rig.view.outputs = outputs(15);
    assert_eq!(output_draws(&rig.show()), 0);
}

#[test]
fn a_dropped_frame_leaves_the_outputs_of_the_last_submitted_one() {
    let mut rig = Rig::triangle().offscreen();
    rig.view.outputs = outputs(1);
    rig.show();
    rig.view.outputs = outputs(6);
    for _ in 0..2 {
        rig.with_frame(|frame| drop(frame.record().unwrap()));
        let picture = rig.renderer.read_pixels(rig.target).unwrap();
        assert_eq!(lengths(&picture), [Some(64 * 64), None, None, None]);
    }
}

#[test]
fn running_out_of_memory_at_any_call_loses_nothing() {
    for nth in 0.. {
        let mut rig = Rig::triangle().offscreen();
        rig.show();
        rig.view.outputs = outputs(15);
        rig.probe.fail_any(nth, Fault::OutOfMemory);
        let first = rig.draw().and_then(|_| rig.renderer.read_pixels(rig.target));
        if rig.probe.pending_faults() > 0 {
            rig.probe.cancel_faults();
            assert!(nth > 10 && first.is_ok());
            break;
        }
        rig.show();
        assert_eq!(lengths(&rig.renderer.read_pixels(rig.target).unwrap()), [Some(64 * 64); 4]);
    }
}
