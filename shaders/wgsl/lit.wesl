// glTF's material model, under the environment and the punctual lights.
//
// From the top: clearcoat, sheen, the specular reflection of a metal or dielectric with its thin
// film, and the body, which scatters light back, scatters it through, or lets it pass.

import package::brdf::{ggx, grazing, sheen_lobe, stretched_ggx};
import package::common::{PI, greatest, least, storable, unit, unit_of_any_size};
import package::custom_surface::shaded;
import package::environment::{diffuse_radiance, radiance, reflectances, specular_albedo};
import package::forward::{added_alpha, for_target, frame};
import package::glass::{behind, path_through, refractive_share};
import package::iridescence::film_reflectance;
import package::lights::{ambient_visibility, incident, lights_at, way_out_of_crease};
import package::material::{CoreTexels, LayerTexels, core_texels, layer_texels, material};
import package::objects::{appearance_of, in_noise};
import package::section::uncut_samples;
import package::surface::{Varyings, alpha_of, facing_normal, mapped_normal, position_steps, scale_along, tangent_frame, uvs_of, varyings_of};
import package::transparency::{Masked, drawn_samples, for_phase, is_blended, opacity};
import package::vertex::{Vertex, place};

const CLEARCOAT_F0 = 0.04;

// The material at one point.
struct Surface {
    normal: vec3f,
    view: vec3f,
    cos_view: f32,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    // Of the dielectric.
    f0: vec3f,
    specular: f32,
    // The body's colour, less what it passes on to the far side.
    diffuse: vec3f,

    @if(LAYERS) coat: f32,
    @if(LAYERS) coat_normal: vec3f,
    @if(LAYERS) coat_roughness: f32,
    @if(LAYERS) sheen_color: vec3f,
    @if(LAYERS) sheen_roughness: f32,
    @if(LAYERS) sheen_albedo: f32,
    @if(LAYERS) iridescence: f32,
    @if(LAYERS) film: vec3f,
    @if(LAYERS) anisotropy: f32,
    // The direction in which highlights stretch, the one across it, and the normal.
    @if(LAYERS) grain: mat3x3f,
    // What the body scatters through.
    @if(LAYERS) translucent: vec3f,
    // What it lets pass, and its depth along each axis.
    @if(GLASS) transparent: vec3f,
    @if(GLASS) depth: vec3f,
}

// What the specular reflection takes of the light, and what is left for the body.
struct Split {
    reflected: vec3f,
    entering: vec3f,
}

fn split(surface: Surface, dielectric: vec3f, metal: vec3f) -> Split {
    var reflected = mix(dielectric, metal, surface.metallic);
    var entering = vec3f(1.0 - greatest(dielectric));
    @if(LAYERS) {
        reflected = mix(reflected, surface.film, surface.iridescence);
        entering = mix(entering, vec3f(1.0 - greatest(surface.film)), surface.iridescence);
    }
    return Split(reflected, entering * (1.0 - surface.metallic));
}

fn core_surface(color: vec3f, texels: CoreTexels, normal: vec3f, view: vec3f) -> Surface {
    var surface: Surface;
    let glossy = material.glossy != 0u;
    surface.normal = normal;
    surface.view = view;
    surface.cos_view = clamp(dot(normal, view), 1e-4, 1.0);
    surface.color = saturate(color);
    surface.metallic = saturate(material.metallic * texels.finish.b);
    surface.roughness = saturate(
        select(material.roughness * texels.finish.g, 1.0 - material.roughness * texels.finish.a, glossy),
    );
    surface.f0 = material.f0 * select(vec3f(1.0), texels.finish.rgb, glossy);
    surface.specular = material.specular;
    surface.diffuse = max(color, vec3f());
    return surface;
}

