//! From a model's name to the frames that are to be drawn of it. Nothing is written here.

use super::cameras::CameraFile;
use super::destination::Destination;
use super::encode::{self, Content, Encoder};
use super::existing::{Existing, Remainder, Tables};
use super::files::Files;
use super::inputs::Input;
use super::job::{Job, Work};
use super::layout::{self, Dataset, Layout};
use super::names::{self, Claims, Rendition};
use super::protection::Protection;
use super::record::{self, Origin, Recipe};
use super::report::{Outcome, Outcomes, Subject};
use super::shots::{Schedule, Shot};
use super::transforms::Listing;
use super::turns::{Turn, Turns};
use super::world::{Up, World};
use super::{RenderArgs, hide, ids};
use crate::gpu::flag_value;
use crate::look::{BuiltIn, LookArgs};
use crate::model::{self, DefaultClip, Posed};
use crate::sources::Sources;
use crate::terminal;
use crate::warning::Warning;
use anyhow::{Result, ensure};
use fire_core::{Bounds, DrawListArena, Extent, ItemKind, Model, Workers};
use serde_json::json;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Planner<'a> {
    args: &'a RenderArgs,
    destination: &'a Destination<'a>,
    protection: Protection,
    cameras: Option<CameraFile>,
    /// For the records of sequences.
    look: Origin,
    /// The names that depend on what is in a model.
    claims: Claims,
}

/// What the drawing thread needs. It goes as soon as the last frame is read back.
pub struct Drawing {
    pub posed: Posed,
    pub bounds: Bounds,
    pub tasks: Vec<Task>,
    pub turn: Turn,
}

/// One size and variant.
pub struct Task {
    pub job: Arc<Job>,
    pub variant: Option<usize>,
    /// One for all frames.
    pub light_exposure: f32,
    /// The numbers of the frames to draw.
    pub frames: Vec<usize>,
}

/// What all sizes and variants of a model share.
struct Setting<'a> {
    model: &'a Model,
    world: World,
    schedule: Schedule<'a>,
    clip: Option<(usize, f32)>,
    id_table: Option<Vec<u8>>,
    /// The model and what was chosen of it, for the records.
    origin: Origin,
    /// Finding them reads the model's file again, which only a file in the way makes necessary.
    sources: OnceCell<Sources>,
}

enum Plan {
    /// These files are finished.
    Skip(Vec<PathBuf>),
    Draw(Box<Work>, Vec<usize>),
}

impl<'a> Planner<'a> {
    pub fn new(
        args: &'a RenderArgs,
        destination: &'a Destination<'a>,
        protection: Protection,
        cameras: Option<CameraFile>,
        (flags, effect): (&LookArgs, &[PathBuf]),
    ) -> Result<Self> {
        let mut look = flags.by_flag();
        let file = flags.environment_file().filter(|_| args.sequence.is_wanted());
        let environment = match flags.built_in() {
            BuiltIn::Studio => file.map(record::file_digest).transpose()?,
            other => Some(other.name().into()),
        };
        look.insert("--environment".into(), json!(environment));
        // Only if there is one, so that a sequence without stays what earlier releases recorded.
        if !effect.is_empty() {
            let digests = effect.iter().map(|file| record::file_digest(file));
            look.insert("--effect".into(), json!(digests.collect::<Result<Vec<_>>>()?));
        }
        if args.supersample > 1 {
            look.insert("--supersample".into(), json!(args.supersample));
        }
        Ok(Self { args, destination, protection, cameras, look, claims: Claims::default() })
    }

    /// Fails if `--name` gives two pictures one name, before any is drawn.
    pub fn check_names(&self, inputs: &[Input]) -> Result<()> {
        let (claims, variant) = (Claims::default(), self.variant_label());
        for model in inputs.iter().map(Input::path).filter(|_| self.args.output.name.is_some()) {
            for size in self.args.sizes() {
                // A model that has no name fails by itself.
                if let Ok(files) = self.files(model, size, &variant) {
                    claims.claim(&files.all(1), &self.owner(model, size)?)?;
                }
            }
        }
        Ok(())
    }

