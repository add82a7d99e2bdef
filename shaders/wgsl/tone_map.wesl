// From exposed light to display colours. Each curve gives linear values from 0 to 1.
//
// @program ToneMap fragment
// @switch multisampled
// @choice curve
// | None
// | Auto     NEUTRAL LIT_ONLY
// | Neutral  NEUTRAL KHRONOS
// | Agx      AGX
// | Aces     ACES
//
// @program ToneMapSamples from_buffer COMPUTE
// @switch multisampled
// @choice curve
// | None
// | Auto     NEUTRAL LIT_ONLY
// | Neutral  NEUTRAL KHRONOS
// | Agx      AGX
// | Aces     ACES

import package::common::{decode_srgb, encode_srgb, greatest, least, storable};
import package::forward::{UNLIT_OVER_BACKGROUND, UNLIT_OVER_NOTHING};

struct Constants {
    // What must come out where nothing covers the background.
    background: vec3f,
    encode_srgb: u32,
    // What the scene's image holds there.
    background_light: vec3f,
    // Whether the target gets straight alpha instead of the background.
    transparency: u32,
    count: i32,
    // What an opaque unlit surface stored as its alpha.
    unlit_alpha: f32,
    @if(COMPUTE) size: vec2u,
    @if(COMPUTE) first_pixel: u32,
}

var<immediate> constants: Constants;
var scene: texture_2d<f32>;
var samples: texture_multisampled_2d<f32>;
// In compute: what `shade.wesl` wrote, and the picture's sRGB bytes.
var<storage> sample_light: array<vec2u>;
var<storage, read_write> pixels: array<u32>;

fn sample_at(pixel: vec2i, sample: i32) -> vec4f {
    @if(COMPUTE) let halves = sample_light[(pixel.y * i32(constants.size.x) + pixel.x) * constants.count + sample];
    @if(COMPUTE) return vec4f(unpack2x16float(halves.x), unpack2x16float(halves.y));
    @if(!COMPUTE && MULTISAMPLED) return textureLoad(samples, pixel, sample);
    @if(!COMPUTE && !MULTISAMPLED) return textureLoad(scene, pixel, 0);
}

// Khronos PBR Neutral: colours up to 0.8 keep their value, less what a dielectric reflects.
fn neutral(light: vec3f) -> vec3f {
    const SHOULDER = 0.76;
    const DESATURATION = 0.15;
    let low = min(least(light), 0.08);
    let color = light - (low - 6.25 * low * low);
    let peak = max(greatest(color), SHOULDER);
    let room = 1.0 - SHOULDER;
    let new_peak = 1.0 - room * room / (peak - SHOULDER + room);
    let kept = 1.0 / (DESATURATION * (peak - new_peak) + 1.0);
    return mix(vec3f(new_peak), color * (new_peak / peak), kept);
}

// Sobotka's AgX: primaries drawn inwards, then a sigmoid over 16.5 stops that turns at middle grey.
fn agx(light: vec3f) -> vec3f {
    const INWARDS = mat3x3f(
        0.842479, 0.0423282, 0.0423757,
        0.0784336, 0.878469, 0.0784336,
        0.0792237, 0.0791661, 0.879143,
    );
    const OUTWARDS = mat3x3f(
        1.196879, -0.0528969, -0.0529716,
        -0.0980209, 1.151903, -0.0980435,
        -0.0990297, -0.0989612, 1.151074,
    );
    const SLOPE = 2.0 / 16.5;
    let stops = clamp(log2(max(INWARDS * light, vec3f(1e-10)) / 0.18), vec3f(-10.0), vec3f(6.5));
    let bright = stops > vec3f();
    let power = select(vec3f(3.0), vec3f(3.25), bright);
    // The sharpness that takes each end of the range to exactly 0 or 1.
    let sharpness = select(vec3f(7.438484), vec3f(7.343421), bright);
    let line = SLOPE * stops;
    let bent = line * pow(1.0 + sharpness * pow(abs(line) + 1e-10, power), -1.0 / power);
    return pow(max(OUTWARDS * (0.5 + bent), vec3f(1e-10)), vec3f(2.2));
}

