//! The glTF loader, models and animation, on files that the tests write themselves.

mod accessors;
mod allocation;
mod animation_events;
mod animation_layers;
mod clip_binding;
mod conformance;
mod containers;
mod deformation;
mod drawing;
mod exercise;
mod faults;
mod fixture;
mod framing;
mod growth;
mod images;
mod knight;
mod ktx;
mod label_layers;
mod limits;
mod materials;
mod memory;
mod meshes;
mod mutation;
mod nodes;
mod origins;
mod placement;
mod player;
mod root_motion;
mod samples;
mod second_reader;
mod uris;

use fire_core::glam::Vec3;
use fire_core::gltf::{LoadError, LoadErrorKind, Loader};
use fire_core::{
    DrawListArena, MeshData, Model, ModelInstance, Playback, Player, SceneContent, WarningKind,
};
use fixture::Fixture;
use std::time::Duration;

fn load_with(loader: &Loader, bytes: &[u8]) -> Result<Model, LoadError> {
    loader.load_bytes("test.glb", bytes, |_| Err(std::io::ErrorKind::NotFound.into()))
}

fn load_bytes(bytes: &[u8]) -> Result<Model, LoadError> {
    load_with(&Loader::new(), bytes)
}

impl Fixture {
    /// Loads a file that must give no warning.
    #[track_caller]
    fn load(&self) -> Model {
        self.load_warning(&[])
    }

    #[track_caller]
    fn load_warning(&self, expected: &[(WarningKind, &str)]) -> Model {
        let model = load_bytes(&self.glb()).unwrap();
        let found: Vec<_> = model.warnings().iter().map(|w| (w.kind(), w.place())).collect();
        assert_eq!(found, expected, "{:?}", model.warnings());
        model
    }

    #[track_caller]
    fn assert_refused(&self, kind: LoadErrorKind, place: &str) {
        let error = load_bytes(&self.glb()).unwrap_err();
        assert_eq!((error.kind(), error.place()), (kind, place), "{error}");
    }
}

const PRIMITIVE: &str = "/meshes/0/primitives/0";

fn first_mesh(model: &Model) -> MeshData {
    model.assets().meshes().next().unwrap().1.data().clone()
}

fn placed(model: &Model) -> (SceneContent, ModelInstance) {
    let mut content = SceneContent::new();
    let instance = content.add_model(model).unwrap();
    (content, instance)
}

/// Placed, and posed by the first clip.
fn posed(model: &Model, seconds: f32) -> (SceneContent, ModelInstance) {
    let (mut content, instance) = placed(model);
    let mut player = Player::new(instance.clip(0).unwrap());
    player.set_playback(Playback::Clamp);
    content.animate(&mut player, Duration::from_secs_f32(seconds));
    (content, instance)
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found} is not {expected:?}");
}

#[track_caller]
fn assert_bounds(content: &mut SceneContent, min: [f32; 3], max: [f32; 3]) {
    let bounds = DrawListArena::new().freeze(content).exact_bounds();
    assert_near(bounds.min, min);
    assert_near(bounds.max, max);
}
