//! Coloured lines that are stated afresh for each frame.

use super::SceneContent;
use crate::{
    Appearance, AssetError, Bounds, Drawable, Material, Mesh, MeshData, NodeId, Topology, Transform,
};
use glam::{Affine3A, Vec3, Vec4};
use std::f32::consts::TAU;

/// Unlit lines in world space, with linear RGB colours. Add any number, then call
/// [`show`](Self::show) before freezing; they are one draw call.
///
/// They are an ordinary node of the scene: nearer surfaces hide them, but they count in no bounds.
///
/// ```
/// # use fire_core::{DebugLines, SceneContent, glam::{Affine3A, Vec3}};
/// # let mut content = SceneContent::new();
/// let mut lines = DebugLines::new();
/// // Each frame:
/// lines.axes(Affine3A::IDENTITY, 1.0).line(Vec3::ZERO, Vec3::ONE, Vec3::new(1.0, 1.0, 0.0));
/// lines.show(&mut content)?;
/// # Ok::<(), fire_core::AssetError>(())
/// ```
#[derive(Debug, Default)]
pub struct DebugLines {
    /// In pixels. The default, `None`, is one.
    pub width: Option<f32>,
    /// Whether nothing hides or cuts them.
    pub on_top: bool,
    positions: Vec<Vec3>,
    colors: Vec<Vec4>,
    shown: Option<(NodeId, Drawable)>,
}

impl DebugLines {
    /// No lines.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one line.
    pub fn line(&mut self, from: Vec3, to: Vec3, color: Vec3) -> &mut Self {
        self.positions.extend([from, to]);
        self.colors.extend([color.extend(1.0); 2]);
        self
    }

    /// Adds the twelve edges of a box, placed by `transform`. An empty box has none.
    pub fn bounds(&mut self, bounds: Bounds, transform: Affine3A, color: Vec3) -> &mut Self {
        let corner = |bits: u32| {
            let high = [1, 2, 4].map(|bit| bits & bit != 0);
            transform.transform_point3(Vec3::select(high.into(), bounds.max, bounds.min))
        };
        for from in (0..8).filter(|_| !bounds.is_empty()) {
            for axis in [1, 2, 4].into_iter().filter(|axis| from & axis == 0) {
                self.line(corner(from), corner(from | axis), color);
            }
        }
        self
    }

    /// Adds the x, y and z axes of `transform` in red, green and blue, `length` of its units long.
    pub fn axes(&mut self, transform: Affine3A, length: f32) -> &mut Self {
        for axis in Vec3::AXES {
            self.line(
                transform.translation.into(),
                transform.transform_point3(axis * length),
                axis,
            );
        }
        self
    }

    /// Adds a circle about `axis`.
    pub fn circle(&mut self, center: Vec3, axis: Vec3, radius: f32, color: Vec3) -> &mut Self {
        const SIDES: u32 = 48;
        let (x, y) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
        let point = |side: u32| {
            let (sin, cos) = (TAU * (side % SIDES) as f32 / SIDES as f32).sin_cos();
            center + (x * cos + y * sin) * radius
        };
        (0..SIDES).fold(self, |lines, side| lines.line(point(side), point(side + 1), color))
    }

    /// Puts the lines added since the last call in place of those that it showed. With none, it
    /// leaves nothing of its own in `content`. The same lines again upload nothing.
    ///
    /// If a number is not finite, the new lines are dropped and the old ones stay.
    pub fn show(&mut self, content: &mut SceneContent) -> Result<(), AssetError> {
        let data = MeshData {
            topology: Topology::Lines,
            width: self.width,
            positions: std::mem::take(&mut self.positions),
            colors: std::mem::take(&mut self.colors),
            ..MeshData::default()
        };
        if data.positions.is_empty() {
            self.remove(content);
            return Ok(());
        }
        let mesh = Mesh::new(data)?;
        let is_intact = |&(node, Drawable { mesh, material }): &(NodeId, Drawable)| {
            let SceneContent { assets, scene, .. } = &*content;
            scene.contains(node) && assets.mesh(mesh).is_ok() && assets.material(material).is_ok()
        };
        match self.shown.filter(is_intact) {
            Some((_, drawable)) if content.assets.mesh(drawable.mesh)?.data() == mesh.data() => {}
            Some((_, drawable)) => drop(content.assets.replace_mesh(drawable.mesh, mesh)?),
            None => {
                self.remove(content);
                let material = content.assets.add_material(Material::unlit(Vec4::ONE))?;
                let drawable = Drawable::new(content.assets.add_mesh(mesh), material);
                let node = content.scene.add_node(None, Transform::IDENTITY).expect("it is a root");
                content.scene.set_drawables(node, &[drawable]).expect("the node is new");
                self.shown = Some((node, drawable));
            }
        }
        let style = |it: &mut Appearance| {
            (it.counts_in_bounds, it.sectioned, it.on_top) = (false, !self.on_top, self.on_top);
        };
        let node = self.node().expect("the lines are shown");
        content.scene.edit_appearance(node, style).expect("the node is intact");
        Ok(())
    }

    /// The node that holds the lines while some are shown.
    pub fn node(&self) -> Option<NodeId> {
        self.shown.map(|(node, _)| node)
    }

    fn remove(&mut self, content: &mut SceneContent) {
        // The caller may have removed any of these already.
        if let Some((node, drawable)) = self.shown.take() {
            content.scene.remove_node(node).ok();
            content.assets.remove_mesh(drawable.mesh).ok();
            content.assets.remove_material(drawable.material).ok();
        }
    }
}
