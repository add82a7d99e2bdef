//! Users' materials with no device.

use fire_backend_mock::{CallKind, MockConfig};
use fire_core::extend::{MaterialShader, ShaderTexture};
use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::device::{WHITE, place, rectangle, texture};
use fire_tests::materials::{Paint, idle, paint};
use fire_tests::rig::*;

fn material_of(rig: &Rig, node: NodeId) -> MaterialId {
    rig.content.scene.drawables(node).unwrap().next().unwrap().material
}

#[test]
fn every_kind_of_material_takes_a_shader_in_every_pass() {
    let mut rig = Rig::empty().offscreen();
    let paint = idle(&mut rig.content);
    let map = TextureBinding::new(rig.content.assets.add_texture(texture(1, &[WHITE])));
    let (mut glass, mut mapped) = (Material::default(), Material::default());
    glass.transmission = 1.0;
    // More than a shader's form has room for.
    use TextureSlot::*;
    for slot in [Normal, Specular, SpecularColor, Clearcoat, SheenColor, Iridescence] {
        mapped.set_texture(slot, Some(map));
    }
    let (mut lines, mut morphed) = (rectangle(0..2, 0..2), rectangle(0..2, 0..2));
    lines.topology = Topology::Lines;
    morphed.morph_targets.push(MorphTarget::default());
    morphed.morph_targets[0].positions = vec![Vec3::X; 4];
    for mut material in [Material::default(), Material::unlit(Vec4::ONE), glass, mapped] {
        for mode in [AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend, AlphaMode::Add] {
            material.alpha_mode = mode;
            for (mesh, opacity) in
                [(rectangle(0..2, 0..2), 0.5), (lines.clone(), 1.0), (morphed.clone(), 1.0)]
            {
                let node = place(&mut rig.content, mesh, material.clone().with_shader(paint), 0.0);
                rig.content
                    .scene
                    .edit_appearance(node, |it| (it.opacity, it.outline) = (opacity, Some(Vec3::X)))
                    .unwrap();
            }
        }
    }
    // It has no UVs, which a shader does not need.
    let mut bare = MeshData::cuboid(Vec3::ONE);
    bare.uv_sets.clear();
    place(&mut rig.content, bare, Material::default().with_shader(paint), 0.0);
    rig.view = View::new(rig.view.camera);
    (rig.view.outputs.ids, rig.view.ground) = (true, Some(Ground::at(-1.0)));
    rig.view.ambient_occlusion = Some(AmbientOcclusion::default());
    for debug_view in [None, Some(DebugView::Roughness), Some(DebugView::Wireframe)] {
        for (samples, sections) in
            [(1, Vec::new()), (4, vec![Section::new(Vec3::Z / 4.0, Vec3::Z)])]
        {
            (rig.view.debug_view, rig.view.samples, rig.view.sections) =
                (debug_view, samples, sections);
            let frame = rig.show();
            let of_objects =
                frame.draws().iter().filter(|it| !it.pipeline.vertex.attributes.is_empty());
            let names: Vec<_> = of_objects.map(|it| it.pipeline.vertex.name).collect();
            assert!(!names.is_empty() && names.iter().all(|it| *it == "paint"), "{names:?}");
        }
    }
}

#[test]
fn shadow_draws_are_not_merged_with_those_of_other_materials() {
    let mut rig = Rig::empty().offscreen();
    let (paint, mesh) = (idle(&mut rig.content), Mesh::new(rectangle(0..2, 0..2)).unwrap());
    let mesh = rig.content.assets.add_mesh(mesh);
    for material in
        [Material::default(), Material::default().with_shader(paint), Material::default()]
    {
        let material = rig.content.assets.add_material(material).unwrap();
        fire_tests::content::place(&mut rig.content, Drawable::new(mesh, material), Vec3::ZERO);
    }
    rig.view = View::new(rig.view.camera);
    rig.view.shadows.iter_mut().for_each(|shadows| shadows.cascades = 1);
    let frame = rig.show();
    let shadows = frame.draws().iter().filter(|it| it.pass == "shadow");
    let mut is_users: Vec<_> = shadows.map(|it| it.pipeline.vertex.name == "paint").collect();
    is_users.sort_unstable();
    assert_eq!(is_users, [false, true]);
}

