//! A CAD viewer, with +z up: `cargo run --example cad`.
//!
//! Drag to turn, drag with the right button to pan, and scroll to zoom to the pointer. Click a part
//! to select it, with Ctrl to add it, or drag a rectangle with Shift. Click a face of the cube to
//! look from there. The panel names the key of each switch.

use egui::{Align2, Color32, FontId, Key, PointerButton, Sense};
use fire_backend_vulkan::{Renderer, TargetId, Vulkan};
use fire_core::glam::{Quat, Vec2, Vec3, Vec4, vec2, vec3};
use fire_core::*;
use fire_examples::Result;
use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};
use winit::{application::ApplicationHandler, event::WindowEvent};

const PARTS: u32 = Appearance::DEFAULT_LAYERS;
const EDGES: u32 = 1 << 1;
const VIEW_CUBE: u32 = 1 << 2;

const ORANGE: Vec3 = vec3(1.0, 0.35, 0.0);
const SIDES: [(&str, Vec3); 6] = [
    ("Front", Vec3::NEG_Y),
    ("Back", Vec3::Y),
    ("Left", Vec3::NEG_X),
    ("Right", Vec3::X),
    ("Top", Vec3::Z),
    ("Bottom", Vec3::NEG_Z),
];

/// A solid around the y axis. `profile` is a closed loop of radii and heights, counter-clockwise,
/// and `teeth` makes a gear of its outermost points.
fn turned(profile: &[(f32, f32)], steps: u32, teeth: bool) -> MeshData {
    let outermost = profile.iter().map(|point| point.0).fold(0.0, f32::max);
    let is_smooth = steps > 8 && !teeth;
    let mut mesh = MeshData::default();
    for (at, &from) in profile.iter().enumerate() {
        let to = profile[(at + 1) % profile.len()];
        let (first, outwards) =
            (mesh.positions.len() as u32, vec3(to.1 - from.1, from.0 - to.0, 0.0));
        for step in 0..steps {
            let turn = Quat::from_rotation_y(TAU * step as f32 / steps as f32);
            for (radius, y) in [from, to] {
                let gap = if teeth && radius == outermost && step % 4 < 2 { 5.0 } else { 0.0 };
                mesh.positions.push(turn * vec3(radius - gap, y, 0.0));
                mesh.normals.extend(is_smooth.then(|| turn * outwards.normalize()));
            }
            let (this, next) = (first + 2 * step, first + 2 * ((step + 1) % steps));
            mesh.indices.extend([this, next, this + 1, this + 1, next, next + 1]);
        }
    }
    mesh
}

fn ring(inner: f32, outer: f32, length: f32, steps: u32) -> MeshData {
    let half = length / 2.0;
    turned(&[(inner, -half), (outer, -half), (outer, half), (inner, half)], steps, false)
}

/// A shaft with a gear, in two bearings on a plate. Lengths are millimetres.
fn assembly() -> Vec<(&'static str, MeshData, Vec3, Transform)> {
    let (steel, iron, brass) = (vec3(0.55, 0.57, 0.6), vec3(0.1, 0.25, 0.5), vec3(0.75, 0.5, 0.15));
    let at = |x, y, z| Transform::from_translation(vec3(x, y, z));
    let shaft = [(0.0, -90.0), (8.0, -90.0), (10.0, -88.0), (10.0, 88.0), (8.0, 90.0), (0.0, 90.0)];
    let gear =
        [(10.0, -16.0), (18.0, -16.0), (18.0, -4.0), (38.0, -4.0), (38.0, -9.0), (50.0, -9.0)];
    let gear: Vec<_> =
        gear.into_iter().chain(gear.into_iter().rev().map(|(r, y)| (r, -y))).collect();
    let mut parts = vec![
        (
            "plate",
            MeshData::cuboid(vec3(130.0, 170.0, 10.0)),
            vec3(0.3, 0.32, 0.3),
            at(0.0, 0.0, 5.0),
        ),
        ("shaft", turned(&shaft, 48, false), steel, at(0.0, 0.0, 66.0)),
        ("gear", turned(&gear, 96, true), vec3(0.6, 0.08, 0.06), at(0.0, 0.0, 66.0)),
    ];
    for y in [-58.0, 58.0] {
        parts.extend([
            ("foot", MeshData::cuboid(vec3(104.0, 30.0, 10.0)), iron, at(0.0, y, 15.0)),
            ("post", MeshData::cuboid(vec3(30.0, 18.0, 24.0)), iron, at(0.0, y, 32.0)),
            ("housing", ring(17.0, 28.0, 26.0, 48), iron, at(0.0, y, 66.0)),
            ("bearing", ring(10.0, 17.0, 30.0, 48), brass, at(0.0, y, 66.0)),
        ]);
        for x in [-40.0, 40.0] {
            let upright =
                |z| Transform { rotation: Quat::from_rotation_x(FRAC_PI_2), ..at(x, y, z) };
            parts.push(("nut", ring(4.0, 9.0, 7.0, 6), steel, upright(23.5)));
            parts.push(("stud", MeshData::cylinder(3.4, 12.0, 24), steel, upright(26.0)));
        }
    }
    parts
}

