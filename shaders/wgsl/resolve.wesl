// The mean of each pixel's samples. `lit.wesl` says why the loop tests at its end.
//
// @program Resolve fragment

struct Constants {
    count: i32,
}

var<immediate> constants: Constants;
var samples: texture_multisampled_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    var sum = vec4f();
    var sample = 0;
    loop {
        sum += textureLoad(samples, vec2i(pixel.xy), sample);
        sample++;
        continuing { break if sample >= constants.count; }
    }
    return sum / f32(constants.count);
}
