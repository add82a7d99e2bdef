//! What counts in a pick.

use super::Hit;
use crate::{Appearance, NodeId, Section};

type NodeFilter<'a> = Box<dyn Fn(NodeId) -> bool + 'a>;
type HitFilter<'a> = Box<dyn Fn(&Hit) -> bool + 'a>;

/// What counts in a pick. By default, that is what a default view draws.
/// [`View::pick_options`](crate::View::pick_options) gives those for any other.
///
/// Filters are asked in no particular order, and also about things that turn out to be hidden
/// behind others.
///
/// ```
/// # use fire_core::{NodeId, PickOptions};
/// # fn options(dragged: NodeId) -> PickOptions<'static> {
/// // All but one node, and only left of x = 0, seen from inside too.
/// PickOptions::new().nodes(move |node| node != dragged).hits(|hit| hit.position.x < 0.0).back_faces(true)
/// # }
/// ```
#[must_use]
pub struct PickOptions<'a> {
    nodes: Option<NodeFilter<'a>>,
    hits: Option<HitFilter<'a>>,
    pub(super) layers: u32,
    pub(super) sections: &'a [Section],
    pub(super) back_faces: bool,
    pub(super) ignore_alpha: bool,
}

impl Default for PickOptions<'_> {
    fn default() -> Self {
        let (layers, sections) = (Appearance::DEFAULT_LAYERS, &[]);
        Self { nodes: None, hits: None, layers, sections, back_faces: false, ignore_alpha: false }
    }
}

impl<'a> PickOptions<'a> {
    /// All that a default view draws counts: the first layer, with no section.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only the nodes on these layers count, as in [`View::layers`](crate::View::layers).
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// What these cut away does not count, and the nearest hit of a ray may be on one of their caps.
    pub fn sections(self, sections: &'a [Section]) -> Self {
        Self { sections, ..self }
    }

    /// Only the nodes that `filter` accepts count. It is asked about the node that has the
    /// drawable, not about its ancestors, and before any triangle is read.
    pub fn nodes(self, filter: impl Fn(NodeId) -> bool + 'a) -> Self {
        Self { nodes: Some(Box::new(filter)), ..self }
    }

    /// Only the hits that `filter` accepts count. A ray goes on through the others.
    pub fn hits(self, filter: impl Fn(&Hit) -> bool + 'a) -> Self {
        Self { hits: Some(Box::new(filter)), ..self }
    }

    /// Whether rays also hit the backs of one-sided materials, which are not drawn.
    pub fn back_faces(self, back_faces: bool) -> Self {
        Self { back_faces, ..self }
    }

    /// Whether rays also hit where alpha or opacity hides a surface or makes it faint, as in an x-ray view.
    pub fn ignore_alpha(self, ignore_alpha: bool) -> Self {
        Self { ignore_alpha, ..self }
    }

    pub(super) fn accepts_node(&self, node: NodeId) -> bool {
        self.nodes.as_ref().is_none_or(|filter| filter(node))
    }

    /// Whether [`Self::accepts_hit`] can refuse one.
    pub(super) fn filters_hits(&self) -> bool {
        self.hits.is_some() || !self.sections.is_empty()
    }

    pub(super) fn accepts_hit(&self, hit: &Hit, appearance: &Appearance) -> bool {
        let is_cut =
            appearance.sectioned && self.sections.iter().any(|it| it.removes(hit.position));
        !is_cut && self.passes_filter(hit)
    }

    pub(super) fn passes_filter(&self, hit: &Hit) -> bool {
        self.hits.as_ref().is_none_or(|filter| filter(hit))
    }
}

impl std::fmt::Debug for PickOptions<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PickOptions")
            .field("layers", &self.layers)
            .field("sections", &self.sections)
            .field("back_faces", &self.back_faces)
            .field("ignore_alpha", &self.ignore_alpha)
            .finish_non_exhaustive()
    }
}
