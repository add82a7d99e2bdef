//! Scenes, from files and from arrays.

use crate::error::{LoadError, invalid};
use crate::process::{self, Guarded};
use crate::view::Lens;
use fire_core::glam::{Quat, Vec3};
use fire_core::gltf::{LoadErrorKind, Loader};
use fire_core::*;
use numpy::{PyReadonlyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::exceptions::{PyKeyError, PyMemoryError};
use pyo3::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Duration;

/// A node of a scene.
#[pyclass(frozen, eq, hash, from_py_object, module = "fire_render")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node(pub(crate) NodeId);

#[pymethods]
impl Node {
    fn __repr__(&self) -> String {
        format!("<{}>", self.0)
    }
}

/// A mesh that has been checked.
#[pyclass(frozen, module = "fire_render._native")]
pub(crate) struct Geometry(Mesh);

fn rows<T: numpy::Element + bytemuck::Pod, Row: bytemuck::Pod>(
    array: Option<PyReadonlyArray2<'_, T>>,
) -> PyResult<Vec<Row>> {
    array.map_or(Ok(Vec::new()), |array| Ok(bytemuck::pod_collect_to_vec(array.as_slice()?)))
}

#[pymethods]
impl Geometry {
    #[new]
    fn new(
        positions: PyReadonlyArray2<'_, f32>,
        triangles: PyReadonlyArray2<'_, u32>,
        normals: Option<PyReadonlyArray2<'_, f32>>,
        uvs: Option<PyReadonlyArray2<'_, f32>>,
        colors: Option<PyReadonlyArray2<'_, f32>>,
    ) -> PyResult<Self> {
        let mut data = MeshData::new(rows(Some(positions))?, rows(Some(triangles))?);
        (data.normals, data.colors) = (rows(normals)?, rows(colors)?);
        data.uv_sets.extend(Some(rows(uvs)?).filter(|uvs| !uvs.is_empty()));
        Mesh::new(data).map(Self).map_err(invalid)
    }

    #[staticmethod]
    fn shape(kind: &str, size: [f32; 3], segments: u32) -> PyResult<Self> {
        let data = match kind {
            "box" => MeshData::cuboid(size.into()),
            "plane" => MeshData::plane([size[0], size[1]].into()),
            "cylinder" => MeshData::cylinder(size[0], size[1], segments),
            _ => MeshData::capsule(size[0], size[1], segments),
        };
        Mesh::new(data).map(Self).map_err(invalid)
    }
}

/// Its position, its rotation with w last, and its scale.
type Placement = ([f32; 3], [f32; 4], [f32; 3]);

fn transform((translation, rotation, scale): Placement) -> Transform {
    let (translation, scale) = (translation.into(), scale.into());
    Transform { translation, rotation: Quat::from_array(rotation), scale }
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) content: SceneContent,
    pub(crate) arena: DrawListArena,
    meshes: Vec<MeshId>,
    materials: Vec<MaterialId>,
    models: Vec<Model>,
    instances: HashMap<NodeId, ModelInstance>,
}

impl State {
    pub(crate) fn freeze(&mut self) -> DrawList<'_> {
        self.arena.freeze(&mut self.content)
    }

    fn instance(&self, root: Node) -> PyResult<&ModelInstance> {
        self.instances.get(&root.0).ok_or_else(|| invalid("model: `add_model` did not return this"))
    }
}

/// An item of a model, by its index or its name.
#[derive(FromPyObject)]
enum Item {
    Index(usize),
    Name(String),
}

impl Item {
    fn find(&self, model: &Model, kind: ItemKind, argument: &str) -> PyResult<usize> {
        let labels = model.labels(kind);
        let found = match self {
            Self::Index(index) => Some(*index).filter(|&index| index < labels.len()),
            Self::Name(name) => model.find(kind, name),
        };
        found.ok_or_else(|| {
            let names: Vec<_> = labels.iter().filter_map(Label::name).take(20).collect();
            invalid(format!(
                "{argument}: no such one among the model's {}: {names:?}",
                labels.len()
            ))
        })
    }
}

/// A scene with its assets.
#[pyclass(frozen, module = "fire_render._native")]
pub(crate) struct Content(pub(crate) Guarded<State>);

#[pymethods]
impl Content {
    #[new]
    fn new() -> PyResult<Self> {
        process::check()?;
        Ok(Self(Guarded::new(State::default())))
    }

    /// Returns the model's index, and its warnings.
    fn load(&self, py: Python<'_>, path: PathBuf) -> PyResult<(usize, Vec<String>)> {
        process::check()?;
        let model =
            py.detach(|| Loader::new().load(&path)).map_err(|error| match error.kind() {
                LoadErrorKind::Io(kind) => std::io::Error::new(kind, error.to_string()).into(),
                LoadErrorKind::OutOfMemory => PyMemoryError::new_err(error.to_string()),
                _ => LoadError::new_err(error.to_string()),
            })?;
        let warnings = model.warnings().iter().map(ToString::to_string).collect();
        let models = &mut self.0.lock()?.models;
        models.push(model);
        Ok((models.len() - 1, warnings))
    }