    /// There is nothing to draw if every size and variant is finished.
    pub fn plan(
        &self,
        subject: &mut Subject,
        turns: &Arc<Turns>,
    ) -> Result<(Arc<Outcomes>, Option<Drawing>)> {
        let (args, file) = (self.args, subject.file.clone());
        let named = |size| self.files(file.as_deref(), size, &self.variant_label());
        let named = args.sizes().into_iter().map(named).collect::<Result<Vec<_>>>()?;
        // Without the model, if `frames` finds each size finished.
        let skipped = |subject: &Subject, frames: &dyn Fn(Existing<'_>) -> Option<usize>| {
            let skip = |files: &Files| {
                Some(Some(Outcome::Skipped(files.all(frames(Existing::read(files))?))))
            };
            let may_skip = args.output.skip_existing && !args.all_variants;
            let each = may_skip.then(|| named.iter().map(skip).collect::<Option<_>>())??;
            Some((Outcomes::new(subject.clone(), each), None))
        };
        if let Some(done) = skipped(subject, &|it| it.has_whole_still().then_some(1)) {
            return Ok(done);
        }
        let (turn, model) = match turns.load(&args.loading, file.as_deref()) {
            Ok(loaded) => loaded,
            // A dataset from before there were records outlives its model.
            Err(error) => return skipped(subject, &|it| it.unrecorded_frames(args)).ok_or(error),
        };
        subject.warnings = Warning::all_of(&model);
        let chosen = chosen(&model, ItemKind::Variant, "variant", &args.variant)?;
        let variants = match args.all_variants {
            true => names::variants(&model),
            false => vec![(chosen, self.variant_label())],
        };
        let (mut posed, mut setting) = self.place(subject, &model, &named[0])?;

        let (mut each, mut works) = (Vec::new(), Vec::new());
        // The shared workers are busy with the model before this one.
        let mut arena = DrawListArena::with_workers(Workers::new(1));
        for (variant, label) in variants {
            setting.origin.insert("--variant".into(), json!(variant));
            if variant.is_some() {
                posed.content.select_variant(&posed.instance, variant)?;
            }
            let mut exposure = None;
            for size in args.sizes() {
                let files = self.files(file.as_deref(), size, &label)?;
                if args.all_variants {
                    let owner =
                        format!("variant {label} of {}", self.owner(file.as_deref(), size)?);
                    self.claims.claim(&files.all(1), &owner)?;
                }
                match self.rendition(subject, &setting, files, size)? {
                    Plan::Skip(outputs) => each.push(Some(Outcome::Skipped(outputs))),
                    Plan::Draw(work, frames) => {
                        let exposure =
                            *exposure.get_or_insert_with(|| posed.light_exposure(&mut arena));
                        works.push((each.len(), *work, variant, exposure, frames));
                        each.push(None);
                    }
                }
            }
        }
        let (outcomes, bounds) = (Outcomes::new(subject.clone(), each), setting.schedule.bounds);
        let tasks = works.into_iter().map(|(index, work, variant, light_exposure, frames)| {
            let job = Arc::new(Job::new(work, (outcomes.clone(), index)));
            Task { job, variant, light_exposure, frames }
        });
        let tasks: Vec<_> = tasks.collect();
        Ok((outcomes, (!tasks.is_empty()).then_some(Drawing { posed, bounds, tasks, turn })))
    }

