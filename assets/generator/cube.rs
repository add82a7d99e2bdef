//! The cube's geometry and animation, packed as binary glTF.

use crate::artwork::{COLUMNS, ROWS};
use crate::container::container;
use std::f32::consts::PI;

pub const TURN_SECONDS: f32 = 8.0;
/// A key at every quarter turn, since rotations interpolate the short way round.
const KEYS: usize = 5;

/// Each face's outward normal, and right and up as seen from outside, in the order of the atlas.
const FACES: [[[f32; 3]; 3]; 6] = [
    [[1., 0., 0.], [0., 0., -1.], [0., 1., 0.]],
    [[0., 1., 0.], [1., 0., 0.], [0., 0., -1.]],
    [[0., 0., 1.], [1., 0., 0.], [0., 1., 0.]],
    [[-1., 0., 0.], [0., 0., 1.], [0., 1., 0.]],
    [[0., -1., 0.], [1., 0., 0.], [0., 0., 1.]],
    [[0., 0., -1.], [-1., 0., 0.], [0., 1., 0.]],
];

/// The binary chunk, and the JSON of the views into it.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<String>,
}

impl Buffer {
    fn add_view(&mut self, bytes: &[u8], target: Option<u32>) {
        let (offset, length) = (self.bytes.len(), bytes.len());
        let target = target.map_or(String::new(), |target| format!(r#","target":{target}"#));
        self.views
            .push(format!(r#"{{"buffer":0,"byteOffset":{offset},"byteLength":{length}{target}}}"#));
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    fn add_floats(&mut self, floats: &[f32], target: Option<u32>) {
        self.add_view(&floats.iter().flat_map(|f| f.to_le_bytes()).collect::<Vec<_>>(), target);
    }
}

pub fn glb(atlas_png: &[u8]) -> Vec<u8> {
    const VERTICES: Option<u32> = Some(34962);
    const INDICES: Option<u32> = Some(34963);
    let (mut positions, mut normals, mut uvs, mut indices) = (vec![], vec![], vec![], vec![]);
    for (face, [normal, right, up]) in FACES.into_iter().enumerate() {
        for (x, y) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
            positions.extend((0..3).map(|axis| normal[axis] + x * right[axis] + y * up[axis]));
            normals.extend(normal);
            uvs.push(((face % COLUMNS) as f32 + 0.5 + 0.5 * x) / COLUMNS as f32);
            uvs.push(((face / COLUMNS) as f32 + 0.5 - 0.5 * y) / ROWS as f32);
        }
        indices.extend([0, 1, 2, 0, 2, 3].map(|corner| (4 * face as u16 + corner).to_le_bytes()));
    }
    let turned: [f32; KEYS] = std::array::from_fn(|key| key as f32 / (KEYS - 1) as f32);
    let rotations = turned.map(|turn| [0.0, (PI * turn).sin(), 0.0, (PI * turn).cos()]);

    let mut buffer = Buffer::default();
    buffer.add_floats(&positions, VERTICES);
    buffer.add_floats(&normals, VERTICES);
    buffer.add_floats(&uvs, VERTICES);
    buffer.add_view(indices.as_flattened(), INDICES);
    buffer.add_floats(&turned.map(|turn| turn * TURN_SECONDS), None);
    buffer.add_floats(rotations.as_flattened(), None);
    buffer.add_view(atlas_png, None);
    container(document(&buffer).into_bytes(), &buffer.bytes)
}

fn document(buffer: &Buffer) -> String {
    let (views, length) = (buffer.views.join(","), buffer.bytes.len());
    format!(
        r#"{{
"asset": {{"version": "2.0", "generator": "fire-assets"}},
"scene": 0,
"scenes": [{{"nodes": [0]}}],
"nodes": [{{"name": "Cube", "mesh": 0}}],
"meshes": [{{"name": "Cube", "primitives": [
  {{"attributes": {{"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}}, "indices": 3, "material": 0}}
]}}],
"materials": [{{"name": "Faces", "pbrMetallicRoughness":
  {{"baseColorTexture": {{"index": 0}}, "metallicFactor": 0, "roughnessFactor": 0.55}}
}}],
"textures": [{{"source": 0, "sampler": 0}}],
"samplers": [{{"magFilter": 9729, "minFilter": 9987, "wrapS": 33071, "wrapT": 33071}}],
"images": [{{"bufferView": 6, "mimeType": "image/png"}}],
"animations": [{{
  "name": "Turn",
  "samplers": [{{"input": 4, "output": 5}}],
  "channels": [{{"sampler": 0, "target": {{"node": 0, "path": "rotation"}}}}]
}}],
"accessors": [
  {{"bufferView": 0, "componentType": 5126, "count": 24, "type": "VEC3",
    "min": [-1, -1, -1], "max": [1, 1, 1]}},
  {{"bufferView": 1, "componentType": 5126, "count": 24, "type": "VEC3"}},
  {{"bufferView": 2, "componentType": 5126, "count": 24, "type": "VEC2"}},
  {{"bufferView": 3, "componentType": 5123, "count": 36, "type": "SCALAR"}},
  {{"bufferView": 4, "componentType": 5126, "count": {KEYS}, "type": "SCALAR",
    "min": [0], "max": [{TURN_SECONDS}]}},
  {{"bufferView": 5, "componentType": 5126, "count": {KEYS}, "type": "VEC4"}}
],
"bufferViews": [{views}],
"buffers": [{{"byteLength": {length}}}]
}}"#
    )
}
