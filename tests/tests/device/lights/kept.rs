//! Shadow maps that are kept give the bytes of fresh ones.

use super::*;
use fire_core::glam::Affine3A;

/// Pillars on a floor far from the origin, under a sun, a lamp and a spot light.
struct Yard {
    content: SceneContent,
    pillars: Vec<NodeId>,
    lamp: NodeId,
    joint: NodeId,
    screen: (NodeId, TextureId),
}

const MIDDLE: Vec3 = Vec3::new(5000.0, 0.0, -3000.0);

fn holes(first: u8) -> Texture {
    texture(2, &[first, 255 - first, 255 - first, first].map(|alpha| [255, 255, 255, alpha]))
}

impl Yard {
    fn new() -> Self {
        let mut content = SceneContent::new();
        let add = |content: &mut SceneContent, mesh, material, at: Vec3| {
            let node = place(content, mesh, material, 0.0);
            content.scene.set_translation(node, MIDDLE + at).unwrap();
            node
        };
        // It receives shadows outside the bounds that the maps are fitted to.
        let floor = MeshData::cuboid(Vec3::new(400.0, 0.2, 400.0));
        let floor = add(&mut content, floor, chalk(), Vec3::Y * -0.1);
        let unbounded =
            |it: &mut Appearance| (it.counts_in_bounds, it.casts_shadow) = (false, false);
        content.scene.edit_appearance(floor, unbounded).unwrap();

        let (mut material, binding) = (chalk(), unfiltered(&mut content, holes(0)));
        material.set_texture(TextureSlot::BaseColor, Some(binding));
        (material.alpha_mode, material.double_sided) = (AlphaMode::Mask, true);
        let screen = panel(Vec2::ZERO, Vec2::splat(4.0));
        let screen = add(&mut content, screen, material, Vec3::new(-3.0, 0.0, -5.0));

        let mut limb = MeshData::cuboid(Vec3::new(2.0, 0.5, 2.0));
        let count = limb.positions.len();
        limb.joint_sets
            .push(JointSet { joints: vec![[0; 4]; count], weights: vec![Vec4::X; count] });
        let limb = add(&mut content, limb, chalk(), Vec3::ZERO);
        let joint = Transform::from_translation(MIDDLE + Vec3::new(2.0, 2.0, -4.0));
        let joint = content.scene.add_node(None, joint).unwrap();
        let skin = Skin::new(vec![joint], vec![Affine3A::IDENTITY]).unwrap();
        content.scene.set_skin(limb, Some(skin)).unwrap();

        let pillar = |i: u32| {
            let at = Vec3::new((i % 8) as f32 * 5.0 - 17.5, 1.5, (i / 8) as f32 * -6.0 - 2.0);
            add(&mut content, MeshData::cuboid(Vec3::new(1.0, 3.0, 0.5)), chalk(), at)
        };
        let pillars = (0..192).map(pillar).collect();
        let mut lights = [Light::new(LightKind::Point, 30.0), spot(0.5, 0.8, 60.0)];
        lights.iter_mut().for_each(|light| light.range = Some(15.0));
        let lamp = add_light(&mut content, lights[0], MIDDLE + Vec3::new(0.0, 4.0, -4.0), Vec3::X);
        add_light(&mut content, lights[1], MIDDLE + Vec3::new(6.0, 6.0, 0.0), Vec3::NEG_ONE);
        Self { content, pillars, lamp, joint, screen: (screen, binding.texture) }
    }

