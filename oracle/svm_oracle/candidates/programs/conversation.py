"""From a request to a line of the protocol, and from a program's lines to an outcome."""

import json
import math
import re
from collections.abc import Callable
from itertools import count
from typing import IO, Any, TypeVar

import msgspec
import numpy as np

from svm_oracle.candidates.interface import Outcome, Request, class_weights, require_unweighted
from svm_oracle.candidates.process.supervised import Broken
from svm_oracle.candidates.programs.messages import VERSION, Fit, Greeting, Reply
from svm_oracle.candidates.python.local import MOST_WARNINGS, brief
from svm_oracle.candidates.python.multiclass import MulticlassModel
from svm_oracle.problem.answer import Answer, Malformed, Model, checked_answer
from svm_oracle.problem.arrays import Floats, Matrix, dense, keys_of
from svm_oracle.problem.multiclass import MulticlassProblem, Subproblem

ROOM_FOR_TEXT = 1 << 20
ROOM_FOR_A_NUMBER = 100
# Adapters pass on whatever was thrown. This is how Python, JavaScript, Julia, Java, C# and R name a slip.
SLIP = re.compile(
    r"\b(Name|UnboundLocal|Attribute|Type|Index|Key|Reference|UndefVar|Method|Bounds)Error\b"
    r"|(NullPointer|NullReference|IndexOutOfBounds|IndexOutOfRange|ClassCast)Exception"
    r"|object '.+' not found|could not find function|subscript out of bounds"
)

Message = TypeVar("Message", Greeting, Reply)


def echo_for(serial: int) -> float:
    """A number that differs from request to request, and that only 17 digits bring back."""
    nearby = (10 + serial % 1000 / 1000 + step * 2.0**-49 for step in count())
    return next(number for number in nearby if float(f"{number:.16g}") != number)


def request_line(request: Request, greeting: Greeting, echo: float) -> bytes:
    """Raises NotImplementedError for what the greeting does not offer."""
    problem, data = request.binary, request.problem
    takes_multiclass = greeting.declaration.multiclass != "none"
    request.require_plain(greeting.tasks, greeting.kernels, takes_multiclass=takes_multiclass)
    stated: dict[str, Any] = {**problem.parameters, "kernel": problem.kernel, **problem.kernel_parameters}
    if stated.pop("C", math.inf) < math.inf:
        stated["C"] = request.parameter
    if request.is_multiclass:
        stated["y"] = data.targets.astype(int).tolist()
        stated["classes"] = sorted(set(stated["y"]))
    elif problem.y is not None:
        stated["y"] = problem.written_targets
    if greeting.weights == "sample":
        stated["sample_weight"] = data.weights.tolist()
    elif greeting.weights == "class" and problem.is_classification:
        stated["class_weight"] = class_weights(data.targets, data.weights)
    else:
        require_unweighted(data.weights)
    X, queries = dense(data.X).tolist(), _queries(request).tolist()
    fit = Fit(echo=echo, task=problem.task, seed=request.seed, X=X, queries=queries, **stated)
    return msgspec.json.encode(fit) + b"\n"


def _queries(request: Request) -> Floats:
    """One reply serves every subproblem, so it is asked about the points of them all."""
    problem, parts = request.problem, [request.queries]
    if not isinstance(problem, MulticlassProblem):
        return dense(request.queries)
    for column, own in request.column_queries.items():
        has_features = request.binary.kernel_type.has_features
        parts.append(own if has_features else Subproblem(problem, column).widened(own))
    points = np.unique(np.vstack([dense(part) for part in parts]), axis=0)
    return np.random.default_rng(request.seed).permutation(points)


def room_for_reply(request: Request) -> int:
    queries = sum(each.shape[0] for each in (request.queries, *request.column_queries.values()))
    columns = len(request.problem.classes) ** 2 if request.is_multiclass else 1  # no scheme has more
    numbers = columns * (sum(request.problem.X.shape) + 2 * queries)
    return int(ROOM_FOR_TEXT + ROOM_FOR_A_NUMBER * numbers)


def read_line(stream: IO[bytes], room: int = ROOM_FOR_TEXT) -> bytes:
    """The next line that is not blank."""
    while room > 0:
        line = stream.readline(room)
        room -= len(line)
        if room and not line.endswith(b"\n"):
            raise EOFError
        if room and line.strip():
            return line
    raise Broken("Its output goes on without end. Write one line of JSON, and end it with a newline.")


