use super::extend::Pass;
use super::{AmbientOcclusion, Bloom, Ground, InputError, Overlay, Shadows, Sun, Viewport};
use crate::backend::Format;
use crate::{
    Appearance, Camera, Cap, DrawList, Environment, Extent, Hit, Outputs, PickOptions, Projection,
    Section,
};
use glam::{Quat, Vec2, Vec3, Vec4};

/// What shows where nothing is drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// This linear colour comes out, whatever the exposure and tone mapping.
    Color(Vec3),
    /// The view's environment, exposed and tone-mapped as the scene is.
    Environment,
    /// Nothing: an offscreen picture gets straight alpha, and a window shows black.
    Transparent,
}

impl Background {
    /// The background that comes out as these sRGB bytes.
    pub fn srgb8(color: [u8; 3]) -> Self {
        let linear = |byte: u8| match f32::from(byte) / 255.0 {
            low if low <= 0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        };
        Self::Color(Vec3::from(color.map(linear)))
    }

    /// Black, unless it is a colour.
    pub(super) fn color(&self) -> Vec3 {
        match self {
            Self::Color(color) => color.clamp(Vec3::ZERO, Vec3::ONE),
            Self::Environment | Self::Transparent => Vec3::ZERO,
        }
    }

    /// What an output of this format is cleared to.
    pub(super) fn stored_as(&self, format: Format) -> Vec3 {
        self.color().map(|linear| match linear {
            _ if format.is_srgb() => linear,
            ..=0.003_130_8 => 12.92 * linear,
            _ => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
        })
    }
}

/// How light, which has no upper limit, becomes the colours of a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ToneMapping {
    /// PBR Neutral for all that is lit, and no curve for unlit materials, which come out exactly.
    #[default]
    Auto,
    /// Khronos PBR Neutral: base colours come out true, and only highlights are compressed.
    /// As in Khronos's renderer, it follows MSAA's average, so very bright edges are jagged.
    Neutral,
    /// AgX: soft contrast, and bright colours that fade to white.
    Agx,
    /// A fit of the ACES film look: strong contrast.
    Aces,
    /// Light above 1 is cut off.
    None,
}

/// What to show of each surface, in place of its shading. No light, effect or tone mapping applies,
/// and a background that is not a colour is black.
///
/// Colours come out in sRGB. A number from 0 to 1, or a direction's from -1 to 1, is the bytes 0 to 255.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugView {
    /// The world-space normal after normal mapping, with -1 to 1 as the bytes 0 to 255.
    Normals,
    /// The base colour: its factor, its texture and the vertex colours.
    BaseColor,
    /// The roughness, with 0 to 1 as the bytes 0 to 255.
    Roughness,
    /// The edges of the triangles that are seen, on grey. Alpha is ignored.
    Wireframe,
    /// The world-space normal before normal mapping.
    GeometryNormals,
    /// The normal in tangent space, as the normal map and its scale give it.
    NormalMap,
    /// The world-space tangent: the mesh's, or else the one that its UVs give.
    Tangents,
    /// The world-space bitangent, which is reversed where UVs are mirrored.
    Bitangents,
    /// The mesh's first UV set in red and green, wrapped to 0 to 1. Black if it has none.
    Uv0,
    /// The same of its second UV set.
    Uv1,
    /// The alpha before masking, on surfaces that are all drawn solid. 1 for an opaque material.
    Alpha,
    /// How metallic the surface is.
    Metallic,
    /// The material's own ambient occlusion.
    Occlusion,
    /// The light that the material gives off, cut off at 1.
    Emission,
    /// The strength of a dielectric's reflection.
    Specular,
    /// The colour of a dielectric's reflection head-on, where glTF's default of 4% is white.
    SpecularColor,
    /// The clearcoat's strength.
    Clearcoat,
    /// The clearcoat's roughness.
    ClearcoatRoughness,
    /// The clearcoat's world-space normal.
    ClearcoatNormals,
    /// The sheen's colour.
    SheenColor,
    /// The sheen's roughness.
    SheenRoughness,
    /// How much light passes through.
    Transmission,
    /// The volume's thickness, as a share of its factor.
    Thickness,
    /// How much light scatters through.
    DiffuseTransmission,
    /// The colour of that light.
    DiffuseTransmissionColor,
    /// The thin film's strength.
    Iridescence,
    /// The thin film's thickness, where 1 is 1,200 nm.
    IridescenceThickness,
    /// The anisotropy's strength.
    Anisotropy,
    /// The anisotropy's direction in tangent space, in red and green.
    AnisotropyDirection,
    /// The mesh's vertex colours and the node's tint, without the material. White if it has neither.
    VertexColors,
}

