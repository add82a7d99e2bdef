// Written by fire-shader-compiler from `shaders/wgsl`. Do not edit.

#![allow(missing_docs, unused_lifetimes, clippy::all)]

use super::graph::{Binder, Buffer, Compute, Draw, Fullscreen, Image, Program};
use super::shader::Variant;
use crate::backend::{BindLayout, BindingKind::*, SamplerDesc, TextureKind::*};
use fire_shaders::modules::*;

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct BatchRecord {
    pub page: u32,
    pub last_word: u32,
    pub stride: u32,
    pub flags: u32,
    pub bias: f32,
    pub normal: u32,
    pub tangent: u32,
    pub color: u32,
    pub reach: f32,
    pub _after_reach: [u32; 1],
    pub uv: glam::UVec2,
}
const _: () = assert!(size_of::<BatchRecord>() == 48);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct BatchSettings {
    pub picture: glam::UVec2,
    pub world_count: u32,
    pub camera_count: u32,
    pub body_count: u32,
    pub light_count: u32,
    pub world_maps: u32,
    pub camera_maps: u32,
    pub map_side: u32,
    pub filter_radius: u32,
    pub shadow_distance: f32,
    pub detail: f32,
    pub triangle_bits: u32,
    pub id_bits: u32,
}
const _: () = assert!(size_of::<BatchSettings>() == 56);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct BodyRecord {
    pub unposed: [glam::Vec4; 3],
    pub bounds: WorldBounds,
    pub is_joint: u32,
    pub _after_is_joint: [u32; 3],
}
const _: () = assert!(size_of::<BodyRecord>() == 128);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct CallData {
    pub alpha_weights: glam::Vec3,
    pub premultiply: u32,
    pub time: f32,
    pub delta_time: f32,
    pub step_count: u32,
    pub loop_budget: u32,
    pub fault: u32,
    pub unlit_alpha: f32,
    pub _after_unlit_alpha: [u32; 2],
}
const _: () = assert!(size_of::<CallData>() == 48);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct Camera {
    pub view: glam::Mat4,
    pub inverse_view: glam::Mat4,
    pub projection: glam::Mat4,
    pub inverse_projection: glam::Mat4,
    pub position: glam::Vec3,
    pub exposure: f32,
    pub size: glam::Vec2,
    pub _after_size: [u32; 2],
}
const _: () = assert!(size_of::<Camera>() == 288);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct CameraRecord {
    pub projection: glam::Mat4,
    pub pose: [glam::Vec4; 3],
    pub sky_middle: glam::Vec2,
    pub sky_half_size: glam::Vec2,
    pub half_size: glam::Vec2,
    pub near: f32,
    pub far: f32,
    pub is_perspective: u32,
    pub body: u32,
    pub world: u32,
    pub picture: u32,
    pub first_row: u32,
    pub first_map: u32,
    pub _after_first_map: [u32; 2],
}
const _: () = assert!(size_of::<CameraRecord>() == 176);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct CameraSettings {
    pub lift: glam::Vec4,
    pub right: glam::Vec4,
    pub up: glam::Vec4,
    pub sections: [glam::Vec4; 6],
    pub eye: glam::Vec3,
    pub _after_eye: [u32; 1],
    pub noise_origin: glam::Vec2,
    pub _after_noise_origin: [u32; 2],
}
const _: () = assert!(size_of::<CameraSettings>() == 176);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct Cascade {
    pub rows: [glam::Vec4; 3],
    pub end: f32,
    pub tile: u32,
    pub _after_tile: [u32; 2],
}
const _: () = assert!(size_of::<Cascade>() == 64);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct IndirectRule {
    pub sources: glam::UVec4,
    pub most: glam::UVec4,
    pub divisors: glam::UVec4,
    pub otherwise: glam::UVec4,
}
const _: () = assert!(size_of::<IndirectRule>() == 64);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct LampRecord {
    pub light: Light,
    pub ignored: [glam::UVec4; 2],
    pub body: u32,
    pub tangent: f32,
    pub world_maps: glam::UVec2,
    pub camera_maps: glam::UVec2,
    pub _after_camera_maps: [u32; 2],
}
const _: () = assert!(size_of::<LampRecord>() == 128);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct LevelRecord {
    pub end: u32,
    pub error: f32,
    pub shaded_error: f32,
}
const _: () = assert!(size_of::<LevelRecord>() == 12);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct Light {
    pub position: glam::Vec4,
    pub color: glam::Vec4,
    pub cone: glam::Vec4,
    pub shadow_maps: glam::UVec2,
    pub _after_shadow_maps: [u32; 2],
}
const _: () = assert!(size_of::<Light>() == 64);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct Lighting {
    pub slicing: glam::Vec4,
    pub tiles_per_pixel: glam::Vec2,
    pub slice_density: f32,
    pub global_count: u32,
    pub has_occlusion: u32,
    pub atlas_texel: f32,
    pub lamp_maps_start: u32,
    pub _after_lamp_maps_start: [u32; 1],
    pub cascades: [Cascade; 192],
}
const _: () = assert!(size_of::<Lighting>() == 12336);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct ListHead {
    pub workgroups: [u32; 3],
    pub _after_workgroups: [u32; 1],
    pub total: u64,
}
const _: () = assert!(size_of::<ListHead>() == 24);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct ListSize {
    pub workgroups: glam::UVec3,
    pub _after_workgroups: [u32; 1],
    pub total: u64,
    pub _after_total: [u32; 2],
}
const _: () = assert!(size_of::<ListSize>() == 32);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct ListedDraw {
    pub start: u64,
    pub node: u32,
    pub first_triangle: u32,
}
const _: () = assert!(size_of::<ListedDraw>() == 16);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct MapFit {
    pub lookup: ShadowLookup,
    pub anchor: glam::Vec3,
    pub texel: f32,
}
const _: () = assert!(size_of::<MapFit>() == 96);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct MaterialFactors {
    pub base_color: glam::Vec4,
    pub alpha_cutoff: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub _after_roughness: [u32; 1],
    pub emissive: glam::Vec3,
    pub normal_scale: f32,
    pub f0: glam::Vec3,
    pub specular: f32,
    pub occlusion_strength: f32,
    pub glossy: u32,
    pub alpha_mode: u32,
    pub tangent_uv: u32,
    pub sheen_color: glam::Vec3,
    pub sheen_roughness: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub ior: f32,
    pub iridescence: f32,
    pub iridescence_ior: f32,
    pub iridescence_thickness: glam::Vec2,
    pub anisotropy_turn: glam::Vec2,
    pub anisotropy: f32,
    pub has_anisotropy_map: u32,
    pub diffuse_transmission_color: glam::Vec3,
    pub diffuse_transmission: f32,
    pub absorption: glam::Vec3,
    pub thickness: f32,
    pub transmission: f32,
    pub dispersion: f32,
    pub max_displacement: f32,
    pub _after_max_displacement: [u32; 1],
    pub mesh_uv_sets: [glam::UVec4; 2],
    pub sources: [glam::Vec4; 14],
    pub maps: [[glam::Vec4; 2]; 19],
}
const _: () = assert!(size_of::<MaterialFactors>() == 1056);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct MeshRecord {
    pub center: glam::Vec3,
    pub first_index: u32,
    pub half: glam::Vec3,
    pub first_vertex: u32,
    pub level_count: u32,
    pub levels: [LevelRecord; 16],
    pub _after_levels: [u32; 3],
}
const _: () = assert!(size_of::<MeshRecord>() == 240);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct Motion {
    pub rows: [glam::Vec4; 3],
    pub tint: glam::Vec3,
    pub is_shown: u32,
}
const _: () = assert!(size_of::<Motion>() == 64);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct NodeAppearance {
    pub tint: glam::Vec3,
    pub opacity: f32,
    pub emission: glam::Vec3,
    pub flags: u32,
    pub data: glam::Vec4,
    pub outline: glam::Vec3,
    pub _after_outline: [u32; 1],
}
const _: () = assert!(size_of::<NodeAppearance>() == 64);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct QueueHead {
    pub tile_workgroups: [u32; 3],
    pub length: u32,
    pub overflow_workgroups: [u32; 3],
}
const _: () = assert!(size_of::<QueueHead>() == 28);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct QueueSize {
    pub workgroups: glam::UVec3,
    pub length: u32,
}
const _: () = assert!(size_of::<QueueSize>() == 16);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct RasterView {
    pub size: glam::UVec2,
    pub origin: u32,
    pub pitch: u32,
    pub ignored: [glam::UVec4; 2],
    pub detail: f32,
    pub triangle_bits: u32,
    pub id_bits: u32,
    pub first_motion: u32,
}
const _: () = assert!(size_of::<RasterView>() == 64);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct ShadeSettings {
    pub background: glam::Vec4,
    pub has_backdrop: u32,
    pub batch: u32,
    pub _after_batch: [u32; 2],
}
const _: () = assert!(size_of::<ShadeSettings>() == 32);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct ShadingView {
    pub sky: [glam::Vec4; 3],
    pub forward: glam::Vec3,
    pub parallel: f32,
    pub environment_turn: glam::Vec4,
    pub environment_gain: f32,
    pub _after_environment_gain: [u32; 3],
}
const _: () = assert!(size_of::<ShadingView>() == 96);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct ShadowLookup {
    pub rows: [glam::Vec4; 3],
    pub spread: f32,
    pub depth_offset: f32,
    pub depth_scale: f32,
    pub end: f32,
    pub tile: u32,
    pub _after_tile: [u32; 3],
}
const _: () = assert!(size_of::<ShadowLookup>() == 80);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct TriangleTally {
    pub objects_in_view: u64,
    pub in_view: u64,
    pub unoccluded: u64,
    pub drawn: u64,
    pub in_shadow_maps: u64,
}
const _: () = assert!(size_of::<TriangleTally>() == 40);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct ViewRow {
    pub projection: glam::Mat4,
    pub eye: glam::Vec3,
    pub top_share: f32,
}
const _: () = assert!(size_of::<ViewRow>() == 80);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct WorldBounds {
    pub all: WorldBox,
    pub objects: WorldBox,
}
const _: () = assert!(size_of::<WorldBounds>() == 64);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct WorldBox {
    pub center: glam::Vec3,
    pub _after_center: [u32; 1],
    pub half: glam::Vec3,
    pub _after_half: [u32; 1],
}
const _: () = assert!(size_of::<WorldBox>() == 32);

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[allow(dead_code)]
#[repr(C)]
pub struct WorldRecord {
    pub sun: glam::Vec3,
    pub first_pose: u32,
    pub sunlight: glam::Vec3,
    pub environment_gain: f32,
    pub environment_turn: glam::Vec4,
    pub first_row: u32,
    pub first_map: u32,
    pub _after_first_map: [u32; 2],
}
const _: () = assert!(size_of::<WorldRecord>() == 64);

pub struct BatchLightsBindings<'g> {
    pub view_lights: Buffer<'g>,
    pub lookups: Buffer<'g>,
    pub map_depths: Buffer<'g>,
}
impl<'g> BatchLightsBindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.buffer(&self.view_lights); to.buffer(&self.lookups); to.buffer(&self.map_depths); }
}

pub const BINDLESS_LAYOUT: BindLayout = &[StorageArray, TextureArray, SamplerArray];

pub struct CallBindings<'g> {
    pub call: Buffer<'g>,
}
impl<'g> CallBindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.buffer(&self.call); }
}

pub const DEFORM_LAYOUT: BindLayout = &[Storage];

