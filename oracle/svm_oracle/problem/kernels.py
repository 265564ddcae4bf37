"""One record for each kernel, which other code asks in place of comparing names. Importable without NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

KernelName = Literal["linear", "poly", "rbf", "precomputed"]


@dataclass(frozen=True, kw_only=True)
class KernelType:
    name: KernelName
    parameters: tuple[str, ...] = ()
    # K(x, z) from x·z, or if radial from ‖x − z‖², and the parameters. None where X holds kernel values.
    formula: Callable[..., Any] | None
    has_w: bool = False  # φ(x) = x, so that w states f
    is_affine: bool = False  # f is affine in a row of X
    is_radial: bool = False  # it depends on x − z alone, so moving all the rows changes nothing
    is_rational: bool = True  # so that a proof can be exact

    @property
    def has_features(self) -> bool:
        return self.formula is not None


def _exponential(distance: Any, gamma: float) -> Any:
    import numpy as np

    return np.exp(-gamma * distance)


LINEAR = KernelType(name="linear", formula=lambda product: product, has_w=True, is_affine=True)
POLYNOMIAL = KernelType(
    name="poly",
    parameters=("gamma", "degree", "coef0"),
    formula=lambda product, gamma, degree, coef0: (gamma * product + coef0) ** degree,
)
RBF = KernelType(name="rbf", parameters=("gamma",), formula=_exponential, is_radial=True, is_rational=False)
PRECOMPUTED = KernelType(name="precomputed", formula=None, is_affine=True)

KERNELS = {kernel.name: kernel for kernel in (LINEAR, POLYNOMIAL, RBF, PRECOMPUTED)}
DEFAULT_KERNEL = LINEAR.name
KERNEL_PARAMETERS = tuple(dict.fromkeys(name for kernel in KERNELS.values() for name in kernel.parameters))
