//! Which batches the compute path draws. The rest stay on the rasteriser, over the same depth.

use crate::render::gpu_scene::{Batches, RenderQueue, ShaderKey};
use crate::{AlphaMode, Topology};

/// Each batch with a user's shader has dispatches of its own. A scene with more leaves them all to the
/// rasteriser.
pub(crate) const MAX_WITH_SHADERS: usize = 16;

impl ShaderKey {
    pub(in crate::render::gpu_scene) fn can_be_computed(&self) -> bool {
        (self.topology, self.queue()) == (Topology::Triangles, RenderQueue::Opaque)
            && self.material.shader.is_none_or(|shader| shader.runs_in_compute)
            && !self.material.maps.is_wide()
    }

    /// Whether a user's shader has a say in which samples it covers.
    pub(crate) fn is_placed_by_user(&self) -> bool {
        self.material.shader.is_some()
            && (self.max_displacement() > 0.0 || self.material.alpha_mode == AlphaMode::Mask)
    }
}

impl Batches {
    pub(crate) fn computes(&self, class: ShaderKey) -> bool {
        class.can_be_computed() && (class.material.shader.is_none() || self.computes_shaders())
    }

    pub(super) fn computes_shaders(&self) -> bool {
        self.with_shaders <= MAX_WITH_SHADERS
    }

    /// Whether the compute path would leave nothing to the rasteriser.
    pub(crate) fn are_all_computed(&self) -> bool {
        self.kinds.iter().all(|kind| self.computes(kind.class))
    }
}
