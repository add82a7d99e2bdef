//! The steps that `draw_frame` takes, spelled out, and what each cost. It draws `frame_steps.png`.
//!
//! Each step consumes the frame and returns the next state. Swap two, repeat one, or change the
//! content between them, and this no longer compiles.

use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::{Acquisition, DrawListArena, Extent, Orbit, Player, SceneContent, View};
use std::time::Duration;

fn main() -> fire_examples::Result {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let mut player = content.add_model(&fire_examples::model()?)?.clip(0).map(Player::new);
    let size = Extent::new(640, 480);
    let view = View::new(Orbit::framing(&arena.freeze(&mut content).hull(), size).camera());
    let mut renderer = Renderer::new(Vulkan::new()?)?;
    let target = renderer.create_offscreen_target(size)?;

    for number in 0..3 {
        // Mutate: the content is yours alone.
        if let Some(player) = &mut player {
            content.animate(player, Duration::from_millis(100));
        }
        // Freeze: world transforms are resolved, and nothing can change while `draws` lives.
        let draws = arena.freeze(&mut content);
        // Prepare: new assets are uploaded. With none, this returns at once.
        let uploaded = renderer.prepare(&draws)?.bytes;
        // Begin: whatever is wrong with the data fails here, before an image is taken.
        let begun = renderer.begin_frame(target, &draws, &view)?;
        // Acquire: a minimised or resized window may have no image, which is no error.
        let outcome = match begun.acquire()? {
            Acquisition::Ready(acquired) => {
                let recorded = acquired.record()?;
                let submitted = recorded.submit()?;
                submitted.present()?
            }
            Acquisition::Skipped(outcome) => outcome,
        };
        println!("frame {number}: {uploaded} bytes uploaded, {outcome:?}");
    }

    for (phase, time) in renderer.report(target)?.phases() {
        println!("{phase:>12} {time:.1?}");
    }
    Ok(renderer.read_pixels(target)?.save_png("frame_steps.png")?)
}
