// Written by fire-shader-compiler from `shaders/wgsl`. Do not edit.

#![allow(missing_docs)]

pub const BINDLESS_GROUP: usize = 1;

pub const DEFORM_GROUP: usize = 1;

pub const MATERIAL_GROUP: usize = 2;

pub mod batch_views {
    pub const NO_ROW: u32 = 4294967295;
    pub const POSE_WORDS: u32 = 7;
    pub const WORLDS_ACROSS: u32 = 4096;
    pub const WORLD_LANES: u32 = 64;
}

pub mod bindless {
    pub const ANISOTROPY_SCALE: f32 = 16.0;
    pub const MAX_PAGES: u32 = 4096;
    pub const MAX_PAGE_WORDS: u32 = 268435455;
    pub const MAX_SAMPLERS: u32 = 128;
    pub const MAX_TEXTURES: u32 = 8192;
}

pub mod cap {
    pub const SOLID: u32 = 16777216;
}

pub mod cull {
    pub const CHUNK: u32 = 64;
    pub const MAX_CELLS: u32 = 8;
    pub const TALLY_CAMERA: u32 = 1;
    pub const TALLY_NOTHING: u32 = 0;
}

pub mod debug {
    pub const ALPHA: u32 = 9;
    pub const ANISOTROPY: u32 = 26;
    pub const ANISOTROPY_DIRECTION: u32 = 27;
    pub const BASE_COLOR: u32 = 1;
    pub const BITANGENTS: u32 = 8;
    pub const CLEARCOAT: u32 = 15;
    pub const CLEARCOAT_NORMALS: u32 = 17;
    pub const CLEARCOAT_ROUGHNESS: u32 = 16;
    pub const COORDINATES: u32 = 4;
    pub const DIFFUSE_TRANSMISSION: u32 = 22;
    pub const DIFFUSE_TRANSMISSION_COLOR: u32 = 23;
    pub const EMISSION: u32 = 12;
    pub const GEOMETRY_NORMALS: u32 = 5;
    pub const IRIDESCENCE: u32 = 24;
    pub const IRIDESCENCE_THICKNESS: u32 = 25;
    pub const METALLIC: u32 = 10;
    pub const NORMALS: u32 = 0;
    pub const NORMAL_MAP: u32 = 6;
    pub const OCCLUSION: u32 = 11;
    pub const ROUGHNESS: u32 = 2;
    pub const SHEEN_COLOR: u32 = 18;
    pub const SHEEN_ROUGHNESS: u32 = 19;
    pub const SPECULAR: u32 = 13;
    pub const SPECULAR_COLOR: u32 = 14;
    pub const TANGENTS: u32 = 7;
    pub const THICKNESS: u32 = 21;
    pub const TRANSMISSION: u32 = 20;
    pub const VERTEX_COLORS: u32 = 28;
    pub const WIREFRAME: u32 = 3;
}

pub mod deform {
    pub const COLORS: u32 = 3;
    pub const FIRST_UV_SET: u32 = 4;
    pub const NORMALS: u32 = 1;
    pub const POSE_HEADER: u32 = 4;
    pub const POSITIONS: u32 = 0;
    pub const REMOVED: u32 = 4294967295;
    pub const TANGENTS: u32 = 2;
}

pub mod draw_list {
    pub const DRAW_BITS: u32 = 26;
    pub const GROUPS_ACROSS: u32 = 64;
    pub const MAX_GROUPS_DOWN: u32 = 65535;
    pub const RASTER_LANES: u32 = 128;
}

pub mod drawables {
    pub const BUILT_IN: u32 = 4294967295;
    pub const DOUBLE_SIDED: u32 = 1;
    pub const IS_DEFORMED: u32 = 2;
    pub const IS_LABEL: u32 = 32;
    pub const IS_MASKED: u32 = 4;
    pub const IS_UNLIT: u32 = 8;
    pub const MAX_LEVELS: u32 = 16;
    pub const SHARP_TEXELS: u32 = 16;
    pub const USER_PLACES: u32 = 128;
    pub const USER_SHADES: u32 = 64;
}

pub mod environment {
    pub const REFLECTANCE_SIDE: u32 = 64;
    pub const ROUGHNESS_LEVELS: u32 = 5;
}

