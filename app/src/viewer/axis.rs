//! The world's axes, as the interface names and colours them.

use crate::render::Up;
use egui::Color32;
use fire_core::glam::Vec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Axis {
    X,
    #[default]
    Y,
    Z,
}

impl Axis {
    pub const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    pub fn name(self) -> &'static str {
        ["X", "Y", "Z"][self as usize]
    }

    pub fn direction(self) -> Vec3 {
        Vec3::AXES[self as usize]
    }

    pub fn color(self) -> Color32 {
        let colors = [[0xe5, 0x58, 0x62], [0x86, 0xc4, 0x4c], [0x52, 0x95, 0xee]];
        let [red, green, blue] = colors[self as usize];
        Color32::from_rgb(red, green, blue)
    }

    /// The axis that `up` lies along.
    pub fn of(up: Up) -> Self {
        Self::ALL[up.direction().abs().max_position()]
    }
}
