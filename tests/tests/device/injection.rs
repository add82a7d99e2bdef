//! Errors from the driver itself, beneath the backend, so that its own clean-up runs.

use crate::desktop::{extent_of, open_window};
use fire_backend_vulkan::interception::{Call, Failure, intercept};
use fire_backend_vulkan::{InitError, Renderer, Vulkan, VulkanConfig};
use fire_core::*;
use fire_tests::device::validated;
use fire_tests::effort;
use fire_tests::tour::{self, Host, Look};
use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use winit::window::Window;

/// Fails a call whenever the calls that led to it, since its step was last tried, are new. Trying a
/// step until it succeeds so fails each of its calls in turn, all on one device.
struct Saboteur {
    failure: Failure,
    caller: ThreadId,
    /// Whether the caller's thread has yet to fail in this try. The upload thread always may.
    is_armed: bool,
    /// A hash of the calls so far, on the upload thread and on the caller's.
    histories: [u64; 2],
    hasher: RandomState,
    seen: HashSet<u64>,
    failed: Vec<&'static str>,
}

impl Saboteur {
    fn decide(&mut self, call: Call) -> Option<Failure> {
        let is_caller = thread::current().id() == self.caller;
        if !call.failures.contains(&self.failure) || is_caller && !self.is_armed {
            return None;
        }
        let history = &mut self.histories[usize::from(is_caller)];
        *history = self.hasher.hash_one((*history, is_caller, call.name));
        self.seen.insert(*history).then(|| {
            *history = 0;
            self.is_armed &= !is_caller;
            self.failed.push(call.name);
            self.failure
        })
    }
}

struct Sabotaged {
    saboteur: Arc<Mutex<Saboteur>>,
    window: Arc<Window>,
}

impl Sabotaged {
    /// Runs `body` under validation, and returns each call that was failed.
    fn run(
        failure: Failure,
        present_fences: bool,
        body: impl FnOnce(&mut Self, &VulkanConfig),
    ) -> Vec<&'static str> {
        let (caller, is_armed) = (thread::current().id(), false);
        let (histories, hasher, seen, failed) = Default::default();
        let saboteur = Saboteur { failure, caller, is_armed, histories, hasher, seen, failed };
        let mut host = Self { saboteur: Arc::new(Mutex::new(saboteur)), window: open_window() };
        let saboteur = host.saboteur.clone();
        let hook = move |call| saboteur.lock().unwrap().decide(call);
        intercepted(&host.window.clone(), present_fences, hook, |config| body(&mut host, config));
        std::mem::take(&mut host.saboteur.lock().unwrap().failed)
    }

    /// Runs `step` with one call due to fail. Returns whether one did.
    fn armed<T>(&self, step: impl FnOnce() -> T) -> (T, bool) {
        let arm = |is_armed| {
            let mut saboteur = self.saboteur.lock().unwrap();
            saboteur.histories[1] = 0;
            std::mem::replace(&mut saboteur.is_armed, is_armed)
        };
        arm(true);
        (step(), !arm(false))
    }

    fn check(&self, error: &DeviceError) {
        let failure = self.saboteur.lock().unwrap().failure;
        let is_expected = match error {
            DeviceError::OutOfMemory => {
                matches!(failure, Failure::OutOfHostMemory | Failure::OutOfDeviceMemory)
            }
            DeviceError::SurfaceLost => failure == Failure::SurfaceLost,
            DeviceError::Driver(_) => failure == Failure::InitializationFailed,
            _ => false,
        };
        assert!(is_expected, "{failure:?} became: {error}");
    }
}

impl Host for Sabotaged {
    type Backend = Vulkan;

    fn window(&self) -> (fire_backend_vulkan::Window, Extent) {
        (self.window.clone().into(), extent_of(&self.window))
    }

    fn attempt<T>(&mut self, mut step: impl FnMut() -> Result<Option<T>, Error>) -> Option<T> {
        self.saboteur.lock().unwrap().seen.clear();
        for _ in 0..20_000 {
            match self.armed(&mut step).0 {
                Ok(Some(value)) => return Some(value),
                Ok(None) => {}
                Err(Error::Device(error)) => self.check(&error),
                Err(error) => panic!("no fault explains: {error}"),
            }
        }
        panic!("a step never succeeds");
    }
}

fn intercepted<T>(
    window: &Arc<Window>,
    present_fences: bool,
    hook: impl FnMut(Call) -> Option<Failure> + Send + 'static,
    body: impl FnOnce(&VulkanConfig) -> T,
) -> T {
    validated(|config| {
        let mut config = config.clone();
        (config.window, config.present_fences) = (Some(window.clone().into()), present_fences);
        intercept(hook, || body(&config))
    })
}

fn renderer(config: &VulkanConfig) -> Result<Renderer, Error> {
    Renderer::with_config(Vulkan::with_config(config).unwrap(), tour::config())
}

/// A tour that ends when the device is lost.
struct Undisturbed(Arc<Window>);

impl Host for Undisturbed {
    type Backend = Vulkan;

    fn window(&self) -> (fire_backend_vulkan::Window, Extent) {
        (self.0.clone().into(), extent_of(&self.0))
    }

