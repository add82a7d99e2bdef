//! A material's factors and textures, as the inspector lists them.

use super::thumbnails::Thumbnails;
use super::widgets::{checkerboard, fact, number};
use egui::{Color32, Rect, RichText, Sense, TextureId, Ui, Vec2, pos2, vec2};
use fire_core::glam::Vec3;
use fire_core::{AlphaMode, Material, MaterialId, RenderAssets, Shading, Texture};

/// The sides of a texture in the list and under the pointer, in points.
const THUMBNAIL: f32 = 44.0;
const PREVIEW: f32 = 384.0;

pub fn show(ui: &mut Ui, assets: &RenderAssets, id: MaterialId, thumbnails: &mut Thumbnails) {
    let Ok(material) = assets.material(id) else { return };
    factors(ui, material);
    for (slot, binding) in material.textures() {
        let Ok(texture) = assets.texture(binding.texture) else { continue };
        let line = ui.horizontal(|ui| {
            // Only what is in sight goes to the device.
            let place = Rect::from_min_size(ui.cursor().min, Vec2::splat(THUMBNAIL));
            let shown =
                ui.is_rect_visible(place).then(|| thumbnails.get(binding.texture)).flatten();
            image(ui, texture, shown, THUMBNAIL);
            ui.vertical(|ui| {
                ui.add_space(5.0);
                ui.small(words(&format!("{slot:?}")));
                let (width, height, set) = (texture.width(), texture.height(), binding.uv_set);
                let format = format!("{:?}", texture.format()).to_uppercase();
                let details = format!("{width} × {height} · {format} · UV {set}");
                ui.label(RichText::new(details).small().weak());
            });
            shown
        });
        line.response.on_hover_ui(|ui| image(ui, texture, line.inner, PREVIEW));
    }
}

/// Those of the layers only where the material has them.
fn factors(ui: &mut Ui, it: &Material) {
    color(ui, "Base colour", it.base_color.truncate());
    let alpha = number(it.base_color.w);
    match it.alpha_mode {
        AlphaMode::Opaque => {}
        AlphaMode::Mask => {
            fact(ui, "Alpha", format!("{alpha}, masked at {}", number(it.alpha_cutoff)))
        }
        _ => fact(ui, "Alpha", format!("{alpha}, blended")),
    }
    if it.double_sided {
        fact(ui, "Sides", "both");
    }
    if it.shading == Shading::Unlit {
        return fact(ui, "Shading", "unlit");
    }
    let glossy = it.shading == Shading::SpecularGlossiness;
    let (emits, has_sheen) = (it.emissive != Vec3::ZERO, it.sheen_color != Vec3::ZERO);
    for (name, value, is_listed) in [
        ("Metallic", it.metallic, !glossy),
        ("Roughness", it.roughness, !glossy),
        ("Glossiness", it.glossiness, glossy),
        ("Specular", it.specular, it.specular != 1.0),
        ("Index of refraction", it.ior, it.ior != 1.5),
        ("Clearcoat", it.clearcoat, it.clearcoat > 0.0),
        ("Clearcoat roughness", it.clearcoat_roughness, it.clearcoat > 0.0),
        ("Sheen roughness", it.sheen_roughness, has_sheen),
        ("Transmission", it.transmission, it.transmission > 0.0),
        ("Thickness", it.thickness, it.thickness > 0.0),
        ("Attenuation distance", it.attenuation_distance, it.attenuation_color != Vec3::ONE),
        ("Dispersion", it.dispersion, it.dispersion > 0.0),
        ("Diffuse transmission", it.diffuse_transmission, it.diffuse_transmission > 0.0),
        ("Iridescence", it.iridescence, it.iridescence > 0.0),
        ("Anisotropy", it.anisotropy_strength, it.anisotropy_strength > 0.0),
        ("Emissive strength", it.emissive_strength, emits && it.emissive_strength != 1.0),
    ] {
        is_listed.then(|| fact(ui, name, number(value)));
    }
    for (name, value, is_listed) in [
        ("Emissive", it.emissive, emits),
        ("Specular colour", it.specular_color, it.specular_color != Vec3::ONE),
        ("Sheen colour", it.sheen_color, has_sheen),
        ("Attenuation colour", it.attenuation_color, it.attenuation_color != Vec3::ONE),
        ("Transmitted colour", it.diffuse_transmission_color, it.diffuse_transmission > 0.0),
    ] {
        is_listed.then(|| color(ui, name, value));
    }
}

/// The linear numbers, as in the file, and a swatch.
fn color(ui: &mut Ui, name: &str, linear: Vec3) {
    egui::Sides::new().height(15.0).show(
        ui,
        |ui| ui.label(RichText::new(name).small().weak()),
        |ui| {
            let (swatch, _) = ui.allocate_exact_size(vec2(20.0, 12.0), Sense::hover());
            ui.painter().rect_filled(swatch, 2, egui::Rgba::from_rgb(linear.x, linear.y, linear.z));
            ui.small(format!("{:.2}, {:.2}, {:.2}", linear.x, linear.y, linear.z));
        },
    );
}

/// Fits the texture into a square of this side.
fn image(ui: &mut Ui, texture: &Texture, shown: Option<TextureId>, side: f32) {
    let (square, _) = ui.allocate_exact_size(Vec2::splat(side), Sense::hover());
    let size = vec2(texture.width() as f32, texture.height() as f32);
    let rect = Rect::from_center_size(square.center(), size * side / size.max_elem());
    checkerboard(ui.painter(), rect, 6.0);
    let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    shown.map(|id| ui.painter().image(id, rect, whole, Color32::WHITE));
}

/// `BaseColor` as `Base colour`.
fn words(name: &str) -> String {
    let mut words = String::new();
    for letter in name.replace("Color", "Colour").chars() {
        match letter.is_uppercase() && !words.is_empty() {
            true => words.extend([' ', letter.to_ascii_lowercase()]),
            false => words.push(letter),
        }
    }
    words
}
