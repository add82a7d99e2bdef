//! What follows shading, or takes its place.

use super::stage::*;
use fire_core::glam::{Vec2, Vec3, Vec4, vec2, vec3};
use fire_core::*;
use image::RgbaImage;

golden!(post_processing: bloom, tone_none, tone_neutral, tone_agx, tone_aces, transparent);
golden!(overlays: overlay, overlay_transparent, target_texture);
golden!(debug_views: debug_normals, debug_base_color, debug_roughness, wireframe);
golden!(outputs: output_depth, output_normals, output_ids, output_linear_color);

fn lamp(color: Vec3, strength: f32) -> Material {
    let mut material = matt(Vec4::W);
    (material.emissive, material.emissive_strength) = (color, strength);
    material
}

fn bloom(stage: &mut Stage<'_>) -> RgbaImage {
    stage.add(MeshData::sphere(0.4, 16), lamp(vec3(1.0, 0.4, 0.1), 12.0), vec3(-1.5, 0.8, 0.0));
    stage.add(card(0.2, 1.8), lamp(vec3(0.1, 0.4, 1.0), 20.0), vec3(2.1, -0.6, 0.0));
    stage.add(ball(), lamp(Vec3::Y, 0.8), vec3(0.0, -0.8, 0.0));
    let mut bloom = Bloom::default();
    (bloom.strength, bloom.threshold) = (0.5, stage.pick("threshold", 1.0, 0.0));
    stage.view.bloom = stage.has("bloom").then_some(bloom);
    stage.colors()
}

/// Ramps of six colours, from nearly black to far above white.
fn tone_curve(stage: &mut Stage<'_>, curve: ToneMapping, other: ToneMapping) -> RgbaImage {
    stage.view.tone_mapping = stage.pick("the curve", curve, other);
    stage.view.exposure = stage.pick("exposure", 2.0, 1.0);
    (stage.view.sun, stage.view.environment_intensity) = (None, 0.0);
    let ramp = paint(64, |uv| Vec3::splat(0.02 + 0.98 * uv.x * uv.x).extend(1.0));
    let colors = [Vec3::ONE, Vec3::X, Vec3::Y, Vec3::Z, vec3(1.0, 0.4, 0.1), vec3(0.1, 0.6, 1.0)];
    for (row, color) in colors.into_iter().enumerate() {
        let material = stage.map(lamp(color, 4.0), TextureSlot::Emissive, ramp.clone());
        // Wider than the picture, which hides the seam where the ramp wraps.
        stage.add(card(6.2, 0.6), material, Vec3::Y * (1.75 - 0.7 * row as f32));
    }
    stage.colors()
}

fn tone_none(stage: &mut Stage<'_>) -> RgbaImage {
    tone_curve(stage, ToneMapping::None, ToneMapping::Neutral)
}

fn tone_neutral(stage: &mut Stage<'_>) -> RgbaImage {
    tone_curve(stage, ToneMapping::Neutral, ToneMapping::None)
}

fn tone_agx(stage: &mut Stage<'_>) -> RgbaImage {
    tone_curve(stage, ToneMapping::Agx, ToneMapping::None)
}

fn tone_aces(stage: &mut Stage<'_>) -> RgbaImage {
    tone_curve(stage, ToneMapping::Aces, ToneMapping::None)
}

fn clear_background(stage: &mut Stage<'_>) {
    if stage.has("transparency") {
        stage.view.background = Background::Transparent;
    }
}

/// Everything that gives a partial alpha: edges, blending, glass and the ground's shadow.
fn transparent(stage: &mut Stage<'_>) -> RgbaImage {
    clear_background(stage);
    stage.look_down();
    let mut shadows = Shadows::default();
    shadows.resolution = 256;
    stage.view.shadows = Some(shadows);
    stage.view.ground = stage.has("ground").then_some(Ground::at(0.0));
    stage.add(ball(), matt(CLAY), vec3(-1.8, 0.88, 0.0));
    let blended = stage.cut(matt(TEAL), AlphaMode::Blend);
    stage.add(card(1.6, 2.0), blended, Vec3::Y);
    let mut glass = Material::new(Vec4::new(0.6, 1.0, 0.6, 1.0), 0.0, 0.2);
    glass.transmission = stage.pick("transmission", 1.0, 0.0);
    stage.add(ball(), glass, vec3(1.8, 0.88, 0.0));
    stage.colors()
}

