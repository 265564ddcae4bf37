"""One record for each task, which other code asks in place of comparing names. Importable without NumPy."""

from dataclasses import dataclass
from typing import Literal

TaskName = Literal["c-svc", "nu-svc", "epsilon-svr", "nu-svr", "one-class"]
Loss = Literal["hinge", "squared_hinge"]
Intercept = Literal["free", "penalized", "none"]
Scheme = Literal["ovo", "ovr"]  # more than two classes: one versus one, or one versus the rest
JointLoss = Literal["weston-watkins", "crammer-singer"]  # or all classes in one problem
Penalty = Literal["l2", "l1", "elasticnet"]
Proof = Literal["exact", "enclosure"]


@dataclass(frozen=True, kw_only=True)
class TaskType:
    """A model, scaled as LIBSVM scales it. g(x) = w·φ(x), sᵢ is the weight of row i, and S = Σsᵢ."""

    name: TaskName
    title: str
    y_holds: Literal["classes", "reals", "nothing"]
    parameters: tuple[str, ...]  # the first is the one that a sweep varies
    margin: float = 0.0  # what yᵢ(g(xᵢ) + b) must reach, before any ρ
    nu_finds: Literal["margin", "tube", "threshold"] | None = None  # what the optimum chooses, given ν
    nu_shares: tuple[float, ...] = ()  # of νS: what the signed multipliers of each group add up to
    objective: str  # with {regularizer}, {f} and {power} where the loss and the intercept may vary
    constraints: str  # of the dual, on an answer's alpha

    @property
    def is_classification(self) -> bool:
        return self.y_holds == "classes"

    @property
    def is_regression(self) -> bool:
        return self.y_holds == "reals"

    @property
    def has_y(self) -> bool:
        return self.y_holds != "nothing"

    @property
    def has_C(self) -> bool:
        return "C" in self.parameters

    @property
    def has_nu(self) -> bool:
        """Such a task has the hinge loss and a free intercept only."""
        return "nu" in self.parameters

    @property
    def has_fixed_margin(self) -> bool:
        """Only then is there a hard margin, and a row outside the margin can be added at no cost."""
        return self.margin > 0

    @property
    def divides_by_rho(self) -> bool:
        """f is (g + b)/ρ, and an answer's w, b and alpha are divided by ρ too."""
        return self.nu_finds == "margin"

    @property
    def finds_epsilon(self) -> bool:
        return self.nu_finds == "tube"


C_SVC = TaskType(
    name="c-svc",
    title="C-SVC",
    y_holds="classes",
    parameters=("C",),
    margin=1.0,
    objective="min {regularizer} + C Σ sᵢ max(0, 1 − yᵢf(xᵢ)){power}, where f(x) = {f}",
    constraints="0 ≤ αᵢ ≤ C·sᵢ, or Σαᵢyᵢ = 0",
)
NU_SVC = TaskType(
    name="nu-svc",
    title="ν-SVC",
    y_holds="classes",
    parameters=("nu",),
    nu_finds="margin",
    nu_shares=(0.5, -0.5),
    objective="min ½‖w‖² − νρ Σsᵢ + Σ sᵢ max(0, ρ − yᵢ(w·φ(xᵢ) + b)), where f(x) = (w·φ(x) + b)/ρ",
    constraints="0 ≤ αᵢ ≤ sᵢ once Σαᵢ is scaled to νΣsᵢ, or Σαᵢyᵢ = 0",
)
EPSILON_SVR = TaskType(
    name="epsilon-svr",
    title="ε-SVR",
    y_holds="reals",
    parameters=("C", "epsilon"),
    objective="min {regularizer} + C Σ sᵢ max(0, |f(xᵢ) − yᵢ| − ε){power}, where f(x) = {f}",
    constraints="|αᵢ| ≤ C·sᵢ, or Σαᵢ = 0",
)
NU_SVR = TaskType(
    name="nu-svr",
    title="ν-SVR",
    y_holds="reals",
    parameters=("C", "nu"),
    nu_finds="tube",
    nu_shares=(0.5, -0.5),
    objective="min ½‖w‖² + C Σ sᵢ (νε + max(0, |f(xᵢ) − yᵢ| − ε)), where f(x) = w·φ(x) + b",
    constraints="|αᵢ| ≤ C·sᵢ, Σαᵢ = 0, or Σ|αᵢ| ≤ CνΣsᵢ",
)
ONE_CLASS = TaskType(
    name="one-class",
    title="one-class",
    y_holds="nothing",
    parameters=("nu",),
    nu_finds="threshold",
    nu_shares=(1.0,),
    objective="min ½‖w‖² − νρ Σsᵢ + Σ sᵢ max(0, −f(xᵢ)), where f(x) = w·φ(x) − ρ",
    constraints="0 ≤ αᵢ ≤ sᵢ, or Σαᵢ = νΣsᵢ",
)

TASKS = {task.name: task for task in (C_SVC, NU_SVC, EPSILON_SVR, NU_SVR, ONE_CLASS)}
DEFAULT_TASK = C_SVC.name  # files, hashes and messages leave it unsaid