    /// Returns its root, and those of its nodes that have a mesh, in the file's order.
    fn add_model(
        &self,
        model: usize,
        parent: Option<Node>,
        scene: Option<Item>,
        variant: Option<Item>,
    ) -> PyResult<(Node, Vec<Node>)> {
        let State { content, models, instances, .. } = &mut *self.0.lock()?;
        let model = &models[model];
        let scene = scene.map(|it| it.find(model, ItemKind::Scene, "scene")).transpose()?;
        let variant = variant.map(|it| it.find(model, ItemKind::Variant, "variant")).transpose()?;
        let scene = scene.unwrap_or(model.default_scene());
        let instance =
            content.add_model_scene(model, scene, parent.map(|it| it.0)).map_err(invalid)?;
        if variant.is_some() {
            content.select_variant(&instance, variant).map_err(invalid)?;
        }
        let (scene, own): (_, HashMap<_, _>) =
            (&content.scene, instance.nodes().map(|(index, node)| (node, index)).collect());
        let is_drawn = |node| scene.drawables(node).is_ok_and(|mut all| all.next().is_some());
        // A GPU instance is no node of the file, but a child of one.
        let has_mesh = |&(_, node): &(usize, NodeId)| {
            let mut children = scene.children(node).into_iter().flatten();
            is_drawn(node) || children.any(|child| !own.contains_key(&child) && is_drawn(child))
        };
        let drawn: BTreeMap<_, _> = instance.nodes().filter(has_mesh).collect();
        let root = Node(instance.root());
        instances.insert(root.0, instance);
        Ok((root, drawn.into_values().map(Node).collect()))
    }

    /// Poses a model, and returns the exposure that suits its lights where they are brightest in the clip.
    fn animate(&self, model: Node, animation: Item, seconds: f32) -> PyResult<Option<f32>> {
        const POSES: u8 = 31;
        let state = &mut *self.0.lock()?;
        let instance = state.instance(model)?;
        let clip = instance.clip(animation.find(instance.model(), ItemKind::Clip, "animation")?);
        let has_lights = !instance.model().labels(ItemKind::Light).is_empty();
        let Some(mut player) = clip.map(Player::new) else { return Ok(None) };
        let duration = player.clip().duration();
        let mut seek = |state: &mut State, seconds| {
            player.seek(seconds);
            state.content.animate(&mut player, Duration::ZERO);
        };
        let exposure = has_lights.then(|| {
            let exposures = (0..=POSES).map(|pose| {
                seek(state, duration * (f32::from(pose) / f32::from(POSES)));
                state.freeze().light_exposure()
            });
            exposures.fold(1.0, f32::min)
        });
        seek(state, seconds);
        Ok(exposure)
    }

    fn add_mesh(&self, geometry: &Geometry) -> PyResult<usize> {
        let State { content, meshes, .. } = &mut *self.0.lock()?;
        meshes.push(content.assets.add_mesh(geometry.0.clone()));
        Ok(meshes.len() - 1)
    }

