//! Random edits of two contents, with ids from either.

use super::values::Dice;
use crate::content::{checker, triangle, triangle_data};
use crate::materials;
use crate::tour::{Look, cube, deformable_triangle, heavy_texture, heavy_triangle};
use fire_core::glam::{Affine3A, Vec3};
use fire_core::*;
use std::time::Duration;

/// Two contents, and every id that either has handed out.
pub(super) struct Contents {
    pub(super) both: [SceneContent; 2],
    nodes: Vec<NodeId>,
    meshes: Vec<MeshId>,
    textures: Vec<TextureId>,
    materials: Vec<MaterialId>,
    models: Vec<(ModelInstance, Player)>,
    lines: DebugLines,
}

impl Contents {
    pub(super) fn new() -> Self {
        let (both, nodes, meshes, textures, materials, models, lines) = Default::default();
        let mut contents = Self { both, nodes, meshes, textures, materials, models, lines };
        contents.replace(1, Look::Plain.content());
        contents.replace(0, Look::Full.content());
        contents
    }

    fn replace(&mut self, index: usize, content: SceneContent) {
        self.nodes.extend(content.scene.nodes());
        self.meshes.extend(content.assets.meshes().map(|(id, _)| id));
        self.textures.extend(content.assets.textures().map(|(id, _)| id));
        self.materials.extend(content.assets.materials().map(|(id, _)| id));
        self.both[index] = content;
    }

    pub(super) fn edit(&mut self, index: usize, dice: &mut Dice) {
        match dice.u8(..80) {
            0 => self.replace(index, SceneContent::new()),
            1 => self.replace(index, Look::Full.content()),
            2 if dice.one_in(3) => {
                let [first, second] = &mut self.both;
                std::mem::swap(&mut first.assets, &mut second.assets);
            }
            2..=9 => self.edit_models(index, dice),
            10..=29 => self.edit_assets(index, dice),
            30 | 31 => self.show_lines(index, dice),
            _ => self.edit_scene(index, dice),
        }
    }

    pub(super) fn any_node(&self, dice: &mut Dice) -> NodeId {
        dice.recent(&self.nodes)
    }

    /// Empties the nodes that are see-through, not triangles or a user's. Returns whether any was.
    pub(super) fn keep_what_batches_draw(&mut self, index: usize) -> bool {
        let SceneContent { scene, assets, .. } = &mut self.both[index];
        let is_refused = |it: Drawable| {
            assets.mesh(it.mesh).is_ok_and(|it| it.data().topology != Topology::Triangles)
                || assets.material(it.material).is_ok_and(|it| {
                    it.alpha_mode == AlphaMode::Blend
                        || it.transmission > 0.0
                        || it.shader().is_some()
                })
        };
        let refused: Vec<_> =
            scene.nodes().filter(|&it| scene.drawables(it).unwrap().any(is_refused)).collect();
        refused.iter().for_each(|&node| scene.set_drawables(node, &[]).unwrap());
        !refused.is_empty()
    }

    /// Puts `texture` on one of the materials, if that is still there.
    pub(super) fn paint(&mut self, index: usize, texture: Texture, dice: &mut Dice) {
        let assets = &mut self.both[index].assets;
        let id = assets.add_texture(texture);
        self.textures.push(id);
        let mut material = Material::default();
        material.set_texture(TextureSlot::BaseColor, Some(TextureBinding::new(id)));
        _ = assets.replace_material(dice.recent(&self.materials), material);
    }

    fn show_lines(&mut self, index: usize, dice: &mut Dice) {
        let (from, to) = (dice.vector(), dice.vector());
        self.lines.line(from, to, Vec3::ONE);
        let shown = self.lines.show(&mut self.both[index]);
        assert_eq!(shown.is_ok(), from.is_finite() && to.is_finite());
        if dice.bool() {
            self.lines.circle(from, to, dice.number(), dice.vector());
            _ = self.lines.show(&mut self.both[index]);
        }
    }

