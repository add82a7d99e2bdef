//! The scene's images at one point of a frame: running the passes there, and the copies that they read.

use super::graph::FORMAT;
use super::resident::Step;
use super::{FaultLog, Graph, Point, Resident};
use crate::backend::{Format, ImageDesc};
use crate::render::device::Uploader;
use crate::render::graph::{self, Bindable, Buffer, Image};
use crate::render::programs::{self, CopySceneColor, CopySceneDepth, ShowPicture, V1Bindings};
use crate::{Extent, View};
use glam::Mat4;
use std::ops::Range;

/// All that one frame's passes of the user's need, besides its graph.
pub(crate) struct UserPasses<'a> {
    pub(crate) view: &'a View,
    pub(crate) resident: &'a mut Resident,
    pub(crate) faults: &'a mut FaultLog,
    pub(crate) uploader: &'a mut Uploader,
    /// The share of the range of depth that the view's nodes on top have, or 1 if there are none.
    pub(crate) top_share: f32,
}

pub(super) struct Scene<'a, 'g> {
    pub(super) point: Point,
    pub(super) color: &'a mut Image<'g>,
    pub(super) depth: &'a mut Image<'g>,
    /// What opaque unlit surfaces have in `color`.
    pub(super) unlit_alpha: f32,
    pub(super) camera: V1Bindings<'g>,
    top_share: f32,
    /// The samples that the copies are of, if not all.
    sample: Option<u32>,
    /// Each is made when it is first read, and forgotten when the scene's image is written.
    color_copy: Option<Image<'g>>,
    depth_copy: Option<Image<'g>>,
}

impl UserPasses<'_> {
    fn has(&self, point: Point) -> bool {
        self.view.passes.iter().any(|pass| pass.point == point)
    }

    /// Declares the passes at `point`. If there are any, the last pass of the graph is then one that
    /// draws into `color`, which is what resolving needs.
    pub(crate) fn run<'g>(
        &mut self,
        graph: &mut graph::Graph<'g>,
        point: Point,
        (color, unlit_alpha): (&mut Image<'g>, f32),
        depth: &mut Image<'g>,
    ) {
        if !self.has(point) {
            return;
        }
        let camera = V1Bindings { camera: upload_camera(graph, self.view, color.extent()) };
        let (sample, color_copy, depth_copy) = (None, None, None);
        let mut lent = Graph {
            graph,
            scene: Scene {
                point,
                color,
                depth,
                unlit_alpha,
                camera,
                top_share: self.top_share,
                sample,
                color_copy,
                depth_copy,
            },
            view: self.view,
            resident: self.resident,
            faults: self.faults,
            uploader: self.uploader,
            loop_budget: 0,
            step: Step::default(),
        };
        for pass in self.view.passes.iter().filter(|pass| pass.point == point) {
            lent.loop_budget = pass.loop_budget;
            (pass.declare)(&mut lent);
        }
        if color.desc().samples > 1 && !graph.was_last_drawn(color) {
            graph.render("resolve", [color.into()]);
        }
    }

    /// Has `tone_map` fill `target`, or else an image that the last passes work on first.
    pub(crate) fn finish_picture<'g>(
        &mut self,
        graph: &mut graph::Graph<'g>,
        depth: &mut Image<'g>,
        target: &mut Image<'g>,
        tone_map: impl FnOnce(&mut graph::Graph<'g>, &mut Image<'g>),
    ) {
        if !self.has(Point::AfterToneMapping) {
            return tone_map(graph, target);
        }
        // A window's image cannot be read.
        let mut picture =
            graph.image("picture", ImageDesc::new(target.extent(), Format::Rgba8Srgb));
        tone_map(graph, &mut picture);
        self.run(graph, Point::AfterToneMapping, (&mut picture, 1.0), depth);
        let srgb = target.desc().format.is_srgb();
        graph.fullscreen("show_picture", ShowPicture { color: &picture, srgb }, target);
    }
}

pub(super) fn upload_camera<'g>(
    graph: &mut graph::Graph<'g>,
    view: &View,
    extent: Extent,
) -> Buffer<'g> {
    let (camera, aspect_ratio) = (&view.camera, extent.aspect_ratio());
    let projection = camera.fitted(aspect_ratio).projection().matrix(aspect_ratio);
    let inverse_view = Mat4::from_rotation_translation(camera.rotation(), camera.position());
    let row = programs::Camera {
        view: Mat4::from_quat(camera.rotation().inverse())
            * Mat4::from_translation(-camera.position()),
        inverse_view,
        projection,
        inverse_projection: projection.as_dmat4().inverse().as_mat4(),
        position: camera.position(),
        exposure: view.exposure,
        size: extent.as_vec2(),
        ..bytemuck::Zeroable::zeroed()
    };
    graph.upload("the camera", 1, |rows| rows[0] = row)
}

impl<'g> Scene<'_, 'g> {
    /// Has later copies be of one sample, or with `None` of all.
    pub(super) fn look_at_sample(&mut self, sample: Option<u32>) {
        if std::mem::replace(&mut self.sample, sample) != sample {
            (self.color_copy, self.depth_copy) = (None, None);
        }
    }

    pub(super) fn note_written(&mut self, depth_too: bool) {
        self.color_copy = None;
        self.depth_copy.take_if(|_| depth_too);
    }

    pub(super) fn samples_of(&self, image: &Image<'g>) -> Range<i32> {
        let range = self.sample.map_or(0..image.desc().samples, |sample| sample..sample + 1);
        range.start as i32..range.end as i32
    }

    pub(super) fn color_copy(&mut self, graph: &mut graph::Graph<'g>) -> &Image<'g> {
        let (Range { start: first, end }, source) = (self.samples_of(self.color), &*self.color);
        self.color_copy.get_or_insert_with(|| {
            let mut copy = graph.image("scene colour", ImageDesc::new(source.extent(), FORMAT));
            let (color, multisampled) = (Some(source), source.desc().samples > 1);
            let program = CopySceneColor {
                color,
                color_samples: color,
                first,
                count: end - first,
                multisampled,
            };
            graph.fullscreen("scene_color", program, &mut copy);
            copy
        })
    }

    /// The same, for one who is about to write the scene's colour.
    pub(super) fn take_color_copy(&mut self, graph: &mut graph::Graph<'g>) -> Image<'g> {
        self.color_copy(graph);
        self.color_copy.take().expect("it has just been made")
    }

    pub(super) fn depth_copy(&mut self, graph: &mut graph::Graph<'g>) -> Bindable<'g> {
        let (Range { start: first, end }, source) = (self.samples_of(self.depth), &*self.depth);
        let copy = self.depth_copy.get_or_insert_with(|| {
            let desc = ImageDesc::new(source.extent(), Format::R32Float);
            let mut copy = graph.image("scene depth", desc);
            let program = CopySceneDepth {
                depth: Some(source),
                depth_samples: Some(source),
                v1: &self.camera,
                top_share: self.top_share,
                first,
                count: end - first,
                multisampled: source.desc().samples > 1,
            };
            graph.fullscreen("scene_depth", program, &mut copy);
            copy
        });
        (&*copy).into()
    }
}
