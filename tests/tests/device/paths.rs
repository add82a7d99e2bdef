//! Every way to record a frame gives the same pixels, however the scene is edited.

use fastrand::Rng;
use fire_backend_vulkan::VulkanConfig;
use fire_core::glam::{Quat, Vec3};
use fire_core::*;
use fire_tests::device::*;

const PATHS: [(DrawMode, Recording); 8] = [
    (DrawMode::Batched, Recording::Automatic),
    (DrawMode::Batched, Recording::Participants(4)),
    (DrawMode::Batched, Recording::DirectPrimary),
    (DrawMode::PerDraw, Recording::Automatic),
    (DrawMode::PerDraw, Recording::Participants(1)),
    (DrawMode::PerDraw, Recording::Participants(2)),
    (DrawMode::PerDraw, Recording::Participants(4)),
    (DrawMode::PerDraw, Recording::DirectPrimary),
];

fn rigs(device: &VulkanConfig) -> [Rig; PATHS.len()] {
    let workers = Workers::new(4);
    PATHS.map(|(draw_mode, recording)| {
        let mut config = RendererConfig::default();
        (config.workers, config.draw_mode, config.recording) =
            (workers.clone(), draw_mode, recording);
        // It records no draws, and rounds differently.
        config.compute_path = When::Never;
        Rig::new(device, config)
    })
}

/// A scene under random edits. No two nodes lie at the same depth.
struct World {
    rng: Rng,
    /// Whether it keeps to opaque colours and whole pixels, so that `paint` can draw it.
    plain: bool,
    content: SceneContent,
    meshes: Vec<MeshId>,
    materials: Vec<MaterialId>,
}

impl World {
    fn new(seed: u64, plain: bool) -> Self {
        let (rng, content) = (Rng::with_seed(seed), SceneContent::new());
        let mut world = Self { rng, plain, content, meshes: Vec::new(), materials: Vec::new() };
        for _ in 0..8 {
            let (mesh, material) = (world.mesh(), world.material());
            world.meshes.push(world.content.assets.add_mesh(mesh));
            world.materials.push(world.content.assets.add_material(material).unwrap());
        }
        (0..80).for_each(|_| world.add_node());
        world
    }

    fn mesh(&mut self) -> Mesh {
        let mut mesh = rectangle(0..self.rng.u32(2..8), 0..self.rng.u32(2..8));
        if !self.plain && self.rng.bool() {
            mesh.colors = (0..4).map(|_| flat(self.color()).base_color).collect();
        }
        Mesh::new(mesh).unwrap()
    }

    fn color(&mut self) -> Pixel {
        [(); 4].map(|()| self.rng.u8(40..))
    }

    fn material(&mut self) -> Material {
        let mut material = flat(self.color());
        if !self.plain {
            if self.rng.bool() {
                let texels = [(); 4].map(|()| self.color());
                material = textured(unfiltered(&mut self.content, texture(2, &texels)));
            }
            let modes = [AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend];
            material.alpha_mode = self.rng.choice(modes).unwrap();
            material.double_sided = self.rng.bool();
        }
        material
    }

    /// Some fall outside the picture, and some mirror.
    fn transform(&mut self) -> Transform {
        let rng = &mut self.rng;
        let mut sign = || if rng.u8(..4) == 0 { -1.0 } else { 1.0 };
        let scale = Vec3::new(sign(), sign(), 1.0);
        let translation =
            Vec3::new(rng.i32(-8..32) as f32, rng.i32(-8..32) as f32, rng.f32() * 20.0 - 10.0);
        let angle = if self.plain { 0.0 } else { rng.f32() * 6.0 };
        Transform { translation, rotation: Quat::from_rotation_z(angle), scale }
    }

    fn drawable(&mut self) -> Drawable {
        let mesh = *self.rng.choice(&self.meshes).unwrap();
        Drawable::new(mesh, *self.rng.choice(&self.materials).unwrap())
    }

    fn node(&mut self) -> Option<NodeId> {
        self.rng.choice(self.content.scene.nodes().collect::<Vec<_>>())
    }

