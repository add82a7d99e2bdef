// `textureSample` for users' `surface` functions in compute, where the device has no derivatives.
//
// The function first runs three times to probe: at the next pixel across, the next down, and its own.
// Those runs note where each read falls, and the driver drops whatever else they work out. The compiler
// sends the user's calls here.

const PROBES = 3u;
// Later reads share the last one's gradients.
const MAX_READS = 16u;

var<private> probe: u32;
var<private> read_count: u32;
var<private> places: array<mat3x2f, MAX_READS>;

// Starts one of the probes, or with `PROBES` the run that counts.
fn begin_run(run: u32) {
    probe = run;
    read_count = 0u;
}

fn textureSample(image: texture_2d<f32>, with_sampler: sampler, uv: vec2f) -> vec4f {
    let read = min(read_count, MAX_READS - 1u);
    read_count++;
    if probe < PROBES {
        places[read][probe] = uv;
        return textureSampleLevel(image, with_sampler, uv, 0.0);
    }
    let noted = places[read];
    return textureSampleGrad(image, with_sampler, uv, noted[0] - noted[2], noted[1] - noted[2]);
}
