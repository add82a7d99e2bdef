//! The passes of a frame, and their order. Each technique is one function in a file of its own: it
//! reads through `&`, writes through `&mut`, and returns what it made.

mod backdrop;
mod batch;
mod bloom;
mod blur;
mod caps;
pub(super) mod compute;
mod debug;
mod depth;
mod environment;
mod forward;
mod ground;
mod lens;
mod light_sources;
mod lights;
mod objects;
mod occlusion;
mod outline;
mod outputs;
mod overlay;
mod resolve;
mod shadow;
mod sky;
mod tone_map;
mod transparency;
mod triangle;
pub(super) mod viewport;

pub(super) use batch::{BatchInputs, BatchPasses};
pub(super) use environment::Environments;
pub(super) use shadow::{AtlasSource, KeptAtlases};

use super::extend::{Point, UserPasses};
use super::gpu_scene::{Drawables, GpuScene, Heap, OverlayTextures, RenderQueue, Tier};
use super::graph::{Graph, Image};
use super::surfaces::KeptImages;
use super::visibility::{CAMERA, ListTables, Lists, Viewpoint};
use super::{Background, RendererConfig, View};
use crate::backend::{DeviceResult, Extent, Format, ImageDesc, SamplerDesc};
use crate::scene::{Role, Selection};
use crate::{Bounds, DrawList, Filter, Sampler, Wrap};
use compute::{ComputePath, Samples};
use forward::Lighting;
use lens::Lens;
use objects::Objects;

const HDR: Format = Format::Rgba16Float;
const DEPTH: Format = Format::Depth32Float;

/// What one frame's passes are declared from.
pub(super) struct FrameInputs<'a> {
    pub(super) view: &'a View,
    /// 0, or for a viewport that is shown, its number from 1.
    pub(super) view_index: usize,
    /// The index of the frame slot.
    pub(super) slot: usize,
    pub(super) config: &'a RendererConfig,
    pub(super) draws: &'a DrawList<'a>,
    pub(super) views: &'a [Viewpoint],
    pub(super) scene: &'a GpuScene,
    pub(super) lists: &'a Lists,
    pub(super) list_tables: &'a ListTables,
    pub(super) heap: &'a Heap,
    pub(super) overlay_textures: &'a OverlayTextures,
    pub(super) environments: &'a Environments,
    /// Of the image that the frame ends in.
    pub(super) extent: Extent,
}

/// What the passes of one target work out on the host, kept so that a frame allocates nothing.
#[derive(Default)]
pub(super) struct Passes {
    contents: Contents,
    sources: Vec<light_sources::LightSource>,
    shadows: shadow::ShadowViews,
    ground: ground::GroundViews,
    lights: lights::LightLists,
    pub(super) history: compute::History,
    /// In the table of views, the row that sees what has an outline.
    outline_row: Option<usize>,
}

/// What kinds of material a scene has, seen or not.
#[derive(Clone, Copy, Default)]
struct Contents {
    lit: bool,
    glass: bool,
    blended: bool,
    additive: bool,
}

impl Passes {
    /// Fills the table of views: the camera, then whatever the passes draw maps from.
    pub(super) fn list_views(
        &mut self,
        (view, is_computed): (&View, bool),
        draws: &DrawList<'_>,
        scene: &GpuScene,
        extent: Extent,
        atlases: &mut AtlasSource<'_>,
        views: &mut Vec<Viewpoint>,
    ) -> DeviceResult<()> {
        views.clear();
        let projection = view.camera.eye_relative_view_projection(extent.aspect_ratio());
        let camera = |role| Viewpoint {
            selection: Selection { layers: view.layers, role },
            overscan: f32::from(scene.batches.widest_stroke) / extent.as_vec2(),
            ..Viewpoint::new(view.camera.position(), projection)
                .with_detail(extent, view.camera_detail_error())
        };
        views.push(Viewpoint { canvas: is_computed.then(|| extent.into()), ..camera(Role::Seen) });
        self.contents = Contents::of(scene);
        let has_shadows = view.shadows.is_some() && view.debug_view.is_none() && self.contents.lit;
        self.shadows.restart(has_shadows, atlases.atlases);
        if view.debug_view.is_none() {
            let lens = Lens::of(&view.camera, extent);
            self.sources.clear();
            let (fitted, size) = view.camera.whole_picture(extent);
            let whole_lens = Lens::of(&fitted, size);
            let projection = fitted.eye_relative_view_projection(size.aspect_ratio());
            let whole = Viewpoint { eye: whole_lens.eye, projection, ..views[CAMERA].clone() };
            if self.contents.lit {
                light_sources::gather(view, draws, &whole_lens, &mut self.sources);
            }
            let bounds = view.shadows.map_or(Bounds::EMPTY, |_| scene.bounds(draws, view.layers));
            self.shadows.fit(view, &self.sources, (&whole_lens, &whole), bounds, draws, scene);
            self.shadows.list_stale(view, (&whole_lens, &whole), draws, scene, atlases, views)?;
            // An orthographic tile has an eye of its own, which the shaders measure from.
            if lens.eye != whole_lens.eye {
                self.sources.iter_mut().for_each(|it| it.from_eye = it.position - lens.eye);
                for row in self.shadows.cascades.iter_mut().flat_map(|it| &mut it.rows) {
                    row.w += row.truncate().dot(lens.eye - whole_lens.eye);
                }
            }
            self.ground.list(view, draws, &lens, bounds, extent, views);
            let casting = Selection { layers: view.layers, role: Role::Casting };
            views[1..].iter_mut().for_each(|map| map.selection = casting);
        }
        let has_outlines = draws.scene().appearances.outlined_count > 0 && view.outline_width > 0.0;
        self.outline_row = has_outlines.then_some(views.len());
        views.extend(has_outlines.then(|| camera(Role::Outlined)));
        Ok(())
    }

