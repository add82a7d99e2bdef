//! Punctual lights: the tables from which shading finds those that reach a point.

mod clusters;

use super::light_sources::LightSource;
use super::shadow::{LightMaps, ShadowViews};
use super::{DEPTH, FrameInputs};
use crate::backend::{Format, SamplerDesc};
use crate::render::graph::{Graph, Image};
use crate::render::programs::{Light, Lighting, LightsBindings};
use crate::{Filter, LightKind, Sampler, Wrap};
use bytemuck::Zeroable;
use clusters::{Clusters, TILES};
use glam::{UVec2, Vec4};

/// With no more lights than this, looking up a cell would cost more than it saves.
const FEW_LIGHTS: usize = 3;

#[derive(Default)]
pub(super) struct LightLists {
    /// The lights that are in every list, and those that the clusters number.
    global: Vec<Light>,
    local: Vec<Light>,
    clusters: Clusters,
}

pub(super) fn lights<'g>(
    graph: &mut Graph<'g>,
    frame: &FrameInputs<'_>,
    lists: &mut LightLists,
    sources: &[LightSource],
    shadows: Option<(Image<'g>, &ShadowViews)>,
    occlusion: Option<Image<'g>>,
) -> LightsBindings<'g> {
    let (shadow_map, shadows) = shadows.unzip();
    let mut lighting = lists.sort(frame, sources, shadows);
    lighting.has_occlusion = occlusion.is_some().into();
    lighting.atlas_texel = shadow_map.as_ref().map_or(0.0, |it| 1.0 / it.extent().width as f32);
    let lamp_maps = shadows.map_or(&[][..], |shadows| shadows.lamp_maps.as_flattened());
    lighting.lamp_maps_start = lists.clusters.table_length() as u32;
    if let Some(ShadowViews { cascades, .. }) = shadows {
        lighting.cascades[..cascades.len()].copy_from_slice(cascades);
    }
    let (LightLists { global, local, .. }, table) = (&*lists, lists.clusters.table_length());
    let lights = graph.upload("the light table", global.len() + local.len(), |all| {
        all[..global.len()].copy_from_slice(global);
        all[global.len()..].copy_from_slice(local);
    });
    let sampler = Sampler::new(Filter::Linear, None, Wrap::ClampToEdge);
    LightsBindings {
        lighting: graph.upload("the lighting", 1, |uniform| uniform[0] = lighting),
        lights,
        clusters: graph.upload("the table of light clusters", table + lamp_maps.len(), |words| {
            words[..table].copy_from_slice(lists.clusters.table());
            words[table..].copy_from_slice(lamp_maps);
        }),
        shadow_map: shadow_map.unwrap_or_else(|| graph.placeholder(DEPTH)),
        shadow_sampler: SamplerDesc { sampler, anisotropy: 1, compare: true },
        occlusion_map: occlusion.unwrap_or_else(|| graph.placeholder(Format::R8Unorm)),
    }
}

impl LightLists {
    /// Puts each light in the clusters or in every list, and returns how the shader finds them.
    fn sort(
        &mut self,
        frame: &FrameInputs<'_>,
        sources: &[LightSource],
        shadows: Option<&ShadowViews>,
    ) -> Lighting {
        let lens = frame.lens();
        self.clusters.restart(&lens, lens.depths(frame.scene.extents.bounds).unwrap_or((1.0, 2.0)));
        self.global.clear();
        self.local.clear();
        for (index, source) in sources.iter().enumerate() {
            let (center, radius) = source.sphere();
            let clustered = sources.len() > FEW_LIGHTS
                && radius.is_finite()
                && self.clusters.add(&lens, self.local.len() as u32, lens.locate(center), radius);
            let records = if clustered { &mut self.local } else { &mut self.global };
            records.push(record(
                source,
                shadows.map_or_else(Default::default, |it| it.by_light[index]),
            ));
        }
        let slicing = self.clusters.slicing;
        Lighting {
            slicing: (lens.axes.z_axis * slicing.scale).extend(slicing.offset),
            tiles_per_pixel: TILES.as_vec2() / frame.extent.as_vec2(),
            slice_density: if self.clusters.table_length() == 0 { 0.0 } else { slicing.density },
            global_count: self.global.len() as u32,
            ..Lighting::zeroed()
        }
    }
}

pub(super) fn record(source: &LightSource, shadow: LightMaps) -> Light {
    Light {
        position: if source.is_directional() {
            source.back.extend(0.0)
        } else {
            source.from_eye.extend(1.0)
        },
        color: source.strength.extend(source.range.powi(-2)),
        cone: match source.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                let width = (inner_angle.cos() - outer_angle.cos()).max(1e-6);
                source.back.extend(-outer_angle.cos()) / width
            }
            _ => Vec4::W,
        },
        shadow_maps: UVec2::new(
            shadow.first,
            shadow.count | shadow.layout.filter_radius << 8 | shadow.layout.side << 16,
        ),
        ..Light::zeroed()
    }
}
