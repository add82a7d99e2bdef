//! For fire's own tests: watching and failing the Vulkan calls that this backend makes.
//!
//! The loader's function pointers are wrapped, so a failure runs the real clean-up of the backend and
//! the allocator. The wrappers sit above the validation layer, and leave the driver as the
//! specification says that each failure does. None of this is a stable API.

use ash::vk::{self, Handle};
use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::ptr::null;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What a call can return instead of success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each is named after its result code")]
pub enum Failure {
    OutOfHostMemory,
    OutOfDeviceMemory,
    /// Every later call that can report it does, until another device is created.
    DeviceLost,
    SurfaceLost,
    OutOfDate,
    Suboptimal,
    Timeout,
    InitializationFailed,
}

impl Failure {
    fn code(self) -> vk::Result {
        match self {
            Self::OutOfHostMemory => vk::Result::ERROR_OUT_OF_HOST_MEMORY,
            Self::OutOfDeviceMemory => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
            Self::DeviceLost => vk::Result::ERROR_DEVICE_LOST,
            Self::SurfaceLost => vk::Result::ERROR_SURFACE_LOST_KHR,
            Self::OutOfDate => vk::Result::ERROR_OUT_OF_DATE_KHR,
            Self::Suboptimal => vk::Result::SUBOPTIMAL_KHR,
            Self::Timeout => vk::Result::TIMEOUT,
            Self::InitializationFailed => vk::Result::ERROR_INITIALIZATION_FAILED,
        }
    }
}

/// A call that is about to be made.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// Such as `vkAllocateMemory`.
    pub name: &'static str,
    /// The ways in which it can fail, which are none for a call that destroys.
    pub failures: &'static [Failure],
}

type Hook = Box<dyn FnMut(Call) -> Option<Failure> + Send>;

static HOOK: Mutex<Option<Hook>> = Mutex::new(None);
static LOST: AtomicBool = AtomicBool::new(false);

thread_local!(static INTERCEPTING: Cell<bool> = const { Cell::new(false) });

/// Runs `body`. Each backend that it creates on this thread asks `hook` before every call that can
/// fail or that destroys. They must share one configuration, and be gone when `body` returns.
pub fn intercept<T>(
    hook: impl FnMut(Call) -> Option<Failure> + Send + 'static,
    body: impl FnOnce() -> T,
) -> T {
    // A function pointer carries no context, so there is one hook for the process.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = lock(&ONE_AT_A_TIME);
    *lock(&HOOK) = Some(Box::new(hook));
    INTERCEPTING.set(true);
    scopeguard::defer! {
        INTERCEPTING.set(false);
        *lock(&HOOK) = None;
    }
    body()
}

/// The loader, behind the wrappers if this thread is within [`intercept`].
pub(crate) fn wrap(entry: ash::Entry) -> ash::Entry {
    static LIBRARY: Mutex<Option<ash::Entry>> = Mutex::new(None);
    if !INTERCEPTING.get() {
        return entry;
    }
    *lock(&INSTANCE_LOOKUP) = Some(entry.static_fn().get_instance_proc_addr);
    *lock(&LIBRARY) = Some(entry);
    // SAFETY: the lookup passes on to the loader's, which `LIBRARY` keeps in memory.
    unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn decide(name: &'static str, failures: &'static [Failure]) -> Option<Failure> {
    if name == "vkCreateDevice" {
        LOST.store(false, SeqCst);
    }
    if LOST.load(SeqCst) && failures.contains(&Failure::DeviceLost) {
        return Some(Failure::DeviceLost);
    }
    let failure = lock(&HOOK).as_mut()?(Call { name, failures });
    LOST.fetch_or(failure == Some(Failure::DeviceLost), SeqCst);
    failure.filter(|failure| failures.contains(failure))
}

/// Whether a call that fails in this way still does its work.
fn takes_effect(name: &str, failure: Failure) -> bool {
    use Failure::*;
    match name {
        "vkAcquireNextImageKHR" => failure == Suboptimal,
        "vkQueuePresentKHR" => matches!(failure, OutOfDate | Suboptimal | SurfaceLost),
        // The loss of a device ends all work, and the layer has to see it end.
        "vkWaitSemaphores" | "vkWaitForFences" | "vkQueueWaitIdle" => failure == DeviceLost,
        _ => false,
    }
}

static INSTANCE_LOOKUP: Mutex<Option<vk::PFN_vkGetInstanceProcAddr>> = Mutex::new(None);
static DEVICE_LOOKUP: Mutex<Option<vk::PFN_vkGetDeviceProcAddr>> = Mutex::new(None);

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let lookup = (*lock(&INSTANCE_LOOKUP))?;
    // SAFETY: the caller keeps the rules of the real lookup, whose answer has the type of `name`.
    unsafe { Some(substitute(CStr::from_ptr(name), lookup(instance, name)?)) }
}

unsafe extern "system" fn get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let lookup = (*lock(&DEVICE_LOOKUP))?;
    // SAFETY: the caller keeps the rules of the real lookup, whose answer has the type of `name`.
    unsafe { Some(substitute(CStr::from_ptr(name), lookup(device, name)?)) }
}

