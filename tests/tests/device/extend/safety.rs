//! What a pass cannot do, however it tries.

use fire_core::extend::*;
use fire_core::glam::{Vec4, vec3};
use fire_core::*;
use fire_tests::device::*;
use fire_tests::passes::programs::{Add, AddCounts, Square};
use fire_tests::passes::wild::*;

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

fn faults(rig: &Rig) -> Vec<String> {
    let describe = |fault: &ShaderFault| match *fault {
        ShaderFault::LoopBudget { program, file, line, .. } => format!("{program} {file}:{line}"),
        ShaderFault::IndirectCount { program, .. } => format!("{program} count"),
        other => panic!("{other}"),
    };
    rig.renderer.report(rig.target).unwrap().shader_faults().iter().map(describe).collect()
}

/// What a frame leaves in a new buffer of `len` words.
fn words_after(
    rig: &mut Rig,
    len: u32,
    declare: impl for<'g> Fn(&mut Graph<'_, 'g>, &mut Buffer<'g, u32>) + Send + Sync + 'static,
) -> Vec<u32> {
    let buffer = LastingBuffer::new(len);
    let lent = buffer.clone();
    rig.view.passes = vec![Pass::new(Point::AfterScene, move |graph| {
        let mut words = graph.lasting(&lent);
        declare(graph, &mut words);
    })];
    rig.picture(&mut SceneContent::new());
    rig.renderer.read_buffer(&buffer).unwrap()
}

