//! One long script through all that a renderer does, for tests that make its calls fail.

use crate::content::{checker, place, triangle_data, triangles};
use crate::{materials, passes};
use fire_core::backend::Backend;
use fire_core::glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// The device and window that a tour runs on, and what becomes of a step that fails.
pub trait Host {
    /// The renderer's backend.
    type Backend: Backend<Window: Clone>;

    /// The window, and its size.
    fn window(&self) -> (<Self::Backend as Backend>::Window, Extent);

    /// Changes the window as far as the host can, and returns the size to tell the renderer.
    fn disturb_window(&mut self) -> Extent {
        self.window().1
    }

    /// Runs `step` until it gives a value. `None` ends the tour, once the device is lost.
    fn attempt<T>(&mut self, step: impl FnMut() -> Result<Option<T>, Error>) -> Option<T>;

    /// Whether something signals the semaphores that the renderer shares.
    fn takes_turns(&self) -> bool {
        false
    }

    /// Called after each frame that had all of its assets, and so is the same in every run.
    fn shown(&mut self) {}
}

/// How much of the renderer a tour draws with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    /// Unlit and direct, which costs a driver one small pipeline.
    Plain,
    /// Every kind of material, light, pass and output.
    Full,
}

/// The demo's cube.
pub fn cube() -> &'static Model {
    static CUBE: LazyLock<Model> = LazyLock::new(|| {
        let no_files = |_: &str| Err(std::io::ErrorKind::NotFound.into());
        gltf::Loader::new().load_bytes("cube.glb", fire_assets::CUBE_GLB, no_files).unwrap()
    });
    &CUBE
}

/// A triangle that follows one joint and has one morph target.
pub fn deformable_triangle() -> Mesh {
    let mut data = triangle_data();
    data.joint_sets = vec![JointSet { joints: vec![[0; 4]; 3], weights: vec![Vec4::X; 3] }];
    data.morph_targets = vec![MorphTarget::default()];
    data.morph_targets[0].positions = vec![Vec3::Y; 3];
    Mesh::new(data).unwrap()
}

/// A triangle with enough unused vertices to be uploaded in the background.
pub fn heavy_triangle() -> Mesh {
    let mut data = triangle_data();
    data.positions.resize(7000, Vec3::ZERO);
    data.uv_sets[0].resize(7000, Default::default());
    Mesh::new(data).unwrap()
}

/// A texture that is large enough to be uploaded in the background.
pub fn heavy_texture() -> Texture {
    static HEAVY: LazyLock<Texture> = LazyLock::new(|| checker(182));
    HEAVY.clone()
}

/// A loaded model, turned differently in two worlds, with shadows and every output of a batch.
pub fn two_worlds() -> (SceneContent, ViewBatch) {
    let (mut content, camera) = (SceneContent::new(), Look::Plain.view().camera);
    let body = content.add_model(cube()).unwrap().root();
    let mut worlds = Worlds::new(&content.scene, vec![body], 2).unwrap();
    worlds.poses_mut()[1] = Pose::new(Vec3::X, Quat::from_rotation_y(1.0));
    let mut batch = ViewBatch::of_worlds(worlds, [0, 1].map(|it| BatchCamera::new(it, camera)));
    let Outputs { depth, normals, ids, .. } = &mut batch.look.outputs;
    [*depth, *normals, *ids] = [true; 3];
    (content, batch)
}

impl Look {
    /// What sees all of [`Self::content`].
    pub fn view(self) -> View {
        let lens = Projection::perspective(1.0, 0.1);
        let camera = Camera::look_at(Vec3::new(0.0, 2.0, 7.0), Vec3::ZERO, Vec3::Y, lens).unwrap();
        if self == Self::Plain {
            return View::direct(camera);
        }
        let (mut view, mut shadows) = (View::new(camera), Shadows::default());
        (shadows.resolution, shadows.cascades, shadows.filter_radius) = (256, 2, 1);
        view.shadows = Some(shadows);
        view.background = Background::Environment;
        view.ground = Some(Ground::at(-2.0));
        view.bloom = Some(Bloom::default());
        view.ambient_occlusion = Some(AmbientOcclusion::default());
        view
    }

