"""An explanation in words: what the solver does, the evidence, and the fix or the declaration."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

from svm_oracle.diagnosis import catalogue, thresholds
from svm_oracle.diagnosis.alterations.alteration import Explanation, Term
from svm_oracle.diagnosis.facts import Cause, cause, typical
from svm_oracle.diagnosis.observation import Matches
from svm_oracle.formats.spelling import option_for
from svm_oracle.grading.results import Diagnosis
from svm_oracle.grading.trial import Trial
from svm_oracle.problem.declaration import Declaration


def causes(explanation: Explanation, fitting: Matches, failed: int, *, can_declare: bool) -> Iterator[Cause]:
    trials = tuple(seen.trial for seen in fitting)
    noise = median(each.g_error for each in fitting.values())
    before = typical(seen.error for seen in fitting)
    where = f"On {len(fitting)} of {failed} failed cases the typical error" if failed > 1 else "The error"
    after = f"{noise:.2g} against the altered one, b aside"
    evidence = f"{where} is {before} against the stated problem, and {after}."
    return worded(explanation, trials, evidence, noise, can_declare=can_declare)


def worded(
    explanation: Explanation, trials: tuple[Trial, ...], evidence: str, noise: float, *, can_declare: bool
) -> Iterator[Cause]:
    """`noise` is what the explanation leaves of the error."""
    # A solver that stops short biases a constant by more than it moves f.
    doubt = min(5 * noise, thresholds.MOST_ROUNDING)
    explanation = tuple(term for each in explanation if not _is_idle(term := _rounded(each, doubt), trials))
    stated = trials[0].posed.declaration
    is_guess = noise > (
        thresholds.USUAL_NOISE if len(trials) >= thresholds.MANY_CASES else thresholds.CLOSE_FIT
    )
    solved = replace(stated, **{k: v for term in explanation for k, v in _declared(term, stated).items()})
    for term in explanation:
        own = _declared(term, stated)
        remedy = term.law.remedy or term.alteration.remedy or term.fault.remedy
        if own and can_declare:
            remedy += f" Or declare it, to be graded on that problem: {_options(own)}"
        is_written_out = replace(stated, **own).objective() != stated.objective()
        diagnosis = Diagnosis(
            code=term.fault.code,
            message=f"{'Perhaps your' if is_guess else 'Your'} solver {_words(term)}.",
            evidence=(evidence, *[f"It solves a different problem: {solved.objective()}."] * is_written_out),
            constant=term.constant if term.alteration.laws else None,
            remedy=remedy,
            is_guess=is_guess,
        )
        yield Cause(diagnosis, trials, is_altered=True)


def tie(rivals: Sequence[Explanation], trials: Sequence[Trial]) -> Cause:
    evidence = (f"Perhaps it {' and '.join(map(_words, rival))}." for rival in rivals)
    message = "Several altered problems fit equally well, so none is named."
    remedy = "Grade the solver on a whole suite, whose cases tell them apart."
    return replace(cause(catalogue.UNKNOWN, message, tuple(evidence), trials, remedy), closes=False)


def _rounded(term: Term, doubt: float) -> Term:
    """A user who declares 1.016 for a noisy solver's 1 is graded on the wrong problem."""
    usual = [each for each in (1.0, 0.5, 2.0) if abs(term.constant / each - 1) <= doubt]
    return replace(term, constant=usual[0]) if usual else term


def _is_idle(term: Term, trials: Sequence[Trial]) -> bool:
    """A factor of 1 only took up some noise. With B = 1, b is penalized all the same."""
    is_a_factor = term.alteration.slot in {"C", "scale", "gamma"} and bool(term.alteration.laws)
    return is_a_factor and all(term.factor(trial.posed) == 1 for trial in trials)


def _words(term: Term) -> str:
    k = f"{term.constant:.3g}"
    times = "" if abs(term.constant - 1) < 0.005 else f"{k}·"
    return term.alteration.words.replace("{law}", term.law.words.format(k=k, times=times))


def _declared(term: Term, stated: Declaration) -> dict[str, Any]:
    declares = term.law.declares or term.alteration.declares
    fields = declares(stated, term.constant) if declares else {}
    rounded = {name: float(f"{v:.4g}") if isinstance(v, float) else v for name, v in fields.items()}
    return {name: value for name, value in rounded.items() if value != getattr(stated, name)}


def _options(declared: Mapping[str, Any]) -> str:
    shown = {name: f"{value:g}" if isinstance(value, float) else value for name, value in declared.items()}
    return " ".join(f"{option_for(name)} {value}" for name, value in shown.items())