#[test]
fn bounds_follow_the_greatest_displacement_and_a_new_parameter_makes_nothing() {
    let mut rig = Rig::empty();
    let paint = idle(&mut rig.content);
    let node = place(&mut rig.content, rectangle(30..31, 0..1), Material::unlit(Vec4::ONE), 0.0);
    let id = material_of(&rig, node);
    let visible = |rig: &mut Rig, paint: Paint| {
        rig.content
            .assets
            .replace_material(id, Material::unlit(Vec4::ONE).with_shader(paint))
            .unwrap();
        rig.show_frames(1);
        rig.renderer.report(rig.target).unwrap().visible_objects()
    };
    let seen =
        [5.0, 25.0, 5.0, 25.0].map(|it| visible(&mut rig, Paint { max_displacement: it, ..paint }));
    assert_eq!(seen, [0, 1, 0, 1]);
    let made = |rig: &Rig| {
        [CallKind::CreateBindGroup, CallKind::CreatePipeline].map(|it| rig.probe.count(it))
    };
    let before = made(&rig);
    visible(&mut rig, Paint { max_displacement: 25.0, slope: 1.0, ..paint });
    assert_eq!(made(&rig), before);

    rig.probe.keep_events(false);
    rig.show_frames(8);
    assert_eq!(allocation_counter::measure(|| rig.show_frames(4)).count_total, 0);
}

#[test]
fn a_wrong_shader_is_refused_when_its_material_is_added() {
    let mut content = SceneContent::new();
    let paint = idle(&mut content);
    let texture = content.assets.add_texture(texture(1, &[WHITE]));
    let mut far_sets = Material::default().with_shader(paint);
    for (slot, uv_set) in [(TextureSlot::BaseColor, 1), (TextureSlot::Normal, 2)] {
        let mut binding = TextureBinding::new(texture);
        binding.uv_set = uv_set;
        far_sets.set_texture(slot, Some(binding));
    }
    let with = |shader: MaterialShader| Material::default().with_shader(shader);
    for (name, material) in [
        ("MissingInput", with(paint::FILE.material())),
        ("WrongType", with(paint::FILE.material().parameter("slope", 1))),
        ("WrongType", with(paint::FILE.material().texture("turns", ShaderTexture::data(texture)))),
        ("NoMaterial", with(fire_tests::passes::wild::FILE.material())),
        ("InvalidDisplacement", with(Paint { max_displacement: -1.0, ..paint }.into())),
        ("InvalidDisplacement", with(Paint { max_displacement: f32::NAN, ..paint }.into())),
        ("TooManyUvSets", far_sets),
    ] {
        let Err(AssetError::InvalidShader(error)) = content.assets.add_material(material) else {
            panic!("{name}")
        };
        assert!(format!("{error:?}").starts_with(name), "{name}");
    }
    let pattern = ShaderTexture::color(texture);
    content
        .assets
        .add_material(Material::default().with_shader(Paint { pattern, ..paint }))
        .unwrap();
    assert_eq!(
        content.assets.remove_texture(texture).unwrap_err(),
        AssetError::TextureInUse(texture)
    );
}

#[test]
fn a_device_that_cannot_report_a_loop_refuses_it() {
    let mut rig = Rig::with(MockConfig::minimal(), serial_config());
    let material = Material::unlit(Vec4::ONE).with_shader(idle(&mut rig.content));
    place(&mut rig.content, rectangle(0..1, 0..1), material, 0.0);
    assert_fails!(rig.draw(), Error::Device(DeviceError::Unsupported(_)));
    assert_eq!(rig.probe.count(CallKind::Acquire), 0);
}
