// What the shader compiler makes users' programs call, at each turn of a loop and as they return.

import package::call::call;

// A word for each call. The host zeroes it, and reads it once the frame has finished.
var<storage, read_write> faults: array<atomic<u32>>;
// The turns that this invocation has taken, in all its loops.
var<private> turns: u32;
// The same for the loops that hold a barrier, which a workgroup must leave together.
var<private> shared_turns: u32;

// Whether the loop with this number must end. The first that does is reported.
fn is_spent(taken: ptr<private, u32>, site: u32) -> bool {
    if *taken == call.loop_budget {
        atomicStore(&faults[call.fault], site);
    }
    *taken = min(*taken, call.loop_budget) + 1u;
    return *taken > call.loop_budget;
}

fn must_stop(site: u32) -> bool {
    return is_spent(&turns, site);
}

fn must_stop_together(site: u32) -> bool {
    return is_spent(&shared_turns, site);
}

// For a function of the user's that one invocation calls several times.
fn renew_budget() {
    turns = 0u;
}

// By the bits, since a driver may assume that no comparison meets a NaN.
fn is_finite(value: vec4f) -> vec4<bool> {
    return (bitcast<vec4u>(value) & vec4u(0x7f800000u)) != vec4u(0x7f800000u);
}

// NaN becomes zero, and the rest fits half precision.
fn bounded(value: vec4f) -> vec4f {
    let is_number = (bitcast<vec4u>(value) & vec4u(0x7fffffffu)) <= vec4u(0x7f800000u);
    return clamp(select(vec4f(), value, is_number), vec4f(-60000.0), vec4f(60000.0));
}

// With x, y and w all zero, a corner leaves its triangle no area, wherever the others are.
fn guard_position(position: vec4f) -> vec4f {
    return select(vec4f(0.0, 0.0, -1.0, 0.0), position, all(is_finite(position)));
}

fn guard_color(given: vec4f) -> vec4f {
    let color = bounded(given);
    let alpha = select(color.a, saturate(color.a), call.premultiply != 0u);
    let rgb = select(color.rgb, max(color.rgb, vec3f()) * alpha, call.premultiply != 0u);
    let brightness = saturate(max(rgb.r, max(rgb.g, rgb.b)));
    return vec4f(rgb, dot(call.alpha_weights, vec3f(alpha, brightness, 1.0)));
}

// Never called. Naming it makes the linker keep the others.
fn all_guards() {
    _ = must_stop(0u) || must_stop_together(0u);
    _ = guard_position(vec4f()) + guard_color(vec4f());
}