pub struct DrawablesBindings<'g> {
    pub placements: Buffer<'g>,
    pub batches: Buffer<'g>,
    pub meshes: Buffer<'g>,
    pub materials: Buffer<'g>,
    pub motions: Buffer<'g>,
    pub followed: Buffer<'g>,
}
impl<'g> DrawablesBindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.buffer(&self.placements); to.buffer(&self.batches); to.buffer(&self.meshes); to.buffer(&self.materials); to.buffer(&self.motions); to.buffer(&self.followed); }
}

pub struct EnvironmentBindings<'g> {
    pub environment: Image<'g>,
    pub reflectance_table: Image<'g>,
    pub smooth_sampler: SamplerDesc,
}
impl<'g> EnvironmentBindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.image(&self.environment); to.image(&self.reflectance_table); to.sampler(&self.smooth_sampler); }
}

pub struct GlassBindings<'g> {
    pub sharp_backdrop: Image<'g>,
    pub blurred_backdrop: Image<'g>,
}
impl<'g> GlassBindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.image(&self.sharp_backdrop); to.image(&self.blurred_backdrop); }
}

pub struct GuardsBindings<'g> {
    pub faults: Buffer<'g>,
}
impl<'g> GuardsBindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.buffer(&self.faults); }
}

pub struct LightsBindings<'g> {
    pub lighting: Buffer<'g>,
    pub lights: Buffer<'g>,
    pub clusters: Buffer<'g>,
    pub shadow_map: Image<'g>,
    pub shadow_sampler: SamplerDesc,
    pub occlusion_map: Image<'g>,
}
impl<'g> LightsBindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.buffer(&self.lighting); to.buffer(&self.lights); to.buffer(&self.clusters); to.image(&self.shadow_map); to.sampler(&self.shadow_sampler); to.image(&self.occlusion_map); }
}

pub const MATERIAL_LAYOUT: BindLayout = &[Uniform, Texture(Flat), Sampler, Texture(Flat), Sampler, Texture(Flat), Sampler, Texture(Flat), Sampler, Texture(Flat), Sampler, Texture(Flat), Sampler, Texture(Flat), Sampler, Texture(Flat), Sampler, Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Texture(Flat), Texture(Flat), Texture(Flat), Texture(Flat), Texture(Flat), Texture(Flat), Texture(Flat), Texture(Flat), Sampler, Sampler, Sampler, Sampler, Sampler, Sampler, Sampler, Sampler, Sampler, Sampler];

pub struct ObjectsBindings<'g> {
    pub views: Buffer<'g>,
    pub camera: Buffer<'g>,
    pub appearances: Buffer<'g>,
    pub worlds: Buffer<'g>,
    pub instances: Buffer<'g>,
    pub poses: Buffer<'g>,
}
impl<'g> ObjectsBindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.buffer(&self.views); to.buffer(&self.camera); to.buffer(&self.appearances); to.buffer(&self.worlds); to.buffer(&self.instances); to.buffer(&self.poses); }
}

pub struct TriangleBindings<'g> {
    pub keys: Buffer<'g>,
    pub depths: Buffer<'g>,
}
impl<'g> TriangleBindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.buffer(&self.keys); to.buffer(&self.depths); }
}

pub struct V1Bindings<'g> {
    pub camera: Buffer<'g>,
}
impl<'g> V1Bindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.buffer(&self.camera); }
}

pub struct VisibilityBindings<'g> {
    pub raster_views: Buffer<'g>,
}
impl<'g> VisibilityBindings<'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) { to.buffer(&self.raster_views); }
}

/// From `batch_views.wesl`.
pub struct PlaceWorlds<'a, 'g> {
    pub settings: &'a Buffer<'g>,
    pub bodies: &'a Buffer<'g>,
    pub lamps: &'a Buffer<'g>,
    pub world_records: &'a Buffer<'g>,
    pub pose_words: &'a Buffer<'g>,
    pub styles: &'a Buffer<'g>,
    pub all_motions: &'a mut Buffer<'g>,
    pub boxes: &'a mut Buffer<'g>,
    pub fits: &'a mut Buffer<'g>,
    pub view_rows: &'a mut Buffer<'g>,
    pub raster_rows: &'a mut Buffer<'g>,
}
impl<'g> Program<'g> for PlaceWorlds<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.settings; to.buffer(it) }
        { let it = &self.bodies; to.buffer(it) }
        { let it = &self.lamps; to.buffer(it) }
        { let it = &self.world_records; to.buffer(it) }
        { let it = &self.pose_words; to.buffer(it) }
        { let it = &self.styles; to.buffer(it) }
        { let it = &self.all_motions; to.buffer(it) }
        { let it = &self.boxes; to.buffer(it) }
        { let it = &self.fits; to.buffer(it) }
        { let it = &self.view_rows; to.buffer(it) }
        { let it = &self.raster_rows; to.buffer(it) }
    }
}
impl<'g> Compute<'g> for PlaceWorlds<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let _key = self; ("PlaceWorlds", 0) }
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&BATCH_VIEWS_PLACE_WORLDS], layout: &[Uniform, Storage, Storage, Storage, Storage, Storage, WritableStorage, WritableStorage, WritableStorage, WritableStorage, WritableStorage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10] },
        ];
        &VARIANTS[0]
    }
}

/// From `batch_views.wesl`.
pub struct PlaceCameras<'a, 'g> {
    pub settings: &'a Buffer<'g>,
    pub bodies: &'a Buffer<'g>,
    pub lamps: &'a Buffer<'g>,
    pub world_records: &'a Buffer<'g>,
    pub pose_words: &'a Buffer<'g>,
    pub styles: &'a Buffer<'g>,
    pub cameras: &'a Buffer<'g>,
    pub boxes: &'a mut Buffer<'g>,
    pub fits: &'a mut Buffer<'g>,
    pub view_rows: &'a mut Buffer<'g>,
    pub raster_rows: &'a mut Buffer<'g>,
    pub shading_views: &'a mut Buffer<'g>,
    pub all_lights: &'a mut Buffer<'g>,
    pub all_lookups: &'a mut Buffer<'g>,
}
impl<'g> Program<'g> for PlaceCameras<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.settings; to.buffer(it) }
        { let it = &self.bodies; to.buffer(it) }
        { let it = &self.lamps; to.buffer(it) }
        { let it = &self.world_records; to.buffer(it) }
        { let it = &self.pose_words; to.buffer(it) }
        { let it = &self.styles; to.buffer(it) }
        { let it = &self.cameras; to.buffer(it) }
        { let it = &self.boxes; to.buffer(it) }
        { let it = &self.fits; to.buffer(it) }
        { let it = &self.view_rows; to.buffer(it) }
        { let it = &self.raster_rows; to.buffer(it) }
        { let it = &self.shading_views; to.buffer(it) }
        { let it = &self.all_lights; to.buffer(it) }
        { let it = &self.all_lookups; to.buffer(it) }
    }
}
impl<'g> Compute<'g> for PlaceCameras<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let _key = self; ("PlaceCameras", 0) }
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&BATCH_VIEWS_PLACE_CAMERAS], layout: &[Uniform, Storage, Storage, Storage, Storage, Storage, Storage, WritableStorage, WritableStorage, WritableStorage, WritableStorage, WritableStorage, WritableStorage, WritableStorage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13] },
        ];
        &VARIANTS[0]
    }
}

/// From `blur.wesl`.
pub struct Blur<'a, 'g> {
    pub source: &'a Image<'g>,
    pub bilinear: SamplerDesc,
    pub to_uv: glam::Vec4,
    pub gain: glam::Vec4,
    pub spacing: glam::Vec2,
    pub alpha: f32,
    pub threshold: f32,
    pub excess: bool,
}
impl<'g> Program<'g> for Blur<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.source; to.image(it) }
        { let it = &self.bilinear; to.sampler(it) }
        to.constant(0, &self.to_uv);
        to.constant(16, &self.gain);
        to.constant(32, &self.spacing);
        to.constant(40, &self.alpha);
        to.constant(44, &self.threshold);
    }
}
impl<'g> Fullscreen<'g> for Blur<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &BLUR_FRAGMENT], layout: &[Texture(Flat), Sampler], fields: &[0, 1] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &BLUR_FRAGMENT_EXCESS], layout: &[Texture(Flat), Sampler], fields: &[0, 1] },
        ];
        &VARIANTS[0 * 2 + key.excess as usize]
    }
}

/// From `cap.wesl`.
pub struct CapCrossings<'a, 'g> {
    pub values: &'a Buffer<'g>,
    pub objects: &'a ObjectsBindings<'g>,
    pub to_plane: [glam::Vec4; 3],
    pub depth: glam::Vec3,
    pub view: u32,
    pub normal: glam::Vec3,
    pub plane: u32,
    pub forward: glam::Vec3,
    pub samples: u32,
    pub shade: f32,
    pub alpha: f32,
    pub hatching: f32,
    pub encode_srgb: u32,
}
impl<'g> Program<'g> for CapCrossings<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.values; to.buffer(it) }
        { let it = &self.objects; it.bind(to) }
        to.constant(0, &self.to_plane);
        to.constant(48, &self.depth);
        to.constant(60, &self.view);
        to.constant(64, &self.normal);
        to.constant(76, &self.plane);
        to.constant(80, &self.forward);
        to.constant(92, &self.samples);
        to.constant(96, &self.shade);
        to.constant(100, &self.alpha);
        to.constant(104, &self.hatching);
        to.constant(108, &self.encode_srgb);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CapCrossingsVariant { pub deformed: bool }
