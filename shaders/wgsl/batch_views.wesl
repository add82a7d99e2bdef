// From the poses of a batch's bodies to its tables of motions, views and lights. `passes/batch` lays them out.
//
// Each light has maps of its whole world, which that world's cameras share. For a directional light, each
// camera also has cascades of its own, of which those are drawn that are sharper where that shows.
//
// @program PlaceWorlds place_worlds COMPUTE
//
// @program PlaceCameras place_cameras COMPUTE

import package::common::{chained, greatest};
import package::drawables::Motion;
import package::lights::{CUBE_FACES, Light, ShadowLookup};
import package::map_fit::{Lens, MapFit, MapLayout, WorldBounds, WorldBox, depths_seen, lamp_fit, lookup_from, parallel_fit, shadowed_box, sphere_around, split_at, viewpoint_of};
import package::objects::ViewRow;
import package::shade_batch::ShadingView;
import package::visibility::RasterView;

// A position, and a quaternion with w last.
const POSE_WORDS = 7u;
// The row of a world whose maps an earlier part of the batch has drawn.
const NO_ROW = 0xffffffffu;
const WORLD_LANES = 64u;
const WORLDS_ACROSS = 4096u;

struct BatchSettings {
    picture: vec2u,
    world_count: u32,
    camera_count: u32,
    // Not counting the one that stays still, which comes last.
    body_count: u32,
    light_count: u32,
    // The maps of all lights, for each world and for each camera.
    world_maps: u32,
    camera_maps: u32,
    map_side: u32,
    filter_radius: u32,
    shadow_distance: f32,
    // One over the pixels that a level of detail may be out.
    detail: f32,
    triangle_bits: u32,
    id_bits: u32,
}

struct BodyRecord {
    // From the scene's space to the body's.
    unposed: mat3x4f,
    // There, the box around all that follows it.
    bounds: WorldBounds,
    // A joint moves vertices even while it is hidden.
    is_joint: u32,
}

struct WorldRecord {
    // Towards it.
    sun: vec3f,
    first_pose: u32,
    sunlight: vec3f,
    environment_gain: f32,
    environment_turn: vec4f,
    // Of its maps: in the table of views, and among those in the buffer of depths.
    first_row: u32,
    first_map: u32,
}

struct LampRecord {
    // In the scene's space. The first is the sun, which each world has its own of.
    light: Light,
    ignored: array<vec4u, 2>,
    body: u32,
    // Of a spot light that has one map.
    tangent: f32,
    // The first of its maps and their number, among a world's and among a camera's.
    world_maps: vec2u,
    camera_maps: vec2u,
}

struct CameraRecord {
    // From its own space to clip space, and to its body's.
    projection: mat4x4f,
    pose: mat3x4f,
    // For an orthographic camera, these two are what it sees of the sky.
    sky_middle: vec2f,
    sky_half_size: vec2f,
    half_size: vec2f,
    near: f32,
    far: f32,
    is_perspective: u32,
    body: u32,
    world: u32,
    // Its place among the pictures that are drawn together.
    picture: u32,
    first_row: u32,
    first_map: u32,
}

var<uniform> settings: BatchSettings;
var<storage> bodies: array<BodyRecord>;
var<storage> lamps: array<LampRecord>;
var<storage> world_records: array<WorldRecord>;
var<storage> pose_words: array<u32>;
// By world and body, its tint, and 1 if it is shown.
var<storage> styles: array<vec4f>;
var<storage> cameras: array<CameraRecord>;
var<storage, read_write> all_motions: array<Motion>;
var<storage, read_write> boxes: array<WorldBounds>;
var<storage, read_write> fits: array<MapFit>;
var<storage, read_write> view_rows: array<ViewRow>;
var<storage, read_write> raster_rows: array<RasterView>;
var<storage, read_write> shading_views: array<ShadingView>;
var<storage, read_write> all_lights: array<Light>;
var<storage, read_write> all_lookups: array<ShadowLookup>;

var<workgroup> corners: array<array<mat2x3f, 2>, WORLD_LANES>;

