//! Bind groups that are made on first use, and last as long as all that they bind.

use crate::backend::*;
use arrayvec::ArrayVec;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Weak};

/// The contents of a cached group.
pub(crate) type Bindings = ArrayVec<Binding, 32>;

/// If it is there, the group is not wanted once it has ended.
type Lease = Option<Weak<()>>;

#[derive(Default)]
pub(super) struct BindGroupCache {
    /// A key takes a kilobyte, so it is boxed to keep the table's spare room cheap.
    groups: FxHashMap<Box<(BindLayout, Bindings)>, (BindGroupHandle, Lease)>,
    /// Each buffer and view that a group has bound, so that dropping any other costs no search.
    bound: FxHashSet<Resource>,
}

fn objects(bindings: &Bindings) -> impl Iterator<Item = Resource> {
    bindings.iter().flat_map(Binding::elements).map(|binding| match *binding {
        Binding::Buffer(buffer, _) => buffer.into(),
        Binding::Texture(view) => view.into(),
        Binding::Sampler(sampler) => sampler.into(),
        Binding::Array(_) => unreachable!("no array holds another"),
    })
}

impl BindGroupCache {
    pub(super) fn get(
        &mut self,
        backend: &mut dyn Backend,
        label: &'static str,
        key: (BindLayout, Bindings),
        lease: Option<&Arc<()>>,
        retire: impl FnMut(Resource),
    ) -> DeviceResult<BindGroupHandle> {
        if let Some(&(group, _)) = self.groups.get(&key) {
            return Ok(group);
        }
        let desc = BindGroupDesc { label, layout: key.0, bindings: &key.1 };
        let group = backend.create_bind_group(TOKEN, &desc)?;
        self.bound.extend(objects(&key.1));
        // A scene that streams wants a new group whenever a texture arrives.
        if lease.is_some() {
            self.remove(|_, lease| lease.as_ref().is_some_and(|it| it.strong_count() == 0), retire);
        }
        self.groups.insert(Box::new(key), (group, lease.map(Arc::downgrade)));
        Ok(group)
    }

    /// Gives up the groups that bind any of `dropped`, before a new object can get its handle.
    pub(super) fn evict(&mut self, dropped: &[Resource], retire: impl FnMut(Resource)) {
        if dropped.iter().filter(|it| self.bound.remove(it)).count() > 0 {
            let bound = std::mem::take(&mut self.bound);
            self.remove(|bindings, _| objects(bindings).any(|it| !bound.contains(&it)), retire);
            self.bound = bound;
        }
    }

    /// A group of empty arrays binds nothing that could take it along.
    pub(super) fn evict_empty(&mut self, retire: impl FnMut(Resource)) {
        self.remove(|bindings, _| objects(bindings).next().is_none(), retire);
    }

    fn remove(
        &mut self,
        is_stale: impl Fn(&Bindings, &Lease) -> bool,
        retire: impl FnMut(Resource),
    ) {
        let stale = self.groups.extract_if(|key, (_, lease)| is_stale(&key.1, lease));
        let mut stale: Vec<_> = stale.map(|(_, (group, _))| group).collect();
        // A backend then sees the same calls in every run.
        stale.sort_unstable();
        stale.into_iter().map(Into::into).for_each(retire);
    }
}
