//! Another program's side of the clipboard.

use super::desktop::{Desktop, Viewer};
use super::dropping::{connect, hand_over};
use crate::support::wait_for;
use x11rb::CURRENT_TIME;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{Atom, ConnectionExt};

fn atom(server: &impl Connection, name: &str) -> Atom {
    server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
}

/// `None` until something has been copied.
pub fn read(desktop: &Desktop) -> Option<String> {
    let (server, window) = connect(desktop);
    let [clipboard, text] = ["CLIPBOARD", "UTF8_STRING"].map(|name| atom(&server, name));
    server.convert_selection(window, clipboard, text, text, CURRENT_TIME).unwrap().check().unwrap();
    let property = wait_for("the clipboard", || match server.poll_for_event().unwrap()? {
        Event::SelectionNotify(answer) => Some(answer.property),
        _ => None,
    });
    let value = || server.get_property(true, window, property, text, 0, 1024).unwrap().reply();
    (property != x11rb::NONE).then(|| String::from_utf8(value().unwrap().value).unwrap())
}

/// Copies `text`, and presses Ctrl+V in the viewer.
pub fn paste(desktop: &Desktop, viewer: &Viewer<'_>, text: &str) {
    let (server, window) = connect(desktop);
    let clipboard = atom(&server, "CLIPBOARD");
    server.set_selection_owner(window, clipboard, CURRENT_TIME).unwrap().check().unwrap();
    viewer.press("ctrl+v");
    hand_over(&server, text);
}