/// A square of 14 points, with a premultiplied colour.
fn square(corner: Vec2, color: [u8; 4]) -> [OverlayVertex; 4] {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    corners.map(|uv| OverlayVertex::new(corner + uv * 14.0, uv, color))
}

const SQUARE: [u32; 6] = [0, 1, 2, 0, 2, 3];

fn overlay(stage: &mut Stage<'_>) -> RgbaImage {
    stage.add(MeshData::sphere(1.6, 24), matt(CLAY), Vec3::ZERO);
    let texture = stage.has("texture").then(|| OverlayTexture::new(chequer(), BILINEAR));
    let clip = stage.has("clipping").then_some([vec2(0.0, 23.0), vec2(40.0, 30.0)]);
    let panel = stage.pick("alpha", [0, 60, 128, 128], [0, 120, 255, 255]);
    let mut gradient = square(vec2(30.0, 3.0), [255; 4]);
    (gradient[0].color, gradient[2].color) = ([255, 0, 0, 255], [0; 4]);
    if stage.has("overlay") {
        let overlay = &mut stage.view.overlay;
        overlay.pixels_per_point = 2.0;
        overlay.add_triangles(square(vec2(3.0, 3.0), [255; 4]), &SQUARE, texture.as_ref(), None);
        overlay.add_triangles(square(vec2(8.0, 13.0), panel), &SQUARE, None, None);
        overlay.add_triangles(gradient, &SQUARE, None, None);
        overlay.add_triangles(square(vec2(30.0, 20.0), [0, 200, 0, 255]), &SQUARE, None, clip);
    }
    stage.colors()
}

fn overlay_transparent(stage: &mut Stage<'_>) -> RgbaImage {
    clear_background(stage);
    overlay(stage)
}

/// Another target's picture, on a surface and in the overlay.
fn target_texture(stage: &mut Stage<'_>) -> RgbaImage {
    let source = stage.rig.renderer.create_offscreen_target(Extent::new(24, 24)).unwrap();
    let shown = stage.rig.renderer.target_texture(source).unwrap();
    stage.add(MeshData::sphere(1.3, 24), matt(CLAY), vec3(-0.6, 0.6, 0.0));
    stage.add(MeshData::cuboid(Vec3::splat(1.3)), matt(TEAL), vec3(1.0, -1.0, 0.0));
    let mut view = stage.view.clone();
    view.background = Background::srgb8([220, 210, 150]);
    let draws = stage.rig.arena.freeze(&mut stage.content);
    stage.rig.renderer.draw_frame(source, &draws, &view).unwrap();

    stage.content = SceneContent::new();
    let mut screen = Material::unlit(Vec4::ONE);
    if stage.has("the material's texture") {
        screen = stage.map(screen, TextureSlot::BaseColor, shown.clone());
    }
    stage.add(card(3.2, 3.2), screen, Vec3::X);
    let inset = stage.has("the overlay's texture").then(|| OverlayTexture::new(shown, BILINEAR));
    stage.view.overlay.pixels_per_point = 2.0;
    stage.view.overlay.add_triangles(square(Vec2::ONE, [255; 4]), &SQUARE, inset.as_ref(), None);
    let picture = stage.colors();
    stage.rig.renderer.destroy_target(source).unwrap();
    picture
}

