from svm_oracle.cli.options.types import Integer

Whole = Integer
