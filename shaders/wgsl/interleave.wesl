// Estimates that take few samples take different ones at each of four by four pixels, which the
// pass after them averages.

const TAU = 6.2831853;

// Two numbers between 0 and 1. Over any four by four pixels, each takes sixteen even steps.
fn interleaved(pixel: vec2f) -> vec2f {
    let at = vec2u(pixel) % 4u;
    let index = 4u * at.y + at.x;
    return (vec2f(vec2u(index, 7u * index % 16u)) + 0.5) / 16.0;
}

fn heading(angle: f32) -> vec2f {
    return vec2f(cos(angle), sin(angle));
}
