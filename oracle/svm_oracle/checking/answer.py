"""Grading one answer."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svm_oracle.candidates.effort import efforts_in
from svm_oracle.candidates.interface import Outcome, Request
from svm_oracle.candidates.python.multiclass import MulticlassModel
from svm_oracle.candidates.python.readout import model_of
from svm_oracle.candidates.scikit.coefficients import by_coefficients, is_slow_to_ask
from svm_oracle.candidates.scikit.parameters import as_fitted, is_estimator, require_fitted
from svm_oracle.diagnosis.diagnose import diagnose
from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import PiecewiseReference, prove_digits
from svm_oracle.grading.examiner import Examiner
from svm_oracle.grading.levels import TOLERANCES, Level
from svm_oracle.grading.measure.consequence import TIE, Coefficients, of_function, of_vote
from svm_oracle.grading.measure.expected import differences
from svm_oracle.grading.measure.outputs import statements
from svm_oracle.grading.measure.refutation import Refuted, refuting
from svm_oracle.grading.measure.voting import Votes
from svm_oracle.grading.multiclass import as_subproblem
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.plot import illustrated
from svm_oracle.grading.posing import as_stated
from svm_oracle.grading.question import Question, digits_for
from svm_oracle.grading.results import Consequence, RowsKind, Verdict, severity
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.answer import Malformed, Model
from svm_oracle.problem.arrays import as_matrix
from svm_oracle.problem.clock import watching
from svm_oracle.problem.declaration import FeatureScaling, Form
from svm_oracle.problem.errors import InputError, Undecided
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem, multiclass_of
from svm_oracle.problem.problem import Problem


def check(
    problem: Problem | Reference,
    model: Any = None,
    *,
    w: Any = None,
    b: Any = None,
    alpha: Any = None,
    decision_function: Callable[[Any], Any] | None = None,
    predict: Callable[[Any], Any] | None = None,
    converged: bool | None = None,
    X_test: Any = None,
    level: Level = "standard",
    seed: int = 0,
    form: Form | None = None,
    feature_scaling: FeatureScaling = "none",
    diagnose: bool = True,
    time_limit: float | None = None,
) -> Verdict:
    """Grade one answer to a problem, which may be solved already.

    Give its outputs by keyword, or give as `model` whatever a candidate may return, such as a fitted
    estimator. `predict` answers in the problem's own labels. form="max-r" is for an answer with ‖w‖ = 1.
    A failure counts the predictions that it changes, on `X_test` too.
    diagnose=False measures the answer, and does not look for the cause of a failure.
    Raises Undecided if there is no verdict within `time_limit` seconds.
    """
    RunOptions(level=level, seed=seed)
    if not isinstance(problem, Problem | Reference):
        raise InputError(f"check takes a Problem first, not {type(problem).__name__}. Use Problem(X, y, C).")
    if (model is None) == all(each is None for each in (w, b, alpha, decision_function, predict, converged)):
        raise InputError("Give either a model, or outputs such as w and b, alpha or decision_function.")
    outputs = Model(
        w=w, b=b, alpha=alpha, decision_function=decision_function, predict=predict, converged=converged
    )
    stated = problem if isinstance(problem, Problem) else problem.problem
    require_fitted(model, stated.X)
    given = outputs if model is None else model
    _require_a_model(given, stated)
    with without_feature_names(), watching(time_limit, None):
        if stated.multiclass and not stated.is_joint:
            if feature_scaling != "none" or form:
                raise InputError(
                    "A multiclass model is graded on its features as they are, and with no form."
                )
            return _of_scheme(multiclass_of(stated), given, X_test, level, seed, diagnose)
        try:
            trial, examiner = tried(problem, given, given, form, feature_scaling, level, seed, diagnose)
        except Refuted as refuted:
            return refuted.verdict
        verdict = explained(illustrated(trial, examiner), model) if diagnose else trial.verdict
        return with_test_rows(verdict, X_test, partial(consequence_at, trial, examiner))


def _of_scheme(
    problem: MulticlassProblem, given: Any, X_test: Any, level: Level, seed: int, diagnose: bool
) -> Verdict:
    """The worst verdict on any of its binary problems. Its consequences are those of the vote."""
    queries = as_fitted(given, problem.queries())
    optima: dict[Subproblem, Coefficients | None] = {}

    def trial_of(subproblem: Subproblem) -> Trial:
        function = model.function(subproblem)
        trial, _ = tried(subproblem.problem(), function, given, None, "none", level, seed, diagnose)
        optima[subproblem] = optimum_of(trial)
        return as_subproblem(trial, subproblem, answer)

    def consequence(rows: Any, on: RowsKind) -> Consequence | None:
        points, optimal = as_matrix(rows, copy=False), {}
        for each, optimum in optima.items():
            if optimum is None:
                return None
            binary = each.problem()
            own = points if binary.kernel_type.has_features else points[:, each.rows]
            optimal[each.column] = optimum.scores(binary, own)
        found = replace(model, queries=as_fitted(given, points)).answer({})
        assert found.scores is not None
        if found.predicted is not None:
            return of_vote(optimal, found.predicted[:, None] == np.arange(len(problem.classes)), on)
        return of_vote(optimal, Votes(found.columns, found.scores, len(problem.classes), TIE).allowed, on)

    try:
        model = (
            MulticlassModel(problem, queries, given)
            if isinstance(given, Model)
            else MulticlassModel.of(given, problem, queries)
        )
        answer = model.answer({})
        worst = max(map(trial_of, problem.subproblems()), key=lambda each: severity(each.verdict))
    except Malformed as error:
        return Verdict(status="fail", level=level, message=str(error))
    except Refuted as refuted:
        return refuted.verdict
    verdict = explained(worst, given) if diagnose else worst.verdict
    voted = consequence(problem.X, "training") if verdict.status == "fail" else None
    return with_test_rows(replace(verdict, consequences=(voted,) if voted else ()), X_test, consequence)


def _require_a_model(given: Any, problem: Problem) -> None:
    """Wrong numbers fail. Something that has no outputs at all is the caller's slip."""
    if isinstance(given, Model | Mapping):
        model = model_of(given, problem)
        outputs = model.w, None if problem.variant else model.alpha, model.decision_function, model.predict
        is_model = model.converged is False or any(each is not None for each in outputs)
    else:
        is_pair = isinstance(given, tuple | list) and len(given) == 2
        is_model = is_pair or is_estimator(given)
    if not is_model:
        raise InputError(
            "What was given does not state f. Give a fitted estimator, or w and b, alpha, "
            "decision_function or predict. A model file is graded with `svm-oracle check`."
        )


