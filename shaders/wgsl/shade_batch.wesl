// From the visibility buffers of many cameras to each sample's light and, with one sample a pixel, to
// depth, normals and ids.
//
// @program ShadeBatch shade COMPUTE BATCH COLOR UV NORMAL TANGENT
// @choice shading
// | Nothing
// | Unlit    SHADES
// | Plain    SHADES LIT
// | Core     SHADES LIT CORE_MAPS
// | Layered  SHADES LIT CORE_MAPS LAYERS

import package::batch_lights::view_list;
import package::common::{PI, panorama_uv, rotated, storable};
import package::environment::{environment, smooth_sampler};
import package::forward::{Frame, frame};
import package::fragment::{choose_key, fragment_of};
import package::interpolation::derivatives;
import package::lights::LightList;
import package::outputs::{Outputs, outputs_at};
import package::shade::light_of;
import package::visibility::{first_sample, id_mask, raster_views, sample_count};

// What shows where no surface does.
const BEHIND_COLOR = 0u;
const BEHIND_CUBE = 1u;
const BEHIND_PANORAMA = 2u;

struct Constants {
    background: vec4f,
    behind: u32,
    first_view: u32,
    light_count: u32,
    exposure: f32,
    unlit_alpha: f32,
    // The word of `pictures` at which each starts, or 0 if it is not wanted.
    depths_at: u32,
    normals_at: u32,
    ids_at: u32,
}

struct ShadingView {
    // From the place in the picture, from -1 to 1 and then 1, to the direction of the sky there.
    sky: mat3x3f,
    forward: vec3f,
    // 1 if all its rays go that way.
    parallel: f32,
    environment_turn: vec4f,
    environment_gain: f32,
}

var<immediate> constants: Constants;
var<storage> shading_views: array<ShadingView>;
// For each sample, its key, which is then replaced by its light as four half floats.
var<storage, read_write> keys: array<u64>;
// By node index.
var<storage> ids: array<u32>;
var panorama: texture_2d<f32>;
var panorama_sampler: sampler;
var<storage, read_write> pictures: array<u32>;

fn background(seen_by: ShadingView, pixel: vec2u, size: vec2u) -> vec4f {
    @if(LIT) if constants.behind != BEHIND_COLOR {
        let ray = normalize(seen_by.sky * vec3f(2.0 * (vec2f(pixel) + 0.5) / vec2f(size) - 1.0, 1.0));
        let turned = rotated(ray, seen_by.environment_turn);
        var texel: vec4f;
        if constants.behind == BEHIND_CUBE {
            texel = textureSampleLevel(environment, smooth_sampler, turned, 0.0);
        } else if constants.behind == BEHIND_PANORAMA {
            let texels = 2.0 * length(seen_by.sky[1]) / f32(size.y) * f32(textureDimensions(panorama).y) / PI;
            texel = textureSampleLevel(panorama, panorama_sampler, panorama_uv(turned), max(log2(texels), 0.0));
        }
        return vec4f(storable(texel.rgb * seen_by.environment_gain), 1.0);
    }
    return constants.background;
}

fn store_outputs(at: u32, outputs: Outputs) {
    if constants.depths_at != 0u {
        pictures[constants.depths_at + at] = bitcast<u32>(outputs.depth);
    }
    if constants.normals_at != 0u {
        for (var axis = 0u; axis < 3u; axis++) {
            pictures[constants.normals_at + 3u * at + axis] = bitcast<u32>(outputs.normal[axis]);
        }
    }
    if constants.ids_at != 0u {
        pictures[constants.ids_at + at] = outputs.id;
    }
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    let view = constants.first_view + id.z;
    let size = raster_views[view].size;
    if any(id.xy >= size) {
        return;
    }
    let seen_by = shading_views[view];
    let parallel_view = vec4f(-seen_by.forward, 1.0) * seen_by.parallel;
    frame = Frame(view, 0u, sample_count(), 0u, constants.exposure, seen_by.environment_gain, 0.0, constants.unlit_alpha, seen_by.environment_turn, vec2f(), parallel_view);
    view_list = LightList(constants.light_count, view * constants.light_count);
    let first = first_sample(view, id.xy);
    var left = (1u << sample_count()) - 1u;
    loop {
        let key = keys[first + firstTrailingBit(left)];
        var samples = 0u;
        for (var sample = 0u; sample < sample_count(); sample++) {
            let other = keys[first + sample];
            samples |= u32((other == u64()) == (key == u64()) && ((other ^ key) & id_mask(view)) == u64()) << sample;
        }
        samples &= left;
        var outputs: Outputs;
        var shaded: vec4f;
        if key == u64() {
            shaded = background(seen_by, id.xy, size);
        } else {
            let triangle = choose_key(view, key);
            let seen = fragment_of(view, triangle, id.xy, samples);
            outputs = outputs_at(seen.in.from_eye, derivatives.from_eye, seen.in.normal, seen.front, ids[seen.in.node], vec4f(seen_by.forward, seen_by.parallel));
            @if(SHADES) { shaded = light_of(seen); }
        }
        if sample_count() == 1u {
            store_outputs((view * size.y + id.y) * size.x + id.x, outputs);
        }
        @if(SHADES) for (var sample = 0u; sample < sample_count(); sample++) {
            if ((samples >> sample) & 1u) != 0u {
                keys[first + sample] = u64(pack2x16float(shaded.rg)) | (u64(pack2x16float(shaded.ba)) << 32u);
            }
        }
        left &= ~samples;
        continuing { break if left == 0u || sample_count() == 1u; }
    }
}
