//! Splits a picture into parts that any device can draw, in little memory.

use super::frame::pixels;
use super::lens::{self, Lens};
use anyhow::{Result, ensure};
use fire_core::glam::Vec2;
use fire_core::{Background, Camera, DrawList, Extent, Outputs, Projection, Rect, View};

/// A picture of more pixels is tiled. 3840x2160 is not.
const MOST_WHOLE: u64 = 1 << 23;
const TILE_SIDE: u32 = 1024;

const MAX_SIDE: u32 = 65_535;
const MAX_PIXELS: u64 = 1 << 30;

/// One frame of the device.
#[derive(Clone, Copy)]
pub struct Part {
    /// In the picture's pixels.
    pub area: Rect,
    /// How many pixels are drawn along each side of one of those.
    pub factor: u32,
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
    let is_parallel = matches!(view.camera.projection(), Projection::Orthographic { .. });
    let flags = [
        ("--bloom", view.bloom.is_some()),
        ("--ambient-occlusion", view.ambient_occlusion.is_some()),
        ("--effect", !view.passes.is_empty()),
        ("an orthographic sky", is_parallel && view.background == Background::Environment),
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
    outputs: Outputs,
    max_side: u32,
    obstacle: impl FnOnce() -> Option<&'static str>,
) -> Result<Vec<Part>> {
    let mut colors = grid(extent, factor, max_side);
    let mut is_together = factor == 1;
    if let Some(obstacle) = (colors.len() > 1).then(obstacle).flatten() {
        let Extent { width, height } = extent;
        ensure!(
            width.max(height) * factor <= max_side,
            "a picture of {}x{} is above this device's limit of {max_side} pixels a side, and \
             {obstacle} cannot be drawn in tiles; use a smaller --size or --supersample",
            width * factor,
            height * factor
        );
        (colors, is_together) = (vec![extent.into()], false);
    }
    let color = |area| Part { area, factor, has_color: true, has_surfaces: is_together };
    let mut parts: Vec<_> = colors.into_iter().map(color).collect();
    if !is_together && (outputs.depth || outputs.normals || outputs.ids) {
        let surfaces = |area| Part { area, factor: 1, has_color: false, has_surfaces: true };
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
        if self.area != extent.into() {
            view.camera = self.camera(&whole.camera, extent)?;
            let drawn = Extent::new(extent.width * self.factor, extent.height * self.factor);
            view.shadows.iter_mut().for_each(|it| it.whole_picture = Some((whole.camera, drawn)));
        }
        Ok(view)
    }

    fn camera(&self, whole: &Camera, extent: Extent) -> Result<Camera> {
        let (Rect { x, y, extent: tile }, lens) = (self.area, Lens::of(whole.projection(), extent));
        let (corner, mut position) = (Vec2::new(x as f32, y as f32), whole.position());
        let projection = match whole.projection() {
            Projection::Orthographic { near, far, .. } => {
                position += whole.rotation() * lens.unproject(corner + lens::size(tile) / 2.0, 0.0);
                let half_height = tile.height as f32 / 2.0 / lens.focal.y;
                Projection::Orthographic { half_height, near, far }
            }
            other => {
                let (near, far) = lens::depth_range(other);
                Lens { center: lens.center - corner, extent: tile, ..lens }.pinhole(near, far)
            }
        };
        Ok(Camera::new(position, whole.rotation(), projection)?)
    }
}
