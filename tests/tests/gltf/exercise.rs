//! Uses a file as a program would, and checks what the loader promises about any bytes at all.

use fire_core::gltf::{Limits, LoadError, Loader};
use fire_core::{
    DrawListArena, ItemKind, Model, Player, SceneContent, Shading, TextureSlot, Workers,
};
use std::time::Duration;

/// Loads within small limits, with `binary` as the content of every file that is named.
pub fn load_and_use(bytes: &[u8], binary: &[u8]) -> Result<(), LoadError> {
    let mut limits = Limits::default();
    (limits.decoded_bytes, limits.image_size) = (16 << 20, 512);
    (limits.elements, limits.items) = (1 << 14, 1 << 12);
    let loader = Loader::new().threads(1).limits(limits);
    let loaded = loader.load_bytes("any.gltf", bytes, |_| Ok(binary.to_vec()));
    let text = match &loaded {
        Ok(model) => model.warnings().iter().map(ToString::to_string).collect(),
        Err(error) => error.to_string(),
    };
    assert!(!text.contains(char::is_control), "{text:?} is not safe to print");
    loaded.map(|model| use_model(&model))
}

fn use_model(model: &Model) {
    let mut content = SceneContent::new();
    let mut arena = DrawListArena::with_workers(Workers::new(1));
    for scene in 0..model.labels(ItemKind::Scene).len().min(4) {
        let copy =
            content.add_model_scene(model, scene, None).expect("a loaded model can be placed");
        let variants = 0..model.labels(ItemKind::Variant).len().min(4);
        for variant in variants.map(Some).chain([None]) {
            content.select_variant(&copy, variant).expect("the variant exists");
            assert_drawable(&mut arena, &mut content);
        }
        let mut player: Option<Player> = None;
        for clip in copy.clips().take(4) {
            let player = player.get_or_insert_with(|| Player::new(clip.clone()));
            player.cross_fade(clip, Duration::from_secs(1));
            (0..3).for_each(|_| content.animate(player, Duration::from_millis(400)));
        }
        arena.freeze(&mut content).exact_bounds();
        content.remove_model(&copy).expect("the copy is there");
        assert_eq!((content.scene.node_count(), content.assets.materials().count()), (0, 0));
    }
}

/// No shader would read past a mesh or a skin.
fn assert_drawable(arena: &mut DrawListArena, content: &mut SceneContent) {
    let draws = arena.freeze(content);
    for item in draws.items() {
        let mesh = draws.assets().mesh(item.drawable.mesh).expect("the mesh was added");
        let material =
            draws.assets().material(item.drawable.material).expect("so was its material");
        for (slot, binding) in material.textures() {
            let is_read = material.shading != Shading::Unlit || slot == TextureSlot::BaseColor;
            assert!(!is_read || !mesh.data().uv_sets[binding.uv_set as usize].is_empty());
        }
        let skin = draws.scene().skin(item.node).expect("the node exists");
        assert!(skin.is_none_or(|skin| skin.joints().len() >= mesh.joint_count()));
    }
}
