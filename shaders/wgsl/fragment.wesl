// From a key of the visibility buffer to what a fragment shader would be given.

import package::drawables::{DOUBLE_SIDED, SHARP_TEXELS, batch_is, choose_material, choose_node, fetch, is_mirrored};
import package::interpolation::{Derivatives, derivatives, is_counter_clockwise, on_screen, weight_steps, weights_at};
import package::samples::sample_offset;
import package::surface::{Varyings, varyings_of};
import package::vertex::place;
import package::visibility::{id_mask, raster_views, sample_count, split_id};

struct Fragment {
    in: Varyings,
    front: bool,
}

// The mean of the samples' places, which lies inside any triangle that covers them.
fn centroid(samples: u32) -> vec2f {
    var sum = vec2f();
    for (var sample = 0u; sample < sample_count(); sample++) {
        sum += sample_offset(sample, sample_count()) * f32((samples >> sample) & 1u);
    }
    return sum / f32(countOneBits(samples));
}

// `samples` has a bit for each that it covers. This also chooses its node and material, and sets `derivatives`.
fn fragment_of(view: u32, key: u64, pixel: vec2u, samples: u32) -> Fragment {
    let id = split_id(view, key & id_mask(view));
    choose_node(id.x);
    choose_material();
    let a = varyings_of(place(fetch(id.y, 0u), view));
    let b = varyings_of(place(fetch(id.y, 1u), view));
    let c = varyings_of(place(fetch(id.y, 2u), view));
    let corners = on_screen(a.clip, b.clip, c.clip, vec2f(raster_views[view].size));
    let middle = vec2f(pixel) + 0.5;
    let at = middle + select(vec2f(), centroid(samples), batch_is(SHARP_TEXELS));
    let weights = weights_at(corners, at);
    let steps = weight_steps(corners, at, weights);
    // From the first corner, so that what all three share comes out exactly.
    let from_eye = mat3x3f(vec3f(), b.from_eye - a.from_eye, c.from_eye - a.from_eye);
    let uv01 = mat3x4f(vec4f(), b.uv01 - a.uv01, c.uv01 - a.uv01);
    derivatives = Derivatives(from_eye * steps, uv01 * steps);
    var in = a;
    in.clip = vec4f(middle, 0.0, 1.0);
    in.from_eye += from_eye * weights;
    in.uv01 += uv01 * weights;
    in.color += mat3x4f(vec4f(), b.color - a.color, c.color - a.color) * weights;
    in.normal += mat3x3f(vec3f(), b.normal - a.normal, c.normal - a.normal) * weights;
    in.tangent += mat3x4f(vec4f(), b.tangent - a.tangent, c.tangent - a.tangent) * weights;
    return Fragment(in, !batch_is(DOUBLE_SIDED) || is_counter_clockwise(corners, at) != is_mirrored());
}