/// Adds a part and its edges, as siblings so that an x-ray fades only the part.
fn add_part(
    content: &mut SceneContent,
    shape: MeshData,
    material: Material,
    place: Transform,
) -> Result<[NodeId; 2]> {
    let SceneContent { scene, assets, .. } = content;
    let mesh = Mesh::new(shape)?;
    let edges = mesh.feature_edges(25_f32.to_radians(), 1.5)?.ok_or("a part has no edges")?;
    let ink = Material::unlit(Vec3::splat(0.01).extend(1.0));
    let nodes = [scene.add_node(None, place)?, scene.add_node(None, place)?];
    for (node, (mesh, material)) in nodes.into_iter().zip([(mesh, material), (edges, ink)]) {
        scene.set_drawables(
            node,
            &[Drawable::new(assets.add_mesh(mesh), assets.add_material(material)?)],
        )?;
    }
    Ok(nodes)
}

/// Everything but the window.
#[derive(Default)]
struct Document {
    content: SceneContent,
    arena: DrawListArena,
    orbit: Orbit,
    parts: Vec<NodeId>,
    hovered: Option<NodeId>,
    selected: Vec<NodeId>,
    x_ray: bool,
    edges: bool,
    is_cut: bool,
    cut_at: f32,
    is_measuring: bool,
    /// The ends of the measurement, and the point that the next click would give.
    ends: Vec<Vec3>,
    next_end: Option<Vec3>,
    lines: DebugLines,
}

impl Document {
    fn new(size: Extent) -> Result<Self> {
        let mut this = Self { edges: true, ..Self::default() };
        for (name, shape, color, place) in assembly() {
            let material = Material::new(color.extend(1.0), 0.3, 0.45);
            let [part, edges] = add_part(&mut this.content, shape, material, place)?;
            this.content.scene.set_name(part, Some(name))?;
            this.content.scene.edit_appearance(edges, |it| it.layers = Some(EDGES))?;
            this.parts.push(part);
        }
        let (cube, grey) = (MeshData::cuboid(Vec3::ONE), Material::unlit(Vec4::splat(0.75)));
        for node in add_part(&mut this.content, cube, grey, Transform::IDENTITY)? {
            this.content.scene.edit_appearance(node, |it| {
                (it.layers, it.counts_in_bounds) = (Some(VIEW_CUBE), false)
            })?;
        }
        (this.lines.width, this.lines.on_top) = (Some(3.0), true);
        this.orbit.set_up(Vec3::Z);
        this.orbit.set_orthographic(true);
        this.orbit.view_from(vec3(1.3, -1.0, 0.8));
        this.frame(size);
        Ok(this)
    }

    fn frame(&mut self, size: Extent) {
        self.orbit.frame(self.arena.freeze(&mut self.content).exact_bounds(), size);
    }

    fn view(&self, size: Extent) -> Result<View> {
        let camera = self.orbit.camera();
        let mut view = View::new(camera);
        view.background = Background::srgb8([0xdd, 0xe1, 0xe6]);
        view.sun = Some(Sun::new(camera.rotation() * vec3(-0.4, 0.6, 0.7), 1.5));
        (view.shadows, view.outline_width) = (None, 3.0);
        view.layers = if self.edges { PARTS | EDGES } else { PARTS };
        if self.is_cut {
            let mut section = Section::new(Vec3::X * self.cut_at, Vec3::X);
            section.hatching = Some(7.0);
            view.sections.push(section);
        }

        let lens = Projection::Orthographic { half_height: 0.9, near: 1.0, far: 3.0 };
        let mut cube =
            View::direct(Camera::new(camera.rotation() * Vec3::Z * 2.0, camera.rotation(), lens)?);
        (cube.layers, cube.samples, cube.background) = (VIEW_CUBE, 4, Background::Transparent);
        let side = size.height / 5;
        let area =
            Rect { x: size.width.saturating_sub(side), y: 0, extent: Extent::new(side, side) };
        view.viewports.push(Viewport::new(area, cube));
        Ok(view)
    }

