"""The pytest plugin's tests. The selected cases are graded together, so that they share a diagnosis."""

import hashlib
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import fields, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pytest

from svm_oracle.api import grade
from svm_oracle.candidates.python.candidate import as_candidate, informed
from svm_oracle.corpus.load import as_folders, select_cases
from svm_oracle.formats.output import write_json
from svm_oracle.grading.options import RunOptions
from svm_oracle.grading.results import CaseResult, Results
from svm_oracle.grading.stored import from_json, to_document
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError
from svm_oracle.report.terminal.results import results_text, verdict_text
from svm_oracle.report.wording.text import one_line

WHOLE_RUN = "whole run"  # no case id has a space


class CaseTests:
    def __init__(self, candidate: Any, suite: str, options: dict[str, Any]) -> None:
        if options.get("update_baseline"):
            raise InputError("A test that writes its baseline cannot fail. Update it with svm_oracle.grade.")
        named, self._folders = options.pop("cases", None), as_folders(options.pop("folders", ()))
        self._candidate, self._suite, self._options, self._is_suite = candidate, suite, options, named is None
        declaration = _declaration(candidate, options) if named is None else None
        self._cases = {case.id: case for case in select_cases(suite, named, self._folders, declaration)}
        self._graded: Results | InputError | None = None

    def parameters(self, xfail: Mapping[str, str]) -> list[Any]:
        marks: dict[str, list[pytest.MarkDecorator]] = {id: [] for id in self._cases}
        for pattern, reason in xfail.items():
            if not (ids := [id for id in marks if fnmatchcase(id, pattern)]):
                raise InputError(f"xfail names {pattern!r}, which matches none of these cases. Remove it.")
            for id in ids:  # `raises`, so that a candidate that cannot be loaded is never expected
                marks[id].append(pytest.mark.xfail(reason=reason, raises=pytest.fail.Exception))
        whole = pytest.param(WHOLE_RUN, id="whole-run")
        return [*(pytest.param(id, id=id, marks=own) for id, own in marks.items()), whole]

    def run(self, id: str, request: pytest.FixtureRequest) -> None:
        __tracebackhide__ = True
        if self._graded is None:
            try:
                self._graded = self._once(request)
            except InputError as error:
                self._graded = error
        if isinstance(self._graded, InputError):
            raise InputError(str(self._graded))
        if id == WHOLE_RUN:
            _judge_run(self._graded)
        else:
            _judge_case(next(case for case in self._graded.cases if case.id == id), self._graded)

    def _once(self, request: pytest.FixtureRequest) -> Results:
        """Under pytest-xdist the first worker to get here grades, and the others read its results."""
        if not hasattr(request.config, "workerinput"):
            return self._grade(request)
        from filelock import FileLock

        shared: Path = request.getfixturevalue("tmp_path_factory").getbasetemp().parent
        name = hashlib.sha256(request.node.nodeid.partition("[")[0].encode()).hexdigest()[:16]
        file = shared / f"svm-oracle-{request.config.workerinput['testrunuid']}-{name}.json"
        with FileLock(file.with_suffix(".lock")):
            if not file.exists():
                write_json(file, to_document(self._grade(request)), indent=None)
        return from_json(file.read_bytes(), Results)

    def _grade(self, request: pytest.FixtureRequest) -> Results:
        ids = {
            item.callspec.params["case"]
            for item in request.session.items
            if isinstance(item, pytest.Function) and _unbound(item.function) is _unbound(request.function)
        }
        is_whole = WHOLE_RUN in ids
        cases = [case for id, case in self._cases.items() if is_whole or id in ids]
        named = None if is_whole and self._is_suite else cases
        return grade(self._candidate, self._suite, cases=named, folders=self._folders, **self._options)


def _unbound(test: Any) -> Any:
    """In a test class, each test is a method of an instance of its own."""
    return getattr(test, "__func__", test)


def _declaration(candidate: Any, options: dict[str, Any]) -> Declaration:
    """It says which cases there are. A candidate that cannot be loaded is reported when its tests run."""
    declared = {each.name: options[each.name] for each in fields(Declaration) if each.name in options}
    if own := options.get("declaration"):
        return replace(own, **declared)  # type: ignore[no-any-return]
    solver = as_candidate(candidate, isolate=isinstance(candidate, str))
    solver = informed(solver, options.get("settings") or {}, declared)
    with (
        suppress(InputError),
        closing(solver.start(options.get("time_limit", RunOptions.time_limit))) as session,
    ):
        return replace(session.profile().declaration, **declared)
    return Declaration(**declared)


def _judge_run(results: Results) -> None:
    """What no single case shows: that nothing was graded, or that a case of the baseline is gone."""
    ids = {case.id for case in results.cases}
    regressions = results.baseline.regressions if results.baseline else ()
    if results.graded_nothing or any(change.id not in ids for change in regressions):
        pytest.fail(results_text(results), pytrace=False)


def _judge_case(case: CaseResult, results: Results) -> None:
    if baseline := results.baseline:
        for change in baseline.regressions:
            if change.id == case.id:
                line = f"{change.kind} against {baseline.file}: was {change.before}; now {change.after}"
                pytest.fail(f"{one_line(line)}\n{_explained(case, results)}", pytrace=False)
    if case.status == "unsupported":
        pytest.skip(one_line(case.message or case.status))
    if case.passed:
        return
    if baseline:
        causes = ", ".join(each.code for each in case.diagnoses) or case.status
        pytest.xfail(one_line(f"no regression against {baseline.file}: {causes}"))
    pytest.fail(_explained(case, results), pytrace=False)


def _explained(case: CaseResult, results: Results) -> str:
    """With the causes as the whole run shows them. A case that fits none is given all that were found."""
    codes = {each.code for each in case.diagnoses}
    pooled = tuple(each for each in results.diagnoses if each.code in codes)
    return verdict_text(replace(case, diagnoses=pooled or (results.diagnoses if case.error else ())))