/// How one frame looks at a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// The viewpoint.
    pub camera: Camera,
    /// A bit for each layer whose nodes and lights it shows. The default is
    /// [`Appearance::DEFAULT_LAYERS`].
    pub layers: u32,
    /// Planes that cut the scene open, up to [`Section::MAX_COUNT`]. Each takes its side away.
    pub sections: Vec<Section>,
    /// How wide an [`Appearance::outline`] is, up to 32 pixels. The default is 2.
    pub outline_width: f32,
    /// What an offscreen frame keeps for its [`Picture`](super::Picture), besides the colours.
    pub outputs: Outputs,
    /// Shows one property of the surfaces instead of shading them.
    pub debug_view: Option<DebugView>,
    /// Draws the edges of the triangles that are seen over the picture, in this linear colour and
    /// opacity. The materials' alpha is ignored.
    pub wireframe: Option<Vec4>,
    /// Up to 64 other views, each drawn over those before it, and under this view's overlay.
    pub viewports: Vec<Viewport>,
    /// 2D triangles that are drawn last, over everything.
    pub overlay: Overlay,
    /// What shows where nothing is drawn.
    pub background: Background,
    /// Blurs a [`Background::Environment`] as a surface of this roughness would, from 0 to 1.
    pub background_blur: f32,
    /// The light from all around, to which the scene's own lights add.
    pub environment: Environment,
    /// Multiplies the environment's light.
    pub environment_intensity: f32,
    /// Turns the environment about its own zenith, in radians, counter-clockwise as seen from there.
    pub environment_rotation: f32,
    /// Where the environment's zenith lies, which is +y by default. The sun does not turn with it.
    pub environment_up: Vec3,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// Multiplies the scene's own lights, and nothing else. `None` leaves it to the renderer: each
    /// frame takes [`DrawList::light_exposure`] if `exposure` is 1, and 1 if you have chosen another.
    /// Set it once where lights or what they shine on are animated, so that it stays put.
    pub light_exposure: Option<f32>,
    /// How light becomes colours.
    pub tone_mapping: ToneMapping,
    /// Samples per pixel: a power of two up to 64. A device that lacks the count uses the next
    /// lower one that it has.
    pub samples: u32,
    /// How far a level of detail may stray from its mesh, in pixels, or in texels of a shadow map.
    /// 0 draws every mesh in full. The default is 0.5.
    pub detail_error: f32,
    /// How many of the nearest blended and glass surfaces at each sample are drawn in their exact
    /// order, from 1 to 32. Those behind them are merged. The default is 8.
    pub transparent_layers: u32,
    /// A light besides the scene's own. The default suits the studio: drop it with that.
    pub sun: Option<Sun>,
    /// `None` turns off all shadows, the ground's included.
    pub shadows: Option<Shadows>,
    /// A floor that shows only the shadow.
    pub ground: Option<Ground>,
    /// A glow around what is brighter than white.
    pub bloom: Option<Bloom>,
    /// Shade in creases and corners.
    pub ambient_occlusion: Option<AmbientOcclusion>,
    /// Your own effects, draws and simulations. A debug view runs none.
    pub passes: Vec<Pass>,
    /// What your shaders get from `time()`, in seconds. fire reads no clock, so it is 0 until you set it.
    pub time: f32,
}

impl View {
    /// The default look: the studio and a sun with shadows, a linear HDR target, 4x MSAA and
    /// [`ToneMapping::Auto`], on slate grey.
    pub fn new(camera: Camera) -> Self {
        Self {
            background: Background::srgb8([0x20, 0x24, 0x2c]),
            tone_mapping: ToneMapping::Auto,
            samples: 4,
            light_exposure: None,
            sun: Some(Sun::STUDIO),
            shadows: Some(Shadows::default()),
            ..Self::direct(camera)
        }
    }

    /// The cheapest look: one pass straight into the target, on black, with no MSAA and no tone
    /// mapping. Lit materials are lit by the studio. Glass brings back the HDR target that it needs.
    pub fn direct(camera: Camera) -> Self {
        Self {
            camera,
            layers: Appearance::DEFAULT_LAYERS,
            sections: Vec::new(),
            outline_width: 2.0,
            outputs: Outputs::default(),
            debug_view: None,
            wireframe: None,
            viewports: Vec::new(),
            overlay: Overlay::new(),
            background: Background::Color(Vec3::ZERO),
            background_blur: 0.0,
            environment: Environment::studio(),
            environment_intensity: 1.0,
            environment_rotation: 0.0,
            environment_up: Vec3::Y,
            exposure: 1.0,
            light_exposure: Some(1.0),
            tone_mapping: ToneMapping::None,
            samples: 1,
            detail_error: 0.5,
            transparent_layers: 8,
            sun: None,
            shadows: None,
            ground: None,
            bloom: None,
            ambient_occlusion: None,
            passes: Vec::new(),
            time: 0.0,
        }
    }

