//! A graph's handle cannot be kept past its graph.

use fire_backend_mock::Mock;
use fire_core::Renderer;

#[cfg_attr(test, test)]
fn main() {
    let (mut renderer, mut kept) = (Renderer::new(Mock::new()).unwrap(), Vec::new());
    let result = renderer.run_graph(4, |graph, result| {
        graph.fill(result, 7);
        #[cfg(not(test))]
        kept.push(graph.buffer("kept", 4));
        #[cfg(test)]
        kept.push(graph.device().max_image_side);
    });
    assert_eq!((result.unwrap(), kept.len()), (7_u32.to_ne_bytes().to_vec(), 1));
}