    /// How many shadow maps this frame draws, and how many it has from earlier ones.
    pub(super) fn shadow_maps(&self) -> (usize, usize) {
        self.shadows.drawn_and_kept()
    }

    /// Leaves the view's kept atlas to [`KeptAtlases::forget_dropped`].
    pub(super) fn forget_shadows(&mut self) {
        self.shadows = shadow::ShadowViews::default();
    }

    pub(super) fn needs_environment(&self, view: &View) -> bool {
        view.debug_view.is_none()
            && (self.contents.lit || view.background == Background::Environment)
    }

    /// Declares the whole frame. `kept` is `None` for a window, from which nothing can be read, and
    /// for a viewport. `viewports` draws those into the layer that it is given.
    pub(super) fn declare<'g, 'u>(
        &mut self,
        graph: &mut Graph<'g>,
        frame: &FrameInputs<'_>,
        user: &mut UserPasses<'u>,
        output: &mut Image<'g>,
        mut kept: Option<&mut KeptImages>,
        viewports: &mut dyn FnMut(&mut Graph<'g>, &mut UserPasses<'u>, &mut Image<'g>),
    ) {
        let (view, objects) = (frame.view, &Objects::import(graph, frame, user));
        let mut path = ComputePath::import(graph, frame, objects, &mut self.history);
        user.top_share = frame.top_share();
        let is_window = kept.is_none() && frame.view_index == 0;
        // A window shows no alpha, so there the scene lies on black.
        let is_transparent =
            view.background == Background::Transparent && view.debug_view.is_none() && !is_window;
        let has_layer = self.outline_row.is_some()
            || view.wireframe.is_some()
            || overlay::is_shown(frame)
            || viewport::shown(view, frame.extent).next().is_some();
        let mut picture = (is_transparent && has_layer).then(|| overlay::empty_layer(graph, frame));
        let kept_light = kept.as_deref_mut().and_then(|kept| outputs::kept_light(view, kept));
        let is_lit = self.needs_environment(view);
        match (view.debug_view, &mut path) {
            (Some(shown), _) => debug::debug_view(graph, frame, objects, shown, output),
            (None, Some(path)) if path.draws_everything() && !view.works_on_light() => {
                let lighting = self.lighting(graph, frame, objects, Some(path));
                let samples = self.shade(graph, frame, objects, path, lighting.as_ref(), None);
                let target = (picture.as_mut().unwrap_or(output), !is_window);
                tone_map::tone_map_samples(graph, view, &samples, (is_lit, is_transparent), target);
            }
            (None, path) if view.is_direct() && !self.contents.glass => {
                graph.set_clear_value(
                    output,
                    view.background.stored_as(output.desc().format).extend(1.0).into(),
                );
                self.scene(graph, frame, objects, path.as_mut(), user, output);
            }
            (None, path) => {
                let desc = ImageDesc::new(frame.extent, HDR);
                let mut light = match kept_light {
                    Some(kept) => graph.export(kept, "light", desc),
                    None => graph.image("light", desc),
                };
                let mut samples = resolve::multisampled(graph, frame, desc);
                let color = samples.as_mut().unwrap_or(&mut light);
                graph.set_clear_value(color, tone_map::background_light(view).extend(0.0).into());
                let mut depth = self.scene(graph, frame, objects, path.as_mut(), user, color);
                user.run(
                    graph,
                    Point::AfterScene,
                    (color, tone_map::unlit_alpha(view)),
                    &mut depth,
                );
                if let Some(samples) =
                    samples.as_ref().filter(|_| view.bloom.is_some() || view.outputs.linear_color)
                {
                    resolve::resolve(graph, samples, &mut light);
                }
                bloom::bloom(graph, view, &mut light, samples.as_mut());
                let (scene, target) =
                    (samples.as_ref().unwrap_or(&light), picture.as_mut().unwrap_or(output));
                user.finish_picture(graph, &mut depth, target, |graph, target| {
                    tone_map::tone_map(graph, view, scene, is_lit, is_transparent, target);
                });
            }
        }
        if let Some(kept) = kept {
            outputs::surface_outputs(graph, frame, objects, path.as_mut(), kept);
        }
        path.into_iter().for_each(|path| path.finish(graph, &mut self.history));
        if has_layer {
            let mut layer = overlay::empty_layer(graph, frame);
            if let Some(color) = view.wireframe {
                debug::edges(graph, objects, color, &mut layer);
            }
            if let Some(row) = self.outline_row {
                outline::outlines(graph, frame, objects, row, &mut layer);
            }
            viewports(graph, user, &mut layer);
            if overlay::is_shown(frame) {
                overlay::overlay(graph, frame, &mut layer);
            }
            overlay::lay_over(graph, &layer, picture.as_ref(), output);
        }
    }

    /// Draws the background and all that the camera sees, and returns the depths.
    fn scene<'g>(
        &mut self,
        graph: &mut Graph<'g>,
        frame: &FrameInputs<'_>,
        objects: &Objects<'_, 'g>,
        mut path: Option<&mut ComputePath<'_, 'g>>,
        user: &mut UserPasses<'_>,
        color: &mut Image<'g>,
    ) -> Image<'g> {
        let lighting = self.lighting(graph, frame, objects, path.as_deref_mut());
        let mut depth = graph.image("depth", ImageDesc { format: DEPTH, ..color.desc() });
        if let Some(path) = path {
            let direct = Some(color.desc().format).filter(|&format| format != HDR);
            let samples = self.shade(graph, frame, objects, path, lighting.as_ref(), direct);
            path.hand_over(graph, &samples, (color, &mut depth));
        } else {
            sky::sky(graph, frame, color);
            ground::ground(graph, objects, None, &self.ground, color);
        }
        forward::forward(
            graph,
            frame,
            objects,
            self.contents,
            lighting.as_ref(),
            user,
            (color, depth),
        )
    }

    /// `None` if nothing is lit.
    fn lighting<'g>(
        &mut self,
        graph: &mut Graph<'g>,
        frame: &FrameInputs<'_>,
        objects: &Objects<'_, 'g>,
        mut path: Option<&mut ComputePath<'_, 'g>>,
    ) -> Option<Lighting<'g>> {
        self.contents.lit.then(|| {
            let shadows = shadow::shadow_maps(graph, objects, path.as_deref_mut(), &self.shadows);
            let occlusion = occlusion::ambient_occlusion(graph, frame, objects, path);
            let lights =
                lights::lights(graph, frame, &mut self.lights, &self.sources, shadows, occlusion);
            let (environment, scale) = frame.environments.import(graph, &frame.view.environment);
            Lighting {
                lights,
                environment,
                environment_gain: scale * frame.view.environment_gain(),
            }
        })
    }

    /// The background, and over it what the compute path draws.
    fn shade<'g>(
        &self,
        graph: &mut Graph<'g>,
        frame: &FrameInputs<'_>,
        objects: &Objects<'_, 'g>,
        path: &mut ComputePath<'_, 'g>,
        lighting: Option<&Lighting<'g>>,
        direct: Option<Format>,
    ) -> Samples<'g> {
        let varies = frame.view.background == Background::Environment || self.ground.is_shown();
        let behind = varies.then(|| {
            let mut behind = graph.image("background", ImageDesc::new(frame.extent, HDR));
            let plain = tone_map::background_light(frame.view).extend(0.0);
            graph.set_clear_value(&mut behind, plain.into());
            sky::sky(graph, frame, &mut behind);
            ground::ground(graph, objects, Some(path), &self.ground, &mut behind);
            behind
        });
        path.shade(graph, lighting, behind, direct)
    }
}

impl Contents {
    fn of(scene: &GpuScene) -> Self {
        let has = |is: fn(Tier, RenderQueue) -> bool| {
            scene.batches.kinds.iter().any(|it| is(it.class.material.tier, it.class.queue()))
        };
        Self {
            lit: has(|tier, _| tier != Tier::Unlit),
            glass: has(|_, queue| queue == RenderQueue::Transmissive),
            blended: has(|_, queue| queue == RenderQueue::Blended),
            additive: has(|_, queue| queue == RenderQueue::Additive),
        }
    }
}

impl<'a> FrameInputs<'a> {
    /// The scene's tables for the compute path, if this view takes it.
    fn computed(&self) -> Option<&'a Drawables> {
        self.scene.drawables().filter(|_| self.views[CAMERA].canvas.is_some())
    }

    fn lens(&self) -> Lens {
        Lens::of(&self.view.camera, self.extent)
    }
}

/// The sampler that blends texels and mip levels, and stops at the edges.
fn smooth_sampler() -> SamplerDesc {
    let sampler = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::ClampToEdge);
    SamplerDesc { sampler, anisotropy: 1, compare: false }
}
