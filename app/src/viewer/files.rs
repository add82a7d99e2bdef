//! The model, the environment and the effect on their way from disk to the screen.

use super::document::{Document, Opening};
use super::playlist::Playlist;
use super::settings::Settings;
use super::source::Source;
use super::{ViewerArgs, short_name};
use crate::effect::Effect;
use crate::model::{self, LoadArgs};
use crate::terminal;
use crate::triangles::TriangleLimit;
use crate::{look, output};
use anyhow::{Context, Result};
use fire_backend_vulkan::Renderer;
use fire_core::{Environment, Uploads};
use std::path::PathBuf;
use std::time::Duration;

/// A file that loads, or fails, within this time does so before a window opens.
const HEAD_START: Duration = Duration::from_millis(200);
const STREAMING: Uploads = Uploads::stream(32 << 20);

pub struct Files {
    pub playlist: Playlist,
    opening: Opening,
    loading: LoadArgs,
    triangles: TriangleLimit,
    model: Source<Document>,
    environment: Source<(Environment, Option<PathBuf>)>,
    effect: Source<Effect>,
    /// Whether the environment on its way was asked for, and is not just read again.
    is_environment_dropped: bool,
    /// Read, and shown once the device has all of it.
    uploading: Option<Document>,
    /// Until a model has been shown, a failure leads to the next file, or ends the program.
    has_shown: bool,
    /// Why the last file that was passed over so is not on show.
    skipped: Option<String>,
    /// The scene that was chosen in the panel.
    scene: Option<usize>,
    context: egui::Context,
}

impl Files {
    pub fn open(args: &ViewerArgs, context: &egui::Context) -> Result<Self> {
        let mut files = Self {
            playlist: Playlist::new(&args.files)?,
            opening: Opening { pose: args.pose.clone(), camera: args.camera.clone() },
            loading: args.loading.clone(),
            triangles: args.triangles,
            model: Source::new(None, context),
            environment: Source::new(args.look.environment_file().map(Into::into), context),
            effect: Source::new(args.look.effect_file().map(Into::into), context),
            is_environment_dropped: false,
            uploading: None,
            has_shown: false,
            skipped: None,
            scene: None,
            context: context.clone(),
        };
        files.read_current(files.opening.clone());
        while let Some(result) = files.model.take(HEAD_START) {
            match result {
                Ok(document) => files.uploading = Some(document),
                Err(error) => files.skip(error)?,
            }
        }
        Ok(files)
    }

    /// Opens what was dropped on the window, or chosen in the dialog. Models and folders join the playlist.
    pub fn drop_in(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let mut models = Vec::new();
        for path in paths {
            let is = |wanted| output::has_extension(&path, wanted);
            if is("hdr") || is("exr") {
                self.environment.set_file(Some(path));
                self.is_environment_dropped = true;
                self.read_environment();
            } else if is("wesl") || is("wgsl") {
                self.effect.set_file(Some(path));
                self.read_effect();
            } else {
                models.push(path);
            }
        }
        match self.playlist.add(&models) {
            Ok(()) if models.is_empty() => {}
            Ok(()) => self.read_current(Opening::default()),
            Err(error) => self.model.fail(&error),
        }
    }

    /// Opens another file of the playlist.
    pub fn go_to(&mut self, index: usize) {
        self.playlist.go_to(index);
        self.skipped = None;
        self.read_current(self.opening.clone());
    }

    pub fn reload(&mut self) {
        self.read_model(Opening::default());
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
            let listed = self.playlist.files().iter().position(|it| Some(it) == file.as_ref());
            listed.into_iter().for_each(|index| self.playlist.go_to(index));
        }
        (self.scene, self.uploading) = (Some(scene), None);
        let (opening, triangles) = (Opening::default(), self.triangles);
        self.model.start(move || Document::new(file, &model, Some(scene), &opening, triangles));
    }

    /// Puts an environment that has arrived into `settings`.
    pub fn follow_environment(&mut self, settings: &mut Settings) {
        if self.environment.take_change() {
            self.read_environment();
        }
        match self.environment.take(Duration::ZERO) {
            Some(Ok((environment, file))) => {
                settings.set_environment(environment, file);
                if std::mem::take(&mut self.is_environment_dropped) {
                    settings.choices.built_in = None;
                }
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
            self.read_model(Opening::default());
        }
        match self.advance_model(renderer) {
            Err(error) if self.has_shown => {
                self.model.fail(&error);
                Ok(None)
            }
            Err(error) => self.skip(error).map(|()| None),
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
    pub fn errors(&mut self) -> [&mut Option<String>; 4] {
        [
            &mut self.skipped,
            &mut self.model.error,
            &mut self.environment.error,
            &mut self.effect.error,
        ]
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

    /// Goes on from a first file that failed, unless it is the last.
    fn skip(&mut self, error: anyhow::Error) -> Result<()> {
        let Some(next @ 1..) = self.playlist.after(1) else { return Err(error) };
        terminal::error(&error);
        self.go_to(next);
        self.skipped = Some(terminal::escape(terminal::with_causes(&error)));
        self.context.request_repaint();
        Ok(())
    }

    fn read_current(&mut self, opening: Opening) {
        self.model.set_file(self.playlist.current().cloned());
        self.scene = None;
        self.read_model(opening);
    }

    fn read_model(&mut self, opening: Opening) {
        let (file, loading, scene) = (self.model.file().cloned(), self.loading.clone(), self.scene);
        let (triangles, is_one_of_many) = (self.triangles, self.playlist.files().len() > 1);
        self.uploading = None;
        self.model.start(move || {
            let model = loading.load(file.as_deref())?;
            for warning in crate::warning::summary(model.warnings()) {
                terminal::warn(format_args!("{}: {warning}", model::name(file.as_deref())));
            }
            let open = |opening| Document::new(file.clone(), &model, scene, opening, triangles);
            let plain = Opening::default();
            match open(&opening) {
                // The flags may name a clip or a camera that only some of the files have.
                Err(error) if is_one_of_many => {
                    let name = model::name(file.as_deref());
                    let document = open(&plain).with_context(|| format!("cannot show {name}"))?;
                    terminal::warn(format_args!("{name}: {error}"));
                    Ok(document)
                }
                result => result,
            }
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