impl<'g> Draw<'g> for CapCrossings<'_, 'g> {
    type Key = CapCrossingsVariant;
    const NAME: &'static str = "CapCrossings";
    fn index(key: Self::Key) -> usize { 0 * 2 + key.deformed as usize }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&CAP_CROSSING_VERTEX, &CAP_CROSSING], layout: &[Storage, Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6] },
            Variant { stages: &[&CAP_CROSSING_VERTEX_DEFORMED, &CAP_CROSSING], layout: &[Storage, Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `cap.wesl`.
pub struct Cap<'a, 'g> {
    pub sums: Option<&'a Image<'g>>,
    pub sum_samples: Option<&'a Image<'g>>,
    pub objects: &'a ObjectsBindings<'g>,
    pub to_plane: [glam::Vec4; 3],
    pub depth: glam::Vec3,
    pub view: u32,
    pub normal: glam::Vec3,
    pub plane: u32,
    pub forward: glam::Vec3,
    pub samples: u32,
    pub shade: f32,
    pub alpha: f32,
    pub hatching: f32,
    pub encode_srgb: u32,
}
impl<'g> Program<'g> for Cap<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.sums { Some(it) => to.image(it), None => to.absent(1) }
        match &self.sum_samples { Some(it) => to.image(it), None => to.absent(1) }
        { let it = &self.objects; it.bind(to) }
        to.constant(0, &self.to_plane);
        to.constant(48, &self.depth);
        to.constant(60, &self.view);
        to.constant(64, &self.normal);
        to.constant(76, &self.plane);
        to.constant(80, &self.forward);
        to.constant(92, &self.samples);
        to.constant(96, &self.shade);
        to.constant(100, &self.alpha);
        to.constant(104, &self.hatching);
        to.constant(108, &self.encode_srgb);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CapVariant { pub multisampled: bool }
impl<'g> Draw<'g> for Cap<'_, 'g> {
    type Key = CapVariant;
    const NAME: &'static str = "Cap";
    fn index(key: Self::Key) -> usize { 0 * 2 + key.multisampled as usize }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&CAP_PLANE_VERTEX, &CAP_CAP], layout: &[Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 2, 3, 4, 5, 6, 7] },
            Variant { stages: &[&CAP_PLANE_VERTEX, &CAP_CAP_MULTISAMPLED], layout: &[Texture(Multisampled), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[1, 2, 3, 4, 5, 6, 7] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `cap.wesl`.
pub struct CapOutputs<'a, 'g> {
    pub ids: &'a Buffer<'g>,
    pub sums: &'a Image<'g>,
    pub objects: &'a ObjectsBindings<'g>,
    pub to_plane: [glam::Vec4; 3],
    pub depth: glam::Vec3,
    pub view: u32,
    pub normal: glam::Vec3,
    pub plane: u32,
    pub forward: glam::Vec3,
    pub samples: u32,
    pub shade: f32,
    pub alpha: f32,
    pub hatching: f32,
    pub encode_srgb: u32,
}
impl<'g> Program<'g> for CapOutputs<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.ids; to.buffer(it) }
        { let it = &self.sums; to.image(it) }
        { let it = &self.objects; it.bind(to) }
        to.constant(0, &self.to_plane);
        to.constant(48, &self.depth);
        to.constant(60, &self.view);
        to.constant(64, &self.normal);
        to.constant(76, &self.plane);
        to.constant(80, &self.forward);
        to.constant(92, &self.samples);
        to.constant(96, &self.shade);
        to.constant(100, &self.alpha);
        to.constant(104, &self.hatching);
        to.constant(108, &self.encode_srgb);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CapOutputsVariant {  }
impl<'g> Draw<'g> for CapOutputs<'_, 'g> {
    type Key = CapOutputsVariant;
    const NAME: &'static str = "CapOutputs";
    fn index(_key: Self::Key) -> usize { 0 }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&CAP_PLANE_VERTEX, &CAP_OUTPUTS], layout: &[Storage, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `clear_maps.wesl`.
pub struct ClearMaps<'a, 'g> {
    pub texels: &'a mut Buffer<'g>,
    pub visibility: &'a VisibilityBindings<'g>,
    pub first_view: u32,
}
impl<'g> Program<'g> for ClearMaps<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.texels; to.buffer(it) }
        { let it = &self.visibility; it.bind(to) }
        to.constant(0, &self.first_view);
    }
}
impl<'g> Compute<'g> for ClearMaps<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let _key = self; ("ClearMaps", 0) }
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&CLEAR_MAPS_CLEAR], layout: &[WritableStorage, Storage], fields: &[0, 1] },
        ];
        &VARIANTS[0]
    }
}

/// From `cull.wesl`.
pub struct Cull<'a, 'g> {
    pub masks: &'a Buffer<'g>,
    pub history: Option<&'a mut Buffer<'g>>,
    pub cells: Option<&'a Buffer<'g>>,
    pub head: &'a mut Buffer<'g>,
    pub draws: &'a mut Buffer<'g>,
    pub tally: &'a mut Buffer<'g>,
    pub drawables: &'a DrawablesBindings<'g>,
    pub objects: &'a ObjectsBindings<'g>,
    pub visibility: &'a VisibilityBindings<'g>,
    pub first_view: u32,
    pub first_mask: u32,
    pub batch: u32,
    pub chunk_count: u32,
    pub turns: u32,
    pub is_late: u32,
    pub tallies: u32,
    pub occlusion: bool,
}
impl<'g> Program<'g> for Cull<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.masks; to.buffer(it) }
        match &self.history { Some(it) => to.buffer(it), None => to.absent(1) }
        match &self.cells { Some(it) => to.buffer(it), None => to.absent(1) }
        { let it = &self.head; to.buffer(it) }
        { let it = &self.draws; to.buffer(it) }
        { let it = &self.tally; to.buffer(it) }
        { let it = &self.drawables; it.bind(to) }
        { let it = &self.objects; it.bind(to) }
        { let it = &self.visibility; it.bind(to) }
        to.constant(0, &self.first_view);
        to.constant(4, &self.first_mask);
        to.constant(8, &self.batch);
        to.constant(12, &self.chunk_count);
        to.constant(16, &self.turns);
        to.constant(20, &self.is_late);
        to.constant(24, &self.tallies);
    }
}
impl<'g> Compute<'g> for Cull<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let key = self; ("Cull", 0 * 2 + key.occlusion as usize) }
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&CULL_CULL], layout: &[Storage, WritableStorage, WritableStorage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18] },
            Variant { stages: &[&CULL_CULL_OCCLUSION], layout: &[Storage, WritableStorage, Storage, WritableStorage, WritableStorage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18] },
        ];
        &VARIANTS[0 * 2 + key.occlusion as usize]
    }
}

/// From `debug.wesl`.
pub struct Debug<'a, 'g> {
    pub objects: &'a ObjectsBindings<'g>,
    pub parallel_view: glam::Vec4,
    pub view: u32,
    pub phase: u32,
    pub samples: u32,
    pub shown: u32,
    pub encode_srgb: u32,
}
impl<'g> Program<'g> for Debug<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.objects; it.bind(to) }
        to.constant(0, &self.parallel_view);
        to.constant(16, &self.view);
        to.constant(20, &self.phase);
        to.constant(24, &self.samples);
        to.constant(28, &self.shown);
        to.constant(32, &self.encode_srgb);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugMaps { BaseColor, Core, Few, Wide, Shared, All }
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugVariant { pub deformed: bool, pub thin: bool, pub maps: DebugMaps }
impl<'g> Draw<'g> for Debug<'_, 'g> {
    type Key = DebugVariant;
    const NAME: &'static str = "Debug";
    fn index(key: Self::Key) -> usize { ((0 * 2 + key.deformed as usize) * 2 + key.thin as usize) * 6 + key.maps as usize }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 24] = [
            Variant { stages: &[&DEBUG_VERTEX_BASECOLOR, &DEBUG_FRAGMENT_BASECOLOR], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_CORE, &DEBUG_FRAGMENT_CORE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_FEW, &DEBUG_FRAGMENT_FEW], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_WIDE, &DEBUG_FRAGMENT_WIDE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_SHARED, &DEBUG_FRAGMENT_SHARED], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_SHARED, &DEBUG_FRAGMENT_ALL], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_THIN_BASECOLOR, &DEBUG_FRAGMENT_BASECOLOR], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_THIN_CORE, &DEBUG_FRAGMENT_CORE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_THIN_FEW, &DEBUG_FRAGMENT_FEW], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_THIN_WIDE, &DEBUG_FRAGMENT_WIDE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_THIN_SHARED, &DEBUG_FRAGMENT_SHARED], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_THIN_SHARED, &DEBUG_FRAGMENT_ALL], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_BASECOLOR, &DEBUG_FRAGMENT_BASECOLOR], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_CORE, &DEBUG_FRAGMENT_CORE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_FEW, &DEBUG_FRAGMENT_FEW], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_WIDE, &DEBUG_FRAGMENT_WIDE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_SHARED, &DEBUG_FRAGMENT_SHARED], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_SHARED, &DEBUG_FRAGMENT_ALL], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_THIN_BASECOLOR, &DEBUG_FRAGMENT_BASECOLOR], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_THIN_CORE, &DEBUG_FRAGMENT_CORE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_THIN_FEW, &DEBUG_FRAGMENT_FEW], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_THIN_WIDE, &DEBUG_FRAGMENT_WIDE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_THIN_SHARED, &DEBUG_FRAGMENT_SHARED], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEBUG_VERTEX_DEFORMED_THIN_SHARED, &DEBUG_FRAGMENT_ALL], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `depth.wesl`.
pub struct DepthOnly<'a, 'g> {
    pub objects: &'a ObjectsBindings<'g>,
    pub view: u32,
}
impl<'g> Program<'g> for DepthOnly<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.objects; it.bind(to) }
        to.constant(0, &self.view);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DepthOnlyVariant { pub deformed: bool, pub cut: bool }
impl<'g> Draw<'g> for DepthOnly<'_, 'g> {
    type Key = DepthOnlyVariant;
    const NAME: &'static str = "DepthOnly";
    fn index(key: Self::Key) -> usize { (0 * 2 + key.deformed as usize) * 2 + key.cut as usize }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 4] = [
            Variant { stages: &[&DEPTH_VERTEX], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEPTH_VERTEX_CUT, &DEPTH_FRAGMENT_CUT], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEPTH_VERTEX_DEFORMED], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&DEPTH_VERTEX_DEFORMED_CUT, &DEPTH_FRAGMENT_CUT], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `edges.wesl`.
pub struct Edges<'a, 'g> {
    pub slopes: &'a Image<'g>,
    pub color: glam::Vec4,
    pub scale: i32,
    pub encode_srgb: u32,
}
impl<'g> Program<'g> for Edges<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.slopes; to.image(it) }
        to.constant(0, &self.color);
        to.constant(16, &self.scale);
        to.constant(20, &self.encode_srgb);
    }
}
impl<'g> Fullscreen<'g> for Edges<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &EDGES_FRAGMENT], layout: &[Texture(Flat)], fields: &[0] },
        ];
        &VARIANTS[0]
    }
}