/// A swapchain that cannot be created still retires the one that it was to replace.
///
/// # Safety
///
/// The arguments are those of a valid call of `create`.
unsafe fn retire_old_swapchain(
    create: vk::PFN_vkCreateSwapchainKHR,
    device: vk::Device,
    info: *const vk::SwapchainCreateInfoKHR<'_>,
) {
    let mut swapchain = vk::SwapchainKHR::null();
    // SAFETY: the call is valid, and nothing else knows of the swapchain that it makes.
    unsafe {
        _ = create(device, info, null(), &mut swapchain);
        if !swapchain.is_null() {
            let lookup = |name: &CStr| get_device_proc_addr(device, name.as_ptr());
            let api = ash::khr::swapchain::DeviceFn::load(|name| {
                lookup(name).map_or(null(), |function| function as *const _)
            });
            (api.destroy_swapchain_khr)(device, swapchain, null());
        }
    }
}

type Function = unsafe extern "system" fn();

/// Keeps the real function in `$slot`, and gives `$wrapper`, which must have the slot's type.
macro_rules! swap {
    ($slot:ident: $signature:ty, $real:ident, $wrapper:ident) => {
        // SAFETY: the caller of `substitute` vouches for the type, and ash casts the result back.
        unsafe {
            *lock(&$slot) = Some(std::mem::transmute::<Function, $signature>($real));
            std::mem::transmute::<$signature, Function>($wrapper)
        }
    };
}

/// Each entry is a function's name, its parameters, and its failures besides running out of memory.
macro_rules! wrappers {
    (
        fallible {$(
            $name:literal ($($argument:ident: $type:ty),*) [$($failure:ident),*]
                $(|$driver:ident| $aftermath:expr)?;
        )*}
        destroying { $($destroy:literal ($($object:ident: $kind:ty),*) $(-> $result:ty)?;)* }
    ) => {
        /// # Safety
        ///
        /// `real` is the Vulkan function of this name.
        unsafe fn substitute(name: &CStr, real: Function) -> Function {
            match name.to_str().unwrap_or_default() {
                "vkGetDeviceProcAddr" => {
                    swap!(DEVICE_LOOKUP: vk::PFN_vkGetDeviceProcAddr, real, get_device_proc_addr)
                }
                $($name => {
                    type Signature = unsafe extern "system" fn($($type),*) -> vk::Result;
                    static REAL: Mutex<Option<Signature>> = Mutex::new(None);
                    unsafe extern "system" fn wrapper($($argument: $type),*) -> vk::Result {
                        use Failure::*;
                        let real = lock(&REAL).expect("it was set before this was handed out");
                        let failures = &[OutOfHostMemory, OutOfDeviceMemory, $($failure),*];
                        // SAFETY: the arguments are passed on as they came.
                        let call = || unsafe { real($($argument),*) };
                        let Some(failure) = decide($name, failures) else { return call() };
                        if takes_effect($name, failure) && call().as_raw() < 0 {
                            log::error!("{} really failed, and {failure:?} hides that", $name);
                        }
                        $(
                            let $driver = real;
                            // SAFETY: the arguments are passed on as they came.
                            unsafe { $aftermath };
                        )?
                        failure.code()
                    }
                    swap!(REAL: Signature, real, wrapper)
                })*
                $($destroy => {
                    type Signature = unsafe extern "system" fn($($kind),*) $(-> $result)?;
                    static REAL: Mutex<Option<Signature>> = Mutex::new(None);
                    unsafe extern "system" fn wrapper($($object: $kind),*) $(-> $result)? {
                        let real = lock(&REAL).expect("it was set before this was handed out");
                        decide($destroy, &[]);
                        // SAFETY: the arguments are passed on as they came.
                        unsafe { real($($object),*) }
                    }
                    swap!(REAL: Signature, real, wrapper)
                })*
                _ => real,
            }
        }
    };
}

// A wrapper only passes its arguments on, so each needs no more than the real one's ABI: that of a
// pointer for pointers and dispatchable handles, and 64 bits for other handles.
type Pointer = *const std::ffi::c_void;
type Object = u64;

