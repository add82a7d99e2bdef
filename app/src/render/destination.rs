//! Which files a model's pictures go to.
//!
//! In a folder, the names follow from the model's own path and never from the other inputs, so
//! they are the same however a list is split.

use super::encode::{Content, PictureFormat};
use super::{RenderArgs, inputs};
use crate::output::{self, has_extension};
use anyhow::{Context, Result, bail, ensure};
use clap::{Args, value_parser};
use std::ffi::OsStr;
use std::path::{self, Component, Path, PathBuf};

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// A .png, .jpg, .webp or .exr picture, or a folder for the pictures of any number of models
    #[arg(short, long, value_name = "OUT.png|DIR")]
    output: PathBuf,
    /// The format of the pictures in a folder [default: png]
    #[arg(long, ignore_case = true)]
    format: Option<PictureFormat>,
    /// The quality of JPEG pictures, from 1 to 100
    #[arg(long, value_name = "N", default_value_t = 90, value_parser = value_parser!(u8).range(1..=100))]
    pub quality: u8,
    /// Also write the depth along the camera's axis, in metres [default: beside the picture]
    #[arg(long, value_name = "OUT.exr")]
    depth: Option<Option<PathBuf>>,
    /// Also write world-space normals, in 16 bits [default: beside the picture]
    #[arg(long, value_name = "OUT.png")]
    normals: Option<Option<PathBuf>>,
    /// Also write each node's id in 16 bits, and their names to OUT.json [default: beside the picture]
    #[arg(long, value_name = "OUT.png")]
    ids: Option<Option<PathBuf>>,
    /// Name the pictures in a folder by each model's path from DIR [default: the working directory]
    #[arg(long, value_name = "DIR")]
    base: Option<PathBuf>,
    /// Leave out each model and frame whose files are all there
    #[arg(long)]
    pub skip_existing: bool,
}

/// What the flags ask for.
pub struct Destination<'a> {
    args: &'a OutputArgs,
    is_folder: bool,
    is_sequence: bool,
    /// Each image of a frame with its path, or in a folder with the ending of its name. The
    /// picture is last, so that whoever waits for it finds the others too.
    images: Vec<(Content, PathBuf)>,
}

