// All of a scene's meshes and textures at once, for the compute path. `gpu_scene/assets/bindless.rs` lists them.
//
// @group 1

import package::features::{FILTERS_BY_HAND, has};

enable wgpu_binding_array;

const MAX_PAGES = 4096u;
const MAX_TEXTURES = 8192u;
const MAX_SAMPLERS = 128u;
// As much as a float holds beside the other two.
const ANISOTROPY_SCALE = 16.0f;

// naga asks for the length of a buffer as if all invocations had the same one. So this one is
// fixed, and `word_of_mesh` clamps to the true length.
const MAX_PAGE_WORDS = 0x0fffffffu;

struct Page {
    words: array<u32, MAX_PAGE_WORDS>,
}

var<storage> pages: binding_array<Page, MAX_PAGES>;
var textures: binding_array<texture_2d<f32>, MAX_TEXTURES>;
var samplers: binding_array<sampler, MAX_SAMPLERS>;

// The page of the mesh that this invocation works on, and where that ends.
var<private> current_page: u32;
var<private> last_word: u32;

fn word_of_mesh(at: u32) -> u32 {
    return pages[current_page].words[min(at, last_word)];
}

// A map's `binding` is its texture times `MAX_SAMPLERS` plus its sampler, plus its anisotropy less 1 over
// `ANISOTROPY_SCALE`. It is negative if the map is absent, and then white. `footprint` is how `uv`
// changes to the next pixel across and down.
fn sample_map(binding: f32, uv: vec2f, footprint: mat2x2f) -> vec4f {
    if binding < 0.0 {
        return vec4f(1.0);
    }
    let index = u32(binding);
    if !has(FILTERS_BY_HAND) {
        return textureSampleGrad(textures[index / MAX_SAMPLERS], samplers[index % MAX_SAMPLERS], uv, footprint[0], footprint[1]);
    }
    let size = map_size(binding);
    let sides = vec2f(length(footprint[0] * size), length(footprint[1] * size));
    let longer = max(sides.x, sides.y);
    let most = fract(binding) * ANISOTROPY_SCALE + 1.0;
    let ratio = clamp(longer / max(min(sides.x, sides.y), 1.0), 1.0, most);
    let taps = u32(ceil(ratio));
    let step = select(footprint[1], footprint[0], sides.x > sides.y) / f32(taps);
    var sum = vec4f();
    var tap = 0u;
    loop {
        sum += sample_level(binding, uv + step * (f32(tap) - 0.5 * f32(taps - 1u)), log2(max(longer / ratio, 1e-6)));
        tap++;
        continuing { break if tap >= min(taps, u32(ANISOTROPY_SCALE)); }
    }
    return sum / f32(tap);
}

// Of a map that is present.
fn sample_level(binding: f32, uv: vec2f, level: f32) -> vec4f {
    let index = u32(binding);
    return textureSampleLevel(textures[index / MAX_SAMPLERS], samplers[index % MAX_SAMPLERS], uv, level);
}

fn map_size(binding: f32) -> vec2f {
    if binding < 0.0 {
        return vec2f();
    }
    return vec2f(textureDimensions(textures[u32(binding) / MAX_SAMPLERS]));
}
