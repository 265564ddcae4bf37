"""The `NAME VALUE ...` lines that open the model files of LIBSVM and LIBLINEAR."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

from svm_oracle.formats.source import quoted
from svm_oracle.problem.errors import InputError

AGAIN = "Save the model again."
MOST_CLASSES = 1000

Meaning = TypeVar("Meaning")


class ModelHeader:
    def __init__(self, lines: Sequence[str], end: str) -> None:
        self.fields: dict[str, list[str]] = {}
        for number, line in enumerate(lines, 1):
            name, *values = line.split() or [""]
            if name == end:
                self.length = number  # in lines, with the one that ends it
                return
            if name and name in self.fields:
                raise InputError(f"line {number} repeats {quoted(name)}. {AGAIN}")
            self.fields[name] = values
        raise InputError(f"it has no line {end!r}, so it is cut short. {AGAIN}")

    @staticmethod
    def by_position(names: Sequence[str], values: Sequence[str]) -> "ModelHeader":
        header = ModelHeader([""], "")
        header.fields = {name: value.split() for name, value in zip(names, values, strict=False)}
        return header

    def word(self, name: str) -> str:
        return " ".join(self.fields.get(name, []))

    def choice(self, name: str, meanings: Mapping[str, Meaning], refusals: Mapping[str, str]) -> Meaning:
        word = self.word(name)
        if word not in meanings:
            raise InputError(
                f"its {name} {quoted(word)} is {refusals.get(word, 'unknown')}. "
                f"These can be checked: {', '.join(meanings)}."
            )
        return meanings[word]

    def numbers(self, name: str, count: int) -> list[float]:
        try:
            numbers = list(map(float, self.fields.get(name, [])))
        except ValueError:
            numbers = []
        if len(numbers) != count or not all(map(math.isfinite, numbers)):
            raise InputError(
                f"its line {name!r} must hold {count:,} finite number{'s' * (count != 1)}. {AGAIN}"
            )
        return numbers

    def number(self, name: str) -> float:
        return self.numbers(name, 1)[0]

    def counts(self, name: str, count: int = 1) -> list[int]:
        numbers = self.numbers(name, count)
        if not all(number.is_integer() and 0 <= number < 2**31 for number in numbers):
            raise InputError(f"its line {name!r} must hold whole numbers, from 0 to 2^31. {AGAIN}")
        return list(map(int, numbers))

    def labels(self) -> tuple[float, ...]:
        (count,) = self.counts("nr_class")
        if not 2 <= count <= MOST_CLASSES:
            raise InputError(f"its nr_class is {count:,}. Train on 2 to {MOST_CLASSES:,} classes.")
        labels = self.numbers("label", count)
        if len(set(labels)) < count:
            raise InputError(f"its line 'label' repeats a label. {AGAIN}")
        return tuple(int(label) if label.is_integer() else label for label in labels)
