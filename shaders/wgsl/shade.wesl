// From the visibility buffer to each sample's light. As with MSAA, a triangle is shaded once in each pixel
// where it is seen. A pixel has from none to several, so a workgroup lists its fragments and shares them out.
//
// @program Shade shade COMPUTE COLOR UV NORMAL TANGENT
// @choice shading
// | Unlit
// | Plain   LIT
// | Core    LIT CORE_MAPS
// | Layered LIT CORE_MAPS LAYERS

import package::drawables::{IS_UNLIT, batch_is};
import package::forward::frame;
import package::fragment::{Fragment, fragment_of};
import package::lit::lit;
import package::material::core_texels;
import package::surface::uvs_of;
import package::unlit::unlit;
import package::visibility::{first_sample, id_mask, raster_views, sample_count};

const WIDTH = 16u;
const LANES = 128u;
const MAX_SAMPLES = 8u;

// What shows where no surface does.
struct Backdrop {
    light: vec4f,
    // Whether it is `backdrop_image` instead.
    is_image: u32,
}

var<uniform> backdrop: Backdrop;
var backdrop_image: texture_2d<f32>;
var<storage> keys: array<u64>;
// Four half floats for each sample.
var<storage, read_write> light: array<vec2u>;

// A lane, and above its 8 bits one for each sample of that lane's pixel.
var<workgroup> fragments: array<u32, LANES * MAX_SAMPLES>;
var<workgroup> fragment_count: atomic<u32>;

fn shaded(fragment: Fragment) -> vec4f {
    let in = fragment.in;
    @if(LIT) if !batch_is(IS_UNLIT) {
        return lit(in, fragment.front).color;
    }
    return vec4f(unlit(in.color * core_texels(uvs_of(in)).base_color, in.node), frame.unlit_alpha);
}

fn store(first: u32, samples: u32, value: vec4f) {
    let halves = vec2u(pack2x16float(value.rg), pack2x16float(value.ba));
    for (var sample = 0u; sample < sample_count(); sample++) {
        if ((samples >> sample) & 1u) != 0u {
            light[first + sample] = halves;
        }
    }
}

// Lists the pixel's fragments, and fills the samples that have none.
fn list_fragments(pixel: vec2u, lane: u32) {
    let first = first_sample(frame.view, pixel);
    var open = 0u;
    for (var sample = 0u; sample < sample_count(); sample++) {
        let key = keys[first + sample];
        var alike = 0u;
        for (var other = 0u; other < sample_count(); other++) {
            let its_key = keys[first + other];
            alike |= u32(its_key != u64() && ((its_key ^ key) & id_mask(frame.view)) == u64()) << other;
        }
        open |= u32(key == u64()) << sample;
        if key != u64() && firstTrailingBit(alike) == sample {
            fragments[atomicAdd(&fragment_count, 1u)] = lane | (alike << 8u);
        }
    }
    if open != 0u {
        var behind = backdrop.light;
        if backdrop.is_image != 0u {
            behind = textureLoad(backdrop_image, vec2i(pixel), 0);
        }
        store(first, open, behind);
    }
}

@compute @workgroup_size(WIDTH, LANES / WIDTH)
fn shade(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let origin = group.xy * vec2u(WIDTH, LANES / WIDTH);
    let own = origin + vec2u(lane % WIDTH, lane / WIDTH);
    if all(own < raster_views[frame.view].size) {
        list_fragments(own, lane);
    }
    workgroupBarrier();
    let count = atomicLoad(&fragment_count);
    for (var index = lane; index < count; index += LANES) {
        let samples = fragments[index] >> 8u;
        let owner = fragments[index] & 0xffu;
        let pixel = origin + vec2u(owner % WIDTH, owner / WIDTH);
        let first = first_sample(frame.view, pixel);
        let key = keys[first + firstTrailingBit(samples)];
        store(first, samples, shaded(fragment_of(frame.view, key, pixel, samples)));
    }
}
