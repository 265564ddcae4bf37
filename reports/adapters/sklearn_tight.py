"""scikit-learn's three SVMs, with tight stopping rules."""

from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC, LinearSVC

svc = SVC(tol=1e-8)
linearsvc = LinearSVC(tol=1e-10, max_iter=100_000)
sgd = SGDClassifier(tol=None, max_iter=20_000)
