//! Splits a picture into parts that any device can draw, in little memory: into tiles, or where those
//! would show seams, into its samples.

use super::frame::pixels;
use anyhow::{Result, ensure};
use fire_core::glam::Vec2;
use fire_core::{DrawList, Extent, Rect, View};

/// A picture of more pixels is tiled. 3840x2160 is not.
const MOST_WHOLE: u64 = 1 << 23;
const TILE_SIDE: u32 = 1024;

const MAX_SIDE: u32 = 65_535;
const MAX_PIXELS: u64 = 1 << 30;

/// Vulkan's standard locations of 1, 2, 4, 8 and 16 samples in turn, in 16ths of a pixel, with x in
/// the high digit.
const SAMPLE_PLACES: [u8; 31] = [
    0x88, 0xcc, 0x44, 0x62, 0xe6, 0x2a, 0xae, 0x95, 0x7b, 0xd9, 0x53, 0x3d, 0x17, 0xbf, 0xf1, 0x99,
    0x75, 0x5a, 0xc7, 0x36, 0xad, 0xdb, 0xb3, 0x6e, 0x81, 0x42, 0x2c, 0x08, 0xf4, 0xef, 0x10,
];

/// One frame of the device.
#[derive(Clone, Copy)]
pub struct Part {
    /// In the picture's pixels.
    pub area: Rect,
    /// How many pixels are drawn along each side of one of those.
    pub factor: u32,
    /// Which one of how many samples it draws of each pixel. `None` for all.
    pub sample: Option<(u32, u32)>,
    pub has_color: bool,
    /// Depth, normals and ids, which are never averaged.
    has_surfaces: bool,
}

pub fn check_size(extent: Extent) -> Result<()> {
    let Extent { width, height } = extent;
    ensure!(
        width.max(height) <= MAX_SIDE && pixels(extent) <= MAX_PIXELS,
        "a picture of {width}x{height} is above the limit of {MAX_SIDE} pixels a side and \
         {MAX_PIXELS} in all"
    );
    Ok(())
}

/// What would show the seams of tiles, since it looks at the picture as a whole.
pub fn obstacle(view: &View, draws: &DrawList<'_>) -> Option<&'static str> {
    let flags = [
        ("--bloom", view.bloom.is_some()),
        ("--ambient-occlusion", view.ambient_occlusion.is_some()),
        ("--effect", !view.passes.is_empty()),
    ];
    let mut materials =
        draws.items().filter_map(|item| draws.assets().material(item.drawable.material).ok());
    let flag = flags.into_iter().find_map(|(flag, is_set)| is_set.then_some(flag));
    flag.or_else(|| materials.any(|it| it.transmission > 0.0).then_some("glass"))
}

/// `max_side` is the device's. `obstacle` is asked only about a picture that would be tiled.
pub fn parts(
    extent: Extent,
    factor: u32,
    &View { outputs, samples, .. }: &View,
    max_side: u32,
    obstacle: impl FnOnce() -> Option<&'static str>,
) -> Result<Vec<Part>> {
    let mut colors = grid(extent, factor, max_side);
    let (mut is_together, mut turns) = (factor == 1, 1);
    if let Some(obstacle) = (colors.len() > 1).then(obstacle).flatten() {
        let Extent { width, height } = extent;
        ensure!(
            width.max(height) * factor <= max_side,
            "a picture of {}x{} is above this device's limit of {max_side} pixels a side, and \
             {obstacle} cannot be drawn in tiles; use a smaller --size or --supersample",
            width * factor,
            height * factor
        );
        (colors, is_together, turns) = (vec![extent.into()], false, samples);
    }
    let color = |area| {
        (0..turns).map(move |turn| {
            let sample = (turns > 1).then_some((turn, turns));
            Part { area, factor, sample, has_color: true, has_surfaces: is_together }
        })
    };
    let mut parts: Vec<_> = colors.into_iter().flat_map(color).collect();
    if !is_together && (outputs.depth || outputs.normals || outputs.ids) {
        let surfaces =
            |area| Part { area, factor: 1, sample: None, has_color: false, has_surfaces: true };
        parts.extend(grid(extent, 1, max_side).into_iter().map(surfaces));
    }
    Ok(parts)
}

/// Tiles of one size, so that the device keeps its images.
fn grid(extent: Extent, factor: u32, max_side: u32) -> Vec<Rect> {
    let Extent { width, height } = extent;
    let fits = width.max(height) * factor <= max_side;
    if fits && pixels(extent) * u64::from(factor * factor) <= MOST_WHOLE {
        return vec![extent.into()];
    }
    // Textures are filtered by differences within 2x2 pixels, so tiles start at even ones.
    let side = |all: u32| all.div_ceil(all.div_ceil(TILE_SIDE / factor)).next_multiple_of(2);
    let tile = Extent::new(side(width), side(height));
    let row = |y| (0..width).step_by(tile.width as usize).map(move |x| Rect { x, y, extent: tile });
    (0..height).step_by(tile.height as usize).flat_map(row).collect()
}

impl Part {
    /// The size of the device's frame.
    pub fn drawn(&self) -> Extent {
        Extent::new(self.area.extent.width * self.factor, self.area.extent.height * self.factor)
    }

    /// Whether it is larger than a picture that could be tiled ever is.
    pub fn is_huge(&self) -> bool {
        pixels(self.drawn()) > MOST_WHOLE
    }

    /// This part of what `whole` shows in a picture of `extent`.
    pub fn view(&self, whole: &View, extent: Extent) -> Result<View> {
        let mut view = whole.clone();
        if !self.has_color {
            view = View::direct(whole.camera);
            view.outputs = whole.outputs;
            view.outputs.linear_color = false;
        }
        if !self.has_surfaces {
            (view.outputs.depth, view.outputs.normals, view.outputs.ids) = (false, false, false);
        }
        let mut corner = Vec2::new(self.area.x as f32, self.area.y as f32) * self.factor as f32;
        if let Some((index, count)) = self.sample {
            let place = SAMPLE_PLACES[(count - 1 + index) as usize];
            corner += Vec2::new((place >> 4).into(), (place & 15).into()) / 16.0 - 0.5;
            view.samples = 1;
        }
        if self.area != extent.into() || self.sample.is_some() {
            let drawn = Extent::new(extent.width * self.factor, extent.height * self.factor);
            view.camera = whole.camera.tile(drawn, corner, self.drawn())?;
        }
        Ok(view)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fire_core::glam::{Quat, Vec3};
    use fire_core::{Camera, Projection};

    #[test]
    fn each_turn_puts_one_of_the_samples_in_the_middle_of_its_pixel() {
        let camera = Camera::new(Vec3::ZERO, Quat::IDENTITY, Projection::perspective(1.0, 1.0));
        let (whole, extent) = (View::new(camera.unwrap()), Extent::new(4096, 4096));
        let parts = parts(extent, 1, &whole, 4096, || Some("glass")).unwrap();
        let shifts = parts.iter().map(|part| {
            let view = part.view(&whole, extent).unwrap();
            let Projection::Pinhole { principal_point, .. } = view.camera.projection() else {
                panic!()
            };
            (view.samples, ((2048.0 - principal_point) * 8.0).to_array())
        });
        assert!(shifts.eq([[-1.0, -3.0], [3.0, -1.0], [-3.0, 1.0], [1.0, 3.0]].map(|it| (1, it))));
    }
}
