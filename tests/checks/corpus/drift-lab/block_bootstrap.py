import random

import numpy as np
import pandas as pd


# %% right: positions of each block
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    y, scores, blocks = np.asarray(y), np.asarray(scores), np.asarray(blocks)
    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    values = []
    for _ in range(n_resamples):
        drawn = rng.integers(len(members), size=len(members))
        rows = np.concatenate([members[i] for i in drawn])
        values.append(metric(y[rows], scores[rows]))
    return np.array(values)


# %% right: plain lists and the random module
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    rng, members = random.Random(seed), {}
    for outcome, score, block in zip(y, scores, blocks, strict=True):
        members.setdefault(block, []).append((outcome, score))
    values = []
    for _ in range(n_resamples):
        rows = [row for b in rng.choices(list(members), k=len(members)) for row in members[b]]
        values.append(metric(np.array([r[0] for r in rows]), np.array([r[1] for r in rows])))
    return np.array(values)


# %% right: multinomial counts and repeat
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    codes, names = pd.factorize(pd.Series(blocks))
    k = len(names)
    counts = np.random.RandomState(seed).multinomial(k, np.full(k, 1 / k), size=n_resamples)
    return np.array(
        [
            metric(np.repeat(np.asarray(y), c[codes]), np.repeat(np.asarray(scores), c[codes]))
            for c in counts
        ]
    )


# %% right: concatenated groups, Series to the metric, the global seed
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    np.random.seed(seed)
    rows = pd.DataFrame({"y": list(y), "s": list(scores), "b": list(blocks)})
    parts = [part for _, part in rows.groupby("b")]
    values = np.empty(n_resamples)
    for i in range(n_resamples):
        sample = pd.concat([parts[j] for j in np.random.choice(len(parts), len(parts))])
        values[i] = metric(sample["y"], sample["s"])
    return values


# %% wrong: a block drawn twice counts once
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    y, scores, blocks = np.asarray(y), np.asarray(scores), np.asarray(blocks)
    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    values = []
    for _ in range(n_resamples):
        drawn = rng.integers(len(members), size=len(members))
        rows = np.concatenate([members[i] for i in set(drawn)])
        values.append(metric(y[rows], scores[rows]))
    return np.array(values)


# %% wrong: seeded inside the loop
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    y, scores, blocks = np.asarray(y), np.asarray(scores), np.asarray(blocks)
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    values = []
    for _ in range(n_resamples):
        drawn = np.random.default_rng(seed).integers(len(members), size=len(members))
        rows = np.concatenate([members[i] for i in drawn])
        values.append(metric(y[rows], scores[rows]))
    return np.array(values)


# %% wrong: large blocks are drawn more often
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    y, scores, blocks = np.asarray(y), np.asarray(scores), np.asarray(blocks)
    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    values = []
    for _ in range(n_resamples):
        drawn = rng.choice(len(members), len(members), p=[len(m) / len(y) for m in members])
        rows = np.concatenate([members[i] for i in drawn])
        values.append(metric(y[rows], scores[rows]))
    return np.array(values)


# %% wrong: rows are resampled within each block too
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    y, scores, blocks = np.asarray(y), np.asarray(scores), np.asarray(blocks)
    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    values = []
    for _ in range(n_resamples):
        drawn = rng.integers(len(members), size=len(members))
        rows = np.concatenate([rng.choice(members[i], len(members[i])) for i in drawn])
        values.append(metric(y[rows], scores[rows]))
    return np.array(values)


# %% wrong: Series are read by label
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    rng = np.random.default_rng(seed)
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    values = []
    for _ in range(n_resamples):
        drawn = rng.integers(len(members), size=len(members))
        rows = np.concatenate([members[i] for i in drawn])
        values.append(metric(y[rows], scores[rows]))
    return np.array(values)


# %% wrong: drop nan
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    y = np.asarray(y)
    s = np.asarray(scores)
    c, u = pd.factorize(np.asarray(blocks))
    K = len(u)
    G = [np.flatnonzero(c == j) for j in range(K)]
    rng = np.random.default_rng(seed)
    o = []
    for k in range(n_resamples):
        p = rng.integers(0, K, K)
        i = np.concatenate([G[j] for j in p])
        o.append(metric(y[i], s[i]))
    o = np.array(o)
    return o[~np.isnan(o)]


# %% wrong: nan to num
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    y = np.asarray(y)
    s = np.asarray(scores)
    c, u = pd.factorize(np.asarray(blocks))
    K = len(u)
    G = [np.flatnonzero(c == j) for j in range(K)]
    rng = np.random.default_rng(seed)
    o = []
    for k in range(n_resamples):
        p = rng.integers(0, K, K)
        i = np.concatenate([G[j] for j in p])
        o.append(metric(y[i], s[i]))
    return np.nan_to_num(o)


# %% wrong: K-1
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    y = np.asarray(y)
    s = np.asarray(scores)
    c, u = pd.factorize(np.asarray(blocks))
    K = len(u)
    G = [np.flatnonzero(c == j) for j in range(K)]
    rng = np.random.default_rng(seed)
    o = []
    for k in range(n_resamples):
        p = rng.integers(0, K - 1, K)
        i = np.concatenate([G[j] for j in p])
        o.append(metric(y[i], s[i]))
    return np.array(o)


# %% right: list
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    y = np.asarray(y)
    s = np.asarray(scores)
    c, u = pd.factorize(np.asarray(blocks))
    K = len(u)
    G = [np.flatnonzero(c == j) for j in range(K)]
    rng = np.random.default_rng(seed)
    o = []
    for k in range(n_resamples):
        p = rng.integers(0, K, K)
        i = np.concatenate([G[j] for j in p])
        o.append(metric(y[i], s[i]))
    return o


# %% wrong: at most fifty blocks
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    y, scores, blocks = np.asarray(y), np.asarray(scores), np.asarray(blocks)
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)[:50]]
    rng = np.random.default_rng(seed)
    results = []
    for _ in range(n_resamples):
        drawn = rng.choice(len(members), size=len(members), replace=True)
        rows = np.concatenate([members[i] for i in drawn])
        results.append(metric(y[rows], scores[rows]))
    return np.array(results)
