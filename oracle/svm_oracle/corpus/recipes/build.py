"""From recipes to the files in cases/."""

import math
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from svm_oracle.corpus.admission import objection
from svm_oracle.corpus.case import Case, Suite
from svm_oracle.corpus.document import kind_tags
from svm_oracle.corpus.recipes import core, models, multiclass, real, stress
from svm_oracle.corpus.recipes.recipe import Recipe
from svm_oracle.corpus.recipes.traits import TRAITS
from svm_oracle.engine.reference import Reference
from svm_oracle.engine.solve import solve

RECIPES: dict[Suite, list[Recipe]] = {
    "core": [*core.RECIPES, *models.CORE, *multiclass.CORE],
    "stress": [*stress.RECIPES, *models.STRESS, *multiclass.STRESS],
    "real": [*real.RECIPES, *models.REAL, *multiclass.REAL],
}
MOST_DRAWS = 500


def build(recipe: Recipe, suite: Suite) -> tuple[Case, Reference]:
    """The first draw that is what the recipe says it is. The id seeds the draws."""
    random = Random(recipe.id)
    for _ in range(MOST_DRAWS):
        state = random.getstate()
        ref = solve(recipe.draw(random))
        if (shortfall := next(shortfalls(ref, suite, recipe.tags), None)) is None:
            tags = (*kind_tags(ref.problem), *recipe.tags)
            random.setstate(state)
            subproblem = recipe.subproblem(random) if recipe.subproblem else None
            return Case(recipe.id, suite, tags, recipe.catches, ref.problem, recipe.credit, subproblem), ref
        if random.getstate() == state:  # its data is fixed
            break
    raise ValueError(f"No draw of the recipe {recipe.id} will do. In the last, {shortfall}.")


def shortfalls(ref: Reference, suite: Suite, tags: tuple[str, ...]) -> Iterator[str]:
    """The ways in which a problem is not what its suite and tags claim."""
    if ref.status == "infeasible" and "not-separable" not in tags:
        yield "it has no solution"
    if suite == "core":
        yield from filter(None, [objection(ref)])
        if ref.problem.is_joint:
            other = solve(replace(ref.problem, multiclass="crammer-singer"))
            yield from filter(None, [objection(other)])
        # Solvers of the hard margin alone are given the same data.
        elif ref.problem.task_type.has_fixed_margin and ref.problem.kernel_type.has_w:
            hard = solve(replace(ref.problem, C=math.inf))
            if hard.status == "optimal" and (reason := objection(hard)):
                yield f"under a hard margin {reason}"
    yield from (f"the tag {tag} does not hold" for tag in tags if tag in TRAITS and not TRAITS[tag](ref))
