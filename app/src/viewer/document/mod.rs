//! The model on show, and what has been chosen in it.

mod selection;

use super::camera::Home;
use super::grid::Grid;
use crate::model::{DefaultClip, PoseArgs, Posed};
use crate::render::{CameraArgs, Up};
use crate::terminal;
use crate::triangles::TriangleLimit;
use anyhow::Result;
use fire_core::glam::{DVec3, Vec3};
use fire_core::{
    Bounds, Clip, DrawList, DrawListArena, Hull, ItemKind, Model, NodeId, Player, Scene,
};
use fire_core::{ModelInstance, RenderAssets, Topology};
use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// One press of an arrow key, in seconds.
const STEP: f32 = 1.0 / 30.0;

/// The flags that say how a model is first seen.
#[derive(Clone, Default)]
pub struct Opening {
    pub pose: PoseArgs,
    pub camera: CameraArgs,
}

pub struct Document {
    pub file: Option<PathBuf>,
    pub scene_index: usize,
    pub triangles: usize,
    /// The nodes that carry a camera.
    pub cameras: Vec<NodeId>,
    /// One of `cameras`, if the model is seen through it.
    pub camera: Option<NodeId>,
    pub home: Home,
    pub selected: Option<NodeId>,
    outlined: Option<NodeId>,
    isolated: Option<NodeId>,
    /// The nodes that have been hidden or shown, and whether each is visible.
    switched: HashMap<NodeId, bool>,
    /// The selection's box, with the node and the revision that it is of.
    measured: Option<((NodeId, u64), Bounds)>,
    grid: Option<(Grid, NodeId)>,
    pub playing: bool,
    pub speed: f32,
    posed: Posed,
    arena: DrawListArena,
    /// Each node's index in the file.
    indices: HashMap<NodeId, usize>,
    clip: Option<usize>,
    variant: Option<usize>,
    /// The hull of the model throughout a clip, and that clip.
    hull: (Hull, Option<usize>),
    /// Of the present clip.
    pub light_exposure: f32,
    advanced_at: Option<Instant>,
    revision: u64,
}

impl Document {
    /// Reads every vertex, so it is for the loading thread.
    pub fn new(
        file: Option<PathBuf>,
        model: &Model,
        scene: Option<usize>,
        Opening { pose, camera }: &Opening,
        triangles: TriangleLimit,
    ) -> Result<Self> {
        let exists = |scene: &usize| *scene < model.labels(ItemKind::Scene).len();
        let scene_index = scene.filter(exists).unwrap_or(model.default_scene());
        let clip = pose.clip(model, DefaultClip::First)?;
        let mut posed = Posed::of_scene(model, scene_index, pose, DefaultClip::First)?;
        let mut arena = DrawListArena::new();
        triangles.check(&arena.freeze(&mut posed.content))?;
        let hull = (posed.hull_over_clip(&mut arena), clip);
        let light_exposure = posed.light_exposure(&mut arena);
        let draws = arena.freeze(&mut posed.content);
        let meshes = draws.items().filter_map(|item| draws.assets().mesh(item.drawable.mesh).ok());
        let solid = meshes.map(|mesh| mesh.data()).filter(|it| it.topology == Topology::Triangles);
        let mut document = Self {
            file,
            scene_index,
            triangles: solid.map(|data| data.corner_count() / 3).sum(),
            cameras: posed.instance.cameras().map(|(_, node)| node).collect(),
            camera: None,
            home: Home::default(),
            selected: None,
            outlined: None,
            isolated: None,
            switched: HashMap::new(),
            measured: None,
            grid: None,
            playing: true,
            speed: 1.0,
            indices: posed.instance.nodes().map(|(index, node)| (node, index)).collect(),
            posed,
            arena,
            clip,
            variant: None,
            hull,
            light_exposure,
            advanced_at: None,
            revision: 0,
        };
        document.home = Home::new(camera, &document)?;
        document.camera = document.home.camera;
        Ok(document)
    }

    /// Repeats the choices that were made in an earlier version of the file.
    pub fn carry_over(&mut self, old: &Self) -> Result<()> {
        if old.has_clips() {
            let same = |clip| self.counterpart(old, ItemKind::Clip, clip).or(self.clip);
            self.set_clip(old.clip.and_then(same));
            self.seek(old.time());
            (self.playing, self.speed) = (old.playing, old.speed);
        }
        self.set_variant(old.variant.and_then(|it| self.counterpart(old, ItemKind::Variant, it)))?;
        let same = |(&node, &visible)| Some((self.same_node(old, node)?, visible));
        self.set_visible(old.switched.iter().filter_map(same).collect::<Vec<_>>());
        self.selected = old.selected.and_then(|node| self.same_node(old, node));
        self.isolate(old.isolated.and_then(|node| self.same_node(old, node)));
        let same_camera = |node| self.same_node(old, node).filter(|it| self.cameras.contains(it));
        let [camera, first] = [old.camera, old.home.camera].map(|it| it.and_then(same_camera));
        (self.camera, self.home) = (camera, old.home.clone());
        self.home.camera = first;
        Ok(())
    }

    /// What a node of an earlier version of the file has become.
    pub fn same_node(&self, old: &Self, node: NodeId) -> Option<NodeId> {
        self.posed.instance.node(self.counterpart(old, ItemKind::Node, *old.indices.get(&node)?)?)
    }

    /// Exporters renumber items, so a name counts for more than an index.
    fn counterpart(&self, old: &Self, kind: ItemKind, index: usize) -> Option<usize> {
        let name = old.model().labels(kind).get(index)?.name();
        match self.model().labels(kind).get(index) {
            Some(label) if label.name() == name => Some(index),
            _ => self.model().find(kind, name?),
        }
    }

