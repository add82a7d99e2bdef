//! Packs the meshes, the skeleton and the clips as binary glTF.

use crate::clips::Clip;
use crate::container::container;
use crate::loft::{Mesh, Primitive};
use crate::skeleton::{HIPS, JOINTS, ROOT, bones};
use glam::{DMat4, DVec3};
use serde_json::{Value, json};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;
const VERTICES: Option<u32> = Some(34962);
const INDICES: Option<u32> = Some(34963);

/// To a grid far coarser than the last bits of a sine, so that all platforms write the same file.
fn rounded(number: f64) -> f32 {
    const GRID: f64 = (1 << 20) as f64;
    ((number * GRID).round() / GRID + 0.0) as f32
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Completes `accessor` with a view of `bytes`, and returns its index.
    fn add(&mut self, bytes: &[u8], target: Option<u32>, mut accessor: Value) -> usize {
        let mut view =
            json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        accessor["bufferView"] = self.views.len().into();
        self.views.push(view);
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    fn floats<const N: usize>(
        &mut self,
        rows: impl Iterator<Item = [f64; N]>,
        target: Option<u32>,
    ) -> usize {
        let rows = Vec::from_iter(rows.map(|row| row.map(rounded)));
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let mut accessor = json!({"componentType": FLOAT, "count": rows.len(), "type": shape});
        // glTF wants the bounds of times and of positions.
        if N == 1 || target.is_some() {
            for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
                accessor[key] =
                    (0..N).map(|i| rows.iter().map(|row| row[i]).reduce(pick)).collect();
            }
        }
        let bytes =
            Vec::from_iter(rows.as_flattened().iter().flat_map(|float| float.to_le_bytes()));
        self.add(&bytes, target, accessor)
    }

    /// It has no normals, which in glTF means flat shading.
    fn primitive(&mut self, material: usize, primitive: &Primitive, is_skinned: bool) -> Value {
        let Primitive { positions, joints, indices } = primitive;
        let mut attributes =
            json!({"POSITION": self.floats(positions.iter().map(DVec3::to_array), VERTICES)});
        if is_skinned {
            let (joints, weights): (Vec<[u8; 4]>, Vec<[u8; 4]>) = (joints.iter())
                .map(|&[a, b]| match a == b {
                    true => ([a as u8, 0, 0, 0], [255, 0, 0, 0]),
                    false => ([a as u8, b as u8, 0, 0], [128, 127, 0, 0]),
                })
                .unzip();
            let mut accessor =
                json!({"componentType": UNSIGNED_BYTE, "count": joints.len(), "type": "VEC4"});
            attributes["JOINTS_0"] =
                self.add(joints.as_flattened(), VERTICES, accessor.clone()).into();
            accessor["normalized"] = true.into();
            attributes["WEIGHTS_0"] = self.add(weights.as_flattened(), VERTICES, accessor).into();
        }
        let accessor =
            json!({"componentType": UNSIGNED_SHORT, "count": indices.len(), "type": "SCALAR"});
        let bytes = Vec::from_iter(indices.iter().flat_map(|index| index.to_le_bytes()));
        json!({"attributes": attributes, "indices": self.add(&bytes, INDICES, accessor), "material": material})
    }

    fn mesh(&mut self, name: &str, mesh: &Mesh, is_skinned: bool) -> Value {
        let used = mesh.0.iter().enumerate().filter(|(_, primitive)| !primitive.indices.is_empty());
        let primitives = used.map(|(material, it)| self.primitive(material, it, is_skinned));
        json!({"name": name, "primitives": Vec::from_iter(primitives)})
    }

    fn animation(&mut self, Clip { name, seconds, poses, markers }: &Clip) -> Value {
        let time = |key: usize| [seconds * key as f64 / (poses.len() - 1) as f64];
        let input = self.floats((0..poses.len()).map(time), None);
        let mut outputs = vec![
            (ROOT, "translation", self.floats(poses.iter().map(|it| [0.0, 0.0, it.travel]), None)),
            (HIPS, "translation", self.floats(poses.iter().map(|it| it.hips.to_array()), None)),
        ];
        for joint in HIPS..JOINTS {
            let rotations = poses.iter().map(|pose| pose.rotations[joint].to_array());
            outputs.push((joint, "rotation", self.floats(rotations, None)));
        }
        let (samplers, channels): (Vec<_>, Vec<_>) = (outputs.into_iter().enumerate())
            .map(|(sampler, (node, path, output))| {
                let channel = json!({"sampler": sampler, "target": {"node": node, "path": path}});
                (json!({"input": input, "output": output}), channel)
            })
            .unzip();
        let mut animation = json!({"name": name, "samplers": samplers, "channels": channels});
        if !markers.is_empty() {
            let marker =
                |&(name, at): &(&str, f64)| json!({"name": name, "time": rounded(at * seconds)});
            animation["extras"] = json!({"markers": Vec::from_iter(markers.iter().map(marker))});
        }
        animation
    }
}

/// In the order of [`crate::loft::Material`].
fn materials() -> [Value; 4] {
    [
        ("steel", [0.42, 0.47, 0.56], 0.6, 0.42),
        ("mail", [0.04, 0.043, 0.052], 0.2, 0.7),
        ("cloth", [0.5, 0.035, 0.03], 0.0, 0.9),
        ("brass", [0.85, 0.56, 0.14], 0.6, 0.4),
    ]
    .map(|(name, [red, green, blue], metallic, roughness)| {
        json!({"name": name, "pbrMetallicRoughness": {
            "baseColorFactor": [red, green, blue, 1.0],
            "metallicFactor": metallic,
            "roughnessFactor": roughness,
        }})
    })
}

pub fn write(knight: &Mesh, sword: &Mesh, clips: &[Clip]) -> Vec<u8> {
    let (bones, mut buffer) = (bones(), Buffer::default());
    let mut nodes = Vec::from_iter(bones.iter().enumerate().map(|(joint, bone)| {
        let offset = bone.position - bone.parent.map_or(DVec3::ZERO, |it| bones[it].position);
        let mut node = json!({"name": bone.name, "translation": offset.to_array().map(rounded)});
        let children = Vec::from_iter((0..JOINTS).filter(|&it| bones[it].parent == Some(joint)));
        if !children.is_empty() {
            node["children"] = children.into();
        }
        node
    }));
    nodes.push(json!({"name": "knight", "mesh": 0, "skin": 0}));
    nodes.push(json!({"name": "sword", "mesh": 1}));
    let meshes = [buffer.mesh("knight", knight, true), buffer.mesh("sword", sword, false)];
    let unbind = bones.iter().map(|bone| DMat4::from_translation(-bone.position).to_cols_array());
    let inverse_binds = buffer.floats(unbind, None);
    let animations = Vec::from_iter(clips.iter().map(|clip| buffer.animation(clip)));
    let mut document = json!({
        "asset": {"version": "2.0", "generator": "fire-assets"},
        "scene": 0,
        "scenes": [{"name": "knight", "nodes": [ROOT, JOINTS]}, {"name": "sword", "nodes": [JOINTS + 1]}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials(),
        "skins": [{"joints": Vec::from_iter(0..JOINTS), "inverseBindMatrices": inverse_binds}],
        "animations": animations,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": buffer.bytes.len()}],
    });
    // Otherwise the order would depend on the features that other crates give serde_json.
    document.sort_all_objects();
    container(document.to_string().into_bytes(), &buffer.bytes)
}
