"""Candidates that go by a name. Each is loaded in the worker only, so listing them costs nothing."""

BUILT_IN = {
    "sklearn-svc": "sklearn.svm:SVC",
    "sklearn-linearsvc": "sklearn.svm:LinearSVC",
    "sklearn-sgd": "sklearn.linear_model:SGDClassifier",
}
