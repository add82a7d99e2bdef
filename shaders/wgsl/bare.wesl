// Points and lines without normals, which glTF shows as their base colour plus their emission.

import package::common::storable;
import package::forward::{for_target, frame};
import package::material::{ALPHA_BLEND, ALPHA_MASK, core_texels, material};
import package::surface::{Varyings, uvs_of};

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let texels = core_texels(uvs_of(in));
    let base = in.color * texels.base_color;
    if material.alpha_mode == ALPHA_MASK && base.a < material.alpha_cutoff {
        discard;
    }
    let alpha = select(1.0, saturate(base.a), material.alpha_mode == ALPHA_BLEND);
    let light = (base.rgb + material.emissive * texels.emissive.rgb) * frame.exposure;
    return vec4f(for_target(storable(light)) * alpha, alpha);
}
