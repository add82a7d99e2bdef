//! Where a ray meets the cap of a section.

use super::{Hit, PickOptions};
use crate::{Cap, DrawList, Ray};
use glam::{DVec3, Quat};

impl DrawList<'_> {
    /// The cap at which the ray enters what the sections leave, if a solid is there, and how far
    /// along the ray it is.
    pub(super) fn cap_hit(
        &self,
        ray: &Ray,
        (eye, facing): (Option<DVec3>, Quat),
        options: &PickOptions<'_>,
    ) -> Option<(f64, Hit)> {
        let entries = options.sections.iter().filter_map(|section| {
            let normal = section.normal.as_dvec3().try_normalize()?;
            let approach = -normal.dot(ray.direction);
            let along = normal.dot(ray.origin - section.point.as_dvec3()) / approach;
            (approach > 0.0).then_some((along, normal, section))
        });
        let (along, normal, entered) = entries.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let position = ray.origin + along * ray.direction;
        let mut others = options.sections.iter().filter(|&it| it != entered);
        let is_shown = entered.cap != Cap::None && (ray.start..=ray.end).contains(&along);
        if !is_shown || others.any(|it| it.removes(position.as_vec3())) {
            return None;
        }
        // The ray is inside a solid if it first meets that from behind.
        let solids = PickOptions::new().layers(options.layers).back_faces(true).ignore_alpha(true);
        let solids = solids.nodes(|node| {
            let is_cut = self.scene().appearances.of(node.0.index).is_capped();
            is_cut && options.accepts_node(node) && self.is_solid(node.0.index)
        });
        let hits =
            self.all_hits(&Ray { start: along, end: f64::INFINITY, ..*ray }, facing, &solids);
        let is_first = |&(at, hit): &(usize, &Hit)| hits[..at].iter().all(|it| it.node != hit.node);
        let (_, exit) = hits.iter().enumerate().filter(is_first).find(|(_, hit)| hit.back_face)?;
        let hit = Hit {
            position: position.as_vec3(),
            normal: normal.as_vec3(),
            distance: eye.map_or(along, |eye| eye.distance(position)) as f32,
            uv: None,
            back_face: false,
            on_cap: true,
            ..*exit
        };
        options.passes_filter(&hit).then_some((along, hit))
    }
}
