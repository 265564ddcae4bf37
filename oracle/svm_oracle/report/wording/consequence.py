"""What a failure does to predictions, in a sentence or two."""

from svm_oracle.grading.results import Consequence, Verdict
from svm_oracle.report.wording.text import number


def in_words(verdict: Verdict) -> str:
    sentences = [_sentence(each) for each in verdict.consequences]
    excess = verdict.measures.suboptimality
    if sentences and excess is not None and excess > 0:
        sentences.append(f"The objective is {number(100 * excess, 2)}% above the optimum.")
    return " ".join(sentences)


def _sentence(consequence: Consequence) -> str:
    predictions = f"its {consequence.rows:,} predictions on the {consequence.on} rows"
    if consequence.moves is not None:
        median, largest = (number(each, 2) for each in consequence.moves)
        return f"Half of {predictions} are within {median} of the optimal ones, and all within {largest}."
    changed = consequence.changed or 0
    return f"{f'{changed:,}' if changed else 'None'} of {predictions} would change at the optimum."
