// The second half of an odd step: the sweep along y and the survey.

//# import hydro/march/sweep_y
//# import hydro/march/survey

const ROUTE = Route(4, -2, 3);

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    if progress.status > RUNNING {
        return;
    }
    var tile = start_march(group, ROUTE);
    let lane = lane_of(tile, index);
    var sweep_y: SweepYWindow;
    var survey: SurveyWindow;
    var ahead = load_sweep_row(tile.row, SECOND_SWEEP, lane);
    for (; tile.row - 3 <= tile.end_row; tile = marched_on(tile, ROUTE)) {
        let row = ahead;
        ahead = load_sweep_row(marched_on(tile, ROUTE).row, SECOND_SWEEP, lane);
        let j = tile.row - 3;
        let state = sweep_y_stage(&sweep_y, row, SECOND_SWEEP, tile, lane);
        if j < tile.first_row - 1 {
            workgroupBarrier();
            continue;
        }
        store_state(state, j, tile, lane);
        survey_stage(&survey, state, j, tile, lane);
    }
    store_survey(survey.column, group, lane);
}
