//! An X server and a window manager, on which the viewer is used as a person would use it.

use crate::support::{Folder, Process, wait_for};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};
use tempfile::TempDir;

pub type Color = [u8; 3];

pub const BACKGROUND: Color = [0x20, 0x24, 0x2c];
const SCREEN_WIDTH: usize = 1280;
const SCREEN_HEIGHT: usize = 768;

/// An X server and a window manager of the test's own.
pub struct Desktop {
    pub display: String,
    _processes: Vec<Process>,
    screen_folder: TempDir,
    channel_bits: u32,
    pub folder: Folder,
}

impl Desktop {
    pub fn start() -> Self {
        Self::with_channel_bits(8)
    }

    pub fn with_channel_bits(channel_bits: u32) -> Self {
        let folder = Folder::new();
        // In memory, since the server writes its screen out whenever that changes.
        let screen_folder = TempDir::new_in("/dev/shm").unwrap();
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0"]);
        server.arg(format!("{SCREEN_WIDTH}x{SCREEN_HEIGHT}x{}", 3 * channel_bits));
        server.arg("-fbdir").arg(screen_folder.path());
        let mut server = spawn(server.stdout(Stdio::piped()));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
        let display = format!(":{}", number.unwrap().unwrap());

        let mut manager = Command::new("openbox");
        manager.args(["--startup", "touch ready"]).stdout(Stdio::null());
        // Openbox runs commands in the home folder, and must not read the user's key bindings.
        for variable in ["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"] {
            manager.env(variable, folder.path(""));
        }
        let manager = spawn(manager.env("DISPLAY", &display));
        wait_for("the window manager", || folder.path("ready").exists().then_some(()));
        Self { display, _processes: vec![manager, server], screen_folder, channel_bits, folder }
    }

    pub fn open_viewer(&self, arguments: &str) -> Viewer<'_> {
        self.open_scaled_viewer(arguments, "1")
    }

    /// With `scale` pixels to the point.
    pub fn open_scaled_viewer(&self, arguments: &str, scale: &str) -> Viewer<'_> {
        let mut command = self.folder.command(arguments);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command.env("WINIT_X11_SCALE_FACTOR", scale);
        command.stdout(fs::File::create(self.screen_folder.path().join("printed")).unwrap());
        let process = Process(command.spawn().unwrap());
        self.wait_for_color(BACKGROUND);
        let window = self.xdotool("search --onlyvisible --name fire$");
        Viewer { desktop: self, process, window }
    }

    /// The last viewer's standard output so far.
    pub fn printed(&self) -> String {
        fs::read_to_string(self.screen_folder.path().join("printed")).unwrap()
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        let mut command = Command::new("xdotool");
        let done = command.args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        let done = done.expect("xdotool must be installed");
        assert!(done.status.success(), "xdotool {arguments}: {done:?}");
        String::from_utf8(done.stdout).unwrap().trim().to_owned()
    }

    /// Blue, green, red and an unused byte for each pixel. They follow the screen file's header.
    fn screen(&self) -> Vec<u8> {
        let mut file = fs::read(self.screen_folder.path().join("Xvfb_screen0")).unwrap();
        let mut pixels = file.split_off(file.len() - 4 * SCREEN_WIDTH * SCREEN_HEIGHT);
        if self.channel_bits == 10 {
            for pixel in pixels.as_chunks_mut().0 {
                let packed = u32::from_le_bytes(*pixel);
                *pixel =
                    [0, 10, 20, 30].map(|at| (((packed >> at & 1023) * 255 + 511) / 1023) as u8);
            }
        }
        pixels
    }

    /// The box around all pixels of this colour.
    pub fn find(&self, [red, green, blue]: Color) -> Option<Patch> {
        let has_color = |pixel: &[u8; 4]| pixel[0] == blue && pixel[1] == green && pixel[2] == red;
        let screen = self.screen();
        let rows = screen.as_chunks().0.chunks(SCREEN_WIDTH).enumerate();
        let spans = rows.filter_map(|(top, row)| {
            let (left, last) = (row.iter().position(has_color)?, row.iter().rposition(has_color)?);
            Some(Patch { left, top, right: last + 1, bottom: top + 1 })
        });
        spans.reduce(|a, b| Patch {
            left: a.left.min(b.left),
            right: a.right.max(b.right),
            bottom: b.bottom,
            ..a
        })
    }

    pub fn pixel(&self, (x, y): (usize, usize)) -> Color {
        let [blue, green, red, _] = self.screen().as_chunks().0[y * SCREEN_WIDTH + x];
        [red, green, blue]
    }

    #[track_caller]
    pub fn wait_for_color(&self, color: Color) -> Patch {
        self.wait_for_patch(color, |_| true)
    }

    #[track_caller]
    pub fn wait_for_patch(&self, color: Color, is_right: impl Fn(&Patch) -> bool) -> Patch {
        wait_for(&format!("a patch of {color:?}"), || self.find(color).filter(&is_right))
    }

    #[track_caller]
    pub fn wait_for_no(&self, color: Color) {
        wait_for(&format!("{color:?} to go"), || self.find(color).is_none().then_some(()));
    }

    /// Waits until the viewer's background spans this size, with the cube in its middle.
    #[track_caller]
    pub fn wait_for_picture(&self, width: usize, height: usize) {
        self.wait_for_patch(BACKGROUND, |patch| {
            patch.size() == (width, height) && self.pixel(patch.middle()) != BACKGROUND
        });
    }

    #[track_caller]
    pub fn wait_for_motion(&self) {
        for _ in 0..3 {
            let before = self.screen();
            wait_for("the cube to turn", || (self.screen() != before).then_some(()));
        }
    }
}

