// Small functions that several shaders need.

const PI = 3.14159265359;

fn greatest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn least(color: vec3f) -> f32 {
    return min(color.r, min(color.g, color.b));
}

fn encode_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
}

fn decode_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

// Light that half precision can hold. A NaN fails the comparison, and so never spreads.
fn storable(color: vec3f) -> vec3f {
    return min(select(vec3f(), color, color > vec3f()), vec3f(60000.0));
}

// Zero stays zero.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

// The same for a vector whose squared length may be out of range.
fn unit_of_any_size(vector: vec3f) -> vec3f {
    return unit(vector / max(greatest(abs(vector)), 1e-36));
}

// Some unit vector at a right angle to a unit vector.
fn perpendicular(axis: vec3f) -> vec3f {
    return normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), abs(axis.y) > 0.9999), axis));
}

fn rotated(vector: vec3f, quaternion: vec4f) -> vec3f {
    return vector + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, vector) + quaternion.w * vector);
}

// Of two affine matrices, each as its top three rows: `inner`, and then `outer`.
fn chained(outer: mat3x4f, inner: mat3x4f) -> mat3x4f {
    const W = vec4f(0.0, 0.0, 0.0, 1.0);
    return mat3x4f(inner * outer[0].xyz + W * outer[0].w, inner * outer[1].xyz + W * outer[1].w, inner * outer[2].xyz + W * outer[2].w);
}

// Where a unit direction lies in an equirectangular image.
fn panorama_uv(direction: vec3f) -> vec2f {
    let x = select(direction.x, 1e-20, direction.x == 0.0);
    return vec2f(atan2(direction.z, x) / (2.0 * PI) + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / PI);
}
