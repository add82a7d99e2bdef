//! Simpler versions of a mesh, each with its error.

use crate::assets::MeshShape;
use crate::{Mesh, MeshData};
use meshoptimizer_rs::{Positions, SimplifyOptions, SimplifySettings, Workspace, simplify};

/// The most levels of a mesh, level 0 included.
pub(crate) const MAX_LEVELS: usize = 16;

/// A smaller mesh has too little to lose.
const MIN_TRIANGLES: u32 = 48;

/// Labels must stay in the plane that they lie on.
pub(crate) fn can_have_levels(shape: MeshShape) -> bool {
    shape.triangles >= MIN_TRIANGLES && shape.label_layer == 0
}

/// A mesh with its levels.
pub(super) struct Chain {
    /// Its own vertices and indices come first.
    pub(super) data: MeshData,
    /// The index count and error of each level, from level 0 on.
    pub(super) levels: Vec<(u32, f32)>,
}

impl Chain {
    /// `None` if it cannot be simplified.
    pub(super) fn of(mesh: &Mesh) -> Option<Self> {
        let mut data = mesh.data().clone();
        data.indices = (0..data.corner_count()).map(|at| data.vertex_at(at) as u32).collect();
        let (mut last, mut error) = (data.indices.clone(), f32::MIN_POSITIVE);
        let mut levels = vec![(last.len() as u32, 0.0)];
        let positions = Positions::from_packed(bytemuck::cast_slice(&mesh.data().positions));
        while levels.len() < MAX_LEVELS && last.len() > 24 {
            let options = SimplifyOptions::PERMISSIVE | SimplifyOptions::ERROR_ABSOLUTE;
            let settings = SimplifySettings {
                target_index_count: last.len() / 2,
                target_error: f32::MAX,
                options,
            };
            let Ok(next) = simplify(&last, positions, settings, &mut Workspace::default()) else {
                break;
            };
            if next.indices.is_empty() || next.indices.len() == last.len() {
                break;
            }
            (last, error) = (next.indices, error + next.error);
            data.indices.extend(&last);
            levels.push((last.len() as u32, error));
        }
        (levels.len() > 1).then_some(Self { data, levels })
    }
}
