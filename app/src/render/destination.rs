//! Which files a model's pictures go to.
//!
//! In a folder, the names follow from the model's own path and never from the other inputs, so
//! they are the same however a list is split.

use super::encode::{Content, NormalSpace, PictureFormat};
use super::files::{Files, Numbering, check_creatable, create_folder, joined};
use super::layout::Layout;
use super::names::{Rendition, Template};
use super::{RenderArgs, inputs};
use crate::output::{self, has_extension};
use crate::{terminal, values};
use anyhow::{Context, Result, bail, ensure};
use clap::{Args, value_parser};
use fire_core::Extent;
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
    /// The quality of JPEG and --lossy pictures, from 1 to 100
    #[arg(long, value_name = "N", default_value_t = 90, value_parser = value_parser!(u8).range(1..=100))]
    pub quality: u8,
    /// Make WebP pictures smaller, at --quality; their alpha stays exact
    #[arg(long)]
    pub lossy: bool,
    /// Also write the depth along the camera's axis, as exr, npy or 16-bit png [default: beside the picture]
    #[arg(long, value_name = "OUT.exr|FORMAT")]
    pub depth: Option<Option<PathBuf>>,
    /// What a stored depth of 1 is [default: 1, or 0.001 in a PNG and for nerfstudio]
    #[arg(long, value_name = "METRES", value_parser = values::unit, requires = "depth")]
    pub depth_unit: Option<f64>,
    /// Also write normals, as 16-bit png or npy [default: beside the picture]
    #[arg(long, value_name = "OUT.png|FORMAT")]
    pub normals: Option<Option<PathBuf>>,
    /// The space of the normals
    #[arg(long, value_name = "SPACE", default_value = "world")]
    pub normal_space: NormalSpace,
    /// Also write each node's id in 16 bits, and their names to OUT.json [default: beside the picture]
    #[arg(long, value_name = "OUT.png")]
    ids: Option<Option<PathBuf>>,
    /// Also write a mask that is white where there is a surface [default: beside the picture]
    #[arg(long, value_name = "OUT.png")]
    mask: Option<Option<PathBuf>>,
    /// Also write a single picture's camera, as transforms.json has it [default: beside the picture]
    #[arg(long, value_name = "OUT.json")]
    pub save_camera: Option<Option<PathBuf>>,
    /// Name the pictures in a folder by each model's path from DIR [default: the working directory]
    #[arg(long, value_name = "DIR")]
    base: Option<PathBuf>,
    /// Name them by {path}, {dir}, {stem}, {variant}, {size}, {width} and {height} [default: {path}]
    #[arg(long, value_name = "TEMPLATE")]
    pub name: Option<Template>,
    /// Leave out each picture that is there, and each frame that was made from the same model, cameras and look
    #[arg(long)]
    pub skip_existing: bool,
}

/// What the flags ask for.
pub struct Destination<'a> {
    render: &'a RenderArgs,
    is_folder: bool,
    /// Whether the folder is itself the one model's dataset.
    is_dataset: bool,
    format: PictureFormat,
    /// The picture is last, so that whoever waits for it finds the others too.
    images: Vec<(Content, Name)>,
    camera: Option<Name>,
}

enum Name {
    /// What follows the stem of the picture's.
    Ending(PathBuf),
    Path(PathBuf),
}

