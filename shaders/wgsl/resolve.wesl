// The mean of each pixel's samples.

var<immediate> count: i32;
@group(0) @binding(0) var samples: texture_multisampled_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    var sum = vec4f();
    for (var sample = 0; sample < count; sample++) {
        sum += textureLoad(samples, vec2i(pixel.xy), sample);
    }
    return sum / f32(count);
}