@if(LAYERS)
fn with_layers(core: Surface, texels: LayerTexels, axes: mat3x3f, scale: vec3f) -> Surface {
    var surface = core;
    surface.f0 *= texels.specular_color.rgb;
    surface.specular *= texels.specular.a;

    surface.coat_normal = mapped_normal(axes, texels.clearcoat_normal, material.clearcoat_normal_scale);
    surface.coat_roughness = material.clearcoat_roughness * texels.clearcoat_roughness.g;
    let coat_fresnel = mix(CLEARCOAT_F0, 1.0, grazing(dot(surface.coat_normal, surface.view)));
    surface.coat = material.clearcoat * texels.clearcoat.r * coat_fresnel;

    surface.sheen_color = material.sheen_color * texels.sheen_color.rgb;
    surface.sheen_roughness = material.sheen_roughness * texels.sheen_roughness.a;
    if greatest(material.sheen_color) > 0.0 {
        surface.sheen_albedo = reflectances(surface.cos_view, surface.sheen_roughness).z;
    }

    if material.iridescence > 0.0 {
        let range = material.iridescence_thickness;
        let nanometers = mix(range.x, range.y, texels.iridescence_thickness.g);
        let base = mix(surface.specular * saturate(surface.f0), surface.color, surface.metallic);
        surface.film = film_reflectance(material.iridescence_ior, nanometers, base, surface.cos_view);
        surface.iridescence = material.iridescence * texels.iridescence.r * f32(nanometers > 0.0);
    }

    let mapped = select(vec2f(1.0, 0.0), 2.0 * texels.anisotropy.rg - 1.0, material.has_anisotropy_map != 0u);
    let turn = material.anisotropy_turn;
    let along = axes * vec3f(mat2x2f(turn, vec2f(-turn.y, turn.x)) * mapped, 0.0);
    let across = unit(cross(surface.normal, along));
    surface.grain = mat3x3f(cross(across, surface.normal), across, surface.normal);
    surface.anisotropy = material.anisotropy * texels.anisotropy.b;

    let depth = material.thickness * texels.thickness.g * scale;
    let translucency = material.diffuse_transmission * texels.diffuse_transmission.a;
    let tint = material.diffuse_transmission_color * texels.diffuse_transmission_color.rgb;
    surface.translucent = translucency * tint * exp(-material.absorption * dot(depth, vec3f(1.0 / 3.0)));
    surface.diffuse *= 1.0 - translucency;
    @if(GLASS) {
        let transmission = material.transmission * texels.transmission.r;
        let path = path_through(surface.normal, surface.view, material.ior, depth);
        surface.transparent = transmission * surface.color * exp(-material.absorption * length(path));
        surface.depth = depth;
        surface.diffuse *= 1.0 - transmission;
        surface.translucent *= 1.0 - transmission;
    }
    return surface;
}

// Exposed light, and how much of what lies behind the surface is seen through it.
struct Ambient {
    light: vec3f,
    transmittance: vec3f,
}

fn ambient(surface: Surface) -> Ambient {
    let roughness = surface.roughness;
    let table = reflectances(surface.cos_view, roughness).xy;
    let shares = split(
        surface,
        specular_albedo(table, surface.cos_view, roughness, surface.f0, surface.specular),
        specular_albedo(table, surface.cos_view, roughness, surface.color, 1.0),
    );
    let scattered = diffuse_radiance(surface.normal);
    var body = surface.diffuse * scattered;
    var mirror = surface.normal;
    @if(LAYERS) var from_behind = vec3f();
    @if(LAYERS) {
        if material.diffuse_transmission > 0.0 || greatest(material.sheen_color) > 0.0 {
            from_behind = diffuse_radiance(-surface.normal);
        }
        body += surface.translucent * from_behind;
        // A brushed surface reflects as a cylinder would that lies across the stretch.
        let cylinder = surface.view - surface.grain[1] * dot(surface.grain[1], surface.view);
        let straight = 1.0 - surface.anisotropy * (1.0 - roughness);
        mirror = unit(mix(cylinder, mirror, straight * straight * straight * straight));
    }
    var light = shares.entering * body + shares.reflected * radiance(reflect(-surface.view, mirror), roughness);
    var transmittance = vec3f();
    @if(LAYERS) {
        let under_sheen = 1.0 - greatest(surface.sheen_color) * surface.sheen_albedo;
        // Sheen takes its light from low down, at a mean cosine of about 0.4 instead of 2/3.
        let from_the_sides = mix(scattered, from_behind, 0.2);
        light = light * under_sheen + surface.sheen_color * surface.sheen_albedo * from_the_sides;
        if material.clearcoat > 0.0 {
            let glint = radiance(reflect(-surface.view, surface.coat_normal), surface.coat_roughness);
            light = mix(light, glint, surface.coat);
        }
        @if(GLASS) {
            transmittance = surface.transparent * shares.entering * under_sheen * (1.0 - surface.coat);
        }
    }
    return Ambient(light, transmittance);
}

// What leaves towards the eye for each unit of a light in the direction `light`.
fn response(surface: Surface, light: vec3f) -> vec3f {
    let normal = surface.normal;
    let view = surface.view;
    let cosine = dot(normal, light);
    let cos_light = saturate(cosine);
    // A light behind the surface is treated as its mirror image in front.
    let front = light - 2.0 * min(cosine, 0.0) * normal;
    let halfway = unit(front + view);
    let edge = grazing(dot(view, halfway));
    let shares = split(
        surface,
        surface.specular * mix(surface.f0, vec3f(1.0), edge),
        mix(surface.color, vec3f(1.0), edge),
    );
    let alpha = surface.roughness * surface.roughness;
    var lobe = ggx(alpha, normal, view, front, halfway);
    var body = surface.diffuse * (cos_light / PI);
    @if(LAYERS) {
        if surface.anisotropy > 0.0 && any(surface.grain[1] != vec3f()) {
            let alphas = vec2f(mix(alpha, 1.0, surface.anisotropy * surface.anisotropy), alpha);
            lobe = stretched_ggx(alphas, view * surface.grain, front * surface.grain, halfway * surface.grain);
        }
        body += surface.translucent * (saturate(-cosine) / PI);
    }
    @if(GLASS) {
        body += surface.transparent * saturate(-cosine) * ggx(alpha * refractive_share(), normal, view, front, halfway);
    }
    var color = shares.entering * body + shares.reflected * (lobe * cos_light);
    @if(LAYERS) {
        if greatest(material.sheen_color) > 0.0 {
            let albedo = max(surface.sheen_albedo, reflectances(abs(cosine), surface.sheen_roughness).z);
            let sheen = sheen_lobe(surface.sheen_roughness, surface.cos_view, cos_light, dot(normal, halfway));
            color = color * (1.0 - greatest(surface.sheen_color) * albedo) + surface.sheen_color * (sheen * cos_light);
        }
        if material.clearcoat > 0.0 {
            let coat_alpha = surface.coat_roughness * surface.coat_roughness;
            let glint = ggx(coat_alpha, surface.coat_normal, view, light, unit(light + view));
            color = mix(color, vec3f(glint * saturate(dot(surface.coat_normal, light))), surface.coat);
        }
    }
    return color;
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    return varyings_of(place(in, frame.view));
}

