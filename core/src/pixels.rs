//! Conversions between a camera's pixels, rays and the world.

use crate::camera::ViewVolume;
use crate::{Camera, Extent, Ray};
use glam::{DQuat, DVec2, DVec3, Vec2, Vec3};

/// A camera that draws a picture of some size.
///
/// Its *image plane* has x to the right and y up, in world units: at depth 1 in perspective, and
/// at any depth otherwise.
pub(crate) struct Projector {
    pub(crate) eye: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) volume: ViewVolume,
    size: DVec2,
}

impl Projector {
    /// `None` if the picture is empty.
    pub(crate) fn new(camera: &Camera, extent: Extent) -> Option<Self> {
        let aspect_ratio = extent.aspect_ratio();
        (!extent.is_empty()).then(|| Self {
            eye: camera.position().as_dvec3(),
            rotation: camera.rotation().as_dquat().normalize(),
            volume: camera.fitted(aspect_ratio).projection().volume(aspect_ratio),
            size: DVec2::new(extent.width.into(), extent.height.into()),
        })
    }

    pub(crate) fn to_image_plane(&self, pixel: DVec2) -> DVec2 {
        self.volume.middle.as_dvec2() + (pixel - self.size / 2.0) * self.pixel_step()
    }

    /// How far one pixel to the right and one down go on the image plane.
    fn pixel_step(&self) -> DVec2 {
        self.volume.half_size.as_dvec2() * DVec2::new(2.0, -2.0) / self.size
    }

    /// How many times as large as the image plane the view is at `depth`, if anything is seen there.
    fn spread(&self, depth: f64) -> Option<f64> {
        if self.volume.perspective { (depth > 0.0).then_some(depth) } else { Some(1.0) }
    }

    fn to_view(&self, point: Vec3) -> DVec3 {
        self.rotation.conjugate() * (point.as_dvec3() - self.eye)
    }
}

/// Pixels count from the top left corner of a picture of `extent`, as a mouse's position does, so
/// the first one's centre is (0.5, 0.5). They may lie outside the picture, as in a drag. Depth is
/// measured along the camera's axis, as in [`Picture::depth`](crate::Picture::depth).
///
/// An empty extent, a NaN or an infinity gives `None`.
impl Camera {
    /// The line of sight through `pixel`. Its origin is at depth 0, which in perspective is the
    /// camera's position, and its range runs from the near plane to the far one.
    pub fn pixel_to_ray(&self, extent: Extent, pixel: Vec2) -> Option<Ray> {
        let projector = Projector::new(self, extent)?;
        let Projector { eye, rotation, volume, .. } = projector;
        let aside = Some(projector.to_image_plane(pixel.as_dvec2())).filter(|it| it.is_finite())?;
        let (offset, slope) =
            if volume.perspective { (DVec2::ZERO, aside) } else { (aside, DVec2::ZERO) };
        let (step, length) = slope.extend(-1.0).normalize_and_length();
        Some(Ray {
            origin: eye + rotation * offset.extend(0.0),
            direction: rotation * step,
            start: f64::from(volume.near) * length,
            end: f64::from(volume.far) * length,
        })
    }

    /// The point that shows at `pixel` and lies `depth` ahead. In perspective, that must be above 0.
    pub fn pixel_to_world(&self, extent: Extent, pixel: Vec2, depth: f32) -> Option<Vec3> {
        let (projector, depth) = (Projector::new(self, extent)?, f64::from(depth));
        let aside = projector.to_image_plane(pixel.as_dvec2()) * projector.spread(depth)?;
        let point = (projector.eye + projector.rotation * aside.extend(-depth)).as_vec3();
        point.is_finite().then_some(point)
    }

    /// Where `point` shows, unless it is behind a perspective camera. The near and far planes do
    /// not count.
    pub fn world_to_pixel(&self, extent: Extent, point: Vec3) -> Option<Vec2> {
        let projector = Projector::new(self, extent)?;
        let seen = projector.to_view(point);
        let aside = seen.truncate() / projector.spread(-seen.z)?;
        let from_middle = (aside - projector.volume.middle.as_dvec2()) / projector.pixel_step();
        Some((projector.size / 2.0 + from_middle).as_vec2()).filter(|pixel| pixel.is_finite())
    }

    /// The height of one pixel at `point`, in world units, unless that is behind a perspective
    /// camera. It sizes markers that should look the same at any zoom.
    pub fn pixel_size(&self, extent: Extent, point: Vec3) -> Option<f32> {
        let projector = Projector::new(self, extent)?;
        let size = -projector.pixel_step().y * projector.spread(-projector.to_view(point).z)?;
        Some(size as f32).filter(|size| size.is_finite() && point.is_finite())
    }

    /// How far `point` lies in front of the camera, along its axis. Negative is behind.
    pub fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.position()).dot(self.rotation() * Vec3::NEG_Z)
    }
}
