//! The look of the picture, which starts as the flags say and is changed in the panel.

use crate::effect::Effect;
use crate::look::{BuiltIn, LookArgs};
use anyhow::Result;
use fire_core::{Background, Bounds, Camera, DebugView, Environment, Ground, ToneMapping, View};
use std::path::PathBuf;

/// The views in the panel and on the number keys, in order.
pub const VIEWS: [(Option<DebugView>, &str); 5] = [
    (None, "Shaded"),
    (Some(DebugView::Normals), "Normals"),
    (Some(DebugView::BaseColor), "Base colour"),
    (Some(DebugView::Roughness), "Roughness"),
    (Some(DebugView::Wireframe), "Wireframe"),
];

pub struct Settings {
    pub choices: Choices,
    /// What `choices.background` is whenever it is a colour.
    pub color: Background,
    /// The last that was loaded, which is kept while the studio is chosen.
    pub environment_file: Option<PathBuf>,
    environment: Environment,
    /// What `choices.studio` stands for.
    pub built_in: BuiltIn,
    light_exposure: Option<f32>,
    samples: u32,
    pub effect: Option<Effect>,
}

/// Two pictures of a model from one camera are the same if these are.
#[derive(Clone, PartialEq)]
pub struct Choices {
    pub debug_view: Option<DebugView>,
    pub background: Background,
    /// Whether the studio lights the model, and not the environment from a file.
    pub studio: bool,
    /// Of the environment, in degrees.
    pub rotation: f32,
    pub exposure: f32,
    pub tone_mapping: ToneMapping,
    pub shadows: bool,
    pub ground: bool,
    pub bloom: bool,
    pub ambient_occlusion: bool,
    /// Counts the environments and effects that have been loaded.
    files_seen: u32,
}

impl Settings {
    pub fn new(args: &LookArgs, camera: Camera) -> Result<Self> {
        let look = args.load()?;
        let view = look.view(camera, Bounds::of_points([camera.position()]));
        let is_color = matches!(view.background, Background::Color(_));
        Ok(Self {
            choices: Choices {
                debug_view: None,
                background: view.background.clone(),
                studio: args.environment_file().is_none(),
                rotation: 0.0,
                exposure: view.exposure,
                tone_mapping: view.tone_mapping,
                shadows: view.shadows.is_some(),
                ground: view.ground.is_some(),
                bloom: view.bloom.is_some(),
                ambient_occlusion: view.ambient_occlusion.is_some(),
                files_seen: 0,
            },
            color: if is_color { view.background } else { View::new(camera).background },
            environment_file: args.environment_file().map(Into::into),
            environment: view.environment,
            built_in: args.built_in(),
            light_exposure: view.light_exposure,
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

    /// How `camera` sees a model that stays within `bounds`.
    pub fn view(&self, camera: Camera, bounds: Bounds) -> View {
        let (choices, mut view) = (&self.choices, View::new(camera));
        view.debug_view = choices.debug_view;
        view.background = choices.background.clone();
        match choices.studio {
            true => self.built_in.light(&mut view),
            false => (view.environment, view.sun) = (self.environment.clone(), None),
        }
        view.environment_rotation = choices.rotation.to_radians();
        // The sun stands in the studio's key light, so it goes wherever that does.
        if let Some(sun) = &mut view.sun {
            sun.direction = sun.direction.rotate_y(view.environment_rotation);
        }
        (view.exposure, view.light_exposure) = (choices.exposure, self.light_exposure);
        view.tone_mapping = choices.tone_mapping;
        view.samples = self.samples;
        view.shadows.take_if(|_| !choices.shadows);
        let has_floor = choices.ground && bounds.min.y.is_finite();
        view.ground = has_floor.then(|| Ground::at(bounds.min.y));
        view.bloom = choices.bloom.then(Default::default);
        view.ambient_occlusion = choices.ambient_occlusion.then(Default::default);
        view.passes.extend(self.effect.as_ref().map(Effect::pass));
        view
    }
}
