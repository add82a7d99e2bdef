// What fire binds for each draw or dispatch of a user's program, out of the user's sight.

struct CallData {
    // The stored alpha is the product of this with the program's alpha, its brightness, and 1.
    alpha_weights: vec3f,
    // Whether the colour is light, to be multiplied by its alpha, and not data.
    premultiply: u32,
    time: f32,
    delta_time: f32,
    step_count: u32,
    loop_budget: u32,
    // The call's word in `faults`.
    fault: u32,
    // The alpha that an opaque unlit surface stores.
    unlit_alpha: f32,
}

var<uniform> call: CallData;
var scene_color_image: texture_2d<f32>;
var scene_depth_image: texture_2d<f32>;

// How much of a pixel is covered, without the mark that `forward.wesl` gives unlit surfaces.
fn coverage_of(alpha: f32, unlit_alpha: f32) -> f32 {
    return saturate(select(alpha, alpha / unlit_alpha, unlit_alpha < 1.0 && alpha < 1.01 * unlit_alpha));
}