impl<'a> Destination<'a> {
    /// Any error is one of usage.
    pub fn new(render: &'a RenderArgs) -> Result<Self> {
        let (args, out) = (&render.output, &render.output.output);
        let is_one_model =
            render.inputs.len() < 2 && !render.inputs.iter().any(|it| inputs::is_plural(it));
        let is_named_folder = out.is_dir() || out.to_string_lossy().ends_with(path::is_separator);
        let named_format = PictureFormat::of(out).filter(|_| !is_named_folder);
        let is_folder = named_format.is_none();
        if is_folder {
            ensure!(
                is_named_folder || !is_one_model || out.extension().is_none(),
                "'--output' must end in .png, .jpg, .webp or .exr, or for a folder in /"
            );
        } else {
            ensure!(
                is_one_model,
                "for a folder, a list or several files, '--output' must be a folder"
            );
            ensure!(args.base.is_none(), "'--base' needs '--output' to be a folder");
            ensure!(
                args.format.is_none_or(|format| Some(format) == named_format),
                "'--format' disagrees with the extension of '--output'"
            );
        }
        let format = named_format.or(args.format).unwrap_or(PictureFormat::Png);
        ensure!(
            format != PictureFormat::Jpg || !render.look.is_transparent(),
            "JPEG has no alpha for '--background transparent'; write PNG, WebP or EXR"
        );

        let mut images = Vec::new();
        for (content, flag, extension, given) in [
            (Content::Depth, "depth", "exr", &args.depth),
            (Content::Normals, "normals", "png", &args.normals),
            (Content::Ids, "ids", "png", &args.ids),
        ] {
            let usual = format!("{flag}.{extension}");
            let name = match given {
                None => continue,
                Some(None) if is_folder => usual.into(),
                Some(None) => out.with_extension(usual),
                Some(Some(name)) if !has_extension(name, extension) => bail!(
                    "'--{flag}' takes a name that ends in .{extension}, or none, but got {name:?}"
                ),
                Some(Some(name)) if is_folder && name.components().count() > 1 => bail!(
                    "with '--output DIR', '--{flag}' takes the ending of each file's name, such \
                     as {usual}, or nothing"
                ),
                Some(Some(name)) => name.clone(),
            };
            images.push((content, name));
        }
        let picture = if is_folder { format.extension().into() } else { out.clone() };
        images.push((Content::Picture(format), picture));

        let this = Self { args, is_folder, is_sequence: render.sequence.is_wanted(), images };
        let sample = this.files_at(Path::new("NAME"));
        let mut paths = sample.all(1).iter().map(|it| absolute(it)).collect::<Result<Vec<_>>>()?;
        paths.sort();
        match paths.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => {
                bail!("two outputs would both be {:?}", pair[0].file_name().unwrap_or_default())
            }
            None => Ok(this),
        }
    }

    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    /// Fails if nothing could be written, so that no work is done for nothing.
    pub fn prepare(&self) -> Result<()> {
        if !self.is_folder {
            return self.images.iter().try_for_each(|(_, path)| output::check_folder(path));
        }
        if let Some(base) = &self.args.base {
            ensure!(base.is_dir(), "there is no folder {} for --base", base.display());
        }
        create_folder(&self.args.output)
    }

    pub fn files(&self, model: Option<&Path>) -> Result<Files> {
        let name = match model.filter(|_| self.is_folder) {
            Some(model) => name_from(self.args.base.as_deref().unwrap_or(Path::new(".")), model)?,
            None => PathBuf::new(),
        };
        Ok(self.files_at(&name))
    }

    fn files_at(&self, name: &Path) -> Files {
        let out = &self.args.output;
        if !self.is_folder {
            let transforms = self.is_sequence.then(|| out.with_file_name("transforms.json"));
            return Files { images: self.images.clone(), transforms, folder: None };
        }
        let stem = out.join(name);
        if self.is_sequence {
            let folder = stem.with_added_extension("frames");
            let images =
                self.images.iter().map(|(content, ending)| (*content, folder.join(ending)));
            let transforms = Some(folder.join("transforms.json"));
            return Files { images: images.collect(), transforms, folder: Some(folder) };
        }
        let images = self.images.iter().map(|(content, ending)| (*content, joined(&stem, ending)));
        Files { images: images.collect(), transforms: None, folder: stem.parent().map(Into::into) }
    }
}

/// The files of one model.
pub struct Files {
    /// The images of a frame, before they get its number.
    images: Vec<(Content, PathBuf)>,
    /// Only a sequence has this.
    pub transforms: Option<PathBuf>,
    /// The model's folder in a batch.
    folder: Option<PathBuf>,
}

impl Files {
    pub fn contents(&self) -> impl Iterator<Item = Content> {
        self.images.iter().map(|(content, _)| *content)
    }

    /// The images of a frame, in the order of writing.
    pub fn frame(&self, frame: usize) -> impl Iterator<Item = (Content, PathBuf)> {
        self.images.iter().map(move |(content, path)| (*content, self.numbered(path, frame)))
    }

    fn numbered(&self, path: &Path, frame: usize) -> PathBuf {
        let part = |part: Option<&OsStr>| part.unwrap_or_default().to_owned();
        match (&self.transforms, &self.folder) {
            (None, _) => path.to_owned(),
            (Some(_), Some(folder)) => {
                joined(&folder.join(format!("{frame:04}")), part(path.file_name()))
            }
            (Some(_), None) => {
                let mut stem = part(path.file_stem());
                stem.push(format!("_{frame:04}"));
                joined(&path.with_file_name(stem), part(path.extension()))
            }
        }
    }

