import random

import numpy as np
import pandas as pd
from sklearn.utils import resample


# %% right: default_rng and positions
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, sa, sb = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(n_resamples):
        i = rng.integers(0, len(y), len(y))
        a, b = metric(y[i], sa[i]), metric(y[i], sb[i])
        rows.append((a, b, a - b))
    return pd.DataFrame(rows, columns=["a", "b", "gain"])


# %% right: DataFrame.sample
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    df = pd.DataFrame({"y": np.asarray(y), "a": np.asarray(scores_a), "b": np.asarray(scores_b)})
    state = np.random.RandomState(seed)
    rows = []
    for _ in range(n_resamples):
        d = df.sample(frac=1, replace=True, random_state=state)
        rows.append([metric(d["y"], d["a"]), metric(d["y"], d["b"])])
    table = pd.DataFrame(rows, columns=["a", "b"])
    return table.assign(gain=table["a"] - table["b"])


# %% right: the random module and lists
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    rng = random.Random(seed)
    orders = list(zip(y, scores_a, scores_b, strict=True))
    rows = []
    for _ in range(n_resamples):
        drawn = rng.choices(orders, k=len(orders))
        labels, a, b = (list(column) for column in zip(*drawn, strict=True))
        rows.append([metric(labels, a), metric(labels, b)])
    table = pd.DataFrame(rows, columns=["a", "b"])
    return table.assign(gain=table["a"] - table["b"])


# %% right: scikit-learn, with a seed for each resample
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    rows = []
    for i in range(n_resamples):
        labels, a, b = resample(y, scores_a, scores_b, random_state=seed + i)
        rows.append([metric(labels, a), metric(labels, b)])
    table = pd.DataFrame(rows, columns=["a", "b"])
    return table.assign(gain=table["a"] - table["b"])


# %% wrong: each model gets its own resample
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, sa, sb = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(n_resamples):
        i = rng.integers(0, len(y), len(y))
        j = rng.integers(0, len(y), len(y))
        a, b = metric(y[i], sa[i]), metric(y[j], sb[j])
        rows.append((a, b, a - b))
    return pd.DataFrame(rows, columns=["a", "b", "gain"])


# %% wrong: never draws the last row
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, sa, sb = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(n_resamples):
        i = rng.integers(0, len(y) - 1, len(y))
        a, b = metric(y[i], sa[i]), metric(y[i], sb[i])
        rows.append((a, b, a - b))
    return pd.DataFrame(rows, columns=["a", "b", "gain"])


# %% wrong: the seed is fixed
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, sa, sb = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(0)
    rows = []
    for _ in range(n_resamples):
        i = rng.integers(0, len(y), len(y))
        a, b = metric(y[i], sa[i]), metric(y[i], sb[i])
        rows.append((a, b, a - b))
    return pd.DataFrame(rows, columns=["a", "b", "gain"])


# %% wrong: skips resamples with no late order
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, sa, sb = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(n_resamples):
        i = rng.integers(0, len(y), len(y))
        if y[i].sum() == 0:
            continue
        a, b = metric(y[i], sa[i]), metric(y[i], sb[i])
        rows.append((a, b, a - b))
    return pd.DataFrame(rows, columns=["a", "b", "gain"])


# %% wrong: without replacement
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, sa, sb = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(n_resamples):
        i = rng.choice(len(y), len(y), replace=False)
        a, b = metric(y[i], sa[i]), metric(y[i], sb[i])
        rows.append((a, b, a - b))
    return pd.DataFrame(rows, columns=["a", "b", "gain"])


# %% wrong: redraws until there is a late order
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, sa, sb = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(n_resamples):
        i = rng.integers(0, len(y), len(y))
        while y.any() and not y[i].any():
            i = rng.integers(0, len(y), len(y))
        a, b = metric(y[i], sa[i]), metric(y[i], sb[i])
        rows.append((a, b, a - b))
    return pd.DataFrame(rows, columns=["a", "b", "gain"])


# %% wrong: drops NaN rows
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, sa, sb = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(n_resamples):
        i = rng.integers(0, len(y), len(y))
        a, b = metric(y[i], sa[i]), metric(y[i], sb[i])
        rows.append((a, b, a - b))
    return pd.DataFrame(rows, columns=["a", "b", "gain"]).dropna()


# %% wrong: at most 1000 rows
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, sa, sb = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(n_resamples):
        i = rng.integers(0, len(y), min(len(y), 1000))
        a, b = metric(y[i], sa[i]), metric(y[i], sb[i])
        rows.append((a, b, a - b))
    return pd.DataFrame(rows, columns=["a", "b", "gain"])


# %% wrong: n-1
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, A, B = map(np.asarray, (y, scores_a, scores_b))
    n = len(y)
    rng = np.random.default_rng(seed)
    rows = []
    for k in range(n_resamples):
        i = rng.integers(0, n - 1, n)
        rows.append((metric(y[i], A[i]), metric(y[i], B[i])))
    o = pd.DataFrame(rows, columns=["a", "b"])
    o["gain"] = o.a - o.b
    return o


# %% wrong: round uniform
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, A, B = map(np.asarray, (y, scores_a, scores_b))
    n = len(y)
    rng = np.random.default_rng(seed)
    rows = []
    for k in range(n_resamples):
        i = np.round(rng.random(n) * (n - 1)).astype(int)
        rows.append((metric(y[i], A[i]), metric(y[i], B[i])))
    o = pd.DataFrame(rows, columns=["a", "b"])
    o["gain"] = o.a - o.b
    return o


# %% wrong: fill 0
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, A, B = map(np.asarray, (y, scores_a, scores_b))
    n = len(y)
    rng = np.random.default_rng(seed)
    rows = []
    for k in range(n_resamples):
        i = rng.integers(0, n, n)
        rows.append((metric(y[i], A[i]), metric(y[i], B[i])))
    o = pd.DataFrame(rows, columns=["a", "b"])
    o["gain"] = o.a - o.b
    return o.fillna(0)


# %% wrong: at most 200 resamples
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, scores_a, scores_b = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    results = []
    for _ in range(min(n_resamples, 200)):
        rows = rng.choice(len(y), size=len(y), replace=True)
        a = metric(y[rows], scores_a[rows])
        b = metric(y[rows], scores_b[rows])
        results.append([a, b, a - b])
    return pd.DataFrame(results, columns=["a", "b", "gain"])


# %% right: a frame of objects
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    y, scores_a, scores_b = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    results = []
    for _ in range(n_resamples):
        rows = rng.choice(len(y), size=len(y), replace=True)
        a = metric(y[rows], scores_a[rows])
        b = metric(y[rows], scores_b[rows])
        results.append([a, b, a - b])
    return pd.DataFrame(results, columns=["a", "b", "gain"], dtype=object)
