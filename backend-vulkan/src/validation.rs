//! Collecting what the validation layer finds.

use crate::quirks;
use ash::vk;
use ash::vk::{
    DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind,
};
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// One fault can repeat in every frame, so the log has to stop growing.
const MOST_MESSAGES: usize = 256;

/// The validation layer's findings, which also go to the `log` facade.
///
/// Clones share one log. Keep one and read it after dropping the renderer, since that is when
/// leaks are reported.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Findings>>);

#[derive(Debug, Default)]
struct Findings {
    error_count: usize,
    messages: Vec<String>,
}

impl ValidationLog {
    /// How many errors have been reported.
    pub fn error_count(&self) -> usize {
        lock(&self.0).error_count
    }

    /// The first 256 errors and warnings, oldest first.
    pub fn messages(&self) -> Vec<String> {
        lock(&self.0).messages.clone()
    }

    /// Describes a messenger that writes here. A clone of `self` must outlive that messenger.
    pub(crate) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::GENERAL | Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(receive))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

fn lock(findings: &Mutex<Findings>) -> MutexGuard<'_, Findings> {
    findings.lock().unwrap_or_else(PoisonError::into_inner)
}

fn record(findings: &Mutex<Findings>, severity: Severity, kind: Kind, message: String) {
    // The rest is advice on speed, and the loader's remarks on drivers that we do not use.
    if !kind.contains(Kind::VALIDATION) || quirks::is_false_warning(&message) {
        log::debug!("{message}");
        return;
    }
    let is_error = severity.contains(Severity::ERROR);
    log::log!(if is_error { log::Level::Error } else { log::Level::Warn }, "{message}");
    let mut findings = lock(findings);
    findings.error_count += usize::from(is_error);
    if findings.messages.len() < MOST_MESSAGES {
        findings.messages.push(message);
    }
}

unsafe extern "system" fn receive(
    severity: Severity,
    kind: Kind,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    findings: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer lends valid data for this call, and `findings` is the pointer from
    // `messenger_info`, whose log outlives the messenger.
    let (name, text, findings) = unsafe {
        let data = &*data;
        (data.message_id_name_as_c_str(), data.message_as_c_str(), &*findings.cast())
    };
    let [name, text] = [name, text].map(|part| part.unwrap_or_default().to_string_lossy());
    // Only older layers repeat the rule's name in the text.
    let message = if text.contains(&*name) { text.into_owned() } else { format!("{name}: {text}") };
    record(findings, severity, kind, message);
    vk::FALSE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_validation_errors_are_counted() {
        let log = ValidationLog::default();
        record(&log.0, Severity::ERROR, Kind::GENERAL, "a broken driver manifest".into());
        record(&log.0, Severity::WARNING, Kind::VALIDATION, "a warning".into());
        record(&log.0, Severity::ERROR, Kind::VALIDATION, "an error".into());
        assert_eq!(log.clone().error_count(), 1);
        assert_eq!(log.messages(), ["a warning", "an error"]);
    }

    #[test]
    fn only_the_lookup_that_we_never_make_is_left_out() {
        let log = ValidationLog::default();
        let warning = |name| format!("WARNING-vkGetDeviceProcAddr-device: trying to grab {name}");
        for name in ["vkGetPhysicalDeviceVideoEncodeQualityLevelPropertiesKHR", "vkCreateDevice"] {
            record(&log.0, Severity::WARNING, Kind::VALIDATION, warning(name));
        }
        assert_eq!(log.messages(), [warning("vkCreateDevice")]);
    }

    #[test]
    fn a_full_log_still_counts() {
        let log = ValidationLog::default();
        for _ in 0..MOST_MESSAGES + 10 {
            record(&log.0, Severity::ERROR, Kind::VALIDATION, String::new());
        }
        assert_eq!((log.error_count(), log.messages().len()), (MOST_MESSAGES + 10, MOST_MESSAGES));
    }
}