    /// Adds a node that draws `mesh` with a new material, which shows `texture`.
    pub fn add(
        self,
        content: &mut SceneContent,
        (mesh, texture): (Mesh, Texture),
        position: Vec3,
        edit: impl FnOnce(&mut Material),
    ) -> NodeId {
        let mut material = Material::unlit(Vec4::new(0.9, 0.6, 0.3, 0.7));
        if self == Self::Full {
            material = Material::new(material.base_color, 0.0, 0.5);
            edit(&mut material);
        }
        let assets = &mut content.assets;
        let binding = TextureBinding::new(assets.add_texture(texture));
        material.set_texture(TextureSlot::BaseColor, Some(binding));
        let drawable = Drawable::new(assets.add_mesh(mesh), assets.add_material(material).unwrap());
        place(content, drawable, position)
    }

    /// A row of triangles. The full look adds a loaded model, a skin and lights.
    pub fn content(self) -> SceneContent {
        let mut content = SceneContent::new();
        let edits: [fn(&mut Material); 4] = [
            |_| {},
            |it| it.alpha_mode = AlphaMode::Mask,
            |it| it.alpha_mode = AlphaMode::Blend,
            |it| it.transmission = 1.0,
        ];
        for (index, edit) in edits.into_iter().enumerate() {
            let position = Vec3::new(1.5 * index as f32 - 2.5, 1.5, 1.0);
            self.add(&mut content, (triangles(1 + index), checker(4)), position, edit);
        }
        if self == Self::Plain {
            return content;
        }
        content.add_model(cube()).unwrap();
        let posed = self.add(&mut content, (deformable_triangle(), checker(2)), Vec3::ZERO, |_| {});
        let scene = &mut content.scene;
        let joint = scene.add_node(None, Transform::from_translation(Vec3::X * 2.5)).unwrap();
        scene.set_skin(posed, Skin::new(vec![joint], [Affine3A::IDENTITY]).ok()).unwrap();
        scene.set_morph_weights(posed, &[0.5]).unwrap();
        let spot = LightKind::Spot { inner_angle: 0.3, outer_angle: 0.6 };
        for (x, kind) in (-2_i8..).zip([LightKind::Point, spot, LightKind::Point, LightKind::Point])
        {
            let above = Transform::from_translation(Vec3::new(x.into(), 1.5, 2.5));
            let (node, mut light) = (scene.add_node(None, above).unwrap(), Light::new(kind, 3.0));
            light.range = Some(if kind == spot { 9.0 } else { 2.0 });
            scene.set_light(node, Some(light)).unwrap();
        }
        content
    }
}

struct Tour<'a, H: Host> {
    host: &'a mut H,
    renderer: Renderer<H::Backend>,
    arena: DrawListArena,
    content: SceneContent,
    view: View,
}

/// The configuration that a tour expects: split recording and timing, all on the calling thread.
pub fn config() -> RendererConfig {
    let mut config = crate::rig::serial_config();
    (config.recording, config.gpu_timings) = (Recording::Participants(2), true);
    config
}

/// Loads, prepares, draws, edits, streams, resizes, reads back and shuts down. Nothing waits for the
/// device until the end, so frames overlap. Returns what was read back, unless the device is lost.
///
/// `content` starts as [`Look::content`], and is left as far as the tour has edited it.
pub fn run<H: Host>(
    host: &mut H,
    renderer: Renderer<H::Backend>,
    look: Look,
    content: &mut SceneContent,
) -> Option<Picture> {
    let arena = DrawListArena::with_workers(Workers::new(1));
    let taken = std::mem::take(content);
    let mut tour = Tour { host, renderer, arena, content: taken, view: look.view() };
    let picture = tour.run(look);
    *content = tour.content;
    picture
}

