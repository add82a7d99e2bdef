//! Which of the bounded set of shaders draws a material, and when.

use super::shader_class::ShaderClass;
use crate::backend::{BindLayout, BindingKind, DeviceInfo};
use crate::render::graph::Draw;
use crate::render::programs::{Forward, ForwardShading, ForwardVariant, MATERIAL_LAYOUT};
use crate::{AlphaMode, Filter, Material, Sampler, Shading, TextureSlot};
use arrayvec::ArrayVec;
use fire_shaders::constants::material::{CORE_MAP_COUNT, FEW_LAYER_MAP_COUNT, LAYER_MAP_COUNT};
use glam::Vec3;
use std::borrow::Cow;

/// The bindings of the textures of core glTF.
pub(super) const CORE_MAPS: usize = CORE_MAP_COUNT as usize;
/// The bindings that [`Maps::Few`] has for the layers' textures, and [`Maps::Shared`] for their samplers.
pub(super) const FEW_LAYER_MAPS: usize = FEW_LAYER_MAP_COUNT as usize;

/// The textures that only a layered shader reads, in the order of `LayerTexels` in `material.wesl`.
pub(super) const LAYER_SLOTS: [TextureSlot; LAYER_MAP_COUNT as usize] = {
    use TextureSlot::*;
    [
        Specular,
        SpecularColor,
        Clearcoat,
        ClearcoatRoughness,
        ClearcoatNormal,
        SheenColor,
        SheenRoughness,
        Transmission,
        Thickness,
        Iridescence,
        IridescenceThickness,
        Anisotropy,
        DiffuseTransmission,
        DiffuseTransmissionColor,
    ]
};

/// The same, as a device with too few bindings keeps them: those that say where a layer is come
/// before those that vary it. `docs/shading.md` has this order.
const BY_IMPORTANCE: [TextureSlot; LAYER_SLOTS.len()] = {
    use TextureSlot::*;
    [
        Transmission,
        DiffuseTransmission,
        SheenColor,
        Clearcoat,
        Iridescence,
        DiffuseTransmissionColor,
        Thickness,
        ClearcoatNormal,
        Anisotropy,
        SpecularColor,
        Specular,
        ClearcoatRoughness,
        SheenRoughness,
        IridescenceThickness,
    ]
};

/// When in the camera's passes a material is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum RenderQueue {
    /// First, in any order.
    Opaque,
    /// In layers, each with a picture of what lies behind it.
    Transmissive,
    /// In layers too, except where its alpha is 1.
    Blended,
    /// In layers if the scene has others, and otherwise in any order after the opaque.
    Additive,
}

/// How much of the material model a shader holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Tier {
    Unlit,
    /// Metallic-roughness or specular-glossiness, with the factors of ior and specular.
    Core,
    /// Every layer that needs no backdrop.
    Layered,
    Transmissive,
}

/// How many textures a shader reads. It reads them all, so one that is absent is not free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Maps {
    BaseColor,
    Core,
    /// The core's, and any [`FEW_LAYER_MAPS`] of the layers'.
    Few,
    /// The same, through up to eight UV sets instead of two. So are the rest.
    FewWide,
    /// Every slot, with [`FEW_LAYER_MAPS`] samplers between the layers'.
    Shared,
    All,
}

impl Maps {
    pub(crate) const fn textures(self) -> usize {
        match self {
            Self::BaseColor => 1,
            Self::Core => CORE_MAPS,
            Self::Few | Self::FewWide => CORE_MAPS + FEW_LAYER_MAPS,
            Self::Shared | Self::All => CORE_MAPS + LAYER_SLOTS.len(),
        }
    }

    fn samplers(self) -> usize {
        if self == Self::Shared { Self::Few } else { self }.textures()
    }

    pub(crate) fn is_wide(self) -> bool {
        self >= Self::FewWide
    }
}

/// All that decides a material's pipeline and its place in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MaterialClass {
    pub(crate) queue: RenderQueue,
    pub(crate) alpha_mode: AlphaMode,
    pub(crate) tier: Tier,
    pub(crate) maps: Maps,
    /// Whether a texture is read through a filter that is narrower than a pixel. It must then be
    /// read inside the triangle. A smooth filter reaches past the edge anyway, and keeps its detail
    /// better at the pixel's middle.
    pub(crate) sharp_texels: bool,
    /// A user's. It is compiled only for [`Maps::Core`] and [`Maps::Few`].
    pub(crate) shader: Option<ShaderClass>,
}