/// From `forward.wesl`.
pub struct Forward<'a, 'g> {
    pub environment: Option<&'a EnvironmentBindings<'g>>,
    pub glass: Option<&'a GlassBindings<'g>>,
    pub lights: Option<&'a LightsBindings<'g>>,
    pub objects: &'a ObjectsBindings<'g>,
    pub view: u32,
    pub phase: u32,
    pub samples: u32,
    pub encode_srgb: u32,
    pub exposure: f32,
    pub environment_gain: f32,
    pub unseen_light: f32,
    pub unlit_alpha: f32,
    pub environment_turn: glam::Vec4,
    pub backdrop_level: glam::Vec2,
    pub parallel_view: glam::Vec4,
}
impl<'g> Program<'g> for Forward<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.environment { Some(it) => it.bind(to), None => to.absent(3) }
        match &self.glass { Some(it) => it.bind(to), None => to.absent(2) }
        match &self.lights { Some(it) => it.bind(to), None => to.absent(6) }
        { let it = &self.objects; it.bind(to) }
        to.constant(0, &self.view);
        to.constant(4, &self.phase);
        to.constant(8, &self.samples);
        to.constant(12, &self.encode_srgb);
        to.constant(16, &self.exposure);
        to.constant(20, &self.environment_gain);
        to.constant(24, &self.unseen_light);
        to.constant(28, &self.unlit_alpha);
        to.constant(32, &self.environment_turn);
        to.constant(48, &self.backdrop_level);
        to.constant(64, &self.parallel_view);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForwardShading { Uncolored, Unlit, UnlitMask, UnlitBlend, UnlitBlendMask, Bare, BareCore, Plain, PlainMask, Core, CoreMask, Layered, LayeredWide, LayeredShared, LayeredAll, Glass, GlassWide, GlassShared, GlassAll }
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForwardVariant { pub deformed: bool, pub thin: bool, pub shading: ForwardShading }
impl<'g> Draw<'g> for Forward<'_, 'g> {
    type Key = ForwardVariant;
    const NAME: &'static str = "Forward";
    fn index(key: Self::Key) -> usize { ((0 * 2 + key.deformed as usize) * 2 + key.thin as usize) * 19 + key.shading as usize }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 76] = [
            Variant { stages: &[&UNLIT_VERTEX_UNCOLORED, &UNLIT_FRAGMENT_UNCOLORED], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_UNLIT, &UNLIT_FRAGMENT_UNLIT], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_UNLITMASK, &UNLIT_FRAGMENT_UNLITMASK], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_UNLIT, &UNLIT_FRAGMENT_UNLITBLEND], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_UNLITMASK, &UNLIT_FRAGMENT_UNLITBLENDMASK], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_BARE, &BARE_FRAGMENT_BARE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_BARECORE, &BARE_FRAGMENT_BARECORE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_PLAIN, &LIT_FRAGMENT_PLAIN], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_PLAIN, &LIT_FRAGMENT_PLAINMASK], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_CORE, &LIT_FRAGMENT_CORE], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_CORE, &LIT_FRAGMENT_COREMASK], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_LAYERED, &LIT_FRAGMENT_LAYERED], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_LAYEREDWIDE, &LIT_FRAGMENT_LAYEREDWIDE], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_LAYEREDSHARED, &LIT_FRAGMENT_LAYEREDSHARED], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_LAYEREDSHARED, &LIT_FRAGMENT_LAYEREDALL], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_GLASS, &LIT_FRAGMENT_GLASS], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_GLASSWIDE, &LIT_FRAGMENT_GLASSWIDE], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_GLASSSHARED, &LIT_FRAGMENT_GLASSSHARED], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_GLASSSHARED, &LIT_FRAGMENT_GLASSALL], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_THIN_UNCOLORED, &UNLIT_FRAGMENT_UNCOLORED], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_THIN_UNLIT, &UNLIT_FRAGMENT_UNLIT], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_THIN_UNLITMASK, &UNLIT_FRAGMENT_UNLITMASK], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_THIN_UNLIT, &UNLIT_FRAGMENT_UNLITBLEND], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_THIN_UNLITMASK, &UNLIT_FRAGMENT_UNLITBLENDMASK], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_BARE, &BARE_FRAGMENT_BARE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_BARECORE, &BARE_FRAGMENT_BARECORE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_PLAIN, &LIT_FRAGMENT_PLAIN], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_PLAIN, &LIT_FRAGMENT_PLAINMASK], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_CORE, &LIT_FRAGMENT_CORE], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_CORE, &LIT_FRAGMENT_COREMASK], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_LAYERED, &LIT_FRAGMENT_LAYERED], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_LAYEREDWIDE, &LIT_FRAGMENT_LAYEREDWIDE], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_LAYEREDSHARED, &LIT_FRAGMENT_LAYEREDSHARED], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_LAYEREDSHARED, &LIT_FRAGMENT_LAYEREDALL], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_GLASS, &LIT_FRAGMENT_GLASS], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_GLASSWIDE, &LIT_FRAGMENT_GLASSWIDE], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_GLASSSHARED, &LIT_FRAGMENT_GLASSSHARED], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_THIN_GLASSSHARED, &LIT_FRAGMENT_GLASSALL], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_DEFORMED_UNCOLORED, &UNLIT_FRAGMENT_UNCOLORED], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_DEFORMED_UNLIT, &UNLIT_FRAGMENT_UNLIT], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_DEFORMED_UNLITMASK, &UNLIT_FRAGMENT_UNLITMASK], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_DEFORMED_UNLIT, &UNLIT_FRAGMENT_UNLITBLEND], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_DEFORMED_UNLITMASK, &UNLIT_FRAGMENT_UNLITBLENDMASK], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_BARE, &BARE_FRAGMENT_BARE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_BARECORE, &BARE_FRAGMENT_BARECORE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_PLAIN, &LIT_FRAGMENT_PLAIN], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_PLAIN, &LIT_FRAGMENT_PLAINMASK], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_CORE, &LIT_FRAGMENT_CORE], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_CORE, &LIT_FRAGMENT_COREMASK], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_LAYERED, &LIT_FRAGMENT_LAYERED], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_LAYEREDWIDE, &LIT_FRAGMENT_LAYEREDWIDE], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_LAYEREDSHARED, &LIT_FRAGMENT_LAYEREDSHARED], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_LAYEREDSHARED, &LIT_FRAGMENT_LAYEREDALL], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_GLASS, &LIT_FRAGMENT_GLASS], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_GLASSWIDE, &LIT_FRAGMENT_GLASSWIDE], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_GLASSSHARED, &LIT_FRAGMENT_GLASSSHARED], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_GLASSSHARED, &LIT_FRAGMENT_GLASSALL], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_DEFORMED_THIN_UNCOLORED, &UNLIT_FRAGMENT_UNCOLORED], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_DEFORMED_THIN_UNLIT, &UNLIT_FRAGMENT_UNLIT], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_DEFORMED_THIN_UNLITMASK, &UNLIT_FRAGMENT_UNLITMASK], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_DEFORMED_THIN_UNLIT, &UNLIT_FRAGMENT_UNLITBLEND], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&UNLIT_VERTEX_DEFORMED_THIN_UNLITMASK, &UNLIT_FRAGMENT_UNLITBLENDMASK], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_BARE, &BARE_FRAGMENT_BARE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_BARECORE, &BARE_FRAGMENT_BARECORE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_PLAIN, &LIT_FRAGMENT_PLAIN], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_PLAIN, &LIT_FRAGMENT_PLAINMASK], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_CORE, &LIT_FRAGMENT_CORE], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_CORE, &LIT_FRAGMENT_COREMASK], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_LAYERED, &LIT_FRAGMENT_LAYERED], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_LAYEREDWIDE, &LIT_FRAGMENT_LAYEREDWIDE], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_LAYEREDSHARED, &LIT_FRAGMENT_LAYEREDSHARED], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_LAYEREDSHARED, &LIT_FRAGMENT_LAYEREDALL], layout: &[Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_GLASS, &LIT_FRAGMENT_GLASS], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_GLASSWIDE, &LIT_FRAGMENT_GLASSWIDE], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_GLASSSHARED, &LIT_FRAGMENT_GLASSSHARED], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&LIT_VERTEX_DEFORMED_THIN_GLASSSHARED, &LIT_FRAGMENT_GLASSALL], layout: &[Texture(Cube), Texture(Flat), Sampler, Texture(Flat), Texture(Flat), Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `graph_test.wesl`.
#[cfg_attr(not(feature = "unstable-graph"), allow(dead_code))]
pub struct TestAdd<'a, 'g> {
    pub words: &'a mut Buffer<'g>,
    pub value: u32,
}
impl<'g> Program<'g> for TestAdd<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.words; to.buffer(it) }
        to.constant(0, &self.value);
    }
}
impl<'g> Compute<'g> for TestAdd<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let _key = self; ("TestAdd", 0) }
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&GRAPH_TEST_ADD], layout: &[WritableStorage], fields: &[0] },
        ];
        &VARIANTS[0]
    }
}

/// From `graph_test.wesl`.
#[cfg_attr(not(feature = "unstable-graph"), allow(dead_code))]
pub struct TestPaint<'a, 'g> {
    pub counts: &'a Buffer<'g>,
    pub canvas: &'a mut Image<'g>,
}
impl<'g> Program<'g> for TestPaint<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.counts; to.buffer(it) }
        { let it = &self.canvas; to.image(it) }
    }
}
impl<'g> Compute<'g> for TestPaint<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let _key = self; ("TestPaint", 0) }
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&GRAPH_TEST_PAINT], layout: &[Storage, StorageTexture], fields: &[0, 1] },
        ];
        &VARIANTS[0]
    }
}

/// From `graph_test.wesl`.
#[cfg_attr(not(feature = "unstable-graph"), allow(dead_code))]
pub struct TestCover<'a, 'g> {
    pub counts: &'a Buffer<'g>,
}
impl<'g> Program<'g> for TestCover<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.counts; to.buffer(it) }
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "unstable-graph"), allow(dead_code))]
pub struct TestCoverVariant {  }
impl<'g> Draw<'g> for TestCover<'_, 'g> {
    type Key = TestCoverVariant;
    const NAME: &'static str = "TestCover";
    fn index(_key: Self::Key) -> usize { 0 }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&GRAPH_TEST_COVER, &GRAPH_TEST_TINT], layout: &[Storage], fields: &[0] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `ground.wesl`.
pub struct GroundShadow<'a, 'g> {
    pub heights: &'a Image<'g>,
    pub to_ground: [glam::Vec4; 3],
    pub to_sun_map: glam::Vec4,
    pub to_sky_map: glam::Vec4,
    pub top: f32,
    pub bottom: f32,
    pub spread: f32,
    pub reach: f32,
    pub size: glam::Vec2,
}
impl<'g> Program<'g> for GroundShadow<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.heights; to.image(it) }
        to.constant(0, &self.to_ground);
        to.constant(48, &self.to_sun_map);
        to.constant(64, &self.to_sky_map);
        to.constant(80, &self.top);
        to.constant(84, &self.bottom);
        to.constant(88, &self.spread);
        to.constant(92, &self.reach);
        to.constant(96, &self.size);
    }
}
impl<'g> Fullscreen<'g> for GroundShadow<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &GROUND_ESTIMATE], layout: &[Texture(DepthArray)], fields: &[0] },
        ];
        &VARIANTS[0]
    }
}

/// From `ground_alpha.wesl`.
pub struct GroundAlpha<'a, 'g> {
    pub shadows: &'a Image<'g>,
    pub curve: u32,
    pub white: f32,
}
impl<'g> Program<'g> for GroundAlpha<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.shadows; to.image(it) }
        to.constant(0, &self.curve);
        to.constant(4, &self.white);
    }
}
impl<'g> Fullscreen<'g> for GroundAlpha<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &GROUND_ALPHA_FRAGMENT], layout: &[Texture(Flat)], fields: &[0] },
        ];
        &VARIANTS[0]
    }
}

/// From `hand_over.wesl`.
pub struct HandOver<'a, 'g> {
    pub keys: &'a Buffer<'g>,
    pub light: &'a Buffer<'g>,
    pub width: u32,
    pub count: u32,
    pub id_bits: u32,
}
impl<'g> Program<'g> for HandOver<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.keys; to.buffer(it) }
        { let it = &self.light; to.buffer(it) }
        to.constant(0, &self.width);
        to.constant(4, &self.count);
        to.constant(8, &self.id_bits);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HandOverVariant {  }
impl<'g> Draw<'g> for HandOver<'_, 'g> {
    type Key = HandOverVariant;
    const NAME: &'static str = "HandOver";
    fn index(_key: Self::Key) -> usize { 0 }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &HAND_OVER_SAMPLES], layout: &[Storage, Storage], fields: &[0, 1] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `hand_over.wesl`.
pub struct HandOverDepth<'a, 'g> {
    pub keys: &'a Buffer<'g>,
    pub width: u32,
    pub count: u32,
    pub id_bits: u32,
}
impl<'g> Program<'g> for HandOverDepth<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.keys; to.buffer(it) }
        to.constant(0, &self.width);
        to.constant(4, &self.count);
        to.constant(8, &self.id_bits);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HandOverDepthVariant {  }
impl<'g> Draw<'g> for HandOverDepth<'_, 'g> {
    type Key = HandOverDepthVariant;
    const NAME: &'static str = "HandOverDepth";
    fn index(_key: Self::Key) -> usize { 0 }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &HAND_OVER_DEPTHS], layout: &[Storage], fields: &[0] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `layers.wesl`.
