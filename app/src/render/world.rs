//! Three sets of coordinates: the model's file, the scene that is drawn, and the dataset.

use crate::model::Posed;
use crate::origin;
use anyhow::Result;
use clap::ValueEnum;
use fire_core::glam::{DMat3, DMat4, DQuat, DVec3, Mat3, Quat, Vec3};
use fire_core::{Bounds, Camera, Transform};

/// The axis of the file that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Up {
    #[value(alias = "+x")]
    X,
    #[default]
    #[value(alias = "+y")]
    Y,
    #[value(alias = "+z")]
    Z,
    #[value(name = "-x")]
    MinusX,
    #[value(name = "-y")]
    MinusY,
    #[value(name = "-z")]
    MinusZ,
}

impl Up {
    pub fn along(direction: DVec3) -> Option<Self> {
        Self::value_variants().iter().copied().find(|up| up.to_y().row(1) == direction)
    }

    pub fn direction(self) -> Vec3 {
        self.to_y().row(1).as_vec3()
    }

    /// From a world with +y up to one with this axis up.
    pub fn turn(self) -> Quat {
        DQuat::from_mat3(&self.to_y().transpose()).as_quat()
    }

    fn to_y(self) -> DMat3 {
        let [x, y, z] = DVec3::AXES;
        let [x, y, z] = match self {
            Self::X => [y, -x, z],
            Self::Y => [x, y, z],
            Self::Z => [x, -z, y],
            Self::MinusX => [-y, x, z],
            Self::MinusY => [-x, -y, z],
            Self::MinusZ => [x, z, -y],
        };
        DMat3::from_cols(x, y, z)
    }
}

#[derive(Clone, Copy)]
pub struct World {
    origin: DVec3,
    /// From the file's axes to the scene's.
    upright: DMat3,
    /// From the file to the dataset. Without it they are the same.
    pub model_to_world: Option<DMat4>,
}

impl World {
    /// For a scene whose origin is the file's `origin`, once it is turned so that `up` is +y.
    pub fn new(origin: DVec3, up: Up) -> Self {
        Self { origin, upright: up.to_y(), model_to_world: None }
    }

    /// Turns the model so that `up` is +y, as the light and the ground expect.
    pub fn upright(posed: &mut Posed, up: Up) -> Result<Self> {
        let (upright, scene) = (up.to_y(), &mut posed.content.scene);
        if up != Up::Y {
            let turn = Transform::from_rotation(DQuat::from_mat3(&upright).as_quat());
            let stand = scene.add_node(None, turn)?;
            scene.set_parent(posed.instance.root(), stand)?;
        }
        Ok(Self::new(posed.content.origin(), up))
    }

    /// A dataset with +z up, whose origin is the scene's point `center`.
    pub fn normalized(self, center: Vec3, scale: f64) -> Self {
        let turn = Up::Z.to_y().transpose() * self.upright * scale;
        let center = self.to_file(center.as_dvec3());
        let matrix = DMat4::from_mat3(turn) * DMat4::from_translation(-center);
        Self { model_to_world: Some(matrix), ..self }
    }

    pub fn point_to_scene(&self, in_file: DVec3) -> Vec3 {
        self.upright.as_mat3() * origin::to_scene(in_file, self.origin)
    }

    pub fn axes_to_scene(&self, in_file: DMat3) -> DMat3 {
        self.upright * in_file
    }

    /// The dataset's units in a metre.
    pub fn scale(&self) -> f64 {
        self.model_to_world.map_or(1.0, |matrix| matrix.x_axis.length())
    }

    /// From the scene's directions to the dataset's.
    pub fn turn(&self) -> DMat3 {
        let more = self.model_to_world.map(|matrix| DMat3::from_mat4(matrix) / self.scale());
        more.unwrap_or(DMat3::IDENTITY) * self.upright.transpose()
    }

    /// From the scene to the dataset.
    pub fn point(&self, point: DVec3) -> DVec3 {
        let in_file = self.to_file(point);
        self.model_to_world.map_or(in_file, |matrix| matrix.transform_point3(in_file))
    }

    /// From the camera to the dataset.
    pub fn pose(&self, camera: &Camera) -> DMat4 {
        let axes = Mat3::from_quat(camera.rotation()).to_cols_array().map(origin::widened);
        let mut pose = DMat4::from_mat3(self.turn() * DMat3::from_cols_array(&axes));
        pose.w_axis = self.point(widened(camera.position())).extend(1.0);
        pose
    }

    /// The least and greatest corner in the dataset. Empty bounds become a point.
    pub fn corners(&self, bounds: Bounds) -> [DVec3; 2] {
        let corners = if bounds.is_empty() { [Vec3::ZERO; 2] } else { [bounds.min, bounds.max] };
        let [a, b] = corners.map(|corner| self.point(widened(corner)));
        [a.min(b), a.max(b)]
    }

    fn to_file(self, point: DVec3) -> DVec3 {
        self.origin + self.upright.transpose() * point
    }
}

fn widened(point: Vec3) -> DVec3 {
    origin::to_file(point, DVec3::ZERO)
}