impl MaterialClass {
    /// The class that draws the material on this device, and the material less the textures that the
    /// device has no bindings for.
    pub(crate) fn of<'a>(material: &'a Material, device: &DeviceInfo) -> (Self, Cow<'a, Material>) {
        let (tier, maps) = match material.shading {
            Shading::Unlit => (Tier::Unlit, Maps::BaseColor),
            _ => lit_shader(material),
        };
        let queue = match (tier, material.alpha_mode) {
            (Tier::Transmissive, _) => RenderQueue::Transmissive,
            (_, AlphaMode::Blend) => RenderQueue::Blended,
            (_, AlphaMode::Add) => RenderQueue::Additive,
            _ => RenderQueue::Opaque,
        };
        let sharp_texels = material.textures().any(|(_, it)| {
            it.sampler.magnify == Filter::Nearest || it.sampler.mipmaps != Some(Filter::Linear)
        });
        let shader = material.shader().map(|shader| ShaderClass::of(shader, device));
        let class =
            Self { queue, alpha_mode: material.alpha_mode, tier, maps, sharp_texels, shader };
        let shared = Self { maps: Maps::Shared, ..class };
        let class = match (maps, shader) {
            (Maps::All, Some(_)) => Self { maps: Maps::Few, ..class },
            (Maps::All, None) if !class.fits(device) && shared.fits(device) => shared,
            (Maps::All, None) if !class.fits(device) => Self { maps: Maps::FewWide, ..class },
            (Maps::BaseColor, Some(_)) => {
                return (Self { maps: Maps::Core, ..class }, Cow::Borrowed(material));
            }
            _ => return (class, Cow::Borrowed(material)),
        };
        let (mut kept, mut bindings) =
            (material.clone(), ArrayVec::<Sampler, FEW_LAYER_MAPS>::new());
        for (slot, texture) in
            BY_IMPORTANCE.into_iter().filter_map(|slot| Some((slot, material.texture(slot)?)))
        {
            let is_bound = class == shared && bindings.contains(&texture.sampler);
            if !is_bound && bindings.try_push(texture.sampler).is_err() {
                kept.set_texture(slot, None);
            }
        }
        (class, Cow::Owned(kept))
    }

    /// Whether one shader can bind its textures beside those of the forward pass.
    fn fits(self, device: &DeviceInfo) -> bool {
        let pass = Forward::variant(ForwardVariant {
            deformed: false,
            thin: false,
            shading: self.shading(),
        })
        .layout;
        let count = |is: fn(&BindingKind) -> bool| {
            pass.iter().chain(self.layout()).filter(|it| is(it)).count() as u32
        };
        count(|kind| matches!(kind, BindingKind::Texture(_))) <= device.max_shader_textures
            && count(|kind| matches!(kind, BindingKind::Sampler | BindingKind::ComparisonSampler))
                <= device.max_shader_samplers
    }

    /// How the forward pass shades it, on triangles with vertex colours.
    pub(crate) fn shading(self) -> ForwardShading {
        use ForwardShading::*;
        match (self.tier, self.maps, self.alpha_mode) {
            (Tier::Unlit, _, AlphaMode::Opaque) => Unlit,
            (Tier::Unlit, _, AlphaMode::Mask) => UnlitMask,
            (Tier::Unlit, ..) => UnlitBlend,
            (Tier::Core, Maps::BaseColor, AlphaMode::Mask) => PlainMask,
            (Tier::Core, Maps::BaseColor, _) => Plain,
            (Tier::Core, _, AlphaMode::Mask) => CoreMask,
            (Tier::Core, ..) => Core,
            (Tier::Layered, Maps::FewWide, _) => LayeredWide,
            (Tier::Layered, Maps::Shared, _) => LayeredShared,
            (Tier::Layered, Maps::All, _) => LayeredAll,
            (Tier::Layered, ..) => Layered,
            (Tier::Transmissive, Maps::FewWide, _) => GlassWide,
            (Tier::Transmissive, Maps::Shared, _) => GlassShared,
            (Tier::Transmissive, Maps::All, _) => GlassAll,
            (Tier::Transmissive, ..) => Glass,
        }
    }

    /// The layout of the material's group: its factors, and as much as it needs of the rest.
    pub(crate) fn layout(self) -> BindLayout {
        let own = self.own_layout();
        self.shader.map_or(own, |shader| shader.layout(own.len()))
    }

    /// The same without what a user's shader puts in front.
    pub(super) fn own_layout(self) -> BindLayout {
        &MATERIAL_LAYOUT[..1 + self.maps.textures() + self.maps.samplers()]
    }

    /// The slot that each texture binding is for.
    pub(super) fn slots(
        self,
        material: &Material,
    ) -> ArrayVec<Option<TextureSlot>, { Maps::All.textures() }> {
        use TextureSlot::*;
        let glossy = material.shading == Shading::SpecularGlossiness;
        let finish = if glossy { SpecularGlossiness } else { MetallicRoughness };
        let is_bound = |slot: &_| self.maps >= Maps::Shared || material.texture(*slot).is_some();
        let slots = [BaseColor, finish, Normal, Occlusion, Emissive].into_iter();
        let slots = slots.chain(LAYER_SLOTS.into_iter().filter(is_bound));
        let read =
            slots.map(|slot| (self.tier != Tier::Unlit || slot == BaseColor).then_some(slot));
        read.chain(std::iter::repeat(None)).take(self.maps.textures()).collect()
    }
}

/// The different samplers of the layers' textures, for a material of [`Maps::Shared`].
pub(super) fn shared_samplers(material: &Material) -> ArrayVec<Sampler, { LAYER_SLOTS.len() }> {
    let mut samplers = ArrayVec::new();
    for texture in LAYER_SLOTS.into_iter().filter_map(|slot| material.texture(slot)) {
        samplers.extend((!samplers.contains(&texture.sampler)).then_some(texture.sampler));
    }
    samplers
}

fn lit_shader(material: &Material) -> (Tier, Maps) {
    let slots = || material.uv_textures().map(|(slot, _)| slot);
    let layer_maps = slots().filter(|slot| LAYER_SLOTS.contains(slot)).count();
    let maps = match material.uv_sets() {
        _ if layer_maps > FEW_LAYER_MAPS => Maps::All,
        Ok(sets) if sets.len() > 2 => Maps::FewWide,
        _ => Maps::Few,
    };
    let strengths = [
        material.clearcoat,
        material.iridescence,
        material.anisotropy_strength,
        material.diffuse_transmission,
    ];
    let layered = strengths.iter().any(|&strength| strength > 0.0)
        || material.sheen_color.cmpgt(Vec3::ZERO).any();
    if material.transmission > 0.0 {
        (Tier::Transmissive, maps)
    } else if layered || maps.is_wide() || layer_maps > 0 {
        (Tier::Layered, maps)
    } else if slots().any(|slot| slot != TextureSlot::BaseColor) {
        (Tier::Core, Maps::Core)
    } else {
        (Tier::Core, Maps::BaseColor)
    }
}
