"""An adapter for one versus one."""

import json
import sys

import numpy as np
from sklearn.svm import SVC


def reply_to(request):
    X, y, queries = (np.array(request[key]) for key in ("X", "y", "queries"))
    settings = {key: request[key] for key in ("C", "kernel", "gamma") if key in request}
    svc = SVC(**settings, tol=1e-8, decision_function_shape="ovo").fit(X, y, request["sample_weight"])
    reply = {"scores": svc.decision_function(queries).tolist(), "labels": svc.predict(queries).tolist()}
    if request["kernel"] == "linear":
        reply |= {"w": svc.coef_.tolist(), "b": svc.intercept_.tolist()}
    return reply


greeting = {"protocol": 1, "name": "pairs", "version": "1", "declaration": {"multiclass": "ovo"}}
print(json.dumps(greeting | {"kernels": ["linear", "rbf", "precomputed"], "weights": "sample"}), flush=True)
for request in map(json.loads, sys.stdin):
    print(json.dumps(reply_to(request) | {"echo": request["echo"]}), flush=True)