impl<'a> Destination<'a> {
    /// Any error is one of usage.
    pub fn new(render: &'a RenderArgs) -> Result<Self> {
        let (args, out, layout) = (&render.output, &render.output.output, render.layout.layout);
        let is_one_model =
            render.inputs.len() < 2 && !render.inputs.iter().any(|it| inputs::is_plural(it));
        let is_named_folder = out.is_dir() || out.to_string_lossy().ends_with(path::is_separator);
        let named_format = PictureFormat::of(out).filter(|_| !is_named_folder);
        let (is_folder, is_sequence) = (named_format.is_none(), render.sequence.is_wanted());
        let is_several = render.sizes().len() > 1 || render.all_variants;
        let folder_flags = [
            ("--base", args.base.is_some()),
            ("--shard", render.shard.is_some()),
            ("--name", args.name.is_some()),
        ];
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
            for (flag, is_given) in
                folder_flags.into_iter().chain([("--layout", layout != Layout::Fire)])
            {
                ensure!(!is_given, "'{flag}' needs '--output' to be a folder");
            }
            ensure!(
                !(is_sequence && is_several),
                "for sequences in several sizes or variants, '--output' must be a folder"
            );
        }
        let named_format = named_format.or(args.name.as_ref().and_then(|name| name.format));
        let format = named_format.or(args.format).unwrap_or(PictureFormat::Png);
        ensure!(
            args.format.is_none_or(|given| given == format),
            "'--format' disagrees with the extension of '--output' or '--name'"
        );
        ensure!(
            format != PictureFormat::Jpg || !render.look.is_transparent(),
            "JPEG has no alpha for '--background transparent'; write PNG, WebP or EXR"
        );
        ensure!(
            layout == Layout::Fire || is_sequence,
            "'--layout' needs '--views', '--turntable', '--cameras' or '--fps'"
        );
        ensure!(
            layout != Layout::Nerf || format == PictureFormat::Png,
            "the readers of '--layout nerf' look only for PNG pictures"
        );
        ensure!(
            !render.all_variants || args.name.as_ref().is_none_or(|name| name.has("variant")),
            "with '--all-variants', '--name' needs {{variant}}"
        );

        let mut depths =
            [("exr", Content::DepthExr), ("npy", Content::DepthNpy), ("png", Content::DepthPng)];
        // nerfstudio reads no EXR, and 16 bits of millimetres end at 65 m.
        depths.rotate_left(layout.has_millimetres().into());
        let normals = [("png", Content::NormalsPng), ("npy", Content::NormalsNpy)];
        let side = |flag, formats: &[(&str, Content)], given| {
            side_name(flag, flag, formats, given, is_folder)
        };
        let picture = match (is_folder, layout) {
            (false, _) => Name::Path(out.clone()),
            (true, Layout::Fire) => Name::Ending(format.extension().into()),
            (true, _) => Name::Ending(format!("images.{}", format.extension()).into()),
        };
        let images = [
            side("depth", &depths, &args.depth)?,
            side("normals", &normals, &args.normals)?,
            side("ids", &[("png", Content::Ids)], &args.ids)?,
            side("mask", &[("png", Content::Mask)], &args.mask)?,
            Some((Content::Picture(format), picture)),
        ];
        let camera =
            side_name("save-camera", "camera", &[("json", ())], &args.save_camera, is_folder)?;
        let is_dataset = layout != Layout::Fire
            && is_one_model
            && !render.inputs.is_empty()
            && !is_several
            && folder_flags.iter().all(|(_, is_given)| !is_given);
        let (images, camera) = (images.into_iter().flatten().collect(), camera.map(|it| it.1));
        let this = Self { render, is_folder, is_dataset, format, images, camera };
        let mut paths =
            this.sample().iter().map(|it| in_real_folder(it)).collect::<Result<Vec<_>>>()?;
        // Letter case does not tell names apart on Windows and macOS.
        let key = |path: &PathBuf| terminal::path(path).to_lowercase();
        paths.sort_by_cached_key(key);
        match paths.windows(2).find(|pair| key(&pair[0]) == key(&pair[1])) {
            Some(pair) => {
                bail!("two outputs would both be {:?}", pair[0].file_name().unwrap_or_default())
            }
            None => Ok(this),
        }
    }

    /// Whether it takes any number of models.
    pub fn is_batch(&self) -> bool {
        self.is_folder && !self.is_dataset
    }

    pub fn format(&self) -> PictureFormat {
        self.format
    }

    /// Fails if nothing could be written, so that no work is done for nothing. Folders are created
    /// only with their first file, so that a failure leaves none behind.
    pub fn check(&self) -> Result<()> {
        if !self.is_folder {
            return self.sample().iter().try_for_each(|path| check_creatable(output::folder(path)));
        }
        if let Some(base) = &self.render.output.base {
            ensure!(base.is_dir(), "there is no folder {} for --base", base.display());
        }
        check_creatable(&self.render.output.output)
    }

    /// After a run that succeeded, its folder is there even if the list or the shard was empty.
    pub fn finish(&self) -> Result<()> {
        if self.is_folder { create_folder(&self.render.output.output) } else { Ok(()) }
    }

    pub fn files(&self, model: Option<&Path>, rendition: Rendition<'_>) -> Result<Files> {
        let name = self.name(model)?;
        if let Some(template) = &self.render.output.name {
            return Ok(self.files_at(&template.expand(&name, rendition)?, ""));
        }
        let Extent { width, height } = rendition.extent;
        let variant = self.render.all_variants.then(|| format!(".{}", rendition.variant));
        let size = (self.render.sizes().len() > 1).then(|| format!(".{width}x{height}"));
        Ok(self.files_at(&name, &variant.into_iter().chain(size).collect::<String>()))
    }

    /// The model's path from the base, in a batch.
    pub fn name(&self, model: Option<&Path>) -> Result<PathBuf> {
        let base = self.render.output.base.as_deref().unwrap_or(Path::new("."));
        model.filter(|_| self.is_batch()).map_or(Ok(PathBuf::new()), |model| name_from(base, model))
    }

    fn sample(&self) -> Vec<PathBuf> {
        self.files_at(Path::new("NAME"), "").all(1)
    }

    /// `suffix` tells sizes and variants apart.
    fn files_at(&self, name: &Path, suffix: &str) -> Files {
        let (out, layout) = (&self.render.output.output, self.render.layout.layout);
        let numbering = match layout {
            _ if !self.render.sequence.is_wanted() => Numbering::Still,
            Layout::Fire if self.is_folder => Numbering::Prefix,
            Layout::Fire => Numbering::Suffix,
            Layout::Nerf => Numbering::Splits([0, usize::MAX, usize::MAX]),
            _ => Numbering::Folders(layout),
        };
        let suffixed = |mut stem: PathBuf| {
            stem.as_mut_os_string().push(suffix);
            stem
        };
        let stem = suffixed(if self.is_folder { out.join(name) } else { out.with_extension("") });
        let place = |name: &Name| match (name, &numbering) {
            (Name::Path(path), _) => {
                joined(&suffixed(path.with_extension("")), path.extension().unwrap_or_default())
            }
            (Name::Ending(ending), Numbering::Still | Numbering::Suffix) => joined(&stem, ending),
            (Name::Ending(ending), _) if self.is_dataset => out.join(ending),
            (Name::Ending(ending), _) => joined(&stem, "frames").join(ending),
        };
        let images = self.images.iter().map(|(content, name)| (*content, place(name))).collect();
        let transforms = match numbering {
            Numbering::Still => self.camera.as_ref().map(place),
            Numbering::Suffix => Some(out.with_file_name("transforms.json")),
            Numbering::Prefix => Some(place(&Name::Ending("transforms.json".into()))),
            _ => None,
        };
        Files { images, transforms, numbering }
    }
}