    fn place<'m>(
        &'m self,
        subject: &mut Subject,
        model: &'m Model,
        files: &Files,
    ) -> Result<(Posed, Setting<'m>)> {
        let (args, cameras) = (self.args, self.cameras.as_ref());
        let scene = chosen(model, ItemKind::Scene, "scene", &args.scene)?;
        let scene = scene.unwrap_or(model.default_scene());
        let is_timed =
            cameras.is_some_and(|file| file.cameras.iter().any(|it| it.moment.is_some()));
        let plays = is_timed || args.sequence.fps.is_some();
        let default = if plays { DefaultClip::First } else { DefaultClip::None };
        let recorded = cameras.and_then(|file| file.animation);
        let recorded = recorded.filter(|&clip| clip < model.labels(ItemKind::Clip).len());
        let mut pose = args.pose.clone();
        pose.animation = pose.animation.or(recorded.map(|clip| clip.to_string()));
        let mut posed = Posed::of_scene(model, scene, &pose, default)?;
        let clip = pose.clip(model, default)?;
        let mut origin =
            Origin::from([("--scene".into(), json!(scene)), ("--animation".into(), json!(clip))]);

        let id_table = files.id_table().map(|_| ids::assign(&mut posed)).transpose()?;
        let mut hidden = Vec::new();
        for pattern in &args.hide {
            let (nodes, message) = (
                hide::hide(&mut posed, pattern)?,
                format!("no node is named {pattern:?} for --hide"),
            );
            if nodes.is_empty() {
                // A batch's models need not all have it.
                ensure!(self.destination.is_batch(), message);
                subject.warn("no_such_node", &message);
            }
            hidden.extend(nodes);
        }
        if !hidden.is_empty() {
            hidden.sort_unstable();
            hidden.dedup();
            origin.insert("--hide".into(), json!(hidden));
        }
        let up = args.camera.up.or(cameras.and_then(|file| file.up)).unwrap_or_default();
        if up != Up::Y {
            origin.insert("--up".into(), json!(flag_value(&up)));
        }
        let world = World::upright(&mut posed, up)?;

        if args.sequence.fps.is_some() && !posed.is_moving() {
            subject.warn("no_motion", "--fps does nothing, since no clip moves the model");
        }
        let schedule = Schedule::new(&mut posed, args, cameras)?;
        if schedule.bounds.is_empty() {
            subject.warn("empty_scene", "the scene has nothing to draw");
        }
        if args.sequence.is_wanted() {
            let digest = record::model_digest(subject.file.as_deref(), model)?;
            origin.insert("model".into(), json!(digest));
        }
        let clip = clip.filter(|_| posed.is_moving()).map(|clip| (clip, posed.duration()));
        let sources = OnceCell::new();
        Ok((posed, Setting { model, world, schedule, clip, id_table, origin, sources }))
    }

    /// What is left of one size and variant.
    fn rendition(
        &self,
        subject: &mut Subject,
        setting: &Setting<'_>,
        mut files: Files,
        size: Option<Extent>,
    ) -> Result<Plan> {
        let (args, skips) = (self.args, self.args.output.skip_existing);
        let Setting { mut world, clip, schedule: Schedule { bounds, .. }, .. } = *setting;
        let shots = setting.schedule.shots(size, &world)?;
        files.split_as(&shots);
        let (existing, outputs) = (Existing::read(&files), files.all(shots.len()));
        if skips && existing.has_whole_still() {
            return Ok(Plan::Skip(outputs));
        }
        let blind = shots.iter().filter(|shot| !bounds.is_empty() && shot.misses(bounds)).count();
        if self.cameras.is_some() && 2 * blind > shots.len() {
            let message = format!(
                "{blind} of the {} --cameras look past the model; their poses must be in its coordinates",
                shots.len()
            );
            subject.warn("out_of_view", &message);
        }
        if args.layout.layout == Layout::Nerf {
            world = layout::normalized(world, &shots, bounds);
        }
        let encoder = &self.encoder(&files, &shots, bounds, world)?;
        let listing =
            Listing { files: &files, shots: &shots, world: &world, encoder, bounds, clip };
        for (kind, message) in layout::warnings(args.layout.layout, &listing) {
            subject.warn(kind, &message);
        }
        let (model, look, is_batched) = (setting.origin.clone(), &self.look, args.batched);
        let recipe = Recipe { model, shots: &shots, look, encoder, is_batched };
        let dataset = |(_, folder)| {
            let pictures = recipe.record(files.picture().content, &outputs[0]);
            Dataset::new(&args.layout, folder, &listing, &json!(pictures))
        };
        let cameras = |path| listing.of(path, 0..shots.len())?.text();
        let tables = Tables {
            transforms: files.transforms.as_deref().map(cameras).transpose()?,
            id_table: setting.id_table.clone(),
            dataset: files.layout().map(dataset).transpose()?,
        };

        let left = match files.is_sequence() {
            true => existing.remainder(&recipe, &tables, args.camera.leeway(), skips)?,
            false => Some(Remainder { frames: vec![0], ..Remainder::default() }),
        };
        let Some(Remainder { frames, clearing, reason }) = left else {
            return Ok(Plan::Skip(outputs));
        };
        let manifest = tables.dataset.as_ref().map(Dataset::manifest);
        let touched = outputs.iter().chain(&clearing.outdated).chain(clearing.records());
        for path in touched.chain(&manifest).filter(|path| path.is_file()) {
            let own = || Sources::of_model(subject.file.as_deref(), setting.model);
            setting.sources.get_or_init(own).check_spared(path)?;
            self.protection.check_spared(path)?;
        }
        existing.check_replaceable(&tables)?;
        tables.dataset.iter().try_for_each(Dataset::check_replaceable)?;
        if let Some(reason) = reason {
            let message = format!("the frames that are there are drawn anew, since {reason}");
            subject.warn("redrawn", &message);
        }
        Ok(Plan::Draw(Box::new(Work { files, shots, encoder: *encoder, tables, clearing }), frames))
    }

    fn encoder(
        &self,
        files: &Files,
        shots: &[Shot],
        bounds: Bounds,
        world: World,
    ) -> Result<Encoder> {
        let args = &self.args.output;
        let wanted = args.depth_unit.or(self
            .args
            .layout
            .layout
            .has_millimetres()
            .then_some(encode::MILLIMETRE));
        let depth_unit = match files.has(|content| content == Content::DepthPng) {
            true => encode::png_depth_unit(wanted, shots, bounds, &world)?,
            false => wanted.unwrap_or(1.0),
        };
        let (quality, is_lossy, normal_space) = (args.quality, args.lossy, args.normal_space);
        Ok(Encoder { quality, is_lossy, world, depth_unit, normal_space })
    }

    fn files(&self, model: Option<&Path>, size: Option<Extent>, variant: &str) -> Result<Files> {
        let listed = self.cameras.as_ref().map(|file| file.cameras[0].lens.extent);
        let extent = size.or(listed).unwrap_or(self.args.extent());
        self.destination.files(model, Rendition { extent, variant })
    }

    fn variant_label(&self) -> String {
        self.args.variant.as_deref().map_or(names::NO_VARIANT.into(), names::label)
    }

    /// What messages call a model in one size. It is the same for a model that is listed twice.
    fn owner(&self, model: Option<&Path>, size: Option<Extent>) -> Result<String> {
        let size = size.map(|size| format!(" at {}x{}", size.width, size.height));
        let name = self.destination.name(model)?;
        let name =
            if self.destination.is_batch() { terminal::path(&name) } else { model::name(model) };
        Ok(name + &size.unwrap_or_default())
    }
}

fn chosen(
    model: &Model,
    kind: ItemKind,
    flag: &str,
    wanted: &Option<String>,
) -> Result<Option<usize>> {
    wanted.as_deref().map(|wanted| model::choose(model, kind, flag, wanted)).transpose()
}