    /// `finish` is metallic and roughness, and `flags` whether it is double-sided and unlit.
    fn add_material(
        &self,
        color: [f32; 4],
        finish: (f32, f32),
        emission: [f32; 3],
        flags: (bool, bool),
        texture: Option<(PyReadonlyArray3<'_, u8>, [f32; 2])>,
    ) -> PyResult<usize> {
        let State { content, materials, .. } = &mut *self.0.lock()?;
        let mut material = match flags.1 {
            true => Material::unlit(color.into()),
            false => Material::new(color.into(), finish.0, finish.1),
        };
        (material.emissive, material.double_sided) = (emission.into(), flags.0);
        material.alpha_mode = if color[3] < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        if let Some((texels, repeat)) = texture {
            let (height, width) = (texels.shape()[0] as u32, texels.shape()[1] as u32);
            let texels = texels.as_slice()?.to_vec();
            if color[3] == 1.0 && texels.iter().skip(3).step_by(4).any(|&alpha| alpha < u8::MAX) {
                material.alpha_mode = AlphaMode::Mask;
            }
            let texture = Texture::from_rgba8(width, height, texels).map_err(invalid)?;
            let mut binding = TextureBinding::new(content.assets.add_texture(texture));
            binding.transform.scale = repeat.into();
            material.set_texture(TextureSlot::BaseColor, Some(binding));
        }
        materials.push(content.assets.add_material(material).map_err(invalid)?);
        Ok(materials.len() - 1)
    }

    /// `drawable` has the indices of a mesh and a material.
    fn add_node(
        &self,
        parent: Option<Node>,
        placement: Placement,
        name: Option<&str>,
        drawable: Option<(usize, usize)>,
    ) -> PyResult<Node> {
        let State { content: SceneContent { scene, .. }, meshes, materials, .. } =
            &mut *self.0.lock()?;
        let node = scene.add_node(parent.map(|it| it.0), transform(placement)).map_err(invalid)?;
        let drawable =
            drawable.map(|(mesh, material)| Drawable::new(meshes[mesh], materials[material]));
        scene.set_drawables(node, drawable.as_slice()).map_err(invalid)?;
        scene.set_name(node, name).map_err(invalid)?;
        Ok(Node(node))
    }

    /// `cone` has a spot light's two angles, in radians.
    fn set_light(
        &self,
        node: Node,
        color: [f32; 3],
        intensity: f32,
        range: Option<f32>,
        cone: Option<(f32, f32)>,
    ) -> PyResult<()> {
        let spot = |(inner_angle, outer_angle)| LightKind::Spot { inner_angle, outer_angle };
        let mut light = Light::new(cone.map_or(LightKind::Point, spot), intensity);
        (light.color, light.range) = (color.into(), range);
        self.edit(|scene| scene.set_light(node.0, Some(light)))
    }

    fn placement(&self, node: Node) -> PyResult<Placement> {
        let Transform { translation, rotation, scale } =
            self.edit(|scene| scene.transform(node.0))?;
        Ok((translation.into(), rotation.into(), scale.into()))
    }

    fn place(&self, node: Node, placement: Placement) -> PyResult<()> {
        self.edit(|scene| scene.set_transform(node.0, transform(placement)))
    }

    fn set_id(&self, node: Node, id: u32) -> PyResult<()> {
        self.edit(|scene| scene.set_output_id(node.0, Some(id)))
    }

    fn set_visible(&self, node: Node, visible: bool) -> PyResult<()> {
        self.edit(|scene| scene.set_visible(node.0, visible))
    }

    fn set_tint(&self, node: Node, tint: [f32; 3]) -> PyResult<()> {
        self.edit(|scene| scene.edit_appearance(node.0, |it| it.tint = tint.into()))
    }

    fn name(&self, node: Node) -> PyResult<Option<String>> {
        self.edit(|scene| Ok(scene.name(node.0)?.map(str::to_owned)))
    }

    fn find(&self, name: &str, model: Option<Node>) -> PyResult<Node> {
        let state = self.0.lock()?;
        let found = match model {
            Some(model) => state.instance(model)?.find_node(name),
            None => state.content.scene.find_node(name),
        };
        found.map(Node).ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }

    /// The joints of a model's skins, each once.
    fn joints(&self, model: Node) -> PyResult<Vec<Node>> {
        let state = self.0.lock()?;
        let nodes = state.instance(model)?.nodes();
        let skins = nodes.filter_map(|(_, node)| state.content.scene.skin(node).ok()?);
        let mut joints: Vec<_> = skins.flat_map(Skin::joints).copied().collect();
        joints.sort_unstable();
        joints.dedup();
        Ok(joints.into_iter().map(Node).collect())
    }

    fn bounds(&self) -> PyResult<Option<[[f32; 3]; 2]>> {
        let bounds = self.0.lock()?.freeze().exact_bounds();
        Ok((!bounds.is_empty()).then(|| [bounds.min.into(), bounds.max.into()]))
    }

    fn origin(&self) -> PyResult<[f64; 3]> {
        Ok(self.0.lock()?.content.origin().into())
    }

    /// The camera of `fire render` with these flags, where the points are in the scene's space.
    fn camera(
        &self,
        py: Python<'_>,
        eye: Option<[f32; 3]>,
        target: Option<[f32; 3]>,
        up: [f32; 3],
        fov_degrees: f32,
        size: [u32; 2],
    ) -> PyResult<Lens> {
        py.detach(|| {
            let (mut state, up) = (self.0.lock()?, Vec3::from(up));
            let (draws, fov) = (state.freeze(), fov_degrees.to_radians());
            let aspect_ratio = Extent::new(size[0], size[1]).aspect_ratio();
            // Framing has +y up, so it happens in a space that has.
            let upright = Quat::from_rotation_arc(up, Vec3::Y);
            let mut hull = Hull::default();
            hull.extend(draws.hull().points().iter().map(|&point| upright * point));
            let framed = match (eye, target.map(Vec3::from)) {
                (Some(eye), target) => {
                    let camera = Camera::facing(eye.into(), target, up, fov, draws.exact_bounds());
                    return camera.map(Lens).map_err(invalid);
                }
                (None, None) => Camera::framing(&hull, Camera::FRONT_VIEW, fov, aspect_ratio),
                (None, Some(target)) => Camera::framing_around(
                    &hull,
                    upright * target,
                    Camera::FRONT_VIEW,
                    fov,
                    aspect_ratio,
                ),
            };
            let back = |it: Camera| match up == Vec3::Y {
                true => Ok(it),
                false => {
                    let turn = upright.inverse();
                    Camera::new(turn * it.position(), turn * it.rotation(), it.projection())
                }
            };
            framed.and_then(back).map(Lens).map_err(invalid)
        })
    }
}

impl Content {
    fn edit<T>(&self, edit: impl FnOnce(&mut Scene) -> Result<T, SceneError>) -> PyResult<T> {
        edit(&mut self.0.lock()?.content.scene).map_err(invalid)
    }
}
