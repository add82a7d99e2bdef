//! Divides memory among the models that a run holds at once.
//!
//! Each may take an equal share. One that needs more waits until the others are gone, and then has
//! all of it, so whether a model fits does not depend on its neighbours.

use crate::model::{self, LoadArgs};
use anyhow::Result;
use fire_core::Model;
use fire_core::backend::DeviceKind;
use fire_core::gltf::LoadErrorKind;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

#[derive(Default)]
pub struct Turns {
    /// The most models that are held at once.
    shares: usize,
    /// Until it is known, it is taken to be the kind that needs the most.
    device: OnceLock<DeviceKind>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    holders: usize,
    /// Whether a turn alone is held or waited for. No other turn starts meanwhile.
    is_claimed: bool,
}

/// The right to hold memory. Unlike a lock's guard, it can follow a model to the drawing thread.
pub struct Turn {
    turns: Arc<Turns>,
    pub is_alone: bool,
}

impl Turns {
    pub fn new(shares: usize) -> Arc<Self> {
        Arc::new(Self { shares, ..Self::default() })
    }

    /// Keep the turn until the model and the renderer's copy of it are freed.
    pub fn load(self: &Arc<Self>, args: &LoadArgs, file: Option<&Path>) -> Result<(Turn, Model)> {
        let attempt = |turn: Turn| {
            let loader = (args.loader())
                .memory_shares(if turn.is_alone { 1 } else { self.shares })
                .drawn_on(self.device.get().copied().unwrap_or(DeviceKind::Software));
            model::load_with(&loader, file).map(|model| (turn, model))
        };
        Ok(match attempt(self.shared()) {
            Err(error) if error.kind() == LoadErrorKind::OutOfMemory => attempt(self.alone()),
            other => other,
        }?)
    }

    pub fn shared(self: &Arc<Self>) -> Turn {
        self.wait_until(|state| !state.is_claimed).holders += 1;
        Turn { turns: self.clone(), is_alone: false }
    }

    fn alone(self: &Arc<Self>) -> Turn {
        self.wait_until(|state| !state.is_claimed).is_claimed = true;
        self.wait_until(|state| state.holders == 0).holders += 1;
        Turn { turns: self.clone(), is_alone: true }
    }

    fn wait_until(&self, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let state = self.changed.wait_while(state, |state| !is_ready(state));
        state.unwrap_or_else(PoisonError::into_inner)
    }
}

impl Turn {
    /// Ends the turn in which the device started, or failed to.
    pub fn end_with_device(self, kind: Option<DeviceKind>) {
        _ = kind.map(|kind| self.turns.device.set(kind));
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = self.turns.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.holders -= 1;
        state.is_claimed &= !self.is_alone;
        self.turns.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    #[test]
    fn a_turn_alone_overlaps_no_other_and_every_turn_comes() {
        let (turns, held, taken) = (Turns::new(4), AtomicUsize::new(0), AtomicUsize::new(0));
        let take = |round: usize| {
            let turn = if round.is_multiple_of(3) { turns.alone() } else { turns.shared() };
            let before = held.fetch_add(1, SeqCst);
            std::thread::yield_now();
            let after = held.fetch_sub(1, SeqCst);
            assert!(!turn.is_alone || (before, after) == (0, 1));
            taken.fetch_add(1, SeqCst);
        };
        std::thread::scope(|scope| {
            (0..4).for_each(|_| _ = scope.spawn(|| (0..200).for_each(take)))
        });
        assert_eq!(taken.into_inner(), 800);
    }
}
