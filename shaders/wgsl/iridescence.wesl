// The reflectance of a thin film over a base, after Belcour and Barla, "A Practical Extension to
// Microfacet Theory for the Modeling of Varying Iridescence" (2017).

import package::brdf::grazing;
import package::common::PI;

// The colour of the interference between waves whose paths differ by `nanometers`. The eye's three
// curves are fitted by four Gaussians, whose Fourier transforms have a closed form.
fn interference(nanometers: f32, shift: vec3f) -> vec3f {
    // For X, Y, Z and the second peak of X: the area, the mean and the variance, in 1/nm.
    const AREAS = vec4f(0.846589, 1.000218, 1.001122, 0.153868);
    const MEANS = vec4f(1.6810e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);
    const VARIANCES = vec4f(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
    const XYZ_TO_RGB = mat3x3f(
        3.2404542, -0.9692660, 0.0556434,
        -1.5371385, 1.8760108, -0.2040259,
        -0.4985314, 0.0415560, 1.0572252,
    );
    let phase = 2.0 * PI * nanometers;
    let peaks = AREAS * cos(MEANS * phase + shift.xyzx) * exp(-VARIANCES * phase * phase);
    return XYZ_TO_RGB * vec3f(peaks.x + peaks.w, peaks.y, peaks.z);
}

fn film_reflectance(film_ior: f32, nanometers: f32, base_f0: vec3f, cos_view: f32) -> vec3f {
    // A film that thins to nothing fades into the air.
    let ior = mix(1.0, film_ior, smoothstep(0.0, 0.03, nanometers));
    let cos_inside = sqrt(max(1.0 - (1.0 - cos_view * cos_view) / (ior * ior), 0.0));
    let top_root = (ior - 1.0) / (ior + 1.0);
    let top = mix(top_root * top_root, 1.0, grazing(cos_view));
    let base_root = sqrt(clamp(base_f0, vec3f(), vec3f(0.9999)));
    let base_ior = (1.0 + base_root) / (1.0 - base_root);
    let bottom_root = (base_ior - ior) / (base_ior + ior);
    let bottom = mix(bottom_root * bottom_root, vec3f(1.0), grazing(cos_inside));

    let path = 2.0 * ior * nanometers * cos_inside;
    let shift = select(vec3f(PI), vec3f(2.0 * PI), base_ior < vec3f(ior));
    let round_trip = clamp(top * bottom, vec3f(1e-5), vec3f(0.9999));
    let through = 1.0 - top;
    let from_inside = through * through * bottom / (1.0 - round_trip);
    let first = (from_inside - through) * sqrt(round_trip);
    let fringes = interference(path, shift) + sqrt(round_trip) * interference(2.0 * path, 2.0 * shift);
    return saturate(top + from_inside + 2.0 * first * fringes);
}
