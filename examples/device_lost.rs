//! Recovering from a lost device: drop the renderer, make another, and draw the same content.
//!
//! A real device cannot be lost on request, so the same code runs first on a mock that is lost,
//! then on Vulkan, where it draws `device_lost.png`.

use fire_backend_mock::{CallKind, Fault, Mock};
use fire_backend_vulkan::Vulkan;
use fire_core::backend::Backend;
use fire_core::*;
use fire_examples::Result;
use std::time::Duration;

const SIZE: Extent = Extent::new(640, 480);
const FRAMES: u32 = 6;
/// A device that is lost again and again will not get better.
const ATTEMPTS: u32 = 3;

/// All that outlives a device.
struct Film {
    content: SceneContent,
    arena: DrawListArena,
    player: Option<Player>,
    view: View,
    frame: u32,
}

impl Film {
    /// Draws the frames that are left, and returns the last.
    fn play_on<B: Backend>(&mut self, device: B) -> std::result::Result<Picture, Error> {
        let mut renderer = Renderer::new(device)?;
        let target = renderer.create_offscreen_target(SIZE)?;
        loop {
            // A new renderer uploads whatever the draw list needs.
            renderer.draw_frame(target, &self.arena.freeze(&mut self.content), &self.view)?;
            if self.frame + 1 == FRAMES {
                return renderer.read_pixels(target);
            }
            self.frame += 1;
            if let Some(player) = &mut self.player {
                self.content.animate(player, Duration::from_millis(100));
            }
        }
    }
}

fn play<B: Backend>(mut connect: impl FnMut() -> Result<B>) -> Result<Picture> {
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let player = content.add_model(&fire_examples::model()?)?.clip(0).map(Player::new);
    let view = View::new(Orbit::framing(&arena.freeze(&mut content).hull(), SIZE).camera());
    let mut film = Film { content, arena, player, view, frame: 0 };
    for _ in 0..ATTEMPTS {
        match film.play_on(connect()?) {
            Err(Error::Device(DeviceError::DeviceLost)) => {
                println!("the device was lost in frame {}; going on with a new one", film.frame);
            }
            result => return Ok(result?),
        }
    }
    Err(DeviceError::DeviceLost.into())
}

fn main() -> Result {
    let mut probes = Vec::new();
    play(|| {
        let mock = Mock::new();
        if probes.is_empty() {
            mock.probe().fail(CallKind::Submit, 5, Fault::DeviceLost);
        }
        probes.push(mock.probe());
        Ok(mock)
    })?;
    assert_eq!(probes.len(), 2, "one device was lost, and the second finished");
    probes.iter().for_each(|probe| probe.assert_clean());

    Ok(play(|| Ok(Vulkan::new()?))?.save_png("device_lost.png")?)
}
