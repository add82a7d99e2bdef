//! From the camera's visibility buffer to light and outputs, and from those to attachments.

use super::ComputePath;
use crate::backend::{DepthMode, Format};
use crate::render::graph::{Attachment, Buffer, Draw, Graph, Image, Instances, Launch, Raster};
use crate::render::passes::forward::Lighting;
use crate::render::passes::transparency::Phase;
use crate::render::passes::{HDR, resolve, tone_map};
use crate::render::programs::{HandOver, HandOverDepth, HandOverDepthVariant, HandOverVariant};
use crate::render::programs::{OutputsFromKeys, Shade, ShadeSettings};
use crate::render::visibility::CAMERA;
use bytemuck::Zeroable;
use glam::Vec2;

/// What the camera sees, sample by sample.
pub(in crate::render::passes) struct Samples<'g> {
    pub(in crate::render::passes) light: Buffer<'g>,
    pub(in crate::render::passes) count: u32,
    keys: Buffer<'g>,
}

fn with_depth() -> Raster {
    Raster { depth: DepthMode::TestAndWrite, ..Raster::default() }
}

impl<'g> ComputePath<'_, 'g> {
    /// `behind` shows where no surface does, or else the view's background colour. `direct` is the
    /// format of a target that gets the samples as they are.
    pub(in crate::render::passes) fn shade(
        &mut self,
        graph: &mut Graph<'g>,
        lighting: Option<&Lighting<'g>>,
        behind: Option<Image<'g>>,
        direct: Option<Format>,
    ) -> Samples<'g> {
        let (view, count) = (self.frame.view, self.sample_count(graph));
        let keys = self.keys(graph, count, true);
        let mut light = self.by_pixel(graph, "samples' light", 8 * count);
        let background = match direct {
            Some(format) => view.background.stored_as(format).extend(1.0),
            None => tone_map::background_light(view).extend(0.0),
        };
        let has_backdrop = behind.is_some().into();
        let backdrop = behind.unwrap_or_else(|| graph.placeholder(HDR));
        for (batch, state) in self.raster.takers(count) {
            let settings = graph.upload("the settings of shading", 1, |uniform| {
                uniform[0] =
                    ShadeSettings { background, has_backdrop, batch, ..Zeroable::zeroed() };
            });
            let program = Shade {
                settings: &settings,
                backdrop: &backdrop,
                keys: &keys,
                light: &mut light,
                drawables: &self.raster.drawables,
                environment: lighting.map(|it| &it.environment),
                lights: lighting.map(|it| &it.lights),
                objects: &self.raster.objects,
                visibility: &self.raster.views,
                view: CAMERA as u32,
                phase: Phase::Solid as u32,
                samples: count,
                encode_srgb: direct.is_some_and(|format| !format.is_srgb()).into(),
                exposure: view.exposure,
                environment_gain: lighting.map_or(1.0, |it| it.environment_gain),
                unseen_light: 0.0,
                unlit_alpha: tone_map::unlit_alpha(view),
                environment_turn: view.environment_turn(0.0).into(),
                backdrop_level: Vec2::ZERO,
                parallel_view: view.parallel_view(),
                shading: self.raster.shading(batch),
            };
            graph.compute("shade", &program, state, self.each_pixel());
        }
        Samples { light, count, keys }
    }

    /// Writes the samples into attachments.
    pub(in crate::render::passes) fn hand_over(
        &self,
        graph: &mut Graph<'g>,
        Samples { light, count, keys }: &Samples<'g>,
        (color, depth): (&mut Image<'g>, &mut Image<'g>),
    ) {
        let (width, id_bits) = (self.frame.extent.width, self.raster.tables.id_bits);
        graph.render("hand_over", [color.into(), depth.into()]).draw_instances(
            &HandOver { keys, light, width, count: *count, id_bits },
            HandOver::variant(HandOverVariant {}),
            with_depth(),
            Instances::Direct { vertices: 3, instances: 1 },
        );
    }

    /// Writes the depths at the middles of the pixels.
    pub(in crate::render::passes) fn depths(
        &mut self,
        graph: &mut Graph<'g>,
        name: &'static str,
        depths: Attachment<'_, 'g>,
    ) {
        let keys = &self.single_keys(graph);
        let (width, id_bits) = (self.frame.extent.width, self.raster.tables.id_bits);
        graph.render(name, [depths]).draw_instances(
            &HandOverDepth { keys, width, count: 1, id_bits },
            HandOverDepth::variant(HandOverDepthVariant {}),
            with_depth(),
            Instances::Direct { vertices: 3, instances: 1 },
        );
    }

    /// Replaces the images of depth, normals and ids. `ids` is the scene's table.
    pub(in crate::render::passes) fn outputs(
        &mut self,
        graph: &mut Graph<'g>,
        ids: &Buffer<'g>,
        images: [&mut Image<'g>; 3],
    ) {
        let (keys, lens) = (self.single_keys(graph), self.frame.lens());
        let mut buffers = [("depths", 4), ("normals", 8), ("ids", 4)]
            .map(|(label, bytes)| self.by_pixel(graph, label, bytes));
        for (batch, state) in self.raster.takers(1) {
            let [pixel_depths, pixel_normals, pixel_ids] = buffers.each_mut();
            let program = OutputsFromKeys {
                ids,
                keys: &keys,
                pixel_depths,
                pixel_normals,
                pixel_ids,
                drawables: &self.raster.drawables,
                objects: &self.raster.objects,
                visibility: &self.raster.views,
                forward: lens.axes.z_axis,
                parallel: (!lens.perspective).into(),
                view: CAMERA as u32,
                batch,
            };
            graph.compute("outputs", &program, state, self.each_pixel());
        }
        buffers.iter().zip(images).for_each(|(from, to)| graph.copy_to_image(from, to, 0));
    }

    fn single_keys(&mut self, graph: &mut Graph<'g>) -> Buffer<'g> {
        self.keys(graph, 1, self.sample_count(graph) == 1)
    }

    fn sample_count(&self, graph: &Graph<'g>) -> u32 {
        resolve::sample_count(graph.device(), self.frame.view)
    }

    fn by_pixel(&self, graph: &mut Graph<'g>, label: &'static str, bytes: u32) -> Buffer<'g> {
        let extent = self.frame.extent;
        graph.buffer(label, u64::from(bytes) * u64::from(extent.width) * u64::from(extent.height))
    }

    fn each_pixel(&self) -> Launch<'_, 'g> {
        Launch::Invocations([self.frame.extent.width, self.frame.extent.height, 1])
    }
}
