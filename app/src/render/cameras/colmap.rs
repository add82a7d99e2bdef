//! Reads the cameras of a COLMAP model, as text or binary.

use super::file::{CameraFile, Listed};
use crate::render::lens::Lens;
use crate::render::shots::MAX_FRAMES;
use anyhow::{Context, Result, ensure};
use fire_core::Extent;
use fire_core::glam::{DMat3, DQuat, DVec3, Vec2};
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

/// By id: the name, the number of focal lengths, and that of all parameters.
const MODELS: [(&str, usize, usize); 12] = [
    ("SIMPLE_PINHOLE", 1, 3),
    ("PINHOLE", 2, 4),
    ("SIMPLE_RADIAL", 1, 4),
    ("RADIAL", 1, 5),
    ("OPENCV", 2, 8),
    ("OPENCV_FISHEYE", 2, 8),
    ("FULL_OPENCV", 2, 12),
    ("FOV", 2, 5),
    ("SIMPLE_RADIAL_FISHEYE", 1, 4),
    ("RADIAL_FISHEYE", 1, 5),
    ("THIN_PRISM_FISHEYE", 2, 12),
    ("RAD_TAN_THIN_PRISM_FISHEYE", 2, 16),
];

struct Camera {
    model: usize,
    extent: Extent,
    parameters: Vec<f64>,
}

struct Image {
    name: String,
    camera: u32,
    /// From the world to the camera: a quaternion that starts with w, and a translation.
    pose: Vec<f64>,
}

/// The extension, if `path` is one of a model's files.
pub fn encoding_of(path: &Path) -> Option<&'static str> {
    let is_part = ["cameras", "images", "points3D"].contains(&path.file_stem()?.to_str()?);
    ["bin", "txt"].into_iter().find(|it| is_part && crate::output::has_extension(path, it))
}

/// Adds the images in the order of their names.
pub fn read(folder: &Path, ending: &str, file: &mut CameraFile) -> Result<()> {
    let names = ["cameras", "images"].map(|name| format!("{name}.{ending}"));
    let [of_cameras, of_images] = names.each_ref().map(|name| folder.join(name));
    let (cameras, images) = match ending {
        "txt" => (
            file.text(&of_cameras).and_then(|text| text_cameras(&text)),
            file.text(&of_images).and_then(|text| text_images(&text)),
        ),
        _ => {
            file.sources.extend([of_cameras.clone(), of_images.clone()]);
            (binary(&of_cameras, Binary::camera), binary(&of_images, Binary::image))
        }
    };
    let [cameras_name, images_name] = names;
    let cameras: HashMap<_, _> = cameras.context(cameras_name)?.into_iter().collect();
    let mut images = images.context(images_name)?;
    images.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
    images.iter().try_for_each(|image| {
        add(image, &cameras, file).with_context(|| format!("image {:?}", image.name))
    })
}

fn add(image: &Image, cameras: &HashMap<u32, Camera>, file: &mut CameraFile) -> Result<()> {
    let id = image.camera;
    let camera = cameras.get(&id).with_context(|| format!("there is no camera {id}"))?;
    let ((model, focals, _), numbers) = (MODELS[camera.model], &camera.parameters);
    if model.contains("FISHEYE") || numbers[focals + 2..].iter().any(|&it| it != 0.0) {
        file.distortion.get_or_insert_with(|| format!("camera {id} has a {model} lens"));
    }
    let pair = |x: usize, y: usize| Vec2::new(numbers[x] as f32, numbers[y] as f32);
    let (focal, center) = (pair(0, focals - 1), pair(focals, focals + 1));
    let lens = Lens { focal, center, is_perspective: true, extent: camera.extent };
    let pose = &image.pose;
    let to_world = DQuat::from_xyzw(pose[1], pose[2], pose[3], pose[0]).normalize().inverse();
    ensure!(to_world.is_finite(), "its quaternion is no rotation");
    // COLMAP's cameras look along +z, with +y down.
    let axes = DMat3::from_quat(to_world) * DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0));
    let position = -(to_world * DVec3::from_slice(&pose[4..]));
    file.push(Listed { position, axes, lens, moment: None, split: None, exact: None })
}

