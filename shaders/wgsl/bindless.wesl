// All of a scene's meshes and textures at once, for the compute path. `gpu_scene/assets/bindless.rs` lists them.
//
// @group 1

enable wgpu_binding_array;

const MAX_PAGES = 256u;
const MAX_TEXTURES = 8192u;
const MAX_SAMPLERS = 128u;

struct Page {
    words: array<u32>,
}

var<storage> pages: binding_array<Page, MAX_PAGES>;
var textures: binding_array<texture_2d<f32>, MAX_TEXTURES>;
var samplers: binding_array<sampler, MAX_SAMPLERS>;

// The page of the mesh that this invocation works on.
var<private> current_page: u32;

fn word_of_mesh(at: u32) -> u32 {
    return pages[current_page].words[at];
}

// A map's `binding` is its texture times `MAX_SAMPLERS` plus its sampler, or negative if it is absent,
// and then white. `footprint` is how `uv` changes to the next pixel across and down.
fn sample_map(binding: f32, uv: vec2f, footprint: mat2x2f) -> vec4f {
    if binding < 0.0 {
        return vec4f(1.0);
    }
    let index = u32(binding);
    return textureSampleGrad(textures[index / MAX_SAMPLERS], samplers[index % MAX_SAMPLERS], uv, footprint[0], footprint[1]);
}

// Of a map that is present.
fn sample_first_level(binding: f32, uv: vec2f) -> vec4f {
    let index = u32(binding);
    return textureSampleLevel(textures[index / MAX_SAMPLERS], samplers[index % MAX_SAMPLERS], uv, 0.0);
}

fn map_size(binding: f32) -> vec2f {
    if binding < 0.0 {
        return vec2f();
    }
    return vec2f(textureDimensions(textures[u32(binding) / MAX_SAMPLERS]));
}