@contextmanager
def without_feature_names() -> Iterator[None]:
    """Probes have none, which scikit-learn would warn of."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        yield


def tried(
    stated: Problem | Reference,
    given: Any,
    estimator: Any,
    form: Form | None,
    scaling: FeatureScaling,
    level: Level,
    seed: int,
    diagnose: bool,
) -> tuple[Trial, Examiner]:
    """With the way to ask the model again. `estimator` is what `given` was read from."""
    problem, tolerance = stated if isinstance(stated, Problem) else stated.problem, TOLERANCES[level]
    start, has_functions = None, True
    with suppress(Malformed):  # asking it will show that
        given = model_of(given, problem)
        if is_slow_to_ask(estimator, problem.n):
            given = by_coefficients(given, estimator, problem, tolerance)
        start, has_functions = given.as_start(problem), bool(given.decision_function or given.predict)

    def answer(request: Request) -> Outcome:
        try:
            queries = as_fitted(estimator, request.queries)
            found = model_of(given, problem).answer(problem, queries, problem.predicted_labels)
            return Outcome(ending="answered", answer=found)
        except Malformed as error:
            return Outcome(ending="malformed", message=str(error), nan_in=error.nan_in)

    prove = partial(prove_digits, digits=digits_for(tolerance), start=start)
    with refuting(
        problem,
        given if start is not None and given.alpha is not None and scaling == "none" else None,
        level,
        diagnose,
    ):
        posed = as_stated(stated, form=form, scaling=scaling, prove=prove)
    needs_probes = has_functions or problem.kernel_type.has_features
    question = (Question.of if needs_probes else Question.at_the_rows)(posed, seed, tolerance)
    examiner = Examiner(answer, level, shuffles=has_functions)
    return examiner.ask(question), examiner


def explained(trial: Trial, estimator: Any) -> Verdict:
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    efforts = efforts_in(settings, is_regression=trial.posed.problem.is_regression)
    try:  # with no experiments to run, a subproblem is like any other problem
        (diagnosed,), _ = diagnose([replace(trial, subproblem="")], efforts=efforts)
    except Undecided:  # the time ran out, which takes nothing from the verdict
        return trial.amended(notes=(*trial.verdict.notes, "The time limit ended the diagnosis.")).verdict
    return diagnosed.verdict


def optimum_of(trial: Trial) -> Coefficients | None:
    """With the optimal b that is nearest to the answer."""
    optimum, error = trial.optimum, trial.error
    return Coefficients(optimum.dual_coef, optimum.w, optimum.b + error.shift) if error else None


def with_test_rows(
    verdict: Verdict, X_test: Any, consequence: Callable[[Any, RowsKind], Consequence | None]
) -> Verdict:
    """Whatever goes wrong with those rows takes nothing from the verdict."""
    if X_test is None or verdict.status != "fail":
        return verdict
    try:
        found = consequence(X_test, "test")
    except Exception as error:
        return replace(verdict, notes=(*verdict.notes, f"The test rows could not be predicted: {error}"))
    return replace(verdict, consequences=(*verdict.consequences, found)) if found else verdict


def consequence_at(trial: Trial, examiner: Examiner, rows: Any, on: RowsKind) -> Consequence | None:
    """None where the answer does not say what it predicts."""
    if trial.error is None:
        return None
    posed, points = trial.posed, as_matrix(rows, copy=False)
    reference = trial.optimum
    score = reference.reported_scores if isinstance(reference, PiecewiseReference) else reference.scores
    optimal, doubt = differences(
        posed.problem, score(posed.scaling.apply(points), trial.verdict.tolerance / 100)
    )
    outcome = examiner.fit(replace(trial.request, queries=points))
    if (answer := outcome.answer) is None:
        raise Malformed(outcome.message)
    stated = (each.scores for each in statements(posed, answer, points) if each.has_intercept)
    if (found := next(stated, answer.labels)) is None:
        return None
    return of_function(posed.problem, found, optimal + trial.error.shift, doubt, on)
