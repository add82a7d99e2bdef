use super::{AssetError, Sampler, TextureId};
use crate::user_shader::{MaterialShader, ProgramError};
use arrayvec::ArrayVec;
use glam::{Affine2, Vec2, Vec3, Vec4};

/// How a surface answers light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// glTF's physically based model, with its layers.
    MetallicRoughness,
    /// The older model of `KHR_materials_pbrSpecularGlossiness`.
    SpecularGlossiness,
    /// The base colour, whatever the light.
    Unlit,
}

/// What the base colour's alpha means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface is absent where alpha is below the cutoff.
    Mask,
    /// Coverage: the surface hides that much of what is behind it.
    Blend,
    /// The share of its light that the surface adds. It hides nothing, casts no shadow, and is in no
    /// output, as suits flames and sparks.
    Add,
}

/// What a material reads from a texture. Each multiplies the factor of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TextureSlot {
    /// Base colour and alpha, or the diffuse colour of specular-glossiness (sRGB).
    BaseColor,
    /// Roughness in green, metalness in blue.
    MetallicRoughness,
    /// A tangent-space normal.
    Normal,
    /// How much environment light arrives, in red.
    Occlusion,
    /// Emitted colour (sRGB).
    Emissive,
    /// Specular colour (sRGB), with glossiness in alpha.
    SpecularGlossiness,
    /// Specular strength, in alpha.
    Specular,
    /// Specular colour (sRGB).
    SpecularColor,
    /// Clearcoat strength, in red.
    Clearcoat,
    /// Clearcoat roughness, in green.
    ClearcoatRoughness,
    /// The clearcoat's tangent-space normal.
    ClearcoatNormal,
    /// Sheen colour (sRGB).
    SheenColor,
    /// Sheen roughness, in alpha.
    SheenRoughness,
    /// Transmission, in red.
    Transmission,
    /// Volume thickness, in green.
    Thickness,
    /// Iridescence strength, in red.
    Iridescence,
    /// Film thickness between its minimum and maximum, in green.
    IridescenceThickness,
    /// Anisotropy direction in red and green, strength in blue.
    Anisotropy,
    /// Diffuse transmission, in alpha.
    DiffuseTransmission,
    /// Diffuse transmission colour (sRGB).
    DiffuseTransmissionColor,
    /// The first texture of the material's shader, in the order of their names.
    /// [`Material::set_shader`] fills these four, and only their textures count: the shader chooses
    /// the sampler and the UVs.
    Shader0,
    /// The second.
    Shader1,
    /// The third.
    Shader2,
    /// The fourth.
    Shader3,
}

impl TextureSlot {
    pub(crate) const OF_SHADER: [Self; 4] =
        [Self::Shader0, Self::Shader1, Self::Shader2, Self::Shader3];

    /// Whether its texels are directions in tangent space.
    pub(crate) fn is_direction(self) -> bool {
        matches!(self, Self::Normal | Self::ClearcoatNormal | Self::Anisotropy)
    }

    /// Whether the slot's red, green and blue are sRGB-encoded.
    pub fn is_color(self) -> bool {
        use TextureSlot::*;
        matches!(
            self,
            BaseColor
                | Emissive
                | SpecularGlossiness
                | SpecularColor
                | SheenColor
                | DiffuseTransmissionColor
        )
    }
}

/// Scales, then rotates, then offsets texture coordinates, as `KHR_texture_transform` does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// Added last.
    pub offset: Vec2,
    /// In radians, counter-clockwise as the texture is seen.
    pub rotation: f32,
    /// Applied first.
    pub scale: Vec2,
}

impl UvTransform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE };

    /// The same as a matrix.
    pub fn to_affine(&self) -> Affine2 {
        // v points down, which reverses the sense of rotation.
        Affine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }
}

/// A texture as one material slot reads it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureBinding {
    /// The image.
    pub texture: TextureId,
    /// Filtering and wrapping.
    pub sampler: Sampler,
    /// Which of the mesh's UV sets addresses it.
    pub uv_set: u32,
    /// Applied to those coordinates.
    pub transform: UvTransform,
}

impl TextureBinding {
    /// Reads `texture` with the default sampler through UV set 0.
    pub fn new(texture: TextureId) -> Self {
        Self { texture, sampler: Sampler::default(), uv_set: 0, transform: UvTransform::IDENTITY }
    }
}

