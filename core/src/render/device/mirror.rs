use super::{Gpu, HostBuffer};
use crate::render::{Error, InputError};
use crate::revision::Revision;

/// A mapped copy of one of the core's tables, which remembers the revision that it holds.
#[derive(Debug, Default)]
pub(crate) struct Mirror {
    pub(crate) buffer: HostBuffer,
    holds: Revision,
}

impl Mirror {
    pub(crate) fn is_current(&self, revision: Revision, size: usize) -> bool {
        self.holds == revision && size.max(1) as u64 <= self.buffer.capacity()
    }

    /// Makes room for a table of `size` bytes as of `revision`. Returns the revision that it held if
    /// that was another, and the caller then brings it up to date.
    pub(crate) fn advance(
        &mut self,
        gpu: &mut Gpu,
        label: &'static str,
        size: usize,
        revision: Revision,
    ) -> Result<Option<Revision>, Error> {
        InputError::check_limit(label, size as u64, gpu.info().max_storage_range)?;
        if self.buffer.reserve(gpu, label, size as u64)? {
            self.holds = Revision::NEVER;
        }
        Ok(Some(std::mem::replace(&mut self.holds, revision)).filter(|&held| held != revision))
    }
}
