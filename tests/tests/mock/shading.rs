//! Which passes and shaders a look costs, and how long an environment stays on the device.

use fire_backend_mock::{Call, CallKind, Fault, MockConfig, SubmissionRecord};
use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::content::{checker, place, triangle};
use fire_tests::rig::{Rig, SIZE, both_devices, serial_config};

fn add(rig: &mut Rig, edit: impl FnOnce(&mut Material)) -> (NodeId, MaterialId) {
    let mut material = Material::new(Vec4::ONE, 0.0, 0.5);
    edit(&mut material);
    let assets = &mut rig.content.assets;
    let (mesh, material) = (assets.add_mesh(triangle()), assets.add_material(material).unwrap());
    (place(&mut rig.content, Drawable::new(mesh, material), Vec3::ZERO), material)
}

/// A scene and a view that need every pass of shading.
fn everything(device: MockConfig, samples: u32) -> Rig {
    let mut rig = Rig::with(device, serial_config());
    add(&mut rig, |it| it.alpha_mode = AlphaMode::Blend);
    add(&mut rig, |it| it.transmission = 1.0);
    add(&mut rig, |_| {});
    (rig.view.tone_mapping, rig.view.samples) = (ToneMapping::Neutral, samples);
    rig.view.background = Background::Environment;
    rig.view.environment = Environment::from_texels(2, 1, &[Vec3::ONE; 2]).unwrap();
    rig
}

fn passes(frame: &SubmissionRecord) -> Vec<&'static str> {
    frame.passes().map(|pass| pass.label).collect()
}

fn shaders(frame: &SubmissionRecord) -> Vec<(&'static str, &'static str)> {
    frame.draws().iter().map(|draw| (draw.pass, draw.pipeline.fragment.unwrap().name)).collect()
}

fn environment_images(rig: &Rig) -> usize {
    let labels = rig.probe.live_objects().into_iter().map(|object| object.label);
    labels.filter(|label| ["environment", "panorama"].contains(label)).count()
}

#[test]
fn a_direct_view_is_one_pass_and_unlit_materials_need_no_environment() {
    let mut rig = Rig::empty();
    add(&mut rig, |it| it.shading = Shading::Unlit);
    assert_eq!(passes(&rig.show()), ["forward"]);
    assert_eq!((environment_images(&rig), rig.probe.count(CallKind::CreatePipeline)), (0, 1));
    add(&mut rig, |_| {});
    assert_eq!(
        shaders(&rig.show()),
        [("forward", "unlit.fragment.uncolored"), ("forward", "lit.fragment.plain")]
    );
    // The studio comes filtered.
    assert_eq!((environment_images(&rig), rig.probe.count(CallKind::CreatePipeline)), (1, 2));
}

#[test]
fn the_default_look_is_multisampled_hdr_and_then_tone_mapped() {
    let mut rig = Rig::triangle();
    rig.view = View::new(rig.view.camera);
    let frame = rig.show();
    assert_eq!(passes(&frame), ["forward", "tone_map"]);
    let formats = &frame.passes().next().unwrap().formats;
    assert_eq!((formats.colors(), formats.samples()), (&[backend::Format::Rgba16Float][..], 4));
}

#[test]
fn a_sample_count_that_the_device_lacks_becomes_the_next_lower() {
    let mut rig = Rig::triangle_on(MockConfig::minimal());
    for (wanted, used) in [(2, 1), (4, 4), (64, 4)] {
        rig.view.samples = wanted;
        assert_eq!(rig.show().passes().next().unwrap().formats.samples(), used);
    }
}

#[test]
fn each_layer_is_found_and_then_drawn_over_a_backdrop_of_those_behind() {
    for samples in [1, 4] {
        let mut rig = everything(MockConfig::default(), samples);
        rig.view.transparent_layers = 2;
        let mut found = passes(&rig.show());
        found.dedup();
        let layer = "peel backdrop transparent";
        assert_eq!(
            found.join(" "),
            format!("sky forward count_layers peel backdrop merge {layer} {layer} tone_map")
        );
    }
}

