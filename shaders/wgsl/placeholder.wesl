import package::placeholder_common::{Varyings, draw, colors, image};

@vertex
fn vertex(@location(0) position: vec3f, @if(COLORED) @location(1) color: vec4f, @builtin(instance_index) instance: u32) -> Varyings {
    var out: Varyings;
    out.position = draw.transform * vec4f(position, 1.0);
    out.id = draw.id + instance;
    @if(COLORED) out.color = color;
    @if(COLORED) { out.color *= 2.0; } @else { out.id += 1u; }
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    if !front { discard; }
    return colors[in.id] * in.color * textureLoad(image, vec2u(unpack2x16float(in.id)), 0);
}
