// The mean of each pixel's samples. `lit.wesl` says why the loop tests at its end.
//
// @program Resolve fragment
// @switch multisampled

struct Constants {
    count: i32,
}

var<immediate> constants: Constants;
var single: texture_2d<f32>;
var samples: texture_multisampled_2d<f32>;

@fragment
fn fragment(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    var sum = vec4f();
    var sample = 0;
    loop {
        @if(!MULTISAMPLED) { sum += textureLoad(single, vec2i(pixel.xy), sample); }
        @if(MULTISAMPLED) { sum += textureLoad(samples, vec2i(pixel.xy), sample); }
        sample++;
        continuing { break if sample >= constants.count; }
    }
    return sum / f32(constants.count);
}
