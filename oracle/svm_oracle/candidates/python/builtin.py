"""Candidates that go by a name. Each is loaded in the worker only, so listing them costs nothing."""

BUILT_IN = {
    "sklearn-svc": "sklearn.svm:SVC",
    "sklearn-linearsvc": "sklearn.svm:LinearSVC",
    "sklearn-nusvc": "sklearn.svm:NuSVC",
    "sklearn-svr": "sklearn.svm:SVR",
    "sklearn-nusvr": "sklearn.svm:NuSVR",
    "sklearn-linearsvr": "sklearn.svm:LinearSVR",
    "sklearn-oneclass": "sklearn.svm:OneClassSVM",
    "sklearn-sgd": "sklearn.linear_model:SGDClassifier",
    "libsvm": "svm_oracle.candidates.libraries.libsvm:fit",
    "liblinear": "svm_oracle.candidates.libraries.liblinear:fit",
    "opencv": "svm_oracle.candidates.libraries.opencv:fit",
}
