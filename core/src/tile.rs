//! Cameras that draw one part of a larger picture.

use crate::camera::ViewVolume;
use crate::{Camera, CameraError, Extent, Projection};
use glam::{Vec2, Vec3};

/// The picture that a tile is a part of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WholePicture {
    pub(crate) position: Vec3,
    pub(crate) projection: Projection,
    pub(crate) extent: Extent,
    /// The tile's top left corner there.
    pub(crate) corner: Vec2,
}

impl Camera {
    /// The camera that draws one tile of this one's `picture` into a target of `size`, as for a
    /// picture beyond the device's limit. `corner` is the tile's top left, in pixels. Keep it even,
    /// since textures are filtered by differences within 2x2 pixels.
    ///
    /// Shadows, the ground and the sky are those of the whole picture, so tiles meet without seams.
    /// Glass, bloom, ambient occlusion and your own effects see only the tile, and so do the
    /// shadows of a batch.
    pub fn tile(&self, picture: Extent, corner: Vec2, size: Extent) -> Result<Self, CameraError> {
        if picture.is_empty() || size.is_empty() || !corner.is_finite() {
            return Err(CameraError::InvalidIntrinsics);
        }
        let own = self.fitted(picture.aspect_ratio()).projection();
        let ViewVolume { middle, half_size, perspective, near, far } =
            own.volume(picture.aspect_ratio());
        let (half, down) = (picture.as_vec2() / 2.0, Vec2::new(1.0, -1.0));
        let (focal_length, mut position) = (half / half_size, self.position());
        let projection = if perspective {
            let principal_point = half - corner - middle * down * focal_length;
            let far = far.is_finite().then_some(far);
            Projection::Pinhole { focal_length, principal_point, image: size, near, far }
        } else {
            let aside = (corner + size.as_vec2() / 2.0 - half) / focal_length * down;
            position += self.rotation() * aside.extend(0.0);
            Projection::Orthographic {
                half_height: size.height as f32 / 2.0 / focal_length.y,
                near,
                far,
            }
        };
        projection.validate()?;
        if !position.is_finite() {
            return Err(CameraError::InvalidPose);
        }
        let first =
            WholePicture { position: self.position(), projection: own, extent: picture, corner };
        let whole =
            self.whole.map_or(first, |it| WholePicture { corner: it.corner + corner, ..it });
        Ok(self.turned_alike(position, projection, Some(whole)))
    }

    /// The camera and size of the whole picture. They are its own and `extent`, unless it is a tile.
    pub(crate) fn whole_picture(&self, extent: Extent) -> (Self, Extent) {
        let of_tile =
            |it: WholePicture| (self.turned_alike(it.position, it.projection, None), it.extent);
        self.whole.map_or((*self, extent), of_tile)
    }

    /// Where its first pixel is in patterns of noise. Corners within one pixel get unrelated places,
    /// so that their mean is smooth.
    pub(crate) fn noise_origin(&self) -> Vec2 {
        let corner = self.whole.map_or(Vec2::ZERO, |it| it.corner);
        corner.floor() + (corner.fract_gl() * Vec2::new(37.0, 59.0)).floor()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Quat;

    #[test]
    fn a_tile_shows_each_point_where_the_whole_picture_does() {
        let (picture, size, corner) =
            (Extent::new(900, 600), Extent::new(64, 32), Vec2::new(702.0, 90.25));
        let pinhole = Projection::Pinhole {
            focal_length: Vec2::new(400.0, 420.0),
            principal_point: Vec2::new(100.0, 170.0),
            image: Extent::new(320, 240),
            near: 0.1,
            far: Some(50.0),
        };
        let parallel = Projection::Orthographic { half_height: 2.0, near: -1.0, far: 9.0 };
        let pixel = |camera: Camera, extent: Extent| {
            let clip = camera
                .view_projection(extent.aspect_ratio())
                .project_point3(Vec3::new(0.9, 2.5, -1.0));
            ((clip.truncate() * Vec2::new(0.5, -0.5) + 0.5) * extent.as_vec2()).extend(clip.z)
        };
        for projection in [Projection::perspective(0.8, 0.1), pinhole, parallel] {
            let whole =
                Camera::new(Vec3::new(1.0, 2.0, 3.0), Quat::from_rotation_y(0.3), projection)
                    .unwrap();
            let tile = whole.tile(picture, corner, size).unwrap();
            let half = whole.tile(picture, Vec2::X * 450.0, Extent::new(450, 600)).unwrap();
            let nested = half.tile(Extent::new(450, 600), corner - Vec2::X * 450.0, size).unwrap();
            for tile in [tile, nested] {
                assert!(
                    (pixel(tile, size) + corner.extend(0.0))
                        .abs_diff_eq(pixel(whole, picture), 1e-3)
                );
                assert_eq!(tile.whole_picture(size), (whole, picture));
            }
            assert_eq!(nested.noise_origin(), tile.noise_origin());
            assert!(whole.tile(picture, Vec2::NAN, size).is_err());
            assert!(whole.tile(Extent::new(0, 1), corner, size).is_err());
        }
    }
}
