//! A scene beside a naive model of it, edited together at random.

use crate::content::{checker, random_vector, textured, triangles};
use fire_core::glam::{Affine3A, Quat, Vec3, Vec4};
use fire_core::*;
use std::collections::HashMap;

struct Node {
    parent: Option<NodeId>,
    children: Vec<NodeId>,
    local: Affine3A,
    visible: bool,
    drawables: Vec<Drawable>,
}

/// A drawable that the model says is shown.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    /// Its node.
    pub node: NodeId,
    /// Its mesh and material.
    pub drawable: Drawable,
    /// Its transform to world space.
    pub world: Affine3A,
}

/// Content, and a tree of plain nodes that has been through the same edits.
pub struct ModelledScene {
    /// The real thing. Its meshes differ in their number of indices, its materials in colour.
    pub content: SceneContent,
    rng: fastrand::Rng,
    meshes: Vec<MeshId>,
    materials: Vec<MaterialId>,
    nodes: HashMap<NodeId, Node>,
    roots: Vec<NodeId>,
    /// Every id handed out so far, so that stale ones get used too.
    ids: Vec<NodeId>,
    replacements: usize,
}

impl ModelledScene {
    /// An empty scene whose edits follow from `seed`.
    pub fn new(seed: u64) -> Self {
        let mut content = SceneContent::new();
        let meshes = (1..=4).map(|count| content.assets.add_mesh(triangles(count))).collect();
        let texture = content.assets.add_texture(checker(4));
        let material = |index: u8| {
            let mut material =
                if index < 2 { textured(texture) } else { Material::unlit(Vec4::ONE) };
            material.base_color.x = f32::from(index) / 8.0;
            material.double_sided = index % 2 == 1;
            material.alpha_mode = if index == 4 { AlphaMode::Mask } else { AlphaMode::Opaque };
            content.assets.add_material(material).unwrap()
        };
        let materials = (0..5).map(material).collect();
        let (nodes, roots, ids) = Default::default();
        let rng = fastrand::Rng::with_seed(seed);
        Self { content, rng, meshes, materials, nodes, roots, ids, replacements: 0 }
    }

    /// Adds nodes.
    pub fn grow(&mut self, count: usize) {
        (0..count).for_each(|_| self.add());
    }

    /// Gives every root a new transform.
    pub fn move_roots(&mut self) {
        self.roots.clone().into_iter().for_each(|root| self.transform(root));
    }

    /// Makes random edits to the scene.
    pub fn edit(&mut self, count: usize) {
        for _ in 0..count {
            let Some(node) = self.pick().filter(|_| self.rng.u8(..10) >= 3) else {
                self.add();
                continue;
            };
            match self.rng.u8(..14) {
                0 => self.remove(node),
                1..=3 => self.reparent(node),
                4..=6 => self.transform(node),
                7 => self.shear(node),
                8..=10 => self.give_drawables(node),
                11 => self.change_material(node),
                _ => {
                    let visible = self.rng.u8(..3) > 0;
                    self.content.scene.set_visible(node, visible).unwrap();
                    self.node(node).visible = visible;
                }
            }
        }
    }

    /// Replaces a mesh and recolours a material.
    pub fn edit_assets(&mut self) {
        let Drawable { mesh, material, .. } = self.random_drawable();
        let assets = &mut self.content.assets;
        self.replacements += 1;
        assets.replace_mesh(mesh, triangles(self.meshes.len() + self.replacements)).unwrap();
        let mut changed = assets.material(material).unwrap().clone();
        changed.base_color.y = self.rng.f32();
        changed.double_sided = self.rng.bool();
        assets.replace_material(material, changed).unwrap();
    }

    /// What should be drawn, in scene order.
    pub fn expected(&self) -> Vec<Expected> {
        let shown = self.walk().into_iter().filter(|&(_, _, visible)| visible);
        shown
            .flat_map(|(node, world, _)| {
                let drawables = self.nodes[&node].drawables.iter();
                drawables.map(move |&drawable| Expected { node, drawable, world })
            })
            .collect()
    }

    /// Freezes the scene and checks all that it tells against the model.
    pub fn assert_agrees(&mut self, arena: &mut DrawListArena) {
        let (walk, expected) = (self.walk(), self.expected());
        let draws = arena.freeze(&mut self.content);
        let scene = draws.scene();
        assert!(scene.nodes().eq(walk.iter().map(|(node, ..)| *node)));
        assert!(scene.roots().eq(self.roots.iter().copied()));
        assert_eq!(scene.node_count(), self.nodes.len());
        for (id, world, _) in walk {
            let node = &self.nodes[&id];
            assert_eq!(
                (scene.parent(id), scene.is_visible(id)),
                (Ok(node.parent), Ok(node.visible))
            );
            assert!(scene.children(id).unwrap().eq(node.children.iter().copied()));
            assert!(scene.drawables(id).unwrap().eq(node.drawables.iter().copied()));
            assert!(is_close(draws.world_transform(id).unwrap(), world), "frozen {id}");
            assert!(is_close(scene.world_transform(id).unwrap(), world), "walked {id}");
        }
        assert_eq!(draws.items().count(), expected.len());
        for (item, expected) in draws.items().zip(expected) {
            assert_eq!((item.node, item.drawable), (expected.node, expected.drawable));
            assert!(is_close(item.world_transform, expected.world), "{item:?} is not {expected:?}");
        }
    }

