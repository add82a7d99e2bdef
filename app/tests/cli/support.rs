//! Running the binary in an empty folder.

use image::RgbaImage;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};
use tempfile::TempDir;
use walkdir::WalkDir;

/// Far more than anything takes, so that only a hang reaches it.
const DEADLINE: Duration = Duration::from_secs(120);

pub const NO_DRIVER: &[(&str, &str)] =
    &[("VK_DRIVER_FILES", "/nonexistent.json"), ("VK_ICD_FILENAMES", "/nonexistent.json")];

/// A working directory that has nothing to do with the project.
pub struct Folder(TempDir);

/// How a run ended.
#[derive(Debug)]
pub struct Ended {
    pub command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A process that is stopped if the test leaves it behind.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Polls until `condition` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut condition: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = condition() {
            return value;
        }
        assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(30));
    }
}

/// The bytes of each file below `name`, by its path from there.
pub fn files_under(folder: &Folder, name: &str) -> BTreeMap<String, Vec<u8>> {
    let root = folder.path(name);
    let files = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let named = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        (name, fs::read(path).unwrap())
    };
    files.filter(|path| path.is_file()).map(named).collect()
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file_names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// The binary with `arguments`, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fire"));
        command.args(arguments.split_terminator(' ')).current_dir(self.0.path());
        command.env_remove("FIRE_LOG").stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Ended {
        self.run_with(arguments, &[])
    }

    pub fn run_with(&self, arguments: &str, environment: &[(&str, &str)]) -> Ended {
        Self::finish(self.command(arguments).envs(environment.iter().copied()), arguments)
    }

    /// Runs with `input` on standard input.
    pub fn run_fed(&self, arguments: &str, input: &[u8]) -> Ended {
        let source = Self::new();
        fs::write(source.path("in"), input).unwrap();
        let input = fs::File::open(source.path("in")).unwrap();
        Self::finish(self.command(arguments).stdin(input), arguments)
    }

    fn finish(command: &mut Command, arguments: &str) -> Ended {
        let logs = Self::new();
        command.stdout(fs::File::create(logs.path("out")).unwrap());
        command.stderr(fs::File::create(logs.path("err")).unwrap());
        let mut process = Process(command.spawn().unwrap());
        let code = wait_for(arguments, || process.0.try_wait().unwrap()).code();
        let read = |name| fs::read_to_string(logs.path(name)).unwrap();
        Ended { command: arguments.to_owned(), code, stdout: read("out"), stderr: read("err") }
    }

    /// Writes the demo cube as a binary glTF file, after `edit` has changed its JSON.
    pub fn write_cube(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let glb = fire_assets::CUBE_GLB;
        let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
        let (json, binary_chunk) = glb[20..].split_at(length);
        let mut document = serde_json::from_slice(json).unwrap();
        edit(&mut document);
        let mut json = document.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let lengths = [20 + json.len() + binary_chunk.len(), json.len()];
        let [total, of_json] = lengths.map(|length| (length as u32).to_le_bytes());
        let file = [&glb[..8], &total, &of_json, b"JSON", &json, binary_chunk].concat();
        fs::write(self.path(name), file).unwrap();
    }

    /// Writes a Radiance image of one texel.
    pub fn write_sky(&self, name: &str, exponent: u8) {
        let head = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20";
        fs::write(self.path(name), [&head[..], &[exponent]].concat()).unwrap();
    }

    /// Writes GPU instances of the cube, or if `triangles` is above 1 of that many with no area.
    pub fn write_instances(&self, name: &str, instances: u32, triangles: u32) {
        self.write_cube(name, |cube| {
            let accessors = cube["accessors"].as_array_mut().unwrap();
            let first = accessors.len();
            accessors.push(json!({"componentType": 5126, "count": instances, "type": "VEC3"}));
            if triangles > 1 {
                accessors
                    .push(json!({"componentType": 5126, "count": 3 * triangles, "type": "VEC3"}));
                cube["meshes"][0]["primitives"] = json!([{"attributes": {"POSITION": first + 1}}]);
            }
            cube["extensionsUsed"] = json!(["EXT_mesh_gpu_instancing"]);
            cube["nodes"][0]["extensions"] =
                json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": first}}});
        });
    }

    /// Writes a model of nine cubes, so that each of four participants has several to draw.
    pub fn write_nine_cubes(&self, name: &str) {
        self.write_cube(name, |document| {
            let node = |i: i32| json!({"mesh": 0, "translation": [i % 3 * 3, i / 3 * 3, 0]});
            document["nodes"] = (0..9).map(node).collect();
            document["scenes"][0]["nodes"] = (0..9).collect();
        });
    }
}

impl Ended {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        let Self { command, stdout, stderr, .. } = &self;
        let clean = self.code == Some(code) && !stderr.contains("panicked");
        assert!(clean, "`fire {command}` ended with {:?}:\n{stdout}\n{stderr}", self.code);
        self
    }

    /// The standard output of a run that succeeded.
    #[track_caller]
    pub fn output(self) -> String {
        self.exits(0).stdout
    }

    /// The one line that a run with `--json` printed.
    #[track_caller]
    pub fn json(self) -> Value {
        let output = self.output();
        assert_eq!(output.lines().count(), 1, "{output}");
        serde_json::from_str(&output).unwrap()
    }

    /// Asserts a failure with one message, which holds each of `words`.
    #[track_caller]
    pub fn fails_naming(self, words: &[&str]) {
        let Self { stdout, stderr, .. } = self.exits(1);
        let errors: Vec<_> = stderr.lines().filter(|line| line.starts_with("error: ")).collect();
        assert!(errors.len() == 1 && stdout.is_empty(), "not one message:\n{stdout}\n{stderr}");
        assert!(words.iter().all(|word| errors[0].contains(word)), "{words:?} not in: {stderr}");
    }
}
