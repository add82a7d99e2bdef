//! A brawl of 200 knights on an island: `cargo run --release --example game`.
//!
//! Yours has an outline. W walks, and with Shift runs; A and D turn; Space strikes.

use fire_assets::{KNIGHT_GLB, KNIGHT_RUN_SPEED, KNIGHT_WALK_SPEED};
use fire_backend_vulkan::{Renderer, TargetId, Vulkan};
use fire_core::extend::{Blending, Draw, LastingBuffer, Pass, Point};
use fire_core::glam::{Quat, Vec3, Vec4, vec3, vec4};
use fire_core::*;
use fire_examples::{Result, add_shape};
use std::collections::HashSet;
use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};
use winit::{application::ApplicationHandler, event::WindowEvent};

include_shader!(bursts);
include_shader!(water);

const KNIGHTS: usize = 200;
const ISLAND_RADIUS: f32 = 20.0;
/// How far ahead a sword lands, and how near to that it hits.
const REACH: f32 = 1.0;
const SPARKS_IN_A_BURST: u32 = 64;
const SPARKS: u32 = 128 * SPARKS_IN_A_BURST;

const WORLD: u32 = Appearance::DEFAULT_LAYERS;
const MAP: u32 = 1 << 1;
const TEAMS: [Vec3; 2] = [vec3(1.0, 0.3, 0.25), vec3(0.3, 0.5, 1.0)];

struct Knight {
    root: NodeId,
    team: usize,
    strike: Clip,
    upper_body: AnimationLayerId,
    speed: f32,
    /// From 1 when it is hit down to 0.
    flash: f32,
}

/// What a knight is told to do in one frame.
struct Orders {
    speed: f32,
    /// In radians a second, to the left.
    turn: f32,
    strikes: bool,
}

fn add_knight(
    content: &mut SceneContent,
    model: &Model,
    dot: Drawable,
    number: usize,
) -> Result<(Knight, Player)> {
    let knight = content.add_model(model)?;
    let clip = |name| knight.find_clip(name).ok_or("no such clip");
    let joint = |name| knight.find_node(name).ok_or("no such joint");
    let (root, team) = (knight.root(), number % 2);
    content.add_model_scene(model, 1, joint("hand.R")?)?;

    // They stand on a sunflower's spiral, with the first at the rim, and face inwards.
    let radius = (ISLAND_RADIUS - 2.0) * (1.0 - number as f32 / KNIGHTS as f32).sqrt();
    let rotation = Quat::from_rotation_y(2.4 * number as f32);
    let scene = &mut content.scene;
    scene.set_transform(
        root,
        Transform { rotation, ..Transform::from_translation(rotation * Vec3::NEG_Z * radius) },
    )?;
    scene.edit_appearance(root, |it| {
        (it.tint, it.outline) = (TEAMS[team], (number == 0).then_some(Vec3::ONE))
    })?;

    // The map shows a dot, which inherits the knight's tint, flash and outline.
    let marker = scene.add_node(root, Transform::IDENTITY)?;
    scene.set_drawables(marker, &[dot])?;
    scene.edit_appearance(marker, |it| (it.layers, it.on_top) = (Some(MAP), true))?;

    let gaits = [
        (0.0, clip("idle")?),
        (KNIGHT_WALK_SPEED, clip("walk")?),
        (KNIGHT_RUN_SPEED, clip("run")?),
    ];
    let mut player = Player::new(Motion::blend_space(gaits)?);
    player.seek(0.37 * number as f32);
    player.set_root_motion(RootMotion::new(scene, joint("root")?, root)?);
    let mask = JointMask::branch(scene, joint("spine")?)?;
    let upper_body = player.add_layer(AnimationLayer::new().with_mask(mask));
    Ok((Knight { root, team, strike: clip("strike")?, upper_body, speed: 0.0, flash: 0.0 }, player))
}

/// Rings of vertices, which lie closer together near the island.
fn sea() -> MeshData {
    const AROUND: u32 = 128;
    let mut mesh = MeshData::default();
    for ring in 0..48 {
        let radius = ISLAND_RADIUS - 2.0 + 0.5 * ring as f32 + 1.17_f32.powi(ring as i32);
        for step in 0..AROUND {
            mesh.positions
                .push(Quat::from_rotation_y(TAU * step as f32 / AROUND as f32) * Vec3::X * radius);
            let (this, next) = (ring * AROUND + step, ring * AROUND + (step + 1) % AROUND);
            if ring > 0 {
                mesh.indices.extend([
                    this - AROUND,
                    this,
                    next,
                    this - AROUND,
                    next,
                    next - AROUND,
                ]);
            }
        }
    }
    mesh
}

