"""ReFrame's tests of marsilea: a device's answers, and then its speed on CloverLeaf's decks."""

import json
from pathlib import Path
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import parameter, run_after, run_before, sanity_function, variable


class Marsilea(rfm.RunOnlyRegressionTest):
    """A command that prints a list of results as JSON."""

    program = variable(str, value="marsilea")
    backend = variable(str, value="auto")

    @run_after("init")
    def run_anywhere(self) -> None:
        self.valid_systems = ["*"]
        self.valid_prog_environs = ["*"]

    def set_command(self, *words: str) -> None:
        self.executable = self.program
        self.executable_opts = [*words, "--backend", self.backend, "--json"]

    def results(self) -> list[dict[str, Any]]:
        printed = Path(self.stagedir, sn.evaluate(self.stdout)).read_text()
        sn.evaluate(sn.assert_true(printed, f"no result; {sn.evaluate(self.stderr)} says why"))
        results: list[dict[str, Any]] = json.loads(printed)
        return results


@rfm.simple_test
class MarsileaCheck(Marsilea):
    """The conformance suite and the known answers, or those that `cases` names."""

    cases = variable(str, value="--quick")

    @run_before("run")
    def set_options(self) -> None:
        self.set_command("check", *self.cases.split())

    @sanity_function
    def all_passed(self) -> object:
        failed = [case["name"] for case in self.results() if not case["passed"]]
        return sn.assert_false(failed, f"failed: {', '.join(failed)}")


@rfm.simple_test
class MarsileaDeck(Marsilea):
    """A deck's time, which counts only if its answer is right."""

    deck = parameter(["bm_short", "bm16_short", "bm", "bm16"])
    repeats = variable(int, value=3)
    # Above 0, the test fails if the deck takes over 5% longer than this.
    expected_seconds = variable(float, value=0.0)

    @run_after("init")
    def keep_results(self) -> None:
        self.keep_files = ["results.json"]

    @run_before("run")
    def set_options(self) -> None:
        timing = ["--deck", self.deck, "--count", str(self.repeats)]
        self.set_command("bench", "hydro", *timing, "--out", "results.json")

    @sanity_function
    def all_verified(self) -> object:
        verified = {row["name"]: row["verified"] for row in self.results()}
        return sn.assert_eq(verified, {"copy": True, f"hydro/{self.deck}": True})

    @run_before("performance")
    def set_figures(self) -> None:
        if self.is_dry_run():
            return
        copy, deck = self.results()
        figures = {
            "time": (deck["seconds"], "s"),
            "rate": (deck["rate"], deck["unit"]),
            "energy": (deck["joules"], "J"),
            "copy_rate": (copy["rate"], copy["unit"]),
        }
        self.perf_variables = {
            name: sn.make_performance_function(sn.defer(value), unit)
            for name, (value, unit) in figures.items()
            if value is not None
        }
        if self.expected_seconds > 0:
            self.reference = {"*": {"time": (self.expected_seconds, None, 0.05, "s")}}
