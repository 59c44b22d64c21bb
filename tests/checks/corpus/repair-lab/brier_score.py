import numpy as np
from sklearn.metrics import brier_score_loss, mean_squared_error


# %% right: one line
def brier_score(y, chances):
    return ((chances - y) ** 2).mean()


# %% right: a loop
def brier_score(y, chances):
    return sum((p - outcome) ** 2 for outcome, p in zip(y, chances)) / len(y)


# %% right: scikit-learn's
def brier_score(y, chances):
    return brier_score_loss(y, chances)


# %% right: the mean squared error
def brier_score(y, chances):
    return mean_squared_error(y, chances)


# %% right: by outcome
def brier_score(y, chances):
    return float(np.where(y == 1, (1 - chances) ** 2, chances**2).mean())


# %% wrong: the variance of the errors
def brier_score(y, chances):
    return np.var(np.asarray(chances) - np.asarray(y))


# %% wrong: divided by one less
def brier_score(y, chances):
    return ((chances - y) ** 2).sum() / (len(y) - 1)


# %% wrong: each outcome counts for half
def brier_score(y, chances):
    return (((1 - chances[y == 1]) ** 2).mean() + (chances[y == 0] ** 2).mean()) / 2


# %% wrong: no mean
def brier_score(y, chances):
    return (chances - y) ** 2