/// The lines that hold anything, with their numbers.
fn records(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn numbers(words: &[&str]) -> Option<Vec<f64>> {
    words.iter().map(|word| word.parse().ok()).collect()
}

fn text_cameras(text: &str) -> Result<Vec<(u32, Camera)>> {
    let camera = |(number, line): (usize, &str)| {
        let words: Vec<_> = line.split_whitespace().collect();
        let name = words.get(1).copied().unwrap_or_default();
        let model = MODELS.iter().position(|model| model.0 == name);
        let model = model.with_context(|| format!("line {number}: unknown model {name:?}"))?;
        let parse = || {
            let extent = Extent::new(words.get(2)?.parse().ok()?, words.get(3)?.parse().ok()?);
            let parameters = numbers(&words[4..]).filter(|it| it.len() == MODELS[model].2)?;
            Some((words[0].parse().ok()?, Camera { model, extent, parameters }))
        };
        parse().with_context(|| format!("line {number} is no {name} camera"))
    };
    records(text).map(camera).collect()
}

fn text_images(text: &str) -> Result<Vec<Image>> {
    let (mut images, mut follows_image) = (Vec::new(), false);
    for (number, line) in records(text) {
        // An image's points follow it. Scripts and editors drop that line if it is empty.
        let words: Vec<_> = line.split_whitespace().take(10).collect();
        let is_points = || {
            let all = line.split_whitespace();
            // A name with spaces may start with a number.
            let ends_in_id = all.clone().next_back().is_some_and(|it| it.parse::<f64>().is_ok());
            numbers(&words).is_some() && ends_in_id && all.count() % 3 == 0
        };
        if std::mem::take(&mut follows_image) && is_points() {
            continue;
        }
        let parse = || {
            let (pose, camera) = (numbers(words.get(1..8)?)?, words.get(8)?.parse().ok()?);
            let name: Vec<_> = line.split_whitespace().skip(9).collect();
            (!name.is_empty()).then(|| Image { name: name.join(" "), camera, pose })
        };
        images.push(parse().with_context(|| format!("line {number} is no image"))?);
        ensure!(images.len() <= MAX_FRAMES as usize, "it lists over {MAX_FRAMES} cameras");
        follows_image = true;
    }
    Ok(images)
}

struct Binary {
    reader: BufReader<File>,
    /// The bytes that have not been read.
    left: u64,
}

fn binary<T>(path: &Path, entry: fn(&mut Binary) -> Result<T>) -> Result<Vec<T>> {
    let file = File::open(path)?;
    let mut file = Binary { left: file.metadata()?.len(), reader: BufReader::new(file) };
    let count = u64::from_le_bytes(file.bytes()?);
    ensure!(count <= MAX_FRAMES.into(), "it is damaged, or lists over {MAX_FRAMES} cameras");
    (0..count).map(|_| entry(&mut file)).collect()
}

impl Binary {
    fn expect(&mut self, bytes: u64) -> Result<()> {
        self.left = self.left.checked_sub(bytes).context("it ends too soon")?;
        Ok(())
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.expect(N as u64)?;
        self.reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn numbers(&mut self, count: usize) -> Result<Vec<f64>> {
        (0..count).map(|_| self.bytes().map(f64::from_le_bytes)).collect()
    }

    fn camera(&mut self) -> Result<(u32, Camera)> {
        let id = u32::from_le_bytes(self.bytes()?);
        let model = u32::from_le_bytes(self.bytes()?) as usize;
        let (_, _, count) = MODELS.get(model).with_context(|| format!("unknown model {model}"))?;
        let mut side = || anyhow::Ok(u64::from_le_bytes(self.bytes()?).min(u32::MAX.into()) as u32);
        let extent = Extent::new(side()?, side()?);
        Ok((id, Camera { model, extent, parameters: self.numbers(*count)? }))
    }

    fn image(&mut self) -> Result<Image> {
        const POINT_BYTES: u64 = 24;
        let _id: [u8; 4] = self.bytes()?;
        let (pose, camera) = (self.numbers(7)?, u32::from_le_bytes(self.bytes()?));
        let mut name = Vec::new();
        let length = self.reader.by_ref().take(1 << 16).read_until(0, &mut name)?;
        ensure!(name.pop() == Some(0), "it ends too soon, or is damaged");
        self.expect(length as u64)?;
        let points = u64::from_le_bytes(self.bytes()?).saturating_mul(POINT_BYTES);
        self.expect(points)?;
        self.reader.seek_relative(points as i64)?;
        Ok(Image { name: String::from_utf8_lossy(&name).into(), camera, pose })
    }
}