    /// Removes the cause of a refusal, which must be where the error says.
    pub(super) fn correct(&mut self, index: usize, error: &InputError) {
        let SceneContent { scene, assets, .. } = &mut self.both[index];
        match *error {
            InputError::MissingAsset { node, .. }
            | InputError::MissingUvSet { node, .. }
            | InputError::MissingJoints { node, .. } => scene.set_drawables(node, &[]).unwrap(),
            InputError::ReleasedMesh(id) => _ = assets.replace_mesh(id, triangle()).unwrap(),
            InputError::ReleasedTexture(id) => _ = assets.replace_texture(id, checker(2)).unwrap(),
            _ => panic!("nothing explains: {error}"),
        }
    }

    fn edit_scene(&mut self, index: usize, dice: &mut Dice) {
        let scene = &mut self.both[index].scene;
        let [node, other] = [(); 2].map(|()| dice.recent(&self.nodes));
        let drawable = Drawable::new(dice.recent(&self.meshes), dice.recent(&self.materials));
        let (is_live, vector) = (scene.contains(node), dice.vector());
        // Whether the call was accepted, and whether it should be, where that is easy to say.
        let (result, is_valid) = match dice.u8(..19) {
            0..=3 => {
                let parent = Some(node).filter(|_| dice.bool());
                let added = scene.add_node(parent, dice.transform());
                assert!(is_live || parent.is_none() || added.is_err());
                let Ok(added) = added else { return };
                self.nodes.push(added);
                return scene.set_drawables(added, &[drawable]).unwrap();
            }
            4 => (scene.remove_node(node), Some(true)),
            5 => (scene.set_parent(node, other), (!scene.contains(other)).then_some(false)),
            6 => (scene.set_translation(node, vector), Some(vector.is_finite())),
            7 => (scene.set_scale(node, vector), Some(vector.is_finite())),
            8 => (scene.set_rotation(node, dice.rotation()), None),
            9 => {
                let matrix = Affine3A::from_cols(
                    vector.into(),
                    dice.vector().into(),
                    Vec3::Z.into(),
                    dice.vector().into(),
                );
                (scene.set_matrix(node, matrix), (!matrix.is_finite()).then_some(false))
            }
            10 => (scene.set_drawables(node, &vec![drawable; dice.usize(..3)]), Some(true)),
            11 => (scene.set_material(node, dice.pick(&[0, usize::MAX]), drawable.material), None),
            12 => (scene.set_visible(node, !dice.one_in(3)), Some(true)),
            13 => {
                let count = dice.usize(..3);
                let skin = Skin::new(vec![other; count], vec![Affine3A::from_scale(vector); count]);
                (scene.set_skin(node, skin.ok()), None)
            }
            14 => (scene.set_morph_weights(node, &vector.to_array()), Some(vector.is_finite())),
            15 | 16 => (scene.set_light(node, Some(dice.light())), None),
            17 => {
                let update = |_, transform: &mut Transform| transform.translation += vector;
                (scene.update_transforms(&[node, other, node], &Workers::default(), update), None)
            }
            _ => {
                _ = scene.set_projection(node, Some(dice.projection()));
                _ = scene.camera(node);
                assert_eq!(scene.world_transform(node).is_ok(), is_live);
                assert_eq!(scene.set_name(node, Some("name")).is_ok(), is_live);
                (scene.set_output_id(node, Some(dice.u32(..))), Some(true))
            }
        };
        if let Some(is_valid) = if is_live { is_valid } else { Some(false) } {
            assert_eq!(result.is_ok(), is_valid, "{result:?}");
        }
    }

