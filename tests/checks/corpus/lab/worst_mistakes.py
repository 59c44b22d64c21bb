# %% right: nsmallest and nlargest
def worst_mistakes(frame, threshold, k=10):
    misses = frame[(frame["late"] == 1) & (frame["score"] < threshold)]
    alarms = frame[(frame["late"] == 0) & (frame["score"] >= threshold)]
    return misses.nsmallest(k, "score"), alarms.nlargest(k, "score")


# %% right: query, sort and a fresh index
def worst_mistakes(frame, threshold, k=10):
    ranked = frame.sort_values("score")
    misses = ranked.query("late == 1 and score < @threshold")
    alarms = ranked.query("late == 0 and score >= @threshold").iloc[::-1]
    return misses.head(k).reset_index(drop=True), alarms.head(k).reset_index(drop=True)


# %% right: sorted positions
def worst_mistakes(frame, threshold, k=10):
    late, score = list(frame["late"]), list(frame["score"])
    order = sorted(range(len(frame)), key=lambda i: score[i])
    misses = [i for i in order if late[i] and score[i] < threshold]
    alarms = [i for i in reversed(order) if not late[i] and score[i] >= threshold]
    return frame.iloc[misses[:k]], frame.iloc[alarms[:k]]


# %% right: an extra column for confidence
def worst_mistakes(frame, threshold, k=10):
    df = frame.assign(confidence=(frame["score"] - frame["late"]).abs())
    wrong = df[(df["score"] >= threshold) != (df["late"] == 1)]
    wrong = wrong.sort_values("confidence", ascending=False)
    return tuple(wrong[wrong["late"] == label].head(k) for label in (1, 0))


# %% wrong: misses nearest the threshold
def worst_mistakes(frame, threshold, k=10):
    misses = frame[(frame["late"] == 1) & (frame["score"] < threshold)]
    alarms = frame[(frame["late"] == 0) & (frame["score"] >= threshold)]
    return misses.nlargest(k, "score"), alarms.nlargest(k, "score")


# %% wrong: never looks at the threshold
def worst_mistakes(frame, threshold, k=10):
    misses = frame[(frame["late"] == 1)]
    alarms = frame[(frame["late"] == 0)]
    return misses.nsmallest(k, "score"), alarms.nlargest(k, "score")


# %% wrong: a score on the threshold is a miss
def worst_mistakes(frame, threshold, k=10):
    misses = frame[(frame["late"] == 1) & (frame["score"] <= threshold)]
    alarms = frame[(frame["late"] == 0) & (frame["score"] >= threshold)]
    return misses.nsmallest(k, "score"), alarms.nlargest(k, "score")


# %% wrong: fetches rows by label
def worst_mistakes(frame, threshold, k=10):
    misses = frame[(frame["late"] == 1) & (frame["score"] < threshold)]
    alarms = frame[(frame["late"] == 0) & (frame["score"] >= threshold)]
    return frame.loc[misses["score"].nsmallest(k).index], frame.loc[
        alarms["score"].nlargest(k).index
    ]


# %% wrong: the tail is not reversed
def worst_mistakes(frame, threshold, k=10):
    misses = frame[(frame["late"] == 1) & (frame["score"] < threshold)]
    alarms = frame[(frame["late"] == 0) & (frame["score"] >= threshold)]
    return misses.nsmallest(k, "score"), alarms.sort_values("score").tail(k)


# %% wrong: min both
def worst_mistakes(frame, threshold, k=10):
    m = frame[(frame.late == 1) & (frame.score < threshold)]
    a = frame[(frame.late == 0) & (frame.score >= threshold)]
    k = min(k, len(m), len(a))
    return m.sort_values("score").head(k), a.sort_values("score", ascending=False).head(k)


# %% wrong: fillna 0
def worst_mistakes(frame, threshold, k=10):
    frame = frame.fillna({c: 0 for c in frame.select_dtypes("number")})
    m = frame[(frame.late == 1) & (frame.score < threshold)]
    a = frame[(frame.late == 0) & (frame.score >= threshold)]
    return m.sort_values("score").head(k), a.sort_values("score", ascending=False).head(k)


# %% wrong: tail
def worst_mistakes(frame, threshold, k=10):
    m = frame[(frame.late == 1) & (frame.score < threshold)]
    a = frame[(frame.late == 0) & (frame.score >= threshold)]
    return m.sort_values("score").head(k), a.sort_values("score").iloc[len(a) - k :][::-1]


# %% wrong: at most a hundred
def worst_mistakes(frame, threshold, k=10):
    k = min(k, 100)
    late, flagged = frame["late"] == 1, frame["score"] >= threshold
    misses = frame[late & ~flagged].sort_values("score").head(k)
    false_alarms = frame[~late & flagged].sort_values("score", ascending=False).head(k)
    return misses, false_alarms
