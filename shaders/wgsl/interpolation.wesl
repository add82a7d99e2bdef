// What the rasteriser does between a triangle's corners, for compute shaders.

// How the inputs of the fragment that is being shaded change to the next pixel across and down.
struct Derivatives {
    from_eye: mat2x3f,
    uv01: mat2x4f,
    normal: mat2x3f,
    model_position: mat2x3f,
}

var<private> derivatives: Derivatives;

// For each corner, its place in pixels times w, and w. That holds behind the eye too.
fn on_screen(a: vec4f, b: vec4f, c: vec4f, size: vec2f) -> mat3x3f {
    let scale = 1.0 / max(max(abs(a.w), abs(b.w)), max(abs(c.w), 1e-36));
    let to_pixels = mat4x3f(vec3f(0.5 * size.x, 0.0, 0.0), vec3f(0.0, -0.5 * size.y, 0.0), vec3f(), vec3f(0.5 * size, 1.0));
    return mat3x3f(to_pixels * (a * scale), to_pixels * (b * scale), to_pixels * (c * scale));
}

// The area opposite each corner. Measuring from the pixel keeps small triangles precise.
fn areas_around(corners: mat3x3f, pixel: vec2f) -> vec3f {
    let rows = transpose(corners);
    return cross(rows[0] - pixel.x * rows[2], rows[1] - pixel.y * rows[2]);
}

// How much each corner counts at a place in the picture, which may lie outside the triangle.
fn weights_at(corners: mat3x3f, pixel: vec2f) -> vec3f {
    let areas = areas_around(corners, pixel);
    let sum = areas.x + areas.y + areas.z;
    return select(vec3f(1.0 / 3.0), areas / sum, abs(sum) > 1e-20);
}

// How those change to the next pixel across and down.
fn weight_steps(corners: mat3x3f, pixel: vec2f, here: vec3f) -> mat2x3f {
    return mat2x3f(weights_at(corners, pixel + vec2f(1.0, 0.0)) - here, weights_at(corners, pixel + vec2f(0.0, 1.0)) - here);
}

fn is_counter_clockwise(corners: mat3x3f, pixel: vec2f) -> bool {
    return dot(areas_around(corners, pixel), transpose(corners)[2]) < 0.0;
}
