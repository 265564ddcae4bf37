"""What the views of `converge` say."""

from svm_oracle.converging.results import Conclusion, Convergence, Curve, Randomness
from svm_oracle.converging.schedule import spelled
from svm_oracle.grading.levels import TOLERANCES
from svm_oracle.report.wording.evidence import ShownStatus
from svm_oracle.report.wording.text import MISSING, counted, duration, number

STATUSES: dict[Conclusion, ShownStatus] = {
    "converges": "pass",
    "levels-off": "fail",
    "cannot-tell": "undecided",
}
GEOMETRIC_RATE = 3  # a fall as steep as this is geometric, and no power of the work describes it
RANDOMNESS: dict[Randomness, str] = {
    "global": "It is random and unseeded: it draws from the global generators, which this run seeded.",
    "own": "It is random and unseeded: the same fit gave two answers, so another run may end otherwise.",
}


def conclusion(of: Convergence | Curve) -> str:
    return of.conclusion.replace("-", " ")


def headline(run: Convergence) -> str:
    cases = counted(len(run.curves), "case")
    deciding = [curve for curve in run.curves if curve.conclusion == run.conclusion]
    error = max((each.error for curve in deciding for each in curve.measurements[-1:]), default=None)
    if run.conclusion == "converges":
        return f"It comes within {number(error, 2)} of the declared optimum, on {cases}."
    if run.conclusion == "levels-off":
        return (
            f"It settles up to {number(error, 2)} from the declared optimum, on {len(deciding)} of {cases}."
        )
    return f"Where it is heading is not yet shown, on {len(deciding)} of {cases}."


def facts(run: Convergence) -> list[str]:
    return list(filter(None, [_swept(run), _rate(run), RANDOMNESS.get(run.randomness)]))


def last_error(curve: Curve) -> str:
    return number(curve.measurements[-1].error if curve.measurements else None, 2)


def cost_rows(run: Convergence) -> list[tuple[str, str, str]]:
    """For each level: its name, the settings that it takes, and the time of one fit."""
    rows = {
        level: (f"{level} ({number(error)})", "not reached", MISSING) for level, error in TOLERANCES.items()
    }
    for cost in run.costs:
        settings, seconds = spelled(cost.settings), _rough(cost.seconds)
        if cost.is_extrapolated:
            settings, seconds = f"about {settings}, by extrapolation", f"about {seconds}"
        rows[cost.level] = rows[cost.level][0], settings, seconds
    return list(rows.values()) if run.worst else []


def next_steps(run: Convergence) -> list[str]:
    if run.conclusion == "levels-off":
        unnamed = "More work will not mend it. `svm-oracle grade` looks for the cause, on more cases."
        return [each.remedy for each in run.diagnoses if each.remedy] or [unnamed]
    steps = list(dict.fromkeys(curve.remedy for curve in run.curves if curve.remedy))
    if run.others and not run.passed:
        steps.append(f"It may stop on {' or '.join(run.others)}. Leave out --vary, and all move together.")
    return steps


def _swept(run: Convergence) -> str:
    if not run.worst:
        return ""
    first, last = run.worst[0].settings, run.worst[-1].settings
    return (
        f"Swept from {spelled(first)} to {spelled(last)}, in {duration(run.seconds)}, at level {run.level}."
    )


def _rate(run: Convergence) -> str:
    if run.rate is None:
        return ""
    if run.rate > GEOMETRIC_RATE and not run.is_tolerance:
        return f"The error falls faster than {run.varied}^-{GEOMETRIC_RATE}."
    power = run.rate / 2 if run.is_tolerance else -run.rate  # the work is 1/√tolerance
    factor = f"{number(10 ** (1 / abs(power)), 2)} times {'smaller' if run.is_tolerance else 'larger'}"
    return f"The error goes roughly as {run.varied}^{power:.2g}: for each digit, {run.varied} is {factor}."


def _rough(seconds: float) -> str:
    units = {"days": 86400, "hours": 3600, "minutes": 60}
    return next(
        (f"{number(seconds / size, 2)} {name}" for name, size in units.items() if seconds >= 2 * size),
        duration(seconds),
    )