struct BodyPose {
    rows: mat3x4f,
    is_valid: bool,
}

// The host cannot check poses that are on the device. Bits are tested, since a driver may assume finite floats.
fn pose_of(world: u32, body: u32) -> BodyPose {
    const STILL = mat3x4f(vec4f(1.0, 0.0, 0.0, 0.0), vec4f(0.0, 1.0, 0.0, 0.0), vec4f(0.0, 0.0, 1.0, 0.0));
    if body == settings.body_count {
        return BodyPose(STILL, true);
    }
    let at = (world_records[world].first_pose + body) * POSE_WORDS;
    let position = vec3u(pose_words[at], pose_words[at + 1u], pose_words[at + 2u]);
    let rotation = vec4u(pose_words[at + 3u], pose_words[at + 4u], pose_words[at + 5u], pose_words[at + 6u]);
    let sizes = rotation & vec4u(0x7fffffffu);
    if any((position & vec3u(0x7fffffffu)) >= vec3u(0x7f800000u)) || any(sizes > vec4u(0x5e000000u)) || all(sizes < vec4u(0x21000000u)) {
        return BodyPose(STILL, false);
    }
    let p = bitcast<vec3f>(position);
    let q = normalize(bitcast<vec4f>(rotation));
    let square = 2.0 * q.xyz * q.xyz;
    let mixed = 2.0 * q.yzx * q.zxy;
    let turn = 2.0 * q.xyz * q.w;
    return BodyPose(mat3x4f(
        vec4f(1.0 - square.y - square.z, mixed.z - turn.z, mixed.y + turn.y, p.x),
        vec4f(mixed.z + turn.z, 1.0 - square.x - square.z, mixed.x - turn.x, p.y),
        vec4f(mixed.y - turn.y, mixed.x + turn.x, 1.0 - square.x - square.y, p.z),
    ), true);
}

fn motion_of(world: u32, body: u32) -> Motion {
    let pose = pose_of(world, body);
    var style = vec4f(1.0);
    if body < settings.body_count {
        style = styles[world * settings.body_count + body];
    }
    return Motion(chained(pose.rows, bodies[body].unposed), style.rgb, u32(pose.is_valid && style.a != 0.0));
}

// In the world's space, and black if it is hidden.
fn light_of(world: u32, index: u32) -> Light {
    var light = lamps[index].light;
    if index == 0u {
        return Light(vec4f(world_records[world].sun, 0.0), vec4f(world_records[world].sunlight, 0.0), light.cone, vec2u());
    }
    let motion = motion_of(world, lamps[index].body);
    light.position = vec4f(light.position * motion.rows, light.position.w);
    light.cone = vec4f(vec4f(light.cone.xyz, 0.0) * motion.rows, light.cone.w);
    light.color = vec4f(light.color.rgb * f32(motion.is_shown), light.color.w);
    return light;
}

fn map_layout() -> MapLayout {
    return MapLayout(f32(settings.map_side), f32(settings.filter_radius));
}

fn first_texel(map: u32) -> u32 {
    return map * settings.map_side * settings.map_side;
}

fn list_view(row: u32, view: ViewRow, world: u32, size: vec2u, origin: u32, ignored: array<vec4u, 2>) {
    let axes = transpose(view.projection);
    let pixels = max(length(axes[0].xyz) * f32(size.x), length(axes[1].xyz) * f32(size.y)) / 2.0;
    let first_motion = world * (settings.body_count + 1u);
    view_rows[row] = view;
    raster_rows[row] = RasterView(size, origin, size.x, ignored, pixels * settings.detail, settings.triangle_bits, settings.id_bits, first_motion);
}

fn list_map(row: u32, fit: MapFit, world: u32, map: u32, lamp: u32) {
    let size = vec2u(select(0u, settings.map_side, fit.texel > 0.0));
    list_view(row, viewpoint_of(fit, map_layout()), world, size, first_texel(map), lamps[lamp].ignored);
}