/// A glTF material with its extensions. Colours are linear, and the defaults are glTF's.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// How the surface answers light.
    pub shading: Shading,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn. Those of a transmissive volume never are.
    pub double_sided: bool,
    /// Colour and alpha; the diffuse colour of specular-glossiness.
    pub base_color: Vec4,
    /// The lowest alpha that [`AlphaMode::Mask`] keeps.
    pub alpha_cutoff: f32,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// 0 for a mirror, 1 for a matt surface.
    pub roughness: f32,
    /// One minus roughness, for [`Shading::SpecularGlossiness`].
    pub glossiness: f32,
    /// Scales the x and y of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies.
    pub occlusion_strength: f32,
    /// Emitted colour.
    pub emissive: Vec3,
    /// Scales the emitted colour beyond 1.
    pub emissive_strength: f32,
    /// The index of refraction.
    pub ior: f32,
    /// The strength of a dielectric's reflection.
    pub specular: f32,
    /// Tints a dielectric's reflection; the specular colour of specular-glossiness.
    pub specular_color: Vec3,
    /// The strength of a varnish over the material.
    pub clearcoat: f32,
    /// The roughness of the varnish.
    pub clearcoat_roughness: f32,
    /// Scales the x and y of the clearcoat normal texture.
    pub clearcoat_normal_scale: f32,
    /// The colour of cloth-like back-scatter.
    pub sheen_color: Vec3,
    /// The roughness of the sheen.
    pub sheen_roughness: f32,
    /// How much light passes through, as in glass.
    pub transmission: f32,
    /// The depth of the volume in mesh units; 0 for a thin wall.
    pub thickness: f32,
    /// How far white light travels, in world units, to become the attenuation colour.
    pub attenuation_distance: f32,
    /// What the volume turns white light into.
    pub attenuation_color: Vec3,
    /// 20 divided by the Abbe number; 0 for no dispersion.
    pub dispersion: f32,
    /// The strength of thin-film interference.
    pub iridescence: f32,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres where its texture is 0.
    pub iridescence_thickness_min: f32,
    /// The film's thickness in nanometres where its texture is 1 or absent.
    pub iridescence_thickness_max: f32,
    /// How far highlights stretch.
    pub anisotropy_strength: f32,
    /// The direction of the stretch, in radians from the tangent.
    pub anisotropy_rotation: f32,
    /// How much diffuse light leaves by the far side, as in a leaf.
    pub diffuse_transmission: f32,
    /// The colour of that light.
    pub diffuse_transmission_color: Vec3,
    /// Sorted by slot.
    textures: Vec<(TextureSlot, TextureBinding)>,
    shader: Option<Box<MaterialShader>>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            shading: Shading::MetallicRoughness,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            base_color: Vec4::ONE,
            alpha_cutoff: 0.5,
            metallic: 1.0,
            roughness: 1.0,
            glossiness: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_strength: 1.0,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation_distance: f32::INFINITY,
            attenuation_color: Vec3::ONE,
            dispersion: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness_min: 100.0,
            iridescence_thickness_max: 400.0,
            anisotropy_strength: 0.0,
            anisotropy_rotation: 0.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_color: Vec3::ONE,
            textures: Vec::new(),
            shader: None,
        }
    }
}

impl Material {
    /// The most UV sets that one material can read.
    pub const MAX_UV_SETS: usize = fire_shaders::constants::material::MAX_UV_SETS as usize;

    /// A lit material.
    pub fn new(base_color: Vec4, metallic: f32, roughness: f32) -> Self {
        Self { base_color, metallic, roughness, ..Self::default() }
    }

    /// A material that shows `base_color` whatever the light.
    pub fn unlit(base_color: Vec4) -> Self {
        Self { shading: Shading::Unlit, base_color, ..Self::default() }
    }

    /// The texture in `slot`.
    pub fn texture(&self, slot: TextureSlot) -> Option<&TextureBinding> {
        self.textures().find(|(other, _)| *other == slot).map(|(_, binding)| binding)
    }

    /// Fills or empties `slot`.
    pub fn set_texture(&mut self, slot: TextureSlot, binding: Option<TextureBinding>) {
        self.textures.retain(|(other, _)| *other != slot);
        self.textures.extend(binding.map(|binding| (slot, binding)));
        self.textures.sort_unstable_by_key(|(slot, _)| *slot);
    }

    /// Every filled slot, in the order of [`TextureSlot`].
    pub fn textures(&self) -> impl Iterator<Item = (TextureSlot, &TextureBinding)> {
        self.textures.iter().map(|(slot, binding)| (*slot, binding))
    }

    /// The material with a user's `vertex` and `surface` functions laid over it.
    #[must_use]
    pub fn with_shader(mut self, shader: impl Into<MaterialShader>) -> Self {
        self.set_shader(Some(shader.into()));
        self
    }

    /// Lays a user's functions over the material, or takes them away.
    pub fn set_shader(&mut self, shader: Option<MaterialShader>) {
        let textures = shader.as_ref().map_or_else(Default::default, |shader| shader.textures);
        for (slot, texture) in TextureSlot::OF_SHADER.into_iter().zip(textures) {
            self.set_texture(slot, texture.map(|texture| TextureBinding::new(texture.id)));
        }
        self.shader = shader.map(Box::new);
    }

