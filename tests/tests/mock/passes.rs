//! Users' passes with no device: the mock runs their commands and checks their hazards.

use fire_backend_mock::{CallKind, DrawRange, MockConfig};
use fire_core::extend::*;
use fire_core::glam::{Vec3, Vec4};
use fire_core::*;
use fire_tests::passes::programs::{self, *};
use fire_tests::passes::{clock, every_call, wild};
use fire_tests::rig::*;

const SQUARE: Square = Square { center: Vec3::ZERO, radius: 1.0, color: Vec4::ONE };

/// How many programs a new frame of `target` dispatches.
fn dispatches(rig: &mut Rig, target: TargetId<fire_backend_mock::Mock>) -> usize {
    rig.target = target;
    rig.show().dispatches().len()
}

#[test]
fn every_kind_of_call_is_ordered_after_what_it_needs() {
    for mut rig in both_devices().map(Rig::triangle_on) {
        rig.view.passes.push(every_call(&LastingBuffer::new(12)));
        for point in [Point::AfterOpaque, Point::AfterToneMapping] {
            rig.view.passes.push(Pass::effect(point, Measure));
            rig.view.passes.push(Pass::new(point, |graph| graph.draw(SQUARE, Draw::quads(7))));
        }
        for samples in [1, 4] {
            (rig.view.samples, rig.view.bloom) = (samples, Some(Bloom::default()));
            let frame = rig.show();
            let names: Vec<_> =
                frame.dispatches().iter().map(|it| it.pipeline.shader.name).collect();
            assert_eq!(names.iter().filter(|it| ["add", "paint"].contains(it)).count(), 4);
            let seven = DrawRange::Instances { vertices: 6, instances: 7 };
            assert_eq!(
                frame.draws().iter().filter(|it| it.pass == "square" && it.range == seven).count(),
                2
            );
            assert_eq!(
                frame.draws().iter().filter(|it| it.pass == "square" && it.indirect).count(),
                1
            );
        }
    }
}

#[test]
fn a_steady_frame_with_passes_allocates_nothing() {
    let mut rig = Rig::triangle();
    rig.view.samples = 4;
    rig.view.passes = vec![
        every_call(&LastingBuffer::new(12)),
        clock(&LastingBuffer::new(1)),
        Pass::effect(Point::AfterScene, Measure),
    ];
    rig.probe.keep_events(false);
    rig.show_frames(12);
    assert_eq!(allocation_counter::measure(|| rig.show_frames(6)).count_total, 0);
}

#[test]
fn frames_with_and_without_events_share_a_plan() {
    let state = LastingBuffer::new(4);
    let with_events = |count: u32| {
        let state = state.clone();
        Pass::new(Point::AfterScene, move |graph| {
            let (events, mut counts) =
                (graph.upload(&[1; 4][..count as usize]), graph.buffer(count));
            graph.copy(&events, &mut counts);
            let words = &mut graph.lasting(&state);
            graph.dispatch(AddCounts { words, counts: &counts }, [count, 1, 1]);
            graph.draw(SQUARE, Draw::quads(count));
        })
    };
    let mut rig = Rig::triangle();
    for count in [4, 0] {
        rig.view.passes = vec![with_events(count)];
        let frame = rig.show();
        let squares = frame.draws().iter().filter(|it| it.pass == "square").count();
        assert_eq!([frame.dispatches().len(), squares], [usize::from(count > 0); 2]);
    }
    // A new plan would allocate.
    let mut rig = Rig::triangle();
    rig.view.passes = vec![with_events(1)];
    rig.probe.keep_events(false);
    rig.show_frames(12);
    rig.view.passes = vec![with_events(0)];
    let first = allocation_counter::measure(|| rig.show_frames(1)).count_total;
    assert_eq!(first, 0);
}

#[test]
fn work_that_nothing_reads_is_dropped_with_its_memory() {
    let mut rig = Rig::triangle();
    rig.view.passes = vec![Pass::new(Point::AfterScene, |_| {})];
    rig.show_frames(2);
    let kinds = [CallKind::CreateImage, CallKind::FillBuffer, CallKind::Dispatch];
    let before = kinds.map(|kind| rig.probe.count(kind));
    rig.view.passes = vec![Pass::new(Point::AfterScene, |graph| {
        let (counts, mut canvas) = (graph.buffer(4), graph.image(Extent::new(4, 4)));
        graph.dispatch(Paint { counts: &counts, canvas: &mut canvas }, [4, 4, 1]);
    })];
    rig.show();
    assert_eq!(kinds.map(|kind| rig.probe.count(kind)), before);
}

#[test]
fn lasting_memory_goes_with_its_last_clone() {
    let mut rig = Rig::triangle();
    let state = LastingBuffer::new(1 << 16);
    rig.view.passes = vec![clock(&state)];
    rig.show_frames(2);
    rig.view.passes = vec![Pass::new(Point::AfterScene, |_| {})];
    rig.show_frames(4);
    let held = rig.renderer.memory_usage().used;
    drop(state);
    rig.renderer.wait_idle().unwrap();
    assert_eq!(held - rig.renderer.memory_usage().used, (Clock::SIZE as u64) << 16);
}

#[test]
fn the_first_target_to_draw_again_steps_a_simulation() {
    let mut rig = Rig::triangle();
    rig.view.passes = vec![clock(&LastingBuffer::new(1))];
    // The same simulation twice in one view is still one.
    rig.view.passes.push(rig.view.passes[0].clone());
    let [a, b, c] = [(); 3].map(|()| rig.renderer.create_offscreen_target(SIZE).unwrap());
    let order = [a, b, c, b, a, a, a, c, b, c];
    assert_eq!(order.map(|target| dispatches(&mut rig, target)), [1, 0, 0, 1, 0, 1, 1, 0, 0, 1]);
    rig.renderer.destroy_target(c).unwrap();
    assert_eq!(dispatches(&mut rig, a), 1, "no target that is left has shown the last step");
}

