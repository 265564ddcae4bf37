import svm_oracle
from svm_oracle.hunting.search import hunt as hunt

del svm_oracle.hunt  # importing this package has hidden the function
