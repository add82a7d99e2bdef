//! Tickets for pixels: what they wait for, what they cost, and how they are misused.

use fire_backend_mock::CallKind;
use fire_core::*;
use fire_tests::rig::*;

fn draw_grey(rig: &mut Rig, grey: u8) -> Readback {
    rig.view.background = Background::srgb8([grey; 3]);
    rig.show_frames(1);
    rig.renderer.request_pixels(rig.target).unwrap()
}

#[test]
fn a_ticket_waits_for_nothing_that_came_after_it() {
    let mut rig = Rig::triangle().offscreen();
    let (first, second) = (draw_grey(&mut rig, 10), draw_grey(&mut rig, 20));
    assert!(!rig.renderer.poll_pixels(&first).unwrap());
    assert_eq!(rig.renderer.wait_pixels(&first).unwrap().pixel(0, 0), Some([10, 10, 10, 255]));
    assert_eq!([&first, &second].map(|it| rig.renderer.poll_pixels(it).unwrap()), [true, false]);
    assert_eq!(rig.renderer.wait_pixels(&second).unwrap().pixel(0, 0), Some([20, 20, 20, 255]));
}

#[test]
fn a_steady_stream_of_tickets_creates_nothing_and_dropped_ones_are_freed() {
    let mut rig = Rig::triangle().offscreen();
    rig.show_frames(2);
    rig.renderer.wait_idle().unwrap();
    let before = rig.probe.live_objects();
    let (mut pending, mut buffers) = (draw_grey(&mut rig, 0), Vec::new());
    for grey in 1..8 {
        let ticket = std::mem::replace(&mut pending, draw_grey(&mut rig, grey));
        let mut bytes = [0; 4 * 64 * 64];
        rig.renderer.wait_rgba8_into(&ticket, &mut bytes).unwrap();
        assert_eq!(bytes[..4], [grey - 1, grey - 1, grey - 1, 255]);
        buffers.push(rig.probe.count(CallKind::CreateBuffer));
    }
    assert_eq!(buffers[0], buffers[6]);
    drop(pending);
    rig.renderer.wait_idle().unwrap();
    assert_eq!(rig.probe.live_objects(), before);
}

#[test]
fn asking_does_not_wait_for_a_ticket_that_was_dropped_unread() {
    let mut rig = Rig::triangle().offscreen();
    drop(draw_grey(&mut rig, 1));
    rig.probe.clear();
    let _ticket = rig.renderer.request_pixels(rig.target).unwrap();
    assert_eq!(rig.probe.count(CallKind::WaitTimeline), 0);
}

#[test]
fn reading_a_large_frame_again_creates_no_buffer() {
    let mut rig = Rig::triangle().offscreen();
    rig.renderer.resize(rig.target, Extent::new(4200, 4200)).unwrap();
    rig.show();
    rig.renderer.read_pixels(rig.target).unwrap();
    rig.probe.clear();
    rig.renderer.read_pixels(rig.target).unwrap();
    assert_eq!(rig.probe.count(CallKind::CreateBuffer), 0);
}

#[test]
fn a_ticket_may_outlive_its_renderer_and_is_no_good_to_another() {
    let ticket = draw_grey(&mut Rig::triangle().offscreen(), 1);
    let mut other = Rig::triangle().offscreen();
    let _own = draw_grey(&mut other, 2);
    let result = other.renderer.wait_pixels(&ticket);
    assert!(matches!(result, Err(Error::InvalidInput(InputError::UnknownReadback))));
}

#[test]
fn a_wrong_rectangle_or_buffer_is_refused() {
    let mut rig = Rig::triangle().offscreen();
    let ticket = draw_grey(&mut rig, 1);
    for (x, y, width, height) in [(0, 0, 0, 1), (64, 0, 1, 1), (0, 60, 1, 5), (u32::MAX, 0, 2, 1)] {
        let result = rig
            .renderer
            .request_rect(rig.target, Rect { x, y, extent: Extent::new(width, height) });
        assert!(matches!(result, Err(Error::InvalidInput(InputError::InvalidRect { .. }))));
    }
    let result = rig.renderer.wait_rgba8_into(&ticket, &mut [0; 16]);
    assert!(matches!(
        result,
        Err(Error::InvalidInput(InputError::WrongBufferSize { found: 16, .. }))
    ));
}
