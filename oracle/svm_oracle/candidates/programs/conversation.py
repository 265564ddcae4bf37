"""From a request to a line of the protocol, and from a program's lines to an outcome."""

import json
import math
import re
from itertools import count
from typing import IO, Any, TypeVar

import msgspec
import numpy as np

from svm_oracle.candidates.interface import Outcome, Request, class_weights, require_unweighted
from svm_oracle.candidates.process.supervised import Broken
from svm_oracle.candidates.programs.messages import VERSION, Fit, Greeting, Reply
from svm_oracle.candidates.python.local import MOST_WARNINGS, brief
from svm_oracle.problem.answer import Malformed, checked_answer
from svm_oracle.problem.arrays import dense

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
    problem = request.binary
    request.require_plain(greeting.tasks, greeting.kernels)
    stated: dict[str, Any] = {**problem.parameters, "kernel": problem.kernel, **problem.kernel_parameters}
    if stated.pop("C", math.inf) < math.inf:
        stated["C"] = request.parameter
    if problem.y is not None:
        stated["y"] = problem.written_targets
    if greeting.weights == "sample":
        stated["sample_weight"] = problem.weights.tolist()
    elif greeting.weights == "class" and problem.is_classification:
        stated["class_weight"] = class_weights(problem.signs, problem.weights)
    else:
        require_unweighted(problem.weights)
    X, queries = dense(problem.X).tolist(), dense(request.queries).tolist()
    fit = Fit(echo=echo, task=problem.task, seed=request.seed, X=X, queries=queries, **stated)
    return msgspec.json.encode(fit) + b"\n"


def room_for_reply(request: Request) -> int:
    numbers = request.binary.n + request.binary.d + 2 * request.queries.shape[0]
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
    if "labels" in outputs and not request.binary.is_regression:
        outputs["labels"][np.abs(outputs["labels"]) != 1] = 0
    try:
        answer = checked_answer(
            request.binary, request.queries.shape[0], converged=reply.converged, **outputs
        )
    except Malformed as error:
        message = str(error)
        for in_python, key in (("decision_function", "scores"), ("predict", "labels")):
            message = message.replace(f"The result of {in_python}", key).replace(in_python, key)
        if is_finite:  # a solver can diverge, but the keys and the lengths are the adapter's doing
            raise Broken(message.replace("row of X", "query")) from None
        return Outcome(ending="malformed", message=message, warnings=warnings, nan_in=error.nan_in)
    return Outcome(ending="answered", answer=answer, warnings=warnings)


def _floats(values: Any) -> Any:
    listed = values if isinstance(values, list) else [values]
    return np.array([math.nan if value in (None, "NA") else float(value) for value in listed])