// Hill's fit of the ACES reference and sRGB output transforms, brightened to keep middle grey.
fn aces(light: vec3f) -> vec3f {
    const TO_RENDERING = mat3x3f(
        0.59719, 0.07600, 0.02840,
        0.35458, 0.90834, 0.13383,
        0.04823, 0.01566, 0.83777,
    );
    const TO_DISPLAY = mat3x3f(
        1.60475, -0.10208, -0.00327,
        -0.53108, 1.10813, -0.07276,
        -0.07367, -0.00605, 1.07602,
    );
    let x = TO_RENDERING * (light / 0.6);
    return TO_DISPLAY * ((x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081));
}

fn curve(light: vec3f) -> vec3f {
    var color = light;
    @if(NEUTRAL) { color = neutral(light); }
    @if(AGX) { color = agx(light); }
    @if(ACES) { color = aces(light); }
    return saturate(color);
}

// One sample's display colour, multiplied by its alpha.
fn display(texel: vec4f) -> vec4f {
    let covered = saturate(texel.a);
    let stored = storable(texel.rgb);
    // Light that covers nothing, such as a highlight on glass, still needs alpha to be seen.
    let alpha = select(1.0, max(covered, min(greatest(stored), 1.0)), constants.transparency != 0u);
    let light = stored / max(alpha, 1e-6);
    @if(LIT_ONLY) let over_background = constants.unlit_alpha == UNLIT_OVER_BACKGROUND;
    @if(LIT_ONLY) let unlit = saturate(select((texel.a - 1.0) / (UNLIT_OVER_NOTHING - 1.0), 1.0 - texel.a, over_background));
    @if(LIT_ONLY) let color = mix(curve(light), saturate(light), unlit);
    @if(!LIT_ONLY) let color = curve(light) + (1.0 - covered) * (constants.background - curve(constants.background_light));
    return vec4f(saturate(color), 1.0) * alpha;
}

// The mean of the samples' display colours.
@if(MULTISAMPLED)
fn mean_display(pixel: vec2i) -> vec4f {
    var sum = vec4f();
    var sample = 0;
    loop {
        sum += display(sample_at(pixel, sample));
        sample++;
        continuing { break if sample >= constants.count; }
    }
    return sum / f32(constants.count);
}

// Samples are averaged as light, as a camera's pixel does. But one very bright sample would then
// fill its pixel, so around such a one they are averaged after the curve. Khronos's renderer does not
// do that, and so neither does the curve that is chosen to match it.
@if(MULTISAMPLED)
fn resolved(pixel: vec2i) -> vec4f {
    var sum = vec4f();
    var brightest = vec4f();
    var sample = 0;
    loop {
        let pair = mat2x4f(sample_at(pixel, sample), sample_at(pixel, sample + 1));
        sum += pair[0] + pair[1];
        brightest = max(brightest, max(pair[0], pair[1]));
        sample += 2;
        continuing { break if sample >= constants.count; }
    }
    let mean = sum / f32(constants.count);
    @if(KHRONOS) let after_curve = 0.0;
    @if(!KHRONOS) var after_curve = smoothstep(2.0, 4.0, greatest(brightest.rgb));
    // A mean alpha would no longer mark a surface as unlit.
    @if(LIT_ONLY) { after_curve = max(after_curve, f32(constants.transparency)); }
    let shown = display(mean);
    if after_curve > 0.0 && any(mean != brightest) {
        return mix(shown, mean_display(pixel), after_curve);
    }
    return shown;
}

// The pixel in sRGB, with straight alpha. A device's own encoding may be half a step out, so this is
// the middle of the right step.
fn encoded(pixel: vec2i) -> vec4f {
    @if(!MULTISAMPLED) let mean = display(sample_at(pixel, 0));
    @if(MULTISAMPLED) let mean = resolved(pixel);
    let color = saturate(mean.rgb / max(mean.a, 1e-6));
    return vec4f(round(255.0 * encode_srgb(color)) / 255.0, mean.a);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let shown = encoded(vec2i(pixel.xy));
    return vec4f(select(decode_srgb(shown.rgb), shown.rgb, constants.encode_srgb != 0u), shown.a);
}

@if(COMPUTE)
@compute @workgroup_size(16, 8)
fn from_buffer(@builtin(global_invocation_id) pixel: vec3u) {
    if all(pixel.xy < constants.size) {
        pixels[constants.first_pixel + pixel.y * constants.size.x + pixel.x] = pack4x8unorm(encoded(vec2i(pixel.xy)));
    }
}
