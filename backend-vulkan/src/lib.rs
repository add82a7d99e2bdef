//! The Vulkan 1.3 backend of the fire renderer.
