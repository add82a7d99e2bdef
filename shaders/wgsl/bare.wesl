// Points and lines without normals, which glTF shows as their base colour plus their emission.
// An unlit material with a user's shader is drawn in the same way.

import package::common::storable;
import package::custom_surface::shaded;
import package::forward::{added_alpha, for_target, frame};
import package::material::{core_texels, material};
import package::objects::{appearance_of, in_noise};
import package::section::uncut_samples;
import package::surface::{Varyings, alpha_of, uvs_of};
import package::transparency::{Masked, drawn_samples, for_phase, opacity};

@fragment
fn fragment(in: Varyings, @if(SURFACE) @builtin(front_facing) front: bool) -> Masked {
    let texels = core_texels(uvs_of(in));
    @if(SURFACE) let custom = shaded(in, front);
    @if(SURFACE) let base = custom.base_color;
    @if(!SURFACE) let base = in.color * texels.base_color;
    let samples = drawn_samples(alpha_of(in, texels, base), frame.phase, frame.samples, in_noise(frame.view, in.clip.xy))
        & uncut_samples(frame.view, in.node, in.from_eye, frame.samples);
    if samples == 0u {
        discard;
    }
    let alpha = opacity(base.a, in.node, frame.phase);
    @if(SURFACE) let emitted = custom.emission;
    @if(!SURFACE) let emitted = material.emissive * texels.emissive.rgb;
    let light = (base.rgb + emitted + appearance_of(in.node).emission) * frame.exposure;
    // They are as unlit as an unlit material.
    let stored_alpha = select(alpha, frame.unlit_alpha, alpha == 1.0);
    return Masked(for_phase(for_target(storable(light)), alpha, stored_alpha, added_alpha(), frame.phase), samples);
}