    fn panel(&mut self, ui: &mut egui::Ui, size: Extent) -> Result {
        let is_pressed = |ui: &egui::Ui, key| ui.input(|it| it.key_pressed(key));
        let mut is_orthographic = self.orbit.is_orthographic();
        for (key, name, switch) in [
            (Key::E, "Edges", &mut self.edges),
            (Key::X, "X-ray", &mut self.x_ray),
            (Key::O, "Orthographic", &mut is_orthographic),
            (Key::M, "Measure", &mut self.is_measuring),
            (Key::S, "Section", &mut self.is_cut),
        ] {
            *switch ^= is_pressed(ui, key);
            ui.checkbox(switch, format!("{name} ({})", key.name()));
        }
        self.orbit.set_orthographic(is_orthographic);
        ui.add_enabled(self.is_cut, egui::Slider::new(&mut self.cut_at, -65.0..=65.0));
        if ui.button("Frame (F)").clicked() || is_pressed(ui, Key::F) {
            self.frame(size);
        }
        for &part in &self.selected {
            ui.label(self.content.scene.name(part)?.unwrap_or_default());
        }
        Ok(())
    }

    /// Follows the mouse over the picture.
    fn steer(&mut self, ui: &egui::Ui, size: Extent) -> Result {
        let picture =
            ui.interact(ui.max_rect(), ui.scope_id().with("picture"), Sense::CLICK | Sense::DRAG);
        let pixel = |at: egui::Pos2| vec2(at.x, at.y) * ui.pixels_per_point();
        let (keys, pressed_at, scroll) =
            ui.input(|it| (it.modifiers, it.pointer.press_origin(), it.smooth_scroll_delta.y));
        (self.hovered, self.next_end) = (None, None);
        let Some(at) = picture.hover_pos() else { return Ok(()) };
        let (pointer, drag) = (pixel(at), pixel(picture.drag_delta().to_pos2()));
        self.orbit.zoom_at((scroll / 200.0).exp2(), pointer, size);
        if picture.dragged_by(PointerButton::Secondary) {
            self.orbit.pan(drag, size);
        } else if !keys.shift {
            self.orbit.turn(drag, size);
        }

        let view = self.view(size)?;
        let (draws, options) =
            (self.arena.freeze(&mut self.content), view.pick_options().ignore_alpha(true));
        if let Some(start) = pressed_at.filter(|_| picture.dragged() && keys.shift) {
            ui.painter().rect_filled(
                egui::Rect::from_two_pos(start, at),
                0,
                Color32::from_black_alpha(40),
            );
            let rule = if start.x < at.x { Containment::Inside } else { Containment::Touching };
            self.selected =
                draws.pick_rectangle(&view.camera, size, [pixel(start), pointer], rule, &options);
        } else if let Some(face) = view.viewports[0].pick(&draws, pointer) {
            if picture.clicked() {
                self.orbit.view_from(face.normal);
                println!("looking from {}", face.normal);
            }
        } else if self.is_measuring {
            let hit = draws.pick_with(&view.camera, size, pointer, &options);
            self.next_end = hit.map(|hit| snapped(&hit, &view.camera, size, pointer));
            if let Some(end) = self.next_end.filter(|_| picture.clicked()) {
                self.add_end(end);
            }
        } else if !picture.dragged() {
            self.hovered =
                draws.pick_with(&view.camera, size, pointer, &options).map(|hit| hit.node);
            if picture.clicked() {
                self.selected.retain(|&part| keys.ctrl && Some(part) != self.hovered);
                self.selected.extend(self.hovered);
                println!("selected {} parts", self.selected.len());
            }
        }
        Ok(())
    }

    fn add_end(&mut self, end: Vec3) {
        match self.ends[..] {
            [start] => println!("measured {:.1} mm", start.distance(end)),
            _ => self.ends.clear(),
        }
        self.ends.push(end);
    }

