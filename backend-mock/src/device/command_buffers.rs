//! The life of a command buffer, and where each command may lie.

use super::Device;
use crate::command::Spares;
use crate::{CallKind, Command, Violation};
use fire_core::backend::{AttachmentFormats, CommandLevel, CommandsHandle};
use std::thread::{self, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Initial,
    Recording,
    Executable,
    /// A secondary that this primary has recorded the execution of.
    Claimed(CommandsHandle),
    /// Submitted, which a recording can be only once.
    Spent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    OutsidePass,
    Drawing,
    Executing,
}

#[derive(Debug)]
pub(crate) struct CommandBuffer {
    pub(crate) level: CommandLevel,
    pub(crate) stage: Stage,
    /// The thread that began it.
    pub(crate) thread: ThreadId,
    pub(crate) inherited: Option<AttachmentFormats>,
    pub(crate) commands: Vec<Command>,
    pub(crate) spares: Spares,
    scope: Scope,
}

impl CommandBuffer {
    /// The scope after `command`, if it may come next.
    fn scope_after(&self, command: &Command) -> Option<Scope> {
        use Command::*;
        let (needed, next) = match command {
            BeginPass(pass) if pass.secondaries => (Scope::OutsidePass, Scope::Executing),
            BeginPass(_) => (Scope::OutsidePass, Scope::Drawing),
            EndPass if self.level == CommandLevel::Secondary => return None,
            EndPass => return (self.scope != Scope::OutsidePass).then_some(Scope::OutsidePass),
            Execute(_) => (Scope::Executing, Scope::Executing),
            // They serve dispatches outside a pass, and draws inside one.
            BindPipeline(_) | BindGroup(..) | PushConstants(_) => {
                return (self.scope != Scope::Executing).then_some(self.scope);
            }
            SetViewport(..)
            | SetFaces(_)
            | BindGeometry(..)
            | Draw(_)
            | DrawIndexed(_)
            | DrawInstances(..)
            | DrawInstancesIndirect(_)
            | DrawIndirect(..) => (Scope::Drawing, Scope::Drawing),
            Transition(_) | BufferBarrier(_) | CopyBuffer(_) | FillBuffer(..) | CopyToImage(..)
            | CopyFromImage(..) | Blit(..) | ResetTimestamps(..) | WriteTimestamp(..)
            | Dispatch(_) | DispatchIndirect(..) => (Scope::OutsidePass, Scope::OutsidePass),
        };
        (self.scope == needed).then_some(next)
    }
}

impl Device {
    pub(crate) fn create_commands(&mut self, level: CommandLevel) -> CommandsHandle {
        let handle = self.add(CommandsHandle::from_raw, "", 0);
        let buffer = CommandBuffer {
            level,
            stage: Stage::Initial,
            thread: thread::current().id(),
            inherited: None,
            commands: Vec::new(),
            spares: Spares::default(),
            scope: Scope::OutsidePass,
        };
        self.command_buffers.insert(handle, buffer);
        handle
    }

    pub(crate) fn reset_commands(&mut self, handle: CommandsHandle) {
        self.exists(handle);
        self.violations.check(!self.in_flight(handle), Violation::ResetInFlight(handle.into()));
        if let Some(buffer) = self.command_buffers.get_mut(&handle) {
            buffer.spares.reclaim(&mut buffer.commands);
            buffer.stage = Stage::Initial;
        }
    }

    pub(crate) fn begin_commands(
        &mut self,
        handle: CommandsHandle,
        pass: Option<&AttachmentFormats>,
    ) {
        let call = CallKind::BeginCommands;
        let Some(buffer) = self.commands_at(handle, Stage::Initial, call) else { return };
        let secondary = buffer.level == CommandLevel::Secondary;
        buffer.stage = Stage::Recording;
        buffer.thread = thread::current().id();
        buffer.inherited = pass.cloned();
        buffer.scope = if secondary { Scope::Drawing } else { Scope::OutsidePass };
        self.violations.require(secondary == pass.is_some(), call, "just secondaries inherit");
    }

    pub(crate) fn end_commands(&mut self, handle: CommandsHandle) {
        let call = CallKind::EndCommands;
        let Some(buffer) = self.commands_at(handle, Stage::Recording, call) else { return };
        buffer.stage = Stage::Executable;
        let closed = buffer.level == CommandLevel::Secondary || buffer.scope == Scope::OutsidePass;
        self.violations.check(closed, Violation::MisplacedCommand(handle, call));
    }

    pub(crate) fn record(&mut self, handle: CommandsHandle, command: Command) {
        // On a lost device `begin` fails, and a caller may only learn of it from `end`.
        if self.lost {
            return;
        }
        let call = command.kind();
        command.for_each_resource(|resource| _ = self.exists(resource));
        if let Command::Execute(secondaries) = &command {
            self.violations.require(!secondaries.is_empty(), call, "something is executed");
            secondaries.iter().for_each(|&secondary| self.claim(secondary, handle));
        }
        let Some(buffer) = self.commands_at(handle, Stage::Recording, call) else { return };
        match buffer.scope_after(&command) {
            Some(scope) => {
                buffer.scope = scope;
                buffer.commands.push(command);
            }
            None => self.violations.report(Violation::MisplacedCommand(handle, call)),
        }
    }

    fn claim(&mut self, secondary: CommandsHandle, primary: CommandsHandle) {
        let call = CallKind::Execute;
        let Some(buffer) = self.commands_at(secondary, Stage::Executable, call) else { return };
        if buffer.level == CommandLevel::Secondary {
            buffer.stage = Stage::Claimed(primary);
        } else {
            self.violations.report(Violation::CommandBufferState(secondary, call));
        }
    }

    /// The command buffer, if it exists and is at `stage`.
    pub(crate) fn commands_at(
        &mut self,
        handle: CommandsHandle,
        stage: Stage,
        by: CallKind,
    ) -> Option<&mut CommandBuffer> {
        let Some(buffer) = self.command_buffers.get_mut(&handle) else {
            self.violations.report(Violation::UseAfterDestroy(handle.into()));
            return None;
        };
        let shared = buffer.stage == Stage::Recording && buffer.thread != thread::current().id();
        self.violations.check(!shared, Violation::PoolOnTwoThreads(handle));
        let ready = buffer.stage == stage;
        self.violations.check(ready, Violation::CommandBufferState(handle, by)).then_some(buffer)
    }
}
