"""Every fault that a diagnosis can name. The table of codes in docs/diagnosis.md is printed from here."""

from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True)
class Fault:
    code: str
    meaning: str  # follows "The solver"
    remedy: str = ""  # the usual one. Empty where each way of finding the fault brings its own
    _: KW_ONLY
    users_remedy: str = ""  # for someone who cannot change the solver
    constant: str = ""  # what the fitted constant of a diagnosis stands for
    declared_by: tuple[str, ...] = ()  # the fields of a Declaration under which it is a choice
    supersedes: tuple["Fault", ...] = ()  # what it can pass for, so that these are not inferred beside it
    changes_alpha: bool = False  # α belongs to another problem, and cannot be held to the stated one
    changes_outputs: bool = False  # no two outputs can be expected to agree


# fmt: off
UNKNOWN = Fault("unknown", "is wrong, and no other code fits")
WRONG_LINE = Fault("wrong-line", "fits no other code, and [tracing](tracing.md) says where it goes wrong",
    "Check the lines that are named, the first one first.")
NOT_CONVERGED = Fault("not-converged", "stops short of the optimum, and more work would bring it nearer",
    "Stop on the KKT conditions or the duality gap, with a tighter tolerance and more iterations.",
    users_remedy="Fit it with a tighter tolerance and more iterations, or on standardized features.")
STALLED = Fault("stalled", "ends at a point that is not optimal, however much work it is allowed",
    "More iterations will not help. Check each update, which steps are skipped, and the test that stops it.")

# It solves another problem.
C_RESCALED = Fault("c-rescaled", "uses k·C, k·C/n, k·n·C, k/C, k/(n·C) or another such law",
    "Minimize ½‖w‖² + C Σ loss, with the ½ and a sum over the rows.",
    constant="k", declared_by=("parameter", "parameter_factor"))
C_IGNORED = Fault("c-ignored", "gives the same answer at every C",
    "Pass C on to the bound on α, or to the loss.", constant="the C that it uses", declared_by=("form",),
    supersedes=(C_RESCALED,))  # a C so large that no bound is active fits any large factor
EPSILON_RESCALED = Fault("epsilon-rescaled", "uses k·ε",
    "ε is the half-width of the tube: the loss is max(0, |f − y| − ε).", constant="k")
NU_NORMALIZED = Fault("nu-normalized", "uses k·ν, 1 − ν or ν/n; bounds α by 1 in ν-SVR; scales the "
    "multipliers of one class to a sum of 1; or does not divide by ρ",
    "Make the multipliers add up to ν·Σsᵢ, each at most sᵢ; in ν-SVR both are times C.", constant="k")
PARAMETER_IGNORED = Fault("parameter-ignored", "uses one ε or ν, whatever it is given",
    constant="that value, unless it is ε = 0, ε = 0.1 or ν = 0.5")
PARAMETERS_EXCHANGED = Fault("parameters-exchanged", "takes ε or ν for C")
TARGETS_RESCALED = Fault("targets-rescaled", "fits z-scores or min-max targets, whether or not it scales f "
    "back", "Fit the targets as they are given: C and ε are in their units.")
SQUARED_HINGE = Fault("squared-hinge", "squares the loss",
    "Penalize the slack itself: in the dual, bound α by C and add nothing to the diagonal.",
    declared_by=("loss",))
WRONG_PENALTY = Fault("wrong-penalty", "takes ‖w‖₁ or ½‖w‖² for the penalty that is stated",
    "The slope of ½‖w‖² is w, and that of ‖w‖₁ is sign(w). The elastic net mixes them by l1_ratio.",
    declared_by=("penalty",))
WRONG_JOINT_LOSS = Fault("wrong-joint-loss", "takes the other joint loss or one-vs-rest for the one that is "
    "stated, or counts the true class in its gradient",
    "Fit all the classes together, with hinges on the differences of their scores.",
    declared_by=("multiclass",))
PENALIZED_INTERCEPT = Fault("penalized-intercept", "adds ½(b/B)²",
    "Leave b out of the regularizer: a constant feature puts it in.",
    constant="B", declared_by=("intercept", "intercept_scaling"))
NO_INTERCEPT = Fault("no-intercept", "fits w as if b were 0",
    "Fit b together with w: in the dual, keep Σαᵢyᵢ = 0.", declared_by=("intercept",))
FEATURES_RESCALED = Fault("features-rescaled", "fits z-scores, min-max features or the like",
    "Fit the features as they are given, and leave scaling to the caller.",
    declared_by=("feature_scaling",), changes_outputs=True)
GAMMA_CONVENTION = Fault("gamma-convention", "uses k·γ, k/γ², k/γ, 1/d or another such law",
    "The kernels are x·z, exp(−γ‖x − z‖²) and (γ x·z + coef0)^degree, with the parameters as given.",
    constant="k")
