//! What a user's draw covers, and how it meets what is there.

use crate::Topology;

/// How a draw's colour is combined with what is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blending {
    /// It replaces it, and in the scene writes its depth.
    Opaque,
    /// It covers the share that its alpha says.
    Alpha,
    /// It is multiplied by its alpha and added, so the order of drawing does not matter.
    Additive,
}

/// The vertices of a draw, which the program makes up from their numbers.
///
/// By default it is one opaque instance, which the scene's surfaces hide. Both faces are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Draw {
    pub(super) topology: Topology,
    pub(super) vertices: u32,
    pub(super) instances: u32,
    pub(super) blending: Blending,
    pub(super) tests_depth: bool,
}

impl Draw {
    /// `count` instances of two triangles, for `quad_corner` and `billboard`.
    pub fn quads(count: u32) -> Self {
        Self::new(Topology::Triangles, 6).instances(count)
    }

    /// This many vertices. Points and lines are one pixel wide.
    pub fn new(topology: Topology, vertices: u32) -> Self {
        Self { topology, vertices, instances: 1, blending: Blending::Opaque, tests_depth: true }
    }

    /// Draws the vertices this many times.
    pub fn instances(self, instances: u32) -> Self {
        Self { instances, ..self }
    }

    /// Combines its colour in this way.
    pub fn blending(self, blending: Blending) -> Self {
        Self { blending, ..self }
    }

    /// Draws over the scene's surfaces, however near they are, and writes no depth.
    pub fn on_top(self) -> Self {
        Self { tests_depth: false, ..self }
    }
}
