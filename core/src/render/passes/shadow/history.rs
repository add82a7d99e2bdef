//! Which pages of a view's atlas would come out differently than in its last frame.
//!
//! A map's texels follow from its viewpoint, its tile, the view's [`Setting`] and the casters that
//! it sees. Nothing else may play a part, or a kept map would differ from a fresh one.

use super::atlas::{Pages, Tile};
use crate::id::Tag;
use crate::render::View;
use crate::render::gpu_scene::{CasterChanges, CasterView, GpuScene};
use crate::render::visibility::Viewpoint;
use crate::scene::{Role, Selection};
use crate::{Bounds, DrawList, Section};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3, Vec4};
use std::ops::ControlFlow;

/// After this many tests of a box against a map, every page counts as changed.
const MAX_TESTS: usize = 1 << 16;

/// Wider than that of culling, so that all which a map draws counts as touching it.
const MARGIN: f32 = 1e-5;

/// One map of a frame.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Map {
    /// Without limits, which follow the camera.
    pub(super) viewpoint: Viewpoint,
    pub(super) tile: Tile,
}

/// What all of a view's maps depend on.
#[derive(Debug, PartialEq)]
struct Setting {
    scene: Tag,
    assets: Tag,
    layers: u32,
    /// It picks the pipelines.
    reads_appearances: bool,
    /// Shaders get each plane from the camera's eye, so that decides how a cut is rounded.
    sections: ArrayVec<(Vec4, Vec3), { Section::MAX_COUNT }>,
}

#[derive(Default)]
pub(super) struct History {
    setting: Option<Setting>,
    rotation: Quat,
    maps: Vec<Map>,
    casters: CasterChanges,
    /// The page and the sides of each map that may still be unchanged.
    watched: Vec<(u32, Vec3, [Vec4; 6])>,
    unchanged: Pages,
}

/// Of the pages that have maps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Changes {
    /// Those that are as they were in the last frame.
    pub(super) unchanged: Pages,
    /// Those that changed both in this frame and in the last, and likely will in the next.
    pub(super) restless: Pages,
}

impl History {
    /// `maps` are in the order of their pages.
    pub(super) fn advance(
        &mut self,
        maps: &[Map],
        view: &View,
        draws: &DrawList<'_>,
        scene: &GpuScene,
    ) -> Changes {
        let (key, eye) = (draws.dependency_key(), view.camera.position());
        let setting = Some(Setting {
            scene: key.scene,
            assets: key.assets,
            layers: view.layers,
            reads_appearances: draws.scene().appearances.need_shaders,
            sections: view.sections.iter().map(|it| (it.plane_from(eye), eye)).collect(),
        });
        if self.setting != setting {
            self.setting = setting;
            self.maps.clear();
            self.casters.forget();
        }

        let by_page = |a: &Map, b: &Map| a.tile.page == b.tile.page;
        let mut unchanged: Pages = 0;
        self.watched.clear();
        self.watched.reserve(maps.len());
        for (now, _) in
            maps.chunk_by(by_page).zip(self.maps.chunk_by(by_page)).filter(|(a, b)| a == b)
        {
            unchanged |= 1 << now[0].tile.page;
            let sides = |it: &Map| (it.tile.page, it.viewpoint.eye, it.viewpoint.planes());
            self.watched.extend(now.iter().map(sides));
        }
        maps.clone_into(&mut self.maps);

        let rotation = view.camera.rotation();
        let caster_view = CasterView {
            selection: Selection { layers: view.layers, role: Role::Casting },
            is_sectioned: !view.sections.is_empty(),
            has_turned: std::mem::replace(&mut self.rotation, rotation) != rotation,
        };
        let (watched, mut tests) = (&mut self.watched, 0);
        self.casters.update(draws, scene, caster_view, |bounds| {
            tests += watched.len();
            watched.retain(|(page, eye, planes)| {
                if unchanged >> page & 1 != 0
                    && (tests > MAX_TESTS || touches(bounds, *eye, planes))
                {
                    unchanged &= !(1 << page);
                }
                unchanged >> page & 1 != 0
            });
            if unchanged == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let before = std::mem::replace(&mut self.unchanged, unchanged);
        Changes { unchanged, restless: !(unchanged | before) }
    }
}

/// False only if the box is wholly outside one of the planes, which are given from `eye`.
fn touches(bounds: Bounds, eye: Vec3, planes: &[Vec4; 6]) -> bool {
    let (center, half) = (bounds.center(), bounds.half_extents());
    let half = half + (center.abs() + half + eye.abs()) * MARGIN;
    let is_outside =
        |plane: &Vec4| plane.dot((center - eye).extend(1.0)) < -plane.truncate().abs().dot(half);
    !planes.iter().any(is_outside)
}