fn add_island(content: &mut SceneContent) -> Result {
    let matte = |color: Vec3| Material::new(color.extend(1.0), 0.0, 0.9);
    let disc = |radius| MeshData::cylinder(radius, 2.0, 96);
    let waves = water::Water { shore: ISLAND_RADIUS, max_displacement: 0.2 };
    let water = Material::new(vec4(0.01, 0.12, 0.3, 1.0), 0.0, 0.15).with_shader(waves);
    let sea = add_shape(content, sea(), water, Vec3::Y * -0.4)?;
    content
        .scene
        .edit_appearance(sea, |it| (it.casts_shadow, it.counts_in_bounds) = (false, false))?;
    let sand =
        add_shape(content, disc(ISLAND_RADIUS), matte(vec3(0.7, 0.58, 0.35)), Vec3::Y * -1.05)?;
    let grass =
        add_shape(content, disc(ISLAND_RADIUS - 1.5), matte(vec3(0.13, 0.26, 0.06)), -Vec3::Y)?;
    for node in [sea, sand, grass] {
        content.scene.edit_appearance(node, |it| it.layers = Some(WORLD | MAP))?;
    }
    Ok(())
}

struct Brawl {
    content: SceneContent,
    workers: Workers,
    knights: Vec<Knight>,
    players: Vec<Player>,
    time: f32,
    sparks: LastingBuffer<bursts::Spark>,
    next_spark: u32,
    /// This frame's, as `bursts.wesl` wants them.
    hits: Vec<Vec4>,
}

impl Brawl {
    fn new() -> Result<Self> {
        let mut content = SceneContent::new();
        add_island(&mut content)?;
        let no_other_files = |_: &str| Err(std::io::ErrorKind::NotFound.into());
        let model = gltf::Loader::new().load_bytes("knight.glb", KNIGHT_GLB, no_other_files)?;
        let mut dot = MeshData::new(vec![Vec3::ZERO], Vec::new());
        (dot.topology, dot.width) = (Topology::Points, Some(4.0));
        let dot = Drawable::new(
            content.assets.add_mesh(Mesh::new(dot)?),
            content.assets.add_material(Material::unlit(Vec4::ONE))?,
        );
        let (knights, players) = (0..KNIGHTS)
            .map(|number| add_knight(&mut content, &model, dot, number))
            .collect::<Result<_>>()?;
        let (workers, sparks) = (Workers::default(), LastingBuffer::new(SPARKS));
        Ok(Self {
            content,
            workers,
            knights,
            players,
            time: 0.0,
            sparks,
            next_spark: 0,
            hits: Vec::new(),
        })
    }

    /// Every knight but the first goes for the nearest enemy, at a pace that comes and goes.
    fn think(&self, number: usize, places: &[Transform]) -> Orders {
        let (own, team) = (places[number], self.knights[number].team);
        let enemies = places.iter().zip(&self.knights).filter(|(_, other)| other.team != team);
        let offsets = enemies
            .map(|(place, _)| own.rotation.inverse() * (place.translation - own.translation));
        let nearest = offsets.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
        let mood = (0.4 * self.time + 1.7 * number as f32).sin();
        let home = own.rotation.inverse() * -own.translation;
        let goal = if own.translation.length() > ISLAND_RADIUS - 3.0 {
            home
        } else {
            nearest * -mood.signum()
        };
        let is_fighting = mood < 0.0 && nearest.length() < 1.6 * REACH;
        Orders {
            speed: if is_fighting { 0.0 } else { KNIGHT_RUN_SPEED * mood.abs() },
            turn: 3.0 * goal.x.atan2(goal.z).clamp(-1.0, 1.0),
            strikes: is_fighting,
        }
    }

    fn step(&mut self, elapsed: Duration, keys: &HashSet<KeyCode>) -> Result {
        let (seconds, held) = (elapsed.as_secs_f32(), |key| keys.contains(&key));
        self.time += seconds;
        let pace = if held(KeyCode::ShiftLeft) { KNIGHT_RUN_SPEED } else { KNIGHT_WALK_SPEED };
        let places: Vec<_> = self
            .knights
            .iter()
            .map(|it| Ok(self.content.scene.transform(it.root)?))
            .collect::<Result<_>>()?;
        for (number, &place) in places.iter().enumerate() {
            let orders = match number {
                0 => Orders {
                    speed: pace * f32::from(held(KeyCode::KeyW)),
                    turn: 2.5 * (f32::from(held(KeyCode::KeyA)) - f32::from(held(KeyCode::KeyD))),
                    strikes: held(KeyCode::Space),
                },
                _ => self.think(number, &places),
            };
            let (knight, player, scene) =
                (&mut self.knights[number], &mut self.players[number], &mut self.content.scene);
            knight.speed += (orders.speed - knight.speed) * (1.0 - (-5.0 * seconds).exp());
            player.set_blend(knight.speed)?;
            let upper_body = player.layer_mut(knight.upper_body)?;
            if orders.strikes && !upper_body.is_playing() {
                let fade = Duration::from_millis(150);
                upper_body.play_once(knight.strike.clone(), fade, fade);
            }
            scene.set_rotation(
                knight.root,
                place.rotation * Quat::from_rotation_y(orders.turn * seconds),
            )?;
            scene.set_translation(
                knight.root,
                place.translation.clamp_length_max(ISLAND_RADIUS - 1.0),
            )?;
            knight.flash = (knight.flash - 4.0 * seconds).max(0.0);
            scene.edit_appearance(knight.root, |it| it.emission = Vec3::splat(knight.flash))?;
        }
        self.content.animate_all(&mut self.players, elapsed, &self.workers);
        self.land_blows(&places);
        Ok(())
    }

