//! Bind groups that are made on first use, and last as long as all that they bind.

use crate::backend::*;
use arrayvec::ArrayVec;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// The contents of a cached group.
pub(crate) type Bindings = ArrayVec<Binding, 32>;

#[derive(Default)]
pub(super) struct BindGroupCache {
    groups: FxHashMap<(BindLayout, Bindings), BindGroupHandle>,
    /// Each buffer and view that a group has bound, so that dropping any other costs no search.
    bound: FxHashSet<Resource>,
    /// The groups with arrays, the oldest first.
    with_arrays: VecDeque<BindGroupHandle>,
}

/// Groups with arrays are large, and a scene that streams wants a new one whenever a texture arrives.
const MAX_WITH_ARRAYS: usize = 16;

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
        retire: impl FnOnce(Resource),
    ) -> DeviceResult<BindGroupHandle> {
        if let Some(&group) = self.groups.get(&key) {
            return Ok(group);
        }
        let desc = BindGroupDesc { label, layout: key.0, bindings: &key.1 };
        let group = backend.create_bind_group(TOKEN, &desc)?;
        self.bound.extend(objects(&key.1));
        if key.1.iter().any(|it| matches!(it, Binding::Array(_))) {
            self.with_arrays.push_back(group);
            if self.with_arrays.len() > MAX_WITH_ARRAYS
                && let Some(oldest) = self.with_arrays.pop_front()
            {
                self.groups.retain(|_, it| *it != oldest);
                retire(oldest.into());
            }
        }
        self.groups.insert(key, group);
        Ok(group)
    }

    /// Gives up the groups that bind any of `dropped`, before a new object can get its handle.
    pub(super) fn evict(&mut self, dropped: &[Resource], mut retire: impl FnMut(Resource)) {
        if dropped.iter().filter(|it| self.bound.remove(it)).count() > 0 {
            let is_whole =
                |bindings: &Bindings| objects(bindings).all(|it| self.bound.contains(&it));
            let mut evicted: Vec<_> = self
                .groups
                .extract_if(|(_, bindings), _| !is_whole(bindings))
                .map(|(_, it)| it)
                .collect();
            // A backend then sees the same calls in every run.
            evicted.sort_unstable();
            self.with_arrays.retain(|it| evicted.binary_search(it).is_err());
            evicted.into_iter().for_each(|group| retire(group.into()));
        }
    }
}
