//! `--effect`: a user's shader file, run on the scene's light.

use anyhow::{Context, Result, ensure};
use fire_core::extend::{Pass, Point, ShaderFile};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub struct Effect(&'static ShaderFile);

impl Effect {
    pub fn load(path: &Path) -> Result<Self> {
        let load = || {
            let file = ShaderFile::load(path)?;
            ensure!(
                file.fullscreen_programs().count() > 0,
                "it has no `@fragment` function that takes a `Pixel`"
            );
            for program in file.fullscreen_programs() {
                if let Some(input) = file.inputs(program).next() {
                    anyhow::bail!("nothing gives `{program}` its `{input}`; make that a `const`");
                }
            }
            Ok(Self(file))
        };
        load().with_context(|| format!("cannot use {} as the effect", path.display()))
    }

    /// Runs its programs in their order.
    pub fn pass(&self) -> Pass {
        let file = self.0;
        Pass::new(Point::AfterScene, |graph| {
            file.fullscreen_programs().for_each(|program| graph.effect(file.call(program)));
        })
    }

    /// Its file, and then those that it imports.
    pub fn files(&self) -> Vec<PathBuf> {
        self.0.sources()
    }
}