/// A box of the screen's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    pub left: usize,
    pub top: usize,
    pub right: usize,
    pub bottom: usize,
}

impl Patch {
    pub fn size(&self) -> (usize, usize) {
        (self.right - self.left, self.bottom - self.top)
    }

    pub fn middle(&self) -> (usize, usize) {
        ((self.left + self.right) / 2, (self.top + self.bottom) / 2)
    }
}

fn spawn(command: &mut Command) -> Process {
    let child = command.stderr(Stdio::null()).spawn();
    Process(child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")))
}

pub struct Viewer<'a> {
    desktop: &'a Desktop,
    process: Process,
    pub window: String,
}

impl Viewer<'_> {
    pub fn tell_window(&self, verb: &str, arguments: &str) {
        self.desktop.xdotool(format!("{verb} {} {arguments}", self.window).trim_end());
    }

    pub fn press(&self, key: &str) {
        self.tell_window("windowactivate --sync", &format!("key {key}"));
    }

    pub fn click(&self, (x, y): (usize, usize), button: u8) {
        self.desktop.xdotool(&format!("mousemove {x} {y} click {button}"));
    }

    /// Each step gets a frame, however busy the machine is.
    pub fn drag(&self, (x, y): (usize, usize), button: u8, right: usize) {
        let moved = format!("mousemove {} {y}", x + right);
        for step in
            [format!("mousemove {x} {y} mousedown {button}"), moved, format!("mouseup {button}")]
        {
            self.desktop.xdotool(&step);
            self.wait_for_quiet(Duration::from_millis(300));
        }
    }

    #[track_caller]
    pub fn wait_until_asleep(&self) {
        self.wait_for_quiet(Duration::from_secs(1));
    }

    #[track_caller]
    fn wait_for_quiet(&self, length: Duration) {
        let cpu_ticks = || {
            let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.0.id())).unwrap();
            stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
        };
        wait_for("the viewer to stop using the CPU", || {
            let before = cpu_ticks();
            thread::sleep(length);
            (cpu_ticks() == before).then_some(())
        });
    }

    #[track_caller]
    pub fn leaves_on(self, key: &str) {
        self.press(key);
        self.leaves();
    }

    #[track_caller]
    pub fn leaves(mut self) {
        let status = wait_for("the viewer to leave", || self.process.0.try_wait().unwrap());
        assert!(status.success(), "{status}");
    }
}
