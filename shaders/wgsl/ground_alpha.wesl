// Turns the ground's shadow into the alpha that a transparent background gets.
//
// @program GroundAlpha fragment

import package::common::encode_srgb;
import package::tone_map::{aces, agx, neutral};

// Values of `curve`. Any other leaves a background's light as it is.
const CURVE_NEUTRAL = 1u;
const CURVE_AGX = 2u;
const CURVE_ACES = 3u;

struct Constants {
    // The view's, and the light that a white background has under it.
    curve: u32,
    white: f32,
}

var<immediate> constants: Constants;
var shadows: texture_2d<f32>;

fn tone_mapped(light: f32) -> f32 {
    switch constants.curve {
        case CURVE_NEUTRAL: { return saturate(neutral(vec3f(light)).g); }
        case CURVE_AGX: { return saturate(agx(vec3f(light)).g); }
        case CURVE_ACES: { return saturate(aces(vec3f(light)).g); }
        default: { return light; }
    }
}

// The alpha of black that darkens a white page, which blends sRGB values, as the shadow darkens a
// white background.
fn alpha_on_page(shadow: f32) -> f32 {
    let left = 1.0 - shadow;
    let shown = tone_mapped(left * constants.white) + left * (1.0 - tone_mapped(constants.white));
    return 1.0 - encode_srgb(vec3f(shown)).g;
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let shadow = textureLoad(shadows, vec2i(pixel.xy), 0).a;
    return vec4f(0.0, 0.0, 0.0, select(0.0, alpha_on_page(shadow), shadow > 0.0));
}
