//! Objects in rows on a grey floor, in the default look: the workloads that measure whole frames.

use super::{Scale, Workload, WorkloadKind};
use anyhow::Result;
use fire_core::glam::{Quat, Vec3, Vec4, vec3};
use fire_core::{Background, Camera, Drawable, Material, Mesh, MeshData, Model, NodeId};
use fire_core::{Projection, SceneContent, Transform, View, Workers};

const SPACING: f32 = 3.0;
/// A wall of the city stands before every row and column whose number is a multiple of this.
const BLOCK: usize = 10;

pub struct Field {
    kind: WorkloadKind,
    /// The objects in a row.
    side: u32,
    moving: Vec<NodeId>,
    view: View,
}

fn add_shape(content: &mut SceneContent, shape: MeshData, color: Vec3) -> Result<Drawable> {
    let material = content.assets.add_material(Material::new(color.extend(1.0), 0.0, 0.8))?;
    Ok(Drawable::new(content.assets.add_mesh(Mesh::new(shape)?), material))
}

fn place(content: &mut SceneContent, drawable: Drawable, transform: Transform) -> Result<NodeId> {
    let node = content.scene.add_node(None, transform)?;
    content.scene.set_drawables(node, &[drawable])?;
    Ok(node)
}

impl Field {
    /// `model` is what `field` and `city` show.
    pub fn new(
        content: &mut SceneContent,
        kind: WorkloadKind,
        scale: Scale,
        model: &Model,
    ) -> Result<Self> {
        let side = (scale.count - 1).isqrt() + 1;
        let (width, corner) = (SPACING * side as f32, -SPACING * side as f32 / 2.0);
        let cube = add_shape(content, MeshData::cuboid(Vec3::ONE), Vec3::splat(0.6))?;
        let mut add_box = |middle, size| {
            place(content, cube, Transform { scale: size, ..Transform::from_translation(middle) })
        };
        add_box(Vec3::Y * -0.1, vec3(width + 6.0, 0.2, width + 6.0))?;
        for row in (0..side).step_by(BLOCK).filter(|_| kind == WorkloadKind::City) {
            let offset = corner + (row as f32 - 0.5) * SPACING;
            add_box(vec3(0.0, 6.0, offset), vec3(width, 12.0, 0.3))?;
            add_box(vec3(offset, 6.0, 0.0), vec3(0.3, 12.0, width))?;
        }

        let mut order: Vec<_> = (0..scale.count).collect();
        if kind == WorkloadKind::Scattered {
            fastrand::Rng::with_seed(1).shuffle(&mut order);
        }
        let mut moving = Vec::new();
        for i in order {
            let at = vec3(corner, 1.0, corner)
                + SPACING * vec3((i % side) as f32, 0.0, (i / side) as f32);
            let at = Transform::from_translation(at);
            let node = match kind {
                WorkloadKind::Field | WorkloadKind::City => {
                    let root = content.add_model(model)?.root();
                    content.scene.set_transform(root, at)?;
                    root
                }
                WorkloadKind::Parts => {
                    let color = (Vec4::new(0.37, 0.61, 0.83, 0.0) * (i % 1000) as f32).fract();
                    let part = add_shape(content, MeshData::sphere(1.0, 8), color.truncate())?;
                    place(content, part, at)?
                }
                _ => place(content, cube, at)?,
            };
            moving.extend(scale.moves(i).then_some(node));
        }
        let mut view = View::new(camera(kind, side, 0)?);
        view.background = Background::srgb8([0; 3]);
        Ok(Self { kind, side, moving, view })
    }
}

fn camera(kind: WorkloadKind, side: u32, frame: u32) -> Result<Camera> {
    let (width, heading) = (SPACING * side as f32, 0.78 + 0.002 * frame as f32);
    let corner = -width / 2.0;
    let (eye, down) = match kind {
        WorkloadKind::City => (vec3(corner + 1.5, 2.5, corner + 1.5), 0.05),
        WorkloadKind::Scattered | WorkloadKind::Sorted => {
            (vec3(0.2 * frame as f32, width / 12.0, 0.0), 2.0)
        }
        _ => (vec3(corner - 3.0, 4.0 + width / 30.0, corner - 3.0), 0.3),
    };
    let ahead = vec3(heading.cos(), -down, heading.sin());
    Ok(Camera::look_at(eye, eye + ahead, Vec3::Y, Projection::perspective(1.0, 0.1))?)
}

impl Workload for Field {
    fn mutate(&mut self, content: &mut SceneContent, frame: u32, workers: &Workers) -> Result<()> {
        self.view.camera = camera(self.kind, self.side, frame)?;
        let (scene, rotation) =
            (&mut content.scene, Quat::from_rotation_y(0.01 * (frame + 1) as f32));
        if self.kind != WorkloadKind::Setters {
            return Ok(
                scene.update_transforms(&self.moving, workers, |_, it| it.rotation = rotation)?
            );
        }
        for &node in &self.moving {
            scene.set_transform(node, Transform { rotation, ..scene.transform(node)? })?;
        }
        Ok(())
    }

    fn view(&self) -> &View {
        &self.view
    }
}
