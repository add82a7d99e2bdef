//! Many copies of one scene, each with its own poses, tints, visibility and light.

use crate::render::{InputError, Sun};
use crate::{NodeId, Scene, SceneContent, SceneError, Transform};
use glam::{Affine3A, Quat, Vec3};

/// Where a body is in its world, and how it is turned. It keeps the scale that it has in the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Pose {
    /// In world space.
    pub position: [f32; 3],
    /// A quaternion of any length but zero, with w last.
    pub rotation: [f32; 4],
}

impl Pose {
    /// At `position`, turned by `rotation`.
    pub fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position: position.into(), rotation: rotation.into() }
    }

    /// From the position's three numbers and then the rotation's four, as they lie in memory.
    pub fn from_array([x, y, z, rotation @ ..]: [f32; 7]) -> Self {
        Self { position: [x, y, z], rotation }
    }

    /// The numbers that [`Self::from_array`] takes.
    pub fn to_array(self) -> [f32; 7] {
        let Self { position: [x, y, z], rotation: [i, j, k, w] } = self;
        [x, y, z, i, j, k, w]
    }

    /// The place and turn of a transform to world space.
    pub(crate) fn of(world: &Affine3A) -> Self {
        let Transform { translation, rotation, .. } = Transform::nearest(world);
        Self::new(translation, rotation)
    }

    pub(crate) fn to_affine(self) -> Affine3A {
        let rotation = Quat::from_array(self.rotation).normalize();
        Affine3A::from_rotation_translation(rotation, self.position.into())
    }

    /// As `batch_views.wesl` has it: the quaternion's square must be a normal float.
    fn is_valid(&self) -> bool {
        let rotation = glam::Vec4::from(self.rotation);
        Vec3::from(self.position).is_finite()
            && rotation.is_finite()
            && (1e-18..1e18).contains(&rotation.abs().max_element())
    }
}

/// How one world's light differs from the batch's look. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldLight {
    /// Replaces [`View::sun`](crate::View::sun).
    pub sun: Option<Sun>,
    /// Multiplies [`View::environment_intensity`](crate::View::environment_intensity).
    pub environment_intensity: f32,
    /// Adds to [`View::environment_rotation`](crate::View::environment_rotation).
    pub environment_rotation: f32,
}

impl Default for WorldLight {
    fn default() -> Self {
        Self { sun: None, environment_intensity: 1.0, environment_rotation: 0.0 }
    }
}

/// Copies of a scene that share all its assets, and differ in their *bodies*: nodes that each world
/// poses, tints and hides by itself. Descendants, lights and skinned vertices follow their body.
///
/// Its tables go world by world, so the entry of `body` in `world` is at `world * bodies + body`.
#[derive(Clone, Debug)]
pub struct Worlds {
    bodies: Vec<NodeId>,
    poses: Vec<Pose>,
    tints: Vec<Vec3>,
    visible: Vec<bool>,
    lights: Vec<WorldLight>,
}

impl Default for Worlds {
    /// One world, which is the scene as it is.
    fn default() -> Self {
        let (bodies, poses, tints, visible) = Default::default();
        Self { bodies, poses, tints, visible, lights: vec![WorldLight::default()] }
    }
}

impl Worlds {
    /// The most worlds, and the most bodies of all worlds together.
    pub const MAX_ENTRIES: usize = 1 << 26;

