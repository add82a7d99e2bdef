//! Which public types may cross threads. Taking that away would break users, so it must not compile.

use fire_backend_mock::Mock;
use fire_backend_vulkan::{self as vulkan, Vulkan};
use fire_core::*;
use static_assertions::{assert_impl_all, assert_not_impl_any};

macro_rules! shared {
    ($($type:ty),* $(,)?) => { $(assert_impl_all!($type: Send, Sync);)* };
}

// Assets, scenes and animation.
shared! {
    AlphaMode, AnimationError, AssetError, Bounds, Camera, CameraError, Channel, Clip,
    DependencyKey, DrawItem, DrawList<'static>, DrawListArena, Drawable, Environment,
    EnvironmentError, Filter, Interpolation, JointSet, Light, LightKind, Material, MaterialId,
    MaterialProperty, Mesh, MeshData, MeshId, MorphTarget, NodeId, NodeProperty, Playback, Player,
    Projection, RenderAssets, Sampler, Scene, SceneContent, SceneError, Shading, Skin, ChannelTarget,
    Texture, TextureBinding, TextureFormat, TextureId, TextureSlot, Topology, Transform,
    UvTransform, Workers, Wrap, DebugLines, Hit, Orbit, Appearance, Billboard, Cap, Section, Ray,
    Containment, AnimationLayer, AnimationLayerId, JointMask, Motion, RootMotion, BindError,
}

// Loading.
shared! {
    ItemKind, Label, Model, ModelError, ModelInstance, Warning, WarningKind, gltf::ForeignFormat,
    gltf::Limits, gltf::LoadError, gltf::LoadErrorKind, gltf::Loader, gltf::Progress,
}

// What goes into a renderer and comes out of it.
shared! {
    AmbientOcclusion, Background, Bloom, DeviceError, DrawMode, Error, Extent, FrameOutcome,
    FrameReport, Ground, InputError, Outputs, Packet<'static>, ParticipantReport, PassInput<'static>,
    PassReport, Picture, Preparation, PresentMode, PresentationInfo, Recording,
    RecordingInput<'static>, RendererConfig, RendererInfo, Shadows, Span<'static>, StateError, Sun,
    TargetId<Mock>, TargetId<Vulkan>, ToneMapping, Uploads, View, backend::DeviceInfo,
    backend::MemoryUsage, DebugView, Overlay, OverlayTexture, OverlayVertex, Viewport,
}

// The backends' own types.
shared! {
    vulkan::VulkanConfig, vulkan::DeviceChoice, vulkan::DeviceReport, vulkan::InitError,
    vulkan::Validation, vulkan::ValidationLog, vulkan::Window, fire_backend_mock::Event,
    fire_backend_mock::MockConfig, fire_backend_mock::MockWindow, fire_backend_mock::Probe,
    fire_backend_mock::SubmissionRecord, fire_backend_mock::Violation,
}

// A renderer and its frame move between threads, and have one owner at a time.
assert_impl_all!(Mock: Send);
assert_impl_all!(Vulkan: Send);
assert_impl_all!(Renderer<Mock>: Send);
assert_impl_all!(Renderer<Vulkan>: Send);
assert_impl_all!(Acquisition<'static, Vulkan>: Send);
assert_impl_all!(Frame<'static, Vulkan, Begun>: Send);
assert_impl_all!(Frame<'static, Vulkan, Acquired>: Send);
assert_impl_all!(Frame<'static, Vulkan, Recorded>: Send);
assert_impl_all!(Frame<'static, Vulkan, Submitted>: Send);
assert_not_impl_any!(Renderer<Vulkan>: Sync);
assert_not_impl_any!(Encoder<'static>: Sync);