    fn attempt<T>(&mut self, mut step: impl FnMut() -> Result<Option<T>, Error>) -> Option<T> {
        match step() {
            Ok(value) => Some(value.expect("the frame is shown")),
            Err(Error::Device(DeviceError::DeviceLost)) => None,
            Err(error) => panic!("no fault explains: {error}"),
        }
    }
}

/// The picture of a tour on which the device is lost at this one of the calls that can report it,
/// and the names of those calls.
fn tour_until_lost(
    (look, present_fences): (Look, bool),
    lost_at: Option<usize>,
    content: &mut SceneContent,
) -> (Option<Picture>, Vec<&'static str>) {
    let (mut host, (calls, names)) = (Undisturbed(open_window()), std::sync::mpsc::channel());
    let mut count = 0..;
    let hook = move |call: Call| {
        call.failures.contains(&Failure::DeviceLost).then(|| calls.send(call.name))?.unwrap();
        (count.next() == lost_at).then_some(Failure::DeviceLost)
    };
    let picture = intercepted(&host.0.clone(), present_fences, hook, |config| {
        let renderer = host.attempt(|| renderer(config).map(Some))?;
        tour::run(&mut host, renderer, look, content)
    });
    (picture, names.try_iter().collect())
}

/// Takes a tour with each call failing in turn, and checks that those include `names`.
fn sweep(failures: &[Failure], look: Look, names: &str) {
    let expected = tour_until_lost((look, true), None, &mut look.content()).0;
    assert!(
        expected.as_ref().is_some_and(|it| it.rgba8().chunks(4).any(|p| *p != it.rgba8()[..4]))
    );
    let mut reached = BTreeSet::new();
    for (index, &failure) in failures.iter().enumerate() {
        for &present_fences in effort(&[index % 2 == 0][..], &[true, false]) {
            let failed = Sabotaged::run(failure, present_fences, |host, config| {
                let picture = tour::run(host, renderer(config).unwrap(), look, &mut look.content());
                assert!(picture == expected, "the picture differs after {failure:?}");
            });
            println!("{} calls failed with {failure:?}", failed.len());
            reached.extend(failed);
        }
    }
    assert_reached(&reached, names);
}

#[track_caller]
fn assert_reached(reached: &BTreeSet<&str>, names: &str) {
    let missed = names.split_whitespace().filter(|name| !reached.contains(&*format!("vk{name}")));
    assert_eq!(missed.collect::<Vec<_>>(), [""; 0]);
}

const ALLOCATING: &str = "AllocateMemory MapMemory BindBufferMemory BindImageMemory CreateBuffer \
    CreateImage CreateImageView CreateSampler CreateDescriptorSetLayout CreateDescriptorPool \
    AllocateDescriptorSets CreateShaderModule CreatePipelineLayout CreateGraphicsPipelines \
    CreateQueryPool GetQueryPoolResults WaitSemaphores CreateSemaphore \
    CreateCommandPool AllocateCommandBuffers ResetCommandPool BeginCommandBuffer EndCommandBuffer \
    QueueSubmit2 CreateXlibSurfaceKHR CreateSwapchainKHR GetSwapchainImagesKHR AcquireNextImageKHR \
    QueuePresentKHR";

#[test]
#[ignore = "needs a Vulkan device"]
fn every_call_of_a_plain_tour_runs_out_of_memory() {
    sweep(&[Failure::OutOfHostMemory, Failure::OutOfDeviceMemory], Look::Plain, ALLOCATING);
}

/// It needs no window, so that it runs on servers, whose devices share memory. lavapipe does not.
#[test]
#[ignore = "needs a Vulkan device"]
fn every_call_of_sharing_runs_out_of_memory() {
    let countdown = Arc::new(Mutex::new(None));
    let (due, (failed, names)) = (countdown.clone(), std::sync::mpsc::channel());
    let hook = move |call: Call| {
        let mut due = due.lock().unwrap();
        let left: usize = due.filter(|_| call.failures.contains(&Failure::OutOfHostMemory))?;
        *due = left.checked_sub(1);
        (left == 0).then(|| failed.send(call.name).map(|()| Failure::OutOfHostMemory).unwrap())
    };
    let share = |config: &VulkanConfig| {
        let mut renderer = renderer(config).unwrap();
        if !renderer.info().device.shares_memory {
            let refusal = renderer.create_shared_buffer(64).unwrap_err();
            return assert!(matches!(refusal, Error::Device(DeviceError::Unsupported(_))));
        }
        let target = renderer.create_batch_target(Extent::new(8, 8)).unwrap();
        for nth in 0.. {
            *countdown.lock().unwrap() = Some(nth);
            let made =
                renderer.create_shared_buffer(64).and_then(|_| renderer.share_semaphores(target));
            *countdown.lock().unwrap() = None;
            match made {
                Ok(_) => break,
                Err(error) => assert!(matches!(error, Error::Device(DeviceError::OutOfMemory))),
            }
        }
        let expected = "AllocateMemory BindBufferMemory GetMemoryFdKHR GetSemaphoreFdKHR";
        assert_reached(&names.try_iter().collect(), expected);
    };
    validated(|config| intercept(hook, || share(config)));
}