pub struct MostLayers<'a, 'g> {
    pub counts: Option<&'a Image<'g>>,
    pub count_samples: Option<&'a Image<'g>>,
    pub most: &'a mut Buffer<'g>,
    pub samples: i32,
    pub layers: u32,
    pub draws: u32,
    pub multisampled: bool,
}
impl<'g> Program<'g> for MostLayers<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.counts { Some(it) => to.image(it), None => to.absent(1) }
        match &self.count_samples { Some(it) => to.image(it), None => to.absent(1) }
        { let it = &self.most; to.buffer(it) }
        to.constant(0, &self.samples);
        to.constant(4, &self.layers);
        to.constant(8, &self.draws);
    }
}
impl<'g> Compute<'g> for MostLayers<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let key = self; ("MostLayers", 0 * 2 + key.multisampled as usize) }
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&LAYERS_FIND_MOST], layout: &[Texture(Flat), WritableStorage], fields: &[0, 2] },
            Variant { stages: &[&LAYERS_FIND_MOST_MULTISAMPLED], layout: &[Texture(Multisampled), WritableStorage], fields: &[1, 2] },
        ];
        &VARIANTS[0 * 2 + key.multisampled as usize]
    }
}

/// From `layers.wesl`.
pub struct GateLayers<'a, 'g> {
    pub found: &'a Buffer<'g>,
    pub draws_of_a_layer: &'a Buffer<'g>,
    pub gated: &'a mut Buffer<'g>,
    pub samples: i32,
    pub layers: u32,
    pub draws: u32,
}
impl<'g> Program<'g> for GateLayers<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.found; to.buffer(it) }
        { let it = &self.draws_of_a_layer; to.buffer(it) }
        { let it = &self.gated; to.buffer(it) }
        to.constant(0, &self.samples);
        to.constant(4, &self.layers);
        to.constant(8, &self.draws);
    }
}
impl<'g> Compute<'g> for GateLayers<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let _key = self; ("GateLayers", 0) }
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&LAYERS_GATE], layout: &[Storage, Storage, WritableStorage], fields: &[0, 1, 2] },
        ];
        &VARIANTS[0]
    }
}

/// From `layers.wesl`.
pub struct MergedLayer<'a, 'g> {
    pub counts: Option<&'a Image<'g>>,
    pub count_samples: Option<&'a Image<'g>>,
    pub sums: Option<&'a Image<'g>>,
    pub sum_samples: Option<&'a Image<'g>>,
    pub samples: i32,
    pub layers: u32,
    pub draws: u32,
    pub multisampled: bool,
}
impl<'g> Program<'g> for MergedLayer<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.counts { Some(it) => to.image(it), None => to.absent(1) }
        match &self.count_samples { Some(it) => to.image(it), None => to.absent(1) }
        match &self.sums { Some(it) => to.image(it), None => to.absent(1) }
        match &self.sum_samples { Some(it) => to.image(it), None => to.absent(1) }
        to.constant(0, &self.samples);
        to.constant(4, &self.layers);
        to.constant(8, &self.draws);
    }
}
impl<'g> Fullscreen<'g> for MergedLayer<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &LAYERS_MERGED], layout: &[Texture(Flat), Texture(Flat)], fields: &[0, 2] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &LAYERS_MERGED_MULTISAMPLED], layout: &[Texture(Multisampled), Texture(Multisampled)], fields: &[1, 3] },
        ];
        &VARIANTS[0 * 2 + key.multisampled as usize]
    }
}

/// From `occlusion.wesl`.
pub struct OcclusionEstimate<'a, 'g> {
    pub depths: &'a Image<'g>,
    pub to_view: glam::Mat4,
    pub pixel_size: glam::Vec2,
    pub radius: f32,
    pub strength: f32,
    pub top_share: f32,
}
impl<'g> Program<'g> for OcclusionEstimate<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.depths; to.image(it) }
        to.constant(0, &self.to_view);
        to.constant(64, &self.pixel_size);
        to.constant(72, &self.radius);
        to.constant(76, &self.strength);
        to.constant(80, &self.top_share);
    }
}
impl<'g> Fullscreen<'g> for OcclusionEstimate<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &OCCLUSION_ESTIMATE], layout: &[Texture(DepthArray)], fields: &[0] },
        ];
        &VARIANTS[0]
    }
}

/// From `occlusion.wesl`.
pub struct OcclusionAverage<'a, 'g> {
    pub depths: &'a Image<'g>,
    pub estimates: &'a Image<'g>,
    pub to_view: glam::Mat4,
    pub pixel_size: glam::Vec2,
    pub radius: f32,
    pub strength: f32,
    pub top_share: f32,
}
impl<'g> Program<'g> for OcclusionAverage<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.depths; to.image(it) }
        { let it = &self.estimates; to.image(it) }
        to.constant(0, &self.to_view);
        to.constant(64, &self.pixel_size);
        to.constant(72, &self.radius);
        to.constant(76, &self.strength);
        to.constant(80, &self.top_share);
    }
}
impl<'g> Fullscreen<'g> for OcclusionAverage<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &OCCLUSION_AVERAGE], layout: &[Texture(DepthArray), Texture(Flat)], fields: &[0, 1] },
        ];
        &VARIANTS[0]
    }
}

/// From `outline.wesl`.
pub struct Silhouettes<'a, 'g> {
    pub objects: &'a ObjectsBindings<'g>,
    pub view: u32,
    pub samples: u32,
    pub width: f32,
}
impl<'g> Program<'g> for Silhouettes<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.objects; it.bind(to) }
        to.constant(0, &self.view);
        to.constant(4, &self.samples);
        to.constant(8, &self.width);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SilhouettesVariant { pub deformed: bool, pub thin: bool, pub cut: bool }
impl<'g> Draw<'g> for Silhouettes<'_, 'g> {
    type Key = SilhouettesVariant;
    const NAME: &'static str = "Silhouettes";
    fn index(key: Self::Key) -> usize { ((0 * 2 + key.deformed as usize) * 2 + key.thin as usize) * 2 + key.cut as usize }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 8] = [
            Variant { stages: &[&OUTLINE_VERTEX, &OUTLINE_SILHOUETTE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&OUTLINE_VERTEX_CUT, &OUTLINE_SILHOUETTE_CUT], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&OUTLINE_VERTEX_THIN, &OUTLINE_SILHOUETTE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&OUTLINE_VERTEX_THIN_CUT, &OUTLINE_SILHOUETTE_CUT], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&OUTLINE_VERTEX_DEFORMED, &OUTLINE_SILHOUETTE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&OUTLINE_VERTEX_DEFORMED_CUT, &OUTLINE_SILHOUETTE_CUT], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&OUTLINE_VERTEX_DEFORMED_THIN, &OUTLINE_SILHOUETTE], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&OUTLINE_VERTEX_DEFORMED_THIN_CUT, &OUTLINE_SILHOUETTE_CUT], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `outline.wesl`.
pub struct NearestInRow<'a, 'g> {
    pub silhouettes: &'a Image<'g>,
    pub view: u32,
    pub samples: u32,
    pub width: f32,
}
impl<'g> Program<'g> for NearestInRow<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.silhouettes; to.image(it) }
        to.constant(0, &self.view);
        to.constant(4, &self.samples);
        to.constant(8, &self.width);
    }
}
impl<'g> Fullscreen<'g> for NearestInRow<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &OUTLINE_IN_ROW], layout: &[Texture(Flat)], fields: &[0] },
        ];
        &VARIANTS[0]
    }
}

/// From `outline.wesl`.
pub struct Outlines<'a, 'g> {
    pub silhouettes: &'a Image<'g>,
    pub nearest: &'a Image<'g>,
    pub view: u32,
    pub samples: u32,
    pub width: f32,
}
impl<'g> Program<'g> for Outlines<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.silhouettes; to.image(it) }
        { let it = &self.nearest; to.image(it) }
        to.constant(0, &self.view);
        to.constant(4, &self.samples);
        to.constant(8, &self.width);
    }
}
impl<'g> Fullscreen<'g> for Outlines<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &OUTLINE_OUTLINES], layout: &[Texture(Flat), Texture(Flat)], fields: &[0, 1] },
        ];
        &VARIANTS[0]
    }
}

/// From `outputs.wesl`.
pub struct SurfaceOutputs<'a, 'g> {
    pub ids: &'a Buffer<'g>,
    pub objects: &'a ObjectsBindings<'g>,
    pub forward: glam::Vec3,
    pub parallel: f32,
    pub view: u32,
}
impl<'g> Program<'g> for SurfaceOutputs<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.ids; to.buffer(it) }
        { let it = &self.objects; it.bind(to) }
        to.constant(0, &self.forward);
        to.constant(12, &self.parallel);
        to.constant(16, &self.view);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SurfaceOutputsVariant { pub deformed: bool, pub thin: bool, pub cut: bool }
impl<'g> Draw<'g> for SurfaceOutputs<'_, 'g> {
    type Key = SurfaceOutputsVariant;
    const NAME: &'static str = "SurfaceOutputs";
    fn index(key: Self::Key) -> usize { ((0 * 2 + key.deformed as usize) * 2 + key.thin as usize) * 2 + key.cut as usize }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 8] = [
            Variant { stages: &[&OUTPUTS_VERTEX, &OUTPUTS_FRAGMENT], layout: &[Storage, Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6] },
            Variant { stages: &[&OUTPUTS_VERTEX, &OUTPUTS_FRAGMENT_CUT], layout: &[Storage, Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6] },
            Variant { stages: &[&OUTPUTS_VERTEX_THIN, &OUTPUTS_FRAGMENT], layout: &[Storage, Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6] },
            Variant { stages: &[&OUTPUTS_VERTEX_THIN, &OUTPUTS_FRAGMENT_CUT], layout: &[Storage, Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6] },
            Variant { stages: &[&OUTPUTS_VERTEX_DEFORMED, &OUTPUTS_FRAGMENT], layout: &[Storage, Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6] },
            Variant { stages: &[&OUTPUTS_VERTEX_DEFORMED, &OUTPUTS_FRAGMENT_CUT], layout: &[Storage, Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6] },
            Variant { stages: &[&OUTPUTS_VERTEX_DEFORMED_THIN, &OUTPUTS_FRAGMENT], layout: &[Storage, Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6] },
            Variant { stages: &[&OUTPUTS_VERTEX_DEFORMED_THIN, &OUTPUTS_FRAGMENT_CUT], layout: &[Storage, Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `outputs.wesl`.
pub struct OutputsFromKeys<'a, 'g> {
    pub ids: &'a Buffer<'g>,
    pub keys: &'a Buffer<'g>,
    pub pixel_depths: &'a mut Buffer<'g>,
    pub pixel_normals: &'a mut Buffer<'g>,
    pub pixel_ids: &'a mut Buffer<'g>,
    pub drawables: &'a DrawablesBindings<'g>,
    pub objects: &'a ObjectsBindings<'g>,
    pub visibility: &'a VisibilityBindings<'g>,
    pub forward: glam::Vec3,
    pub parallel: f32,
    pub view: u32,
    pub batch: u32,
}
impl<'g> Program<'g> for OutputsFromKeys<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.ids; to.buffer(it) }
        { let it = &self.keys; to.buffer(it) }
        { let it = &self.pixel_depths; to.buffer(it) }
        { let it = &self.pixel_normals; to.buffer(it) }
        { let it = &self.pixel_ids; to.buffer(it) }
        { let it = &self.drawables; it.bind(to) }
        { let it = &self.objects; it.bind(to) }
        { let it = &self.visibility; it.bind(to) }
        to.constant(0, &self.forward);
        to.constant(12, &self.parallel);
        to.constant(16, &self.view);
        to.constant(20, &self.batch);
    }
}
impl<'g> Compute<'g> for OutputsFromKeys<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let _key = self; ("OutputsFromKeys", 0) }
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&OUTPUTS_FROM_KEYS], layout: &[Storage, Storage, WritableStorage, WritableStorage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17] },
        ];
        &VARIANTS[0]
    }
}

