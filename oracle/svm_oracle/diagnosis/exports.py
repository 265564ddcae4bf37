"""What an exporter got wrong: each usual slip is made in the source, to see which gives the export."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from svm_oracle.candidates.shipped import Shipped
from svm_oracle.diagnosis import catalogue
from svm_oracle.diagnosis.catalogue import Fault
from svm_oracle.formats.models.outputs import Outputs
from svm_oracle.formats.models.plain import outputs_of
from svm_oracle.formats.models.saved import SavedFunction, SavedModel
from svm_oracle.grading.results import Diagnosis
from svm_oracle.grading.same.difference import Difference, differences
from svm_oracle.problem.arrays import Floats, as_matrix, dense

CLOSER = 30  # a slip accounts for a difference if it leaves so many times less of it
Rewrite = Callable[[Any], Any]


@dataclass(frozen=True, eq=False)
class Slip:
    fault: Fault
    words: str  # follow "The export"
    outputs: Callable[[], Outputs]


def causes(source: Shipped, points: Any, required: Outputs, found: Outputs) -> tuple[Diagnosis, ...]:
    """`required` and `found` are what the source and the export give at the points."""

    def left(slip: Slip, of: Outputs = found) -> float:
        with suppress(ValueError), np.errstate(all="ignore"):  # such as a scaler that changes the width
            return max((each.error for each in differences(slip.outputs(), of)), default=math.inf)
        return math.inf

    saved, worst = _confirmed(source, points, required), differences(required, found)[0]
    slips = [*(_in_numbers(source, saved, points, found) if saved else ()), *_in_outputs(required, worst)]
    fitting = (slip for slip in slips if left(slip) < worst.error / CLOSER)
    if slip := next(fitting, None):
        # Labels say little, so another slip may give the same ones.
        is_guess = not [*found.tables()] and any(other.fault != slip.fault for other in fitting)
        evidence = (
            f"The source, changed in that way, gives the export's {worst.output} to within {left(slip):.2g}."
        )
        return (_diagnosis(slip.fault, slip.words, evidence, is_guess),)
    for slip in slips:  # an exporter's own rounding cannot be repeated, but its size can
        is_single = worst.found.dtype.kind == "f" and np.array_equal(np.float32(worst.found), worst.found)
        if (
            slip.fault is catalogue.SINGLE_PRECISION
            and is_single
            and worst.error / CLOSER < left(slip, required) < math.inf
        ):
            evidence = (
                f"Rounding the rows and the source to float32 gives an error of {left(slip, required):.2g}."
            )
            return (_diagnosis(slip.fault, slip.words, evidence, is_guess=True),)
    return ()


def _diagnosis(fault: Fault, words: str, evidence: str, is_guess: bool) -> Diagnosis:
    message = f"{'Perhaps the' if is_guess else 'The'} export {words}."
    remedy = fault.users_remedy if fault is catalogue.SINGLE_PRECISION else ""
    return Diagnosis(code=fault.code, message=message, evidence=(evidence,), remedy=remedy, is_guess=is_guess)


def _confirmed(source: Shipped, points: Any, required: Outputs) -> SavedModel | None:
    """The source's numbers, if they do give its outputs. A gamma that is only a word is fitted to them."""
    saved, features = source.saved, source.features(points) if source.features else points
    if saved and isinstance(saved.keywords.get("gamma"), str):
        spread = dense(as_matrix(features)).var() * features.shape[1]
        saved = _with_gamma(saved, _best_gamma(saved, features, required, 1 / spread))
    return saved if saved and differences(outputs_of(saved, features), required)[0].error < 1e-4 else None


def _with_gamma(saved: SavedModel, gamma: float) -> SavedModel:
    return replace(saved, keywords={**saved.keywords, "gamma": gamma})


def _best_gamma(saved: SavedModel, features: Any, wanted: Outputs, near: float) -> float:
    from scipy.optimize import minimize_scalar

    def error(power: float) -> float:
        found = differences(outputs_of(_with_gamma(saved, near * 2**power), features), wanted)
        return sum(float(each.errors.mean()) for each in found)  # the largest would jump with each label

    start = min(range(-12, 13), key=error)
    return float(near * 2 ** minimize_scalar(error, bounds=(start - 1, start + 1), options={"xatol": 1e-7}).x)


