//! What a material's shader adds to its class.

use crate::TextureSlot;
use crate::backend::{BindLayout, BindingKind, DeviceInfo, TextureKind};
use crate::render::programs::MATERIAL_LAYOUT;
use crate::user_shader::{MaterialShader, ShaderFile};
use fire_shaders::user::UserProgram;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

const SLOTS: usize = TextureSlot::OF_SHADER.len();

/// The shader's textures and parameters come first, so that every group is one run of this.
static LAYOUT: [BindingKind; SLOTS + 1 + MATERIAL_LAYOUT.len()] = {
    let mut kinds = [BindingKind::Texture(TextureKind::Flat); _];
    kinds[SLOTS] = BindingKind::Uniform;
    kinds.split_at_mut(SLOTS + 1).1.copy_from_slice(MATERIAL_LAYOUT);
    kinds
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct ShaderClass {
    file: &'static ShaderFile,
    pub(super) textures: u8,
    /// It is part of the class so that a new value has the nodes' bounds made again.
    pub(crate) max_displacement: f32,
    /// As its code was when the class was made.
    pub(crate) runs_in_compute: bool,
}

fn runs_in_compute(program: &UserProgram, device: &DeviceInfo) -> bool {
    program.runs_in_compute() && (device.loops_in_compute || program.loops.is_empty())
}

impl ShaderClass {
    pub(super) fn of(shader: &MaterialShader, device: &DeviceInfo) -> Self {
        let textures = shader.textures.iter().flatten().count() as u8;
        let runs_in_compute =
            shader.file.material_program().is_ok_and(|it| runs_in_compute(it, device));
        Self {
            file: shader.file,
            textures,
            max_displacement: shader.max_displacement,
            runs_in_compute,
        }
    }

    /// Its code as it is now. A reload keeps its inputs.
    pub(crate) fn program(self) -> &'static UserProgram {
        self.file.material_program().expect("the material was validated when it was added")
    }

    /// The same, unless a reload has made it one for the rasteriser.
    pub(crate) fn compute_program(self, device: &DeviceInfo) -> Option<&'static UserProgram> {
        Some(self.program()).filter(|it| runs_in_compute(it, device))
    }

    /// Of a group that ends with the first `count` bindings of any material's.
    pub(super) fn layout(self, count: usize) -> BindLayout {
        &LAYOUT[SLOTS - usize::from(self.textures)..SLOTS + 1 + count]
    }

    /// The path comes first, so that batches are drawn in the same order in every run.
    fn key(&self) -> (&'static str, u32, bool, *const ShaderFile) {
        (self.file.path(), self.max_displacement.to_bits(), self.runs_in_compute, self.file)
    }
}

impl Ord for ShaderClass {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for ShaderClass {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ShaderClass {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for ShaderClass {}

impl Hash for ShaderClass {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.file, state);
    }
}
