"""The solvers that are graded, each at its default settings and at tight ones. Paths are from the root."""

import subprocess
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import svm_oracle as so
from svm_oracle.candidates.interface import Candidate

HERE = "reports/adapters"
JARS = "/usr/share/java"
E1071, KERNLAB, ML_SVM = f"Rscript {HERE}/e1071.R", f"Rscript {HERE}/kernlab.R", f"node {HERE}/ml-svm.js"
WEKA = f"java -cp {JARS}/weka.jar:{JARS}/gson.jar {HERE}/WekaSmo.java"
JAVA_LIBSVM = f"java -cp {JARS}/libsvm.jar svm_train"
LIBLINEAR_HINGE = "liblinear-train -s 3 -B 1"


@dataclass(frozen=True)
class Solver:
    key: str
    title: str
    default: str | Candidate
    tight: str | Candidate
    wheel: str = ""  # where its version is found, if it does not state one
    debian: str = ""
    declared: dict[str, Any] = field(default_factory=dict)

    def versions(self) -> dict[str, str]:
        if self.debian:
            query = ["dpkg-query", "--show", "--showformat=${Version}", self.debian]
            return {self.debian: subprocess.run(query, capture_output=True, text=True, check=True).stdout}
        return {self.wheel: version(self.wheel)} if self.wheel else {}


def in_file(key: str, title: str, wheel: str) -> Solver:
    return Solver(key, title, f"{HERE}/{key}_svm.py:default", f"{HERE}/{key}_svm.py:tight", wheel)


def in_sklearn(key: str, name: str) -> Solver:
    return Solver(key, f"scikit-learn {name}", f"sklearn-{key}", f"{HERE}/sklearn_tight.py:{key}")


def for_task(key: str, title: str, task: str) -> Solver:
    tight = f"{HERE}/builtin_tight.py:{key}"
    return Solver(f"{key}-{task}", f"{title} {task}", key, tight, declared={"task": task})


SOLVERS = (
    in_sklearn("svc", "SVC"),
    in_sklearn("linearsvc", "LinearSVC"),
    in_sklearn("sgd", "SGDClassifier"),
    in_file("intelex", "scikit-learn-intelex SVC", "scikit-learn-intelex"),
    Solver("libsvm", "LIBSVM", "libsvm", f"{HERE}/builtin_tight.py:libsvm"),
    Solver(
        "libsvm-java",
        "LIBSVM in Java",
        so.LibsvmProgram(JAVA_LIBSVM),
        so.LibsvmProgram(f"{JAVA_LIBSVM} -e 1e-8"),
        debian="libsvm-java",
    ),
    Solver("liblinear", "LIBLINEAR", "liblinear", f"{HERE}/builtin_tight.py:liblinear"),
    Solver(
        "liblinear-hinge",
        "LIBLINEAR -s 3 -B 1",
        so.LiblinearProgram(LIBLINEAR_HINGE),
        so.LiblinearProgram(f"{LIBLINEAR_HINGE} -e 1e-10"),
        debian="liblinear-tools",
    ),
    Solver("opencv", "OpenCV", "opencv", f"{HERE}/builtin_tight.py:opencv"),
    in_file("dlib", "dlib", "dlib-bin"),
    in_file("skglm", "skglm", "skglm"),
    in_file("rehline", "ReHLine", "rehline"),
    in_file("cyanure", "Cyanure", "cyanure"),
    Solver("e1071", "e1071 (R)", so.Program(E1071), so.Program(f"{E1071} 1e-8")),
    Solver("kernlab", "kernlab (R)", so.Program(KERNLAB), so.Program(f"{KERNLAB} 1e-8")),
    Solver("weka", "Weka SMO (Java)", so.Program(WEKA), so.Program(f"{WEKA} -L 1e-8")),
    Solver(
        "ml-svm",
        "ml-svm (JavaScript)",
        so.Program(ML_SVM),
        so.Program(f"""{ML_SVM} '{{"tol": 1e-8, "alphaTol": 1e-12, "maxPasses": 100}}'"""),
    ),
    in_sklearn("nusvc", "NuSVC"),
    in_sklearn("svr", "SVR"),
    in_sklearn("nusvr", "NuSVR"),
    in_sklearn("linearsvr", "LinearSVR"),
    in_sklearn("oneclass", "OneClassSVM"),
    *(for_task("opencv", "OpenCV", task) for task in ("nu-svc", "epsilon-svr", "nu-svr", "one-class")),
)
