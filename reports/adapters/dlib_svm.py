"""dlib's linear trainer, a cutting-plane method for the mean hinge loss with b among the weights."""

from functools import partial

import dlib
from scipy import sparse

import svm_oracle as so


def vectors(X):
    rows = X.toarray() if sparse.issparse(X) else X
    return dlib.vectors([dlib.vector(row) for row in rows.astype(float).tolist()])


@so.declare(intercept="penalized", parameter="nC")
def default(X, y, C, **settings):
    trainer = dlib.svm_c_trainer_linear()
    trainer.set_c(C)
    for name, value in settings.items():
        setattr(trainer, name, value)
    f = trainer.train(vectors(X), dlib.array(y.tolist()))
    return {"w": list(f.weights), "b": -f.bias, "decision_function": lambda X: [f(x) for x in vectors(X)]}


tight = partial(default, epsilon=1e-10)