    fn edit_assets(&mut self, index: usize, dice: &mut Dice) {
        if dice.one_in(20) {
            return self.add_shader(index, dice);
        }
        let assets = &mut self.both[index].assets;
        let (mesh, texture) = (dice.recent(&self.meshes), dice.recent(&self.textures));
        let material = dice.recent(&self.materials);
        let has_mesh = assets.mesh(mesh).is_ok();
        let (has_texture, has_material) =
            (assets.texture(texture).is_ok(), assets.material(material).is_ok());
        match dice.u8(..13) {
            0 | 1 => self.meshes.push(assets.add_mesh(random_mesh(dice))),
            2 | 3 => assert_eq!(assets.replace_mesh(mesh, random_mesh(dice)).is_ok(), has_mesh),
            4 => assert_eq!(assets.remove_mesh(mesh).is_ok(), has_mesh),
            5 => self.textures.push(assets.add_texture(random_texture(dice))),
            6 => {
                let replaced = assets.replace_texture(texture, random_texture(dice));
                assert_eq!(replaced.is_ok(), has_texture);
            }
            7 => assert!(assets.remove_texture(texture).is_err() || has_texture),
            8 | 9 => self.materials.extend(assets.add_material(dice.material(texture))),
            10 | 11 => {
                let replaced = assets.replace_material(material, dice.material(texture));
                assert!(replaced.is_err() || has_material);
            }
            _ => assert_eq!(assets.remove_material(material).is_ok(), has_material),
        }
    }

    fn add_shader(&mut self, index: usize, dice: &mut Dice) {
        let content = &mut self.both[index];
        let mut paint = materials::idle(content);
        (paint.shift, paint.max_displacement) = (dice.vector(), dice.number());
        let material = Material::default().with_shader(paint);
        _ = content.assets.replace_material(dice.recent(&self.materials), material);
    }

    fn edit_models(&mut self, index: usize, dice: &mut Dice) {
        let content = &mut self.both[index];
        if self.models.is_empty() || dice.one_in(4) {
            let parent = Some(dice.recent(&self.nodes)).filter(|_| dice.bool());
            let scene = dice.pick(&[0, 0, 0, usize::MAX]);
            if let Ok(instance) = content.add_model_scene(cube(), scene, parent) {
                self.nodes.extend(instance.nodes().map(|(_, node)| node));
                self.materials.extend(instance.material(0));
                let player = Player::new(instance.clip(0).unwrap());
                self.models.push((instance, player));
            }
            return;
        }
        let chosen = dice.usize(..self.models.len());
        let (instance, player) = &mut self.models[chosen];
        match dice.u8(..8) {
            0 => _ = content.remove_model(instance),
            1 => _ = content.select_variant(instance, dice.pick(&[None, Some(0)])),
            2 => player.set_speed(dice.number()),
            3 => player.seek(dice.number()),
            4 => player.cross_fade(instance.clip(0).unwrap(), duration(dice)),
            _ => content.animate(player, duration(dice)),
        }
    }
}

fn duration(dice: &mut Dice) -> Duration {
    dice.pick(&[Duration::ZERO, Duration::from_millis(300), Duration::MAX])
}

fn random_mesh(dice: &mut Dice) -> Mesh {
    let mut data = triangle_data();
    match dice.u8(..8) {
        0 => return heavy_triangle(),
        1 | 2 => return deformable_triangle(),
        3 => data.topology = Topology::Points,
        4 => data.uv_sets.clear(),
        _ => data.positions.fill_with(|| dice.vector()),
    }
    let is_finite = data.positions.iter().all(|position| position.is_finite());
    let mesh = Mesh::new(data);
    assert_eq!(mesh.is_ok(), is_finite);
    mesh.unwrap_or_else(|_| triangle())
}

fn random_texture(dice: &mut Dice) -> Texture {
    let (width, height) = dice.pick(&[(1, 1), (3, 5), (20_000, 1), (0, 4), (u32::MAX, u32::MAX)]);
    let texels = vec![200; 4 * (width as usize * height as usize).min(20_000)];
    Texture::from_rgba8(width, height, texels).unwrap_or_else(|_| heavy_texture())
}
