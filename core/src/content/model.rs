//! A loaded file, in no particular format and in no scene yet.

use super::{ItemKind, Label, Warning};
use crate::animation::Keyframes;
use crate::{Drawable, Light, Projection, RenderAssets, Transform};
use glam::{Affine3A, DVec3};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// Scenes, assets and clips that [`SceneContent::add_model`](super::SceneContent::add_model) can
/// place any number of times. It is immutable, and cloning shares it.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<ModelData>);

static_assertions::assert_impl_all!(Model: Send, Sync);

/// Every index in here is in range, every value is one that a scene accepts, and the nodes form a
/// forest, so placing a model cannot fail half way.
#[derive(Default)]
pub(crate) struct ModelData {
    /// Nothing is ever removed, so an id's index is its position.
    pub(crate) assets: RenderAssets,
    /// The file's nodes, then those that stand for its GPU instances.
    pub(crate) nodes: Vec<ModelNode>,
    /// The roots of each scene. None is below another.
    pub(crate) scenes: Vec<Vec<u32>>,
    pub(crate) default_scene: usize,
    /// What the roots are measured from, in the file's coordinates.
    pub(crate) origin: DVec3,
    pub(crate) meshes: Vec<Vec<Primitive>>,
    pub(crate) skins: Vec<ModelSkin>,
    /// `None` for one that was skipped.
    pub(crate) cameras: Vec<Option<ModelCamera>>,
    pub(crate) lights: Vec<Option<Light>>,
    pub(crate) clips: Vec<Arc<Keyframes>>,
    /// For each material, whether a clip moves it, so that each copy needs its own.
    pub(crate) animated_materials: Vec<bool>,
    pub(crate) labels: BTreeMap<ItemKind, Vec<Label>>,
    pub(crate) generator: Option<String>,
    pub(crate) copyright: Option<String>,
    pub(crate) extensions: Vec<String>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) files: Vec<PathBuf>,
}

#[derive(Default)]
pub(crate) struct ModelNode {
    pub(crate) transform: Transform,
    /// Takes the place of `transform` where that cannot say the same.
    pub(crate) matrix: Option<Box<Affine3A>>,
    pub(crate) parent: Option<u32>,
    pub(crate) children: Vec<u32>,
    pub(crate) mesh: Option<u32>,
    pub(crate) skin: Option<u32>,
    pub(crate) camera: Option<u32>,
    pub(crate) light: Option<u32>,
    pub(crate) morph_weights: Option<Arc<[f32]>>,
    pub(crate) hidden: bool,
}

pub(crate) struct Primitive {
    /// Ids in the model's own assets.
    pub(crate) drawable: Drawable,
    /// What each variant puts in its place. The mesh differs where generated tangents do.
    pub(crate) variants: Vec<(u32, Drawable)>,
}

#[derive(Clone, Copy)]
pub(crate) struct ModelCamera {
    pub(crate) projection: Projection,
    /// As [`NodeProperty::CameraWidth`](crate::NodeProperty::CameraWidth) has it.
    pub(crate) width: f32,
}

pub(crate) struct ModelSkin {
    pub(crate) joints: Vec<u32>,
    pub(crate) inverse_binds: Arc<[Affine3A]>,
}

impl Model {
    /// The name and extras of each item of a kind, by its index in the file.
    pub fn labels(&self, kind: ItemKind) -> &[Label] {
        self.0.labels.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// The index of the first item of a kind with this name.
    pub fn find(&self, kind: ItemKind, name: &str) -> Option<usize> {
        self.labels(kind).iter().position(|label| label.name() == Some(name))
    }

    /// The scene to show when none is chosen. A file without scenes gets one of all its nodes.
    pub fn default_scene(&self) -> usize {
        self.0.default_scene
    }

    /// The point of the file's coordinates that the model is measured from.
    ///
    /// It is zero unless the model lies too far out for 32-bit floats, as one in map or Earth-centred
    /// coordinates does. Then the far offsets were taken out of its nodes and vertices.
    pub fn origin(&self) -> DVec3 {
        self.0.origin
    }

    /// The decoded meshes, textures and materials. Their ids mean nothing in other assets.
    pub fn assets(&self) -> &RenderAssets {
        &self.0.assets
    }

    /// The primitives of the file's mesh number `mesh`, with ids in [`Self::assets`].
    pub fn primitives(&self, mesh: usize) -> impl Iterator<Item = Drawable> {
        self.0.meshes.get(mesh).into_iter().flatten().map(|primitive| primitive.drawable)
    }

    /// The length in seconds of clip number `clip`.
    pub fn clip_duration(&self, clip: usize) -> Option<f32> {
        Some(self.0.clips.get(clip)?.duration)
    }

    /// The program that wrote the file.
    pub fn generator(&self) -> Option<&str> {
        self.0.generator.as_deref()
    }

    /// The file's copyright notice.
    pub fn copyright(&self) -> Option<&str> {
        self.0.copyright.as_deref()
    }

    /// The extensions that the file says it uses.
    pub fn extensions(&self) -> &[String] {
        &self.0.extensions
    }

    /// The buffer and image files that the model's own file names, found or not, for a program that
    /// reloads it when they change. A model that was loaded from memory has none.
    pub fn files(&self) -> &[PathBuf] {
        &self.0.files
    }

    /// What was skipped or replaced in loading.
    pub fn warnings(&self) -> &[Warning] {
        &self.0.warnings
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("nodes", &self.0.nodes.len())
            .field("meshes", &self.0.meshes.len())
            .field("clips", &self.0.clips.len())
            .field("warnings", &self.0.warnings)
            .finish_non_exhaustive()
    }
}
