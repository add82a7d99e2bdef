//! Each family of surface shaders.

use super::stage::*;
use fire_core::glam::{Vec3, Vec4, vec3};
use fire_core::*;
use fire_tests::device::pixel_view;
use image::RgbaImage;

golden!(unlit_surfaces: unlit, mipmaps, points_and_lines);
golden!(lit_surfaces: lit_core, lit_alpha, layers, layer_maps, deformation);
golden!(glass: glass_with_msaa, glass_without_msaa);

fn unlit(stage: &mut Stage<'_>) -> RgbaImage {
    stage.view = View::direct(stage.view.camera);
    stage.view.background = Background::srgb8([30, 40, 70]);
    let white = Material::unlit(Vec4::ONE);
    let bar = Material::unlit(stage.pick("base colour", CLAY, Vec4::ONE));
    stage.add(card(5.9, 0.7), bar, vec3(0.0, -1.0, -1.0));
    stage.add(ball(), Material::unlit(TEAL), cell(0));

    let mut colored = ball();
    if stage.has("vertex colours") {
        colored.colors = colored.normals.iter().map(|it| (it * 0.5 + 0.5).extend(1.0)).collect();
    }
    stage.add(colored, white.clone(), cell(1));

    let mut textured = stage.map(white.clone(), TextureSlot::BaseColor, chequer());
    stage.add(card(1.7, 1.7), textured.clone(), cell(2));
    let mut binding = *textured.texture(TextureSlot::BaseColor).unwrap();
    binding.transform.rotation = stage.pick("texture transform", 0.5, 0.0);
    textured.set_texture(TextureSlot::BaseColor, Some(binding));
    stage.add(card(1.7, 1.7), textured, cell(3));

    for (index, mode) in [(4, AlphaMode::Mask), (5, AlphaMode::Blend)] {
        let material = stage.cut(white.clone(), mode);
        stage.add(card(1.7, 1.7), material, cell(index));
    }
    stage.colors()
}

/// Stripes that every level but the first averages away, so the choice of level does not show.
fn mipmaps(stage: &mut Stage<'_>) -> RgbaImage {
    stage.view = View::direct(stage.view.camera);
    let stripes = paint(256, |uv| ((uv.x * 256.0).floor() % 2.0 * uv.extend(1.0)).extend(1.0));
    let mut binding = TextureBinding::new(stage.content.assets.add_texture(stripes));
    binding.sampler = Sampler::new(
        Filter::Linear,
        stage.pick("mipmaps", Some(Filter::Linear), None),
        Wrap::ClampToEdge,
    );
    let mut material = Material::unlit(Vec4::ONE);
    material.set_texture(TextureSlot::BaseColor, Some(binding));
    stage.add(card(2.5, 2.5), material, Vec3::ZERO);
    stage.colors()
}

/// Drivers may rasterise slanted lines and the ends of any line differently, so these are level,
/// run through pixel centres and end outside the picture.
fn points_and_lines(stage: &mut Stage<'_>) -> RgbaImage {
    stage.view = pixel_view(SIZE);
    let glowing = Material::new(CLAY, 0.0, 1.0);
    let mut glowing = stage.map(glowing, TextureSlot::Emissive, chequer());
    glowing.emissive = Vec3::splat(stage.pick("emission without normals", 0.6, 0.0));
    let kinds = [
        (Material::unlit(Vec4::ONE), false),
        (matt(TEAL), false),
        (glowing, false),
        (matt(CLAY), stage.has("lighting by normals")),
    ];
    for (row, (material, has_normals)) in kinds.into_iter().enumerate() {
        let lines = [vec3(-2.0, 0.5, 0.0), vec3(98.0, 0.5, 0.0)];
        let points = (0..48).map(|x| vec3(2.0 * x as f32 + 0.5, (4 + x % 8) as f32 + 0.5, 0.0));
        for (feature, topology, positions) in [
            ("lines", Topology::Lines, lines.into()),
            ("points", Topology::Points, points.collect()),
        ] {
            let mut mesh = MeshData::new(positions, Vec::new());
            mesh.topology = topology;
            mesh.uv_sets = vec![mesh.positions.iter().map(|it| it.truncate() / 96.0).collect()];
            if has_normals {
                let normal = |it: &Vec3| vec3(it.x / 48.0 - 1.0, 0.0, 1.0).normalize();
                mesh.normals = mesh.positions.iter().map(normal).collect();
            }
            if stage.has(feature) {
                stage.add(mesh, material.clone(), Vec3::Y * (3 + 17 * row) as f32);
            }
        }
    }
    stage.colors()
}