#[test]
fn glass_out_of_sight_costs_no_pass_and_creates_nothing_when_it_appears() {
    let mut rig = Rig::empty();
    rig.view.samples = 4;
    let (glass, _) = add(&mut rig, |it| it.transmission = 1.0);
    let (blended, _) = add(&mut rig, |it| it.alpha_mode = AlphaMode::Blend);
    for node in [glass, blended] {
        rig.content.scene.set_translation(node, Vec3::Z * 100.0).unwrap();
    }
    rig.show_frames(2);
    assert_eq!(passes(&rig.show()), ["forward", "tone_map"]);
    rig.probe.clear();
    rig.content.scene.set_translation(glass, Vec3::ZERO).unwrap();
    assert!(shaders(&rig.show()).contains(&("transparent", "lit.fragment.glass")));
    let created = [CallKind::CreatePipeline, CallKind::CreateImage].map(|it| rig.probe.count(it));
    assert_eq!(created, [0, 0]);
}

#[test]
fn a_material_gets_the_least_shader_that_holds_it_and_moves_as_it_changes() {
    use TextureSlot::*;
    let mut rig = Rig::empty();
    let texture = TextureBinding::new(rig.content.assets.add_texture(checker(2)));
    let (_, id) = add(&mut rig, |_| {});
    let five = [Specular, Clearcoat, SheenColor, Iridescence, Anisotropy];
    type Edit = fn(&mut Material);
    let cases: [(&str, &[TextureSlot], Edit); 9] = [
        ("unlit.fragment.uncolored", &[BaseColor], |it| it.shading = Shading::Unlit),
        ("lit.fragment.plain", &[BaseColor], |it| (it.ior, it.specular) = (2.0, 0.5)),
        ("lit.fragment.plainmask", &[], |it| it.alpha_mode = AlphaMode::Mask),
        ("lit.fragment.core", &[Normal], |_| {}),
        ("lit.fragment.layered", &[], |it| it.clearcoat = 1.0),
        ("lit.fragment.layered", &five[..4], |_| {}),
        ("lit.fragment.layeredall", &five, |_| {}),
        ("lit.fragment.glass", &[], |it| it.transmission = 0.1),
        ("lit.fragment.plain", &[], |_| {}),
    ];
    for (shader, slots, edit) in cases {
        let mut material = Material::default();
        slots.iter().for_each(|&slot| material.set_texture(slot, Some(texture)));
        edit(&mut material);
        rig.content.assets.replace_material(id, material).unwrap();
        let drawn = shaders(&rig.show());
        assert_eq!(
            drawn.iter().find(|(pass, _)| ["forward", "transparent"].contains(pass)).unwrap().1,
            shader
        );
    }
}

#[test]
fn a_material_with_more_textures_than_the_device_can_read_is_drawn_with_fewer() {
    use TextureSlot::*;
    let mut rig = Rig::with(MockConfig::minimal(), serial_config());
    let texture = Some(TextureBinding::new(rig.content.assets.add_texture(checker(2))));
    let slots = [Specular, Clearcoat, SheenColor, Iridescence, Anisotropy];
    add(&mut rig, |it| slots.into_iter().for_each(|slot| it.set_texture(slot, texture)));
    for debug_view in [None, Some(DebugView::Normals)] {
        rig.view.debug_view = debug_view;
        let material = rig.show().draws()[0].groups[2].clone().unwrap();
        let is_texture =
            |binding: &&backend::Binding| matches!(binding, backend::Binding::Texture(_));
        assert_eq!(material.bindings.iter().filter(is_texture).count(), 5 + 4);
    }
}

#[test]
fn an_environment_is_filtered_once_for_all_targets_and_freed_when_dropped() {
    let mut rig = everything(MockConfig::default(), 4);
    rig.show();
    rig.target = rig.renderer.create_offscreen_target(SIZE).unwrap();
    rig.show_frames(3);
    let filtered = |frame: &&std::sync::Arc<SubmissionRecord>| passes(frame).contains(&"prefilter");
    assert_eq!(rig.probe.submissions().iter().filter(filtered).count(), 1);
    assert_ne!(environment_images(&rig), 0);
    rig.view.environment = Environment::uniform(Vec3::ONE);
    rig.renderer.wait_idle().unwrap();
    assert_eq!(environment_images(&rig), 0);
    rig.show_frames(3);
}