/// The layer sees only whole blocks of memory, not what is lost inside one.
#[test]
#[ignore = "needs a Vulkan device"]
fn a_picture_that_ran_out_of_memory_leaves_none_in_use() {
    let failed = Sabotaged::run(Failure::OutOfDeviceMemory, true, |host, config| {
        let mut renderer = renderer(config).unwrap();
        let (mut arena, mut nothing) = (DrawListArena::new(), SceneContent::new());
        let (draws, view) = (arena.freeze(&mut nothing), Look::Plain.view());
        renderer.wait_idle().unwrap();
        let before = renderer.memory_usage().used;
        let create = || renderer.create_offscreen_target(Extent::new(8, 8)).map(Some);
        let target = host.attempt(create).unwrap();
        host.attempt(|| renderer.draw_frame(target, &draws, &view).map(Some)).unwrap();
        host.attempt(|| renderer.read_pixels(target).map(Some)).unwrap();
        renderer.destroy_target(target).unwrap();
        drop(nothing);
        renderer.wait_idle().unwrap();
        assert_eq!(renderer.memory_usage().used, before);
    });
    assert_reached(&failed.into_iter().collect(), "BindBufferMemory BindImageMemory");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_call_of_a_full_tour_runs_out_of_memory() {
    let failures = [Failure::OutOfDeviceMemory, Failure::OutOfHostMemory];
    sweep(&failures[..effort(1, 2)], Look::Full, ALLOCATING);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_presentation_call_meets_each_of_its_failures() {
    use Failure::*;
    let names = "CreateSwapchainKHR AcquireNextImageKHR QueuePresentKHR \
        GetPhysicalDeviceSurfaceSupportKHR GetPhysicalDeviceSurfaceCapabilitiesKHR";
    sweep(&[SurfaceLost, OutOfDate, Suboptimal, Timeout, InitializationFailed], Look::Plain, names);
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_device_lost_at_any_call_is_destroyed_cleanly_and_a_new_one_draws_the_same_assets() {
    let mut reached = BTreeSet::new();
    for &present_fences in effort(&[true][..], &[true, false]) {
        let setting = (Look::Plain, present_fences);
        let calls = tour_until_lost(setting, None, &mut Look::Plain.content()).1;
        let is_last_of_its_name = |at: &usize| !calls[at + 1..].contains(&calls[*at]);
        let is_first_of_its_name = |at: &usize| !calls[..*at].contains(&calls[*at]);
        let chosen = |at: &usize| {
            at.is_multiple_of(effort(16, 1)) || is_first_of_its_name(at) || is_last_of_its_name(at)
        };
        for at in (0..calls.len()).filter(chosen) {
            let mut content = Look::Plain.content();
            // The upload thread makes the order of calls differ a little from run to run.
            reached.extend(tour_until_lost(setting, Some(at), &mut content).1.get(at));
            let picture = fire_tests::device::on_device(|rig| {
                rig.view = Look::Plain.view();
                rig.picture(&mut content)
            });
            assert!(picture.rgba8().chunks(4).any(|pixel| pixel != fire_tests::device::BLACK));
        }
    }
    assert_reached(&reached, "QueueSubmit2 WaitSemaphores QueueWaitIdle CreateSwapchainKHR");
}

#[test]
#[ignore = "needs a Vulkan device"]
fn every_call_of_starting_and_shutting_down_fails() {
    let mut reached = BTreeSet::new();
    for failure in [Failure::OutOfHostMemory, Failure::InitializationFailed] {
        reached.extend(Sabotaged::run(failure, true, |host, config| {
            let start = || match Vulkan::with_config(config) {
                Ok(backend) => match Renderer::new(backend) {
                    Err(Error::Device(error)) => host.check(&error),
                    other => drop(other.unwrap()),
                },
                Err(InitError::Device(error)) => host.check(&error),
                Err(InitError::NoDriver) => assert_eq!(failure, Failure::InitializationFailed),
                // A device whose queries fail is passed over.
                Err(error) => assert!(matches!(error, InitError::NoUsableDevice(_)), "{error}"),
            };
            while host.armed(start).1 {}
        }));
    }
    for present_fences in [true, false] {
        reached.extend(Sabotaged::run(Failure::OutOfHostMemory, present_fences, |host, config| {
            let (mut content, mut arena) = (Look::Plain.content(), DrawListArena::new());
            let (draws, view) = (arena.freeze(&mut content), Look::Plain.view());
            let shut_down = || {
                let (mut renderer, (window, size)) = (renderer(config).unwrap(), host.window());
                let target =
                    renderer.create_window_target(window, size, PresentMode::Fifo).unwrap();
                renderer.draw_frame(target, &draws, &view).unwrap();
                // It leaves an image acquired.
                drop(renderer.begin_frame(target, &draws, &view).unwrap().acquire().unwrap());
                host.armed(|| drop(renderer)).1
            };
            while shut_down() {}
        }));
    }
    assert_reached(
        &reached,
        "CreateInstance CreateDevice AllocateMemory QueueWaitIdle QueueSubmit2",
    );
}
