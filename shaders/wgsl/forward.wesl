// The forward pass: which shaders draw each kind of material, and the constants that they share.
//
// @program Forward UV
// @switch deformed
// @switch thin
// @choice shading
// | Uncolored     unlit::vertex unlit::fragment
// | Unlit         unlit::vertex unlit::fragment COLOR
// | UnlitMask     unlit::vertex unlit::fragment COLOR MASK
// | UnlitBlend    unlit::vertex unlit::fragment COLOR BLEND
// | UnlitBlendMask unlit::vertex unlit::fragment COLOR BLEND MASK
// | Bare          lit::vertex bare::fragment COLOR NORMAL TANGENT
// | BareCore      lit::vertex bare::fragment COLOR NORMAL TANGENT CORE_MAPS
// | Plain         lit::vertex lit::fragment COLOR NORMAL TANGENT
// | PlainMask     lit::vertex lit::fragment COLOR NORMAL TANGENT MASK
// | Core          lit::vertex lit::fragment COLOR NORMAL TANGENT CORE_MAPS
// | CoreMask      lit::vertex lit::fragment COLOR NORMAL TANGENT CORE_MAPS MASK
// | Layered       lit::vertex lit::fragment COLOR NORMAL TANGENT CORE_MAPS MASK LAYERS
// | LayeredWide   lit::vertex lit::fragment COLOR NORMAL TANGENT CORE_MAPS MASK LAYERS WIDE
// | LayeredShared lit::vertex lit::fragment COLOR NORMAL TANGENT CORE_MAPS MASK LAYERS WIDE ALL_MAPS SHARED_SAMPLERS
// | LayeredAll    lit::vertex lit::fragment COLOR NORMAL TANGENT CORE_MAPS MASK LAYERS WIDE ALL_MAPS
// | Glass         lit::vertex lit::fragment COLOR NORMAL TANGENT CORE_MAPS MASK LAYERS GLASS
// | GlassWide     lit::vertex lit::fragment COLOR NORMAL TANGENT CORE_MAPS MASK LAYERS GLASS WIDE
// | GlassShared   lit::vertex lit::fragment COLOR NORMAL TANGENT CORE_MAPS MASK LAYERS GLASS WIDE ALL_MAPS SHARED_SAMPLERS
// | GlassAll      lit::vertex lit::fragment COLOR NORMAL TANGENT CORE_MAPS MASK LAYERS GLASS WIDE ALL_MAPS

import package::common::encode_srgb;

// The automatic tone curve leaves unlit surfaces alone, and knows them by their alpha. Over a
// background they count as background, which it leaves alone too, but for enough to let them bloom.
// Over nothing they have a little more than 1.
const UNLIT_OVER_BACKGROUND = 1.0f / 1024.0;
const UNLIT_OVER_NOTHING = 1.0f + 1.0 / 128.0;

struct Frame {
    // The camera's row in the table of views.
    view: u32,
    // One of those in `transparency.wesl`, and the samples of a pixel.
    phase: u32,
    samples: u32,
    // Whether the target stores what it is given, and so needs sRGB values.
    encode_srgb: u32,
    exposure: f32,
    // Turns a texel of the environment into exposed light.
    environment_gain: f32,
    // What glass takes to lie behind it where the backdrop is transparent.
    unseen_light: f32,
    // The alpha that an opaque unlit surface stores.
    unlit_alpha: f32,
    // The quaternion from world space to the environment's own.
    environment_turn: vec4f,
    // The blurred backdrop's level is x * roughness + y.
    backdrop_level: vec2f,
    // For an orthographic camera, the direction towards it and then 1. Otherwise zero.
    parallel_view: vec4f,
}

@if(!BATCH) var<immediate> frame: Frame;
// `shade_batch.wesl` fills it.
@if(BATCH) var<private> frame: Frame;

// Added light covers the background as far as it is bright, so that it is tone-mapped and blooms. Over
// nothing, an alpha above 1 would be taken for the mark of an unlit surface.
fn added_alpha() -> f32 {
    return select(1.0, 1.0 / 8192.0, frame.unlit_alpha > 1.0);
}

// Exposed light, as the target wants it.
fn for_target(color: vec3f) -> vec3f {
    if frame.encode_srgb != 0u {
        return encode_srgb(color);
    }
    return color;
}