    /// Brings the parts' looks and the measurement up to date, and writes the labels.
    fn annotate(&mut self, ui: &egui::Ui, view: &View, size: Extent) -> Result {
        for &part in &self.parts {
            let is_selected = self.selected.contains(&part);
            self.content.scene.edit_appearance(part, |it| {
                it.outline = is_selected.then_some(ORANGE);
                it.emission = if self.hovered == Some(part) { 0.25 * ORANGE } else { Vec3::ZERO };
                it.opacity = if self.x_ray && !is_selected { 0.15 } else { 1.0 };
            })?;
        }

        let label = |pixel: Vec2, text: &str| {
            let at = egui::pos2(pixel.x, pixel.y) / ui.pixels_per_point();
            ui.painter().text(
                at,
                Align2::CENTER_CENTER,
                text,
                FontId::proportional(14.0),
                Color32::BLACK,
            );
        };
        let (cube, back) = (&view.viewports[0], view.camera.rotation() * Vec3::Z);
        for (name, normal) in SIDES.into_iter().filter(|side| side.1.dot(back) > 0.3) {
            if let Some(pixel) = cube.view.camera.world_to_pixel(cube.area.extent, normal / 2.0) {
                label(pixel + Vec2::X * cube.area.x as f32, name);
            }
        }

        self.ends.retain(|_| self.is_measuring);
        let points: Vec<_> = self.ends.iter().copied().chain(self.next_end).collect();
        for &point in &points {
            self.lines.circle(
                point,
                back,
                5.0 * view.camera.pixel_size(size, point).unwrap_or(0.0),
                ORANGE,
            );
        }
        if let [from, to, ..] = points[..] {
            self.lines.line(from, to, ORANGE);
            if let Some(pixel) = view.camera.world_to_pixel(size, from.midpoint(to)) {
                label(pixel - Vec2::Y * 16.0, &format!("{:.1} mm", from.distance(to)));
            }
        }
        Ok(self.lines.show(&mut self.content)?)
    }

    /// Runs the interface, and returns the view to draw.
    fn update(&mut self, ui: &mut egui::Ui, size: Extent) -> Result<View> {
        let panel = egui::Window::new("Tools")
            .resizable(false)
            .max_width(150.0)
            .show(ui.ctx(), |ui| self.panel(ui, size));
        panel.and_then(|it| it.inner).transpose()?;
        self.steer(ui, size)?;
        let view = self.view(size)?;
        self.annotate(ui, &view, size)?;
        Ok(view)
    }
}

/// The corner of the hit's triangle that is near the pointer, or else the point itself.
fn snapped(hit: &Hit, camera: &Camera, size: Extent, pointer: Vec2) -> Vec3 {
    let is_near = |&corner: &Vec3| {
        camera.world_to_pixel(size, corner).is_some_and(|at| at.distance(pointer) < 10.0)
    };
    hit.corners.into_iter().find(|corner| !hit.on_cap && is_near(corner)).unwrap_or(hit.position)
}

struct Viewer {
    document: Document,
    input: egui_winit::State,
    painter: fire_egui::Painter,
    window: Arc<Window>,
    renderer: Renderer,
    target: TargetId,
}

fn size_of(window: &Window) -> Extent {
    Extent::new(window.inner_size().width, window.inner_size().height)
}

impl Viewer {
    fn open(events: &ActiveEventLoop) -> Result<Self> {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("cad"))?);
        let (size, scale) = (size_of(&window), Some(window.scale_factor() as f32));
        let mut renderer = Renderer::new(Vulkan::new()?)?;
        let target = renderer.create_window_target(window.clone(), size, PresentMode::Fifo)?;
        let input = egui_winit::State::new(
            Default::default(),
            egui::ViewportId::ROOT,
            &window,
            scale,
            None,
            None,
        );
        Ok(Self {
            document: Document::new(size)?,
            input,
            painter: Default::default(),
            window,
            renderer,
            target,
        })
    }

    fn draw(&mut self) -> Result {
        let (context, size, mut view) =
            (self.input.egui_ctx().clone(), size_of(&self.window), None);
        let input = self.input.take_egui_input(&self.window);
        let mut output = context.run_ui(input, |ui| view = Some(self.document.update(ui, size)));
        let mut view = view.ok_or("the interface did not run")??;
        self.painter.paint(&context, &mut output, &mut view.overlay);
        self.input.handle_platform_output(&self.window, output.platform_output);

        self.renderer.resize(self.target, size)?;
        let draws = self.document.arena.freeze(&mut self.document.content);
        let outcome = self.renderer.draw_frame(self.target, &draws, &view)?;
        if context.has_requested_repaint()
            || !matches!(outcome, FrameOutcome::Presented | FrameOutcome::ZeroSize)
        {
            self.window.request_redraw();
        }
        Ok(())
    }
}

struct App(Option<Viewer>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Some(Viewer::open(events).unwrap());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = &mut self.0 else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => viewer.draw().unwrap(),
            event if viewer.input.on_window_event(&viewer.window, &event).repaint => {
                viewer.window.request_redraw()
            }
            _ => {}
        }
    }
}

fn main() -> Result {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
