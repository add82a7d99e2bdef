// One triangle that covers the viewport.

struct Corner {
    @builtin(position) clip: vec4f,
    // (0, 0) at the top left, (1, 1) at the bottom right.
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 2u), f32((index & 1u) * 2u));
    return Corner(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}
