//! Everything that fire does on several threads, on the mock, for ThreadSanitizer to watch.

use fire_backend_mock::{CallKind, Mock, Probe};
use fire_core::glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use fire_core::*;
use std::collections::HashSet;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

struct Stage {
    renderer: Renderer<Mock>,
    probe: Probe,
    target: TargetId<Mock>,
    arena: DrawListArena,
    content: SceneContent,
}

impl Stage {
    fn new(workers: &Workers) -> Self {
        let (mock, mut config) = (Mock::new(), RendererConfig::default());
        let probe = mock.probe();
        config.workers = workers.clone();
        let mut renderer = Renderer::with_config(mock, config).unwrap();
        let target = renderer.create_offscreen_target(Extent::new(8, 8)).unwrap();
        let arena = DrawListArena::with_workers(workers.clone());
        Self { renderer, probe, target, arena, content: SceneContent::new() }
    }

    /// A textured triangle with this many vertices and texels a side, which follows one joint.
    fn drawable(&mut self, vertices: usize, side: u32) -> Drawable {
        let mut data = MeshData::new(Vec3::AXES.repeat(vertices / 3), vec![0, 1, 2]);
        data.uv_sets = vec![vec![Vec2::ZERO; vertices]];
        let (joints, weights) = (vec![[0; 4]; vertices], vec![Vec4::X; vertices]);
        data.joint_sets = vec![JointSet { joints, weights }];
        let texture = Texture::from_rgba8(side, side, vec![9; (4 * side * side) as usize]).unwrap();
        let (assets, mut material) = (&mut self.content.assets, Material::unlit(Vec4::ONE));
        let binding = TextureBinding::new(assets.add_texture(texture));
        material.set_texture(TextureSlot::BaseColor, Some(binding));
        let mesh = assets.add_mesh(Mesh::new(data).unwrap());
        Drawable::new(mesh, assets.add_material(material).unwrap())
    }

    fn add(&mut self, parent: Option<NodeId>, drawable: Drawable) -> NodeId {
        let node = self.content.scene.add_node(parent, Transform::IDENTITY).unwrap();
        self.content.scene.set_drawables(node, &[drawable]).unwrap();
        node
    }

    /// Returns how many drawables are still waiting for their assets.
    fn draw(&mut self) -> usize {
        let lens = Projection::perspective(1.0, 0.1);
        let view = View::direct(Camera::new(Vec3::Z * 20.0, Quat::IDENTITY, lens).unwrap());
        let draws = self.arena.freeze(&mut self.content);
        assert!(self.renderer.draw_frame(self.target, &draws, &view).unwrap().is_shown());
        self.renderer.waiting_nodes(&draws).unwrap().len()
    }

    fn finish(self) {
        drop(self.renderer);
        self.probe.assert_clean();
    }
}

#[test]
fn transforms_poses_culling_and_batches_on_four_threads() {
    let (workers, threads) = (Workers::new(4), Mutex::new(HashSet::new()));
    let mut stage = Stage::new(&workers);
    let drawable = stage.drawable(3, 1);
    let roots: Vec<_> = (0..5000).map(|_| stage.add(None, drawable)).collect();
    let mut players = Vec::new();
    for &root in &roots {
        let child = stage.add(Some(root), drawable);
        let skin = Skin::new(vec![root], [Affine3A::IDENTITY]).unwrap();
        stage.content.scene.set_skin(child, Some(skin)).unwrap();
        let (times, places) = ([0.0, 9.0], [Vec3::ZERO, Vec3::Y]);
        let channel = Channel::translation(child, Interpolation::Linear, &times, &places).unwrap();
        players.push(Player::new(Clip::new(None, [channel])));
    }
    for frame in 0..4 {
        let update = |index: usize, transform: &mut Transform| {
            transform.translation.x = (index % 50 + frame) as f32;
            if index.is_multiple_of(500) {
                threads.lock().unwrap().insert(thread::current().id());
                // However few the cores, others get to take a share.
                thread::sleep(Duration::from_millis(5));
            }
        };
        stage.content.scene.update_transforms(&roots, &workers, update).unwrap();
        stage.content.animate_all(&mut players, Duration::from_secs(1), &workers);
        stage.draw();
        let visible = stage.renderer.report(stage.target).unwrap().visible_objects();
        assert!((1..10_000).contains(&visible), "{visible}");
    }
    assert!(threads.into_inner().unwrap().len() > 1);
    stage.finish();
}

#[test]
fn split_recording_by_two_renderers_that_share_their_workers() {
    // More than one thread wakes by itself.
    let workers = Workers::new(7);
    let record = || {
        let mut stage = Stage::new(&workers);
        let drawable = stage.drawable(3, 1);
        (0..70).for_each(|_| _ = stage.add(None, drawable));
        stage.renderer.set_draw_mode(DrawMode::PerDraw);
        for participants in (2..12).cycle().take(60) {
            stage.renderer.set_recording(Recording::Participants(participants)).unwrap();
            stage.draw();
            assert_eq!(stage.probe.last_frame().unwrap().draws().len(), 70);
        }
        let draws = stage.probe.events_of(CallKind::DrawIndexed);
        stage.finish();
        draws.iter().map(|event| event.thread).collect::<HashSet<_>>().len()
    };
    assert_eq!(record(), 7);
    thread::scope(|scope| [(); 2].map(|()| scope.spawn(record)).map(|it| it.join().unwrap()));
}

#[test]
fn streaming_beside_frames_with_assets_dropped_on_their_way() {
    let mut stage = Stage::new(&Workers::new(2));
    stage.renderer.set_uploads(Uploads::stream(1 << 20)).unwrap();
    for round in 0..7 {
        stage.content = SceneContent::new();
        for _ in 0..3 {
            let drawable = stage.drawable(6000, 200);
            stage.add(None, drawable);
        }
        while stage.draw() > 0 && round % 2 == 1 {
            thread::yield_now();
        }
    }
    let copies = stage.probe.events_of(CallKind::CopyToImage);
    assert!(copies.iter().any(|event| event.thread != thread::current().id()));
    stage.finish();
}

/// The control, which the sanitizer must report.
#[test]
#[ignore = "it races on purpose"]
fn a_race_between_jobs() {
    static mut COUNT: usize = 0;
    let mut scene = Scene::new();
    let nodes: Vec<_> =
        (0..10_000).map(|_| scene.add_node(None, Transform::IDENTITY).unwrap()).collect();
    let race = |index: usize, _: &mut Transform| {
        // SAFETY: none. This is the fault that is being looked for.
        unsafe { COUNT += 1 };
        if index.is_multiple_of(500) {
            thread::sleep(Duration::from_millis(5));
        }
    };
    scene.update_transforms(&nodes, &Workers::new(4), race).unwrap();
}
