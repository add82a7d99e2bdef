//! A long offscreen run with edits, streaming and resizes, in which nothing may grow.
//!
//! It has a process to itself, since it measures all of it. It needs no display, layer or file, so
//! the built program can be copied to another machine. `FIRE_STRESS=1` makes it 100,000 frames.

#![cfg(target_os = "linux")]

use fire_backend_vulkan::interception::{Call, intercept};
use fire_backend_vulkan::{Renderer, Vulkan};
use fire_core::glam::{Quat, Vec3};
use fire_core::*;
use fire_tests::content::{checker, triangles};
use fire_tests::tour::{Look, cube, heavy_texture, heavy_triangle, two_worlds};
use fire_tests::{effort, materials, passes};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use std::alloc::System;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

static VULKAN_OBJECTS: AtomicU64 = AtomicU64::new(0);

/// Each round goes through all of these, with the same edits, and so ends as the last one did.
const SIZES: [(u32, u32); 4] = [(24, 16), (9, 31), (40, 24), (16, 16)];

/// What is measured, and how far it may rise above the most of the first rounds. The threads'
/// timing decides how many fences and blocks were needed at once, and the C heap settles slowly.
const MEASURES: [(&str, u64); 5] = [
    ("Vulkan objects", 4),
    ("device bytes used", 0),
    ("device bytes reserved", 0),
    ("heap bytes", 32 << 10),
    ("resident bytes", 16 << 20),
];

fn count_objects(Call { name, .. }: Call) {
    // Command buffers go with their pool.
    if name.starts_with("vkCreate")
        || name == "vkAllocateMemory"
        || name == "vkAllocateDescriptorSets"
    {
        VULKAN_OBJECTS.fetch_add(1, Relaxed);
    } else if name.starts_with("vkDestroy") || name.starts_with("vkFree") {
        VULKAN_OBJECTS.fetch_sub(1, Relaxed);
    }
}

struct Soak {
    renderer: Renderer,
    target: TargetId<Vulkan>,
    arena: DrawListArena,
    content: SceneContent,
    /// Every pass, for a few frames at each size, and the cheapest view for the rest.
    views: [View; 2],
}

impl Soak {
    fn draw(&mut self, view: usize) {
        let draws = self.arena.freeze(&mut self.content);
        let outcome = self.renderer.draw_frame(self.target, &draws, &self.views[view]).unwrap();
        assert_eq!(outcome, FrameOutcome::Presented);
    }

    /// Resizes, streams an object in, draws `frames` with an edit in each, and takes it out again.
    fn stretch(&mut self, (width, height): (u32, u32), frames: usize) {
        self.renderer.resize(self.target, Extent::new(width, height)).unwrap();
        let (heavy, content) = ((heavy_triangle(), heavy_texture()), &mut self.content);
        let node = Look::Full.add(content, heavy, Vec3::new(-2.5, 0.0, 1.1), |_| {});
        let model = content.add_model(cube()).unwrap();
        let first = content.scene.roots().next().unwrap();
        let edited = content.scene.drawables(first).unwrap().next().unwrap();
        let texture = content.assets.textures().next().unwrap().0;
        for frame in 0..frames {
            let SceneContent { scene, assets, .. } = &mut self.content;
            scene.set_rotation(model.root(), Quat::from_rotation_y(frame as f32)).unwrap();
            match frame % 10 {
                1 => _ = assets.replace_mesh(edited.mesh, triangles(1 + frame % 7)).unwrap(),
                3 => _ = assets.replace_texture(texture, checker(1 + frame as u32 % 9)).unwrap(),
                5 => {
                    let mut material = assets.material(edited.material).unwrap().clone();
                    material.roughness = frame as f32 / frames as f32;
                    assets.replace_material(edited.material, material).unwrap();
                }
                _ => scene.set_visible(first, frame % 10 != 7).unwrap(),
            }
            self.draw(usize::from(frame >= 2));
        }
        // A fast device gets here before the upload thread does.
        while self.renderer.prepare(&self.arena.freeze(&mut self.content)).unwrap().waiting > 0 {
            std::thread::yield_now();
        }
        assert_eq!(self.renderer.read_pixels(self.target).unwrap().extent().width, width);

        let content = &mut self.content;
        let streamed = content.scene.drawables(node).unwrap().next().unwrap();
        content.scene.remove_node(node).unwrap();
        content.assets.remove_mesh(streamed.mesh).unwrap();
        let material = content.assets.remove_material(streamed.material).unwrap();
        content.assets.remove_texture(material.textures().next().unwrap().1.texture).unwrap();
        content.remove_model(&model).unwrap();
    }

