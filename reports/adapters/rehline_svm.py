"""ReHLine's classifier with the hinge loss. Its intercept is the weight of a constant feature."""

from functools import partial

from rehline import plq_Ridge_Classifier
from scipy import sparse

import svm_oracle as so


@so.declare(intercept="penalized")
def default(X, y, C, sample_weight=None, **settings):
    if sparse.issparse(X):
        raise NotImplementedError("It takes dense features only.")
    return plq_Ridge_Classifier(loss={"name": "svm"}, C=C, **settings).fit(X, y, sample_weight)


tight = partial(default, tol=1e-10, max_iter=100_000)
