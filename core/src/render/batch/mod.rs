//! Many views of one scene in one frame: what the caller describes, and what comes back.

mod compile;
mod pictures;
mod renderer;
mod worlds;

pub use pictures::{BatchLayout, BatchReadback, Pictures};
pub(super) use worlds::unknown_body;
pub use worlds::{Pose, WorldLight, Worlds};

use super::surfaces::SharedBuffer;
use super::{InputError, View};
use crate::{Camera, Extent};
use glam::Quat;

/// One camera of a [`ViewBatch`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BatchCamera {
    /// The index of the world that it looks at.
    pub world: usize,
    /// In world space, or in the space of `body`.
    pub camera: Camera,
    /// The index among [`Worlds::bodies`] of the body that it is mounted on.
    pub body: Option<usize>,
}

impl BatchCamera {
    /// A camera that stands still in this world.
    pub fn new(world: usize, camera: Camera) -> Self {
        Self { world, camera, body: None }
    }
}

/// How one frame of a batch takes turns with another API on the same device, such as CUDA.
///
/// The frame waits until [`SharedSemaphores::ready`](super::SharedSemaphores::ready) has reached
/// `step`, and brings `done` there when it has finished. Have that signal queued before you submit: the
/// renderer waits for its frames, even when it is dropped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exchange {
    /// Above that of the target's last frame, and above 0.
    pub step: u64,
    /// Read in place of [`Worlds::poses`], and laid out alike. A body whose pose is not valid is hidden.
    pub poses: Option<SharedBuffer>,
    /// Gets the pictures in place of the target, as [`ViewBatch::layout`] says.
    pub pictures: Option<SharedBuffer>,
}

impl Exchange {
    /// One that shares no buffer yet.
    pub fn new(step: u64) -> Self {
        Self { step, poses: None, pictures: None }
    }
}

/// Any number of cameras, on one scene or on many [`Worlds`], that one frame draws.
///
/// A picture's bytes follow from its camera, its world and the look, and from nothing else in the batch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ViewBatch {
    /// How all pictures look, and their [`outputs`](View::outputs). Its camera is not used.
    pub look: View,
    /// One for each picture. Worlds without a camera cost nothing. Those of one world should be next to
    /// each other, and then share its shadow maps.
    pub cameras: Vec<BatchCamera>,
    /// What they look at.
    pub worlds: Worlds,
    /// Present to keep poses or pictures on the device.
    pub exchange: Option<Exchange>,
}

impl ViewBatch {
    /// Cameras on the scene as it is, in the default look.
    pub fn new(cameras: impl IntoIterator<Item = Camera>) -> Self {
        let cameras = cameras.into_iter().map(|camera| BatchCamera::new(0, camera));
        Self::of_worlds(Worlds::default(), cameras)
    }

    /// Cameras on these worlds, in the default look.
    pub fn of_worlds(worlds: Worlds, cameras: impl IntoIterator<Item = BatchCamera>) -> Self {
        let look = View::new(View::split([]).camera);
        Self { look, cameras: cameras.into_iter().collect(), worlds, exchange: None }
    }

    /// The view that draws one picture by itself, of a scene that [`Worlds::with_world`] has posed.
    pub fn view(&self, index: usize) -> Result<View, InputError> {
        let found = self.cameras.get(index);
        let &BatchCamera { world, mut camera, body } =
            found.ok_or(InputError::InvalidBatch("it has no camera with that index"))?;
        self.worlds.validate(world, true)?;
        if let Some(body) = body {
            let pose = self.worlds.poses()[self.worlds.entries(world)].get(body).ok_or(NO_MOUNT)?;
            let turn = Quat::from_array(pose.rotation).normalize();
            let position = pose.to_affine().transform_point3(camera.position());
            let moved = camera.moved(position, turn * camera.rotation());
            camera = moved.map_err(|_| InputError::InvalidBody { world, body })?;
        }
        let (mut view, light) = (View { camera, ..self.look.clone() }, self.worlds.light(world));
        view.sun = light.sun.or(view.sun);
        view.environment_intensity *= light.environment_intensity;
        view.environment_rotation += light.environment_rotation;
        Ok(view)
    }

    /// Where its pictures lie in a buffer, if each has this size.
    pub fn layout(&self, extent: Extent) -> BatchLayout {
        BatchLayout::new(extent, self.cameras.len(), self.look.outputs)
    }

    pub(super) fn shared_poses(&self) -> Option<&SharedBuffer> {
        self.exchange.as_ref()?.poses.as_ref()
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        if self.cameras.is_empty() {
            return Err(InputError::InvalidBatch("it has no camera"));
        }
        let bodies = self.worlds.bodies().len();
        if self.cameras.iter().any(|it| it.body.is_some_and(|body| body >= bodies)) {
            return Err(NO_MOUNT);
        }
        for run in self.cameras.chunk_by(|a, b| a.world == b.world) {
            self.worlds.validate(run[0].world, self.shared_poses().is_none())?;
        }
        let look = &self.look;
        let parts = [
            ("a ground", look.ground.is_some()),
            ("bloom", look.bloom.is_some()),
            ("ambient occlusion", look.ambient_occlusion.is_some()),
            ("sections", !look.sections.is_empty()),
            ("a debug view", look.debug_view.is_some()),
            ("a wireframe", look.wireframe.is_some()),
            ("a blurred background", look.background_blur > 0.0),
            ("viewports", !look.viewports.is_empty()),
            ("an overlay", !look.overlay.batches.is_empty()),
            ("users' passes", !look.passes.is_empty()),
            ("linear colour", look.outputs.linear_color),
        ];
        InputError::check_batch(parts)
    }
}

const NO_MOUNT: InputError =
    InputError::InvalidBatch("a camera is mounted on a body that the worlds lack");