fn world_map(light: Light, lamp: u32, face: u32, bounds: WorldBounds) -> MapFit {
    let box = bounds.all;
    if !(greatest(light.color.rgb) > 0.0 && box.half.x >= 0.0) {
        return MapFit();
    }
    if light.position.w == 0.0 {
        let shadowed = shadowed_box(bounds, -light.position.xyz);
        if shadowed.half.x < 0.0 {
            return MapFit();
        }
        return parallel_fit(-light.position.xyz, shadowed, vec4f(shadowed.center, 1e30), map_layout());
    }
    let range = inverseSqrt(max(light.color.w, 1e-36));
    if lamps[lamp].world_maps.y != CUBE_FACES {
        return lamp_fit(light.position.xyz, -light.cone.xyz, lamps[lamp].tangent, true, range, box, map_layout());
    }
    let axis = select(vec3f(), vec3f(1.0 - 2.0 * f32(face % 2u)), vec3u(face / 2u) == vec3u(0u, 1u, 2u));
    return lamp_fit(light.position.xyz, axis, 1.0, false, range, box, map_layout());
}

fn joined(a: mat2x3f, b: mat2x3f) -> mat2x3f {
    return mat2x3f(min(a[0], b[0]), max(a[1], b[1]));
}

const NO_CORNERS = mat2x3f(vec3f(1e37), vec3f(-1e37));

fn corners_of(box: WorldBox, rows: mat3x4f) -> mat2x3f {
    if !(box.half.x >= 0.0) {
        return NO_CORNERS;
    }
    let center = vec4f(box.center, 1.0) * rows;
    let half = vec4f(box.half, 0.0) * mat3x4f(abs(rows[0]), abs(rows[1]), abs(rows[2]));
    return mat2x3f(center - half, center + half);
}

fn box_between(around: mat2x3f) -> WorldBox {
    return WorldBox((around[0] + around[1]) / 2.0, (around[1] - around[0]) / 2.0);
}

// A workgroup takes one world.
@compute @workgroup_size(WORLD_LANES)
fn place_worlds(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let world = group.y * WORLDS_ACROSS + group.x;
    if world >= settings.world_count {
        return;
    }
    var around = array(NO_CORNERS, NO_CORNERS);
    for (var body = lane; body <= settings.body_count; body += WORLD_LANES) {
        let motion = motion_of(world, body);
        all_motions[world * (settings.body_count + 1u) + body] = motion;
        let bounds = bodies[body].bounds;
        if (motion.is_shown | bodies[body].is_joint) != 0u {
            let rows = pose_of(world, body).rows;
            around = array(joined(around[0], corners_of(bounds.all, rows)), joined(around[1], corners_of(bounds.objects, rows)));
        }
    }
    corners[lane] = around;
    workgroupBarrier();
    for (var other = 0u; other <= min(settings.body_count, WORLD_LANES - 1u); other++) {
        around = array(joined(around[0], corners[other][0]), joined(around[1], corners[other][1]));
    }
    let box = WorldBounds(box_between(around[0]), box_between(around[1]));
    if lane == 0u {
        boxes[world] = box;
    }
    let record = world_records[world];
    for (var lamp = lane; lamp < settings.light_count; lamp += WORLD_LANES) {
        let maps = lamps[lamp].world_maps;
        let light = light_of(world, lamp);
        for (var map = maps.x; map < maps.x + maps.y; map++) {
            let fit = world_map(light, lamp, map - maps.x, box);
            fits[world * settings.world_maps + map] = fit;
            if record.first_row != NO_ROW {
                list_map(record.first_row + map, fit, world, record.first_map + map, lamp);
            }
        }
    }
}

// The cascade between two depths, which is drawn only where the world's map, with texels of `coarse`, would not do.
fn cascade_fit(lens: Lens, axis: vec3f, box: WorldBox, start: f32, end: f32, coarse: f32) -> MapFit {
    let pixel = 2.0 * lens.half_size.y * select(1.0, sqrt(start * end), lens.is_perspective) / f32(settings.picture.y);
    var fit = parallel_fit(axis, box, sphere_around(lens, start, end), map_layout());
    fit.texel = select(0.0, fit.texel, fit.texel < 0.6 * coarse && coarse > 1.5 * pixel);
    return fit;
}