/// What a flag such as `--depth` asks for. The first of `formats` is its default.
fn side_name<T: Copy>(
    flag: &str,
    kind: &str,
    formats: &[(&str, T)],
    given: &Option<Option<PathBuf>>,
    is_folder: bool,
) -> Result<Option<(T, Name)>> {
    let usual = |&(extension, content): &(&str, T)| {
        Some((content, Name::Ending(format!("{kind}.{extension}").into())))
    };
    let Some(given) = given else { return Ok(None) };
    let Some(name) = given else { return Ok(usual(&formats[0])) };
    if let Some(format) = formats.iter().find(|it| name.as_os_str().eq_ignore_ascii_case(it.0)) {
        return Ok(usual(format));
    }
    let Some(&(_, content)) = formats.iter().find(|it| has_extension(name, it.0)) else {
        let endings = formats.iter().map(|it| it.0).collect::<Vec<_>>().join(" or .");
        bail!("'--{flag}' takes a name that ends in .{endings}, or none, but got {name:?}");
    };
    ensure!(
        !is_folder || name.components().count() == 1 && !name.with_extension("").ends_with(".."),
        "with '--output DIR', '--{flag}' takes the ending of each file's name, such as {kind}.{}, \
         or nothing",
        formats[0].0
    );
    Ok(Some((content, if is_folder { Name::Ending } else { Name::Path }(name.clone()))))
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
    Ok(real_folder(output::folder(path))?.join(path.file_name().unwrap_or_default()))
}

/// The path from the root with no link in it, of a folder that need not exist yet.
pub fn real_folder(folder: &Path) -> Result<PathBuf> {
    let folder = absolute(folder)?;
    let real = |above: &Path| {
        let mut real = above.canonicalize().ok()?;
        real.extend(folder.strip_prefix(above).ok()?);
        Some(real)
    };
    let found = folder.ancestors().find_map(real);
    Ok(found.unwrap_or(folder))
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
