//! The look of the picture, which starts as the flags say and is changed in the panel.

use super::axis::Axis;
use super::document::Document;
use super::grid;
use super::widgets::number;
use crate::effect::Effect;
use crate::look::{BuiltIn, LookArgs};
use crate::render::Up;
use anyhow::Result;
use fire_core::glam::{Quat, Vec4};
use fire_core::{Background, Bounds, Camera, Cap, DebugView, Environment, Ground, Section};
use fire_core::{ToneMapping, View};
use std::path::PathBuf;

/// The views in the panel, in order. The first nine are on the number keys.
pub const VIEWS: [(Option<DebugView>, &str); 31] = [
    (None, "Shaded"),
    (Some(DebugView::Normals), "Normals"),
    (Some(DebugView::BaseColor), "Base colour"),
    (Some(DebugView::Roughness), "Roughness"),
    (Some(DebugView::Wireframe), "Wireframe"),
    (Some(DebugView::Metallic), "Metallic"),
    (Some(DebugView::Occlusion), "Occlusion"),
    (Some(DebugView::Emission), "Emission"),
    (Some(DebugView::Uv0), "UV 0"),
    (Some(DebugView::Uv1), "UV 1"),
    (Some(DebugView::VertexColors), "Vertex colours"),
    (Some(DebugView::Alpha), "Alpha"),
    (Some(DebugView::GeometryNormals), "Geometry normals"),
    (Some(DebugView::NormalMap), "Normal map"),
    (Some(DebugView::Tangents), "Tangents"),
    (Some(DebugView::Bitangents), "Bitangents"),
    (Some(DebugView::Specular), "Specular"),
    (Some(DebugView::SpecularColor), "Specular colour"),
    (Some(DebugView::Clearcoat), "Clearcoat"),
    (Some(DebugView::ClearcoatRoughness), "Clearcoat roughness"),
    (Some(DebugView::ClearcoatNormals), "Clearcoat normals"),
    (Some(DebugView::SheenColor), "Sheen colour"),
    (Some(DebugView::SheenRoughness), "Sheen roughness"),
    (Some(DebugView::Transmission), "Transmission"),
    (Some(DebugView::Thickness), "Thickness"),
    (Some(DebugView::DiffuseTransmission), "Diffuse transmission"),
    (Some(DebugView::DiffuseTransmissionColor), "Transmitted colour"),
    (Some(DebugView::Iridescence), "Iridescence"),
    (Some(DebugView::IridescenceThickness), "Iridescence thickness"),
    (Some(DebugView::Anisotropy), "Anisotropy"),
    (Some(DebugView::AnisotropyDirection), "Anisotropy direction"),
];

/// What is behind the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backdrop {
    Color,
    Environment,
    /// The picture is transparent, and the interface puts this under it.
    Checkerboard,
}

pub const BACKDROPS: [(Backdrop, &str); 3] = [
    (Backdrop::Color, "Colour"),
    (Backdrop::Environment, "Environment"),
    (Backdrop::Checkerboard, "Transparent"),
];

/// A blue that shows on dark and on light surfaces, and is not the selection's colour.
const WIRE: Vec4 = Vec4::new(0.01, 0.35, 0.9, 0.9);

pub struct Settings {
    pub choices: Choices,
    pub gizmo: bool,
    /// The last that was loaded, which is kept while a built-in one is chosen.
    pub environment_file: Option<PathBuf>,
    environment: Environment,
    samples: u32,
    pub effect: Option<Effect>,
}

/// Two pictures of a model from one camera are the same if these are.
#[derive(Clone, PartialEq)]
pub struct Choices {
    pub debug_view: Option<DebugView>,
    pub wireframe: bool,
    pub grid: bool,
    pub backdrop: Backdrop,
    /// In sRGB.
    pub color: [u8; 3],
    pub blur: f32,
    pub is_cut: bool,
    pub cut: Cut,
    /// What lights the model, unless the environment from a file does.
    pub built_in: Option<BuiltIn>,
    /// Of the environment, in degrees.
    pub rotation: f32,
    /// Of the environment and its sun.
    pub intensity: f32,
    /// Whether the file's own shine.
    pub lights: bool,
    pub exposure: f32,
    pub auto_exposure: bool,
    pub tone_mapping: ToneMapping,
    pub shadows: bool,
    pub ground: bool,
    pub bloom: bool,
    pub ambient_occlusion: bool,
    /// Counts the environments and effects that have been loaded.
    files_seen: u32,
}

/// A section plane across one axis. It takes away the higher side, unless it is flipped.
#[derive(Clone, Copy, PartialEq)]
pub struct Cut {
    pub axis: Axis,
    /// From 0 to 1 through the model's box.
    pub position: f32,
    pub flipped: bool,
    pub capped: bool,
}

impl Cut {
    fn through(self, bounds: Bounds) -> Section {
        let normal = self.axis.direction() * if self.flipped { -1.0 } else { 1.0 };
        let mut section = Section::new(bounds.min.lerp(bounds.max, self.position), normal);
        section.cap = if self.capped { Cap::OwnColor } else { Cap::None };
        section.hatching = Some(8.0);
        section
    }
}