// Lists the lamp's maps for one camera from `first` on, the sharpest first, and returns how many they are.
fn list_lookups(camera: CameraRecord, lens: Lens, light: Light, lamp: u32, first: u32) -> u32 {
    let axis = -light.position.xyz;
    let box = shadowed_box(boxes[camera.world], axis);
    let own = lamps[lamp].camera_maps;
    let common_maps = lamps[lamp].world_maps;
    let first_fit = camera.world * settings.world_maps + common_maps.x;
    let depths = min(depths_seen(lens, box), vec2f(1e30, settings.shadow_distance));
    var at = first;
    var start = depths.x;
    var coarse = 0.0;
    // The world's map serves as the last cascade, unless it is too coarse for that too.
    var slices = own.y + 1u;
    if own.y > 0u && depths.y > depths.x && fits[first_fit].texel > 0.0 {
        coarse = fits[first_fit].texel;
        let last = cascade_fit(lens, axis, box, split_at(lens, depths, own.y - 1u, slices), depths.y, coarse);
        slices -= u32(last.texel > 0.0);
    }
    for (var cascade = 0u; cascade < own.y; cascade++) {
        var fit: MapFit;
        if coarse > 0.0 {
            let end = split_at(lens, depths, cascade, slices);
            fit = cascade_fit(lens, axis, box, start, end, coarse);
            start = end;
        }
        let map = camera.first_map + own.x + cascade;
        list_map(camera.first_row + own.x + cascade, fit, camera.world, map, lamp);
        if fit.texel > 0.0 {
            all_lookups[at] = lookup_from(fit, lens.eye, first_texel(map));
            at++;
        }
    }
    for (var face = 0u; face < common_maps.y; face++) {
        let map = world_records[camera.world].first_map + common_maps.x + face;
        all_lookups[at] = lookup_from(fits[first_fit + face], lens.eye, first_texel(map));
        at++;
    }
    return at - first;
}

@compute @workgroup_size(32)
fn place_cameras(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= settings.camera_count {
        return;
    }
    let camera = cameras[id.x];
    let rows = chained(pose_of(camera.world, camera.body).rows, camera.pose);
    let pose = transpose(rows);
    let is_perspective = camera.is_perspective != 0u;
    let middle = select(vec2f(), camera.sky_middle, is_perspective);
    let lens = Lens(pose[3], mat3x3f(pose[0], pose[1], -pose[2]), middle, camera.half_size, is_perspective, camera.near, camera.far);
    let unturned = mat4x4f(vec4f(rows[0].xyz, 0.0), vec4f(rows[1].xyz, 0.0), vec4f(rows[2].xyz, 0.0), vec4f(0.0, 0.0, 0.0, 1.0));
    let origin = camera.picture * settings.picture.x * settings.picture.y;
    let no_nodes = array(vec4u(0xffffffffu), vec4u(0xffffffffu));
    list_view(id.x, ViewRow(camera.projection * unturned, lens.eye, 1.0), camera.world, settings.picture, origin, no_nodes);

    var next_lookup = id.x * (settings.world_maps + settings.camera_maps);
    for (var lamp = 0u; lamp < settings.light_count; lamp++) {
        var light = light_of(camera.world, lamp);
        let count = list_lookups(camera, lens, light, lamp, next_lookup);
        let packed = count | (settings.filter_radius << 8u) | (settings.map_side << 16u);
        light.shadow_maps = vec2u(next_lookup, select(0u, packed, count > 0u));
        light.position -= vec4f(lens.eye * light.position.w, 0.0);
        all_lights[id.x * settings.light_count + lamp] = light;
        next_lookup += count;
    }
    let world = world_records[camera.world];
    let sky = mat3x3f(lens.axes[0] * camera.sky_half_size.x, -lens.axes[1] * camera.sky_half_size.y, lens.axes * vec3f(camera.sky_middle, 1.0));
    shading_views[id.x] = ShadingView(sky, lens.axes[2], f32(!is_perspective), world.environment_turn, world.environment_gain);
}