    pub fn model(&self) -> &Model {
        self.posed.instance.model()
    }

    pub fn instance(&self) -> &ModelInstance {
        &self.posed.instance
    }

    pub fn assets(&self) -> &RenderAssets {
        &self.posed.content.assets
    }

    /// Where the scene's own origin is in the file's coordinates.
    pub fn origin(&self) -> DVec3 {
        self.posed.content.origin()
    }

    pub fn scene(&self) -> &Scene {
        &self.posed.content.scene
    }

    /// The node above the file's own roots.
    pub fn root(&self) -> NodeId {
        self.posed.instance.root()
    }

    pub fn freeze(&mut self) -> DrawList<'_> {
        self.arena.freeze(&mut self.posed.content)
    }

    /// Rises whenever the model comes to look different.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// An item's name on one line, or else `word` and its index.
    pub fn item_name(&self, kind: ItemKind, word: &str, index: usize) -> String {
        let name = self.model().labels(kind).get(index).and_then(|label| label.name());
        match name.filter(|name| !name.trim().is_empty()) {
            Some(name) => terminal::escape(shortened(name)),
            None => format!("{word} {index}"),
        }
    }

    pub fn node_name(&self, node: NodeId) -> String {
        let name = |&index: &usize| self.item_name(ItemKind::Node, "Node", index);
        self.indices.get(&node).map_or("Instance".into(), name)
    }

    /// The box around the model, which may be that of an earlier clip.
    pub fn bounds(&self) -> Bounds {
        self.hull.0.bounds()
    }

    pub fn hull(&self) -> &Hull {
        &self.hull.0
    }

    /// Makes [`Self::bounds`] that of the present clip.
    pub fn refresh_bounds(&mut self) {
        if self.hull.1 != self.clip {
            self.hull = (self.posed.hull_over_clip(&mut self.arena), self.clip);
            self.revision += 1;
        }
    }

    pub fn grid(&self) -> Option<Grid> {
        self.grid.map(|(grid, _)| grid)
    }

    /// Puts a grid under the model with this axis up, or takes it away.
    pub fn set_grid(&mut self, up: Option<Up>) -> Result<()> {
        let wanted = up.and_then(|up| Grid::under(self.bounds(), up));
        if self.grid() != wanted {
            let content = &mut self.posed.content;
            if let Some((_, node)) = self.grid.take() {
                Grid::remove_from(content, node)?;
            }
            self.grid =
                wanted.map(|grid| grid.add_to(content).map(|node| (grid, node))).transpose()?;
            self.revision += 1;
        }
        Ok(())
    }

    /// Multiplies the colours of the grid's lines.
    pub fn dim_grid(&mut self, factor: f32) {
        if let Some((_, node)) = self.grid {
            _ = self.posed.content.scene.edit_appearance(node, |it| it.tint = Vec3::splat(factor));
        }
    }

    pub fn set_visible(&mut self, nodes: impl IntoIterator<Item = (NodeId, bool)>) {
        let before = self.revision;
        for (node, visible) in nodes {
            self.revision += u64::from(self.posed.content.scene.set_visible(node, visible).is_ok());
            self.switched.insert(node, visible);
        }
        if self.revision != before {
            self.light_exposure = self.posed.light_exposure(&mut self.arena);
        }
    }

    /// Goes through the file's cameras, and then back to the free one.
    pub fn next_camera(&mut self) {
        let at = self.cameras.iter().position(|&node| Some(node) == self.camera);
        self.camera = self.cameras.get(at.map_or(0, |at| at + 1)).copied();
    }

    pub fn variant(&self) -> Option<usize> {
        self.variant
    }

    pub fn set_variant(&mut self, variant: Option<usize>) -> Result<()> {
        if self.variant != variant {
            self.posed.content.select_variant(&self.posed.instance, variant)?;
            (self.variant, self.revision) = (variant, self.revision + 1);
        }
        Ok(())
    }

    pub fn has_clips(&self) -> bool {
        !self.model().labels(ItemKind::Clip).is_empty()
    }

    pub fn clip(&self) -> Option<usize> {
        self.clip
    }

    pub fn set_clip(&mut self, index: Option<usize>) {
        // Changing to an empty clip is what puts the rest pose back.
        let clip = index.and_then(|index| self.posed.instance.clip(index));
        let clip = clip.unwrap_or_else(|| Clip::new(None, []));
        match &mut self.posed.player {
            Some(player) => player.cross_fade(clip, Duration::ZERO),
            none => *none = Some(Player::new(clip)),
        }
        self.clip = index;
        self.seek(0.0);
        self.light_exposure = self.posed.light_exposure(&mut self.arena);
    }

    pub fn duration(&self) -> f32 {
        self.posed.duration()
    }

    pub fn time(&self) -> f32 {
        self.posed.time()
    }

    pub fn seek(&mut self, seconds: f32) {
        self.posed.seek(seconds);
        self.revision += 1;
    }

    pub fn step(&mut self, steps: i8) {
        self.playing = false;
        self.seek(self.time() + f32::from(steps) * STEP);
    }

    pub fn is_moving(&self) -> bool {
        self.playing && self.posed.is_moving()
    }

    /// Plays the clip up to the present.
    pub fn advance(&mut self) {
        let now = self.is_moving().then(Instant::now);
        if let Some((before, now)) = std::mem::replace(&mut self.advanced_at, now).zip(now) {
            self.posed.advance((now - before).mul_f32(self.speed));
            self.revision += 1;
        }
    }
}

/// As much of a file's text as the interface shows.
pub fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(200)]
}
