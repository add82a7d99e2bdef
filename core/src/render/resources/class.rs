//! Which of the bounded set of shaders draws a material, and when.

use crate::backend::{BindLayout, BindingKind};
use crate::{AlphaMode, Material, Shading, TextureSlot};
use arrayvec::ArrayVec;
use glam::Vec3;

/// The bindings of the textures of core glTF.
pub(super) const CORE_MAPS: usize = 5;
/// The bindings that [`Maps::Few`] has for the layers' textures.
pub(super) const FEW_LAYER_MAPS: usize = 4;

/// The textures that only a layered shader reads, numbered as in `material.wesl`.
pub(super) const LAYER_SLOTS: [TextureSlot; 14] = {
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

/// The factors, then a texture and a sampler for each map. Every layout is the front of this one.
const BINDINGS: [BindingKind; 1 + 2 * Maps::All.count()] = {
    let mut all = [BindingKind::Sampler; _];
    all[0] = BindingKind::Uniform;
    let mut map = 0;
    while map < Maps::All.count() {
        all[1 + 2 * map] = BindingKind::Texture;
        map += 1;
    }
    all
};

/// When in the camera's passes a material is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stage {
    /// First, in any order.
    Opaque,
    /// Once there is a picture of what lies behind it, furthest first.
    Transmissive,
    /// Last, furthest first.
    Blended,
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
    /// Every slot, through up to eight UV sets instead of two.
    All,
}

impl Maps {
    pub(crate) const fn count(self) -> usize {
        match self {
            Self::BaseColor => 1,
            Self::Core => CORE_MAPS,
            Self::Few => CORE_MAPS + FEW_LAYER_MAPS,
            Self::All => CORE_MAPS + LAYER_SLOTS.len(),
        }
    }
}

/// All that decides a material's pipeline and its place in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct MaterialClass {
    pub(crate) stage: Stage,
    pub(crate) alpha_mode: AlphaMode,
    pub(crate) tier: Tier,
    pub(crate) maps: Maps,
}

impl MaterialClass {
    pub(crate) fn of(material: &Material) -> Self {
        let (tier, maps) = match material.shading {
            Shading::Unlit => (Tier::Unlit, Maps::BaseColor),
            _ => lit_shader(material),
        };
        let stage = match (tier, material.alpha_mode) {
            (Tier::Transmissive, _) => Stage::Transmissive,
            (_, AlphaMode::Blend) => Stage::Blended,
            _ => Stage::Opaque,
        };
        Self { stage, alpha_mode: material.alpha_mode, tier, maps }
    }

    /// The layout of the material's group. In each, the base colour's texture comes first.
    pub(crate) fn layout(self) -> BindLayout {
        let all: BindLayout = &BINDINGS;
        &all[..1 + 2 * self.maps.count()]
    }

    /// The slot that each texture binding is for.
    pub(super) fn slots(
        self,
        material: &Material,
    ) -> ArrayVec<Option<TextureSlot>, { Maps::All.count() }> {
        use TextureSlot::*;
        let glossy = material.shading == Shading::SpecularGlossiness;
        let finish = if glossy { SpecularGlossiness } else { MetallicRoughness };
        let is_bound = |slot: &_| self.maps == Maps::All || material.texture(*slot).is_some();
        let slots = [BaseColor, finish, Normal, Occlusion, Emissive].into_iter();
        let slots = slots.chain(LAYER_SLOTS.into_iter().filter(is_bound));
        slots.map(Some).chain(std::iter::repeat(None)).take(self.maps.count()).collect()
    }
}

fn lit_shader(material: &Material) -> (Tier, Maps) {
    let slots = || material.textures().map(|(slot, _)| slot);
    let layer_maps = slots().filter(|slot| LAYER_SLOTS.contains(slot)).count();
    let wide = layer_maps > FEW_LAYER_MAPS || material.uv_sets().is_ok_and(|sets| sets.len() > 2);
    let strengths = [
        material.clearcoat,
        material.iridescence,
        material.anisotropy_strength,
        material.diffuse_transmission,
    ];
    let layered = strengths.iter().any(|&strength| strength > 0.0)
        || material.sheen_color.cmpgt(Vec3::ZERO).any();
    let maps = if wide { Maps::All } else { Maps::Few };
    if material.transmission > 0.0 {
        (Tier::Transmissive, maps)
    } else if layered || wide || layer_maps > 0 {
        (Tier::Layered, maps)
    } else if slots().any(|slot| slot != TextureSlot::BaseColor) {
        (Tier::Core, Maps::Core)
    } else {
        (Tier::Core, Maps::BaseColor)
    }
}