#[test]
fn a_frame_that_is_dropped_neither_zeroes_nor_steps() {
    let mut rig = Rig::triangle().offscreen();
    rig.view.passes = vec![clock(&LastingBuffer::new(1))];
    rig.with_frame(|frame| drop(frame.record().unwrap()));
    let fills = |rig: &mut Rig| {
        let frame = rig.show();
        let fills = frame.commands().filter(|(_, it)| it.kind() == CallKind::FillBuffer).count();
        (fills, frame.dispatches().len())
    };
    assert_eq!([fills(&mut rig), fills(&mut rig)], [(1, 1), (0, 1)]);
}

#[test]
fn every_mistake_is_an_error_before_an_image_is_acquired() {
    type Mistake = fn(&mut Graph<'_, '_>);
    fn add<'g>(graph: &mut Graph<'_, 'g>) -> Call<'g> {
        programs::FILE.call("add").buffer("words", &graph.buffer::<u32>(4))
    }
    let mistakes: [(&str, Mistake); 17] = [
        ("UnknownProgram", |graph| graph.effect(programs::FILE.call("absent"))),
        ("WrongKind", |graph| graph.effect(programs::FILE.call("square"))),
        ("MissingInput", |graph| {
            graph.effect(programs::FILE.call("tint").parameter("colour", Vec4::ONE))
        }),
        ("WrongType", |graph| {
            let call = add(graph).parameter("amount", 1.0_f32);
            graph.dispatch(call, [1; 3]);
        }),
        ("WrongType", |graph| {
            let call = add(graph).image("amount", &graph.image(SIZE));
            graph.dispatch(call, [1; 3]);
        }),
        ("ShortBuffer", |graph| {
            let table = &mut graph.buffer(7);
            graph.dispatch(FillTable { table }, [1; 3]);
        }),
        ("Aliased", |graph| {
            let buffer = LastingBuffer::new(4);
            let [mut words, counts] = [(); 2].map(|()| graph.lasting(&buffer));
            graph.dispatch(AddCounts { words: &mut words, counts: &counts }, [1; 3]);
        }),
        ("Aliased", |graph| {
            let image = LastingImage::new(SIZE);
            let [mut target, source] = [(); 2].map(|()| graph.lasting(&image));
            graph.fullscreen(Show { source: &source }, &mut target);
        }),
        ("WritesTexture", |graph| {
            let mut texture =
                graph.texture(&PassTexture::data(Texture::from_rgba8(1, 1, vec![0; 4]).unwrap()));
            graph.draw_into(SQUARE, Draw::quads(1), &mut texture);
        }),
        ("ShortBuffer", |graph| {
            let table = &mut graph.buffer(0);
            graph.dispatch(FillTable { table }, [1; 3]);
        }),
        ("Empty", |graph| {
            let mut image = graph.image(Extent::new(0, 9));
            graph.fullscreen(Keep, &mut image);
        }),
        ("TooLarge", |graph| _ = graph.lasting(&LastingImage::new(Extent::new(1, u32::MAX)))),
        ("TooLarge", |graph| _ = graph.buffer::<[Vec4; 1 << 20]>(u32::MAX)),
        ("TooLarge", |graph| graph.draw(SQUARE, Draw::quads(u32::MAX))),
        ("TooLarge", |graph| {
            let words = &mut graph.buffer(4);
            graph.dispatch(Add { words, amount: 1 }, [4 * 65_536, 1, 1]);
        }),
        ("TooLarge", |graph| {
            let (words, counts) = (&mut graph.buffer(4), graph.buffer(3));
            graph.dispatch_indirect(Add { words, amount: 1 }, [60_000; 3], &counts);
        }),
        ("Unsupported", |graph| graph.effect(wild::EndlessPixel { far: 1 })),
    ];
    let mut rig = Rig::triangle_on(MockConfig::minimal());
    rig.view.samples = 4;
    rig.show();
    for (name, mistake) in mistakes {
        rig.view.passes =
            vec![Pass::new(Point::AfterOpaque, mistake), every_call(&LastingBuffer::new(12))];
        let acquired = rig.probe.count(CallKind::Acquire);
        let error = rig.draw().expect_err(name);
        assert!(format!("{error:?}").contains(name), "{error:?} is no {name}");
        assert_eq!(rig.probe.count(CallKind::Acquire), acquired);
        rig.view.passes.remove(0);
        rig.show();
    }
    rig.view.passes = vec![Pass::effect(Point::AfterScene, Keep).with_loop_budget(0)];
    assert_fails!(rig.draw(), Error::InvalidInput(InputError::InvalidView(_)));
    (rig.view.passes, rig.view.time) = (Vec::new(), f32::NAN);
    assert_fails!(rig.draw(), Error::InvalidInput(InputError::InvalidView("time")));
}

#[test]
fn a_pass_that_panics_leaves_the_renderer_usable() {
    let mut rig = Rig::triangle();
    rig.view.passes =
        vec![clock(&LastingBuffer::new(1)), Pass::new(Point::AfterScene, |_| panic!("in a pass"))];
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| rig.draw())).is_err());
    rig.view.passes.pop();
    assert_eq!(rig.show().dispatches().len(), 1);
}
