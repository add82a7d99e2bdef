//! Debug views, which take the place of all shading and draw straight into the output.

use super::attachment::{SlotGroups, SlotImages};
use super::fullscreen::{Fullscreen, Surface};
use super::scene_target::{DEPTH, SceneTarget};
use super::{PassContext, Technique};
use crate::backend::*;
use crate::render::DebugView;
use crate::render::device::{Gpu, Image};
use crate::render::input::{Canvas, ObjectPass, PassPlan, Step};
use crate::render::prepared::GroupClass;
use crate::render::resources::{LIT_ATTRIBUTES, Maps, Stage, WIDE_ATTRIBUTES};
use crate::render::target::List;
use crate::{AlphaMode, Projection, Topology};
use glam::{Vec3, Vec4};

/// Above this, a wireframe's pixels are small enough to need no smoothing.
const MOST_SMOOTHED_PIXELS: u64 = 4 << 20;

/// `Constants` in `debug.wesl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Constants {
    parallel_view: Vec4,
    shown: u32,
    encode_srgb: u32,
    padding: [u32; 2],
}

#[derive(Default)]
pub(super) struct Debug {
    samples: SlotImages,
    depth: SlotImages,
    slopes: SlotImages,
    slope_depth: SlotImages,
    slope_groups: SlotGroups,
}

impl Debug {
    pub(super) fn compile(
        &mut self,
        context: &mut PassContext<'_>,
        shown: DebugView,
    ) -> DeviceResult<()> {
        let (view, output, samples) = (context.view, context.output, context.samples());
        let desc = |label, format| ImageDesc {
            samples,
            ..ImageDesc::flat(label, output.extent, format, ImageUsage::ATTACHMENT)
        };
        let depth = begin(context, &mut self.depth, desc("debug depth", DEPTH))?;
        let mut color = Surface { canvas: Canvas::Output, desc: output };
        if samples > 1 {
            color = begin(context, &mut self.samples, desc("debug samples", output.format))?.into();
        }
        let background = view.background.stored_as(output.format).extend(1.0).to_array();
        let mut plan = plan("debug", color, depth, background);
        if samples > 1 {
            (plan.colors[0].resolve, plan.colors[0].store) = (Some(Canvas::Output), false);
        }
        let constants = Constants {
            parallel_view: match view.camera.projection() {
                Projection::Orthographic { .. } => (view.camera.rotation() * Vec3::Z).extend(1.0),
                _ => Vec4::ZERO,
            },
            shown: shown as u32,
            encode_srgb: u32::from(!output.format.is_srgb()),
            padding: [0; 2],
        };
        draw(context, plan, bytemuck::bytes_of(&constants), |class| Some(surface(class, shown)))?;
        if shown == DebugView::Wireframe { self.edges(context) } else { Ok(()) }
    }

    /// Drawing triangles as lines is an optional feature. Instead each is filled with values that
    /// no neighbour shares, and a line is drawn wherever those change.
    fn edges(&mut self, context: &mut PassContext<'_>) -> DeviceResult<()> {
        let output = context.output;
        let Extent { width, height } = output.extent;
        let smoothed = u64::from(width) * u64::from(height) <= MOST_SMOOTHED_PIXELS
            && 2 * width.max(height) <= context.gpu.info().max_image_side;
        let scale = 1 + u32::from(smoothed);
        let extent = Extent::new(scale * width, scale * height);
        let usage = ImageUsage::DRAWN_AND_SAMPLED;
        let desc = ImageDesc::flat("slopes", extent, Format::Rgba16Float, usage);
        let slopes = begin(context, &mut self.slopes, desc)?;
        let desc = ImageDesc::flat("slope depth", extent, DEPTH, ImageUsage::ATTACHMENT);
        let depth = begin(context, &mut self.slope_depth, desc)?;
        draw(context, plan("slopes", slopes.into(), depth, [0.0; 4]), &[], |class| {
            (class.topology == Topology::Triangles).then(|| Technique {
                vertex: if class.deformed { "wire.deformed" } else { "wire.rigid" },
                fragment: Some("wire.slopes"),
                attributes: &LIT_ATTRIBUTES[..1],
                material_layout: &[],
                ..surface(class, DebugView::Wireframe)
            })
        })?;

        let PassContext { gpu, script, slot, .. } = context;
        let (bindings, constants) =
            ([Binding::Texture(slopes.view)], [scale, u32::from(!output.format.is_srgb())]);
        let edges = Fullscreen {
            name: "edges",
            fragment: "edges",
            group: self.slope_groups.get(gpu, *slot, &[BindingKind::Texture], &bindings)?,
            constants: bytemuck::bytes_of(&constants),
            blend: Blend::Premultiplied,
        };
        let edges = edges.onto(gpu, Surface { canvas: Canvas::Output, desc: output })?;
        let filled = slopes.whole().transition(ImageState::Attachment, ImageState::Sampled);
        script.steps.extend([
            Step::Transition(filled),
            Step::FollowOutput,
            Step::Fullscreen(edges),
        ]);
        Ok(())
    }

    pub(super) fn release(&mut self, gpu: &mut Gpu) {
        self.slope_groups.release(gpu);
        for images in [&mut self.samples, &mut self.depth, &mut self.slopes, &mut self.slope_depth]
        {
            images.release(gpu);
        }
    }
}

/// The slot's image, ready to be drawn into.
fn begin(
    context: &mut PassContext<'_>,
    images: &mut SlotImages,
    desc: ImageDesc,
) -> DeviceResult<Image> {
    let image = images.get(context.gpu, context.slot, desc)?;
    let transition = image.whole().transition(ImageState::Unused, ImageState::Attachment);
    context.script.steps.push(Step::Transition(transition));
    Ok(image)
}

fn plan(name: &'static str, color: Surface, depth: Image, clear: [f32; 4]) -> PassPlan {
    let target = SceneTarget { color, samples: None, depth, light: None };
    target.last_pass(name, Load::Clear(clear), Load::Clear([0.0; 4]))
}

/// Draws all that the camera sees.
fn draw(
    context: &mut PassContext<'_>,
    plan: PassPlan,
    constants: &[u8],
    technique: impl Fn(GroupClass) -> Option<Technique>,
) -> DeviceResult<()> {
    let states = context.draw_states(0, &plan.formats, technique)?;
    let lists =
        [List::Unsorted(0), List::Sorted(Stage::Transmissive), List::Sorted(Stage::Blended)].into();
    let constants = constants.iter().copied().collect();
    context.script.steps.push(Step::Objects(ObjectPass { plan, lists, states, constants }));
    Ok(())
}

fn surface(class: GroupClass, shown: DebugView) -> Technique {
    let narrow = (["lit.rigid", "lit.deformed"], LIT_ATTRIBUTES);
    let ((vertex, attributes), fragment) = match class.material.maps {
        Maps::BaseColor => (narrow, "debug.plain"),
        Maps::Core | Maps::Few => (narrow, "debug.core"),
        Maps::All => ((["lit.wide.rigid", "lit.wide.deformed"], WIDE_ATTRIBUTES), "debug.wide"),
    };
    let blended = class.material.alpha_mode == AlphaMode::Blend && shown != DebugView::Wireframe;
    Technique {
        vertex: vertex[usize::from(class.deformed)],
        fragment: Some(fragment),
        attributes,
        pass_group: None,
        material_layout: class.material.layout(),
        blend: if blended { Blend::Premultiplied } else { Blend::Replace },
        depth: if blended { DepthMode::Test } else { DepthMode::TestAndWrite },
        depth_clamp: false,
    }
}