@if(MASK) alias Output = Masked;
@if(!MASK)
struct Output {
    @location(0) color: vec4f,
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> Output {
    return lit(in, front);
}

// The one shading function, for fragment and compute shaders alike.
fn lit(in: Varyings, front: bool) -> Output {
    let uvs = uvs_of(in);
    let texels = core_texels(uvs);
    @if(SURFACE) let custom = shaded(in, front);
    @if(SURFACE) let base = custom.base_color;
    @if(!SURFACE) let base = in.color * texels.base_color;
    let view = unit_of_any_size(frame.parallel_view.xyz - in.from_eye * (1.0 - frame.parallel_view.w));
    let facing = facing_normal(in, front, view);
    let way_out = way_out_of_crease(view, position_steps(in), frame.samples);
    @if(!CORE_MAPS) let normal = facing;
    @if(CORE_MAPS) let axes = tangent_frame(in, front, facing);
    @if(CORE_MAPS && !SURFACE) let normal = mapped_normal(axes, texels.normal, material.normal_scale);
    @if(SURFACE) let normal = custom.normal;
    var surface = core_surface(base.rgb, texels, normal, view);
    var emitted = material.emissive * texels.emissive.rgb;
    @if(SURFACE) {
        surface.metallic = custom.metallic;
        surface.roughness = custom.roughness;
        emitted = custom.emission;
    }
    @if(LAYERS) {
        surface = with_layers(surface, layer_texels(uvs), axes, vec3f(scale_along(in, facing)));
        emitted *= 1.0 - surface.coat;
    }
    emitted += appearance_of(in.node).emission;
    surface.f0 = saturate(surface.f0);
    // Only now, as everything above needs the neighbouring pixels.
    @if(MASK) let samples = drawn_samples(alpha_of(in, texels, base), frame.phase, frame.samples, in_noise(frame.view, in.clip.xy))
        & uncut_samples(frame.view, in.node, in.from_eye, frame.samples);
    @if(MASK) if samples == 0u {
        discard;
    }

    let blended = is_blended(frame.phase);
    @if(SURFACE) let occlusion = custom.occlusion;
    @if(!SURFACE) let occlusion = mix(1.0, texels.occlusion.r, material.occlusion_strength);
    var open = occlusion;
    @if(!GLASS) if !blended {
        open *= ambient_visibility(in.clip.xy);
    }
    let around = ambient(surface);
    let list = lights_at(in.clip.xy, in.from_eye);
    var direct = emitted;
    // The loops that run for every pixel test at their end: Mesa 22's lavapipe runs the body of a
    // `for` once more, with every lane masked out.
    if list.count > 0u {
        var i = 0u;
        loop {
            // Only layers can pass light on from behind.
            @if(!LAYERS) let light = incident(list, i, in.from_eye, way_out, facing, normal);
            @if(LAYERS) let light = incident(list, i, in.from_eye, way_out, facing, vec3f());
            if greatest(light.radiance) > 0.0 {
                direct += light.radiance * response(surface, light.direction);
            }
            i++;
            continuing { break if i == list.count; }
        }
    }
    var color = around.light * open + direct * frame.exposure;

    let alpha = opacity(base.a, in.node, frame.phase);
    var covered = alpha;
    @if(GLASS) {
        let seen = behind(in.from_eye, normal, view, surface.roughness, surface.depth);
        let transmittance = around.transmittance * occlusion;
        // One alpha can pass only the grey part of the background. A tint has to be drawn.
        let grey = select(least(transmittance), 0.0, blended);
        color += transmittance * seen.rgb + (transmittance - grey) * saturate(1.0 - seen.a) * frame.unseen_light;
        covered -= grey * (1.0 - seen.a);
    }
    let stored = for_phase(for_target(storable(color)), alpha, covered, added_alpha(), frame.phase);
    @if(MASK) return Output(stored, samples);
    @if(!MASK) return Output(stored);
}