wrappers! {
    fallible {
        "vkCreateInstance" (info: Pointer, host: Pointer, out: Pointer) [InitializationFailed];
        "vkCreateDebugUtilsMessengerEXT" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkEnumeratePhysicalDevices" (a: Pointer, b: Pointer, c: Pointer) [InitializationFailed];
        "vkEnumerateDeviceExtensionProperties" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkCreateDevice" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [InitializationFailed];
        "vkAllocateMemory" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkMapMemory" (a: Pointer, b: Object, offset: u64, size: u64, flags: u32, f: Pointer) [];
        "vkBindBufferMemory" (a: Pointer, b: Object, c: Object, offset: u64) [];
        "vkBindImageMemory" (a: Pointer, b: Object, c: Object, offset: u64) [];
        "vkGetPhysicalDeviceImageFormatProperties"
            (a: Pointer, format: i32, kind: i32, tiling: i32, usage: u32, flags: u32, g: Pointer) [];
        "vkCreateBuffer" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkCreateImage" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkCreateImageView" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkCreateSampler" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkCreateDescriptorSetLayout" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkCreateDescriptorPool" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkAllocateDescriptorSets" (a: Pointer, b: Pointer, c: Pointer) [];
        "vkCreateShaderModule" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkCreatePipelineLayout" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkCreateGraphicsPipelines"
            (a: Pointer, b: Object, count: u32, d: Pointer, e: Pointer, out: *mut Object) []
            |_real| out.write_bytes(0, count as usize);
        "vkCreateComputePipelines"
            (a: Pointer, b: Object, count: u32, d: Pointer, e: Pointer, out: *mut Object) []
            |_real| out.write_bytes(0, count as usize);
        "vkCreateQueryPool" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkGetQueryPoolResults"
            (a: Pointer, b: Object, c: u32, d: u32, e: usize, f: Pointer, g: u64, h: u32)
            [DeviceLost];
        "vkCreateFence" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkResetFences" (a: Pointer, count: u32, c: Pointer) [];
        "vkWaitForFences" (a: Pointer, count: u32, c: Pointer, all: u32, time: u64) [DeviceLost];
        "vkCreateSemaphore" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkWaitSemaphores" (a: Pointer, b: Pointer, time: u64) [DeviceLost];
        "vkGetMemoryFdKHR" (a: Pointer, b: Pointer, c: Pointer) [];
        "vkGetSemaphoreFdKHR" (a: Pointer, b: Pointer, c: Pointer) [];
        "vkCreateCommandPool" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkAllocateCommandBuffers" (a: Pointer, b: Pointer, c: Pointer) [];
        "vkResetCommandPool" (a: Pointer, b: Object, flags: u32) [];
        "vkBeginCommandBuffer" (a: Pointer, b: Pointer) [];
        "vkEndCommandBuffer" (a: Pointer) [];
        "vkQueueSubmit2" (a: Pointer, count: u32, c: Pointer, d: Object) [DeviceLost];
        "vkQueueWaitIdle" (a: Pointer) [DeviceLost];
        "vkCreateXlibSurfaceKHR" (a: Pointer, b: Pointer, c: Pointer, d: Pointer) [];
        "vkGetPhysicalDeviceSurfaceSupportKHR"
            (a: Pointer, family: u32, c: Object, d: Pointer) [SurfaceLost];
        "vkGetPhysicalDeviceSurfaceFormatsKHR"
            (a: Pointer, b: Object, c: Pointer, d: Pointer) [SurfaceLost];
        "vkGetPhysicalDeviceSurfacePresentModesKHR"
            (a: Pointer, b: Object, c: Pointer, d: Pointer) [SurfaceLost];
        "vkGetPhysicalDeviceSurfaceCapabilitiesKHR" (a: Pointer, b: Object, c: Pointer) [SurfaceLost];
        "vkCreateSwapchainKHR" (
            device: vk::Device,
            info: *const vk::SwapchainCreateInfoKHR<'_>,
            host: *const vk::AllocationCallbacks<'_>,
            out: *mut vk::SwapchainKHR
        ) [DeviceLost, SurfaceLost, InitializationFailed]
            |real| retire_old_swapchain(real, device, info);
        "vkGetSwapchainImagesKHR" (a: Pointer, b: Object, c: Pointer, d: Pointer) [];
        "vkAcquireNextImageKHR" (a: Pointer, b: Object, time: u64, d: Object, e: Object, f: Pointer)
            [DeviceLost, SurfaceLost, OutOfDate, Suboptimal, Timeout];
        "vkQueuePresentKHR" (a: Pointer, b: Pointer) [DeviceLost, SurfaceLost, OutOfDate, Suboptimal];
    }
    destroying {
        "vkFreeMemory" (a: Pointer, b: Object, c: Pointer);
        "vkDestroyBuffer" (a: Pointer, b: Object, c: Pointer);
        "vkDestroyImage" (a: Pointer, b: Object, c: Pointer);
        "vkDestroyImageView" (a: Pointer, b: Object, c: Pointer);
        "vkDestroySampler" (a: Pointer, b: Object, c: Pointer);
        "vkDestroyDescriptorSetLayout" (a: Pointer, b: Object, c: Pointer);
        "vkDestroyDescriptorPool" (a: Pointer, b: Object, c: Pointer);
        "vkFreeDescriptorSets" (a: Pointer, b: Object, count: u32, d: Pointer) -> vk::Result;
        "vkDestroyShaderModule" (a: Pointer, b: Object, c: Pointer);
        "vkDestroyPipelineLayout" (a: Pointer, b: Object, c: Pointer);
        "vkDestroyPipeline" (a: Pointer, b: Object, c: Pointer);
        "vkDestroyQueryPool" (a: Pointer, b: Object, c: Pointer);
        "vkDestroyFence" (a: Pointer, b: Object, c: Pointer);
        "vkDestroySemaphore" (a: Pointer, b: Object, c: Pointer);
        "vkDestroyCommandPool" (a: Pointer, b: Object, c: Pointer);
    }
}
