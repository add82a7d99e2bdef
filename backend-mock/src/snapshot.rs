//! The journal as text.

use crate::journal::Journal;
use crate::{Call, Outcome};
use std::fmt::{Display, Formatter, Result};

impl Display for Journal {
    /// Threads record in any order, so commands appear where they run: under their submission.
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let mut submissions = self.submissions.iter();
        for event in self.events.iter().filter(|event| event.call.command_buffer().is_none()) {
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