def parsed(line: bytes, kind: type[Message]) -> Message:
    name = kind.__name__.lower()
    try:
        document = json.loads(line)  # unlike msgspec, it reads the bare NaN that Python and Java write
    except (ValueError, RecursionError):
        raise Broken(
            f"In place of a {name} it wrote {line.strip()[:60].decode(errors='replace')!r}, which is not "
            "JSON. Write each message on one line, and print anything else to standard error."
        ) from None
    if kind is Greeting and isinstance(document, dict) and document.get("protocol", VERSION) != VERSION:
        raise Broken(f"It speaks protocol {document['protocol']!r:.20}, and svm-oracle speaks {VERSION}.")
    try:
        return msgspec.convert(document, kind)
    except (ValueError, OverflowError) as error:
        keys = ", ".join(kind.__struct_fields__)
        raise Broken(f"Its {name} breaks the protocol: {brief(str(error))}. The keys are {keys}.") from None


def outcome_of(reply: Reply, request: Request, echo: float) -> Outcome:
    if reply.echo != echo:
        raise Broken(
            "It did not return echo exactly. Answer each request once, read numbers as 64-bit floats, and "
            "write them with 17 significant digits, by sprintf's %.17g if your JSON library will not: "
            "rounded numbers would be blamed on the solver."
        )
    warnings = (*dict.fromkeys(map(brief, reply.warnings)),)[:MOST_WARNINGS]
    if reply.unsupported is not None:
        return Outcome(ending="unsupported", message=brief(reply.unsupported))
    if reply.error is not None:
        said = brief(reply.error)
        return Outcome(ending="crashed" if SLIP.search(said) else "raised", message=said, warnings=warnings)
    given = {name: getattr(reply, name) for name in ("scores", "labels", "w", "alpha")}
    outputs = {name: _floats(values) for name, values in given.items() if values is not None}
    if reply.b is not msgspec.UNSET:
        outputs["b"] = _floats(reply.b)
    is_finite = all(np.isfinite(values).all() for values in outputs.values())
    try:
        answer = _answer(outputs, reply.converged, request)
    except Malformed as error:
        message = str(error)
        for in_python, key in (("decision_function", "scores"), ("predict", "labels")):
            message = message.replace(f"The result of {in_python}", key).replace(in_python, key)
        if is_finite:  # a solver can diverge, but the keys and the lengths are the adapter's doing
            raise Broken(message.replace("row of X", "query")) from None
        return Outcome(ending="malformed", message=message, warnings=warnings, nan_in=error.nan_in)
    return Outcome(ending="answered", answer=answer, warnings=warnings)


def _answer(outputs: dict[str, Floats], converged: bool | None, request: Request) -> Answer:
    problem = request.problem
    if not isinstance(problem, MulticlassProblem):
        if "labels" in outputs and not (problem.is_regression or problem.is_joint):
            outputs["labels"][np.abs(outputs["labels"]) != 1] = 0
        return checked_answer(problem, request.queries.shape[0], converged=converged, **outputs)
    if "alpha" in outputs:
        raise Malformed("With more than two classes there is no alpha. Give scores, or w and b.")
    places = {key: place for place, key in enumerate(keys_of(_queries(request)))}

    def at_the_queries(name: str) -> Callable[[Matrix], Floats] | None:
        if (values := outputs.get(name)) is None:
            return None
        if len(values) != len(places):
            raise Malformed(f"{name} has {len(values)} entries, but must have one a query: {len(places)}.")
        return lambda X: values[[places[key] for key in keys_of(dense(X))]]

    model = Model(
        w=outputs.get("w") if request.binary.kernel_type.has_w else None,
        b=outputs.get("b"),
        decision_function=at_the_queries("scores"),
        predict=at_the_queries("labels"),
        converged=converged,
    )
    return MulticlassModel(problem, request.queries, model).answer(request.column_queries)


def _floats(values: Any) -> Floats:
    def number(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(number, value))
        return math.nan if value in (None, "NA") else float(value)

    try:
        return np.array(number(values), ndmin=1)
    except ValueError:
        raise Broken("The rows of a matrix in its reply differ in length. Make them equally long.") from None
