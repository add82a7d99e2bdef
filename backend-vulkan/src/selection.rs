//! Listing the devices and choosing one.

use crate::adapter::{self, Adapter};
use crate::instance::Instance;
use crate::{DeviceChoice, InitError, VulkanConfig};
use fire_core::backend::{DeviceInfo, DeviceKind};

/// A device that the Vulkan loader lists, usable or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceReport {
    /// Its place in the list, for [`DeviceChoice::Index`].
    pub index: usize,
    /// Its name.
    pub name: String,
    /// What kind of processor it is.
    pub kind: DeviceKind,
    /// The driver's name and version.
    pub driver: String,
    /// Its version of Vulkan, such as `Vulkan 1.3.230`.
    pub api: String,
    /// What other APIs, such as CUDA, know it by.
    pub uuid: [u8; 16],
    /// Why it cannot be used, or `None` if it can.
    pub problem: Option<String>,
}

/// A report on each device, and in the same order the adapters of those that are usable.
pub(crate) fn survey(
    instance: &Instance,
    config: &VulkanConfig,
) -> Result<(Vec<DeviceReport>, Vec<Option<Adapter>>), InitError> {
    let devices = instance.physical_devices()?;
    let surface =
        config.window.as_ref().map(|window| instance.create_surface(window)).transpose()?;
    let inspect = |(index, device)| {
        let DeviceInfo { name, kind, driver, api, uuid, .. } = adapter::identify(instance, device);
        let adapter = Adapter::inspect(instance, device, surface, config);
        let problem = adapter.as_ref().err().cloned();
        (DeviceReport { index, name, kind, driver, api, uuid, problem }, adapter.ok())
    };
    let survey = devices.into_iter().enumerate().map(inspect).unzip();
    if let Some(surface) = surface {
        instance.destroy_surface(surface);
    }
    Ok(survey)
}

pub(crate) fn choose(instance: &Instance, config: &VulkanConfig) -> Result<Adapter, InitError> {
    let (reports, mut adapters) = survey(instance, config)?;
    let index = best(reports, config.device.as_ref())?;
    Ok(adapters.swap_remove(index).expect("a device with no problem has an adapter"))
}

/// Among devices of one kind the first wins, since the loader lists the user's preference first.
fn best(mut devices: Vec<DeviceReport>, choice: Option<&DeviceChoice>) -> Result<usize, InitError> {
    if let Some(choice) = choice {
        let matches = |device: &DeviceReport| choice.matches(device.index, &device.name);
        if !devices.iter().any(matches) {
            return Err(InitError::NoSuchDevice { choice: choice.clone(), devices });
        }
        devices.retain(matches);
    }
    let usable = devices.iter().filter(|device| device.problem.is_none());
    let fastest = usable.min_by_key(|device| match device.kind {
        DeviceKind::Discrete => 0,
        DeviceKind::Integrated => 1,
        DeviceKind::Virtual => 2,
        DeviceKind::Software => 4,
        _ => 3,
    });
    fastest.map(|device| device.index).ok_or(InitError::NoUsableDevice(devices))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn laptop() -> Vec<DeviceReport> {
        let device = |index, name: &str, kind, problem: Option<&str>| DeviceReport {
            index,
            name: name.to_owned(),
            kind,
            driver: String::new(),
            api: String::new(),
            uuid: [0; 16],
            problem: problem.map(str::to_owned),
        };
        vec![
            device(0, "llvmpipe", DeviceKind::Software, None),
            device(1, "Acme Old", DeviceKind::Discrete, Some("it is too old")),
            device(2, "Acme Small", DeviceKind::Integrated, None),
            device(3, "Other Small", DeviceKind::Integrated, None),
        ]
    }

    fn chosen(text: &str) -> Result<usize, InitError> {
        best(laptop(), Some(&text.parse().unwrap()))
    }

    #[test]
    fn the_first_usable_device_of_the_fastest_kind_is_the_default() {
        assert_eq!(best(laptop(), None), Ok(2));
    }

    #[test]
    fn a_choice_is_an_index_or_part_of_a_name_in_any_case() {
        assert_eq!(chosen("0"), Ok(0));
        assert_eq!(chosen("OTHER"), Ok(3));
        assert_eq!(chosen("acme"), Ok(2));
    }

    #[test]
    fn an_unusable_choice_is_not_replaced_by_another_device() {
        assert_eq!(chosen("1"), Err(InitError::NoUsableDevice(vec![laptop().remove(1)])));
    }

    #[test]
    fn a_choice_that_matches_nothing_lists_every_device() {
        let choice = DeviceChoice::Index(4);
        assert_eq!(chosen("4"), Err(InitError::NoSuchDevice { choice, devices: laptop() }));
    }
}
