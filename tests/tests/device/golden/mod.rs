//! Stored pictures of every pass and shader family. `docs/testing.md` says how to update them.
//!
//! A picture is a function that sets up a [`Stage`], and asks [`Stage::has`] before it uses each
//! feature that it is there to show. It is then drawn again without each of them, and must no
//! longer match, so the tolerance cannot hide the loss of one.

/// One test for each group of pictures, which share a device and so their pipelines.
macro_rules! golden {
    ($test:ident: $($picture:ident),+) => {
        #[test]
        #[ignore = "needs a Vulkan device"]
        fn $test() {
            super::check(&[$(super::Golden {
                name: stringify!($picture),
                png: include_bytes!(concat!("pictures/", stringify!($picture), ".png")),
                draw: $picture,
            }),+]);
        }
    };
}

mod compare;
mod lighting;
mod materials;
mod output;
mod stage;

use compare::Difference;
use fire_core::backend::DeviceKind;
use fire_core::{RendererConfig, When};
use fire_tests::device::{Rig, validated};
use image::RgbaImage;
use stage::Stage;
use std::path::{Path, PathBuf};

const UPDATE: &str = "FIRE_UPDATE_GOLDEN";

struct Golden {
    name: &'static str,
    /// Embedded, so that the test program runs on a machine without the sources.
    png: &'static [u8],
    draw: fn(&mut Stage<'_>) -> RgbaImage,
}

fn check(pictures: &[Golden]) {
    let mut failures = Vec::new();
    // Whatever the device is, it draws through the paths of both kinds, and for a GPU in compute if it can.
    for kind in [DeviceKind::Software, DeviceKind::Discrete] {
        let mut config = RendererConfig::default();
        config.tuned_for = Some(kind);
        config.compute_path = if kind == DeviceKind::Software { When::Never } else { When::Always };
        validated(|device| {
            let mut rig = Rig::new(device, config);
            for picture in pictures {
                let found = picture.check(&mut rig, kind == DeviceKind::Software);
                failures.extend(found.into_iter().map(|failure| format!("as {kind:?}: {failure}")));
            }
        });
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

impl Golden {
    /// Returns what is wrong, so that one run reports every picture. The reference run also proves
    /// each feature, and is the one that updates the stored picture.
    fn check(&self, rig: &mut Rig, is_reference: bool) -> Vec<String> {
        let name = self.name;
        let mut stage = Stage::new(rig, None);
        let got = (self.draw)(&mut stage);
        let features = stage.into_features();
        assert!(!features.is_empty(), "{name} names no feature");

        let stored = if std::env::var_os(UPDATE).is_some_and(|value| value == "1") {
            if !is_reference {
                return Vec::new();
            }
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/device/golden/pictures");
            compare::save(&got, &folder.join(format!("{name}.png"))).unwrap();
            got.clone()
        } else {
            let hint = |error| panic!("{name}.png: {error}; {UPDATE}=1 writes it");
            image::load_from_memory(self.png).unwrap_or_else(hint).into_rgba8()
        };

        let mut failures = Vec::new();
        let difference = Difference::between(&stored, &got);
        println!("{name}: {difference}");
        if !difference.is_tolerated() {
            let files = [("got", &got), ("difference", &difference.picture())].map(|(kind, it)| {
                let path = failure_folder().join(format!("{name}.{kind}.png"));
                match compare::save(it, &path) {
                    Ok(()) => path.display().to_string(),
                    Err(error) => format!("{} (not written: {error})", path.display()),
                }
            });
            failures.push(format!("{name} changed: {difference}\n  {}", files.join("\n  ")));
        }
        for feature in features.into_iter().filter(|_| is_reference) {
            let without = (self.draw)(&mut Stage::new(rig, Some(feature)));
            let difference = Difference::between(&stored, &without);
            println!("{name} without {feature}: {difference}");
            if difference.is_tolerated() {
                failures.push(format!("{name} still matches without {feature}: {difference}"));
            }
        }
        failures
    }
}

/// `golden` in cargo's target folder, or in the temporary one on a machine that lacks it.
fn failure_folder() -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().filter(|it| it.is_dir());
    target.map_or_else(std::env::temp_dir, Path::to_owned).join("golden")
}
