//! Proof that the mock reports each rule.
//!
//! Only the core can call a backend, and it breaks no rule. So each test takes the calls of a real
//! session, spoils them in one way, and replays them on a fresh device.

/// Applies `$edit` to every call that matches.
macro_rules! edit {
    ($trace:ident, $call:pat => $edit:expr) => {
        for call in &mut $trace.calls {
            if let $call = call {
                $edit;
            }
        }
    };
}

/// Applies `$edit` to every recorded command that matches.
macro_rules! edit_commands {
    ($trace:ident, $command:pat => $edit:expr) => {
        edit!($trace, Call::Record(_, $command) => $edit)
    };
}

/// The pattern of a hazard between two kinds of work.
macro_rules! missing_barrier {
    ($from:ident, $to:ident) => {
        MissingBufferBarrier(_, BufferBarrier { from: Stages::$from, to: Stages::$to })
    };
}

/// A test of a violation that must follow from spoiling the trace, which is `of_session` unless named.
macro_rules! reports {
    ($session:ident; $($name:ident: |$trace:ident| $spoil:expr => $violation:pat,)*) => {$(
        #[test]
        fn $name() {
            let $trace = &mut Trace::$session();
            $spoil;
            let found = $trace.replay();
            assert!(found.iter().any(|found| matches!(found, $violation)), "{found:#?}");
        }
    )*};
    ($($tests:tt)*) => { reports! { of_session; $($tests)* } };
}

mod commands;
mod compute;
mod hazards;
mod interfaces;
mod lifetimes;
mod presentation;
mod sessions;
mod trace;

use trace::Trace;

#[test]
fn an_unspoilt_session_is_clean() {
    assert_eq!(Trace::of_session().replay(), []);
    assert_eq!(Trace::of_session_without_present_fences().replay(), []);
    assert_eq!(Trace::of_lit_session().replay(), []);
    assert_eq!(Trace::of_compute_session().replay(), []);
}

#[test]
fn leaving_out_or_repeating_any_call_never_panics() {
    for whole in [Trace::of_session(), Trace::of_compute_session()] {
        let mut caught = 0;
        for index in 0..whole.calls.len() {
            let (mut shorter, mut longer) = (whole.clone(), whole.clone());
            longer.calls.insert(index, shorter.calls.remove(index));
            caught += [shorter, longer].iter().filter(|trace| !trace.replay().is_empty()).count();
        }
        assert!(caught > whole.calls.len(), "{caught} of twice {}", whole.calls.len());
    }
}

#[test]
fn a_timeline_rises_as_late_as_the_latency_says() {
    use crate::Latency::*;
    let late = |latency| {
        let mut trace = Trace::of_session_without_present_fences();
        trace.config.latency = latency;
        trace.unfinished_after_submitting(20)
    };
    assert_eq!([Immediate, Behind(3), UntilWaited].map(late), [0, 3, 20]);
    let by_seed = || (0..20).map(|seed| late(Random(seed))).collect::<Vec<_>>();
    assert!(by_seed() == by_seed() && by_seed().contains(&0) && by_seed().iter().any(|&n| n > 0));
}
