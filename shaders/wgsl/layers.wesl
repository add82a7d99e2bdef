// The steps of `passes/transparency.rs` that draw no objects.

import package::common::storable;

struct Constants {
    samples: i32,
    // The number of exact layers, and of draws in each.
    layers: u32,
    draws: u32,
}

var<immediate> constants: Constants;
// How many layers each sample has, over 255.
var counts: texture_2d<f32>;
var count_samples: texture_multisampled_2d<f32>;
var sums: texture_2d<f32>;
var sum_samples: texture_multisampled_2d<f32>;
var<storage, read_write> most: atomic<u32>;
var<storage> found: u32;
var<storage> draws_of_a_layer: array<u32>;
var<storage, read_write> gated: array<u32>;

fn count_at(at: vec2i, sample: i32) -> u32 {
    @if(!MULTISAMPLED) let stored = textureLoad(counts, at, 0).r;
    @if(MULTISAMPLED) let stored = textureLoad(count_samples, at, sample).r;
    return u32(round(255.0 * stored));
}

// Finds the most layers that any sample has.
// @program MostLayers find_most
// @switch multisampled
@compute @workgroup_size(8, 8)
fn find_most(@builtin(global_invocation_id) id: vec3u) {
    var count = 0u;
    for (var sample = 0; sample < constants.samples; sample++) {
        // Beyond the picture this reads its edge.
        count = max(count, count_at(vec2i(id.xy), sample));
    }
    if count > atomicLoad(&most) {
        atomicMax(&most, count);
    }
}

// The words of an indexed indirect draw.
const RECORD = 5u;

// Writes the indices of one triangle in place of a record. Then for each layer, and for all beyond
// those, it writes the draw of that triangle and the others, with no instances if no sample has the layer.
// @program GateLayers gate
@compute @workgroup_size(64)
fn gate(@builtin(global_invocation_id) id: vec3u) {
    if id.x > constants.draws {
        return;
    }
    let start = RECORD * (1u + id.y * (constants.draws + 1u) + id.x);
    var triangle = array(3u, 1u, 0u, 0u, 0u);
    for (var word = 0u; word < RECORD; word++) {
        var value = triangle[word];
        if id.x > 0u {
            value = draws_of_a_layer[RECORD * (id.x - 1u) + word];
        } else if id.y == 0u {
            gated[word] = word;
        }
        gated[start + word] = select(value, 0u, word == 1u && found <= id.y);
    }
}

// The merged layers as one, whose colour is their mean by optical depth.
// @program MergedLayer merged
// @switch multisampled
@fragment
fn merged(
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    @if(MULTISAMPLED) @builtin(sample_index) sample: u32,
) -> @location(0) vec4f {
    @if(!MULTISAMPLED) let sample = 0;
    @if(!MULTISAMPLED) let sum = textureLoad(sums, vec2i(pixel.xy), 0);
    @if(MULTISAMPLED) let sum = textureLoad(sum_samples, vec2i(pixel.xy), i32(sample));
    let has_more = count_at(vec2i(pixel.xy), i32(sample)) > constants.layers;
    // Additive layers have no depth, and with none at all their light passes whole.
    let hidden = select(0.0, 1.0 - exp(-sum.a), sum.a > 1e-3);
    let passed = select(1.0, hidden / sum.a, sum.a > 1e-3);
    return select(vec4f(), vec4f(storable(sum.rgb * passed), hidden), has_more);
}
