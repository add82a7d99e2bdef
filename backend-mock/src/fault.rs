//! Failures on demand.

use crate::CallKind;

/// A way for a call to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// The swapchain is out of date from this call on.
    OutOfDate,
    /// The swapchain is suboptimal from this call on.
    Suboptimal,
    /// This one wait or acquisition runs out of time.
    Timeout,
    /// This one call runs out of memory.
    OutOfMemory,
    /// The surface is lost until it is restored.
    SurfaceLost,
    /// The device is lost, and every later call that can fail says so.
    DeviceLost,
    /// This one recorder call unwinds with an [`InjectedPanic`], without running the panic hook.
    Panic,
}

/// The payload of a [`Fault::Panic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InjectedPanic;

impl CallKind {
    /// The ways in which this method can be made to fail.
    pub fn faults(self) -> &'static [Fault] {
        use Fault::*;
        match self {
            Self::Map | Self::Destroy => &[],
            Self::PollTimeline | Self::PollFence => &[Timeout, OutOfMemory, DeviceLost],
            Self::Acquire => {
                &[OutOfDate, Suboptimal, Timeout, OutOfMemory, SurfaceLost, DeviceLost]
            }
            Self::Present => &[OutOfDate, Suboptimal, OutOfMemory, SurfaceLost, DeviceLost],
            Self::CreateSurface
            | Self::RestoreSurface
            | Self::SurfaceSupport
            | Self::CreateSwapchain => &[OutOfMemory, SurfaceLost, DeviceLost],
            Self::ResetCommands | Self::BeginCommands | Self::EndCommands => {
                &[OutOfMemory, DeviceLost, Panic]
            }
            _ if self.is_command() => &[Panic],
            _ => &[OutOfMemory, DeviceLost],
        }
    }
}

#[derive(Debug)]
struct Planned {
    /// `None` for any kind that can fail in this way.
    kind: Option<CallKind>,
    calls_to_spare: usize,
    fault: Fault,
}

/// The faults that have not happened yet.
#[derive(Debug, Default)]
pub(crate) struct FaultPlan(Vec<Planned>);

impl FaultPlan {
    pub(crate) fn add(&mut self, kind: Option<CallKind>, calls_to_spare: usize, fault: Fault) {
        self.0.push(Planned { kind, calls_to_spare, fault });
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Counts a call, and says how it fails. Of two faults that are due, the later one waits.
    pub(crate) fn next(&mut self, kind: CallKind) -> Option<Fault> {
        let mut due = None;
        for (index, planned) in self.0.iter_mut().enumerate() {
            if planned.kind.map_or(kind.faults().contains(&planned.fault), |only| only == kind) {
                match planned.calls_to_spare.checked_sub(1) {
                    Some(fewer) => planned.calls_to_spare = fewer,
                    None => due = due.or(Some(index)),
                }
            }
        }
        due.map(|index| self.0.remove(index).fault)
    }
}