pub mod features {
    pub const APPEARANCES: u32 = 1;
    pub const BODIES: u32 = 8192;
    pub const DEPTHS_ONLY: u32 = 128;
    pub const FADED: u32 = 2;
    pub const FILTERS_BY_HAND: u32 = 4096;
    pub const POSED: u32 = 8;
    pub const SECTIONS: u32 = 4;
    pub const STROKED: u32 = 16;
    pub const TWO_SAMPLES: u32 = 32;
    pub const USER_BATCHES: u32 = 2048;
}

pub mod forward {
    pub const UNLIT_OVER_BACKGROUND: f32 = 0.0009765625;
    pub const UNLIT_OVER_NOTHING: f32 = 1.0078125;
}

pub mod ground_alpha {
    pub const CURVE_ACES: u32 = 3;
    pub const CURVE_AGX: u32 = 2;
    pub const CURVE_NEUTRAL: u32 = 1;
}

pub mod layers {
    pub const RECORD: u32 = 5;
}

pub mod lights {
    pub const CUBE_FACES: u32 = 6;
    pub const DEFAULT_FILTER_RADIUS: u32 = 3;
    pub const LAMP_NEAR: f32 = 6.1035156e-5;
    pub const MAX_CASCADES: u32 = 192;
    pub const SHADOW_FADE: f32 = 0.03125;
    pub const SLICES: u32 = 16;
    pub const TILES_ACROSS: u32 = 16;
    pub const TILES_DOWN: u32 = 12;
    pub const UPRIGHT: f32 = 9.094947e-13;
}

pub mod map_fit {
    pub const MAX_SPLIT_RATIO: f32 = 4.0;
}

pub mod material {
    pub const ALPHA_ADD: u32 = 3;
    pub const ALPHA_BLEND: u32 = 2;
    pub const ALPHA_MASK: u32 = 1;
    pub const CORE_MAP_COUNT: u32 = 5;
    pub const FEW_LAYER_MAP_COUNT: u32 = 4;
    pub const LAYER_MAP_COUNT: u32 = 14;
    pub const MAX_UV_SETS: u32 = 8;
}

pub mod objects {
    pub const BILLBOARD: u32 = 4;
    pub const MAX_SECTIONS: u32 = 6;
    pub const ON_TOP: u32 = 1;
    pub const UNDEBUGGED: u32 = 16;
    pub const UNSECTIONED: u32 = 2;
    pub const UPRIGHT_BILLBOARD: u32 = 8;
}

pub mod peel {
    pub const LABEL_LAYER: u32 = 256;
    pub const LAYER_STEPS: u32 = 6;
    pub const STEPS_PER_SLOPE: u32 = 32;
    pub const STEP_UNITS: u32 = 16;
}

pub mod pyramid {
    pub const FIRST_CELL: u32 = 2;
    pub const REDUCTION: u32 = 4;
}

pub mod raster {
    pub const MAX_SLICES: u32 = 4096;
    pub const TILES_A_CLIPPED_SLICE: u32 = 4;
    pub const TILES_A_WORKGROUP: u32 = 32;
}

pub mod shade {
    pub const LANES: u32 = 128;
    pub const MAX_SAMPLES: u32 = 8;
    pub const WIDTH: u32 = 16;
}

pub mod shade_batch {
    pub const BEHIND_COLOR: u32 = 0;
    pub const BEHIND_CUBE: u32 = 1;
    pub const BEHIND_PANORAMA: u32 = 2;
}

pub mod sky {
    pub const BLUR_TAPS: f32 = 12.0;
    pub const GOLDEN_ANGLE: f32 = 2.399963;
}

pub mod tiles {
    pub const BLOCK: u32 = 8;
    pub const CLIP_PLANES: u32 = 5;
    pub const MAX_CORNERS: u32 = 8;
    pub const TILE: u32 = 64;
    pub const TILE_LANES: u32 = 64;
}

pub mod transparency {
    pub const LAYER: u32 = 1;
    pub const MERGE: u32 = 2;
    pub const SOLID: u32 = 0;
    pub const UNMERGE: u32 = 3;
}

pub mod triangle {
    pub const GUARD_BAND: f32 = 32768.0;
}

pub mod user_passes {
    pub const COUNT_CLAMPED: u32 = 4294967295;
}

pub mod visibility {
    pub const DEPTH_ORIGIN: u32 = 536870912;
    pub const MIN_ID_BITS: u32 = 35;
}