/// From `overlay.wesl`.
pub struct OverlayTriangles<'a, 'g> {
    pub image: &'a Image<'g>,
    pub image_sampler: SamplerDesc,
    pub decoded: u32,
    pub premultiplied: u32,
}
impl<'g> Program<'g> for OverlayTriangles<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.image; to.image(it) }
        { let it = &self.image_sampler; to.sampler(it) }
        to.constant(0, &self.decoded);
        to.constant(4, &self.premultiplied);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OverlayTrianglesVariant {  }
impl<'g> Draw<'g> for OverlayTriangles<'_, 'g> {
    type Key = OverlayTrianglesVariant;
    const NAME: &'static str = "OverlayTriangles";
    fn index(_key: Self::Key) -> usize { 0 }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&OVERLAY_VERTEX, &OVERLAY_FRAGMENT], layout: &[Texture(Flat), Sampler], fields: &[0, 1] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `overlay_blend.wesl`.
pub struct OverlayStraight<'a, 'g> {
    pub layer: &'a Image<'g>,
    pub picture: &'a Image<'g>,
}
impl<'g> Program<'g> for OverlayStraight<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.layer; to.image(it) }
        { let it = &self.picture; to.image(it) }
    }
}
impl<'g> Fullscreen<'g> for OverlayStraight<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &OVERLAY_BLEND_STRAIGHT], layout: &[Texture(Flat), Texture(Flat)], fields: &[0, 1] },
        ];
        &VARIANTS[0]
    }
}

/// From `overlay_blend.wesl`.
pub struct OverlayBlend<'a, 'g> {
    pub layer: &'a Image<'g>,
    pub srgb: bool,
}
impl<'g> Program<'g> for OverlayBlend<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.layer; to.image(it) }
    }
}
impl<'g> Fullscreen<'g> for OverlayBlend<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &OVERLAY_BLEND_FRAGMENT], layout: &[Texture(Flat)], fields: &[0] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &OVERLAY_BLEND_FRAGMENT_SRGB], layout: &[Texture(Flat)], fields: &[0] },
        ];
        &VARIANTS[0 * 2 + key.srgb as usize]
    }
}

/// From `peel.wesl`.
pub struct Peel<'a, 'g> {
    pub opaque: Option<&'a Image<'g>>,
    pub last: Option<&'a Image<'g>>,
    pub opaque_samples: Option<&'a Image<'g>>,
    pub last_samples: Option<&'a Image<'g>>,
    pub objects: &'a ObjectsBindings<'g>,
    pub view: u32,
    pub bound: glam::Vec3,
}
impl<'g> Program<'g> for Peel<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.opaque { Some(it) => to.image(it), None => to.absent(1) }
        match &self.last { Some(it) => to.image(it), None => to.absent(1) }
        match &self.opaque_samples { Some(it) => to.image(it), None => to.absent(1) }
        match &self.last_samples { Some(it) => to.image(it), None => to.absent(1) }
        { let it = &self.objects; it.bind(to) }
        to.constant(0, &self.view);
        to.constant(16, &self.bound);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PeelVariant { pub deformed: bool, pub thin: bool, pub multisampled: bool, pub blended: bool, pub count: bool }
impl<'g> Draw<'g> for Peel<'_, 'g> {
    type Key = PeelVariant;
    const NAME: &'static str = "Peel";
    fn index(key: Self::Key) -> usize { ((((0 * 2 + key.deformed as usize) * 2 + key.thin as usize) * 2 + key.multisampled as usize) * 2 + key.blended as usize) * 2 + key.count as usize }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 32] = [
            Variant { stages: &[&PEEL_VERTEX, &PEEL_FRAGMENT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX, &PEEL_FRAGMENT_COUNT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_BLENDED, &PEEL_FRAGMENT_BLENDED], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_BLENDED, &PEEL_FRAGMENT_BLENDED_COUNT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_MULTISAMPLED, &PEEL_FRAGMENT_MULTISAMPLED], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_MULTISAMPLED, &PEEL_FRAGMENT_MULTISAMPLED_COUNT], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_MULTISAMPLED_BLENDED, &PEEL_FRAGMENT_MULTISAMPLED_BLENDED], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_MULTISAMPLED_BLENDED, &PEEL_FRAGMENT_MULTISAMPLED_BLENDED_COUNT], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_THIN, &PEEL_FRAGMENT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_THIN, &PEEL_FRAGMENT_COUNT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_THIN_BLENDED, &PEEL_FRAGMENT_BLENDED], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_THIN_BLENDED, &PEEL_FRAGMENT_BLENDED_COUNT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_THIN, &PEEL_FRAGMENT_THIN_MULTISAMPLED], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_THIN, &PEEL_FRAGMENT_THIN_MULTISAMPLED_COUNT], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_THIN_BLENDED, &PEEL_FRAGMENT_THIN_MULTISAMPLED_BLENDED], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_THIN_BLENDED, &PEEL_FRAGMENT_THIN_MULTISAMPLED_BLENDED_COUNT], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED, &PEEL_FRAGMENT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED, &PEEL_FRAGMENT_COUNT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_BLENDED, &PEEL_FRAGMENT_BLENDED], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_BLENDED, &PEEL_FRAGMENT_BLENDED_COUNT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_MULTISAMPLED, &PEEL_FRAGMENT_MULTISAMPLED], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_MULTISAMPLED, &PEEL_FRAGMENT_MULTISAMPLED_COUNT], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_MULTISAMPLED_BLENDED, &PEEL_FRAGMENT_MULTISAMPLED_BLENDED], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_MULTISAMPLED_BLENDED, &PEEL_FRAGMENT_MULTISAMPLED_BLENDED_COUNT], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_THIN, &PEEL_FRAGMENT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_THIN, &PEEL_FRAGMENT_COUNT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_THIN_BLENDED, &PEEL_FRAGMENT_BLENDED], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_THIN_BLENDED, &PEEL_FRAGMENT_BLENDED_COUNT], layout: &[Texture(Depth), Texture(Depth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_THIN, &PEEL_FRAGMENT_THIN_MULTISAMPLED], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_THIN, &PEEL_FRAGMENT_THIN_MULTISAMPLED_COUNT], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_THIN_BLENDED, &PEEL_FRAGMENT_THIN_MULTISAMPLED_BLENDED], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
            Variant { stages: &[&PEEL_VERTEX_DEFORMED_THIN_BLENDED, &PEEL_FRAGMENT_THIN_MULTISAMPLED_BLENDED_COUNT], layout: &[Texture(MultisampledDepth), Texture(MultisampledDepth), Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[2, 3, 4, 5, 6, 7, 8, 9] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `prefilter.wesl`.
pub struct ProjectPanorama<'a, 'g> {
    pub panorama: &'a Image<'g>,
    pub source_sampler: SamplerDesc,
    pub face: u32,
    pub samples: u32,
    pub alpha: f32,
    pub level: f32,
}
impl<'g> Program<'g> for ProjectPanorama<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.panorama; to.image(it) }
        { let it = &self.source_sampler; to.sampler(it) }
        to.constant(0, &self.face);
        to.constant(4, &self.samples);
        to.constant(8, &self.alpha);
        to.constant(12, &self.level);
    }
}
impl<'g> Fullscreen<'g> for ProjectPanorama<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &PREFILTER_PROJECT], layout: &[Texture(Flat), Sampler], fields: &[0, 1] },
        ];
        &VARIANTS[0]
    }
}

/// From `prefilter.wesl`.
pub struct BlurCube<'a, 'g> {
    pub sharp: &'a Image<'g>,
    pub source_sampler: SamplerDesc,
    pub face: u32,
    pub samples: u32,
    pub alpha: f32,
    pub level: f32,
}
impl<'g> Program<'g> for BlurCube<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.sharp; to.image(it) }
        { let it = &self.source_sampler; to.sampler(it) }
        to.constant(0, &self.face);
        to.constant(4, &self.samples);
        to.constant(8, &self.alpha);
        to.constant(12, &self.level);
    }
}
impl<'g> Fullscreen<'g> for BlurCube<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &PREFILTER_BLUR], layout: &[Texture(Cube), Sampler], fields: &[0, 1] },
        ];
        &VARIANTS[0]
    }
}

/// From `pyramid.wesl`.
pub struct DepthPyramid<'a, 'g> {
    pub keys: Option<&'a Buffer<'g>>,
    pub levels: &'a mut Buffer<'g>,
    pub size: glam::UVec2,
    pub start: u32,
    pub first: bool,
}
impl<'g> Program<'g> for DepthPyramid<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.keys { Some(it) => to.buffer(it), None => to.absent(1) }
        { let it = &self.levels; to.buffer(it) }
        to.constant(0, &self.size);
        to.constant(8, &self.start);
    }
}
impl<'g> Compute<'g> for DepthPyramid<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let key = self; ("DepthPyramid", 0 * 2 + key.first as usize) }
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&PYRAMID_REDUCE], layout: &[WritableStorage], fields: &[1] },
            Variant { stages: &[&PYRAMID_REDUCE_FIRST], layout: &[Storage, WritableStorage], fields: &[0, 1] },
        ];
        &VARIANTS[0 * 2 + key.first as usize]
    }
}

/// From `raster.wesl`.
pub struct Rasterize<'a, 'g> {
    pub size: &'a Buffer<'g>,
    pub draws: &'a Buffer<'g>,
    pub head: Option<&'a mut Buffer<'g>>,
    pub queue: Option<&'a mut Buffer<'g>>,
    pub drawables: &'a DrawablesBindings<'g>,
    pub objects: &'a ObjectsBindings<'g>,
    pub triangle: &'a mut TriangleBindings<'g>,
    pub visibility: &'a VisibilityBindings<'g>,
    pub turns: u32,
    pub queue_capacity: u32,
    pub view_tiles: u32,
    pub cut: bool,
    pub overflow: bool,
}
impl<'g> Program<'g> for Rasterize<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.size; to.buffer(it) }
        { let it = &self.draws; to.buffer(it) }
        match &self.head { Some(it) => to.buffer(it), None => to.absent(1) }
        match &self.queue { Some(it) => to.buffer(it), None => to.absent(1) }
        { let it = &self.drawables; it.bind(to) }
        { let it = &self.objects; it.bind(to) }
        { let it = &self.triangle; it.bind(to) }
        { let it = &self.visibility; it.bind(to) }
        to.constant(0, &self.turns);
        to.constant(4, &self.queue_capacity);
        to.constant(8, &self.view_tiles);
    }
}
impl<'g> Compute<'g> for Rasterize<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let key = self; ("Rasterize", (0 * 2 + key.cut as usize) * 2 + key.overflow as usize) }
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 4] = [
            Variant { stages: &[&RASTER_RASTERIZE], layout: &[Storage, Storage, WritableStorage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, WritableStorage, WritableStorage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18] },
            Variant { stages: &[&RASTER_RASTERIZE_OVERFLOW], layout: &[Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, WritableStorage, WritableStorage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18] },
            Variant { stages: &[&RASTER_RASTERIZE_CUT], layout: &[Storage, Storage, WritableStorage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, WritableStorage, WritableStorage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18] },
            Variant { stages: &[&RASTER_RASTERIZE_CUT_OVERFLOW], layout: &[Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, WritableStorage, WritableStorage, Storage], fields: &[0, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18] },
        ];
        &VARIANTS[(0 * 2 + key.cut as usize) * 2 + key.overflow as usize]
    }
}

