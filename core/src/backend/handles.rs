//! Plain names for a backend's objects. They own nothing and can do nothing.

macro_rules! handles {
    ($($(#[$doc:meta])* $kind:ident($name:ident),)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $name(u64);

            impl $name {
                /// Wraps a number of the backend's choosing, unique among live objects of the kind.
                pub const fn from_raw(raw: u64) -> Self {
                    Self(raw)
                }

                /// The backend's number.
                pub const fn raw(self) -> u64 {
                    self.0
                }
            }

            impl From<$name> for Resource {
                fn from(handle: $name) -> Self {
                    Self::$kind(handle)
                }
            }
        )*

        /// Any object that can be destroyed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Resource {
            $($(#[$doc])* $kind($name),)*
        }
    };
}

handles! {
    /// A buffer.
    Buffer(BufferHandle),
    /// An image.
    Image(ImageHandle),
    /// A view of an image.
    View(ViewHandle),
    /// A sampler.
    Sampler(SamplerHandle),
    /// A group of bindings.
    BindGroup(BindGroupHandle),
    /// A graphics or compute pipeline.
    Pipeline(PipelineHandle),
    /// A set of timestamps.
    Timestamps(TimestampsHandle),
    /// A timeline semaphore.
    Timeline(TimelineHandle),
    /// A fence.
    Fence(FenceHandle),
    /// A binary semaphore.
    Semaphore(SemaphoreHandle),
    /// A command buffer with its pool.
    Commands(CommandsHandle),
    /// A window's surface.
    Surface(SurfaceHandle),
    /// A swapchain with its images.
    Swapchain(SwapchainHandle),
}