def _in_numbers(source: Shipped, saved: SavedModel, points: Any, found: Outputs) -> Iterator[Slip]:
    transform = source.features or (lambda X: X)
    features = transform(points)

    def changed(
        weights: Rewrite = np.asarray, b: Rewrite = float, vectors: Rewrite = np.asarray
    ) -> SavedModel:
        def of(function: SavedFunction) -> SavedFunction:
            if function.vectors is None:
                return replace(function, w=weights(function.w), b=b(function.b or 0))
            own = function.vectors.copy()
            own.data = vectors(own.data)
            return replace(
                function, coefficients=weights(function.coefficients), b=b(function.b), vectors=own
            )

        return replace(saved, functions=tuple(map(of, saved.functions)))

    def slip(fault: Fault, words: str, model: SavedModel, rows: Callable[[], Any] = lambda: features) -> Slip:
        return Slip(fault, words, lambda: outputs_of(model, rows()))

    yield slip(catalogue.INTERCEPT_SIGN, "has the wrong sign on b", changed(b=np.negative))
    yield slip(catalogue.WRONG_INTERCEPT, "leaves out b", changed(b=lambda b: 0.0))
    if source.features:
        yield slip(
            catalogue.FEATURES_RESCALED,
            "lacks the steps before the SVM, such as its scaler",
            saved,
            lambda: points,
        )
        yield slip(
            catalogue.FEATURES_RESCALED,
            "takes the steps before the SVM twice",
            saved,
            lambda: transform(features),
        )
    for words, change in MISPAIRINGS.items():
        yield slip(catalogue.WRONG_COEFFICIENTS, f"has its coefficients {words}", changed(change))
    single = changed(_single, _single, _single)
    yield slip(catalogue.SINGLE_PRECISION, "rounds to float32", single, lambda: transform(_single(points)))
    for words, change in ROUNDINGS.items():
        yield slip(catalogue.QUANTIZED, f"rounds its coefficients {words}", changed(change))
        yield slip(catalogue.QUANTIZED, f"rounds its support vectors {words}", changed(vectors=change))
        yield slip(catalogue.QUANTIZED, f"rounds all its numbers {words}", changed(change, change, change))
    if (own := saved.keywords.get("gamma")) is not None:
        gamma = _best_gamma(saved, features, found, own)
        yield slip(
            catalogue.GAMMA_CONVENTION,
            f"uses gamma = {gamma:.3g} in place of {own:.3g}",
            _with_gamma(saved, gamma),
        )


def _in_outputs(required: Outputs, worst: Difference) -> Iterator[Slip]:
    """These need none of the source's numbers."""
    found, own = worst.found, worst.required
    if worst.output == "labels":
        renamed = {
            label: max(set(named := found[own == label].tolist()), key=named.count)
            for label in set(own.tolist())
        }
        if len(set(renamed.values())) == len(renamed):
            pairs = ", ".join(f"{new!r} for {old!r}" for old, new in sorted(renamed.items()) if old != new)
            labels = np.array([renamed[label] for label in own.tolist()])
            yield Slip(catalogue.CLASS_ORDER, f"answers {pairs}", lambda: replace(required, labels=labels))
        return

    def of(table: Floats) -> Callable[[], Outputs]:
        return partial(Outputs.returned, table)

    yield Slip(catalogue.FLIPPED, "negates the scores", of(-own))
    if own.shape[1] > 1:
        nearest = [int(np.abs(abs(own) - abs(column[:, None])).max(axis=0).argmin()) for column in found.T]
        signs = np.sign((own[:, nearest] * found).sum(axis=0))
        words = ", ".join(
            f"{'−' * int(sign < 0)}{column}" for sign, column in zip(signs, nearest, strict=True)
        )
        yield Slip(
            catalogue.CLASS_ORDER,
            f"has the source's columns in the order {words}",
            of(own[:, nearest] * signs),
        )
    shift, factor = np.median(found - own, axis=0), float((found * own).sum() / (own * own).sum())
    yield Slip(
        catalogue.WRONG_INTERCEPT, f"adds a constant to the scores, such as {shift[0]:.3g}", of(own + shift)
    )
    yield Slip(catalogue.SCORE_SCALE, f"multiplies the scores by {factor:.3g}", of(own * factor))
    if own.shape[1] > 1:
        factors = (found * own).sum(axis=1, keepdims=True) / (own * own).sum(axis=1, keepdims=True)
        yield Slip(catalogue.SCORE_SCALE, "normalizes the scores of each row", of(own * factors))


def _single(numbers: Any) -> Any:
    return (
        numbers.astype(np.float32).astype(float) if hasattr(numbers, "astype") else float(np.float32(numbers))
    )


def _in_steps(numbers: Any, bits: int) -> Any:
    step = np.abs(numbers).max() / (2 ** (bits - 1) - 1) or 1
    return np.round(numbers / step) * step


MISPAIRINGS: dict[str, Rewrite] = {
    "one place too late": partial(np.roll, shift=1),
    "one place too early": partial(np.roll, shift=-1),
    "in reverse order": np.flip,
    "without their signs": np.abs,
}
ROUNDINGS: dict[str, Rewrite] = {
    "to float16": lambda numbers: np.float64(np.float16(np.clip(numbers, -65504, 65504))),
    **{f"to {bits} bits": partial(_in_steps, bits=bits) for bits in (4, 8, 16)},
    **{f"to {digits} decimals": partial(np.round, decimals=digits) for digits in range(7)},
    **{
        f"to steps of 1/{2**bits}": lambda numbers, step=2.0**-bits: np.round(numbers / step) * step
        for bits in (4, 7, 8, 15)
    },
}
