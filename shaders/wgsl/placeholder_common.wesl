struct Draw { transform: mat4x4f, id: u32 }
var<immediate> draw: Draw;
@group(0) @binding(0) var<storage, read> colors: array<vec4f>;
@group(0) @binding(1) var image: texture_2d<f32>;
struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) id: u32,
    @if(COLORED) @location(1) color: vec4f,
}