/// Puts a ball in each cell, with the texture in its slot unless that feature is left out.
fn mapped_balls(
    stage: &mut Stage<'_>,
    balls: [(&'static str, Material, TextureSlot); 6],
) -> RgbaImage {
    for (index, (feature, mut material, slot)) in balls.into_iter().enumerate() {
        let is_normal = matches!(slot, TextureSlot::Normal | TextureSlot::ClearcoatNormal);
        if stage.has(feature) {
            material = stage.map(material, slot, if is_normal { bumps() } else { chequer() });
        }
        stage.add(ball(), material, cell(index));
    }
    stage.colors()
}

fn edited(mut material: Material, edit: impl FnOnce(&mut Material)) -> Material {
    edit(&mut material);
    material
}

fn lit_core(stage: &mut Stage<'_>) -> RgbaImage {
    use TextureSlot::*;
    stage.without_centroids();
    let glowing = edited(matt(TEAL * 0.2), |it| it.emissive = vec3(0.9, 0.5, 0.1));
    let glossy = edited(matt(TEAL * 0.3), |it| {
        (it.shading, it.glossiness) = (Shading::SpecularGlossiness, 0.7);
    });
    let balls = [
        ("base colour map", matt(Vec4::ONE), BaseColor),
        ("metal and roughness map", Material::new(CLAY, 1.0, 0.8), MetallicRoughness),
        ("normal map", Material::new(TEAL, 0.0, 0.5), Normal),
        ("occlusion map", matt(GREY), Occlusion),
        ("emissive map", glowing, Emissive),
        ("specular and glossiness map", glossy, SpecularGlossiness),
    ];
    mapped_balls(stage, balls)
}

/// Without tone mapping or MSAA, lit surfaces are drawn straight into the output.
fn lit_alpha(stage: &mut Stage<'_>) -> RgbaImage {
    stage.view = View::direct(stage.view.camera);
    stage.view.background = Background::srgb8([30, 40, 70]);
    stage.add(card(6.4, 2.6), matt(CLAY), Vec3::NEG_Z);
    let bumpy = stage.map(matt(Vec4::ONE), TextureSlot::Normal, bumps());
    let coated = edited(matt(TEAL), |it| (it.clearcoat, it.clearcoat_roughness) = (1.0, 0.3));
    for (column, mut material) in [matt(Vec4::ONE), bumpy, coated].into_iter().enumerate() {
        material.double_sided = stage.has("back faces");
        let masked = stage.cut(material.clone(), AlphaMode::Mask);
        stage.add(ball(), masked, cell(column));
        let blended = stage.cut(material, AlphaMode::Blend);
        stage.add(card(1.7, 1.7), blended, cell(3 + column));
    }
    stage.colors()
}

fn layers(stage: &mut Stage<'_>) -> RgbaImage {
    let mut balls = [
        edited(matt(CLAY * 0.3), |it| it.clearcoat_roughness = 0.3),
        edited(matt(TEAL * 0.2), |it| it.sheen_roughness = 0.5),
        Material::new(GREY * 0.5, 1.0, 0.4),
        Material::new(GREY, 1.0, 0.35),
        edited(matt(GREY), |it| it.diffuse_transmission_color = vec3(0.1, 0.9, 0.1)),
        Material::new(TEAL * 0.1, 0.0, 0.4),
    ];
    balls[0].clearcoat = stage.pick("clearcoat", 1.0, 0.0);
    balls[1].sheen_color = stage.pick("sheen", vec3(1.0, 0.4, 0.8), Vec3::ZERO);
    balls[2].iridescence = stage.pick("iridescence", 1.0, 0.0);
    balls[3].anisotropy_strength = stage.pick("anisotropy", 0.9, 0.0);
    balls[4].diffuse_transmission = stage.pick("diffuse transmission", 0.7, 0.0);
    balls[5].ior = stage.pick("ior", 2.6, 1.5);
    balls[5].specular_color = stage.pick("specular colour", vec3(1.0, 0.3, 0.1), Vec3::ONE);
    for (index, material) in balls.into_iter().enumerate() {
        stage.add(ball(), material, cell(index));
    }
    stage.colors()
}

/// The top row has one extension texture each, and the bottom row more than four.
fn layer_maps(stage: &mut Stage<'_>) -> RgbaImage {
    use TextureSlot::*;
    stage.without_centroids();
    let coated = edited(matt(CLAY * 0.1), |it| (it.clearcoat, it.clearcoat_roughness) = (1.0, 0.3));
    let cloth =
        edited(matt(TEAL * 0.2), |it| (it.sheen_color, it.sheen_roughness) = (Vec3::ONE, 0.7));
    let film = edited(Material::new(GREY * 0.5, 1.0, 0.4), |it| it.iridescence = 1.0);
    let brushed = edited(Material::new(GREY, 1.0, 0.35), |it| it.anisotropy_strength = 0.9);
    let leaf = edited(matt(GREY), |it| it.diffuse_transmission = 0.8);
    let balls = [
        ("clearcoat normal map", coated, ClearcoatNormal),
        ("sheen map", cloth, SheenColor),
        ("iridescence map", film.clone(), Iridescence),
        ("film thickness map", stage.with_many_maps(film), IridescenceThickness),
        ("anisotropy map", stage.with_many_maps(brushed), Anisotropy),
        ("diffuse transmission map", stage.with_many_maps(leaf), DiffuseTransmissionColor),
    ];
    mapped_balls(stage, balls)
}

/// One column for each vertex shader that deforms.
fn deformation(stage: &mut Stage<'_>) -> RgbaImage {
    stage.without_centroids();
    let unlit = stage.map(Material::unlit(Vec4::ONE), TextureSlot::BaseColor, chequer());
    let bumpy = stage.map(matt(CLAY), TextureSlot::Normal, bumps());
    let wide = stage.with_many_maps(matt(TEAL));
    stage.view.camera = camera(Vec3::Z * 5.5, Vec3::ZERO);
    for (x, material) in [(-1.6, unlit), (-0.15, bumpy), (1.3, wide)] {
        stage.add_deformed(material, Vec3::X * x);
    }
    stage.colors()
}

fn glass_with_msaa(stage: &mut Stage<'_>) -> RgbaImage {
    stage.view.samples = stage.pick("MSAA", 4, 1);
    glass_scene(stage)
}

fn glass_without_msaa(stage: &mut Stage<'_>) -> RgbaImage {
    stage.view.samples = 1;
    glass_scene(stage)
}

fn glass_scene(stage: &mut Stage<'_>) -> RgbaImage {
    let wall = stage.map(Material::unlit(GREY), TextureSlot::BaseColor, chequer());
    stage.add(card(7.0, 5.0), wall, Vec3::Z * -2.0);
    // It hides part of the blended strip behind it, which takes the backdrop's own depth.
    stage.add(card(0.5, 4.0), Material::unlit(TEAL), Vec3::Z * -1.1);
    let blended = |color| edited(Material::unlit(color), |it| it.alpha_mode = AlphaMode::Blend);
    if stage.has("blending behind glass") {
        // Smaller than the pane, so that it is seen only through it.
        stage.add(card(1.5, 1.0), blended(Vec4::new(1.0, 0.1, 0.0, 0.7)), vec3(0.0, 1.2, -1.3));
    }
    if stage.has("blending before glass") {
        stage.add(card(4.6, 0.25), blended(Vec4::new(1.0, 0.9, 0.0, 0.5)), vec3(0.0, -1.3, 1.2));
    }

    let mut clear = Material::new(Vec4::ONE, 0.0, 0.1);
    clear.transmission = stage.pick("transmission", 1.0, 0.0);
    let mut solid = clear.clone();
    solid.thickness = stage.pick("refraction", 1.2, 0.0);
    let [mut frosted, mut tinted, mut prism] = [clear.clone(), solid.clone(), solid.clone()];
    frosted.roughness = stage.pick("blur", 0.7, 0.1);
    tinted.attenuation_color = stage.pick("attenuation", vec3(0.2, 0.8, 0.3), Vec3::ONE);
    tinted.attenuation_distance = 1.0;
    prism.dispersion = stage.pick("dispersion", 12.0, 0.0);
    let mut wide = stage.with_many_maps(clear.clone());
    if stage.has("transmission map") {
        wide = stage.map(wide, TextureSlot::Transmission, chequer());
    }
    stage.add(card(1.7, 1.7), clear, cell(1));
    for (index, material) in [(0, solid), (2, frosted), (3, tinted), (4, prism), (5, wide)] {
        stage.add(ball(), material, cell(index));
    }
    stage.colors()
}
