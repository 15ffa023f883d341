// One workgroup that ends a step: it combines the tiles' diagnostics, advances the time, chooses
// the next time step, decides whether to stop, and leaves a record for the host.

//# import hydro/reduce_diagnostics
//# share Controls G_SMALL

struct Controls {
    cell_size: CellSize,
    timestep_rise: Wide,
    max_timestep: Wide,
    end_time: Wide,
    // CloverLeaf adds this to the time before comparing it with `end_time`.
    end_time_slack: Wide,
    // A shorter time step stops the run.
    shortest_step: real,
    end_step: u32,
    // How many elements of `tile_diagnostics` are in use.
    tiles: u32,
}

@group(0) @binding(0) var<uniform> controls: Controls;
@group(0) @binding(1) var<storage, read_write> progress: Progress;
// A ring buffer, indexed by the step.
@group(0) @binding(3) var<storage, read_write> records: array<Progress>;

fn end_of_step(before: Progress, diagnostics: Diagnostics) -> Progress {
    var now = before;
    now.diagnostics = diagnostics;
    if before.status == RUNNING {
        now.step += 1u;
        now.time = wide_add(before.time, before.next_dt);
        now.last_dt = before.next_dt;
    }

    let risen = wide_multiply(before.next_dt, controls.timestep_rise);
    let cap = wide_min(risen, controls.max_timestep);
    now.next_dt = wide_min(widen(time_step_limit(diagnostics.cfl, controls.cell_size)), cap);
    now.dt = narrow(now.next_dt);

    let out_of_time = wide_less(controls.end_time, wide_add(now.time, controls.end_time_slack));
    if diagnostics.fault >> FAULT_ROW_BITS > TOO_FAST {
        now.status = UNPHYSICAL;
    } else if now.step > 0u && (out_of_time || now.step >= controls.end_step) {
        now.status = FINISHED;
    } else if now.dt < controls.shortest_step {
        now.status = SMALL_TIMESTEP;
    } else {
        now.status = RUNNING;
    }
    return now;
}

@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) index: u32) {
    let diagnostics = reduce_diagnostics(controls.tiles, index);
    if index == 0u && progress.status <= RUNNING {
        let now = end_of_step(progress, diagnostics);
        progress = now;
        records[now.step % arrayLength(&records)] = now;
    }
}
