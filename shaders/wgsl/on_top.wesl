// Reading a depth buffer in which `vertex.wesl` has given nodes on top the nearest share of the range.

// The depth that the projection gave. With a share of 1, that is exactly the stored one.
fn true_depth(stored: f32, top_share: f32) -> f32 {
    let start = 1.0 - top_share;
    return select(stored, (stored - start) / top_share, top_share < 1.0 && stored >= start);
}