/// One object for each shader of the debug views and of the outputs, with ids from 1.
fn specimens(stage: &mut Stage<'_>) {
    let bumpy = stage.map(matt(CLAY), TextureSlot::Normal, bumps());
    let bumpy = stage.map(bumpy, TextureSlot::MetallicRoughness, chequer());
    let wide = stage.with_many_maps(Material::new(TEAL, 0.0, 0.3));
    let masked = stage.cut(matt(Vec4::ONE), AlphaMode::Mask);
    let blended = stage.cut(Material::new(Vec4::ONE, 0.0, 0.5), AlphaMode::Blend);
    let nodes = [
        stage.add(ball(), bumpy, cell(0)),
        stage.add(ball(), wide, cell(1)),
        stage.add(MeshData::cuboid(Vec3::splat(1.2)), Material::unlit(GREY), cell(2)),
        stage.add(card(1.7, 1.7), masked, cell(3)),
        stage.add_deformed(Material::new(CLAY, 0.0, 0.4), cell(4) + Vec3::Z * 0.5),
        stage.add(card(1.7, 1.7), blended, cell(5)),
    ];
    for (id, node) in (1..).zip(nodes) {
        stage.content.scene.set_output_id(node, Some(id)).unwrap();
    }
}

fn debug(stage: &mut Stage<'_>, shown: DebugView, samples: u32) -> RgbaImage {
    specimens(stage);
    (stage.view.debug_view, stage.view.samples) = (stage.has("the view").then_some(shown), samples);
    stage.colors()
}

fn debug_normals(stage: &mut Stage<'_>) -> RgbaImage {
    debug(stage, DebugView::Normals, 1)
}

fn debug_base_color(stage: &mut Stage<'_>) -> RgbaImage {
    debug(stage, DebugView::BaseColor, 4)
}

fn debug_roughness(stage: &mut Stage<'_>) -> RgbaImage {
    debug(stage, DebugView::Roughness, 1)
}

fn wireframe(stage: &mut Stage<'_>) -> RgbaImage {
    stage.view.camera = camera(vec3(0.7, 1.1, 4.2), Vec3::ZERO);
    stage.view.debug_view = stage.has("the view").then_some(DebugView::Wireframe);
    stage.add(MeshData::cuboid(Vec3::splat(1.2)), matt(CLAY), Vec3::X * -0.9);
    stage.add_deformed(matt(TEAL), Vec3::X * 0.6);
    stage.colors()
}

/// The specimens' frame with every output.
fn with_outputs(stage: &mut Stage<'_>) -> Picture {
    specimens(stage);
    let Outputs { depth, normals, ids, linear_color, .. } = &mut stage.view.outputs;
    [*depth, *normals, *ids, *linear_color] = [true; 4];
    stage.frame()
}

fn false_color<T: Copy>(values: Option<&[T]>, color: impl Fn(T) -> Vec3) -> RgbaImage {
    let pixels = values.unwrap().iter().flat_map(|&it| bytes(color(it).extend(1.0)));
    RgbaImage::from_raw(SIZE.width, SIZE.height, pixels.collect()).unwrap()
}

/// Red spans all depths, and green only those of the specimens.
fn output_depth(stage: &mut Stage<'_>) -> RgbaImage {
    false_color(with_outputs(stage).depth(), |it| vec3(it / 8.0, (it - 5.8) / 1.4, 0.0))
}

fn output_normals(stage: &mut Stage<'_>) -> RgbaImage {
    false_color(with_outputs(stage).normals(), |it| it * 0.5 + 0.5)
}

fn output_ids(stage: &mut Stage<'_>) -> RgbaImage {
    false_color(with_outputs(stage).ids(), |id| {
        assert!(id <= 6, "no node has the id {id}");
        Vec3::from([1, 2, 4].map(|bit| f32::from(id & bit != 0)))
    })
}

/// Exposed far above white, which this output must keep.
fn output_linear_color(stage: &mut Stage<'_>) -> RgbaImage {
    stage.without_centroids();
    stage.view.exposure = stage.pick("exposure", 4.0, 1.0);
    false_color(with_outputs(stage).linear_color(), |it| it.truncate() / 5.0)
}