    /// Makes one of the changes that a map depends on.
    fn change(&mut self, number: u32, view: &mut View) {
        let SceneContent { scene, assets, .. } = &mut self.content;
        let (near, far, screen) = (self.pillars[4], self.pillars[180], self.screen.0);
        match number {
            0 => scene.set_translation(near, MIDDLE + Vec3::new(1.0, 1.5, -1.0)).unwrap(),
            1 => scene.set_translation(far, MIDDLE + Vec3::new(-1.0, 1.5, -2.0)).unwrap(),
            2 => scene.set_translation(far, MIDDLE + Vec3::new(0.0, 1.5, -130.0)).unwrap(),
            3 => scene.set_visible(near, false).unwrap(),
            4 => _ = assets.replace_texture(self.screen.1, holes(255)).unwrap(),
            5 => scene.set_rotation(self.joint, Quat::from_rotation_z(1.0)).unwrap(),
            6 => scene.set_translation(self.lamp, MIDDLE + Vec3::new(1.0, 4.0, -6.0)).unwrap(),
            7 => scene.remove_node(self.pillars[11]).unwrap(),
            8 => scene.edit_appearance(self.pillars[3], |it| it.casts_shadow = false).unwrap(),
            9 => view.sections.push(Section::new(MIDDLE + Vec3::Y * 2.0, Vec3::Y)),
            10 => view.sections.clear(),
            11 => view.sun = Some(Sun::new(Vec3::new(-3.0, 1.0, 0.5), 2.0)),
            12 => {
                scene.edit_appearance(screen, |it| it.billboard = Some(Billboard::Upright)).unwrap()
            }
            _ => scene.remove_node(screen).unwrap(),
        }
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn kept_maps_give_the_bytes_of_fresh_ones_through_a_long_sequence() {
    compare_with_fresh_maps(When::Never);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn kept_maps_give_the_bytes_of_fresh_ones_on_the_compute_path() {
    compare_with_fresh_maps(When::Always);
}

fn compare_with_fresh_maps(compute_path: When) {
    validated(|device| {
        let mut rigs = [RendererConfig::default().kept_shadow_bytes, 0].map(|budget| {
            let mut config = RendererConfig::default();
            (config.kept_shadow_bytes, config.compute_path) = (budget, compute_path);
            let mut rig = Rig::new(device, config);
            rig.renderer.resize(rig.target, Extent::new(128, 72)).unwrap();
            rig
        });
        let (mut yard, mut view) = (Yard::new(), View::new(rigs[0].view.camera));
        view.sun = Some(Sun::new(Vec3::new(2.0, 1.0, 1.0), 2.0));
        (view.shadows.as_mut().unwrap().resolution, view.light_exposure) = (512, Some(1.0));
        let (mut drawn, mut kept) = (0, 0);
        for frame in 0..76_u32 {
            let eye = MIDDLE + Vec3::new(0.013 * frame as f32, 5.0, 6.0);
            let ahead =
                Quat::from_rotation_y(0.01 * frame as f32 - 0.3) * Vec3::new(0.0, -0.4, -1.0);
            let lens = Projection::perspective(0.9, 0.1);
            view.camera = Camera::look_at(eye, eye + ahead, Vec3::Y, lens).unwrap();
            if frame % 5 == 4 && frame < 70 {
                yard.change(frame / 5, &mut view);
            }
            rigs.iter_mut().for_each(|rig| rig.view = view.clone());
            if frame % 7 == 4 {
                rigs[0].abandon_frame(&mut yard.content, frame as usize % STEPS_BEFORE_PRESENTING);
            }
            let [ours, fresh] = rigs.each_mut().map(|rig| rig.picture(&mut yard.content));
            assert!(ours.rgba8() == fresh.rgba8(), "frame {frame}");
            let [ours, fresh] = rigs.each_ref().map(|rig| rig.renderer.report(rig.target).unwrap());
            assert_eq!(fresh.shadow_maps_kept(), 0);
            assert_eq!(
                ours.shadow_maps_drawn() + ours.shadow_maps_kept(),
                fresh.shadow_maps_drawn()
            );
            (drawn, kept) = (drawn + ours.shadow_maps_drawn(), kept + ours.shadow_maps_kept());
        }
        assert!(kept > drawn / 2, "{drawn} drawn, {kept} kept");
    });
}
