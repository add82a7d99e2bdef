// From a key of the visibility buffer to what a fragment shader would be given.

import package::drawables::{DOUBLE_SIDED, SHARP_TEXELS, batch_is, choose_material, choose_node, choose_world, fetch, is_mirrored};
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

// The chosen node's fragment in the pixel whose middle is given, with its inputs taken `offset` from there.
// This also sets `derivatives`.
fn interpolated(a: Varyings, b: Varyings, c: Varyings, size: vec2f, middle: vec2f, offset: vec2f) -> Fragment {
    let corners = on_screen(a.clip, b.clip, c.clip, size);
    let weights = weights_at(corners, middle + offset);
    let steps = weight_steps(corners, middle + offset, weights);
    // From the first corner, so that what all three share comes out exactly.
    let from_eye = mat3x3f(vec3f(), b.from_eye - a.from_eye, c.from_eye - a.from_eye);
    let uv01 = mat3x4f(vec4f(), b.uv01 - a.uv01, c.uv01 - a.uv01);
    let normal = mat3x3f(vec3f(), b.normal - a.normal, c.normal - a.normal);
    @if(SURFACE) let model = mat3x3f(vec3f(), b.model_position - a.model_position, c.model_position - a.model_position);
    @if(!SURFACE) let model = mat3x3f();
    derivatives = Derivatives(from_eye * steps, uv01 * steps, normal * steps, model * steps);
    var in = a;
    in.clip = vec4f(middle, 0.0, 1.0);
    in.from_eye += from_eye * weights;
    in.uv01 += uv01 * weights;
    in.normal += normal * weights;
    in.color += mat3x4f(vec4f(), b.color - a.color, c.color - a.color) * weights;
    in.tangent += mat3x4f(vec4f(), b.tangent - a.tangent, c.tangent - a.tangent) * weights;
    @if(SURFACE) { in.model_position += model * weights; }
    return Fragment(in, is_counter_clockwise(corners, middle + offset) != is_mirrored());
}

// Chooses the key's node, and returns its triangle.
fn choose_key(view: u32, key: u64) -> u32 {
    let id = split_id(view, key & id_mask(view));
    choose_world(view);
    choose_node(id.x);
    return id.y;
}

// Of the chosen node, for the camera. `samples` has a bit for each that it covers.
fn fragment_of(view: u32, triangle: u32, pixel: vec2u, samples: u32) -> Fragment {
    choose_material();
    let a = varyings_of(place(fetch(triangle, 0u), view));
    let b = varyings_of(place(fetch(triangle, 1u), view));
    let c = varyings_of(place(fetch(triangle, 2u), view));
    let offset = select(vec2f(), centroid(samples), batch_is(SHARP_TEXELS));
    let fragment = interpolated(a, b, c, vec2f(raster_views[view].size), vec2f(pixel) + 0.5, offset);
    // The camera sees no other side, whatever rounding makes of a sliver.
    return Fragment(fragment.in, fragment.front || !batch_is(DOUBLE_SIDED));
}
