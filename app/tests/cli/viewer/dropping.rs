//! Other programs' messages to the viewer: a file manager's side of XDND, and a request to close.

use super::desktop::{Desktop, Viewer};
use crate::support::wait_for;
use std::path::Path;
use std::thread;
use std::time::Duration;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, ConnectionExt, EventMask, PropMode, WindowClass};
use x11rb::wrapper::ConnectionExt as _;

const VERSION: u32 = 5;

/// A connection of its own, and a window to hear the viewer's answers with.
pub fn connect(desktop: &Desktop) -> (impl Connection, xproto::Window) {
    let (server, screen) = x11rb::connect(Some(&desktop.display)).unwrap();
    let source = server.generate_id().unwrap();
    let (root, class) = (server.setup().roots[screen].root, WindowClass::INPUT_ONLY);
    server.create_window(0, source, root, 0, 0, 1, 1, 0, class, 0, &Default::default()).unwrap();
    (server, source)
}

/// Sends what a window manager does when the close button is pressed. Openbox grabs its keys anew
/// when a keyboard is first used, so it may miss the first Alt+F4.
pub fn ask_to_close(desktop: &Desktop, viewer: &Viewer<'_>) {
    let ((server, _), target) = (connect(desktop), viewer.window.parse().unwrap());
    let atom =
        |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let data = [atom("WM_DELETE_WINDOW"), x11rb::CURRENT_TIME, 0, 0, 0];
    let event = xproto::ClientMessageEvent::new(32, target, atom("WM_PROTOCOLS"), data);
    server.send_event(false, target, EventMask::NO_EVENT, event).unwrap().check().unwrap();
}

/// Drops nothing, over and over, each time once the viewer has answered. That draws no frame.
pub fn drop_nothing(desktop: &Desktop, viewer: &Viewer<'_>, times: usize) {
    let ((server, source), target) = (connect(desktop), viewer.window.parse().unwrap());
    let drop = server.intern_atom(false, b"XdndDrop").unwrap().reply().unwrap().atom;
    for _ in 0..times {
        let event = xproto::ClientMessageEvent::new(32, target, drop, [source, 0, 0, 0, 0]);
        server.send_event(false, target, EventMask::NO_EVENT, event).unwrap().check().unwrap();
        let hear = || {
            thread::sleep(Duration::from_micros(100));
            server.poll_for_event().unwrap()
        };
        wait_for("an answer", || (0..20).find_map(|_| hear()));
    }
}

/// Answers the next request for a selection that `server` owns, in whichever type was asked for.
pub fn hand_over(server: &impl Connection, text: &str) {
    let request =
        wait_for("a request for the selection", || match server.poll_for_event().unwrap()? {
            Event::SelectionRequest(request) => Some(request),
            _ => None,
        });
    let xproto::SelectionRequestEvent { time, requestor, selection, target, property, .. } =
        request;
    server
        .change_property8(PropMode::REPLACE, requestor, property, target, text.as_bytes())
        .unwrap();
    let (response_type, sequence) = (xproto::SELECTION_NOTIFY_EVENT, 0);
    let answer = xproto::SelectionNotifyEvent {
        response_type,
        sequence,
        time,
        requestor,
        selection,
        target,
        property,
    };
    server.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap().check().unwrap();
}

/// Returns once the viewer has taken the file.
pub fn drop_file(desktop: &Desktop, viewer: &Viewer<'_>, file: &Path) {
    let ((server, source), target) = (connect(desktop), viewer.window.parse().unwrap());
    let atom =
        |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    server.set_selection_owner(source, atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap();
    let tell = |message: &str, data: [u32; 5]| {
        let event = xproto::ClientMessageEvent::new(32, target, atom(message), data);
        server.send_event(false, target, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    };
    let hear = || server.poll_for_event().unwrap();

    let list = atom("text/uri-list");
    tell("XdndEnter", [source, VERSION << 24, list, 0, 0]);
    tell("XdndPosition", [source, 0, 0, x11rb::CURRENT_TIME, atom("XdndActionCopy")]);
    hand_over(&server, &format!("file://{}\r\n", file.display()).replace(' ', "%20"));
    tell("XdndDrop", [source, 0, x11rb::CURRENT_TIME, 0, 0]);
    let finished = atom("XdndFinished");
    wait_for("the drop to finish", || {
        matches!(hear()?, Event::ClientMessage(message) if message.type_ == finished).then_some(())
    });
}
