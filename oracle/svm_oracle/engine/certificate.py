from svm_oracle.engine.reference import Reference
from svm_oracle.problem.statement import model, statement

__all__ = ["certificate", "claim", "model", "statement"]
certificate, claim = Reference.certificate, Reference.claim
