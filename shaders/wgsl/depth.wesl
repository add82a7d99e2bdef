// Depth alone. With `CUT`, a surface is absent where its base colour's alpha is low.

import package::objects::{from_eye, instances, viewpoint, worlds};
import package::deform::{COLORS, FIRST_UV_SET, POSITIONS, morph, pose_of, posed_world};
// Every material's group begins as an unlit one's does.
import package::unlit::{base_color_sampler, base_color_texture, material};

struct Vertex {
    @builtin(instance_index) instance: u32,
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @if(CUT) @location(1) color: vec4f,
    @if(CUT) @location(2) uv: vec2f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @if(CUT) @location(0) uv_and_alpha: vec3f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    var out: Varyings;
    var position = in.position;
    @if(!DEFORMED) let world = worlds[instances[in.instance]];
    @if(DEFORMED) let pose = pose_of(instances[in.instance], in.index);
    @if(DEFORMED) let world = posed_world(pose);
    @if(DEFORMED) {
        position += morph(pose, POSITIONS, 3u).xyz;
    }
    out.clip = viewpoint.projection * vec4f(from_eye(world, position), 1.0);
    @if(CUT) {
        var own = vec3f(in.uv, in.color.a);
        @if(DEFORMED) {
            own += vec3f(morph(pose, FIRST_UV_SET + material.uv_set, 2u).xy, morph(pose, COLORS, 4u).a);
        }
        out.uv_and_alpha = vec3f(vec3f(own.xy, 1.0) * material.uv_rows, own.z * material.base_color.a);
    }
    return out;
}

@if(CUT)
@fragment
fn fragment(in: Varyings) {
    @if(BLEND) let cutoff = 0.5;
    @if(!BLEND) let cutoff = material.alpha_cutoff;
    let texel = textureSample(base_color_texture, base_color_sampler, in.uv_and_alpha.xy);
    if texel.a * in.uv_and_alpha.z < cutoff {
        discard;
    }
}
