//! Which files a model's pictures go to.
//!
//! In a folder, the names follow from the model's own path and never from the other inputs, so
//! they are the same however a list is split.

use super::encode::{Content, PictureFormat};
use super::files::{Files, create_folder, joined};
use super::{RenderArgs, inputs};
use crate::output::{self, has_extension};
use anyhow::{Context, Result, bail, ensure};
use clap::{Args, value_parser};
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
    /// Leave out each picture that is there, and each frame that was made from the same model, cameras and look
    #[arg(long)]
    pub skip_existing: bool,
}

/// What the flags ask for.
pub struct Destination<'a> {
    args: &'a OutputArgs,
    is_folder: bool,
    is_sequence: bool,
    format: PictureFormat,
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
            ensure!(render.shard.is_none(), "'--shard' needs '--output' to be a folder");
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

        let this =
            Self { args, is_folder, is_sequence: render.sequence.is_wanted(), format, images };
        let sample = this.files_at(Path::new("NAME"));
        let mut paths =
            sample.all(1).iter().map(|it| in_real_folder(it)).collect::<Result<Vec<_>>>()?;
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

    pub fn format(&self) -> PictureFormat {
        self.format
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
        Ok(self.files_at(&self.name(model)?))
    }

    /// What the names of the model's files start with, in a folder.
    pub fn name(&self, model: Option<&Path>) -> Result<PathBuf> {
        match model.filter(|_| self.is_folder) {
            Some(model) => name_from(self.args.base.as_deref().unwrap_or(Path::new(".")), model),
            None => Ok(PathBuf::new()),
        }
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

/// The same for two names of one place, even through a link to a folder.
fn in_real_folder(path: &Path) -> Result<PathBuf> {
    match output::folder(path).canonicalize().ok().zip(path.file_name()) {
        Some((folder, name)) => Ok(folder.join(name)),
        None => absolute(path),
    }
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
