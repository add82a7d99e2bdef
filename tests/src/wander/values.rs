//! Random values: mostly ordinary, and now and then as odd as their type allows.

use fire_core::glam::{Quat, Vec2, Vec3, Vec4};
use fire_core::*;

const ODD_NUMBERS: [f32; 12] = [
    0.0,
    -0.0,
    -1.0,
    1e-45,
    1e-20,
    1e8,
    1e20,
    f32::MAX,
    f32::MIN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];

pub(super) struct Dice(fastrand::Rng);

impl std::ops::Deref for Dice {
    type Target = fastrand::Rng;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for Dice {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(super) fn one_in(&mut self, count: u8) -> bool {
        self.u8(..count) == 0
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.choice(choices).unwrap().clone()
    }

    /// Mostly one of the last few, which are likelier to be live.
    pub(super) fn recent<T: Clone>(&mut self, ids: &[T]) -> T {
        let skipped = if self.one_in(3) { 0 } else { ids.len().saturating_sub(12) };
        self.pick(&ids[skipped..])
    }

    fn maybe<T>(&mut self, value: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (!self.one_in(3)).then(|| value(self))
    }

    /// From 0 to 1, unless it is odd.
    pub(super) fn number(&mut self) -> f32 {
        if self.one_in(5) { self.pick(&ODD_NUMBERS) } else { self.f32() }
    }

    pub(super) fn vector(&mut self) -> Vec3 {
        match self.u8(..8) {
            0 => Vec3::splat(self.pick(&ODD_NUMBERS)),
            1 | 2 => Vec3::new(self.number(), self.number(), self.number()),
            _ => 2.0 * crate::content::random_vector(self),
        }
    }

    /// Within a small picture, unless it is odd.
    pub(super) fn pixel(&mut self) -> Vec2 {
        20.0 * Vec2::new(self.number(), self.number())
    }

    pub(super) fn rotation(&mut self) -> Quat {
        Quat::from_vec4(self.vector().extend(self.number()))
    }

    pub(super) fn transform(&mut self) -> Transform {
        let mut transform = Transform::from_translation(self.vector());
        if self.bool() {
            (transform.rotation, transform.scale) = (self.rotation(), self.vector());
        }
        transform
    }

    /// A side of `limit` or more goes with a short one, so that the image stays small.
    pub(super) fn extent(&mut self, limit: u32) -> Extent {
        let long = self.pick(&[0, 1, 7, 16, 16, 33, 33, limit, limit + 1, u32::MAX]);
        let short = if long == limit { 1 } else { self.pick(&[0, 1, 2, 19, 19, 19, long]) };
        if self.bool() { Extent::new(long, short) } else { Extent::new(short, long) }
    }

    pub(super) fn projection(&mut self) -> Projection {
        let (opening, near, far) = (self.number(), self.number(), 40.0 * self.number());
        match self.u8(..4) {
            0 => Projection::Orthographic { half_height: 8.0 * opening, near, far },
            1 => Projection::Perspective { fov_y: 3.2 * opening, near, far: Some(far) },
            3 => Projection::Pinhole {
                focal_length: self.pixel(),
                principal_point: self.pixel(),
                image: self.extent(4096),
                near,
                far: self.maybe(|_| far),
            },
            _ => Projection::perspective(3.2 * opening, near),
        }
    }

    pub(super) fn light(&mut self) -> Light {
        let outer_angle = std::f32::consts::FRAC_PI_2 * self.number().min(1.0);
        let spot = LightKind::Spot { inner_angle: outer_angle * self.number(), outer_angle };
        let kind = self.pick(&[LightKind::Directional, LightKind::Point, spot]);
        let mut light = Light::new(kind, self.number());
        (light.color, light.range) = (self.vector().abs(), self.maybe(|it| 4.0 * it.number()));
        light
    }

    pub(super) fn material(&mut self, texture: TextureId) -> Material {
        let mut material = Material::new(Vec4::splat(self.number()), self.f32(), self.number());
        match self.u8(..12) {
            0 => material.alpha_mode = AlphaMode::Blend,
            1 => (material.alpha_mode, material.alpha_cutoff) = (AlphaMode::Mask, self.number()),
            2 => (material.transmission, material.ior) = (self.number(), 2.0 * self.number()),
            3 => (material.clearcoat, material.emissive) = (self.number(), self.vector()),
            4 | 5 => material.shading = Shading::Unlit,
            _ => material.double_sided = self.bool(),
        }
        if self.bool() {
            let mut binding = TextureBinding::new(texture);
            binding.uv_set = self.pick(&[0, 0, 0, 0, 0, 1, 64, u32::MAX]);
            binding.transform.rotation = self.number();
            let slot = self.pick(&[TextureSlot::BaseColor, TextureSlot::Normal]);
            material.set_texture(slot, Some(binding));
        }
        material
    }

    fn camera(&mut self) -> Result<Camera, CameraError> {
        let (eye, projection) = (4.0 * self.vector(), self.projection());
        let camera = match self.u8(..5) {
            0 => Camera::new(eye, self.rotation(), projection),
            1 => {
                let bounds = Bounds::of_points([self.vector(), self.vector()]);
                return Camera::framing(bounds, eye, 3.0 * self.number(), 2.0 * self.number());
            }
            4 => return Ok(self.orbit().camera()),
            _ => Camera::look_at(eye, self.vector(), self.vector(), projection),
        };
        assert!(eye.is_finite() || camera.is_err());
        camera
    }

    fn orbit(&mut self) -> Orbit {
        let bounds = Bounds::of_points([self.vector(), self.vector()]);
        let mut orbit = Orbit::framing(bounds, self.extent(4096));
        for _ in 0..6 {
            match self.u8(..4) {
                0 => orbit.turn(self.pixel(), self.extent(4096)),
                1 => orbit.pan(self.pixel(), self.extent(4096)),
                2 => orbit.zoom(2.0 * self.number()),
                _ => orbit.look_at(self.vector(), self.vector()),
            }
        }
        orbit
    }

    pub(super) fn add_triangle(&mut self, overlay: &mut Overlay, texture: Option<Texture>) {
        let corners = [(); 3].map(|()| OverlayVertex::new(self.pixel(), self.pixel(), [128; 4]));
        let indices =
            self.pick::<&[u32]>(&[&[0, 1, 2], &[2, 1, 0], &[0, 1, 2], &[], &[0, 1, 3], &[0]]);
        let texture = texture.map(|it| OverlayTexture::new(it, Sampler::default()));
        let clip = self.maybe(|it| [it.pixel() - 10.0, it.pixel()]);
        overlay.add_triangles(corners, indices, texture.as_ref(), clip);
    }

    /// Changes one part of a view.
    pub(super) fn disturb(&mut self, view: &mut View) {
        match self.u8(..23) {
            0..=3 => view.camera = self.camera().unwrap_or(view.camera),
            4 => view.sun = self.maybe(|it| Sun::new(it.vector(), it.number())),
            5 => view.ground = self.maybe(|it| Ground::at(-3.0 * it.number())),
            6 => {
                view.shadows = self.maybe(|it| {
                    let mut shadows = Shadows::default();
                    shadows.resolution = it.pick(&[256, 256, 256, 300, 0, u32::MAX]);
                    (shadows.cascades, shadows.filter_radius) = (it.u32(..6), it.u32(1..3));
                    shadows.distance = it.maybe(|it| 20.0 * it.number());
                    shadows
                });
            }
            7 => {
                view.bloom = self.maybe(|_| Bloom::default());
                view.bloom.iter_mut().for_each(|bloom| bloom.threshold = self.number());
            }
            8 => {
                view.ambient_occlusion = self.maybe(|_| AmbientOcclusion::default());
                view.ambient_occlusion.iter_mut().for_each(|it| it.radius = Some(self.number()));
            }
            9 => {
                let color = Background::Color(self.vector());
                view.background =
                    self.pick(&[color, Background::Environment, Background::Transparent]);
            }
            10 => view.environment = Environment::uniform(self.vector()),
            11 => (view.exposure, view.environment_rotation) = (self.number(), self.number()),
            12 => view.samples = self.pick(&[1, 1, 4, 64, 0, 3, u32::MAX]),
            13 => *view = View::direct(view.camera),
            14 => view.tone_mapping = self.pick(&[ToneMapping::None, ToneMapping::Neutral]),
            16 => {
                use DebugView::*;
                view.debug_view = self.maybe(|it| {
                    it.pick(&[Normals, BaseColor, Uv1, Tangents, Thickness, Roughness, Wireframe])
                });
            }
            17 | 18 => self.add_triangle(&mut view.overlay, None),
            20 if view.passes.is_empty() => {
                let result = extend::LastingBuffer::new(12);
                view.passes.push(crate::passes::every_call(&result));
            }
            20 => view.passes.clear(),
            21 => view.wireframe = self.maybe(|it| it.vector().extend(it.number())),
            22 => (view.background_blur, view.environment_up) = (self.number(), self.vector()),
            19 => view.overlay.pixels_per_point = 2.0 * self.number(),
            _ => {
                let Outputs { depth, normals, ids, linear_color, .. } = &mut view.outputs;
                [*depth, *normals, *ids, *linear_color] = [(); 4].map(|()| self.bool());
            }
        }
    }
}
