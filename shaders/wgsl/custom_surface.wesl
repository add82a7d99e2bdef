// Runs a user's `surface` function, which the compiler links as `root_0_surface` with the flag SURFACE.

import package::common::{unit, unit_of_any_size};
@if(PROBED) import package::gradients::{PROBES, begin_run};
import package::guards::{bounded, renew_budget};
@if(PROBED) import package::interpolation::derivatives;
import package::material::{Uvs, core_texels, material, uv_set};
import package::objects::appearance_of;
import package::surface::{Varyings, facing_normal, mapped_normal, tangent_frame, uvs_of};
import package::v1::{Surface, camera};

// A pass that needs only the alpha has varyings of its own. Where its fragment shader reads these
// two, the compiler passes them on from `place` as well.
var<private> carried: Varyings;
var<private> carried_front: bool;

// What the user's function would be given at the next pixel across or down.
@if(PROBED)
fn beside(given: Surface, axis: u32) -> Surface {
    var moved = given;
    moved.position += derivatives.from_eye[axis];
    moved.model_position += derivatives.model_position[axis];
    moved.uv += uv_set(Uvs(derivatives.uv01[axis]), u32(material.mesh_uv_sets[0].x != 0u));
    moved.normal += derivatives.normal[axis];
    moved.view -= select(derivatives.from_eye[axis] / distance(given.position, camera.position), vec3f(), camera.projection[3].w != 0.0);
    return moved;
}

@if(PROBED)
fn probe(run: u32, given: Surface) {
    begin_run(run);
    renew_budget();
    _ = root_0_surface(given);
}

// `in.from_eye` is from the camera, whichever view is drawn. It takes derivatives.
fn shaded(in: Varyings, front: bool) -> Surface {
    let uvs = uvs_of(in);
    let texels = core_texels(uvs);
    let is_parallel = camera.projection[3].w != 0.0;
    let view = select(-unit_of_any_size(in.from_eye), camera.inverse_view[2].xyz, is_parallel);
    let axes = tangent_frame(in, front, facing_normal(in, front, view));
    let glossiness = material.roughness * texels.finish.a;
    let given = Surface(
        in.color * texels.base_color,
        saturate(material.metallic * texels.finish.b),
        saturate(select(material.roughness * texels.finish.g, 1.0 - glossiness, material.glossy != 0u)),
        material.emissive * texels.emissive.rgb,
        mix(1.0, texels.occlusion.r, material.occlusion_strength),
        mapped_normal(axes, texels.normal, material.normal_scale),
        camera.position + in.from_eye,
        in.model_position,
        uv_set(uvs, u32(material.mesh_uv_sets[0].x != 0u)),
        view,
        front,
        appearance_of(in.node).data,
    );
    @if(PROBED) {
        probe(0u, beside(given, 0u));
        probe(1u, beside(given, 1u));
        probe(2u, given);
        begin_run(PROBES);
    }
    // One invocation shades many fragments.
    @if(COMPUTE) { renew_budget(); }
    var out = root_0_surface(given);
    out.base_color = max(bounded(out.base_color), vec4f());
    out.emission = max(bounded(vec4f(out.emission, 0.0)).rgb, vec3f());
    let factors = saturate(bounded(vec4f(out.metallic, out.roughness, out.occlusion, 0.0)));
    out.metallic = factors.x;
    out.roughness = factors.y;
    out.occlusion = factors.z;
    let normal = bounded(vec4f(out.normal, 0.0)).xyz;
    out.normal = select(given.normal, unit(normal), dot(normal, normal) > 1e-12);
    return out;
}
