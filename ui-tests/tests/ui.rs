//! Every case must be refused, and its twin must compile and run.

macro_rules! twins {
    ($($case:ident)*) => {
        mod cases {
            $(mod $case;)*
        }
        const TWINS: &[&str] = &[$(stringify!($case)),*];
    };
}

twins! {
    acquire_twice
    build_recording_input
    call_backend_without_token
    call_recording_input_constructor
    clone_recording_input
    drop_renderer_during_frame
    edit_assets_under_draw_list
    edit_scene_during_frame
    edit_scene_through_draw_list
    edit_scene_under_draw_list
    encoder_escapes
    encoder_sent_to_thread
    forge_draw_list
    forge_shader_file
    forge_token
    forward_recorder_draws_shadow_packet
    frame_cloned
    handle_of_another_graph
    handle_of_another_kind
    id_of_another_kind
    keep_graph_handle
    keep_recording_input
    keep_token
    packet_escapes
    participant_allocates
    participant_destroys
    participant_draws_a_frame
    participant_submits
    participant_takes_recorder
    pass_draws_a_frame
    pass_reads_what_it_writes
    pass_submits
    pass_writes_borrowed_image
    prepare_during_frame
    present_before_submit
    present_twice
    rebuild_arena_under_draw_list
    record_before_acquire
    record_twice
    resize_during_frame
    shadow_recorder_reads_forward_pass
    step_repeated
    submit_before_record
    submit_twice
    take_backend_from_renderer
    take_recording_input
    target_of_another_backend
    two_live_frames
}

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/cases/*.rs");
}

#[test]
fn every_case_has_a_twin() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        assert!(TWINS.contains(&path.file_stem().unwrap().to_str().unwrap()), "{path:?}");
    }
}
