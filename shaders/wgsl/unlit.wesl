// Surfaces that show their base colour, whatever the light. UNCOLORED is for meshes without vertex
// colours: with small triangles, passing a colour on takes a quarter of the device's time.

import package::frame::{for_target, frame};
import package::objects::{from_eye, instances, viewpoint, worlds};
import package::deform::{COLORS, FIRST_UV_SET, POSITIONS, morph, pose_of, posed_world};

struct Material {
    base_color: vec4f,
    uv_rows: mat2x3f,
    alpha_cutoff: f32,
    uv_set: u32,
}

@group(3) @binding(0) var<uniform> material: Material;
@group(3) @binding(1) var base_color_texture: texture_2d<f32>;
@group(3) @binding(2) var base_color_sampler: sampler;

struct Vertex {
    @builtin(instance_index) instance: u32,
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) color: vec4f,
    @location(2) uv: vec2f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @if(!UNCOLORED) @location(1) color: vec4f,
}

fn tint() -> vec4f {
    return material.base_color * vec4f(vec3f(frame.exposure), 1.0);
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    var position = in.position;
    var color = in.color;
    var uv = in.uv;
    @if(!DEFORMED) let world = worlds[instances[in.instance]];
    @if(DEFORMED) let pose = pose_of(instances[in.instance], in.index);
    @if(DEFORMED) let world = posed_world(pose);
    @if(DEFORMED) {
        position += morph(pose, POSITIONS, 3u).xyz;
        color += morph(pose, COLORS, 4u);
        uv += morph(pose, FIRST_UV_SET + material.uv_set, 2u).xy;
    }
    let clip = viewpoint.projection * vec4f(from_eye(world, position), 1.0);
    uv = vec3f(uv, 1.0) * material.uv_rows;
    @if(UNCOLORED) return Varyings(clip, uv);
    @if(!UNCOLORED) return Varyings(clip, uv, color * tint());
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    @if(UNCOLORED) let factor = tint();
    @if(!UNCOLORED) let factor = in.color;
    let texel = factor * textureSample(base_color_texture, base_color_sampler, in.uv);
    @if(MASK) if texel.a < material.alpha_cutoff {
        discard;
    }
    let color = for_target(texel.rgb);
    @if(BLEND) let alpha = saturate(texel.a);
    @if(!BLEND) let alpha = 1.0;
    return vec4f(color * alpha, alpha);
}
