//! `fire devices`: each device, and why it is or is not usable.

use crate::gpu::Gpu;
use crate::terminal::{self, escape};
use anyhow::Result;
use fire_backend_vulkan::{DeviceReport, Vulkan};
use fire_core::backend::DeviceKind;

pub fn run(gpu: &Gpu) -> Result<()> {
    let config = gpu.config();
    for DeviceReport { index, name, kind, driver, api, problem, .. } in Vulkan::devices(&config)? {
        let (name, kind, driver) = (escape(name), describe(kind), escape(driver));
        let verdict = match problem {
            Some(problem) => format!("not usable: {problem}"),
            None => "usable: it has Vulkan 1.3, a graphics queue and every feature needed".into(),
        };
        terminal::print(format_args!("{index}: {name}\n   {kind}, {driver}, {api}\n   {verdict}"))?;
    }
    // Starting it is the only proof that a device works.
    let chosen = gpu.renderer(None, Default::default())?.info().device.name.clone();
    gpu.check_validation()?;
    terminal::print(format_args!("\nPictures are drawn on {}.", escape(chosen)))
}

fn describe(kind: DeviceKind) -> &'static str {
    match kind {
        DeviceKind::Discrete => "discrete GPU",
        DeviceKind::Integrated => "integrated GPU",
        DeviceKind::Virtual => "virtual GPU",
        DeviceKind::Software => "software",
        _ => "other",
    }
}
