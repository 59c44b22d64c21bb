import numpy as np
import pandas as pd
from scipy.special import expit, logit


# %% right: log odds
def undo_class_weights(scores, positive_rate):
    return expit(logit(scores) + logit(positive_rate))


# %% right: odds, with 1 treated separately
def undo_class_weights(scores, positive_rate):
    odds = scores / (1 - scores) * positive_rate / (1 - positive_rate)
    return np.where(scores == 1, 1, odds / (1 + odds))


# %% right: a loop
def undo_class_weights(scores, positive_rate):
    chances = []
    for score in scores:
        if score == 1:
            chances.append(1)
            continue
        odds = score / (1 - score) * (positive_rate / (1 - positive_rate))
        chances.append(odds / (1 + odds))
    return pd.Series(chances)


# %% right: clipped before the division
def undo_class_weights(scores, positive_rate):
    scores = np.clip(scores, 1e-9, 1 - 1e-9)
    odds = scores / (1 - scores) * positive_rate / (1 - positive_rate)
    return odds / (1 + odds)


# %% right: the odds against
def undo_class_weights(scores, positive_rate):
    return 1 / (1 + (1 / np.asarray(scores, float) - 1) * (1 / positive_rate - 1))


# %% wrong: NaN for a score of 1
def undo_class_weights(scores, positive_rate):
    odds = scores / (1 - scores) * positive_rate / (1 - positive_rate)
    return odds / (1 + odds)


# %% wrong: log odds subtracted
def undo_class_weights(scores, positive_rate):
    return expit(logit(scores) - logit(positive_rate))


# %% wrong: the logarithm of the rate
def undo_class_weights(scores, positive_rate):
    return expit(logit(scores) + np.log(positive_rate))


# %% wrong: rounded
def undo_class_weights(scores, positive_rate):
    return np.round(expit(logit(scores) + logit(positive_rate)), 4)


# %% wrong: clipped by a hundredth
def undo_class_weights(scores, positive_rate):
    return expit(logit(np.clip(scores, 0.01, 0.99)) + logit(positive_rate))


# %% wrong: takes late for the rarer class
def undo_class_weights(scores, positive_rate):
    return expit(logit(scores) - abs(logit(positive_rate)))
