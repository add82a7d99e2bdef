//! Animations, with `KHR_animation_pointer`.

use super::accessor::Accessor;
use super::context::Context;
use super::document::{Document, Section};
use super::error::fault;
use super::json::Json;
use super::material::{MaterialPlan, property_at};
use super::mesh::MeshPlan;
use super::node::Nodes;
use super::{LoadErrorKind, Result};
use crate::animation::{Curve, Keyframes, Property};
use crate::{AnimationError, Interpolation, Label, MaterialProperty, NodeProperty, WarningKind};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

pub(super) struct Reader<'a> {
    pub(super) document: &'a Document<'a>,
    pub(super) accessors: &'a [Accessor<'a>],
    pub(super) nodes: &'a Nodes,
    pub(super) meshes: &'a [MeshPlan],
    pub(super) materials: &'a [MaterialPlan],
    pub(super) context: &'a Context<'a>,
    /// The nodes that carry each light, camera and mesh, found when a pointer first asks.
    pub(super) carriers: OnceLock<FxHashMap<(Carried, u32), Vec<u32>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Carried {
    Light,
    Camera,
    Mesh,
}

struct Sampler {
    input: usize,
    output: usize,
    interpolation: Interpolation,
}

/// A property, and the nodes or the material that have it.
type Aim = (Property, Vec<u32>);

/// The `markers` of an animation's extras. Extras may hold anything, so what has another shape is
/// some other program's and no fault. A time outside the clip moves to its nearer end.
fn markers<'a>(animation: &Json<'a>, duration: f32) -> Vec<(&'a str, f32)> {
    let read = |marker: Json<'a>| {
        let time: f32 = marker.required("time").ok().filter(|time: &f32| time.is_finite())?;
        Some((marker.required("name").ok()?, time.clamp(0.0, duration)))
    };
    let list = animation.member("extras").and_then(|extras| extras.member("markers"));
    let markers = list.and_then(|list| list.items(|marker| Ok(read(marker))).ok());
    markers.into_iter().flatten().flatten().collect()
}

