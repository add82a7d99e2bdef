//! The journal as text.

use crate::journal::Journal;
use crate::{Call, Event, Outcome};
use fire_core::backend::Resource;
use std::fmt::{Display, Formatter, Result};

fn destroyed(event: &Event) -> Option<Resource> {
    if let Call::Destroy(resource) = event.call { Some(resource) } else { None }
}

impl Display for Journal {
    /// Threads record in any order, so commands appear where they run: under their submission.
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let mut events: Vec<_> =
            self.events.iter().filter(|event| event.call.command_buffer().is_none()).collect();
        // The core empties hash tables whose keys differ from one run to the next.
        for run in events.chunk_by_mut(|a, b| destroyed(a).and(destroyed(b)).is_some()) {
            run.sort_by_key(|event| destroyed(event));
        }
        let mut submissions = self.submissions.iter();
        for event in events {
            match &event.outcome {
                Outcome::Done => writeln!(f, "{:?}", event.call)?,
                outcome => writeln!(f, "{:?} -> {outcome:?}", event.call)?,
            }
            if let (Call::Submit(submission), Outcome::Done) = (&event.call, &event.outcome) {
                for (buffer, command) in submissions.next().iter().flat_map(|it| it.commands()) {
                    let indent = if submission.commands == Some(buffer) { 2 } else { 4 };
                    writeln!(f, "{:indent$}{command:?}", "")?;
                }
            }
        }
        Ok(())
    }
}
