//! Random calls of the whole API, careless ones included, on a real driver.

use fire_core::*;
use fire_tests::device::{Rig, on_device, validated};
use fire_tests::effort;
use fire_tests::wander::{Wanderer, draw_afresh};

#[test]
#[ignore = "needs a Vulkan device"]
fn careless_calls_break_no_rule_and_leave_no_trace_in_a_later_picture() {
    let (expected, foreign) =
        on_device(|rig| (draw_afresh(&mut rig.renderer, rig.target), rig.target));
    for seed in 0..effort(1, 6) {
        let picture = validated(|config| {
            let renderer = Rig::new(config, RendererConfig::default()).renderer;
            let mut wanderer = Wanderer::new(seed, renderer, &[], foreign);
            let frames = (0..effort(600, 1000)).filter_map(|_| wanderer.step()).count();
            println!("seed {seed} drew {frames} frames");
            assert!(frames > 10, "seed {seed} drew only {frames} frames");
            wanderer.finish()
        });
        assert!(picture == expected, "seed {seed}");
    }
}
