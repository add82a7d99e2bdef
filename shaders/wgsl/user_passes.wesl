// fire's own steps around users' passes: copies of the scene for them to read, the way back, and
// the arguments of their indirect calls.

import package::call::{call, coverage_of};
import package::common::{decode_srgb, encode_srgb, storable};
import package::guards::faults;
import package::on_top::true_depth;
import package::v1::{BACKGROUND_DEPTH, camera};

// The word of a call whose count was too high. No program has that many loops.
const COUNT_CLAMPED = 0xffffffffu;

// The samples that a step reads or writes.
struct Samples {
    first: i32,
    count: i32,
}

struct DepthSamples {
    first: i32,
    count: i32,
    top_share: f32,
}

var<immediate> samples: Samples;
var<immediate> depth_source: DepthSamples;
var color: texture_2d<f32>;
var color_samples: texture_multisampled_2d<f32>;
var depth: texture_depth_2d;
var depth_samples: texture_depth_multisampled_2d;
var before: texture_2d<f32>;

// The mean of the samples.
// @program CopySceneColor copy_color
// @switch multisampled
@fragment
fn copy_color(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    var sum = vec4f();
    var sample = samples.first;
    loop {
        @if(!MULTISAMPLED) { sum += textureLoad(color, vec2i(pixel.xy), 0); }
        @if(MULTISAMPLED) { sum += textureLoad(color_samples, vec2i(pixel.xy), sample); }
        sample++;
        continuing { break if sample >= samples.first + samples.count; }
    }
    return sum / f32(samples.count);
}

// How far ahead of the eye the nearest of the samples is.
// @program CopySceneDepth copy_depth
// @switch multisampled
@fragment
fn copy_depth(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) f32 {
    var nearest = 0.0;
    var sample = depth_source.first;
    loop {
        @if(!MULTISAMPLED) { nearest = textureLoad(depth, vec2i(pixel.xy), 0); }
        @if(MULTISAMPLED) { nearest = max(nearest, textureLoad(depth_samples, vec2i(pixel.xy), sample)); }
        sample++;
        continuing { break if sample >= depth_source.first + depth_source.count; }
    }
    nearest = true_depth(nearest, depth_source.top_share);
    let point = camera.inverse_projection * vec4f(0.0, 0.0, nearest, 1.0);
    return select(BACKGROUND_DEPTH, min(-point.z / point.w, BACKGROUND_DEPTH), nearest > 0.0);
}

struct Stored {
    @location(0) color: vec4f,
    @builtin(sample_mask) samples: u32,
}

// An effect's result, into the samples. Where it left the alpha alone, unlit surfaces keep their mark.
// @program StoreEffect store_effect
@fragment
fn store_effect(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> Stored {
    let texel = textureLoad(color, vec2i(pixel.xy), 0);
    let old = textureLoad(before, vec2i(pixel.xy), 0).a;
    let alpha = select(saturate(texel.a), old, abs(texel.a - coverage_of(old, call.unlit_alpha)) < 0.002);
    return Stored(vec4f(storable(texel.rgb), alpha), insertBits(0u, ~0u, u32(samples.first), u32(samples.count)));
}

// The finished picture, into the target. `tone_map.wesl` says why it is rounded.
// @program ShowPicture show_picture
// @switch srgb
@fragment
fn show_picture(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = textureLoad(color, vec2i(pixel.xy), 0);
    let encoded = round(255.0 * encode_srgb(texel.rgb)) / 255.0;
    @if(SRGB) return vec4f(decode_srgb(encoded), texel.a);
    @if(!SRGB) return vec4f(encoded, texel.a);
}

// Word `i` of an indirect command is `min(counts[sources[i]], most[i]) / divisors[i]`, rounded up.
// Where there is no such count, it is `otherwise[i]`.
struct IndirectRule {
    sources: vec4u,
    most: vec4u,
    divisors: vec4u,
    otherwise: vec4u,
}

var<uniform> rule: IndirectRule;
var<storage> counts: array<u32>;
var<storage, read_write> command: array<u32, 4>;

// @program ClampIndirect clamp_indirect
@compute @workgroup_size(4)
fn clamp_indirect(@builtin(local_invocation_index) word: u32) {
    let source = rule.sources[word];
    let count = select(rule.otherwise[word], counts[source], source < arrayLength(&counts));
    if count > rule.most[word] {
        atomicStore(&faults[call.fault], COUNT_CLAMPED);
    }
    command[word] = (min(count, rule.most[word]) + rule.divisors[word] - 1u) / rule.divisors[word];
}
