//! Writes small glTF files, and the compressed payloads that go in them.

use base64::Engine as _;
use serde_json::{Value, json};

pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// A type that an accessor can hold.
pub trait Component: bytemuck::Pod {
    const CODE: u32;
}

macro_rules! components {
    ($($type:ty = $code:literal),*) => { $(impl Component for $type { const CODE: u32 = $code; })* };
}
components!(i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126);

/// A document and its one buffer.
#[derive(Clone)]
pub struct Fixture {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Fixture {
    pub fn empty() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), binary: Vec::new() }
    }

    /// One scene of one node, whose mesh has these positions as accessor 0.
    pub fn with_positions<T: Component>(positions: &[[T; 3]]) -> Self {
        let mut file = Self::empty();
        let positions = file.accessor(positions);
        file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
        file.push("nodes", json!({"mesh": 0}));
        file.push("scenes", json!({"nodes": [0]}));
        file
    }

    pub fn triangle() -> Self {
        Self::with_positions(&TRIANGLE)
    }

    /// The value at a JSON pointer, made if need be.
    pub fn at(&mut self, pointer: &str) -> &mut Value {
        pointer.split('/').skip(1).fold(&mut self.json, |value, key| match key.parse::<usize>() {
            Ok(index) => {
                if value.is_null() {
                    *value = json!([]);
                }
                let items = value.as_array_mut().expect("an array");
                items.resize(items.len().max(index + 1), Value::Null);
                &mut items[index]
            }
            Err(_) => &mut value[key],
        })
    }

    pub fn set(&mut self, pointer: &str, value: Value) -> &mut Self {
        *self.at(pointer) = value;
        self
    }

    pub fn push(&mut self, array: &str, value: Value) -> usize {
        let index = self.json[array].as_array().map_or(0, Vec::len);
        self.set(&format!("/{array}/{index}"), value);
        index
    }

    /// The first primitive of the first mesh.
    pub fn primitive(&mut self) -> &mut Value {
        self.at("/meshes/0/primitives/0")
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.set("/buffers/0/byteLength", self.binary.len().into());
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Component, const N: usize>(&mut self, rows: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(rows.as_flattened()));
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let accessor = json!({"bufferView": view, "componentType": T::CODE, "count": rows.len(), "type": shape});
        self.push("accessors", accessor)
    }

    pub fn scalars<T: Component>(&mut self, values: &[T]) -> usize {
        self.accessor(values.as_chunks::<1>().0)
    }

    /// An accessor of `count` vectors without a view, all zero but for `changes`.
    pub fn sparse(&mut self, count: usize, changes: &[(u32, [f32; 3])]) -> usize {
        let (rows, values): (Vec<_>, Vec<_>) = changes.iter().copied().unzip();
        let sparse = json!({
            "count": changes.len(),
            "indices": {"bufferView": self.view(bytemuck::cast_slice(&rows)), "componentType": 5125},
            "values": {"bufferView": self.view(bytemuck::cast_slice(&values))},
        });
        let accessor =
            json!({"componentType": 5126, "count": count, "type": "VEC3", "sparse": sparse});
        self.push("accessors", accessor)
    }

    pub fn attribute<T: Component, const N: usize>(
        &mut self,
        name: &str,
        rows: &[[T; N]],
    ) -> usize {
        let accessor = self.accessor(rows);
        self.primitive()["attributes"][name] = accessor.into();
        accessor
    }

    pub fn indices<T: Component>(&mut self, indices: &[T]) -> &mut Self {
        self.primitive()["indices"] = self.scalars(indices).into();
        self
    }

    pub fn morph_target(&mut self, offsets: &[[f32; 3]]) {
        let index = self.primitive()["targets"].as_array().map_or(0, Vec::len);
        let target = json!({"POSITION": self.accessor(offsets)});
        self.set(&format!("/meshes/0/primitives/0/targets/{index}"), target);
    }

    /// Gives the triangle UVs and a material whose base colour is `image`.
    pub fn textured(image: Value) -> Self {
        let mut file = Self::triangle();
        file.attribute("TEXCOORD_0", &[[0.0f32, 1.0], [1.0, 1.0], [0.0, 0.0]]);
        file.push("images", image);
        file.push("textures", json!({"source": 0}));
        file.push("materials", json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
        file.primitive()["material"] = 0.into();
        file
    }

    pub fn with_image(bytes: &[u8]) -> Self {
        let mut file = Self::textured(Value::Null);
        *file.at("/images/0") = json!({"bufferView": file.view(bytes), "mimeType": "image/png"});
        file
    }

    /// Adds a channel to the first animation. A target that starts with a slash is a pointer;
    /// any other is `node/path`.
    pub fn channel<T: Component, const N: usize>(
        &mut self,
        target: &str,
        interpolation: &str,
        times: &[f32],
        values: &[[T; N]],
    ) -> &mut Self {
        let target = match target.split_once('/').expect("a slash") {
            ("", _) => {
                json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": target}}})
            }
            (node, path) => json!({"node": node.parse::<usize>().expect("a node"), "path": path}),
        };
        let (input, output) = (self.scalars(times), self.accessor(values));
        let index = self.json["animations"][0]["channels"].as_array().map_or(0, Vec::len);
        let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
        self.set(&format!("/animations/0/samplers/{index}"), sampler);
        self.set(
            &format!("/animations/0/channels/{index}"),
            json!({"sampler": index, "target": target}),
        )
    }

    /// As text, with the buffer at `uri`.
    pub fn gltf_naming(&self, uri: &str) -> Vec<u8> {
        let mut file = self.clone();
        if !self.binary.is_empty() {
            file.set("/buffers/0/uri", uri.into());
        }
        serde_json::to_vec_pretty(&file.json).expect("JSON")
    }

    pub fn gltf(&self) -> Vec<u8> {
        self.gltf_naming(&data_uri(&self.binary))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        glb_of(&[(b"JSON", &json), (b"BIN\0", &self.binary)])
    }
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!(
        "data:application/octet-stream;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(bytes)
    )
}