impl Reader<'_> {
    pub(super) fn read_all(&self) -> Result<(Vec<Arc<Keyframes>>, Vec<Label>)> {
        self.document.animations.read_labeled(self.context, |_, json| self.clip(json).map(Arc::new))
    }

    fn clip(&self, json: &Json<'_>) -> Result<Keyframes> {
        let samplers = json.each("samplers", |json| self.sampler(&json.into_object()?))?;
        let mut timelines = FxHashMap::default();
        let mut curves = Vec::new();
        json.each("channels", |channel| {
            let channel = channel.into_object()?;
            let index: usize = channel.required("sampler")?;
            let sampler = samplers.get(index).ok_or_else(|| {
                let message =
                    format_args!("sampler {index} does not exist: there are {}", samplers.len());
                channel.error(LoadErrorKind::Reference, message)
            })?;
            let target = channel.needed("target")?.into_object()?;
            let Some((property, subjects)) = self.aim(&target).map_err(|e| e.at(&target))? else {
                let path: &str = target.required("path")?;
                let pointer = target.find("extensions/KHR_animation_pointer/pointer")?;
                let name = pointer.map_or(Ok(path), |pointer| pointer.parse())?;
                self.skip(
                    &target,
                    &format!("the channel's target, {name}, is absent or cannot be animated"),
                );
                return Ok(());
            };
            let times = match timelines.entry(sampler.input) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.times(sampler.input)?),
            };
            let curve = self.curve(&channel, property, sampler, times.clone());
            if let Some((curve, width)) = curve.map_err(|error| error.at(&channel))? {
                // What the clip, and a player of it, hold for each.
                self.context.spend(subjects.len(), 128 + 12 * width).map_err(|e| e.at(&channel))?;
                curves.extend(subjects.into_iter().map(|subject| (subject, curve.clone())));
            }
            Ok(())
        })?;
        let mut keyframes = Keyframes::new(json.optional("name")?, curves);
        let markers = markers(json, keyframes.duration);
        self.context.spend(markers.len(), 64).map_err(|error| error.at(json))?;
        keyframes.add_markers(markers);
        Ok(keyframes)
    }

    fn skip(&self, place: &Json<'_>, why: &str) {
        self.context.warn(WarningKind::Skipped, place, format_args!("{why}, so it is left out"));
    }

    fn sampler(&self, json: &Json<'_>) -> Result<Sampler> {
        let accessor = |key| Ok(json.needed(key)?.index_into(&self.document.accessors)? as usize);
        let interpolation =
            json.member("interpolation").map_or(Ok(Interpolation::Linear), |name| name.choice())?;
        Ok(Sampler { input: accessor("input")?, output: accessor("output")?, interpolation })
    }

    fn times(&self, input: usize) -> Result<Arc<[f32]>> {
        let place = format_args!("/accessors/{input}");
        let elements = self.accessors[input].elements(self.context).map_err(|e| e.at(place))?;
        let mut times = elements.floats(self.context).map_err(|error| error.at(place))?;
        if elements.format.width != 1 || !times.iter().all(|time| time.is_finite()) {
            return Err(
                fault(LoadErrorKind::InvalidData, "key times must be finite scalars").at(place)
            );
        }
        if !times.is_sorted() {
            self.context.warn(
                WarningKind::Repaired,
                place,
                "key times that run backwards were held",
            );
            (1..times.len()).for_each(|key| times[key] = times[key].max(times[key - 1]));
        }
        Ok(times.into())
    }

    /// The curve, and the floats in each of its values.
    fn curve(
        &self,
        channel: &Json<'_>,
        property: Property,
        sampler: &Sampler,
        times: Arc<[f32]>,
    ) -> Result<Option<(Curve, usize)>> {
        if times.is_empty() {
            self.skip(channel, "the channel has no keys");
            return Ok(None);
        }
        let mut elements = self.accessors[sampler.output].elements(self.context)?;
        if property == Property::Node(NodeProperty::Rotation) {
            elements = elements.normalized();
        }
        let mut floats = elements.floats(self.context)?;
        let per_key = sampler.interpolation.values_per_key();
        let width = property.width().unwrap_or(floats.len() / (times.len() * per_key));
        if property.width().is_some_and(|width| width != elements.format.width) {
            let message = format_args!("the sampler's output must have {width} components");
            return Err(fault(LoadErrorKind::Schema, message));
        }
        let needed = width * per_key * times.len();
        if (1..floats.len()).contains(&needed) {
            self.context.warn(WarningKind::Repaired, channel, "values without a time were dropped");
            floats.truncate(needed);
        }
        if property == Property::Node(NodeProperty::Rotation) {
            let keys = floats.as_chunks_mut().0.iter_mut().skip(per_key / 2).step_by(per_key);
            if keys.filter(|key| **key == [0.0; 4]).map(|key| key[3] = 1.0).count() > 0 {
                let message = "rotations of zero length were replaced by none";
                self.context.warn(WarningKind::Repaired, channel, message);
            }
        }
        self.context.spend(floats.len() / width.max(1), 16 * width.div_ceil(4))?;
        match Curve::new(property, sampler.interpolation, times, &floats) {
            Ok(curve) => Ok(Some((curve, width))),
            Err(AnimationError::InvalidValue) => {
                self.skip(channel, "the channel holds values that are not finite");
                Ok(None)
            }
            Err(error) => Err(fault(LoadErrorKind::InvalidData, error)),
        }
    }

    fn aim(&self, target: &Json<'_>) -> Result<Option<Aim>> {
        let (path, node) = (target.required("path")?, target.index("node", &self.document.nodes)?);
        Ok(match (target.extension("KHR_animation_pointer")?, node) {
            (Some(extension), _) if path == "pointer" => {
                self.follow(extension.required("pointer")?)?
            }
            (_, Some(node)) => self.on_node(node, path)?,
            _ => None,
        })
    }

    fn on_node(&self, node: u32, path: &str) -> Result<Option<Aim>> {
        let property = match path {
            "translation" => NodeProperty::Translation,
            "rotation" => NodeProperty::Rotation,
            "scale" => NodeProperty::Scale,
            "extensions/KHR_node_visibility/visible" => NodeProperty::Visible,
            _ => {
                // An instanced node's mesh is drawn by its instances.
                let drawers = self.nodes.instances.get(&node).cloned().unwrap_or(node..node + 1);
                return Ok(self.on_weights(self.context.collect(drawers)?, path));
            }
        };
        Ok(Some((Property::Node(property), vec![node])))
    }

    fn on_weights(&self, mut nodes: Vec<u32>, path: &str) -> Option<Aim> {
        let (property, needed) = match path.strip_prefix("weights")? {
            "" => (NodeProperty::MorphWeights, 0),
            rest => {
                let index: u16 = rest.strip_prefix('/')?.parse().ok()?;
                (NodeProperty::MorphWeight(index), usize::from(index))
            }
        };
        nodes.retain(|&node| {
            let mesh = self.nodes.nodes[node as usize].mesh;
            mesh.is_some_and(|mesh| self.meshes[mesh as usize].target_count > needed)
        });
        (!nodes.is_empty()).then_some((Property::Node(property), nodes))
    }

    fn follow(&self, pointer: &str) -> Result<Option<Aim>> {
        use NodeProperty::*;
        let Document { nodes, meshes, materials, cameras, lights, .. } = self.document;
        // The index and the rest of the path, if the pointer leads into `section`.
        let inside = |prefix: &str, section: &Section<'_>| {
            let parts = pointer.strip_prefix(prefix).and_then(|rest| rest.split_once('/'));
            let parts = parts.and_then(|(index, path)| Some((index.parse().ok()?, path)));
            parts.map(|(index, path)| Ok((section.check_index(index)?, path))).transpose()
        };
        if let Some((node, path)) = inside("/nodes/", nodes)? {
            return self.on_node(node, path);
        }
        if let Some((mesh, path)) = inside("/meshes/", meshes)? {
            return Ok(self.on_weights(self.carriers(Carried::Mesh, mesh)?, path));
        }
        if let Some((index, path)) = inside("/materials/", materials)? {
            let material = &self.materials[index as usize].material;
            return Ok(property_at(path, material.shading).map(|property| {
                // An index of refraction of 0 is a mode, which glTF lets no clip leave.
                let is_fixed = property == MaterialProperty::Ior && material.ior == 0.0;
                (Property::Material(property), if is_fixed { vec![] } else { vec![index] })
            }));
        }
        let (carried, index, property) = if let Some((camera, path)) = inside("/cameras/", cameras)?
        {
            let property = match path {
                "perspective/yfov" => CameraFovY,
                "orthographic/ymag" => CameraHalfHeight,
                "perspective/aspectRatio" | "orthographic/xmag" => CameraWidth,
                "perspective/znear" | "orthographic/znear" => CameraNear,
                "perspective/zfar" | "orthographic/zfar" => CameraFar,
                _ => return Ok(None),
            };
            (Carried::Camera, camera, property)
        } else if let Some((light, path)) =
            inside("/extensions/KHR_lights_punctual/lights/", lights)?
        {
            let property = match path {
                "color" => LightColor,
                "intensity" => LightIntensity,
                "range" => LightRange,
                "spot/innerConeAngle" => LightInnerAngle,
                "spot/outerConeAngle" => LightOuterAngle,
                _ => return Ok(None),
            };
            (Carried::Light, light, property)
        } else {
            return Ok(None);
        };
        Ok(Some((Property::Node(property), self.carriers(carried, index)?)))
    }

    fn carriers(&self, carried: Carried, index: u32) -> Result<Vec<u32>> {
        let all = self.carriers.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<u32>>::default();
            for (carrier, node) in (0..).zip(&self.nodes.nodes) {
                let roles = [
                    (Carried::Light, node.light),
                    (Carried::Camera, node.camera),
                    (Carried::Mesh, node.mesh),
                ];
                for key in roles.into_iter().filter_map(|(carried, index)| Some((carried, index?)))
                {
                    all.entry(key).or_default().push(carrier);
                }
            }
            all
        });
        self.context
            .collect(all.get(&(carried, index)).map_or(&[][..], Vec::as_slice).iter().copied())
    }
}