    /// The user's functions that are laid over it.
    pub fn shader(&self) -> Option<&MaterialShader> {
        self.shader.as_deref()
    }

    /// The textures that its shading reads.
    pub(crate) fn read_textures(&self) -> impl Iterator<Item = (TextureSlot, &TextureBinding)> {
        self.textures().filter(|(slot, _)| match self.shader_texture(*slot) {
            Some(srgb) => srgb.is_some(),
            None => self.shading != Shading::Unlit || *slot == TextureSlot::BaseColor,
        })
    }

    /// Those of them that are read through one of the mesh's UV sets.
    pub(crate) fn uv_textures(&self) -> impl Iterator<Item = (TextureSlot, &TextureBinding)> {
        self.read_textures().filter(|(slot, _)| !TextureSlot::OF_SHADER.contains(slot))
    }

    pub(crate) fn reads_as_color(&self, slot: TextureSlot) -> bool {
        self.shader_texture(slot).flatten().unwrap_or(slot.is_color())
    }

    /// For one of a shader's slots, whether it is read as sRGB, if it is read at all.
    fn shader_texture(&self, slot: TextureSlot) -> Option<Option<bool>> {
        let index = TextureSlot::OF_SHADER.iter().position(|other| *other == slot)?;
        Some(self.shader().and_then(|shader| Some(shader.textures[index]?.srgb)))
    }

    /// A volume is seen through its front alone, which stands for the whole way through it.
    pub(crate) fn shows_back_faces(&self) -> bool {
        let is_volume =
            self.shading != Shading::Unlit && self.transmission > 0.0 && self.thickness > 0.0;
        self.double_sided && !is_volume
    }

    /// The different UV sets that are read, in order of first use.
    pub(crate) fn uv_sets(&self) -> Result<ArrayVec<u32, { Self::MAX_UV_SETS }>, AssetError> {
        let mut sets = ArrayVec::new();
        // A user's shader is given set 0.
        let read = self.uv_textures().map(|(_, binding)| binding.uv_set);
        for set in read.chain(self.shader().map(|_| 0)) {
            if !sets.contains(&set) {
                sets.try_push(set).map_err(|_| AssetError::TooManyUvSets)?;
            }
        }
        Ok(sets)
    }

    pub(crate) fn validate(&self) -> Result<(), AssetError> {
        if self.uv_sets()?.len() > 2 && self.shader.is_some() {
            return Err(ProgramError::TooManyUvSets.into());
        }
        self.shader().map_or(Ok(()), MaterialShader::validate)?;
        let transforms =
            self.textures().all(|(_, binding)| binding.transform.to_affine().is_finite());
        let checks = [
            ("a texture transform", transforms),
            ("base_color", self.base_color.is_finite()),
            ("alpha_cutoff", self.alpha_cutoff.is_finite()),
            ("metallic", self.metallic.is_finite()),
            ("roughness", self.roughness.is_finite()),
            ("glossiness", self.glossiness.is_finite()),
            ("normal_scale", self.normal_scale.is_finite()),
            ("occlusion_strength", self.occlusion_strength.is_finite()),
            ("emissive", self.emissive.is_finite()),
            ("emissive_strength", self.emissive_strength.is_finite()),
            ("ior", self.ior.is_finite()),
            ("specular", self.specular.is_finite()),
            ("specular_color", self.specular_color.is_finite()),
            ("clearcoat", self.clearcoat.is_finite()),
            ("clearcoat_roughness", self.clearcoat_roughness.is_finite()),
            ("clearcoat_normal_scale", self.clearcoat_normal_scale.is_finite()),
            ("sheen_color", self.sheen_color.is_finite()),
            ("sheen_roughness", self.sheen_roughness.is_finite()),
            ("transmission", self.transmission.is_finite()),
            ("thickness", self.thickness.is_finite()),
            ("attenuation_distance", !self.attenuation_distance.is_nan()),
            ("attenuation_color", self.attenuation_color.is_finite()),
            ("dispersion", self.dispersion.is_finite()),
            ("iridescence", self.iridescence.is_finite()),
            ("iridescence_ior", self.iridescence_ior.is_finite()),
            ("iridescence_thickness_min", self.iridescence_thickness_min.is_finite()),
            ("iridescence_thickness_max", self.iridescence_thickness_max.is_finite()),
            ("anisotropy_strength", self.anisotropy_strength.is_finite()),
            ("anisotropy_rotation", self.anisotropy_rotation.is_finite()),
            ("diffuse_transmission", self.diffuse_transmission.is_finite()),
            ("diffuse_transmission_color", self.diffuse_transmission_color.is_finite()),
        ];
        match checks.into_iter().find(|(_, holds)| !holds) {
            Some((field, _)) => Err(AssetError::NotFinite(field)),
            None => Ok(()),
        }
    }
}