#[test]
#[ignore = "needs a Vulkan device"]
fn indices_out_of_range_touch_nothing_else() {
    on_device(|rig| {
        for far in [4, 1 << 30, u32::MAX] {
            let words = words_after(rig, 4, move |graph, words| {
                let [source, mut canvas] = [(); 2].map(|()| graph.image(Extent::new(2, 2)));
                graph.dispatch(Stray { far, words, source: &source, canvas: &mut canvas }, [1; 3]);
            });
            // A division by zero gives the dividend.
            assert_eq!(words, [101, 0, 9, 0], "{far}");
            let bins = words_after(rig, 3, move |graph, bins| {
                graph.dispatch(StrayAtomic { far, bins }, [1; 3])
            });
            assert_eq!(bins, [0, 0, 5]);
        }
        // The invocations that fill the last workgroup must not write the last element again.
        assert_eq!(
            words_after(rig, 5, |graph, words| graph
                .dispatch(Add { words, amount: 1 }, [64, 1, 1])),
            [1; 5]
        );
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn workgroup_and_local_memory_and_a_frames_buffers_start_zeroed() {
    on_device(|rig| {
        for _ in 0..2 {
            let words = words_after(rig, 128, |graph, result| {
                let mut words = graph.buffer(128);
                (0..3).for_each(|far| graph.dispatch(Dirty { far, words: &mut words }, [64, 1, 1]));
                graph.copy(&words, result);
                graph.dispatch(Add { words: &mut words, amount: 1 }, [128, 1, 1]);
                graph.dispatch_indirect(Add { words: result, amount: 0 }, [128, 9, 9], &words);
            });
            assert_eq!(words, [[0; 64], [14; 64]].concat());
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn all_loops_of_an_invocation_share_one_budget_and_the_line_is_reported() {
    let budget = Pass::DEFAULT_LOOP_BUDGET;
    on_device(|rig| {
        assert_eq!(
            words_after(rig, 1, |graph, words| graph.dispatch(Endless { far: 1, words }, [1; 3])),
            [2 * budget]
        );
        assert_eq!(faults(rig), ["endless wild.wesl:15"]);
        assert_eq!(
            words_after(rig, 1, |graph, words| graph.dispatch(Nested { far: 10, words }, [1; 3])),
            [1000]
        );
        assert_eq!(faults(rig), [""; 0]);
        let count =
            words_after(rig, 1, |graph, words| graph.dispatch(Nested { far: 2000, words }, [1; 3]))
                [0];
        assert!((budget - 10..budget).contains(&count), "{count}");
        assert_eq!(faults(rig), ["nested wild.wesl:28"]);
        assert_eq!(
            words_after(rig, 64, |graph, words| graph
                .dispatch(Waiting { far: 1, words }, [64, 1, 1])),
            [4; 64]
        );
        assert_eq!(faults(rig), ["waiting wild.wesl:15"]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn endless_loops_end_in_vertex_and_fragment_functions_too() {
    on_device(|rig| {
        let draw = Pass::new(Point::AfterScene, |graph| {
            graph.draw(Torn { far: 1, bits: 0 }, Draw::quads(1))
        });
        let effect = Pass::effect(Point::AfterOpaque, EndlessPixel { far: 1 });
        rig.view.passes =
            vec![draw.with_loop_budget(Pass::MAX_LOOP_BUDGET), effect.with_loop_budget(9)];
        // Without a wait, they are reported when the frame's slot comes round again.
        (0..3).for_each(|_| rig.draw(&mut SceneContent::new()));
        assert_eq!(faults(rig), ["endless_pixel wild.wesl:15", "torn wild.wesl:15"]);
        let picture = rig.picture(&mut SceneContent::new());
        assert_rectangles(&picture, &[(0..SIDE, 0..SIDE, GREEN), (8..24, 8..24, WHITE)]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn wild_indirect_counts_are_clamped_and_reported() {
    on_device(|rig| {
        let words = words_after(rig, 12, |graph, words| {
            let counts = graph.upload(&[u32::MAX; 3]);
            graph.dispatch_indirect(Add { words, amount: 1 }, [8, 1, 1], &counts);
            let square = Square { center: vec3(2.0, 2.0, 0.0), radius: 2.0, color: Vec4::ONE };
            graph.draw_indirect(square, Draw::quads(3), &counts);
        });
        assert_eq!(words, [[1; 4], [1; 4], [0; 4]].concat());
        assert_eq!(faults(rig), ["add count", "square count"]);
        assert_rectangles(&rig.picture(&mut SceneContent::new()), &[(0..12, 0..4, WHITE)]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_corner_that_is_not_finite_drops_its_triangle_alone() {
    on_device(|rig| {
        for bits in NOT_FINITE.map(f32::to_bits) {
            rig.view.passes = vec![Pass::new(Point::AfterScene, move |graph| {
                graph.draw(Torn { far: 0, bits }, Draw::quads(1))
            })];
            let picture = rig.picture(&mut SceneContent::new());
            assert_picture(&picture, 0, |x, y| match (x, y) {
                _ if x == y => picture.pixel(x, SIDE - 1 - y).unwrap(),
                (8..24, 8..24) if x < y => WHITE,
                _ => BLACK,
            });
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_color_that_is_not_finite_does_not_spread() {
    on_device(|rig| {
        rig.view.bloom = Some(Bloom::default());
        for (bits, expected) in
            NOT_FINITE.map(f32::to_bits).into_iter().zip([GREEN, [255, 255, 0, 255], GREEN])
        {
            rig.view.passes = vec![Pass::effect(Point::AfterScene, NotAColor { bits })];
            assert_picture(&rig.picture(&mut SceneContent::new()), 0, |_, _| expected);
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn structs_pass_through_workgroup_memory() {
    let (result, given) =
        (LastingBuffer::new(2), [1, 5].map(|first| Pair { first, rest: [2, 3, first] }));
    on_device(|rig| {
        let lent = result.clone();
        rig.view.passes.push(Pass::new(Point::AfterScene, move |graph| {
            let (source, pairs) = (graph.upload(&given), &mut graph.lasting(&lent));
            graph.copy(&source, pairs);
            graph.dispatch(Swap { pairs }, [2, 1, 1]);
        }));
        rig.draw(&mut SceneContent::new());
        assert_eq!(rig.renderer.read_buffer(&result).unwrap(), [given[1], given[0]]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn packed_bytes_need_no_feature_of_the_device() {
    on_device(|rig| {
        let words = words_after(rig, 6, |graph, words| {
            graph.dispatch(Packed { bits: 0xff03_0201, words }, [1; 3])
        });
        assert_eq!(words, [14 + 255 * 255, 5, 0x0102_03ff, 0x0102_03ff, 0xffff_c864, 0x807f_7f7f]);
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn a_function_that_ends_in_a_loop_gives_zero_if_that_is_cut_short() {
    on_device(|rig| {
        for (far, expected, fault_count) in [(7, 114, 0), (0, 100, 1)] {
            let words = words_after(rig, 1, move |graph, words| {
                graph.dispatch(Search { far, words }, [1; 3])
            });
            assert_eq!((words[0], faults(rig).len()), (expected, fault_count));
        }
    });
}

#[test]
#[ignore = "needs a Vulkan device"]
fn an_empty_buffer_reads_as_zeros_and_an_empty_call_does_nothing() {
    let nothing = LastingBuffer::new(0);
    on_device(|rig| {
        let lent = nothing.clone();
        let words = words_after(rig, 4, move |graph, words| {
            let square = Square { center: vec3(2.0, 2.0, 0.0), radius: 2.0, color: Vec4::ONE };
            graph.dispatch(Add { words, amount: 1 }, [4, 1, 1]);
            for mut empty in [graph.upload(&[]), graph.buffer(0), graph.lasting(&lent)] {
                assert!(empty.is_empty());
                graph.clear(&mut empty);
                graph.dispatch(Add { words: &mut empty, amount: 7 }, [4, 1, 1]);
                graph.copy(words, &mut empty);
                graph.copy(&empty, words);
                graph.dispatch(AddCounts { words, counts: &empty }, [4, 1, 1]);
                graph.dispatch_indirect(Add { words, amount: 7 }, [4, 1, 1], &empty);
                graph.draw_indirect(square, Draw::quads(3), &empty);
            }
            graph.dispatch(Add { words, amount: 7 }, [4, 0, 1]);
            graph.draw(square, Draw::quads(0));
        });
        assert_eq!((words, faults(rig).len()), (vec![1; 4], 0));
        assert_rectangles(&rig.picture(&mut SceneContent::new()), &[]);
        assert_eq!(rig.renderer.read_buffer(&nothing).unwrap(), [0_u32; 0]);
    });
}
