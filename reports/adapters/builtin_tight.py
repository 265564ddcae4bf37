"""The built-in candidates that are optional extras, with tight stopping rules."""

from functools import partial

from svm_oracle.candidates.libraries.liblinear import with_options
from svm_oracle.candidates.libraries.libsvm import fit as fit_libsvm
from svm_oracle.candidates.libraries.opencv import fit as fit_opencv

libsvm = partial(fit_libsvm, options="-e 1e-8")
liblinear = with_options("-e 1e-10")
opencv = partial(fit_opencv, iterations=1_000_000)
