// The lobes of glTF's material model, for one light direction. `alpha` is roughness squared.

import package::common::PI;

// A smoother lobe would be too narrow for a punctual light to show in.
const MIN_ALPHA = 0.002;

// Schlick's share of the grazing reflectance.
fn grazing(cosine: f32) -> f32 {
    let rest = saturate(1.0 - cosine);
    let squared = rest * rest;
    return squared * squared * rest;
}

// GGX with height-correlated Smith masking, without Fresnel.
fn ggx(alpha: f32, normal: vec3f, view: vec3f, light: vec3f, halfway: vec3f) -> f32 {
    let squared = max(alpha * alpha, MIN_ALPHA * MIN_ALPHA);
    let cos_half = dot(normal, halfway);
    // The cross product keeps the precision that 1 - cos^2 loses near the peak.
    let tilt = cross(normal, halfway);
    let spread = dot(tilt, tilt) + cos_half * cos_half * squared;
    let cosines = clamp(vec2f(dot(normal, view), dot(normal, light)), vec2f(1e-4), vec2f(1.0));
    let masking = dot(cosines.yx, sqrt(cosines * cosines * (1.0 - squared) + squared));
    return 0.5 * squared / max(PI * spread * spread * masking, 1e-20);
}

// The same with one alpha along x and another along y. The directions are in the lobe's own space.
fn stretched_ggx(alphas: vec2f, view: vec3f, light: vec3f, halfway: vec3f) -> f32 {
    let stretch = vec3f(max(alphas, vec2f(MIN_ALPHA)), 1.0);
    let slope = halfway / stretch;
    let spread = dot(slope, slope);
    let masking = max(light.z, 1e-4) * length(view * stretch) + max(view.z, 1e-4) * length(light * stretch);
    return 0.5 / max(PI * stretch.x * stretch.y * spread * spread * masking, 1e-20);
}

// Conty Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF" (2017).
fn sheen_lobe(roughness: f32, cos_view: f32, cos_light: f32, cos_half: f32) -> f32 {
    let alpha = max(roughness * roughness, 0.005);
    let sine_squared = max(1.0 - cos_half * cos_half, 1e-8);
    let distribution = (2.0 + 1.0 / alpha) * pow(sine_squared, 0.5 / alpha) / (2.0 * PI);

    // Their fit of Smith's lambda, at both angles and at 0.5, about which it is mirrored.
    let smoothness = (1.0 - alpha) * (1.0 - alpha);
    let cosines = vec3f(cos_view, cos_light, 0.5);
    let x = max(min(cosines, 1.0 - cosines), vec3f(1e-8));
    let fit = mix(vec4f(21.5473, 3.82987, 0.19823, -1.97760), vec4f(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    let logs = fit.x / (1.0 + fit.y * pow(x, vec3f(fit.z))) + fit.w * x + mix(-4.32054, -4.85967, smoothness);
    let lambdas = exp(select(2.0 * logs.z - logs.xy, logs.xy, cosines.xy < vec2f(0.5)));
    return distribution / max((1.0 + lambdas.x + lambdas.y) * 4.0 * cos_view * cos_light, 1.0);
}
