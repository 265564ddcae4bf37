"""Reading the built-in corpus, and users' own folders of cases."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import TypeAlias, TypeVar, get_args

from svm_oracle.corpus.case import JOINT, Case, Selection, Suite
from svm_oracle.corpus.document import from_document, require_id
from svm_oracle.problem.declaration import Declaration
from svm_oracle.problem.errors import InputError, about
from svm_oracle.problem.tasks import DEFAULT_TASK, Scheme, TaskName

FAMILIES: tuple[str, ...] = (*get_args(TaskName), *get_args(Scheme), JOINT)

Folder = TypeVar("Folder", bound=Traversable)
Folders: TypeAlias = Iterable[str | os.PathLike[str]]


def load_cases(
    suite: str = "core", folders: Folders = (), declaration: Declaration | None = None
) -> tuple[Case, ...]:
    """The built-in cases of a suite in order of id, then those of that suite in each of the folders.

    With a declaration, only those of its task and of its multiclass scheme, or those of a joint loss.
    """
    if suite not in get_args(Selection):
        raise InputError(f"suite must be one of {', '.join(get_args(Selection))}, not {suite!r}.")
    suites = get_args(Suite) if suite == "all" else (suite,)
    families = FAMILIES if declaration is None else _families_for(declaration)
    built_in = map(read_case, _built_in_files(suites, families).values())
    return (
        *built_in,
        *(case for case in _own_cases(folders) if case.suite in suites and case.family in families),
    )


def find_case(id: str, folders: Folders = ()) -> Case:
    built_in = _built_in_files(get_args(Suite))
    if id in built_in:
        return read_case(built_in[id])
    own = {case.id: case for case in _own_cases(folders)}
    if id in own:
        return own[id]
    close = get_close_matches(id, [*built_in, *own], n=1)
    hint = f"Did you mean {close[0]}? " if close else ""
    raise InputError(f"There is no case {id!r}. {hint}`svm-oracle cases` lists them.")


def select_cases(
    suite: str,
    named: Iterable[str | Case] | None,
    folders: Folders = (),
    declaration: Declaration | None = None,
) -> list[Case]:
    """Those that are named, by id or as objects, and otherwise the suite."""
    if named is None:
        return list(load_cases(suite, folders, declaration))
    distinct = [named] if isinstance(named, str | Case) else dict.fromkeys(named)
    return [find_case(each, folders) if isinstance(each, str) else each for each in distinct]


def as_folders(given: Folders | os.PathLike[str]) -> list[str | os.PathLike[str]]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def built_in_ids() -> set[str]:
    return set(_built_in_files(get_args(Suite)))


def read_case(file: Traversable) -> Case:
    try:
        document = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not JSON ({error}). Repair it, or move it out of the folder.") from None
    with about(file):
        return from_document(document)


def read_folder(folder: Traversable) -> list[Case]:
    cases = []
    for name, file in _files_in(folder).items():
        cases.append(case := read_case(file))
        if case.id != name:
            raise InputError(f"{file} holds the case {case.id!r}. Name the file {case.id}.json.")
    return cases


def require_unused(id: str, folder: Path) -> None:
    if require_id(id) in built_in_ids():
        raise InputError(f"{id} is a built-in case. Choose another id.")
    if (file := folder / f"{id}.json").exists():
        raise InputError(f"{file} exists. Choose another id, or remove the file.")


def corpus_root() -> Traversable:
    # An editable install holds only a copy of cases/, made when it was installed.
    source_root = Path(__file__).parents[2]
    if source_root.name == "oracle" and (source_root.parent / "pyproject.toml").is_file():
        return source_root.parent / "cases"
    return resources.files("svm_oracle_cases")


def home_of(root: Folder, suite: str, family: str) -> Folder:
    """Each family but the first has a folder inside its suite's, so that a run reads only its own."""
    return root / suite if family == FAMILIES[0] else root / suite / family  # type: ignore[return-value]


def _families_for(declaration: Declaration) -> tuple[str, ...]:
    if declaration.is_joint:
        return (JOINT,)
    has_scheme = declaration.task == DEFAULT_TASK and declaration.scheme
    return (declaration.task, declaration.multiclass) if has_scheme else (declaration.task,)


def _built_in_files(suites: Iterable[str], families: Iterable[str] = FAMILIES) -> dict[str, Traversable]:
    root = corpus_root()
    folders = [home_of(root, suite, family) for suite in suites for family in families]
    return {name: file for folder in folders if folder.is_dir() for name, file in _files_in(folder).items()}


def _own_cases(folders: Folders) -> list[Case]:
    cases: list[Case] = []
    for folder in map(Path, folders):
        if not folder.is_dir() or not _files_in(folder):
            raise InputError(f"{folder} holds no case. Name a folder with one ID.json file for each case.")
        cases += read_folder(folder)
    counts = Counter([*_built_in_files(get_args(Suite)), *(case.id for case in cases)])
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"Two cases have the id {repeated[0]!r}. Give yours another id and file name.")
    return cases


def _files_in(folder: Traversable) -> dict[str, Traversable]:
    files = (file for file in folder.iterdir() if file.name.lower().endswith(".json"))
    by_name = {Path(file.name).stem: file for file in files if not file.name.startswith(".")}
    return dict(sorted(by_name.items()))
