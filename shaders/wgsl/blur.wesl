// Four bilinear taps of one image, drawn to another of any size. `passes/blur.rs` sets them up.
//
// @program Blur fragment
// @switch excess

import package::common::greatest;

struct Constants {
    // From a pixel to the source's texture coordinates: scale, then offset.
    to_uv: vec4f,
    // Scales the result.
    gain: vec4f,
    // How far each way the taps lie.
    spacing: vec2f,
    // Added to the result's alpha.
    alpha: f32,
    threshold: f32,
}

var<immediate> constants: Constants;
var source: texture_2d<f32>;
var bilinear: sampler;

// Caps what one pixel gives, or a glint of the sun would flash over the whole picture.
const BRIGHTEST = 256.0;

// The light above the threshold, in the same hue. A plain background has none.
fn excess(texel: vec4f) -> vec4f {
    let peak = greatest(texel.rgb);
    let kept = min(peak - constants.threshold, BRIGHTEST);
    return select(vec4f(), texel * (kept / peak), kept > 0.0 && peak < 1e5 && texel.a > 0.0);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let uv = pixel.xy * constants.to_uv.xy + constants.to_uv.zw;
    var sum = vec4f();
    for (var tap = 0u; tap < 4u; tap++) {
        let way = 2.0 * vec2f(vec2u(tap % 2u, tap / 2u)) - 1.0;
        let texel = textureSampleLevel(source, bilinear, uv + way * constants.spacing, 0.0);
        @if(EXCESS) sum += excess(texel);
        @if(!EXCESS) sum += texel;
    }
    return 0.25 * sum * constants.gain + vec4f(0.0, 0.0, 0.0, constants.alpha);
}
