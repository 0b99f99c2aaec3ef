"""Two models of how annotators err, fitted by expectation-maximisation.

Both start from the shares of the votes, not at random, so that no seed and no label's name matters.
"""

from collections.abc import Callable

import numpy as np

from .. import notes
from ..errors import InputError
from ..judgments import Codes, Floats, Judgments
from ..tasks import Verdicts

MOST_CELLS = 50_000_000
MOST_ROUNDS = 200
SETTLED = 1e-5

# Keeps a confusion that an annotator has not shown yet from being impossible.
_SMOOTHING = 0.01
# The priors of MACE's own program: Beta on trying, and Dirichlet on the label that is clicked otherwise.
_TRYING_PRIOR, _SPAM_PRIOR = 0.5, 10.0


def dawid_skene(judgments: Judgments) -> Verdicts:
    """Dawid and Skene (1979): a confusion matrix for each annotator. Competence is their estimated accuracy."""
    from scipy.sparse import csr_array

    item, label, annotator, categories = _arrays(judgments, "dawid-skene")
    annotators = len(judgments.annotators)
    _refuse_too_large(annotators * categories**2, judgments, "dawid-skene")
    answer = annotator.astype(np.int64) * categories + label
    given = csr_array((np.ones(len(item)), (item, answer)), shape=(judgments.size, annotators * categories))

    def improved(posterior: Floats) -> Floats:
        confusion = (given.T @ posterior).reshape(annotators, categories, categories) + _SMOOTHING
        confusion /= confusion.sum(axis=1, keepdims=True)  # annotator, answer, truth
        prior = posterior.sum(axis=0) + _SMOOTHING
        return _normalised(given @ np.log(confusion).reshape(-1, categories) + np.log(prior))

    posterior = _settled(improved, _vote_shares(judgments))
    return Verdicts.most_likely(posterior, np.bincount(annotator, posterior[item, label]) / np.bincount(annotator))


def mace(judgments: Judgments) -> Verdicts:
    """Hovy et al. (2013), by variational Bayes: an annotator either knows the label or clicks one regardless.

    Competence is the probability of the first.
    """
    from scipy.special import digamma

    item, label, annotator, categories = _arrays(judgments, "mace")
    judged = np.bincount(annotator)
    answer, cell = annotator.astype(np.int64) * categories + label, item.astype(np.int64) * categories + label
    # For each annotator and label: how much likelier that answer is if it is true than if it is not, less 1.
    odds = np.full(len(judged) * categories, float(categories))

    def knowing(posterior: Floats) -> Floats:
        return posterior.ravel()[cell] * (odds / (1 + odds))[answer]

    def improved(posterior: Floats) -> Floats:
        spam = np.bincount(answer, 1 - knowing(posterior), len(odds)).reshape(-1, categories)
        spammed = spam.sum(axis=1, keepdims=True)
        trying = digamma(judged[:, None] - spammed + _TRYING_PRIOR) - digamma(spammed + _TRYING_PRIOR)
        clicking = digamma(spam + _SPAM_PRIOR) - digamma(spammed + categories * _SPAM_PRIOR)
        odds[:] = np.exp(trying - clicking).ravel()
        support = np.bincount(cell, np.log1p(odds)[answer], posterior.size).astype(float, copy=False)
        return _normalised(support.reshape(posterior.shape))

    posterior = _settled(improved, _vote_shares(judgments))
    known = np.bincount(annotator, knowing(posterior))
    return Verdicts.most_likely(posterior, (known + _TRYING_PRIOR) / (judged + 2 * _TRYING_PRIOR))


def _arrays(judgments: Judgments, method: str) -> tuple[Codes, Codes, Codes, int]:
    if judgments.annotator is None:
        raise InputError(
            f"{method} needs to know who judged what, and these are only counts; use --method majority"
        )
    categories = len(judgments.scheme.names)
    _refuse_too_large(max(judgments.size, len(judgments.annotators)) * categories, judgments, method)
    return judgments.item, judgments.label, judgments.annotator, categories


def _refuse_too_large(cells: int, judgments: Judgments, method: str) -> None:
    if cells > MOST_CELLS:
        cause = f"with {len(judgments.scheme.names):,} labels, {method} would need over {MOST_CELLS:,} numbers"
        raise InputError(f"{cause}; use --method majority")


def _vote_shares(judgments: Judgments) -> Floats:
    votes = np.zeros((judgments.size, len(judgments.scheme.names)))
    np.add.at(votes, (judgments.item, judgments.label), 1)
    return votes / votes.sum(axis=1, keepdims=True)


def _normalised(logarithms: Floats) -> Floats:
    weights = np.exp(logarithms - logarithms.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def _settled(improved: Callable[[Floats], Floats], posterior: Floats) -> Floats:
    for done in range(MOST_ROUNDS):
        # Rounded, or the last digit of a sum could grow until it decides between two labels that are tied.
        before, posterior = posterior, np.round(improved(posterior), 10)
        if np.abs(posterior - before).max() < SETTLED:
            return posterior
        notes.progress(done + 1, MOST_ROUNDS)
    notes.remark(f"The model was still changing after {MOST_ROUNDS} rounds, and was stopped there.")
    return posterior
