//! What a ray or a rectangle of pixels meets, found on the CPU.
//!
//! Two levels of bounding volume hierarchies lead to the triangles: one over the scene's drawables,
//! and one in each mesh. Both are built on first use, so a program that never picks pays nothing.

mod candidate;
mod cap;
mod options;
mod placements;
mod point;
mod ray;
mod rectangle;

pub use options::PickOptions;
pub use rectangle::Containment;

use super::{DrawList, NodeId};
use crate::{Camera, Extent};
use glam::{Vec2, Vec3};

/// A point on a triangle that is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The node that draws it.
    pub node: NodeId,
    /// Which of [`Scene::drawables`](super::Scene::drawables) it is.
    pub drawable_index: usize,
    /// The point, in world space.
    pub position: Vec3,
    /// The triangle's unit normal in world space, on the side that is seen.
    pub normal: Vec3,
    /// How far the point is from the camera's position, or else along the ray that was cast.
    pub distance: f32,
    /// Which of the mesh's triangles it is: the one whose corners start at three times this.
    pub triangle: usize,
    /// The triangle's vertices, as indices into the mesh's attributes.
    pub vertices: [usize; 3],
    /// Where those vertices are in world space, morphed and skinned.
    pub corners: [Vec3; 3],
    /// The weight of each corner at the point. They add up to 1.
    pub barycentrics: Vec3,
    /// The mesh's first UV set at the point, morphed, but without any texture's transform.
    pub uv: Option<Vec2>,
    /// Whether the side that is seen is the triangle's back.
    pub back_face: bool,
    /// Whether the point is on the cap of a section. The triangle is then the one behind it.
    pub on_cap: bool,
}

impl DrawList<'_> {
    /// The nearest triangle that `camera` sees at `pixel` of a picture of `extent`. Pixels count
    /// from the top left corner, as a mouse's position does, so the first one's centre is (0.5, 0.5).
    ///
    /// It follows skins, morphs, hidden nodes, appearances, back-face culling, the near and far planes and alpha
    /// masks. A blended surface counts where its alpha is at least a half. Released textures,
    /// targets, and ASTC or ETC2 blocks count as opaque; released meshes, lines and points are never hit.
    ///
    /// No device is involved, and it is fast enough for every move of the pointer. The first pick
    /// that reaches a mesh waits for [`Mesh::prepare_picking`](crate::Mesh::prepare_picking), and a
    /// deformed mesh whose box is under the pixel is posed in full each time.
    pub fn pick(&self, camera: &Camera, extent: Extent, pixel: Vec2) -> Option<Hit> {
        self.pick_with(camera, extent, pixel, &PickOptions::new())
    }

    /// [`Self::pick`] among what `options` lets count.
    pub fn pick_with(
        &self,
        camera: &Camera,
        extent: Extent,
        pixel: Vec2,
        options: &PickOptions<'_>,
    ) -> Option<Hit> {
        let is_inside = (pixel.cmpge(Vec2::ZERO) & pixel.cmplt(extent.as_vec2())).all();
        let ray = camera.pixel_to_ray(extent, pixel).filter(|_| is_inside)?;
        let sight = (Some(camera.position().as_dvec3()), camera.rotation());
        let appearances = &self.scene().appearances;
        let nearest =
            |is_wanted: &dyn Fn(u32) -> bool| self.nearest_hit(&ray, sight, options, is_wanted);
        let on_top =
            (appearances.on_top_count > 0).then(|| nearest(&|at| appearances.of(at).on_top));
        on_top.flatten().or_else(|| nearest(&|_| true))
    }
}
