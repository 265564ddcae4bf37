"""scikit-learn's SVMs, with tight stopping rules."""

from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

svc = SVC(tol=1e-8)
linearsvc = LinearSVC(tol=1e-10, max_iter=100_000)
sgd = SGDClassifier(tol=None, max_iter=20_000)
nusvc = NuSVC(tol=1e-8)
svr = SVR(tol=1e-8)
nusvr = NuSVR(tol=1e-8)
linearsvr = LinearSVR(tol=1e-10, max_iter=100_000)
oneclass = OneClassSVM(tol=1e-8)
