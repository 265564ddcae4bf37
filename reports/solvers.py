"""The solvers that are graded, each at its default settings and at tight ones. Paths are from the root."""

import subprocess
from dataclasses import dataclass
from importlib.metadata import version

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

    def versions(self) -> dict[str, str]:
        if self.debian:
            query = ["dpkg-query", "--show", "--showformat=${Version}", self.debian]
            return {self.debian: subprocess.run(query, capture_output=True, text=True, check=True).stdout}
        return {self.wheel: version(self.wheel)} if self.wheel else {}


def in_file(key: str, title: str, wheel: str) -> Solver:
    return Solver(key, title, f"{HERE}/{key}_svm.py:default", f"{HERE}/{key}_svm.py:tight", wheel)


SOLVERS = (
    Solver("svc", "scikit-learn SVC", "sklearn-svc", f"{HERE}/sklearn_tight.py:svc"),
    Solver("linearsvc", "scikit-learn LinearSVC", "sklearn-linearsvc", f"{HERE}/sklearn_tight.py:linearsvc"),
    Solver("sgd", "scikit-learn SGDClassifier", "sklearn-sgd", f"{HERE}/sklearn_tight.py:sgd"),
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
)