    fn land_blows(&mut self, places: &[Transform]) {
        self.hits.clear();
        for (number, (player, own)) in self.players.iter().zip(places).enumerate() {
            if !player.events().any(|event| event.kind == AnimationEventKind::Marker("hit")) {
                continue;
            }
            let (point, team) =
                (own.translation + own.rotation * Vec3::Z * REACH, self.knights[number].team);
            let victims = self.knights.iter_mut().zip(places);
            let before = self.hits.len();
            for (victim, place) in
                victims.filter(|(it, at)| it.team != team && at.translation.distance(point) < REACH)
            {
                victim.flash = 1.0;
                self.hits.push((place.translation + Vec3::Y * 1.2).extend(self.next_spark as f32));
                self.next_spark = (self.next_spark + SPARKS_IN_A_BURST) % SPARKS;
            }
            if number == 0 {
                println!("you struck {} enemies", self.hits.len() - before);
            }
        }
    }

    fn sparks(&self) -> Pass {
        let (state, hits) = (self.sparks.clone(), self.hits.clone());
        Pass::new(Point::AfterScene, move |graph| {
            let sparks = &graph.simulate(&state, |graph, sparks| {
                let (count, hits) = (hits.len() as u32, &graph.upload(&hits));
                graph.dispatch(bursts::Burst { sparks, hits }, [count * SPARKS_IN_A_BURST, 1, 1]);
                graph.dispatch(bursts::Fall { sparks }, [SPARKS, 1, 1]);
            });
            graph.draw(bursts::Show { sparks }, Draw::quads(SPARKS).blending(Blending::Additive));
        })
    }

    fn view(&self, size: Extent) -> Result<View> {
        let own = self.content.scene.transform(self.knights[0].root)?;
        let [eye, aim] = [vec3(0.0, 5.0, -8.0), vec3(0.0, 0.5, 2.5)]
            .map(|it| own.translation + own.rotation * it);
        let mut view =
            View::new(Camera::look_at(eye, aim, Vec3::Y, Projection::perspective(0.9, 0.2))?);
        (view.time, view.background) = (self.time, Background::srgb8([0x9c, 0xc4, 0xe8]));
        view.sun = Some(Sun::new(vec3(-0.6, 0.7, -0.3), 2.5));
        view.environment_intensity = 0.6;
        view.passes.push(self.sparks());

        // The map turns with the knight, so that ahead is up.
        let lens =
            Projection::Orthographic { half_height: 1.2 * ISLAND_RADIUS, near: 1.0, far: 20.0 };
        let down =
            own.rotation * Quat::from_rotation_y(TAU / 2.0) * Quat::from_rotation_x(-FRAC_PI_2);
        let mut map = View::direct(Camera::new(Vec3::Y * 10.0, down, lens)?);
        (map.layers, map.time, map.samples) = (MAP, self.time, 4);
        let side = size.height / 3;
        view.viewports
            .push(Viewport::new(Rect { x: 12, y: 12, extent: Extent::new(side, side) }, map));
        Ok(view)
    }
}

struct Game {
    brawl: Brawl,
    arena: DrawListArena,
    /// The keys that are down or were since the last frame, and those of them that are up again.
    keys: HashSet<KeyCode>,
    released: HashSet<KeyCode>,
    last_frame: Instant,
    window: Arc<Window>,
    renderer: Renderer,
    target: TargetId,
}

impl Game {
    fn open(events: &ActiveEventLoop) -> Result<Self> {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("game"))?);
        let mut renderer = Renderer::new(Vulkan::new()?)?;
        let target = renderer.create_window_target(
            window.clone(),
            Extent::new(800, 600),
            PresentMode::Fifo,
        )?;
        let (arena, keys, released) = Default::default();
        Ok(Self {
            brawl: Brawl::new()?,
            arena,
            keys,
            released,
            last_frame: Instant::now(),
            window,
            renderer,
            target,
        })
    }

    fn draw(&mut self) -> Result {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.brawl.step(elapsed.min(Duration::from_millis(100)), &self.keys)?;
        self.released.drain().for_each(|key| _ = self.keys.remove(&key));
        let size = Extent::new(self.window.inner_size().width, self.window.inner_size().height);
        let view = self.brawl.view(size)?;
        self.renderer.resize(self.target, size)?;
        self.renderer.draw_frame(
            self.target,
            &self.arena.freeze(&mut self.brawl.content),
            &view,
        )?;
        self.window.request_redraw();
        Ok(())
    }
}

struct App(Option<Game>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Some(Game::open(events).unwrap());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(game) = &mut self.0 else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => game.draw().unwrap(),
            WindowEvent::KeyboardInput { event, .. } => match event.physical_key {
                PhysicalKey::Code(key) if event.state.is_pressed() => {
                    game.keys.insert(key);
                    game.released.remove(&key);
                }
                PhysicalKey::Code(key) => _ = game.released.insert(key),
                PhysicalKey::Unidentified(_) => {}
            },
            _ => {}
        }
    }
}

fn main() -> Result {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