    /// `count` worlds, each posed as the scene is now.
    pub fn new(scene: &Scene, bodies: Vec<NodeId>, count: usize) -> Result<Self, SceneError> {
        let mut sorted = bodies.clone();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(SceneError::RepeatedBody(pair[0]));
        }
        if count.saturating_mul(bodies.len().max(1)) > Self::MAX_ENTRIES {
            return Err(SceneError::TooManyWorlds);
        }
        let poses = bodies.iter().map(|&body| Ok(Pose::of(&scene.world_transform(body)?)));
        let poses = poses.collect::<Result<Vec<_>, SceneError>>()?.repeat(count);
        let (tints, visible) = (vec![Vec3::ONE; poses.len()], vec![true; poses.len()]);
        Ok(Self { bodies, poses, tints, visible, lights: vec![WorldLight::default(); count] })
    }

    /// How many worlds there are.
    pub fn count(&self) -> usize {
        self.lights.len()
    }

    /// The nodes that each world poses.
    pub fn bodies(&self) -> &[NodeId] {
        &self.bodies
    }

    /// Each body's pose in world space, whatever its parent does.
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// To change [`Self::poses`].
    pub fn poses_mut(&mut self) -> &mut [Pose] {
        &mut self.poses
    }

    /// What multiplies each body's [`Appearance::tint`](crate::Appearance::tint).
    pub fn tints_mut(&mut self) -> &mut [Vec3] {
        &mut self.tints
    }

    /// Whether each body and its descendants are shown. What the scene hides stays hidden.
    pub fn visible_mut(&mut self) -> &mut [bool] {
        &mut self.visible
    }

    /// How each world's light differs from the look's.
    pub fn lights_mut(&mut self) -> &mut [WorldLight] {
        &mut self.lights
    }

    /// Poses one world as the scene is now, as after an animation has moved its joints.
    pub fn copy_poses(&mut self, world: usize, scene: &Scene) -> Result<(), InputError> {
        if world >= self.count() {
            return Err(InputError::UnknownWorld(world));
        }
        let entries = self.entries(world);
        for (pose, &body) in self.poses[entries].iter_mut().zip(&self.bodies) {
            *pose = Pose::of(&scene.world_transform(body).map_err(unknown_body)?);
        }
        Ok(())
    }

    /// Makes the scene look like one world while `draw` runs, and then puts it back. With
    /// [`ViewBatch::view`](super::ViewBatch::view), that draws what a batch cannot, one view at a time.
    pub fn with_world<T>(
        &self,
        world: usize,
        content: &mut SceneContent,
        draw: impl FnOnce(&mut SceneContent) -> T,
    ) -> Result<T, InputError> {
        self.validate(world, true)?;
        let scene = &content.scene;
        let before = self.bodies.iter().zip(self.entries(world)).map(|(&node, entry)| {
            let rest = scene.world_transform(node)?;
            let posed =
                self.poses[entry].to_affine() * Pose::of(&rest).to_affine().inverse() * rest;
            let look = (scene.is_visible(node)?, scene.appearance(node)?.tint);
            Ok((node, entry, posed, look, (scene.transform(node)?, scene.own_matrix(node)?)))
        });
        let mut before = before.collect::<Result<Vec<_>, SceneError>>().map_err(unknown_body)?;
        before.sort_by_key(|(node, ..)| scene.self_and_ancestors(node.0.index).count());

        let mut content = scopeguard::guard(content, |SceneContent { scene, .. }| {
            // `draw` may have removed a node.
            for &(node, _, _, (visible, tint), (transform, matrix)) in &before {
                _ = match matrix {
                    Some(matrix) => scene.set_matrix(node, matrix),
                    None => scene.set_transform(node, transform),
                };
                _ = scene.set_visible(node, visible);
                _ = scene.edit_appearance(node, |it| it.tint = tint);
            }
        });
        for &(node, entry, posed, (visible, tint), _) in &before {
            let change = |scene: &mut Scene| {
                let parent = scene.parent(node)?.map(|parent| scene.world_transform(parent));
                scene
                    .set_matrix(node, parent.transpose()?.unwrap_or_default().inverse() * posed)?;
                scene.set_visible(node, visible && self.visible[entry])?;
                scene.edit_appearance(node, |it| it.tint = tint * self.tints[entry])
            };
            let body = entry % self.bodies.len();
            change(&mut content.scene).map_err(|_| InputError::InvalidBody { world, body })?;
        }
        Ok(draw(&mut content))
    }

    pub(in crate::render) fn entries(&self, world: usize) -> std::ops::Range<usize> {
        assert!(world < self.count(), "there is no such world");
        world * self.bodies.len()..(world + 1) * self.bodies.len()
    }

    /// Each body's own tint, and whether it is shown.
    pub(in crate::render) fn styles(&self, world: usize) -> (&[Vec3], &[bool]) {
        (&self.tints[self.entries(world)], &self.visible[self.entries(world)])
    }

    pub(in crate::render) fn light(&self, world: usize) -> &WorldLight {
        &self.lights[world]
    }

    pub(in crate::render) fn validate(
        &self,
        world: usize,
        with_poses: bool,
    ) -> Result<(), InputError> {
        let light = self.lights.get(world).ok_or(InputError::UnknownWorld(world))?;
        light.sun.iter().try_for_each(Sun::validate)?;
        InputError::check_view([
            ("environment_intensity", (0.0..f32::INFINITY).contains(&light.environment_intensity)),
            ("environment_rotation", light.environment_rotation.is_finite()),
        ])?;
        let is_valid = |entry: usize| {
            let tint = self.tints[entry];
            tint.is_finite()
                && tint.min_element() >= 0.0
                && (!with_poses || self.poses[entry].is_valid())
        };
        let wrong = self.entries(world).position(|entry| !is_valid(entry));
        wrong.map_or(Ok(()), |body| Err(InputError::InvalidBody { world, body }))
    }
}

pub(in crate::render) fn unknown_body(_: SceneError) -> InputError {
    InputError::InvalidBatch("a body was removed, or belongs to another scene")
}
