//! What the pictures are built from.

use fire_core::glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec3};
use fire_core::*;
use fire_tests::device::Rig;
use image::RgbaImage;
use std::f32::consts::TAU;

pub const SIZE: Extent = Extent::new(96, 72);

/// Drivers are free in their choice of mip level and in anisotropic filtering.
pub const BILINEAR: Sampler = Sampler::new(Filter::Linear, None, Wrap::Repeat);

pub const CLAY: Vec4 = Vec4::new(0.8, 0.25, 0.1, 1.0);
pub const TEAL: Vec4 = Vec4::new(0.05, 0.5, 0.6, 1.0);
pub const GREY: Vec4 = Vec4::new(0.6, 0.6, 0.6, 1.0);

/// An empty scene under the default look. The camera sees x from -3 to 3, and y from -2.2 to 2.2.
pub struct Stage<'a> {
    pub rig: &'a mut Rig,
    pub content: SceneContent,
    pub view: View,
    left_out: Option<&'static str>,
    features: Vec<&'static str>,
}

impl<'a> Stage<'a> {
    /// For small textured triangles. Drivers may choose any covered point as a pixel's centroid, and
    /// with one sample there is only its middle.
    pub fn without_centroids(&mut self) {
        self.view.samples = 1;
    }

    pub fn new(rig: &'a mut Rig, left_out: Option<&'static str>) -> Self {
        rig.renderer.resize(rig.target, SIZE).unwrap();
        let mut view = View::new(camera(Vec3::Z * 7.0, Vec3::ZERO));
        view.shadows = None;
        Self { rig, content: SceneContent::new(), view, left_out, features: Vec::new() }
    }

    /// Notes that the picture shows `feature`, and tells whether to use it this time.
    pub fn has(&mut self, feature: &'static str) -> bool {
        if !self.features.contains(&feature) {
            self.features.push(feature);
        }
        self.left_out != Some(feature)
    }

    /// `on`, unless `feature` is left out.
    pub fn pick<T>(&mut self, feature: &'static str, on: T, off: T) -> T {
        if self.has(feature) { on } else { off }
    }

    pub fn into_features(self) -> Vec<&'static str> {
        self.features
    }

    /// Looks down on things that stand on y = 0.
    pub fn look_down(&mut self) {
        self.view.camera = camera(vec3(0.4, 4.3, 5.6), Vec3::Y * 0.4);
    }

    pub fn add(&mut self, mesh: MeshData, material: Material, at: Vec3) -> NodeId {
        let assets = &mut self.content.assets;
        let mesh = assets.add_mesh(Mesh::new(mesh).unwrap());
        let drawable = Drawable::new(mesh, assets.add_material(material).unwrap());
        fire_tests::content::place(&mut self.content, drawable, at)
    }

    pub fn add_floor(&mut self, side: f32) {
        self.add(MeshData::plane(Vec2::splat(side)), matt(GREY), Vec3::ZERO);
    }

    /// A column 2 high, which a skin bends to the right and a morph target swells.
    pub fn add_deformed(&mut self, material: Material, at: Vec3) -> NodeId {
        let mut mesh = MeshData::sphere(1.0, 16);
        let narrow = vec3(0.35, 1.0, 0.35);
        let mut target = MorphTarget::default();
        target.positions = mesh.positions.iter().map(|it| it.with_y(0.0) * 0.3).collect();
        target.normals = mesh.normals.iter().map(|it| Vec3::Y * it.y * 0.3).collect();
        mesh.morph_targets = vec![target];
        mesh.positions.iter_mut().for_each(|it| *it *= narrow);
        mesh.normals.iter_mut().for_each(|it| *it = (*it / narrow).normalize());
        let upper = mesh.positions.iter().map(|it| (it.y + 0.5).clamp(0.0, 1.0));
        let weights: Vec<_> = upper.map(|it| Vec4::new(1.0 - it, it, 0.0, 0.0)).collect();
        mesh.joint_sets = vec![JointSet { joints: vec![[0, 1, 0, 0]; weights.len()], weights }];

        let node = self.add(mesh, material, at);
        let (bend, swell) = (self.pick("skin", -0.9, 0.0), self.pick("morph", 0.8, 0.0));
        let scene = &mut self.content.scene;
        let root = scene.add_node(None, Transform::from_translation(at)).unwrap();
        let bent = Transform::from_rotation(Quat::from_rotation_z(bend));
        let joints = vec![root, scene.add_node(Some(root), bent).unwrap()];
        scene.set_skin(node, Some(Skin::new(joints, [Affine3A::IDENTITY; 2]).unwrap())).unwrap();
        scene.set_morph_weights(node, &[swell]).unwrap();
        node
    }

    /// A light at `at` that points at the origin.
    pub fn add_light(&mut self, light: Light, at: Vec3) {
        let rotation = Quat::from_rotation_arc(Vec3::Z, at.normalize());
        let transform = Transform { translation: at, rotation, scale: Vec3::ONE };
        let node = self.content.scene.add_node(None, transform).unwrap();
        self.content.scene.set_light(node, Some(light)).unwrap();
    }

    /// `material` with `texture` in `slot`.
    pub fn map(&mut self, mut material: Material, slot: TextureSlot, texture: Texture) -> Material {
        let mut binding = TextureBinding::new(self.content.assets.add_texture(texture));
        binding.sampler = BILINEAR;
        material.set_texture(slot, Some(binding));
        material
    }

    /// `material` with a [`chequer`], whose dark squares `mode` cuts out or fades.
    pub fn cut(&mut self, material: Material, mode: AlphaMode) -> Material {
        let mut material = self.map(material, TextureSlot::BaseColor, chequer());
        let feature = if mode == AlphaMode::Mask { "mask" } else { "blend" };
        material.alpha_mode = self.pick(feature, mode, AlphaMode::Opaque);
        material
    }

    /// `material` with more extension textures than the usual shaders have room for.
    pub fn with_many_maps(&mut self, mut material: Material) -> Material {
        use TextureSlot::*;
        (material.clearcoat, material.sheen_color, material.sheen_roughness) =
            (1.0, Vec3::ONE, 1.0);
        for slot in [Specular, SpecularColor, Clearcoat, SheenColor, SheenRoughness] {
            material = self.map(material, slot, chequer());
        }
        material
    }

    pub fn frame(&mut self) -> Picture {
        self.rig.view = self.view.clone();
        self.rig.picture(&mut self.content)
    }

    pub fn colors(&mut self) -> RgbaImage {
        RgbaImage::from_raw(SIZE.width, SIZE.height, self.frame().rgba8().to_vec()).unwrap()
    }
}