/// From `resolve.wesl`.
pub struct Resolve<'a, 'g> {
    pub single: Option<&'a Image<'g>>,
    pub samples: Option<&'a Image<'g>>,
    pub count: i32,
    pub multisampled: bool,
}
impl<'g> Program<'g> for Resolve<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.single { Some(it) => to.image(it), None => to.absent(1) }
        match &self.samples { Some(it) => to.image(it), None => to.absent(1) }
        to.constant(0, &self.count);
    }
}
impl<'g> Fullscreen<'g> for Resolve<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &RESOLVE_FRAGMENT], layout: &[Texture(Flat)], fields: &[0] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &RESOLVE_FRAGMENT_MULTISAMPLED], layout: &[Texture(Multisampled)], fields: &[1] },
        ];
        &VARIANTS[0 * 2 + key.multisampled as usize]
    }
}

/// From `shade.wesl`.
pub struct Shade<'a, 'g> {
    pub settings: &'a Buffer<'g>,
    pub backdrop: &'a Image<'g>,
    pub keys: &'a Buffer<'g>,
    pub light: &'a mut Buffer<'g>,
    pub drawables: &'a DrawablesBindings<'g>,
    pub environment: Option<&'a EnvironmentBindings<'g>>,
    pub lights: Option<&'a LightsBindings<'g>>,
    pub objects: &'a ObjectsBindings<'g>,
    pub visibility: &'a VisibilityBindings<'g>,
    pub view: u32,
    pub phase: u32,
    pub samples: u32,
    pub encode_srgb: u32,
    pub exposure: f32,
    pub environment_gain: f32,
    pub unseen_light: f32,
    pub unlit_alpha: f32,
    pub environment_turn: glam::Vec4,
    pub backdrop_level: glam::Vec2,
    pub parallel_view: glam::Vec4,
    pub shading: ShadeShading,
}
impl<'g> Program<'g> for Shade<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.settings; to.buffer(it) }
        { let it = &self.backdrop; to.image(it) }
        { let it = &self.keys; to.buffer(it) }
        { let it = &self.light; to.buffer(it) }
        { let it = &self.drawables; it.bind(to) }
        match &self.environment { Some(it) => it.bind(to), None => to.absent(3) }
        match &self.lights { Some(it) => it.bind(to), None => to.absent(6) }
        { let it = &self.objects; it.bind(to) }
        { let it = &self.visibility; it.bind(to) }
        to.constant(0, &self.view);
        to.constant(4, &self.phase);
        to.constant(8, &self.samples);
        to.constant(12, &self.encode_srgb);
        to.constant(16, &self.exposure);
        to.constant(20, &self.environment_gain);
        to.constant(24, &self.unseen_light);
        to.constant(28, &self.unlit_alpha);
        to.constant(32, &self.environment_turn);
        to.constant(48, &self.backdrop_level);
        to.constant(64, &self.parallel_view);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadeShading { Unlit, UnlitCore, Plain, Core, Layered }
impl<'g> Compute<'g> for Shade<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let key = self; ("Shade", 0 * 5 + key.shading as usize) }
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 5] = [
            Variant { stages: &[&SHADE_SHADE_UNLIT], layout: &[Uniform, Texture(Flat), Storage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 19, 20, 21, 22, 23, 24, 25] },
            Variant { stages: &[&SHADE_SHADE_UNLITCORE], layout: &[Uniform, Texture(Flat), Storage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 19, 20, 21, 22, 23, 24, 25] },
            Variant { stages: &[&SHADE_SHADE_PLAIN], layout: &[Uniform, Texture(Flat), Storage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25] },
            Variant { stages: &[&SHADE_SHADE_CORE], layout: &[Uniform, Texture(Flat), Storage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25] },
            Variant { stages: &[&SHADE_SHADE_LAYERED], layout: &[Uniform, Texture(Flat), Storage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Texture(Cube), Texture(Flat), Sampler, Uniform, Storage, Storage, Texture(DepthArray), ComparisonSampler, Texture(Flat), Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25] },
        ];
        &VARIANTS[0 * 5 + key.shading as usize]
    }
}

/// From `shade_batch.wesl`.
pub struct ShadeBatch<'a, 'g> {
    pub shading_views: &'a Buffer<'g>,
    pub keys: &'a mut Buffer<'g>,
    pub ids: &'a Buffer<'g>,
    pub panorama: Option<&'a Image<'g>>,
    pub panorama_sampler: Option<SamplerDesc>,
    pub pictures: &'a mut Buffer<'g>,
    pub batch_lights: Option<&'a BatchLightsBindings<'g>>,
    pub drawables: &'a DrawablesBindings<'g>,
    pub environment: Option<&'a EnvironmentBindings<'g>>,
    pub objects: &'a ObjectsBindings<'g>,
    pub visibility: &'a VisibilityBindings<'g>,
    pub background: glam::Vec4,
    pub behind: u32,
    pub first_view: u32,
    pub light_count: u32,
    pub exposure: f32,
    pub unlit_alpha: f32,
    pub depths_at: u32,
    pub normals_at: u32,
    pub ids_at: u32,
    pub shading: ShadeBatchShading,
}
impl<'g> Program<'g> for ShadeBatch<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.shading_views; to.buffer(it) }
        { let it = &self.keys; to.buffer(it) }
        { let it = &self.ids; to.buffer(it) }
        match &self.panorama { Some(it) => to.image(it), None => to.absent(1) }
        match &self.panorama_sampler { Some(it) => to.sampler(it), None => to.absent(1) }
        { let it = &self.pictures; to.buffer(it) }
        match &self.batch_lights { Some(it) => it.bind(to), None => to.absent(3) }
        { let it = &self.drawables; it.bind(to) }
        match &self.environment { Some(it) => it.bind(to), None => to.absent(3) }
        { let it = &self.objects; it.bind(to) }
        { let it = &self.visibility; it.bind(to) }
        to.constant(0, &self.background);
        to.constant(16, &self.behind);
        to.constant(20, &self.first_view);
        to.constant(24, &self.light_count);
        to.constant(28, &self.exposure);
        to.constant(32, &self.unlit_alpha);
        to.constant(36, &self.depths_at);
        to.constant(40, &self.normals_at);
        to.constant(44, &self.ids_at);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadeBatchShading { Nothing, Unlit, Plain, Core, Layered }
impl<'g> Compute<'g> for ShadeBatch<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let key = self; ("ShadeBatch", 0 * 5 + key.shading as usize) }
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 5] = [
            Variant { stages: &[&SHADE_BATCH_SHADE_NOTHING], layout: &[Storage, WritableStorage, Storage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 9, 10, 11, 12, 13, 14, 18, 19, 20, 21, 22, 23, 24] },
            Variant { stages: &[&SHADE_BATCH_SHADE_UNLIT], layout: &[Storage, WritableStorage, Storage, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 5, 9, 10, 11, 12, 13, 14, 18, 19, 20, 21, 22, 23, 24] },
            Variant { stages: &[&SHADE_BATCH_SHADE_PLAIN], layout: &[Storage, WritableStorage, Storage, Texture(Flat), Sampler, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Texture(Cube), Texture(Flat), Sampler, Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24] },
            Variant { stages: &[&SHADE_BATCH_SHADE_CORE], layout: &[Storage, WritableStorage, Storage, Texture(Flat), Sampler, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Texture(Cube), Texture(Flat), Sampler, Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24] },
            Variant { stages: &[&SHADE_BATCH_SHADE_LAYERED], layout: &[Storage, WritableStorage, Storage, Texture(Flat), Sampler, WritableStorage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Texture(Cube), Texture(Flat), Sampler, Storage, Uniform, Storage, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24] },
        ];
        &VARIANTS[0 * 5 + key.shading as usize]
    }
}

/// From `show_pixels.wesl`.
pub struct ShowPixels<'a, 'g> {
    pub pixels: &'a Buffer<'g>,
    pub width: u32,
    pub encode_srgb: u32,
}
impl<'g> Program<'g> for ShowPixels<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.pixels; to.buffer(it) }
        to.constant(0, &self.width);
        to.constant(4, &self.encode_srgb);
    }
}
impl<'g> Fullscreen<'g> for ShowPixels<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &SHOW_PIXELS_FRAGMENT], layout: &[Storage], fields: &[0] },
        ];
        &VARIANTS[0]
    }
}

/// From `sky.wesl`.
pub struct Sky<'a, 'g> {
    pub panorama: Option<&'a Image<'g>>,
    pub cube: Option<&'a Image<'g>>,
    pub source_sampler: SamplerDesc,
    pub forward: glam::Vec3,
    pub gain: f32,
    pub right: glam::Vec3,
    pub level: f32,
    pub down: glam::Vec3,
    pub source: SkySource,
}
impl<'g> Program<'g> for Sky<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.panorama { Some(it) => to.image(it), None => to.absent(1) }
        match &self.cube { Some(it) => to.image(it), None => to.absent(1) }
        { let it = &self.source_sampler; to.sampler(it) }
        to.constant(0, &self.forward);
        to.constant(12, &self.gain);
        to.constant(16, &self.right);
        to.constant(28, &self.level);
        to.constant(32, &self.down);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkySource { Panorama, Cube }
impl<'g> Fullscreen<'g> for Sky<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &SKY_FROM_PANORAMA_PANORAMA], layout: &[Texture(Flat), Sampler], fields: &[0, 2] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &SKY_FROM_CUBE_CUBE], layout: &[Texture(Cube), Sampler], fields: &[1, 2] },
        ];
        &VARIANTS[0 * 2 + key.source as usize]
    }
}

/// From `tiles.wesl`.
pub struct RasterizeTiles<'a, 'g> {
    pub size: &'a Buffer<'g>,
    pub queue: &'a Buffer<'g>,
    pub drawables: &'a DrawablesBindings<'g>,
    pub objects: &'a ObjectsBindings<'g>,
    pub triangle: &'a mut TriangleBindings<'g>,
    pub visibility: &'a VisibilityBindings<'g>,
    pub queue_capacity: u32,
    pub cut: bool,
}
impl<'g> Program<'g> for RasterizeTiles<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.size; to.buffer(it) }
        { let it = &self.queue; to.buffer(it) }
        { let it = &self.drawables; it.bind(to) }
        { let it = &self.objects; it.bind(to) }
        { let it = &self.triangle; it.bind(to) }
        { let it = &self.visibility; it.bind(to) }
        to.constant(0, &self.queue_capacity);
    }
}
impl<'g> Compute<'g> for RasterizeTiles<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let key = self; ("RasterizeTiles", 0 * 2 + key.cut as usize) }
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&TILES_TILES], layout: &[Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, WritableStorage, WritableStorage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
            Variant { stages: &[&TILES_TILES_CUT], layout: &[Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Storage, Uniform, Storage, Storage, Storage, Storage, WritableStorage, WritableStorage, Storage], fields: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16] },
        ];
        &VARIANTS[0 * 2 + key.cut as usize]
    }
}

/// From `tone_map.wesl`.
pub struct ToneMap<'a, 'g> {
    pub scene: Option<&'a Image<'g>>,
    pub samples: Option<&'a Image<'g>>,
    pub background: glam::Vec3,
    pub encode_srgb: u32,
    pub background_light: glam::Vec3,
    pub transparency: u32,
    pub count: i32,
    pub unlit_alpha: f32,
    pub multisampled: bool,
    pub curve: ToneMapCurve,
}
impl<'g> Program<'g> for ToneMap<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.scene { Some(it) => to.image(it), None => to.absent(1) }
        match &self.samples { Some(it) => to.image(it), None => to.absent(1) }
        to.constant(0, &self.background);
        to.constant(12, &self.encode_srgb);
        to.constant(16, &self.background_light);
        to.constant(28, &self.transparency);
        to.constant(32, &self.count);
        to.constant(36, &self.unlit_alpha);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToneMapCurve { None, Auto, Neutral, Agx, Aces }
