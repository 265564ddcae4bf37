"""scikit-learn-intelex's SVC: an estimator is a candidate as it stands."""

from sklearnex.svm import SVC

default = SVC()
tight = SVC(tol=1e-8)
