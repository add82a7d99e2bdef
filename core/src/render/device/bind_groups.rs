//! Bind groups that are made on first use, and last as long as all that they bind.

use crate::backend::*;
use arrayvec::ArrayVec;
use rustc_hash::{FxHashMap, FxHashSet};

/// The contents of a cached group.
pub(crate) type Bindings = ArrayVec<Binding, 24>;

#[derive(Default)]
pub(super) struct BindGroupCache {
    groups: FxHashMap<(BindLayout, Bindings), BindGroupHandle>,
    /// Each buffer and view that a group has bound, so that dropping any other costs no search.
    bound: FxHashSet<Resource>,
}

fn object(binding: &Binding) -> Resource {
    match *binding {
        Binding::Buffer(buffer, _) => buffer.into(),
        Binding::Texture(view) => view.into(),
        Binding::Sampler(sampler) => sampler.into(),
    }
}

impl BindGroupCache {
    pub(super) fn get(
        &mut self,
        backend: &mut dyn Backend,
        label: &'static str,
        key: (BindLayout, Bindings),
    ) -> DeviceResult<BindGroupHandle> {
        if let Some(&group) = self.groups.get(&key) {
            return Ok(group);
        }
        let desc = BindGroupDesc { label, layout: key.0, bindings: &key.1 };
        let group = backend.create_bind_group(TOKEN, &desc)?;
        self.bound.extend(key.1.iter().map(object));
        self.groups.insert(key, group);
        Ok(group)
    }

    /// Gives up the groups that bind any of `dropped`, before a new object can get its handle.
    pub(super) fn evict(&mut self, dropped: &[Resource], mut retire: impl FnMut(Resource)) {
        if dropped.iter().filter(|it| self.bound.remove(it)).count() > 0 {
            let is_whole =
                |bindings: &Bindings| bindings.iter().all(|it| self.bound.contains(&object(it)));
            let mut evicted: Vec<_> = self
                .groups
                .extract_if(|(_, bindings), _| !is_whole(bindings))
                .map(|(_, it)| it)
                .collect();
            // A backend then sees the same calls in every run.
            evicted.sort_unstable();
            evicted.into_iter().for_each(|group| retire(group.into()));
        }
    }
}
