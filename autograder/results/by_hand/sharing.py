"""Put similar answers next to each other, and share the answers out among the markers."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import TfidfVectorizer

ALIKE = 0.3
"""The cosine distance under which two answers go to the same marker."""


def shared_out(questions: Sequence[Sequence[str]], markers: int) -> list[list[list[int]]]:
    """For each marker and each question, the numbers of their answers, in the order to mark them.

    A marker gets whole questions as far as equal shares allow: there are fewer guides to learn, and
    a hard marker is hard on everyone. A question that must be split is split at random, keeping
    alike answers together, so that the markers' means can be compared.
    """
    total, done = sum(map(len, questions)), 0
    shares: list[list[list[int]]] = [[[] for _ in questions] for _ in range(markers)]
    for question, texts in enumerate(questions):
        groups, marker_of = _groups(texts), {}
        for group in random.Random(0).sample(groups, len(groups)):
            marker_of[group[0]] = int((done + len(group) / 2) * markers / total)
            done += len(group)
        for group in groups:
            shares[marker_of[group[0]]][question] += group
    return shares


def _groups(texts: Sequence[str]) -> list[list[int]]:
    """Groups of alike answers, with similar groups next to each other."""
    if len(texts) < 2:
        return [[number] for number in range(len(texts))]
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, dtype=np.float32)
    vectors = words.fit_transform(f"answer {text}" for text in texts)  # none is without a word
    distances = np.clip(1 - (vectors @ vectors.T).toarray(), 0, None)
    tree = hierarchy.linkage(squareform(distances, checks=False), "average")
    labels, groups = hierarchy.fcluster(tree, ALIKE, "distance"), defaultdict(list)
    for number in hierarchy.leaves_list(tree):
        groups[labels[number]].append(int(number))
    return list(groups.values())
