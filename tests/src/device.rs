//! What the tests on a real Vulkan device share.
//!
//! They draw flat shapes through a camera that makes one world unit one pixel, with the origin at
//! the bottom left, so that the right picture can be worked out by hand.

use fire_backend_vulkan::{Renderer, Validation, Vulkan, VulkanConfig};
use fire_core::backend::Backend;
use fire_core::glam::{Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// The side of the usual target, in pixels and in world units.
pub const SIDE: u32 = 32;

/// The most steps that [`Rig::abandon_frame`] can take.
pub const STEPS_BEFORE_PRESENTING: usize = 3;

/// An sRGB pixel with its alpha.
pub type Pixel = [u8; 4];

/// The usual background.
pub const BLACK: Pixel = [0, 0, 0, 255];
/// Opaque white.
pub const WHITE: Pixel = [255; 4];
/// Opaque red.
pub const RED: Pixel = [255, 0, 0, 255];
/// Opaque green.
pub const GREEN: Pixel = [0, 255, 0, 255];
/// Opaque blue.
pub const BLUE: Pixel = [0, 0, 255, 255];

/// Runs `test` with a configuration that asks for sync validation, and fails if the layer has
/// reported anything by the time that all of the test's renderers are gone.
pub fn validated<T>(test: impl FnOnce(&VulkanConfig) -> T) -> T {
    // Older layers keep tables of all devices without a lock.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let mut config = VulkanConfig::default();
    config.validation = Validation::Sync;
    let result = test(&config);
    let messages = config.validation_log.messages();
    assert!(messages.is_empty(), "validation reported:\n{}", messages.join("\n\n"));
    result
}

/// Runs `test` on a default renderer, under [`validated`].
pub fn on_device<T>(test: impl FnOnce(&mut Rig) -> T) -> T {
    validated(|config| test(&mut Rig::new(config, RendererConfig::default())))
}

/// The first frame of `content`.
pub fn render(content: &mut SceneContent) -> Picture {
    on_device(|rig| rig.picture(content))
}

/// A renderer with one offscreen target, and what else a frame needs.
pub struct Rig {
    /// The renderer.
    pub renderer: Renderer,
    /// Freezes the content.
    pub arena: DrawListArena,
    /// Where frames go.
    pub target: TargetId<Vulkan>,
    /// How they look.
    pub view: View,
}

impl Rig {
    /// Panics if there is no device or no layer, so that no test passes without them.
    ///
    /// `FIRE_TEST_COMPUTE=1` sends every test that leaves the choice open down the compute path, and
    /// fails on a device without one.
    pub fn new(device: &VulkanConfig, mut config: RendererConfig) -> Self {
        let wants_compute = std::env::var_os("FIRE_TEST_COMPUTE").is_some();
        if config.compute_path == When::Automatic && wants_compute {
            (config.compute_path, config.occlusion_culling) = (When::Always, When::Always);
        }
        let backend = Vulkan::with_config(device).unwrap_or_else(|error| panic!("{error}"));
        let is_able = backend.info().wide_atomics && backend.info().bindless;
        assert!(
            is_able || !wants_compute || device.limits != Default::default(),
            "no compute path"
        );
        let arena = DrawListArena::with_workers(config.workers.clone());
        let mut renderer = Renderer::with_config(backend, config).unwrap();
        let extent = Extent::new(SIDE, SIDE);
        let target = renderer.create_offscreen_target(extent).unwrap();
        Self { renderer, arena, target, view: pixel_view(extent) }
    }

    /// Submits a frame and leaves it running.
    pub fn draw(&mut self, content: &mut SceneContent) {
        let draws = self.arena.freeze(content);
        let outcome = self.renderer.draw_frame(self.target, &draws, &self.view).unwrap();
        assert_eq!(outcome, FrameOutcome::Presented);
    }

    /// Begins a frame, takes `steps` of acquiring, recording and submitting, and drops it.
    pub fn abandon_frame(&mut self, content: &mut SceneContent, steps: usize) {
        let draws = self.arena.freeze(content);
        self.renderer.prepare(&draws).unwrap();
        let frame = self.renderer.begin_frame(self.target, &draws, &self.view).unwrap();
        if steps == 0 {
            return;
        }
        let Acquisition::Ready(frame) = frame.acquire().unwrap() else { panic!("no image") };
        if steps == 1 {
            return;
        }
        let frame = frame.record().unwrap();
        if steps > 2 {
            let _submitted = frame.submit().unwrap();
        }
    }

    /// Draws a frame and reads it back.
    pub fn picture(&mut self, content: &mut SceneContent) -> Picture {
        self.draw(content);
        self.renderer.read_pixels(self.target).unwrap()
    }
}

/// The view in which a target of this size shows one world unit in each pixel, from z = 100.
pub fn pixel_view(extent: Extent) -> View {
    let middle = Vec2::new(extent.width as f32, extent.height as f32) / 2.0;
    let projection = Projection::Orthographic { half_height: middle.y, near: 1.0, far: 200.0 };
    View::direct(Camera::new(middle.extend(100.0), Quat::IDENTITY, projection).unwrap())
}

/// A rectangle at z = 0 that faces the camera, with UVs from (0, 0) at its top left to (1, 1).
pub fn rectangle(x: Range<u32>, y: Range<u32>) -> MeshData {
    let corners = [(x.start, y.start), (x.end, y.start), (x.end, y.end), (x.start, y.end)];
    let positions = corners.map(|(x, y)| Vec3::new(x as f32, y as f32, 0.0));
    let mut mesh = MeshData::new(positions.into(), vec![0, 1, 2, 0, 2, 3]);
    mesh.uv_sets = vec![vec![Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]];
    mesh
}

/// A [`rectangle`] that fills the usual target.
pub fn backdrop() -> MeshData {
    rectangle(0..SIDE, 0..SIDE)
}

/// The unlit material that comes out as `color`.
pub fn flat(color: Pixel) -> Material {
    let [red, green, blue, alpha] = color;
    let alpha = f32::from(alpha) / 255.0;
    Material::unlit(Vec4::new(decode(red), decode(green), decode(blue), alpha))
}

/// A white unlit material with a base colour texture.
pub fn textured(binding: TextureBinding) -> Material {
    let mut material = flat(WHITE);
    material.set_texture(TextureSlot::BaseColor, Some(binding));
    material
}

/// A texture of one level, from its rows top first.
pub fn texture(width: u32, texels: &[Pixel]) -> Texture {
    Texture::from_rgba8(width, texels.len() as u32 / width, texels.concat()).unwrap()
}

/// Adds a texture, and reads it with no filtering and no mipmaps.
pub fn unfiltered(content: &mut SceneContent, texture: Texture) -> TextureBinding {
    let mut binding = TextureBinding::new(content.assets.add_texture(texture));
    binding.sampler = Sampler::new(Filter::Nearest, None, Wrap::Repeat);
    binding
}

/// Adds a root node at depth `z` that draws a new mesh with a new material.
pub fn place(content: &mut SceneContent, mesh: MeshData, material: Material, z: f32) -> NodeId {
    let mesh = content.assets.add_mesh(Mesh::new(mesh).unwrap());
    let material = content.assets.add_material(material).unwrap();
    let node = content.scene.add_node(None, Transform::from_translation(Vec3::Z * z)).unwrap();
    content.scene.set_drawables(node, &[Drawable::new(mesh, material)]).unwrap();
    node
}

/// The linear value of an sRGB byte.
pub fn decode(byte: u8) -> f32 {
    let value = f64::from(byte) / 255.0;
    (if value > 0.04045 { ((value + 0.055) / 1.055).powf(2.4) } else { value / 12.92 }) as f32
}

/// The opaque pixel that shows a linear colour.
pub fn encode(color: Vec3) -> Pixel {
    let [red, green, blue] = color.to_array().map(|value| {
        let curved = 1.055 * value.powf(1.0 / 2.4) - 0.055;
        (255.0 * if value > 0.003_130_8 { curved } else { 12.92 * value }).round() as u8
    });
    [red, green, blue, 255]
}

/// Checks every pixel against `expected(x, y)`, where y counts up from the bottom row, allowing
/// each channel to be `tolerance` away.
#[track_caller]
pub fn assert_picture(picture: &Picture, tolerance: u8, expected: impl Fn(u32, u32) -> Pixel) {
    let Extent { width, height } = picture.extent();
    assert_ne!(width * height, 0);
    for y in 0..height {
        for x in 0..width {
            let (found, expected) = (picture.pixel(x, height - 1 - y).unwrap(), expected(x, y));
            let close = found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance);
            assert!(close, "at x = {x}, y = {y}: found {found:?}, expected {expected:?}");
        }
    }
}

/// Checks that the picture is these rectangles on black, each painted over those before it.
#[track_caller]
pub fn assert_rectangles(picture: &Picture, rectangles: &[(Range<u32>, Range<u32>, Pixel)]) {
    assert_picture(picture, 0, |x, y| {
        let top = rectangles.iter().rfind(|(xs, ys, _)| xs.contains(&x) && ys.contains(&y));
        top.map_or(BLACK, |(.., color)| *color)
    });
}