pub fn glb_of(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let chunk = |(kind, data): &(&[u8; 4], &[u8])| {
        [&(data.len() as u32).to_le_bytes(), &kind[..], data].concat()
    };
    let body: Vec<u8> = chunks.iter().flat_map(chunk).collect();
    [b"glTF", &2u32.to_le_bytes(), &(12 + body.len() as u32).to_le_bytes(), &body[..]].concat()
}

pub fn encoded(image: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).expect("an encodable image");
    bytes.into_inner()
}

/// An 8 by 8 image of one colour.
pub fn plain_image(color: [u8; 3], format: image::ImageFormat) -> Vec<u8> {
    encoded(image::RgbImage::from_pixel(8, 8, color.into()), format)
}

/// A 4 by 4 KTX2 image of one colour with three levels, each a single UASTC block in the
/// solid-colour mode: the five-bit code 0x17, then red, green, blue and alpha.
pub fn uastc_ktx2(color: [u8; 4]) -> Vec<u8> {
    const DESCRIPTOR: u32 = 80 + 3 * 24;
    let mut words = vec![0, 1, 4, 4, 0, 0, 1, 3, 0, DESCRIPTOR, 44, 0, 0, 0, 0, 0, 0];
    words.extend((0..3).flat_map(|level| [DESCRIPTOR + 44 + 16 * level, 0, 16, 0, 16, 0]));
    // Colour model 166 in blocks of 4 by 4 and 16 bytes, with one RGBA sample.
    words.extend([44, 0, 0x0028_0002, 0x0002_01a6, 0x0303, 16, 0, 0x037f_0000, 0, 0, u32::MAX]);
    let block = (0x17 | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes();
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice(&words), &block.repeat(3)].concat()
}

/// A Draco 2.2 stream of one triangle in the sequential coding, with attributes stored plainly:
/// `positions` under id 7, and `colors` as bytes under id 3.
pub fn draco_triangle(positions: &[[f32; 3]; 3], colors: &[[u8; 4]; 3]) -> Vec<u8> {
    let header = b"DRACO\x02\x02\x01\x00\x00\x00";
    let connectivity = [1, 3, 1, 2, 0, 1];
    let attributes = [1, 2, 0, 9, 3, 0, 7, 2, 2, 4, 1, 3, 0, 0];
    [header, &connectivity[..], &attributes, bytemuck::cast_slice(positions), colors.as_flattened()]
        .concat()
}

/// [`draco_triangle`] as a point cloud, which has a count in place of its connectivity.
pub fn draco_points(positions: &[[f32; 3]; 3], colors: &[[u8; 4]; 3]) -> Vec<u8> {
    let header = b"DRACO\x02\x03\x00\x00\x00\x00";
    let attributes = &draco_triangle(positions, colors)[header.len() + 6..];
    [header, &3u32.to_le_bytes()[..], attributes].concat()
}

/// A KTX2 image in the Vulkan `format`, with its `levels` already in the supercompression `scheme`,
/// and an entry of metadata if that is not empty. Its descriptor is empty.
pub fn ktx2_of(
    format: u32,
    size: [u32; 2],
    scheme: u32,
    levels: &[&[u8]],
    entry: &[u8],
) -> Vec<u8> {
    let descriptor = 80 + 24 * levels.len() as u32;
    let metadata = 4 + entry.len() as u32;
    let mut words = vec![format, 1, size[0], size[1], 0, 0, 1, levels.len() as u32, scheme];
    words.extend([descriptor, 4, descriptor + 4, metadata, 0, 0, 0, 0]);
    let mut offset = descriptor + 4 + metadata;
    for length in levels.iter().map(|level| level.len() as u32) {
        words.extend([offset, 0, length, 0, 0, 0]);
        offset += length;
    }
    words.extend([4, entry.len() as u32]);
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice(&words), entry, &levels.concat()].concat()
}
