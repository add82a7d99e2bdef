// Where a pixel's samples are.

// Vulkan's standard locations in 16ths of a pixel, with x in the high digit, for 1, 2, 4, 8 and 16
// samples in turn.
const PLACES = array(
    0x88u,
    0xccu, 0x44u,
    0x62u, 0xe6u, 0x2au, 0xaeu,
    0x95u, 0x7bu, 0xd9u, 0x53u, 0x3du, 0x17u, 0xbfu, 0xf1u,
    0x99u, 0x75u, 0x5au, 0xc7u, 0x36u, 0xadu, 0xdbu, 0xb3u, 0x6eu, 0x81u, 0x42u, 0x2cu, 0x08u, 0xf4u, 0xefu, 0x10u,
);

// From the middle of a pixel with `count` samples to one of them, in pixels.
fn sample_offset(sample: u32, count: u32) -> vec2f {
    let place = PLACES[min(count, 16u) - 1u + sample % 16u];
    return vec2f(vec2u(place >> 4u, place & 15u)) / 16.0 - 0.5;
}
