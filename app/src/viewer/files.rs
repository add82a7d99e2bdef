//! The model, the environment and the effect on their way from disk to the screen.

use super::document::Document;
use super::settings::Settings;
use super::source::Source;
use super::{ViewerArgs, short_name};
use crate::effect::Effect;
use crate::model::{self, LoadArgs, PoseArgs};
use crate::terminal;
use crate::triangles::TriangleLimit;
use crate::{look, output};
use anyhow::{Context, Result};
use fire_backend_vulkan::Renderer;
use fire_core::{Environment, Uploads};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A file that loads, or fails, within this time does so before a window opens.
const HEAD_START: Duration = Duration::from_millis(200);
const STREAMING: Uploads = Uploads::stream(32 << 20);

pub struct Files {
    loading: LoadArgs,
    triangles: TriangleLimit,
    model: Source<Document>,
    environment: Source<(Environment, Option<PathBuf>)>,
    effect: Source<Effect>,
    /// Whether the environment on its way was asked for, and is not just read again.
    is_environment_dropped: bool,
    /// Read, and shown once the device has all of it.
    uploading: Option<Document>,
    /// Until a model has been shown, a failure ends the program.
    has_shown: bool,
    /// The scene that was chosen in the panel.
    scene: Option<usize>,
    context: egui::Context,
}

impl Files {
    pub fn open(args: &ViewerArgs, context: &egui::Context) -> Result<Self> {
        let mut files = Self {
            loading: args.model.loading.clone(),
            triangles: args.triangles,
            model: Source::new(args.model.file.clone(), context),
            environment: Source::new(args.look.environment_file().map(Into::into), context),
            effect: Source::new(args.look.effect_file().map(Into::into), context),
            is_environment_dropped: false,
            uploading: None,
            has_shown: false,
            scene: None,
            context: context.clone(),
        };
        files.read_model(args.pose.clone());
        files.uploading = files.model.take(HEAD_START).transpose()?;
        Ok(files)
    }

    /// Opens a file that was dropped on the window.
    pub fn drop_in(&mut self, file: &Path) {
        let is = |wanted| output::has_extension(file, wanted);
        if is("hdr") || is("exr") {
            self.environment.set_file(Some(file.into()));
            self.is_environment_dropped = true;
            self.read_environment();
        } else if is("wesl") || is("wgsl") {
            self.effect.set_file(Some(file.into()));
            self.read_effect();
        } else {
            self.model.set_file(Some(file.into()));
            self.scene = None;
            self.read_model(PoseArgs::default());
        }
    }

    pub fn reload(&mut self) {
        self.read_model(PoseArgs::default());
        self.read_effect();
        if self.environment.file().is_some() {
            self.read_environment();
        }
    }

    /// Shows another scene of the same model.
    pub fn place_scene(&mut self, document: &Document, scene: usize) {
        let (file, model) = (document.file.clone(), document.model().clone());
        if self.model.file() != file.as_ref() {
            self.model.set_file(file.clone());
        }
        (self.scene, self.uploading) = (Some(scene), None);
        let (pose, triangles) = (PoseArgs::default(), self.triangles);
        self.model.start(move || Document::new(file, &model, Some(scene), &pose, triangles));
    }

    /// Puts an environment that has arrived into `settings`.
    pub fn follow_environment(&mut self, settings: &mut Settings) {
        if self.environment.take_change() {
            self.read_environment();
        }
        match self.environment.take(Duration::ZERO) {
            Some(Ok((environment, file))) => {
                settings.set_environment(environment, file);
                settings.choices.studio &= !std::mem::take(&mut self.is_environment_dropped);
                self.environment.error = None;
            }
            Some(Err(error)) => self.environment.fail(&error),
            None => {}
        }
    }

    /// Puts an effect that has compiled into `settings`. One that fails leaves the old one there.
    pub fn follow_effect(&mut self, settings: &mut Settings) {
        if self.effect.take_change() {
            self.read_effect();
        }
        match self.effect.take(Duration::ZERO) {
            Some(Ok(effect)) => {
                self.watch_effect(effect);
                settings.set_effect(effect);
                self.effect.error = None;
            }
            Some(Err(error)) => self.effect.fail(&error),
            None => {}
        }
    }

    /// Follows the files that it imports, too.
    pub fn watch_effect(&mut self, effect: Effect) {
        self.effect.set_parts(&effect.files());
    }

    /// A model that is ready to take the place of the one on show.
    pub fn next_document(&mut self, renderer: &mut Renderer) -> Result<Option<Document>> {
        if self.model.take_change() {
            self.read_model(PoseArgs::default());
        }
        match self.advance_model(renderer) {
            Err(error) if self.has_shown => {
                self.model.fail(&error);
                Ok(None)
            }
            result => result,
        }
    }

    /// How long until a changed file is to be read again.
    pub fn due_in(&self) -> Duration {
        self.model.settles_in().min(self.environment.settles_in()).min(self.effect.settles_in())
    }

    /// The name of what is being loaded.
    pub fn loading(&self) -> Option<String> {
        let model = (self.model.is_busy() || self.uploading.is_some()).then(|| self.model.file());
        let environment = self.environment.is_busy().then(|| self.environment.file());
        let file = model.or(environment).or(self.effect.is_busy().then(|| self.effect.file()))?;
        Some(file.map_or_else(String::new, |file| short_name(file)))
    }

    /// Why the model, the environment and the effect on show are not the ones that were asked for.
    pub fn errors(&mut self) -> [&mut Option<String>; 3] {
        [&mut self.model.error, &mut self.environment.error, &mut self.effect.error]
    }

    fn advance_model(&mut self, renderer: &mut Renderer) -> Result<Option<Document>> {
        let arrived = self.model.take(Duration::ZERO).transpose()?;
        let Some(mut document) = arrived.or(self.uploading.take()) else { return Ok(None) };
        self.model.set_parts(document.model().files());
        // Only this model streams: the one on show must never lose a part, as to a new variant.
        renderer.set_uploads(STREAMING)?;
        let prepared = renderer.prepare(&document.freeze());
        renderer.set_uploads(Uploads::Wait)?;
        let name = || format!("cannot show {}", model::name(document.file.as_deref()));
        if prepared.with_context(name)?.waiting > 0 {
            self.uploading = Some(document);
            self.context.request_repaint();
            return Ok(None);
        }
        (self.has_shown, self.model.error) = (true, None);
        Ok(Some(document))
    }

    fn read_model(&mut self, pose: PoseArgs) {
        let (file, loading, scene) = (self.model.file().cloned(), self.loading.clone(), self.scene);
        let triangles = self.triangles;
        self.uploading = None;
        self.model.start(move || {
            let model = loading.load(file.as_deref())?;
            for warning in crate::warning::summary(model.warnings()) {
                terminal::warn(format_args!("{}: {warning}", model::name(file.as_deref())));
            }
            Document::new(file, &model, scene, &pose, triangles)
        });
    }

    fn read_effect(&mut self) {
        if let Some(file) = self.effect.file().cloned() {
            self.effect.start(move || Effect::load(&file));
        }
    }

    fn read_environment(&mut self) {
        let file = self.environment.file().cloned();
        self.environment.start(move || Ok((look::environment(file.as_deref())?, file)));
    }
}