impl Settings {
    pub fn new(args: &LookArgs, camera: Camera) -> Result<Self> {
        let look = args.load()?;
        let view = look.view(camera, Bounds::of_points([camera.position()]));
        let bytes = |background: &Background| match *background {
            Background::Color(it) => {
                Some(it.to_array().map(egui::ecolor::gamma_u8_from_linear_f32))
            }
            _ => None,
        };
        let color = bytes(&view.background).or_else(|| bytes(&View::new(camera).background));
        Ok(Self {
            choices: Choices {
                debug_view: None,
                wireframe: false,
                grid: false,
                backdrop: match view.background {
                    Background::Environment => Backdrop::Environment,
                    Background::Transparent => Backdrop::Checkerboard,
                    _ => Backdrop::Color,
                },
                color: color.unwrap_or_default(),
                // What the flag asks for looks as it does in `render`.
                blur: if view.background == Background::Environment { 0.0 } else { 0.15 },
                is_cut: false,
                cut: Cut { axis: Axis::Z, position: 0.5, flipped: false, capped: true },
                built_in: args.environment_file().is_none().then(|| args.built_in()),
                rotation: 0.0,
                intensity: 1.0,
                lights: true,
                exposure: view.exposure,
                auto_exposure: view.light_exposure.is_none(),
                tone_mapping: view.tone_mapping,
                shadows: view.shadows.is_some(),
                ground: view.ground.is_some(),
                bloom: view.bloom.is_some(),
                ambient_occlusion: view.ambient_occlusion.is_some(),
                files_seen: 0,
            },
            gizmo: true,
            environment_file: args.environment_file().map(Into::into),
            environment: view.environment,
            samples: view.samples,
            effect: look.effect,
        })
    }

    pub fn set_environment(&mut self, environment: Environment, file: Option<PathBuf>) {
        (self.environment, self.environment_file) = (environment, file);
        self.choices.files_seen += 1;
    }

    pub fn set_effect(&mut self, effect: Effect) {
        self.effect = Some(effect);
        self.choices.files_seen += 1;
    }

    /// Two debug views draw the grid's faint lines solid, where they would outshine the model.
    pub fn grid_brightness(&self) -> f32 {
        match self.choices.debug_view {
            Some(DebugView::Wireframe | DebugView::Alpha) => 0.2,
            _ => 1.0,
        }
    }

    /// The model's box cut open, if that is chosen.
    pub fn sections(&self, bounds: Bounds) -> Vec<Section> {
        let is_cut = self.choices.is_cut && !bounds.is_empty();
        is_cut.then(|| self.choices.cut.through(bounds)).into_iter().collect()
    }

    /// Says what a key may have done to the picture, or why it is empty.
    pub fn caption(&self, document: &Document) -> String {
        let choices = &self.choices;
        let view = VIEWS[1..].iter().find(|it| it.0 == choices.debug_view);
        let grid = document.grid().filter(|_| choices.grid);
        let parts = [
            document.bounds().is_empty().then(|| "The scene has nothing to draw".into()),
            document.camera.map(|node| format!("Through {}", document.node_name(node))),
            view.map(|it| it.1.to_owned()),
            choices.is_cut.then(|| format!("Section across {}", choices.cut.axis.name())),
            (!choices.lights).then(|| "The file's lights are off".into()),
            document.isolated().map(|_| "Isolated".into()),
            grid.map(|grid| format!("Grid of {} m", number(grid.step))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// How `camera` sees the model.
    pub fn view(&self, camera: Camera, up: Up, document: &Document) -> View {
        let (choices, mut view, bounds) = (&self.choices, View::new(camera), document.bounds());
        view.debug_view = choices.debug_view;
        if choices.wireframe {
            // The edges are those of the file, and not of a level of detail.
            (view.wireframe, view.detail_error) = (Some(WIRE), 0.0);
        }
        view.layers |= if choices.grid { grid::LAYER } else { 0 };
        view.sections = self.sections(bounds);
        // A debug view would make the others black, and so is any property that is zero.
        let backdrop = choices.debug_view.map_or(choices.backdrop, |_| Backdrop::Color);
        view.background = match backdrop {
            Backdrop::Color => Background::srgb8(choices.color),
            Backdrop::Environment => Background::Environment,
            Backdrop::Checkerboard => Background::Transparent,
        };
        view.background_blur = choices.blur;
        match choices.built_in {
            Some(built_in) => built_in.light(&mut view),
            None => (view.environment, view.sun) = (self.environment.clone(), None),
        }
        (view.environment_rotation, view.environment_up) =
            (choices.rotation.to_radians(), up.direction());
        view.environment_intensity *= choices.intensity;
        // The sun stands in the studio's key light, so it goes wherever that does.
        if let Some(sun) = &mut view.sun {
            sun.direction =
                up.turn() * Quat::from_rotation_y(view.environment_rotation) * sun.direction;
            sun.intensity *= choices.intensity;
        }
        let gain = if choices.auto_exposure { document.light_exposure } else { 1.0 };
        view.light_exposure = Some(if choices.lights { gain } else { 0.0 });
        (view.exposure, view.tone_mapping) = (choices.exposure, choices.tone_mapping);
        (view.samples, view.time) = (self.samples, document.time());
        view.shadows.take_if(|_| !choices.shadows);
        view.ground = (choices.ground && !bounds.is_empty()).then(|| ground_under(bounds, up));
        view.bloom = choices.bloom.then(Default::default);
        view.ambient_occlusion = choices.ambient_occlusion.then(Default::default);
        view.passes.extend(self.effect.as_ref().map(Effect::pass));
        view
    }
}

fn ground_under(bounds: Bounds, up: Up) -> Ground {
    let up = up.direction();
    let mut ground = Ground::at(bounds.min.dot(up).min(bounds.max.dot(up)));
    ground.up = up;
    ground
}

/// The entry that is `steps` after `current`, round the ends.
pub fn cycled<T: Copy + PartialEq>(all: &[(T, &str)], current: T, steps: i8) -> T {
    let at = all.iter().position(|it| it.0 == current).unwrap_or(0) as isize;
    all[(at + isize::from(steps)).rem_euclid(all.len() as isize) as usize].0
}
