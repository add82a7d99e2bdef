use super::InputError;
use crate::Camera;
use glam::Vec3;

/// What shows where nothing is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// This linear colour comes out.
    Color(Vec3),
}

impl Background {
    /// The background that comes out as these sRGB bytes.
    pub fn srgb8(color: [u8; 3]) -> Self {
        let linear = |byte: u8| match f32::from(byte) / 255.0 {
            low if low <= 0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        };
        Self::Color(Vec3::from(color.map(linear)))
    }
}

/// How one frame looks at a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// The viewpoint.
    pub camera: Camera,
    /// What shows where nothing is drawn.
    pub background: Background,
}

impl View {
    /// The default look.
    pub fn new(camera: Camera) -> Self {
        Self::direct(camera)
    }

    /// The cheapest look: one pass straight into the target, on black.
    pub fn direct(camera: Camera) -> Self {
        Self { camera, background: Background::Color(Vec3::ZERO) }
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        match self.background {
            Background::Color(color) if !color.is_finite() => {
                Err(InputError::InvalidView("background"))
            }
            _ => Ok(()),
        }
    }
}
