//! What the calling thread takes from the heap.

use crate::{placed, samples};
use fire_core::Player;
use std::time::Duration;

#[test]
fn a_steady_frame_of_animation_allocates_nothing_even_in_a_fade() {
    for file in [samples::character(), samples::showroom()] {
        let (mut content, copy) = placed(&file.load());
        let mut player = Player::new(copy.clip(0).unwrap());
        let frame = Duration::from_millis(100);
        for _ in 0..2 {
            let starting = allocation_counter::measure(|| content.animate(&mut player, frame));
            let steady = allocation_counter::measure(|| {
                (0..50).for_each(|_| content.animate(&mut player, frame))
            });
            assert_eq!((starting.count_total > 0, steady.count_total), (true, 0));
            player.cross_fade(copy.clip(0).unwrap(), Duration::from_secs(60));
        }
    }
}
