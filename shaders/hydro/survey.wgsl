// The survey of a state that no step has made.

//# import hydro/march/swept
//# import hydro/march/survey

const ROUTE = Route(1, -1, 0);

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    if progress.status > RUNNING {
        return;
    }
    var tile = start_march(group, ROUTE);
    let lane = lane_of(tile, index);
    var survey: SurveyWindow;
    for (; tile.row <= tile.end_row; tile = marched_on(tile, ROUTE)) {
        survey_stage(&survey, load_state(tile.row, lane), tile.row, tile, lane);
        workgroupBarrier();
    }
    store_survey(survey.column, group, lane);
}
