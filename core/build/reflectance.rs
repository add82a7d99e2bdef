//! How much of a uniform environment each lobe reflects, by viewing angle and roughness.
//!
//! The GGX part is the split sum of Karis, "Real Shading in Unreal Engine 4" (2013). The sheen is
//! that of Conty Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF" (2017).

use std::f64::consts::{PI, TAU};

const SAMPLES: u32 = 512;

/// Three numbers a texel: GGX's factor of F0, its factor of F90, and the sheen's albedo. The cosine
/// of the viewing angle runs from 0 to 1 along a row, and roughness down a column.
pub fn table(side: u32) -> Vec<f32> {
    let step = |index: u32| f64::from(index) / f64::from(side - 1);
    let texel = |index: u32| {
        let (cos_view, alpha) = (step(index % side).max(1e-3), step(index / side).powi(2));
        let [scale, bias] = ggx(cos_view, alpha);
        [scale, bias, sheen(cos_view, alpha.max(0.005))].map(|value| value as f32)
    };
    (0..side * side).flat_map(texel).collect()
}

/// The Hammersley set: a number from 0 to 1, and the cosine of an azimuth.
fn samples() -> impl Iterator<Item = (f64, f64)> {
    (0..SAMPLES).map(|index| {
        let turn = (f64::from(index.reverse_bits()) / 2f64.powi(32)) + 0.5 / f64::from(SAMPLES);
        ((f64::from(index) + 0.5) / f64::from(SAMPLES), (PI * turn).cos())
    })
}

fn sine(cosine: f64) -> f64 {
    (1.0 - cosine * cosine).max(0.0).sqrt()
}

fn ggx(cos_view: f64, alpha: f64) -> [f64; 2] {
    let squared = alpha * alpha;
    let spread = |cosine: f64| (cosine * cosine * (1.0 - squared) + squared).sqrt();
    let (mut scale, mut bias) = (0.0, 0.0);
    for (share, cos_azimuth) in samples() {
        let cos_half = ((1.0 - share) / (1.0 + (squared - 1.0) * share)).sqrt();
        let view_half = sine(cos_view) * sine(cos_half) * cos_azimuth + cos_view * cos_half;
        let cos_light = 2.0 * view_half * cos_half - cos_view;
        if cos_light > 0.0 {
            let visibility = 0.5 / (cos_light * spread(cos_view) + cos_view * spread(cos_light));
            let weight = 4.0 * visibility * cos_light * view_half / cos_half / f64::from(SAMPLES);
            let grazing = (1.0 - view_half).powi(5);
            scale += weight * (1.0 - grazing);
            bias += weight * grazing;
        }
    }
    [scale, bias]
}

fn sheen(cos_view: f64, alpha: f64) -> f64 {
    let view_shadowing = sheen_shadowing(cos_view, alpha);
    let reflected = |(cos_light, cos_azimuth): (f64, f64)| {
        let view_light = sine(cos_view) * sine(cos_light) * cos_azimuth + cos_view * cos_light;
        let cos_half = (cos_view + cos_light) / (2.0 + 2.0 * view_light).sqrt();
        let distribution = (2.0 + 1.0 / alpha) * sine(cos_half).powf(1.0 / alpha) / TAU;
        let masking = 1.0 + view_shadowing + sheen_shadowing(cos_light, alpha);
        distribution * (1.0 / (masking * 4.0 * cos_view * cos_light)).min(1.0) * cos_light
    };
    (samples().map(reflected).sum::<f64>() * TAU / f64::from(SAMPLES)).min(1.0)
}

/// The paper's fit of Smith's lambda.
fn sheen_shadowing(cosine: f64, alpha: f64) -> f64 {
    let smoothness = (1.0 - alpha) * (1.0 - alpha);
    let between = |rough: f64, smooth: f64| rough + (smooth - rough) * smoothness;
    let fit = |x: f64| {
        between(21.5473, 25.3245)
            / (1.0 + between(3.82987, 3.32435) * x.powf(between(0.19823, 0.16801)))
            + between(-1.97760, -1.27393) * x
            + between(-4.32054, -4.85967)
    };
    if cosine < 0.5 { fit(cosine).exp() } else { (2.0 * fit(0.5) - fit(1.0 - cosine)).exp() }
}
