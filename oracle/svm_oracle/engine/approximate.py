from svm_oracle.engine.solve import approximate

__all__ = ["approximate"]
