"""Saved models, whatever their form."""

import os

from svm_oracle.formats.models.liblinear import is_liblinear, read_liblinear
from svm_oracle.formats.models.libsvm import is_libsvm, read_libsvm
from svm_oracle.formats.models.saved import SavedModel
from svm_oracle.formats.models.weights import JSON_FORM, is_json, read_json
from svm_oracle.formats.source import reading
from svm_oracle.problem.errors import InputError

# The first that recognizes a file reads it. Put binary forms first: the others decode the file as text.
READERS = ((is_libsvm, read_libsvm), (is_liblinear, read_liblinear), (is_json, read_json))


def read_model(path: str | os.PathLike[str]) -> SavedModel:
    with reading(path) as source:
        may_be_pickle = source.content.startswith((b"\x80", b"PK"))
        for recognizes, read in READERS:
            if not may_be_pickle and recognizes(source):
                return read(source)
        raise InputError(
            f"it is no model of LIBSVM or LIBLINEAR, nor JSON such as {JSON_FORM}. Name the data first and "
            "the model second. A pickle is never opened: load it yourself and call svm_oracle.assert_optimal."
        )