impl<'g> Fullscreen<'g> for ToneMap<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 10] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &TONE_MAP_FRAGMENT_NONE], layout: &[Texture(Flat)], fields: &[0] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &TONE_MAP_FRAGMENT_AUTO], layout: &[Texture(Flat)], fields: &[0] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &TONE_MAP_FRAGMENT_NEUTRAL], layout: &[Texture(Flat)], fields: &[0] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &TONE_MAP_FRAGMENT_AGX], layout: &[Texture(Flat)], fields: &[0] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &TONE_MAP_FRAGMENT_ACES], layout: &[Texture(Flat)], fields: &[0] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &TONE_MAP_FRAGMENT_MULTISAMPLED_NONE], layout: &[Texture(Multisampled)], fields: &[1] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &TONE_MAP_FRAGMENT_MULTISAMPLED_AUTO], layout: &[Texture(Multisampled)], fields: &[1] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &TONE_MAP_FRAGMENT_MULTISAMPLED_NEUTRAL], layout: &[Texture(Multisampled)], fields: &[1] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &TONE_MAP_FRAGMENT_MULTISAMPLED_AGX], layout: &[Texture(Multisampled)], fields: &[1] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &TONE_MAP_FRAGMENT_MULTISAMPLED_ACES], layout: &[Texture(Multisampled)], fields: &[1] },
        ];
        &VARIANTS[(0 * 2 + key.multisampled as usize) * 5 + key.curve as usize]
    }
}

/// From `tone_map.wesl`.
pub struct ToneMapSamples<'a, 'g> {
    pub sample_light: &'a Buffer<'g>,
    pub pixels: &'a mut Buffer<'g>,
    pub background: glam::Vec3,
    pub encode_srgb: u32,
    pub background_light: glam::Vec3,
    pub transparency: u32,
    pub count: i32,
    pub unlit_alpha: f32,
    pub size: glam::UVec2,
    pub first_pixel: u32,
    pub multisampled: bool,
    pub curve: ToneMapSamplesCurve,
}
impl<'g> Program<'g> for ToneMapSamples<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.sample_light; to.buffer(it) }
        { let it = &self.pixels; to.buffer(it) }
        to.constant(0, &self.background);
        to.constant(12, &self.encode_srgb);
        to.constant(16, &self.background_light);
        to.constant(28, &self.transparency);
        to.constant(32, &self.count);
        to.constant(36, &self.unlit_alpha);
        to.constant(40, &self.size);
        to.constant(48, &self.first_pixel);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToneMapSamplesCurve { None, Auto, Neutral, Agx, Aces }
impl<'g> Compute<'g> for ToneMapSamples<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let key = self; ("ToneMapSamples", (0 * 2 + key.multisampled as usize) * 5 + key.curve as usize) }
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 10] = [
            Variant { stages: &[&TONE_MAP_FROM_BUFFER_NONE], layout: &[Storage, WritableStorage], fields: &[0, 1] },
            Variant { stages: &[&TONE_MAP_FROM_BUFFER_AUTO], layout: &[Storage, WritableStorage], fields: &[0, 1] },
            Variant { stages: &[&TONE_MAP_FROM_BUFFER_NEUTRAL], layout: &[Storage, WritableStorage], fields: &[0, 1] },
            Variant { stages: &[&TONE_MAP_FROM_BUFFER_AGX], layout: &[Storage, WritableStorage], fields: &[0, 1] },
            Variant { stages: &[&TONE_MAP_FROM_BUFFER_ACES], layout: &[Storage, WritableStorage], fields: &[0, 1] },
            Variant { stages: &[&TONE_MAP_FROM_BUFFER_MULTISAMPLED_NONE], layout: &[Storage, WritableStorage], fields: &[0, 1] },
            Variant { stages: &[&TONE_MAP_FROM_BUFFER_MULTISAMPLED_AUTO], layout: &[Storage, WritableStorage], fields: &[0, 1] },
            Variant { stages: &[&TONE_MAP_FROM_BUFFER_MULTISAMPLED_NEUTRAL], layout: &[Storage, WritableStorage], fields: &[0, 1] },
            Variant { stages: &[&TONE_MAP_FROM_BUFFER_MULTISAMPLED_AGX], layout: &[Storage, WritableStorage], fields: &[0, 1] },
            Variant { stages: &[&TONE_MAP_FROM_BUFFER_MULTISAMPLED_ACES], layout: &[Storage, WritableStorage], fields: &[0, 1] },
        ];
        &VARIANTS[(0 * 2 + key.multisampled as usize) * 5 + key.curve as usize]
    }
}

/// From `user_passes.wesl`.
pub struct CopySceneColor<'a, 'g> {
    pub color: Option<&'a Image<'g>>,
    pub color_samples: Option<&'a Image<'g>>,
    pub first: i32,
    pub count: i32,
    pub multisampled: bool,
}
impl<'g> Program<'g> for CopySceneColor<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.color { Some(it) => to.image(it), None => to.absent(1) }
        match &self.color_samples { Some(it) => to.image(it), None => to.absent(1) }
        to.constant(0, &self.first);
        to.constant(4, &self.count);
    }
}
impl<'g> Fullscreen<'g> for CopySceneColor<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &USER_PASSES_COPY_COLOR], layout: &[Texture(Flat)], fields: &[0] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &USER_PASSES_COPY_COLOR_MULTISAMPLED], layout: &[Texture(Multisampled)], fields: &[1] },
        ];
        &VARIANTS[0 * 2 + key.multisampled as usize]
    }
}

/// From `user_passes.wesl`.
pub struct CopySceneDepth<'a, 'g> {
    pub depth: Option<&'a Image<'g>>,
    pub depth_samples: Option<&'a Image<'g>>,
    pub v1: &'a V1Bindings<'g>,
    pub first: i32,
    pub count: i32,
    pub top_share: f32,
    pub multisampled: bool,
}
impl<'g> Program<'g> for CopySceneDepth<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        match &self.depth { Some(it) => to.image(it), None => to.absent(1) }
        match &self.depth_samples { Some(it) => to.image(it), None => to.absent(1) }
        { let it = &self.v1; it.bind(to) }
        to.constant(0, &self.first);
        to.constant(4, &self.count);
        to.constant(8, &self.top_share);
    }
}
impl<'g> Fullscreen<'g> for CopySceneDepth<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &USER_PASSES_COPY_DEPTH], layout: &[Texture(Depth), Uniform], fields: &[0, 2] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &USER_PASSES_COPY_DEPTH_MULTISAMPLED], layout: &[Texture(MultisampledDepth), Uniform], fields: &[1, 2] },
        ];
        &VARIANTS[0 * 2 + key.multisampled as usize]
    }
}

/// From `user_passes.wesl`.
pub struct StoreEffect<'a, 'g> {
    pub color: &'a Image<'g>,
    pub before: &'a Image<'g>,
    pub call: &'a CallBindings<'g>,
    pub first: i32,
    pub count: i32,
}
impl<'g> Program<'g> for StoreEffect<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.color; to.image(it) }
        { let it = &self.before; to.image(it) }
        { let it = &self.call; it.bind(to) }
        to.constant(0, &self.first);
        to.constant(4, &self.count);
    }
}
impl<'g> Fullscreen<'g> for StoreEffect<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &USER_PASSES_STORE_EFFECT], layout: &[Texture(Flat), Texture(Flat), Uniform], fields: &[0, 1, 2] },
        ];
        &VARIANTS[0]
    }
}

/// From `user_passes.wesl`.
pub struct ShowPicture<'a, 'g> {
    pub color: &'a Image<'g>,
    pub srgb: bool,
}
impl<'g> Program<'g> for ShowPicture<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.color; to.image(it) }
    }
}
impl<'g> Fullscreen<'g> for ShowPicture<'_, 'g> {
    fn variant(&self) -> &'static Variant {
        let key = self;
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &USER_PASSES_SHOW_PICTURE], layout: &[Texture(Flat)], fields: &[0] },
            Variant { stages: &[&FULLSCREEN_VERTEX, &USER_PASSES_SHOW_PICTURE_SRGB], layout: &[Texture(Flat)], fields: &[0] },
        ];
        &VARIANTS[0 * 2 + key.srgb as usize]
    }
}

/// From `user_passes.wesl`.
pub struct ClampIndirect<'a, 'g> {
    pub rule: &'a Buffer<'g>,
    pub counts: &'a Buffer<'g>,
    pub command: &'a mut Buffer<'g>,
    pub call: &'a CallBindings<'g>,
    pub guards: &'a mut GuardsBindings<'g>,
}
impl<'g> Program<'g> for ClampIndirect<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.rule; to.buffer(it) }
        { let it = &self.counts; to.buffer(it) }
        { let it = &self.command; to.buffer(it) }
        { let it = &self.call; it.bind(to) }
        { let it = &self.guards; it.bind(to) }
    }
}
impl<'g> Compute<'g> for ClampIndirect<'_, 'g> {
    fn key(&self) -> (&'static str, usize) { let _key = self; ("ClampIndirect", 0) }
    fn variant(&self) -> &'static Variant {
        let _key = self;
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&USER_PASSES_CLAMP_INDIRECT], layout: &[Uniform, Storage, WritableStorage, Uniform, WritableStorage], fields: &[0, 1, 2, 3, 4] },
        ];
        &VARIANTS[0]
    }
}

/// From `viewport.wesl`.
pub struct PlaceViewport<'a, 'g> {
    pub picture: &'a Image<'g>,
    pub corner: glam::Vec2,
}
impl<'g> Program<'g> for PlaceViewport<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.picture; to.image(it) }
        to.constant(0, &self.corner);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlaceViewportVariant {  }
impl<'g> Draw<'g> for PlaceViewport<'_, 'g> {
    type Key = PlaceViewportVariant;
    const NAME: &'static str = "PlaceViewport";
    fn index(_key: Self::Key) -> usize { 0 }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 1] = [
            Variant { stages: &[&FULLSCREEN_VERTEX, &VIEWPORT_FRAGMENT], layout: &[Texture(Flat)], fields: &[0] },
        ];
        &VARIANTS[Self::index(key)]
    }
}

/// From `wire.wesl`.
pub struct Slopes<'a, 'g> {
    pub objects: &'a ObjectsBindings<'g>,
    pub view: u32,
}
impl<'g> Program<'g> for Slopes<'_, 'g> {
    fn bind(&self, to: &mut Binder<'_, 'g>) {
        { let it = &self.objects; it.bind(to) }
        to.constant(0, &self.view);
    }
}
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlopesVariant { pub deformed: bool }
impl<'g> Draw<'g> for Slopes<'_, 'g> {
    type Key = SlopesVariant;
    const NAME: &'static str = "Slopes";
    fn index(key: Self::Key) -> usize { 0 * 2 + key.deformed as usize }
    fn variant(key: Self::Key) -> &'static Variant {
        static VARIANTS: [Variant; 2] = [
            Variant { stages: &[&WIRE_VERTEX, &WIRE_SLOPES], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
            Variant { stages: &[&WIRE_VERTEX_DEFORMED, &WIRE_SLOPES], layout: &[Storage, Uniform, Storage, Storage, Storage, Storage], fields: &[0, 1, 2, 3, 4, 5] },
        ];
        &VARIANTS[Self::index(key)]
    }
}
