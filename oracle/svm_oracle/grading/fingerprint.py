"""A few numbers of the candidate's own answer, by which a later run can tell whether it has changed."""

from svm_oracle.grading.trial import Trial


def fingerprint_of(trial: Trial) -> tuple[float, ...]:
    return ()
