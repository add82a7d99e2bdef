//! Finding the Vulkan loader library.

use ash::{Entry, LoadingError};
use std::path::PathBuf;

/// The loader that the system finds by name, or else one where an installer puts it.
pub(crate) fn open() -> Result<Entry, LoadingError> {
    // SAFETY: the system's Vulkan loader is sound to load, and `Instance` keeps it while in use.
    unsafe { Entry::load() }.or_else(|error| {
        let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from);
        // SAFETY: as above.
        let load = |path| unsafe { Entry::load_from(path) }.ok();
        installed_paths(std::env::consts::OS, sdk).into_iter().find_map(load).ok_or(error)
    })
}

/// macOS no longer looks in `/usr/local/lib`, where the SDK installs the loader, and never looked
/// in Homebrew's folder.
fn installed_paths(os: &str, sdk: Option<PathBuf>) -> Vec<PathBuf> {
    if os != "macos" {
        return Vec::new();
    }
    // A relative path would run whatever library the working directory holds.
    let sdk = sdk.filter(|sdk| sdk.has_root()).map(|sdk| sdk.join("lib"));
    let folders = sdk.into_iter().chain(["/usr/local/lib", "/opt/homebrew/lib"].map(PathBuf::from));
    folders.map(|folder| folder.join("libvulkan.1.dylib")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_macos_looks_further_and_never_in_the_working_directory() {
        let all = ["/sdk/lib", "/usr/local/lib", "/opt/homebrew/lib"]
            .map(|folder| PathBuf::from(folder).join("libvulkan.1.dylib"));
        assert_eq!(installed_paths("macos", Some("/sdk".into())), all);
        assert_eq!(installed_paths("macos", Some("".into())), all[1..]);
        assert_eq!(installed_paths("macos", None), all[1..]);
        assert!(installed_paths("linux", Some("/sdk".into())).is_empty());
    }
}
