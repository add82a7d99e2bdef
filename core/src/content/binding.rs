//! Clips from another file, matched to a placed model by name.

use super::{ItemKind, Model, ModelInstance};
use crate::animation::{Keyframes, Property};
use crate::{Clip, NodeProperty};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// Why a clip from another file was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BindError {
    /// The other file has no clip with this name.
    #[error("there is no clip named {0:?}")]
    UnknownClip(String),
    /// Some of what the clip moves has no single counterpart. The list is never empty.
    #[error("the clip does not fit the model: {}", summary(.0))]
    Mismatches(Vec<Mismatch>),
}

fn summary(mismatches: &[Mismatch]) -> String {
    const SHOWN: usize = 8;
    let mut parts = Vec::from_iter(mismatches.iter().take(SHOWN).map(Mismatch::to_string));
    if mismatches.len() > SHOWN {
        parts.push(format!("and {} more", mismatches.len() - SHOWN));
    }
    parts.join("; ")
}

/// A node or material that a clip from another file moves, but could not be bound to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// What is wrong.
    pub kind: MismatchKind,
    /// [`ItemKind::Node`] or [`ItemKind::Material`].
    pub item: ItemKind,
    /// Its index in the clip's file.
    pub index: usize,
    /// The name that was looked for.
    pub name: Option<String>,
}

/// What a [`Mismatch`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MismatchKind {
    /// It has no name in the clip's file.
    Unnamed,
    /// Nothing in the placed model has its name.
    Missing,
    /// The placed model has several with its name, or the clip moves several.
    Ambiguous,
    /// The node's morph targets differ in number. Its other channels are bound.
    MorphTargets,
    /// All copies of the model share the material, since none of its own clips moves it.
    SharedMaterial,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let item = if self.item == ItemKind::Node { "node" } else { "material" };
        match &self.name {
            Some(name) => write!(f, "{item} {name:?} ")?,
            None => write!(f, "{item} {} ", self.index)?,
        }
        f.write_str(match self.kind {
            MismatchKind::Unnamed => "has no name",
            MismatchKind::Missing => "is not in the model",
            MismatchKind::Ambiguous => "is the name of more than one",
            MismatchKind::MorphTargets => "has another number of morph targets",
            MismatchKind::SharedMaterial => "is shared by all copies of the model",
        })
    }
}

impl ModelInstance {
    /// The first clip called `name` of another model, which need not be placed, made to move this
    /// copy's nodes and materials of the same names. It is an error unless all of them match.
    ///
    /// Keys are used as they are, so the two skeletons need the same hierarchy and rest pose.
    pub fn bind_clip(&self, source: &Model, name: &str) -> Result<Clip, BindError> {
        let index = source.find(ItemKind::Clip, name);
        let index = index.ok_or_else(|| BindError::UnknownClip(name.to_owned()))?;
        let (clip, mismatches) = Binder::new(self, source).bind(index, &mut str::to_owned);
        if mismatches.is_empty() { Ok(clip) } else { Err(BindError::Mismatches(mismatches)) }
    }

    /// Every clip of another model in its file's order, bound as far as it matches, each with what
    /// was left out. `rename` turns the other file's names into this model's; `str::to_owned`
    /// keeps them.
    pub fn bind_clips(
        &self,
        source: &Model,
        mut rename: impl FnMut(&str) -> String,
    ) -> Vec<(Clip, Vec<Mismatch>)> {
        let binder = Binder::new(self, source);
        (0..source.0.clips.len()).map(|index| binder.bind(index, &mut rename)).collect()
    }
}

struct Binder<'a> {
    instance: &'a ModelInstance,
    source: &'a Model,
    /// The index of what has each name in the placed model, or `None` if several have.
    by_name: FxHashMap<(ItemKind, &'a str), Option<u32>>,
}

fn item_of(property: Property) -> ItemKind {
    if matches!(property, Property::Node(_)) { ItemKind::Node } else { ItemKind::Material }
}

impl<'a> Binder<'a> {
    fn new(instance: &'a ModelInstance, source: &'a Model) -> Self {
        let nodes = instance.nodes().map(|(index, _)| (ItemKind::Node, index));
        let materials = 0..instance.model.labels(ItemKind::Material).len();
        let mut by_name = FxHashMap::default();
        for (item, index) in nodes.chain(materials.map(|index| (ItemKind::Material, index))) {
            if let Some(name) = instance.model.labels(item)[index].name() {
                by_name
                    .entry((item, name))
                    .and_modify(|it| *it = None)
                    .or_insert(Some(index as u32));
            }
        }
        Self { instance, source, by_name }
    }

    fn bind(&self, clip: usize, rename: &mut dyn FnMut(&str) -> String) -> (Clip, Vec<Mismatch>) {
        let keyframes: &Keyframes = &self.source.0.clips[clip];
        let mut names = FxHashMap::default();
        for (subject, property, _) in keyframes.subjects() {
            let label = self.source.labels(item_of(property)).get(subject as usize);
            let name = || label?.name().map(&mut *rename);
            names.entry((item_of(property), subject)).or_insert_with(name);
        }
        let mut uses = FxHashMap::<_, u32>::default();
        for ((item, _), name) in &names {
            *uses.entry((*item, name.as_deref())).or_default() += 1;
        }

        let mut mismatches = BTreeMap::new();
        let subjects = keyframes.subjects().map(|(subject, property, width)| {
            let item = item_of(property);
            let name = names[&(item, subject)].as_deref();
            let found = match name {
                None => Err(MismatchKind::Unnamed),
                Some(_) if uses[&(item, name)] > 1 => Err(MismatchKind::Ambiguous),
                Some(name) => self.find(name, property, width),
            };
            let note = |kind: &MismatchKind| {
                let (index, name) = (subject as usize, name.map(str::to_owned));
                mismatches.insert((item, index), Mismatch { kind: *kind, item, index, name });
            };
            found.inspect_err(note).ok()
        });
        let keyframes = Arc::new(keyframes.with_subjects(subjects));
        let ModelInstance { nodes, materials, .. } = self.instance;
        let clip = Clip { keyframes, nodes: nodes.clone(), materials: materials.clone() };
        (clip, mismatches.into_values().collect())
    }

    /// The index in the placed model of what is called `name`, if it can take such a channel.
    fn find(&self, name: &str, property: Property, width: usize) -> Result<u32, MismatchKind> {
        let found = self.by_name.get(&(item_of(property), name)).ok_or(MismatchKind::Missing)?;
        let index = found.ok_or(MismatchKind::Ambiguous)?;
        let data = &*self.instance.model.0;
        let morph_targets = || {
            let mesh = data.nodes[index as usize].mesh;
            let primitives =
                mesh.into_iter().flat_map(|it| self.instance.model.primitives(it as usize));
            let meshes = primitives.filter_map(|it| data.assets.mesh(it.mesh).ok());
            meshes.map(|mesh| mesh.data().morph_targets.len()).max().unwrap_or(0)
        };
        match property {
            Property::Material(_) if !data.animated_materials[index as usize] => {
                Err(MismatchKind::SharedMaterial)
            }
            Property::Node(NodeProperty::MorphWeights) if width != morph_targets() => {
                Err(MismatchKind::MorphTargets)
            }
            Property::Node(NodeProperty::MorphWeight(one))
                if usize::from(one) >= morph_targets() =>
            {
                Err(MismatchKind::MorphTargets)
            }
            _ => Ok(index),
        }
    }
}