    /// A user's material and pass, on content and memory that are new each time, with a ticket.
    fn extend(&mut self) {
        let (mut content, mut view) = (materials::painted_cube(), Look::Plain.view());
        view.passes.push(passes::every_call(&extend::LastingBuffer::new(12)));
        let (renderer, draws) = (&mut self.renderer, self.arena.freeze(&mut content));
        renderer.draw_frame(self.target, &draws, &view).unwrap();
        let [read, _unread] = [(); 2].map(|()| renderer.request_pixels(self.target).unwrap());
        renderer.wait_pixels(&read).unwrap();
    }

    /// A batch on a target of its own, and memory to share, as far as the device has them.
    fn batch(&mut self) {
        let (renderer, (mut content, batch)) = (&mut self.renderer, two_worlds());
        let target = match renderer.create_batch_target(Extent::new(12, 8)) {
            Err(Error::Device(DeviceError::Unsupported(_))) => return,
            other => other.unwrap(),
        };
        // Or the batch would be empty, and the upload thread still busy when memory is measured.
        let draws = self.arena.freeze(&mut content);
        while renderer.prepare(&draws).unwrap().waiting > 0 {
            std::thread::yield_now();
        }
        renderer.draw_batch(target, &draws, &batch).unwrap();
        let ticket = renderer.request_pictures(target).unwrap();
        renderer.wait_pictures(&ticket).unwrap();
        if renderer.info().device.shares_memory {
            renderer.share_semaphores(target).unwrap();
            renderer.create_shared_buffer(1 << 20).unwrap();
        }
        renderer.destroy_target(target).unwrap();
    }

    fn measure(&mut self) -> [u64; MEASURES.len()] {
        self.renderer.prepare(&self.arena.freeze(&mut self.content)).unwrap();
        self.renderer.wait_idle().unwrap();
        let (device, heap) = (self.renderer.memory_usage(), HEAP.stats());
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let resident = status.split_whitespace().skip_while(|word| *word != "VmRSS:").nth(1);
        [
            VULKAN_OBJECTS.load(Relaxed),
            device.used,
            device.reserved,
            (heap.bytes_allocated - heap.bytes_deallocated) as u64,
            resident.unwrap().parse::<u64>().unwrap() << 10,
        ]
    }
}

fn soak() {
    let (rounds, frames) = effort((10, 12), (250, 100));
    let mut config = RendererConfig::default();
    (config.uploads, config.gpu_timings) = (Uploads::stream(1 << 16), true);
    config.recording = Recording::Participants(2);
    let mut renderer = Renderer::with_config(Vulkan::new().unwrap(), config).unwrap();
    println!("{}", renderer.info().device.name);
    let target = renderer.create_offscreen_target(Extent::default()).unwrap();
    let (content, views) = (Look::Full.content(), [Look::Full.view(), Look::Plain.view()]);
    let mut soak = Soak { renderer, target, arena: DrawListArena::new(), content, views };

    let mut samples = Vec::with_capacity(rounds);
    for _ in 0..rounds {
        soak.views[0].environment = Environment::uniform(Vec3::splat(0.5));
        for size in SIZES {
            soak.stretch(size, frames);
            soak.extend();
            soak.batch();
        }
        samples.push(soak.measure());
    }

    println!("{} frames, {} resizes", rounds * SIZES.len() * frames, rounds * SIZES.len());
    let (early, late) = samples.split_at((rounds / 10).max(3));
    let mut grown = Vec::new();
    for (index, (name, slack)) in MEASURES.into_iter().enumerate() {
        let [early, late] =
            [early, late].map(|part| part.iter().map(|it| it[index]).max().unwrap());
        println!("{name}: at most {early} in the first rounds, and {late} after them");
        assert_ne!(early, 0, "{name} are not measured");
        grown.extend((late > early + slack).then_some(name));
    }
    assert_eq!(grown, [""; 0]);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn memory_and_objects_stay_flat() {
    let watch = |call| {
        count_objects(call);
        None
    };
    intercept(watch, soak);
    // The instance and the device, whose destruction is not reported.
    assert_eq!(VULKAN_OBJECTS.load(Relaxed), 2);
}