    pub fn id_table(&self) -> Option<PathBuf> {
        let ids = self.images.iter().find(|(content, _)| *content == Content::Ids);
        ids.map(|(_, path)| path.with_extension("json"))
    }

    /// Every file of a model with this many frames, the first picture first.
    pub fn all(&self, frames: usize) -> Vec<PathBuf> {
        let (picture, others) = self.images.split_last().expect("there is always a picture");
        let images = std::iter::once(picture).chain(others);
        let images =
            images.flat_map(|(_, path)| (0..frames).map(|frame| self.numbered(path, frame)));
        images.chain(self.id_table()).chain(self.transforms.clone()).collect()
    }

    /// Fails if one of these files is among the `sources` of their model.
    pub fn check_spares(&self, sources: &[PathBuf], frames: usize) -> Result<()> {
        let sources: Vec<_> = sources.iter().filter_map(|it| it.canonicalize().ok()).collect();
        let is_source = |path: &PathBuf| path.canonicalize().is_ok_and(|it| sources.contains(&it));
        match self.all(frames).into_iter().find(is_source) {
            Some(path) => bail!("{} is part of the model; write to another name", path.display()),
            None => Ok(()),
        }
    }

    pub fn create_folder(&self) -> Result<()> {
        self.folder.as_deref().map_or(Ok(()), create_folder)
    }
}

/// A machine that loses power can leave a file renamed but empty.
pub fn is_written(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path)
        .with_context(|| format!("cannot create the folder {}", path.display()))
}

fn joined(stem: &Path, ending: impl AsRef<OsStr>) -> PathBuf {
    [stem.as_os_str(), ending.as_ref()].join(OsStr::new(".")).into()
}

/// The model's path from `base`, or from the root if it lies outside. It keeps its extension, which
/// tells `a.glb` from `a.gltf`.
fn name_from(base: &Path, model: &Path) -> Result<PathBuf> {
    let (base, model) = (absolute(base)?, absolute(model)?);
    if let Ok(name) = model.strip_prefix(&base) {
        return Ok(name.to_owned());
    }
    let name = model.components().filter_map(|part| match part {
        Component::Normal(name) => Some(name.to_owned()),
        Component::Prefix(drive) => {
            Some(drive.as_os_str().to_string_lossy().replace([':', '\\', '/', '?', '.'], "").into())
        }
        _ => None,
    });
    let name: PathBuf = name.collect();
    let rival = base.join(&name);
    ensure!(
        !rival.exists(),
        "its pictures would have the names of those of {}; give a --base that holds both",
        rival.display()
    );
    Ok(name)
}

/// The path from the root with no `..` in it. Links are followed only where a `..` leaves one, so a
/// model keeps the name that it was given.
pub fn absolute(path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in path::absolute(path).context("cannot find the working directory")?.components() {
        if part != Component::ParentDir {
            resolved.push(part);
            continue;
        }
        if resolved.is_symlink() {
            resolved = resolved.canonicalize()?;
        }
        resolved.pop();
    }
    Ok(resolved)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_path_from_the_base_and_never_leaves_the_folder() {
        for (model, name) in [
            ("/no/base/a.glb", "a.glb"),
            ("/no/base/./x//a.gltf", "x/a.gltf"),
            ("/no/base/x/../y/a.glb", "y/a.glb"),
            ("/no/base/../basement/a.glb", "no/basement/a.glb"),
            ("/no/base/../../../../a.glb", "a.glb"),
        ] {
            assert_eq!(name_from("/no/base".as_ref(), model.as_ref()).unwrap(), Path::new(name));
        }
    }

    #[test]
    fn a_model_outside_the_base_cannot_take_the_name_of_one_inside() {
        let base = tempfile::tempdir().unwrap();
        std::fs::write(base.path().join("a.glb"), "").unwrap();
        let error = name_from(base.path(), "/a.glb".as_ref()).unwrap_err();
        assert!(error.to_string().contains("--base"), "{error}");
    }
}
