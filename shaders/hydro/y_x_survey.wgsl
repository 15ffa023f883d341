// The second half of an even step: both sweeps and the survey.

//# import hydro/march/sweep_y
//# import hydro/march/sweep_x
//# import hydro/march/survey

const ROUTE = Route(4, -2, 4);

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    if progress.status > RUNNING {
        return;
    }
    var tile = start_march(group, ROUTE);
    let lane = lane_of(tile, index);
    var sweep_y: SweepYWindow;
    var sweep_x: SweepXWindow;
    var survey: SurveyWindow;
    var ahead = load_sweep_row(tile.row, FIRST_SWEEP, lane);
    for (; tile.row - 3 <= tile.end_row; tile = marched_on(tile, ROUTE)) {
        let row = ahead;
        ahead = load_sweep_row(marched_on(tile, ROUTE).row, FIRST_SWEEP, lane);
        let j = tile.row - 3;
        var along = load_swept_x(lane.column, j);
        var state = sweep_y_stage(&sweep_y, row, FIRST_SWEEP, tile, lane);
        if j < tile.first_row - 1 {
            workgroupBarrier();
            continue;
        }
        if tile.at_side_wall {
            along = with_signs(along, lane.column);
        }
        state = sweep_x_stage(&sweep_x, state, along, Flow(), SECOND_SWEEP, j, tile, lane);
        store_state(state, j, tile, lane);
        survey_stage(&survey, state, j, tile, lane);
    }
    store_survey(survey.column, group, lane);
}
