//! What the mock remembers of its calls.

use crate::{Call, CallKind, Event, Outcome, SubmissionRecord};
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Journal {
    pub(crate) recording: bool,
    pub(crate) counts: [usize; CallKind::ALL.len()],
    pub(crate) events: Vec<Event>,
    /// One for each `Submit` in `events` that succeeded.
    pub(crate) submissions: Vec<Arc<SubmissionRecord>>,
}

impl Journal {
    pub(crate) fn new(recording: bool) -> Self {
        let counts = [0; CallKind::ALL.len()];
        Self { recording, counts, events: Vec::new(), submissions: Vec::new() }
    }

    pub(crate) fn note(&mut self, kind: CallKind, event: impl FnOnce() -> (Call, Outcome)) {
        self.counts[kind as usize] += 1;
        if self.recording {
            let (call, outcome) = event();
            self.events.push(Event { call, outcome, thread: std::thread::current().id() });
        }
    }
}