    /// Each node in scene order, with its world transform and whether it is shown.
    fn walk(&self) -> Vec<(NodeId, Affine3A, bool)> {
        let mut stack: Vec<_> =
            self.roots.iter().rev().map(|&root| (root, Affine3A::IDENTITY, true)).collect();
        std::iter::from_fn(|| {
            let (id, parent, shown) = stack.pop()?;
            let node = &self.nodes[&id];
            let (world, shown) = (parent * node.local, shown && node.visible);
            stack.extend(node.children.iter().rev().map(|&child| (child, world, shown)));
            Some((id, world, shown))
        })
        .collect()
    }

    fn pick(&mut self) -> Option<NodeId> {
        let id = *self.rng.choice(&self.ids)?;
        let alive = self.nodes.contains_key(&id);
        assert_eq!(self.content.scene.contains(id), alive);
        alive.then_some(id)
    }

    fn pick_parent(&mut self) -> Option<NodeId> {
        self.pick().filter(|_| self.rng.u8(..5) > 0)
    }

    fn node(&mut self, id: NodeId) -> &mut Node {
        self.nodes.get_mut(&id).unwrap()
    }

    fn children_of(&mut self, parent: Option<NodeId>) -> &mut Vec<NodeId> {
        match parent {
            Some(parent) => &mut self.node(parent).children,
            None => &mut self.roots,
        }
    }

    fn random_transform(&mut self) -> Transform {
        let mirror = Vec3::new(if self.rng.u8(..6) == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        let mut vector = || random_vector(&mut self.rng);
        let rotation = Quat::from_scaled_axis(vector() * 2.0);
        Transform { translation: vector(), rotation, scale: (1.0 + 0.1 * vector()) * mirror }
    }

    fn random_drawable(&mut self) -> Drawable {
        let mesh = *self.rng.choice(&self.meshes).unwrap();
        Drawable::new(mesh, *self.rng.choice(&self.materials).unwrap())
    }

    fn add(&mut self) {
        let (parent, transform) = (self.pick_parent(), self.random_transform());
        let id = self.content.scene.add_node(parent, transform).unwrap();
        let (children, drawables) = Default::default();
        let node =
            Node { parent, children, local: transform.to_affine(), visible: true, drawables };
        assert!(self.nodes.insert(id, node).is_none());
        self.children_of(parent).push(id);
        self.ids.push(id);
        if self.rng.bool() {
            self.give_drawables(id);
        }
    }

    fn detach(&mut self, id: NodeId) {
        self.children_of(self.nodes[&id].parent).retain(|&other| other != id);
    }

    fn remove(&mut self, id: NodeId) {
        self.content.scene.remove_node(id).unwrap();
        self.detach(id);
        let mut doomed = vec![id];
        while let Some(id) = doomed.pop() {
            doomed.extend(self.nodes.remove(&id).unwrap().children);
        }
    }

    fn reparent(&mut self, id: NodeId) {
        let parent = self.pick_parent();
        let result = self.content.scene.set_parent(id, parent);
        if std::iter::successors(parent, |above| self.nodes[above].parent).any(|above| above == id)
        {
            return assert_eq!(result, Err(SceneError::Cycle(id)));
        }
        result.unwrap();
        self.detach(id);
        self.children_of(parent).push(id);
        self.node(id).parent = parent;
    }

    fn transform(&mut self, id: NodeId) {
        let (transform, scene) = (self.random_transform(), &mut self.content.scene);
        if self.rng.bool() {
            scene.set_transform(id, transform).unwrap();
        } else {
            scene.set_scale(id, transform.scale).unwrap();
            scene.set_rotation(id, transform.rotation).unwrap();
            scene.set_translation(id, transform.translation).unwrap();
        }
        self.node(id).local = transform.to_affine();
    }

    fn shear(&mut self, id: NodeId) {
        let mut matrix = self.random_transform().to_affine();
        matrix.matrix3.y_axis += 0.3 * matrix.matrix3.x_axis;
        self.content.scene.set_matrix(id, matrix).unwrap();
        self.node(id).local = matrix;
    }

    fn give_drawables(&mut self, id: NodeId) {
        let drawables: Vec<_> = (0..self.rng.u8(..4)).map(|_| self.random_drawable()).collect();
        self.content.scene.set_drawables(id, &drawables).unwrap();
        self.node(id).drawables = drawables;
    }

    fn change_material(&mut self, id: NodeId) {
        let (index, material) = (self.rng.usize(..3), self.random_drawable().material);
        let result = self.content.scene.set_material(id, index, material);
        let changed = self.node(id).drawables.get_mut(index).map(|it| it.material = material);
        assert_eq!(result, changed.ok_or(SceneError::UnknownDrawable(id)));
    }
}

/// Whether two transforms differ by no more than rounding.
pub fn is_close(a: Affine3A, b: Affine3A) -> bool {
    a.abs_diff_eq(b, 1e-3)
}
