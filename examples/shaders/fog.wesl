import fire::v1::{Pixel, scene_color, scene_depth};

var<uniform> color: vec3f;
var<uniform> density: f32;

@fragment
fn fog(pixel: Pixel) -> @location(0) vec4f {
    let clear = exp(-density * scene_depth(pixel.uv));
    return vec4f(mix(color, scene_color(pixel.uv).rgb, clear), 1.0);
}
