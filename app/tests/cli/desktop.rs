//! The viewer under a window manager, resized, minimised and closed as a person would do it.

#![cfg(target_os = "linux")]

use crate::support::{Folder, Process, wait_for};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

/// The viewer's background, as the screen stores it.
const BACKGROUND: [u8; 3] = [0x2c, 0x24, 0x20];
const SCREEN_WIDTH: usize = 1024;
const SCREEN_HEIGHT: usize = 768;

/// An X server and a window manager of the test's own.
struct Desktop {
    display: String,
    _processes: Vec<Process>,
    folder: Folder,
}

impl Desktop {
    fn start() -> Self {
        let folder = Folder::new();
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0"]);
        server.arg(format!("{SCREEN_WIDTH}x{SCREEN_HEIGHT}x24")).arg("-fbdir").arg(folder.path(""));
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
        Self { display, _processes: vec![manager, server], folder }
    }

    /// Without validation: a live resize races with the size that the layer remembers.
    fn open_viewer(&self, arguments: &str) -> Viewer<'_> {
        let mut command = self.folder.command(arguments);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        let process = Process(command.spawn().unwrap());
        self.wait_for_picture(800, 600);
        let window = self.xdotool("search --onlyvisible --name ^fire$");
        Viewer { desktop: self, process, window }
    }

    fn xdotool(&self, arguments: &str) -> String {
        let mut command = Command::new("xdotool");
        let done = command.args(arguments.split(' ')).env("DISPLAY", &self.display).output();
        let done = done.expect("xdotool must be installed");
        assert!(done.status.success(), "xdotool {arguments}: {done:?}");
        String::from_utf8(done.stdout).unwrap().trim().to_owned()
    }

    /// Four bytes a pixel, which follow the header of the server's screen file.
    fn screen(&self) -> Vec<u8> {
        let mut file = fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        file.split_off(file.len() - 4 * SCREEN_WIDTH * SCREEN_HEIGHT)
    }

    /// Waits until the viewer's background spans this size, with the cube in its middle.
    #[track_caller]
    fn wait_for_picture(&self, width: usize, height: usize) {
        wait_for(&format!("a picture of {width}x{height}"), || {
            let screen = self.screen();
            let (pixels, _) = screen.as_chunks::<4>();
            let is_background = |pixel: &[u8; 4]| pixel[..3] == BACKGROUND;
            let first = pixels.iter().position(is_background)?;
            let span = pixels.iter().rposition(is_background)? - first;
            let middle = first + height / 2 * SCREEN_WIDTH + width / 2;
            let fits = span == (height - 1) * SCREEN_WIDTH + width - 1;
            (fits && !is_background(&pixels[middle])).then_some(())
        });
    }

    #[track_caller]
    fn wait_for_motion(&self) {
        for _ in 0..3 {
            let before = self.screen();
            wait_for("the cube to turn", || (self.screen() != before).then_some(()));
        }
    }
}

fn spawn(command: &mut Command) -> Process {
    let child = command.stderr(Stdio::null()).spawn();
    Process(child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")))
}

struct Viewer<'a> {
    desktop: &'a Desktop,
    process: Process,
    window: String,
}

impl Viewer<'_> {
    fn tell_window(&self, verb: &str, arguments: &str) {
        self.desktop.xdotool(format!("{verb} {} {arguments}", self.window).trim_end());
    }

    #[track_caller]
    fn wait_until_asleep(&self) {
        let cpu_ticks = || {
            let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.0.id())).unwrap();
            stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
        };
        wait_for("the viewer to stop using the CPU", || {
            let before = cpu_ticks();
            thread::sleep(Duration::from_secs(1));
            (cpu_ticks() == before).then_some(())
        });
    }

    #[track_caller]
    fn leaves_on(mut self, key: &str) {
        self.tell_window("windowactivate --sync", &format!("key {key}"));
        let status = wait_for("the viewer to leave", || self.process.0.try_wait().unwrap());
        assert!(status.success(), "{status}");
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn the_turning_cube_follows_resizes_sleeps_while_minimised_and_closes() {
    let desktop = Desktop::start();
    let viewer = desktop.open_viewer("");
    for (width, height) in [(300, 500), (850, 200), (320, 240)] {
        viewer.tell_window("windowsize", &format!("{width} {height}"));
        desktop.wait_for_picture(width, height);
    }
    desktop.wait_for_motion();
    viewer.tell_window("windowminimize", "");
    viewer.wait_until_asleep();
    viewer.tell_window("windowactivate", "");
    desktop.wait_for_picture(320, 240);
    desktop.wait_for_motion();
    viewer.leaves_on("alt+F4");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_still_model_uses_no_cpu_and_is_drawn_again_when_resized() {
    let desktop = Desktop::start();
    let viewer = desktop.open_viewer("--animation none");
    viewer.wait_until_asleep();
    viewer.tell_window("windowsize", "400 450");
    desktop.wait_for_picture(400, 450);
    viewer.leaves_on("Escape");
}
