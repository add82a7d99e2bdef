//! Warnings for a dataset that is as the flags ask, but that a reader of its layout would get wrong.

use super::{Layout, nerf};
use crate::render::encode::Content;
use crate::render::lens;
use crate::render::shots::{Shot, Split};
use crate::render::transforms::Listing;

/// The kind and the message of each.
pub fn warnings(
    layout: Layout,
    listing: &Listing<'_>,
) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let Listing { files, shots, encoder, .. } = *listing;
    let is_off_centre = |shot: &Shot| {
        (shot.lens().center - lens::size(shot.extent) / 2.0).abs().max_element() > 0.5
    };
    let has_depth = layout.has_millimetres() && files.has(Content::is_depth);
    let rules = [
        (
            layout == Layout::Colmap && shots.iter().any(is_off_centre),
            "Gaussian splatting takes the principal point to be in the middle, and a camera's is not",
        ),
        (
            has_depth && files.has(|content| content == Content::DepthExr),
            "nerfstudio reads no EXR depths; give --depth npy",
        ),
        (
            has_depth && !encoder.has_millimetres(),
            "nerfstudio takes depths for millimetres; leave out --depth-unit, or give it the same \
             --depth-unit-scale-factor",
        ),
        (
            layout == Layout::Nerf && !spans_the_times(shots),
            "D-NeRF needs each split to start at the first time and training to reach the last, and \
             these cameras do not; --views and --turntable give such splits",
        ),
    ];
    let misread = rules.into_iter().filter(|it| it.0).map(|it| ("misread", it.1.into()));
    near_plane(layout, listing).map(|message| ("near_camera", message)).into_iter().chain(misread)
}

fn spans_the_times(shots: &[Shot]) -> bool {
    let times = || shots.iter().map(|shot| shot.seconds);
    let (first, last) = (times().fold(f32::MAX, f32::min), times().fold(0.0, f32::max));
    let has = |split, seconds| shots.iter().any(|it| (it.split, it.seconds) == (split, seconds));
    Split::ALL.into_iter().all(|split| has(split, first)) && has(Split::Train, last)
}

fn near_plane(
    layout: Layout,
    &Listing { shots, bounds, world, .. }: &Listing<'_>,
) -> Option<String> {
    let (reader, near) = match layout {
        _ if bounds.is_empty() => return None,
        Layout::Nerf => ("NeRF", nerf::NEAR.into()),
        Layout::Colmap => ("Gaussian splatting", 0.2),
        _ => return None,
    };
    let gap = |shot: &Shot| {
        let gap =
            shot.camera.position().distance(bounds.center()) - bounds.half_extents().max_element();
        f64::from(gap) * world.scale()
    };
    shots.iter().any(|shot| gap(shot) < near).then(|| {
        format!("{reader} draws nothing within {near} of a camera, which may cut the model")
    })
}