#[test]
fn a_steady_shaded_frame_allocates_and_creates_nothing() {
    for (device, samples) in both_devices().into_iter().zip([1, 4]) {
        let mut rig = everything(device, samples);
        rig.probe.keep_events(false);
        rig.show_frames(8);
        rig.probe.clear();
        assert_eq!(allocation_counter::measure(|| rig.show_frames(4)).count_total, 0);
        let kinds = [CallKind::CreateBindGroup, CallKind::CreateImage, CallKind::CreateBuffer];
        assert_eq!(kinds.map(|kind| rig.probe.count(kind)), [0; 3]);
        rig.resize(33, 1);
        rig.show_frames(3);
    }
}

#[test]
fn running_out_of_memory_at_any_call_of_a_first_shaded_frame_loses_nothing() {
    let undisturbed = passes(&everything(MockConfig::default(), 4).offscreen().show());
    for nth in 0.. {
        let mut rig = everything(MockConfig::default(), 4).offscreen();
        rig.probe.fail_any(nth, Fault::OutOfMemory);
        let first = rig.draw();
        if rig.probe.pending_faults() > 0 {
            assert!(nth > 50);
            return rig.probe.cancel_faults();
        }
        assert_fails!(first, Error::Device(DeviceError::OutOfMemory));
        assert_eq!(passes(&rig.show()), undisturbed);
    }
}

#[test]
fn a_view_out_of_range_is_refused_by_name() {
    type Edit = fn(&mut View);
    let cases: [(&str, Edit); 6] = [
        ("exposure", |it| it.exposure = f32::NAN),
        ("exposure", |it| it.exposure = -1.0),
        ("environment_intensity", |it| it.environment_intensity = f32::INFINITY),
        ("environment_rotation", |it| it.environment_rotation = f32::NAN),
        ("samples", |it| it.samples = 3),
        ("samples", |it| it.samples = 0),
    ];
    for (field, edit) in cases {
        let mut rig = Rig::triangle();
        edit(&mut rig.view);
        assert_fails!(rig.draw(), Error::InvalidInput(InputError::InvalidView(it)) if it == field);
    }
}

#[test]
fn smooth_samplers_are_anisotropic_and_less_so_on_a_cpu() {
    use backend::DeviceKind::{Discrete, Software};
    let (linear, nearest) = (Filter::Linear, Filter::Nearest);
    for (kind, magnify, expected) in [
        (Discrete, linear, (16, linear)),
        (Software, linear, (4, linear)),
        (Discrete, nearest, (1, nearest)),
    ] {
        let mut device = MockConfig::default();
        (device.info.kind, device.info.max_anisotropy) = (kind, 16);
        let mut rig = Rig::with(device, serial_config());
        let mut binding = TextureBinding::new(rig.content.assets.add_texture(checker(2)));
        (binding.sampler.magnify, binding.sampler.minify) = (magnify, nearest);
        add(&mut rig, |it| it.set_texture(TextureSlot::BaseColor, Some(binding)));
        rig.prepare().unwrap();
        let created = rig.probe.events_of(CallKind::CreateSampler);
        let Call::CreateSampler(desc) = &created[0].call else { unreachable!() };
        assert_eq!((desc.anisotropy, desc.sampler.minify), expected);
    }
}

#[test]
fn a_debug_view_gives_its_images_back_when_it_is_turned_off() {
    let mut rig = Rig::triangle().offscreen();
    let mut held_with = |debug_view| {
        rig.view.debug_view = debug_view;
        rig.show_frames(4);
        rig.renderer.wait_idle().unwrap();
        rig.probe.live_bytes()
    };
    let [before, during, after] = [None, Some(DebugView::Wireframe), None].map(&mut held_with);
    assert!(during > before);
    assert_eq!(after, before);
}

#[test]
fn a_device_with_too_few_storage_buffers_is_unsupported() {
    let mut device = MockConfig::minimal();
    device.info.max_shader_storage_buffers = 4;
    let mut rig = Rig::with(device, serial_config());
    add(&mut rig, |_| {});
    assert_fails!(rig.draw(), Error::Device(DeviceError::Unsupported(_)));
}
