//! Compile-fail tests of what the API refuses.
//!
//! Each file in `tests/cases` is two programs. Built by itself it holds the lines marked
//! `cfg(not(test))`, and must fail with the error in its `.stderr` file. Built as a module of
//! `tests/ui.rs` it holds those marked `cfg(test)` instead, and this twin must compile and run.
//!
//! After a change to the API or the compiler, run with `TRYBUILD=overwrite` and read the new errors.

use fire_backend_mock::Mock;
use fire_core::glam::{Vec3, Vec4};
use fire_core::*;

/// A renderer and a prepared scene of one triangle.
#[allow(missing_docs, reason = "the types say it")]
pub struct Setup {
    pub renderer: Renderer<Mock>,
    pub target: TargetId<Mock>,
    pub content: SceneContent,
    pub arena: DrawListArena,
    pub view: View,
    pub node: NodeId,
    pub drawable: Drawable,
}

/// What every case starts from.
pub fn setup() -> Setup {
    let mut renderer = Renderer::new(Mock::new()).unwrap();
    let target = renderer.create_offscreen_target(Extent::new(8, 8)).unwrap();
    let (mut content, mut arena) = (SceneContent::new(), DrawListArena::new());
    let mesh = Mesh::new(MeshData::new(Vec3::AXES.to_vec(), Vec::new())).unwrap();
    let material = content.assets.add_material(Material::unlit(Vec4::ONE)).unwrap();
    let camera = Camera::framing(mesh.bounds(), Vec3::NEG_ONE, 1.0, 1.0).unwrap();
    let drawable = Drawable::new(content.assets.add_mesh(mesh), material);
    let node = content.scene.add_node(None, Transform::IDENTITY).unwrap();
    content.scene.set_drawables(node, &[drawable]).unwrap();
    renderer.prepare(&arena.freeze(&mut content)).unwrap();
    Setup { renderer, target, content, arena, view: View::direct(camera), node, drawable }
}

/// The same, with a frame that has a shadow pass and a forward pass.
pub fn sunlit_setup() -> Setup {
    let mut setup = setup();
    setup.content.assets.replace_material(setup.drawable.material, Material::default()).unwrap();
    setup.renderer.prepare(&setup.arena.freeze(&mut setup.content)).unwrap();
    Setup { view: View::new(setup.view.camera), ..setup }
}

/// The frame of an acquisition that cannot have been skipped.
pub fn ready(acquisition: Result<Acquisition<'_, Mock>, Error>) -> Frame<'_, Mock, Acquired> {
    match acquisition.unwrap() {
        Acquisition::Ready(frame) => frame,
        Acquisition::Skipped(outcome) => panic!("an offscreen frame was skipped: {outcome:?}"),
    }
}
