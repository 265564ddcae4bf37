"""Writing a case: with its proved answer and certificate, and its data in other programs' formats."""

from pathlib import Path
from typing import Any

import numpy as np

from svm_oracle.corpus.case import Case, DataFormat
from svm_oracle.corpus.document import to_document, to_text
from svm_oracle.engine.reference import Reference
from svm_oracle.formats.output import write_json, write_text
from svm_oracle.problem.arrays import dense
from svm_oracle.problem.problem import Problem

CERTIFICATES = "certificates"


def save_case(case: Case, ref: Reference, folder: Path) -> Path:
    """Write ID.json and certificates/ID.json. Returns the first."""
    text = to_text(to_document(case, answer_document(ref))) + "\n"
    (folder / CERTIFICATES).mkdir(parents=True, exist_ok=True)
    write_json(folder / CERTIFICATES / f"{case.id}.json", ref.certificate(), indent=None)
    write_text(path := folder / f"{case.id}.json", text)
    return path


def answer_document(ref: Reference) -> dict[str, Any]:
    """The optimum in floats. The certificate has it exactly."""
    found: dict[str, Any] = {"status": ref.status, "proof": ref.proof}
    if ref.status == "infeasible":
        return found
    if ref.problem.is_joint:
        numbers = {"objective": ref.objective, "w": ref.w, "b": ref.b, "scores": ref.scores().value}
        return found | {name: np.asarray(each).tolist() for name, each in numbers.items()}
    return found | {
        "objective": ref.objective,
        **({} if ref.w is None else {"w": ref.w.tolist()}),
        "b": ref.b,
        "b_interval": list(ref.b_interval),
        **{name: value for name in ("rho", "epsilon") if (value := getattr(ref, name)) is not None},
        "alpha": (ref.dual_coef * ref.problem.directions + 0.0).tolist(),
        "scores": ref.scores().value.tolist(),
    }


def save_data(case: Case, folder: Path, format: DataFormat) -> None:
    """Write ID.svmlight or ID.csv, and any weights as ID.weights. Every number reads back exactly."""
    problem = case.problem
    files: dict[str, list[Any]] = {format: _csv(problem) if format == "csv" else _svmlight(problem)}
    if problem.is_weighted:
        files["weights"] = problem.weights.tolist()
    for suffix, lines in files.items():
        write_text(folder / f"{case.id}.{suffix}", "".join(f"{line}\n" for line in lines))


def _csv(problem: Problem) -> list[str]:
    columns = {f"x{j}": column for j, column in enumerate(dense(problem.X).T.tolist(), 1)}
    if problem.y is not None:
        columns["target" if problem.is_regression else "label"] = problem.written_targets
    return [",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))]


def _svmlight(problem: Problem) -> list[str]:
    lines = []
    for serial, (row, y) in enumerate(zip(dense(problem.X).tolist(), problem.targets, strict=True), 1):
        if not problem.kernel_type.has_features:  # LIBSVM wants the row's number, and then every value
            pairs = list(enumerate([serial, *row]))
        else:  # the last column is written even if it is 0, since nothing else records the width
            pairs = [(index, value) for index, value in enumerate(row, 1) if value or index == problem.d]
        lines.append(" ".join([f"{y:+.17g}", *(f"{index}:{value}" for index, value in pairs)]))
    return lines