    /// A view that shows only these viewports, on black, as for a split screen.
    pub fn split(viewports: impl IntoIterator<Item = Viewport>) -> Self {
        let camera = Camera::new(Vec3::ZERO, Quat::IDENTITY, Projection::perspective(1.0, 1.0));
        let viewports = viewports.into_iter().collect();
        Self { layers: 0, viewports, ..Self::direct(camera.expect("its numbers are valid")) }
    }

    /// What this view shows at `pixel` of a picture of `extent`: [`DrawList::pick`] through its
    /// camera, on its layers, and with its sections and their caps.
    pub fn pick(&self, draws: &DrawList<'_>, extent: Extent, pixel: Vec2) -> Option<Hit> {
        draws.pick_with(&self.camera, extent, pixel, &self.pick_options())
    }

    /// Options for a pick with this view's layers and sections.
    pub fn pick_options(&self) -> PickOptions<'_> {
        PickOptions::new().layers(self.layers).sections(&self.sections)
    }

    /// Whether anything reads or changes the scene's light before it is tone-mapped.
    pub(super) fn works_on_light(&self) -> bool {
        self.outputs.linear_color || self.bloom.is_some() || !self.passes.is_empty()
    }

    /// Whether the view itself needs nothing between the scene and the target.
    pub(super) fn is_direct(&self) -> bool {
        !self.works_on_light()
            && self.tone_mapping == ToneMapping::None
            && self.samples == 1
            && self.ground.is_none()
            && matches!(self.background, Background::Color(_))
    }

    /// The error that the camera's levels of detail may have. Caps are found by counting the faces
    /// of closed meshes, and a level need not be closed.
    pub(super) fn camera_detail_error(&self) -> f32 {
        if self.sections.iter().any(|it| it.cap != Cap::None) { 0.0 } else { self.detail_error }
    }

    /// What the scene's own lights are multiplied by, before `exposure`.
    pub(super) fn light_gain(&self, draws: &DrawList<'_>) -> f32 {
        let chosen =
            || if self.exposure == 1.0 { draws.light_exposure_on(self.layers) } else { 1.0 };
        self.light_exposure.unwrap_or_else(chosen)
    }

    /// Turns the environment's radiance into exposed light.
    pub(super) fn environment_gain(&self) -> f32 {
        self.environment_intensity * self.exposure
    }

    /// From world space to the environment's own, if that is turned by `more` besides.
    pub(super) fn environment_turn(&self, more: f32) -> Quat {
        Quat::from_rotation_y(-self.environment_rotation - more)
            * Quat::from_rotation_arc(self.environment_up.normalize(), Vec3::Y)
    }

    /// For an orthographic camera, the direction towards it and then 1. Otherwise zero.
    pub(super) fn parallel_view(&self) -> Vec4 {
        match self.camera.projection() {
            Projection::Perspective { .. } | Projection::Pinhole { .. } => Vec4::ZERO,
            Projection::Orthographic { .. } => (self.camera.rotation() * Vec3::Z).extend(1.0),
        }
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        self.sun.iter().try_for_each(Sun::validate)?;
        self.shadows.iter().try_for_each(Shadows::validate)?;
        self.ground.iter().try_for_each(Ground::validate)?;
        self.bloom.iter().try_for_each(Bloom::validate)?;
        self.ambient_occlusion.iter().try_for_each(AmbientOcclusion::validate)?;
        self.viewports.iter().try_for_each(Viewport::validate)?;
        self.overlay.validate()?;
        let is_factor = |value: f32| value.is_finite() && value >= 0.0;
        let checks = [
            ("background", !matches!(self.background, Background::Color(c) if !c.is_finite())),
            ("background_blur", (0.0..=1.0).contains(&self.background_blur)),
            ("wireframe", self.wireframe.is_none_or(Vec4::is_finite)),
            ("environment_intensity", is_factor(self.environment_intensity)),
            ("environment_rotation", self.environment_rotation.is_finite()),
            ("environment_up", self.environment_up.try_normalize().is_some()),
            ("exposure", is_factor(self.exposure)),
            ("light_exposure", self.light_exposure.is_none_or(is_factor)),
            ("sections", self.sections.len() <= Section::MAX_COUNT),
            ("sections", self.sections.iter().all(Section::is_valid)),
            ("viewports", self.viewports.len() <= 64),
            ("outline_width", (0.0..=32.0).contains(&self.outline_width)),
            ("loop budget of a pass", self.passes.iter().all(Pass::is_valid)),
            ("detail_error", is_factor(self.detail_error)),
            ("time", self.time.is_finite()),
            ("samples", self.samples.is_power_of_two() && self.samples <= 64),
            ("transparent_layers", (1..=32).contains(&self.transparent_layers)),
        ];
        InputError::check_view(checks)
    }
}