    fn add_node(&mut self) {
        let parent = if self.rng.u8(..5) == 0 { self.node() } else { None };
        let (transform, drawable) = (self.transform(), self.drawable());
        let node = self.content.scene.add_node(parent, transform).unwrap();
        self.content.scene.set_drawables(node, &[drawable]).unwrap();
    }

    fn edit(&mut self) {
        let (node, other) = (self.node().unwrap(), self.node());
        let (transform, drawable) = (self.transform(), self.drawable());
        let scene = &mut self.content.scene;
        match self.rng.u8(..12) {
            0 => scene.remove_node(node).unwrap(),
            1 => scene.set_visible(node, !scene.is_visible(node).unwrap()).unwrap(),
            2 => scene.set_drawables(node, &[drawable]).unwrap(),
            3 => scene.set_material(node, 0, drawable.material).unwrap(),
            // A cycle is refused, and then nothing changes.
            4 => drop(scene.set_parent(node, other)),
            5 => {
                let mesh = self.mesh();
                self.content.assets.replace_mesh(drawable.mesh, mesh).unwrap();
            }
            6 => {
                let material = self.material();
                self.content.assets.replace_material(drawable.material, material).unwrap();
            }
            7 | 8 => self.add_node(),
            _ => scene.set_transform(node, transform).unwrap(),
        }
    }

    /// The colour at a pixel of a plain world, found by trying every node.
    fn paint(&self, x: u32, y: u32) -> Pixel {
        let SceneContent { scene, assets, .. } = &self.content;
        let point = Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 0.0);
        let hits = scene.nodes().filter_map(|node| {
            let mut line = std::iter::successors(Some(node), |&node| scene.parent(node).unwrap());
            let shown = line.all(|node| scene.is_visible(node).unwrap());
            let drawable = scene.drawables(node).unwrap().next().unwrap();
            let corner = assets.mesh(drawable.mesh).unwrap().data().positions[2];
            let world = scene.world_transform(node).unwrap();
            let local = world.inverse().transform_point3(point);
            let inside = (0.0..corner.x).contains(&local.x) && (0.0..corner.y).contains(&local.y);
            (shown && inside).then_some((world.translation.z, drawable.material))
        });
        hits.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(BLACK, |(_, material)| {
            encode(assets.material(material).unwrap().base_color.truncate())
        })
    }
}

/// Edits worlds and draws them on every path, and gives `check` the picture that all agree on.
fn explore(plain: bool, check: impl Fn(&World, &Picture)) {
    validated(|device| {
        let mut rigs = rigs(device);
        for seed in 0..3 {
            let mut world = World::new(seed, plain);
            for step in 0..24 {
                (0..world.rng.u8(..5)).for_each(|_| world.edit());
                // Reading back waits, so only frames that are not read overlap the next ones.
                if step % 3 != 2 {
                    // A renderer that sits a frame out must catch up.
                    let drawing = rigs.iter_mut().filter(|_| world.rng.u8(..4) != 0);
                    drawing.for_each(|rig| rig.draw(&mut world.content));
                    continue;
                }
                let pictures = rigs.each_mut().map(|rig| rig.picture(&mut world.content));
                for (picture, path) in pictures.iter().zip(PATHS) {
                    assert!(*picture == pictures[0], "{path:?} differs: seed {seed}, step {step}");
                }
                check(&world, &pictures[0]);
            }
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_path_draws_what_a_naive_painter_does() {
    explore(true, |world, picture| assert_picture(picture, 1, |x, y| world.paint(x, y)));
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_path_agrees_on_textured_masked_and_blended_scenes() {
    explore(false, |_, picture| {
        let covered = picture.rgba8().chunks(4).filter(|pixel| *pixel != BLACK).count();
        assert!(covered > 200, "only {covered} pixels show anything");
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_forced_split_copes_with_fewer_draws_than_participants() {
    validated(|device| {
        for mut rig in rigs(device) {
            let mut content = SceneContent::new();
            assert_rectangles(&rig.picture(&mut content), &[]);
            place(&mut content, rectangle(0..4, 0..4), flat(RED), 0.0);
            assert_rectangles(&rig.picture(&mut content), &[(0..4, 0..4, RED)]);
        }
    });
}
