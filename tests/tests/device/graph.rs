//! Each kind of pass gives the right values, and synchronization validation finds no hazard.

use fire_tests::device::on_device;
use fire_tests::graphs::{BYTES, count, paint};

#[test]
#[ignore = "needs a Vulkan device"]
fn dispatches_see_what_fills_and_earlier_dispatches_wrote() {
    on_device(|rig| {
        for _ in 0..2 {
            let bytes = rig.renderer.run_graph(BYTES, count).unwrap();
            let words: Vec<_> =
                bytes.as_chunks().0.iter().map(|&it| u32::from_ne_bytes(it)).collect();
            assert_eq!(words, [[111; 4], [11; 4], [1; 4], [1; 4]].concat());
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_draw_takes_its_arguments_and_its_attachment_from_compute() {
    let bytes = on_device(|rig| rig.renderer.run_graph(BYTES, paint).unwrap());
    assert_eq!(bytes, [5, 10, 0, 255].repeat(BYTES / 4));
}
