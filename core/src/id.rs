//! Ids that know their collection and their generation, so a stale or foreign one is an error.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

/// Names one collection among all in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Tag(u32);

impl Tag {
    pub(crate) fn unique() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A collection's tag, and the means for a renderer to notice that the collection is gone.
#[derive(Debug)]
pub(crate) struct Identity {
    pub(crate) tag: Tag,
    alive: Arc<()>,
}

impl Identity {
    pub(crate) fn watch(&self) -> Watch {
        Watch(Arc::downgrade(&self.alive))
    }
}

impl Default for Identity {
    fn default() -> Self {
        Self { tag: Tag::unique(), alive: Arc::new(()) }
    }
}

/// Tells whether the collection that it was taken from still exists.
#[derive(Debug)]
pub(crate) struct Watch(Weak<()>);

impl Watch {
    pub(crate) fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RawId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
    pub(crate) tag: Tag,
}

/// Declares a public id type around a [`RawId`].
macro_rules! typed_id {
    ($(#[$doc:meta])* $name:ident, $noun:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) $crate::id::RawId);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{} {}", $noun, self.0.index)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({}v{})", stringify!($name), self.0.index, self.0.generation)
            }
        }
    };
}
pub(crate) use typed_id;

/// Values addressed by [`RawId`]. Indices are dense, so other tables can run parallel to it.
#[derive(Debug)]
pub(crate) struct Table<T> {
    tag: Tag,
    entries: Vec<(u32, Option<T>)>,
    free: Vec<u32>,
}

impl<T> Table<T> {
    pub(crate) fn new(tag: Tag) -> Self {
        Self { tag, entries: Vec::new(), free: Vec::new() }
    }

    pub(crate) fn insert(&mut self, value: T) -> RawId {
        let index = self.free.pop().unwrap_or_else(|| {
            self.entries.push((0, None));
            u32::try_from(self.entries.len() - 1).expect("memory runs out before 2^32 entries")
        });
        let entry = &mut self.entries[index as usize];
        entry.1 = Some(value);
        RawId { index, generation: entry.0, tag: self.tag }
    }

    pub(crate) fn get(&self, id: RawId) -> Option<&T> {
        let (generation, value) = self.entries.get(id.index as usize)?;
        value.as_ref().filter(|_| id.tag == self.tag && id.generation == *generation)
    }

    pub(crate) fn get_mut(&mut self, id: RawId) -> Option<&mut T> {
        self.get(id)?;
        self.entries[id.index as usize].1.as_mut()
    }

    pub(crate) fn remove(&mut self, id: RawId) -> Option<T> {
        self.get(id)?;
        let (generation, value) = &mut self.entries[id.index as usize];
        // An index that has used up its generations is retired, so no id ever comes back.
        if let Some(next) = generation.checked_add(1) {
            *generation = next;
            self.free.push(id.index);
        }
        value.take()
    }

    /// Takes every value out, for an owner that is being dropped.
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = T> {
        self.entries.iter_mut().filter_map(|(_, value)| value.take())
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().filter_map(|(_, value)| value.as_mut())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (RawId, &T)> {
        (0..).zip(&self.entries).filter_map(|(index, (generation, value))| {
            Some((RawId { index, generation: *generation, tag: self.tag }, value.as_ref()?))
        })
    }
}
