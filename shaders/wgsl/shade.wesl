// From the visibility buffer to each sample's light. As with MSAA, a triangle is shaded once in each pixel
// where it is seen. A pixel has from none to several, so a workgroup lists its fragments and shares them out.
//
// @program Shade shade COMPUTE PLACES COLOR UV NORMAL TANGENT
// @choice shading
// | Unlit
// | UnlitCore CORE_MAPS
// | Plain     LIT
// | Core      LIT CORE_MAPS
// | Layered   LIT CORE_MAPS LAYERS

import package::common::storable;
@if(SURFACE) import package::custom_surface::shaded;
import package::drawables::{BUILT_IN, IS_UNLIT, USER_SHADES, batch_is, is_taken_by};
import package::forward::{for_target, frame};
import package::fragment::{Fragment, choose_key, fragment_of};
import package::lit::lit;
import package::material::core_texels;
import package::surface::uvs_of;
import package::unlit::unlit;
import package::visibility::{first_sample, id_mask, raster_views, sample_count};

const WIDTH = 16u;
const LANES = 128u;
const MAX_SAMPLES = 8u;

struct ShadeSettings {
    // What shows where no surface does, unless `backdrop` does.
    background: vec4f,
    has_backdrop: u32,
    batch: u32,
}

var<uniform> settings: ShadeSettings;
var backdrop: texture_2d<f32>;
var<storage> keys: array<u64>;
// Four half floats for each sample.
var<storage, read_write> light: array<vec2u>;

// A lane, and above its 8 bits one for each sample of that lane's pixel.
var<workgroup> fragments: array<u32, LANES * MAX_SAMPLES>;
var<workgroup> fragment_count: atomic<u32>;

fn light_of(fragment: Fragment) -> vec4f {
    let in = fragment.in;
    @if(LIT) if !batch_is(IS_UNLIT) {
        return lit(in, fragment.front).color;
    }
    @if(SURFACE) let custom = shaded(in, fragment.front);
    @if(SURFACE) let base = custom.base_color + vec4f(custom.emission, 0.0);
    @if(!SURFACE) let base = in.color * core_texels(uvs_of(in)).base_color;
    return vec4f(for_target(storable(unlit(base, in.node))), frame.unlit_alpha);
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
            _ = choose_key(frame.view, key);
            if is_taken_by(settings.batch, USER_SHADES) {
                fragments[atomicAdd(&fragment_count, 1u)] = lane | (alike << 8u);
            }
        }
    }
    if open != 0u && settings.batch == BUILT_IN {
        var behind = settings.background;
        if settings.has_backdrop != 0u {
            behind = textureLoad(backdrop, vec2i(pixel), 0);
        }
        store(first, open, behind);
    }
}

@compute @workgroup_size(WIDTH, LANES / WIDTH)
fn shade(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let origin = group.xy * vec2u(WIDTH, LANES / WIDTH);
    let own = origin + vec2u(lane % WIDTH, lane / WIDTH);
    if lane == 0u {
        atomicStore(&fragment_count, 0u);
    }
    workgroupBarrier();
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
        let triangle = choose_key(frame.view, keys[first + firstTrailingBit(samples)]);
        store(first, samples, light_of(fragment_of(frame.view, triangle, pixel, samples)));
    }
}
