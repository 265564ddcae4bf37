from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from svm_oracle.engine.numbers import exponential
from svm_oracle.engine.numbers.bounds import Bounds
from svm_oracle.engine.numbers.definite import is_definite
from svm_oracle.engine.numbers.products import dot, product, weighted_gram
from svm_oracle.engine.numbers.rationals import Rationals, fraction

exactly = np.vectorize(Fraction, otypes=[object])
any_size = st.floats(-1e100, 1e100)


def as_fractions(numbers):
    return numbers.top * Fraction(1, numbers.bottom)


def spread_out(seed, shape, decades):
    rng = np.random.default_rng(seed)
    return (
        rng.normal(size=shape)
        * 10.0 ** rng.integers(-decades, decades + 1, shape)
        * (rng.random(shape) < 0.8)
    )


@given(arrays(float, 7, elements=any_size))
def test_floats_become_rationals_and_come_back(floats):
    assert Rationals.of(floats).fractions() == tuple(map(Fraction, floats))
    assert np.array_equal(Rationals.of(floats).floats(), floats)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("decades", [0, 8, 90])
def test_products_are_exact(store, decades):
    left, right = spread_out(1, (19, 41), decades), spread_out(2, (41, 3), decades)
    left[0, 0] = 5e-324
    assert (as_fractions(product(store(left), store(right))) == exactly(left) @ exactly(right)).all()
    assert (as_fractions(product(store(left), right[:, 0])) == exactly(left) @ exactly(right[:, 0])).all()
    long = Rationals(np.array([(-7) ** (50 * k) for k in range(41)], dtype=object), 3**40)
    assert (as_fractions(product(store(left), long)) == exactly(left) @ as_fractions(long)).all()
    weights = np.abs(right[:19, 1])
    wanted = (exactly(left[:, :5]).T * exactly(weights)) @ exactly(left[:, :5])
    assert (as_fractions(weighted_gram(store(left[:, :5]), weights)) == wanted).all()


def test_a_sum_of_millions_of_full_digits_does_not_round():
    ones = np.full(2**21 + 5, 1 - 2.0**-53)
    assert dot(ones, ones) == len(ones) * Fraction(ones[0]) ** 2


def test_long_fractions_are_in_lowest_terms():
    reduced = fraction(-(6**3000), 10**3000)
    assert type(reduced) is Fraction
    assert reduced.as_integer_ratio() == (-(3**3000), 5**3000)


def test_the_exponential_keeps_its_promise():
    rng, context = np.random.default_rng(0), Context(prec=60)
    steps = np.concatenate(
        [rng.uniform(0, 70_000, 3000), rng.integers(0, 65_536, 1000) + 0.5, [0, 1e-300, 1e300]]
    )
    for step, value in zip(steps, exponential.decay(steps.copy(), np.empty((3, len(steps)))), strict=True):
        truth = context.exp(context.divide(Decimal(-min(step, 1e7)), exponential.STEPS))
        assert abs(Decimal(value) - truth) <= exponential.RELATIVE_ERROR * value + exponential.ABSOLUTE_ERROR


def test_the_precise_exponential_is_within_a_unit():
    arguments, context = np.array([0, 2.0**-193, 1e-30, 0.1, 7, 130, 1e5]), Context(prec=120)
    for x, top in zip(arguments, exponential.precise_decay(Rationals.of(arguments), 192).top, strict=True):
        assert abs(Fraction(context.exp(Decimal(-x))) * 2**192 - top) <= 1


@pytest.mark.parametrize("seed", range(20))
def test_a_singular_matrix_is_never_called_definite(seed):
    factor = np.random.default_rng(seed).integers(-(10**6), 10**6, (8, 7)).astype(float)
    assert not is_definite(factor @ factor.T)
    assert is_definite(factor @ factor.T, 1.0)


def test_outward_rounding_holds_what_plain_floats_lose():
    terms = [1.0, *[2.0**-54] * 1000]  # each of the small ones is lost in turn
    total = np.cumsum(terms)[-1]
    assert total < sum(map(Fraction, terms)) <= Bounds.above(total)
    (low,), (high,) = Bounds(np.ones(1), np.full(1, 2.0**-60)).limits()
    assert low <= 1 - Fraction(1, 2**60) < 1 + Fraction(1, 2**60) <= high