impl<H: Host> Tour<'_, H> {
    fn run(&mut self, look: Look) -> Option<Picture> {
        let (window, size) = self.host.window();
        let screen =
            self.call(|it| it.create_window_target(window.clone(), size, PresentMode::Fifo))?;
        let image = self.call(|it| it.create_offscreen_target(Extent::new(16, 16)))?;

        // This is resident before most failures, and must still be after them.
        let mut earlier = Look::Plain.content();
        self.with_plain(&mut earlier, |tour| tour.show(image))?;

        (0..3).try_for_each(|_| self.show(screen))?;
        self.edit();
        self.show(screen)?;
        self.stream(look, screen)?;
        if look == Look::Full {
            self.show_overlay(screen, image)?;
            self.show_cut_open(screen)?;
        }

        let size = self.host.disturb_window();
        self.call(|it| it.resize(screen, size))?;
        self.call(|it| it.set_present_mode(screen, PresentMode::Immediate))?;
        self.view.environment = Environment::uniform(Vec3::splat(0.5));
        self.renderer.set_draw_mode(DrawMode::PerDraw);
        (0..2).try_for_each(|_| self.show(screen))?;

        let prepared = self.renderer.prepare(&self.arena.freeze(&mut earlier));
        assert!(prepared.is_ok_and(|it| !it.changed), "the earlier scene is not as it was");
        self.with_plain(&mut earlier, |tour| tour.show(image))?;
        drop(earlier);

        self.call(|it| it.resize(image, Extent::new(40, 30)))?;
        self.renderer.set_draw_mode(DrawMode::Batched);
        self.call(|it| it.set_recording(Recording::DirectPrimary))?;
        if look == Look::Full {
            let Outputs { depth, normals, ids, linear_color, .. } = &mut self.view.outputs;
            [*depth, *normals, *ids, *linear_color] = [true; 4];
            self.view.samples = 1;
        }
        (0..2).try_for_each(|_| self.show(image))?;
        let picture = self.call(|it| it.read_pixels(image))?;
        let corner = Rect { x: 1, y: 2, extent: Extent::new(3, 4) };
        let ticket = self.call(|it| it.request_rect(image, corner))?;
        self.call(|it| it.poll_pixels(&ticket))?;
        self.call(|it| it.destroy_target(image))?;
        assert_eq!(self.call(|it| it.wait_pixels(&ticket))?.pixel(0, 0), picture.pixel(1, 2));
        if look == Look::Full {
            let result = extend::LastingBuffer::new(12);
            self.with_plain(&mut Look::Plain.content(), |tour| {
                tour.view.passes.push(passes::every_call(&result));
                tour.show(screen)
            })?;
            self.call(|it| it.read_buffer(&result))?;
            self.show_users_material(screen)?;
            self.show_batch()?;
        }
        // The window's last frame is still on its way when the renderer goes.
        self.with_plain(&mut Look::Plain.content(), |tour| tour.show(screen))?;
        Some(picture)
    }

    fn show_users_material(&mut self, target: TargetId<H::Backend>) -> Option<()> {
        // Its shader has a loop.
        if !self.renderer.info().device.fragment_stores {
            return Some(());
        }
        self.with_plain(&mut materials::painted_cube(), |tour| tour.show(target))
    }

    /// Two worlds to the host and then, where the host can take turns, to shared memory.
    fn show_batch(&mut self) -> Option<()> {
        let size = Extent::new(12, 8);
        let target = self.call(|it| match it.create_batch_target(size) {
            Err(Error::Device(DeviceError::Unsupported(_))) => Ok(None),
            other => other.map(Some),
        })?;
        let Some(target) = target else { return Some(()) };
        let (mut content, mut batch) = two_worlds();
        let mut arena = DrawListArena::with_workers(Workers::new(1));
        let draws = arena.freeze(&mut content);
        (0..2).try_for_each(|_| self.call(|it| it.draw_batch(target, &draws, &batch)).map(drop))?;
        let ticket = self.call(|it| it.request_pictures(target))?;
        self.call(|it| it.poll_pictures(&ticket))?;

        if self.host.takes_turns() {
            self.call(|it| it.share_semaphores(target))?;
            for step in 1..4 {
                let mut exchange = Exchange::new(step);
                let sizes = [size_of_val(batch.worlds.poses()) as u64, batch.layout(size).size];
                exchange.poses = Some(self.call(|it| it.create_shared_buffer(sizes[0]))?.0);
                exchange.pictures = Some(self.call(|it| it.create_shared_buffer(sizes[1]))?.0);
                // This drops the last step's buffers, while its frame is on its way.
                batch.exchange = Some(exchange);
                self.call(|it| it.draw_batch(target, &draws, &batch))?;
            }
        }
        self.call(|it| it.destroy_target(target))?;
        let bytes = self.call(|it| Ok(it.wait_pictures(&ticket)?.rgba8().len()))?;
        assert_eq!(bytes, 2 * 4 * 12 * 8);
        Some(())
    }

    /// A tinted, outlined solid with its edges, cut by a section, and again in a viewport.
    fn show_cut_open(&mut self, target: TargetId<H::Backend>) -> Option<()> {
        let mut content = SceneContent::new();
        let (solid, plain) = (MeshData::cuboid(Vec3::ONE), Material::unlit(glam::Vec4::ONE));
        let edges = Mesh::new(solid.clone()).unwrap().feature_edges(0.5, 2.0).unwrap().unwrap();
        for shape in [solid, edges.data().clone()] {
            let node = crate::device::place(&mut content, shape, plain.clone(), 0.0);
            content
                .scene
                .edit_appearance(node, |it| (it.tint, it.outline) = (Vec3::X, Some(Vec3::Y)))
                .unwrap();
        }
        self.with_plain(&mut content, |tour| {
            let inset = Viewport::new(Extent::new(8, 8).into(), tour.view.clone());
            tour.view.viewports.push(inset);
            tour.view.sections.push(Section::new(Vec3::ZERO, Vec3::Z));
            tour.show(target)
        })
    }

    fn edit(&mut self) {
        let SceneContent { assets, scene, .. } = &mut self.content;
        let first = scene.roots().next().unwrap();
        let drawable = scene.drawables(first).unwrap().next().unwrap();
        let texture = assets.textures().nth(1).unwrap().0;
        assets.replace_texture(texture, checker(8)).unwrap();
        assets.replace_mesh(drawable.mesh, triangles(9)).unwrap();
        let mut material = assets.material(drawable.material).unwrap().clone();
        material.base_color.z = 1.0;
        assets.replace_material(drawable.material, material).unwrap();
        scene.set_rotation(first, Quat::from_rotation_z(1.0)).unwrap();
        // Enough to outgrow the slots' tables.
        for step in 0..70 {
            let position = Vec3::new(step as f32 / 10.0 - 3.5, -1.2, 1.2 + step as f32 / 100.0);
            place(&mut self.content, drawable, position);
        }
        // Three meshes with one material become a multi-draw.
        for count in [2, 3] {
            let mesh = self.content.assets.add_mesh(triangles(count));
            place(
                &mut self.content,
                Drawable::new(mesh, drawable.material),
                Vec3::new(count as f32, -0.5, 1.0),
            );
        }
    }

    fn stream(&mut self, look: Look, target: TargetId<H::Backend>) -> Option<()> {
        let stream = Uploads::stream(1);
        self.host.attempt(|| self.renderer.set_uploads(stream).map(Some))?;
        let heavy = (heavy_triangle(), heavy_texture());
        look.add(&mut self.content, heavy, Vec3::new(-2.5, 0.0, 1.1), |_| {});
        (0..2).try_for_each(|_| self.draw(target))?;
        let (draws, start) = (self.arena.freeze(&mut self.content), Instant::now());
        let arrive = || {
            while self.renderer.prepare(&draws)?.waiting > 0 {
                assert!(start.elapsed() < Duration::from_secs(120), "the assets never arrive");
                std::thread::sleep(Duration::from_micros(100));
            }
            Ok(Some(()))
        };
        self.host.attempt(arrive)?;
        self.renderer.set_uploads(Uploads::Wait).unwrap();
        self.show(target)
    }

    /// Draws a texture and the picture of `inset` over one frame.
    fn show_overlay(
        &mut self,
        target: TargetId<H::Backend>,
        inset: TargetId<H::Backend>,
    ) -> Option<()> {
        for texture in [checker(4), self.call(|it| it.target_texture(inset))?] {
            let corners =
                [Vec2::ZERO, Vec2::X, Vec2::Y].map(|uv| OverlayVertex::new(uv * 9.0, uv, [255; 4]));
            let texture = OverlayTexture::new(texture, Sampler::default());
            self.view.overlay.add_triangles(corners, &[0, 1, 2], Some(&texture), None);
        }
        self.show(target).map(|()| self.view.overlay.clear())
    }

    /// Runs `steps` on other content, under the plain view.
    fn with_plain<T>(&mut self, other: &mut SceneContent, steps: impl FnOnce(&mut Self) -> T) -> T {
        let view = std::mem::replace(&mut self.view, Look::Plain.view());
        std::mem::swap(&mut self.content, other);
        let result = steps(self);
        std::mem::swap(&mut self.content, other);
        self.view = view;
        result
    }

    fn call<T>(
        &mut self,
        mut call: impl FnMut(&mut Renderer<H::Backend>) -> Result<T, Error>,
    ) -> Option<T> {
        self.host.attempt(|| call(&mut self.renderer).map(Some))
    }

    fn draw(&mut self, target: TargetId<H::Backend>) -> Option<()> {
        let draws = self.arena.freeze(&mut self.content);
        self.host.attempt(|| {
            Ok(self.renderer.draw_frame(target, &draws, &self.view)?.is_shown().then_some(()))
        })
    }

    fn show(&mut self, target: TargetId<H::Backend>) -> Option<()> {
        self.draw(target).map(|()| self.host.shown())
    }
}
