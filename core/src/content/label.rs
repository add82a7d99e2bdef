//! The names and application data that authors attach to the parts of a model.

use serde_json::Value;

/// A kind of thing in a [`Model`](super::Model). Each kind is numbered as in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ItemKind {
    /// The document itself. There is one.
    Document,
    /// The description of the asset, where sites put its author and licence. There is one.
    Asset,
    /// A set of root nodes.
    Scene,
    /// A node.
    Node,
    /// A group of primitives, each of which is a [`Mesh`](crate::Mesh).
    Mesh,
    /// A material.
    Material,
    /// An image with a sampler.
    Texture,
    /// An image.
    Image,
    /// A skin.
    Skin,
    /// A camera, which any number of nodes may carry.
    Camera,
    /// A light, which any number of nodes may carry.
    Light,
    /// An animation clip.
    Clip,
    /// A material variant.
    Variant,
}

/// An item's name and `extras`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    pub(crate) name: Option<Box<str>>,
    pub(crate) extras: Option<Box<str>>,
}

impl Label {
    /// The name, which need not be unique.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// All the extras, as JSON.
    pub fn extras(&self) -> Option<&str> {
        self.extras.as_deref()
    }

    /// One member of the extras: a string as it is, anything else as JSON.
    pub fn extra(&self, key: &str) -> Option<String> {
        Some(match serde_json::from_str::<Value>(self.extras()?).ok()?.get_mut(key)?.take() {
            Value::String(text) => text,
            other => other.to_string(),
        })
    }
}
