// What a pipeline has turned on. Drivers drop the code of the rest, so that it costs nothing, and
// the stored variants do not multiply.

// Some node of the scene has a tint, or another part of an appearance that shaders read.
const APPEARANCES = 1u;
// The nodes that it draws have an opacity below 1.
const FADED = 2u;
// The view has section planes. Only shaders that can leave samples out heed this.
const SECTIONS = 4u;
// In a user's material, what the flags DEFORMED and THIN say elsewhere. In compute, that some node is deformed.
const POSED = 8u;
const STROKED = 16u;
// In compute, this bit and the next are the logarithm of the number of samples.
const TWO_SAMPLES = 32u;
// `peel.wesl` has the three bits from 256 on.
// In compute: it draws a map of depths; some batch has a user's shader; anisotropy is ours to filter.
const DEPTHS_ONLY = 128u;
const USER_BATCHES = 2048u;
const FILTERS_BY_HAND = 4096u;
// In compute, each view sees a world of a batch, whose bodies move the scene's nodes.
const BODIES = 8192u;
// Naming them keeps them among the constants that the core is given.
const_assert POSED != STROKED;

// The compiler turns this value into a specialization constant.
var<private> features: u32 = 0xfea70000u;

fn has(feature: u32) -> bool {
    return (features & feature) != 0u;
}
