//! Depth-only drawing into the layers of an array image, for the passes that need such maps.

use super::scene_target::DEPTH;
use super::{PassContext, Technique};
use crate::backend::*;
use crate::render::device::{Gpu, Image, Owned};
use crate::render::input::{AttachmentPlan, Canvas, ObjectPass, PassPlan, Step};
use crate::render::prepared::GroupClass;
use crate::render::resources::{Stage, UNLIT_ATTRIBUTES};
use crate::render::target::{List, SLOTS};
use crate::{AlphaMode, Topology};
use std::ops::Range;

/// Which surfaces a map holds. Points and lines have no area, and are in none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Casters {
    /// Both sides of everything but glass, through which lights must reach what is behind it.
    BlockingLight,
    /// Both sides of everything.
    All,
    /// What the camera's own depth holds.
    Visible,
}

impl Casters {
    fn technique(self, class: GroupClass) -> Option<Technique> {
        let is_glass = class.material.stage == Stage::Transmissive;
        if class.topology != Topology::Triangles || is_glass && self != Self::All {
            return None;
        }
        if self == Self::Visible && class.material.stage != Stage::Opaque {
            return None;
        }
        let fragment = match class.material.alpha_mode {
            AlphaMode::Opaque => None,
            AlphaMode::Mask => Some("depth.mask"),
            AlphaMode::Blend => Some("depth.blend"),
        };
        let vertex = match (fragment.is_some(), class.deformed) {
            (false, false) => "depth.rigid",
            (false, true) => "depth.deformed",
            (true, false) => "depth.cut.rigid",
            (true, true) => "depth.cut.deformed",
        };
        Some(Technique {
            vertex,
            fragment,
            attributes: if fragment.is_some() { UNLIT_ATTRIBUTES } else { &UNLIT_ATTRIBUTES[..1] },
            pass_group: None,
            material_layout: if fragment.is_some() { class.material.layout() } else { &[] },
            blend: Blend::Replace,
            depth: DepthMode::TestAndWrite,
            depth_clamp: false,
        })
    }
}

struct Layers {
    image: Image,
    array: ViewHandle,
    each: Vec<ViewHandle>,
}

/// An array of maps for each frame slot. It keeps the most layers that it has needed.
#[derive(Default)]
pub(super) struct DepthMaps([Option<Owned<Layers>>; SLOTS]);

impl DepthMaps {
    /// Appends a pass for each of `viewpoints`, and returns the array, ready to be sampled.
    pub(super) fn draw(
        &mut self,
        context: &mut PassContext<'_>,
        name: &'static str,
        viewpoints: Range<usize>,
        extent: Extent,
        casters: Casters,
    ) -> DeviceResult<ViewHandle> {
        let kept = &mut self.0[context.slot];
        context.gpu.retire(kept.take_if(|layers| {
            layers.image.desc.extent != extent || layers.each.len() < viewpoints.len()
        }));
        let layers = match kept {
            Some(layers) => layers,
            None => kept.insert(Layers::new(context.gpu, name, extent, viewpoints.len() as u32)?),
        };
        let whole = layers.image.whole();
        let transition = |from, to| Step::Transition(whole.transition(from, to));
        context.script.steps.push(transition(ImageState::Unused, ImageState::Attachment));
        for (viewpoint, &view) in viewpoints.zip(&layers.each) {
            let formats =
                AttachmentFormats { colors: Default::default(), depth: Some(DEPTH), samples: 1 };
            let states =
                context.draw_states(viewpoint, &formats, |class| casters.technique(class))?;
            for state in context.script.states[states.clone()].iter_mut().flatten() {
                state.cull_back &= casters == Casters::Visible;
            }
            let depth = Some(AttachmentPlan {
                canvas: Canvas::View(view),
                load: Load::Clear([0.0; 4]),
                store: true,
                resolve: None,
            });
            context.script.steps.push(Step::Objects(ObjectPass {
                plan: PassPlan { name, extent, formats, colors: Default::default(), depth },
                lists: [List::Unsorted(viewpoint)].into_iter().collect(),
                states,
                constants: Default::default(),
            }));
        }
        context.script.steps.push(transition(ImageState::Attachment, ImageState::Sampled));
        Ok(layers.array)
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        gpu.retire(self.0.iter_mut().filter_map(Option::take));
    }
}

impl Layers {
    fn new(
        gpu: &mut Gpu,
        label: &'static str,
        extent: Extent,
        layers: u32,
    ) -> DeviceResult<Owned<Self>> {
        let usage = ImageUsage::DRAWN_AND_SAMPLED;
        gpu.build(|new| {
            let image =
                new.image(ImageDesc { layers, ..ImageDesc::flat(label, extent, DEPTH, usage) })?;
            let array = new.view(image.whole(), ViewKind::Array)?;
            let layer = |index| ImageRange { layers: index..index + 1, ..image.whole() };
            let each = (0..layers).map(|index| new.view(layer(index), ViewKind::Flat));
            Ok(Self { image, array, each: each.collect::<DeviceResult<_>>()? })
        })
    }
}
