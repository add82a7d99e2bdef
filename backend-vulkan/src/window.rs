//! Any window, whichever library made it.

use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};
use raw_window_handle::{RawDisplayHandle, RawWindowHandle};
use std::fmt;
use std::sync::Arc;

trait Source: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Source for W {}

/// A shared window, made from an `Arc` of anything that has raw window and display handles.
///
/// A target that draws into it holds a clone, so the window cannot close beneath the driver.
#[derive(Clone)]
pub struct Window(Arc<dyn Source>);

impl Window {
    /// The handles stay valid as long as `self` lives.
    pub(crate) fn raw_handles(&self) -> Result<(RawDisplayHandle, RawWindowHandle), HandleError> {
        Ok((self.0.display_handle()?.as_raw(), self.0.window_handle()?.as_raw()))
    }
}

impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static> From<Arc<W>> for Window {
    fn from(window: Arc<W>) -> Self {
        Self(window)
    }
}

impl fmt::Debug for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Window").finish_non_exhaustive()
    }
}