WRONG_KERNEL = Fault("wrong-kernel", "leaves a distance unsquared, drops a parameter, or uses another kernel",
    GAMMA_CONVENTION.remedy, changes_alpha=True)
WEIGHTS_IGNORED = Fault("weights-ignored", "finds the unweighted optimum",
    "Multiply the loss of row i by its weight as given: in the dual, αᵢ ≤ C·sᵢ.")
WEIGHTS_MISAPPLIED = Fault("weights-misapplied", "normalizes, squares or misplaces weights, or treats a "
    "weight of 0 unlike a deleted row", WEIGHTS_IGNORED.remedy, changes_alpha=True)
DROPPED_ROWS = Fault("dropped-rows", "leaves out the first row, the last, or repeated ones",
    "Check the bounds of every loop and slice over the rows.")
DROPPED_FEATURES = Fault("dropped-features", "leaves out some features",
    "Check the bounds of every loop and slice over the features, and the tail of a loop over blocks.")

# It reads its solution out wrongly.
SCORE_SCALE = Fault("score-scale", "returns k·f, f/‖w‖ or the like, or a sign or a probability in place of f",
    "Return f in margin units, where the margin is at f = ±1.", constant="k", declared_by=("form",))
WRONG_COEFFICIENTS = Fault("wrong-coefficients", "has the right w or α in the wrong places, or α without "
    "their labels", "Keep each coefficient with its own feature or row: index both in the same way.")
FLIPPED = Fault("flipped", "returns −f, always or by the first row's label",
    "Make f positive for the larger label, whichever comes first in y.")
INTERCEPT_SIGN = Fault("intercept-sign", "has the right g, and −b", "Use f = w·x + b: LIBSVM's ρ is −b.")
WRONG_INTERCEPT = Fault("wrong-intercept", "has the right g, and a wrong b; the message names the formula if "
    "one fits", "Take b from the rows with 0 < αᵢ < C·sᵢ only, at which f is known. If there are none, take "
    "the middle of the range that the KKT conditions leave.")

# It loses digits.
SINGLE_PRECISION = Fault("single-precision", "rounds the kernel or the data to float32",
    "Compute and cache kernel values in float64. Until then, center the features and keep C modest.",
    users_remedy="Center and scale the features before the fit, and keep C modest.",
    changes_alpha=True)
CANCELLATION = Fault("cancellation", "loses the digits of float64 on data far from the origin",
    "Center the features before any product of them is formed.",
    users_remedy="Center the features before the fit.", changes_alpha=True)
ABSOLUTE_THRESHOLD = Fault("absolute-threshold", "loses multipliers below a constant",
    "Compare α with a share of the largest α, or with 0 exactly, never with a constant such as 1e-5.",
    changes_alpha=True)
QUANTIZED = Fault("quantized", "is an export whose numbers are rounded to a few digits or bits")

# Grading reports these itself, from one answer or a pair of runs.
INCONSISTENT_OUTPUTS = Fault("inconsistent-outputs", "gives w, α, support indices, scores or labels that "
    "disagree")
INFEASIBLE_DUAL = Fault("infeasible-dual", "gives α outside its box, or with Σαy ≠ 0")
CLASS_ORDER = Fault("class-order", "has a function of a multiclass model in another's place or with the "
    "wrong sign, or permutes the labels")
LABEL_CODING = Fault("label-coding", "is a scikit-learn estimator that is right on ±1 only")
STORAGE_DEPENDENT = Fault("storage-dependent", "depends on how X is stored")
ORDER_DEPENDENT = Fault("order-dependent", "depends on the order of the rows or columns")
_VAGUE = (WRONG_INTERCEPT, NOT_CONVERGED, ORDER_DEPENDENT, UNKNOWN)  # as any disturbed answer looks
BATCH_DEPENDENT = Fault("batch-dependent", "scores a query by the other queries too",
    "Score each row by the fitted model alone, whichever other rows are asked with it.",
    supersedes=_VAGUE, changes_outputs=True)
STATEFUL = Fault("stateful", "depends on an earlier fit", supersedes=_VAGUE, changes_outputs=True)
MUTATES_INPUT = Fault("mutates-input", "changes the caller's X, y or weights")
BROKEN_ADAPTER = Fault("broken-adapter", "was not heard: its adapter broke [the protocol](protocol.md)")
# fmt: on

FAULTS = {each.code: each for each in list(globals().values()) if isinstance(each, Fault)}


def table() -> str:
    lines = ["| Code | The solver | Constant | Declaration |", "|---|---|---|---|"]
    for fault in FAULTS.values():
        declared_by = ", ".join(f"`{name}`" for name in fault.declared_by)
        lines.append(f"| `{fault.code}` | {fault.meaning} | {fault.constant} | {declared_by} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table())