pub fn camera(eye: Vec3, target: Vec3) -> Camera {
    Camera::look_at(eye, target, Vec3::Y, Projection::perspective(0.62, 0.1)).unwrap()
}

/// The middle of one of six cells, in two rows of three.
pub fn cell(index: usize) -> Vec3 {
    vec3((index % 3) as f32 * 1.9 - 1.9, if index < 3 { 1.05 } else { -1.05 }, 0.0)
}

pub fn matt(color: Vec4) -> Material {
    Material::new(color, 0.0, 0.7)
}

pub fn ball() -> MeshData {
    MeshData::sphere(0.88, 24)
}

/// A rectangle that faces +z.
pub fn card(width: f32, height: f32) -> MeshData {
    let mut mesh = MeshData::plane(Vec2::new(width, height));
    let upright = |it: &mut Vec3| *it = vec3(it.x, -it.z, it.y);
    mesh.positions.iter_mut().chain(&mut mesh.normals).for_each(upright);
    mesh
}

/// A texture from its colour at each coordinate.
pub fn paint(side: u32, color: impl Fn(Vec2) -> Vec4) -> Texture {
    let uv = |index| (Vec2::new((index % side) as f32, (index / side) as f32) + 0.5) / side as f32;
    let texels = (0..side * side).flat_map(|index| bytes(color(uv(index))));
    Texture::from_rgba8(side, side, texels.collect()).unwrap()
}

pub fn bytes(color: Vec4) -> [u8; 4] {
    color.to_array().map(|it| (it * 255.0).round() as u8)
}

/// Four squares by four, which differ in every channel. Its tint shows a flip.
pub fn chequer() -> Texture {
    paint(16, |uv| match (uv * 4.0).as_uvec2().element_sum() % 2 {
        0 => Vec4::new(1.0, 1.0 - 0.3 * uv.x, 1.0 - 0.3 * uv.y, 1.0),
        _ => Vec4::new(0.2, 0.3, 0.4, 0.25),
    })
}

/// A normal map.
pub fn bumps() -> Texture {
    paint(32, |uv| {
        let slope = (uv * Vec2::new(5.0, 3.0) * TAU).map(f32::sin) * 0.6;
        (slope.extend(1.0).normalize() * 0.5 + 0.5).extend(1.0)
    })
}
