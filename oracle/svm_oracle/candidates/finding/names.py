"""What a name suggests. A suggestion only says what to try: trial fits decide."""

import re

_FORMS = r"train(ing)?|tr|in|mat|arr|array|matrix|data|set|list|vec|values|scaled|norm(ali[sz]ed)?|\d"
_DATA = r"(train(ing)?_?)?({})" + f"(_?({_FORMS}))*"
# The first that matches the whole name, in snake case.
ROLES = {
    "sample_weight": r"sample_weights?",
    "test_labels": r"(y|labels?)_?(te?st|val).*|(test|val).*_?(y|labels?|targets?)",
    "queries": r"(x|data)_?(te?st|val|new|pred|query).*|(test|val|new|query)_?(x|data|set|points?|features)?",
    "X": _DATA.format("xs?|data|dataset|features?|inputs?|samples|points?|examples"),
    "y": _DATA.format("ys?|(class_?)?labels?|targets?|class|classes|outputs?") + "|y_.*",
    "gram": r"gram.*|k(ernel)?_?mat(rix)?",
    "n_features": r"(n|num|no)_?(of_)?(features?|dims?|inputs?)|(input|feature|in)_(dim|size|features)|dims?",
    "n_rows": r"(n|num)_?(samples|rows|points)",
    "C": r"c|c_(param|value|val|reg|const|penalty)\w*|(param|penalty|reg|box|svm|soft)_c",
    "step": r"l_?r|eta0?|.*(learn|l_).*rate.*|rate|step(_?(size|length))?|lr_.*|.*_lr|learning.*",
    "regularizer": r".*(lambda|lamda|lmbda|lambd).*|lam|lamb|lmb?d|lbda?|reg(ul.*|_.*)?|l2.*|penalty.*|cost",
    "passes": r".*pass(es)?",
    "budget": r".*((?<!cr)iter|epoch|steps|sweeps|itr|rounds|loops).*|max_?it|n_?it",
    "epsilon": r"eps(ilon)?|tube.*",
    "tolerance": r".*tol(er.*)?|tol_.*|.*thr(esh(old)?)?|precision|eps.*|(stop|conv).*criteri.*",
    "gamma": r"(.*_)?gamma(_.*)?",
    "sigma": r"(.*_)?(sigma|(band)?width|length_?scale)(_.*)?|k(ern[ea]l)?_?(param|par|arg)",
    "degree": r"(.*_)?(degree|deg|power|order)",
    "coef0": r"(.*_)?(coef+_?0?|const|constant|theta_0|offset)",
    "kernel": r"(.*_)?(kern[ea]l|kern|ker)(_?(type|name|f|fn|func|function|option|choice|str))?|k_?type",
    "nu": r"nu",
    "batch": r".*batch.*",
    "seed": r".*seed|random_state",
    "flag": r"verbos.*|.*(plot|visual|show|print|debug|display|graph).*",
    "w": r"((init(ial)?|best|final)_)?(ws?|weights?|theta|beta|omega)(_?(0|init|vec|vector|star|opt|best))?",
    "b": r"((init(ial)?|best|final)_)?(b|bias|intercept)(_?(0|init|star|opt|best))?",
    "alpha": r"a|alfas?|alph(as?)?(_?(0|init|star|opt|vec))?|lambdas|.*multipliers?",
    "errors": r"err(or)?s?|e(rror)?_?cache",
}
# Capitals tell these from a batch size k and a target t.
EXACT_ROLES = {"K": "gram", "T": "budget"}

TRAINS = (
    r"fit|train|sv[mcr]|smo|pegasos|solve|sgd|descent|ascent|optimi[sz]|learn|dual|primal|qp|run|margin"
    r"|lagrang|alphas"
)
IS_AN_SVM = r"sv[mcr]|smo|pegasos|support_?vector|dual|primal"
REGRESSES = r"svr|regress"
PREDICTS = (
    r"pred|decision|decide|project|score|classif|forward|transform|output|hypoth|discrimin|infer|eval|"
    r"b\w*nd\w*ry|hyperplane|^(call|f|g|h|u|fx|test)$"
)
SURELY_PREDICTS = r"pred|decision|decide|classify|project|forward|^call$"
ASSISTS = (
    r"plot|visual|draw|show|print|load|save|read_|split|accura|cross|grid|tune|search|predict|decision|"
    r"objective|loss|cost|grad(ient)?s?$|classify|step$|update|examine|generate|scaler|logistic|perceptron|knn|bayes"
)
DERIVES = r"(^|_)(ws?|b|weights?|bias|intercept|hyperplane|params|parameters)$"
HAS_EFFECTS = r"plot|visual|draw|show|print|load|save|write|fit|train|proba"
PROGRESS = r"loss|cost|obj|iter|epoch|step|count|time|acc|err|gap|hist|^[ikmnt]$"
# In source, not in a name.
ADDS_ONES = (
    r"(hstack|concatenate|append)\(.*ones\([(\[].*, ?1[)\]]|(c_\[|column_stack\().*ones?|insert\(.*[ =]1\b"
    r"|(hstack|concatenate)\([(\[](ones, \w+|\w+, ones)[)\]]|.(intercept|bias).\] ?= ?1"
)
SPARES_A_WEIGHT = (
    r"\b(d?w|weights?|theta|g|grad)(_\w+|\d)?"
    r"\[((0|[^\]]*- ?1)\] *= *0\b(?!\.\d*[1-9])|1:\]|:-1\])"
)
KERNEL_WORDS = {"linear": r"^lin|_lin|dot", "rbf": r"rbf|gauss|radial", "poly": r"poly"}


def role_of(name: str) -> str:
    """Empty where the name says nothing."""
    plain = _snake_case(name)
    matches = (role for role, pattern in ROLES.items() if re.fullmatch(pattern, plain))
    return EXACT_ROLES.get(name) or next(matches, "")


def suggests(pattern: str, name: str) -> bool:
    return bool(re.search(pattern, _snake_case(name)))


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().strip("_")
