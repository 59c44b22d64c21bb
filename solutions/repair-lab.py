# ---
# jupyter:
#   week: week-04
#   after: lab
#   order: 3
# ---

# %% [markdown]
# # Repair lab: can this model save money?
#
# In the first lab, the model saved money on validation and lost money on test. The operations
# manager gives you one more week to fix it. You will try new features, a better way to validate,
# and a better way to decide.
#
# **This is a post-mortem**: a study of what went wrong. We chose these ideas after seeing test, so
# a good result here is only a proposal. It needs a trial on new orders.
#
# **Only part 1 is on [the core path](README.md#your-path).**
#
# | Part | The question | Path | Minutes |
# |---|---|---|---|
# | 1. New features | Does the seller's history help? | **core** | 40 |
# | 2. Rolling validation | Can one validation period choose a feature? | optional | 30 |
# | 3. Calibration | Can we turn scores into probabilities? | optional | 30 |
# | 4. A cost for each order | Should every order have the same threshold? | optional | 20 |
# | 5. The recommendation | How much do we save, and how sure are we? | optional | 30 |
#
# The checks and hints work as in the first lab. If you cannot finish a part, run its cells and
# continue. Only part 5 can use a function that you wrote in an earlier part.

# %%
import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from labkit import audit, models, orders, plots, weeks
from labkit.checks import Tutor
from labkit.display import viewer
from labkit.metrics import lift
from labkit.slack import dispatch_days, slack

tutor = Tutor("repair-lab", globals())
data = orders.with_sellers(orders.load())
show = viewer(data.source)
print(data.source)

# %% [markdown]
# If that line says *simulated*, the lab and your marks are the same. Always use the numbers that
# you see on your own screen.
#
# We put all the orders in one table, `history`. We treat an order's outcome as known when its
# promised day ends, at midnight. That time is in the column `known_at`.
#
# As before, a miss costs 10 and a false alarm 1, and every cost is per order. `try_features`
# repeats the first lab with extra features: it fits on train, chooses the cheapest threshold on
# validation, and scores test.

# %%
history = pd.concat(
    [
        data.train.assign(part="train"),
        data.valid.assign(part="valid"),
        data.test.assign(part="test"),
    ],
    ignore_index=True,
).assign(known_at=lambda rows: rows["promised_on"] + pd.Timedelta(days=1))


def bill(rows, flagged, miss_cost=10):
    """What each order costs: `miss_cost` for a miss, 1 for a false alarm, and otherwise 0."""
    late, flagged = rows["late"] == 1, np.asarray(flagged, dtype=bool)
    return miss_cost * (late & ~flagged) + 1 * (~late & flagged)


def try_features(**features):
    rows = history.assign(**features)
    train, valid, test = (rows[rows["part"] == part] for part in ("train", "valid", "test"))
    model = models.late_model(extra=list(features)).fit(train, train["late"])
    on_valid, on_test = (model.predict_proba(part)[:, 1] for part in (valid, test))
    threshold = audit.choose_threshold(valid["late"], on_valid, np.arange(5, 96) / 100)
    local = valid["same_state"].to_numpy()
    return {
        "validation lift": lift(valid["late"], on_valid),
        "validation ROC AUC, one state": roc_auc_score(valid["late"][local], on_valid[local]),
        "validation cost": bill(valid, on_valid >= threshold).mean(),
        "test lift": lift(test["late"], on_test),
        "test cost": bill(test, on_test >= threshold).mean(),
    }


original = {"original": try_features()}
show(pd.DataFrame(original))
print(f"On test, flagging nobody costs {bill(data.test, False).mean():.3f} per order.")

# %% [markdown]
# ### Rules for every exercise
#
# Hidden tests check only each exercise's rules and these two.
#
# - **Any index.** An argument with one value for each order may be a NumPy array or a pandas
#   Series. A Series or a DataFrame may have any index, even one with repeated labels, so select
#   rows by position and not by label. Series that are passed together have the same index.
# - **As asked.** Keep the `def` line as it is. Return the type, the names and the order of rows
#   that the exercise asks for. Do not round, and do not change the inputs.
#
# Extra columns in a result are fine. Use NumPy, pandas, SciPy, scikit-learn or plain loops, but
# not `labkit.audit`. A function that is right on ordinary inputs earns 60% of the points. If it
# also follows the rules, it earns the other 40%.
#
# ## 1. Try the hypotheses (40 minutes)
#
# *"Some sellers are always slow. Why does the model not know who they are?"*
#
# Here we test two hypotheses from move 5 of the first lab. The first is that some sellers are slow
# to send their parcels. The quickest try is to give the model each seller's late rate.
#
# **Guess.** How much will the lift rise on validation? And on test?

# %%
overall_rate = history.groupby("seller_id")["late"].transform("mean")
with_overall = {"seller's overall rate": try_features(seller_rate=overall_rate)}
show(pd.DataFrame(original | with_overall))

# %% [markdown]
# *"Wonderful. The engineers will compute it at the moment of each purchase. What do they need?"*
#
# At that moment, they can use only the outcomes that are already known. A new seller has no known
# outcomes. So we add some imaginary orders to every seller. `weight` is the number of these
# orders, and `prior` is their late rate. This is called **smoothing**, and a feature of this kind
# is called a **target encoding**.
#
# $$\text{past rate} = \frac{\text{late} + \text{weight} \times \text{prior}}{n + \text{weight}}$$
#
# Here $n$ is the number of the seller's orders whose outcome is known, and *late* is how many of
# those were late.
#
# **By hand.** With `prior=0.05` and `weight=20`, what is the past rate of each order?
#
# | | A | B | C | D | E |
# |---|---|---|---|---|---|
# | **seller** | s1 | s1 | s2 | s1 | s1 |
# | **purchased** | 1 May | 3 May | 12 May | 14 May | 25 May |
# | **known** | 10 May | 20 May | 22 May | 28 May | 30 May |
# | **late** | 1 | 0 | 1 | 1 | 0 |
#
# <details><summary>Answer</summary>
#
# A, B and C get (0 + 1) / (0 + 20) = 0.05. B was bought after A, but A's outcome was not known
# yet, and C has another seller. When D is bought, A's outcome is known: (1 + 1) / (1 + 20) =
# 0.095. For E, the outcomes of A and B are known: (1 + 1) / (2 + 20) = 0.091.
#
# </details>
#
# ### Exercise: `past_rate`
#
# `frame` has the columns `purchased_at` and `known_at` (each a date and time), `late` (0 or 1), and
# the column that `by` names, such as `"seller_id"`. No value is missing. For each row, take the
# rows with the same value of `by` whose `known_at` is before this row's `purchased_at`, and use the
# formula above. Return an array or a Series with one rate for each row, in the frame's order.
#
# - **Strictly before.** An outcome that becomes known at exactly the time of the purchase does
#   not count. An outcome from one second earlier counts.
# - **Any order.** The rows may come in any order, and not only by time.
# - **Other settings.** `by` may name any column of text or whole numbers. `prior` may be any rate
#   from 0 to 1, and `weight` any number above 0.
#
# Speed earns no points, but the next cell gives your function about 90,000 orders. That takes
# seconds with NumPy arrays, and a minute or more if you filter a DataFrame once for each row.


# %% exercise="past_rate" points=8
def past_rate(frame, by, prior=0.05, weight=20):
    ### BEGIN SOLUTION
    bought, known = frame["purchased_at"].to_numpy(), frame["known_at"].to_numpy()
    late = frame["late"].to_numpy()
    rates = np.empty(len(frame))
    for rows in frame.groupby(by).indices.values():
        for row in rows:
            past = rows[known[rows] < bought[row]]
            rates[row] = (late[past].sum() + weight * prior) / (len(past) + weight)
    return rates
    ### END SOLUTION


# %% [markdown]
# **Guess.** Now we give the model your past rate. What will the lift be on validation, and on
# test?

# %%
if tutor.ready("past_rate"):
    # A few sellers at a time, so that a plain loop has fewer rows to search.
    batches = history[["seller_id", "purchased_at", "known_at", "late"]].groupby(
        pd.factorize(history["seller_id"])[0] % 100
    )
    known_rate = pd.concat(
        pd.Series(
            np.asarray(past_rate(batch.reset_index(drop=True), "seller_id"), float), batch.index
        )
        for _, batch in batches
    )
    with_past = {"seller's past rate": try_features(seller_rate=known_rate)}
    show(pd.DataFrame(original | with_overall | with_past))

# %% [markdown]
# To see where the difference comes from, we use each rate alone as a score, for small sellers and
# for large ones. A ROC AUC of 0.5 is a random ranking, and 1 is a perfect one.

# %%
if tutor.ready("past_rate"):
    rated = history.assign(overall=overall_rate, past=known_rate)
    seller_size = history.groupby("seller_id")["late"].transform("size")
    band_names = ["1 to 3", "4 to 10", "11 to 50", "over 50"]
    bands = pd.cut(seller_size, [0, 3, 10, 50, np.inf], labels=band_names)
    by_size = {
        f"{band}\n({len(rows):,} orders)": {
            "seller's overall rate": roc_auc_score(rows["late"], rows["overall"]),
            "seller's past rate": roc_auc_score(rows["late"], rows["past"]),
        }
        for band, rows in rated.groupby(bands, observed=True)
    }
    words = "The seller's number of orders", "ROC AUC", "For which sellers does the rate work?"
    show(plots.lines(pd.DataFrame(by_size).T, *words, (0.5, "a random ranking")))

# %% [markdown]
# When a feature holds information that is not available at the time of the prediction, we call that
# **leakage** (also *target leakage* or *data leakage*).
#
# A seller's late rate also counts delays on the road, so it is not quite our hypothesis. We also
# try the seller's mean **dispatch days**, from purchase to sending, on earlier orders.
#
# The second hypothesis is the doubtful pattern in the ten most confident misses: an unusually long
# promise is a warning. The *relative promise* is the promise divided by train's median promise for
# the same **pair of states**, the seller's and the customer's.

# %%
pair = history["seller_state"] + " to " + history["customer_state"]
train_promises = history["promised_days"][history["part"] == "train"]
usual_promise = pair.map(train_promises.groupby(pair).median()).fillna(train_promises.median())
with_relative = {
    "relative promise": try_features(relative=history["promised_days"] / usual_promise)
}
with_dispatch = {"seller's dispatch days": try_features(dispatch=dispatch_days(history))}
show(pd.DataFrame(original | with_dispatch | with_relative))

# %% [markdown]
# **What do you conclude?** Why do the seller's two rates give such different results? Why did the
# test set not warn us? Do the results support either hypothesis? Does any feature repair the
# model?

# %% [markdown] question="the_leak" points=4
# The overall rate raises the validation lift from 2.34 to 2.75. With the past rate it falls to
# 2.03. The overall rate is leakage: it includes the order's own outcome, and later outcomes. For a
# seller with one order it is simply the label, so its ROC AUC is near 1 for the smallest sellers.
# Test did not warn us, because its rows were built in the same way: its lift of 3.76 has the same
# leak.
#
# Slow sellers get some support. Dispatch days raise the ROC AUC within one state from 0.59 to 0.62,
# and lower the validation cost from 0.669 to 0.644. But the test cost rises to 0.590. The relative
# promise changes almost nothing. No feature repairs the model: flagging nobody, at 0.440, is
# cheaper on test than all of them.
#
# **Marking guide.** The model answers quote all the real orders. On simulated orders, dispatch days
# do not help on validation. The second point needs the order's own outcome, or later ones. The last
# needs the test costs of the features that do not leak.
#
# - 1: Compares the two seller rates, with figures from your own output.
# - 1: Explains why the two rates give different results.
# - 1: Explains why the test set gave no warning.
# - 1: Judges both hypotheses, and whether the model is repaired, with figures that can be trusted.

# %% [markdown]
# Read more in the lesson:
# [the two hypotheses](README.md#testing-the-two-hypotheses).
# **On the core path, go to the end of this notebook now.**
#
# ## 2. Optional: validate month by month (30 minutes)
#
# *"A promise of ten days is easy when parcels move fast, and hard when they move slowly. Can you
# use that?"*
#
# **Slack** means spare time. This feature compares the promise with the time that we expect the
# parcel to need:
#
# $$\text{slack} = \log \frac{\text{promised days}}{\text{seller's days} + \text{carrier's days}}$$
#
# The seller's days are the dispatch days of part 1, over the last 90 days. The *carrier* transports
# the parcel. Its days are the mean for this pair of states, over the last 21 days. Both use only
# what was known at the purchase, so slack does not leak.
#
# **We had seen test when we chose slack.** We tried about twelve versions, and kept one that looked
# good on test.
#
# **Guess.** Will slack raise the lift? Run the next cell. Then decide from the validation rows
# alone: would you keep slack?

# %%
slacks = slack(history)
with_slack = {"slack": try_features(slack=slacks)}
show(pd.DataFrame(original | with_slack))

# %% [markdown]
# That decision depends on only two months, March and April, and months differ a lot. **Rolling
# validation** (also called *time series cross-validation* or *backtesting*) uses many periods. On
# the first day of each month, we fit a new model on the outcomes that are known by then. We score
# that month's orders with it, and move on to the next month.
#
# **By hand.** It is 1 May. Which orders may the model learn from, and which does it score?
#
# | | A | B | C | D | E |
# |---|---|---|---|---|---|
# | **purchased** | 2 March | 10 April | 25 April | 31 May, 18:00 | 1 June |
# | **known** | 20 March | 1 May | 15 May | 20 June | 18 June |
#
# <details><summary>Answer</summary>
#
# It learns from A and B, and it scores D. C was bought in April, but its outcome is not known yet,
# so May does not use it at all. E belongs to June.
#
# </details>
#
# ### Exercise: `rolling_splits`
#
# `frame` has the columns `purchased_at` (a date and time) and `known_at` (a date, at midnight).
# `first` and `last` are `pd.Timestamp`s, each the first day of a month, at midnight. Return a list
# with one pair `(past, current)` for each month from `first` to `last`, both included, earliest
# first. Each pair holds two DataFrames:
#
# 1. `past`: the rows whose outcome is known on the month's first day;
# 2. `current`: the rows purchased in that month.
#
# The rows may come in any order, in `frame` and in your result.
#
# - **The first day.** A row whose `known_at` is the month's first day belongs in `past`.
# - **Whole months.** A month starts at midnight on its first day, and includes all of its last day.
# - **Empty months.** Every month gets its pair, even if `past` or `current` has no rows.
# - **Other columns.** Keep all the columns of `frame`. Some have missing values: keep those rows.


# %% exercise="rolling_splits" points=6
def rolling_splits(frame, first, last):
    ### BEGIN SOLUTION
    purchase_month = frame["purchased_at"].dt.to_period("M")
    splits = []
    for start in pd.date_range(first, last, freq="MS"):
        past = frame[frame["known_at"] <= start]
        current = frame[purchase_month == start.to_period("M")]
        splits.append((past, current))
    return splits
    ### END SOLUTION


# %% [markdown]
# We now fit 28 models: one with slack and one without, for each of 14 months. This takes a while.
# These models have no class weights, and they flag an order when its score is at least 1/11. Part 3
# explains that threshold. Here "original" means the original *features*. Its model is not the one
# from part 1, so its costs are different.
#
# **Guess.** In how many of the ten months before test will slack give the higher ROC AUC?


# %%
def next_scores(past, current, extra):
    model = models.late_model(balanced=False, extra=extra).fit(past, past["late"])
    return model.predict_proba(current)[:, 1]


if tutor.ready("rolling_splits"):
    span = pd.Timestamp("2017-07-01"), pd.Timestamp("2018-08-01")
    rolled = pd.concat(
        [
            current.assign(
                without=next_scores(past, current, []),
                with_slack=next_scores(past, current, ["slack"]),
            )
            for past, current in rolling_splits(history.assign(slack=slacks), *span)
        ],
        ignore_index=True,
    )
    rolled_month = rolled["purchased_at"].dt.to_period("M").rename("month")
    monthly_auc = pd.DataFrame(
        {
            month.start_time: {
                "original": roc_auc_score(rows["late"], rows["without"]),
                "with slack": roc_auc_score(rows["late"], rows["with_slack"]),
            }
            for month, rows in rolled.groupby(rolled_month)
        }
    ).T
    words = "Month of purchase (test starts in May 2018)", "ROC AUC", "Which model ranks better?"
    show(plots.lines(monthly_auc, *words))
    wins = (monthly_auc["with slack"] > monthly_auc["original"])[:"2018-04"].sum()
    print(f"Slack has the higher ROC AUC in {wins} of the 10 months before test.")

# %% [markdown]
# A better ranking does not always save money. Here is the cost per order in each month. Below it
# are the savings of the model with slack, each with a 95% interval. Orders of one week are often
# late together, so the intervals come from a bootstrap that resamples whole weeks.


# %%
def with_intervals(savings, rows):
    """The mean of each column of `savings`, which has one row for each order, and its interval."""
    by_week = savings.groupby(weeks.week_of(rows))
    return weeks.interval(by_week.mean(), by_week.size())


if tutor.ready("rolling_splits"):
    bills = pd.DataFrame(
        {
            "flag nobody": bill(rolled, False),
            "original": bill(rolled, rolled["without"] >= 1 / 11),
            "with slack": bill(rolled, rolled["with_slack"] >= 1 / 11),
        }
    )
    period = np.where(rolled["part"] == "test", "test months", "ten months before test")
    rolling_costs = bills.groupby(period).mean()
    show(pd.concat([bills.groupby(rolled_month.astype(str)).mean(), rolling_costs]))

    slack_saves = bills[["original", "flag nobody"]].sub(bills["with slack"], axis=0)
    rolling_savings = pd.concat(
        {
            name: with_intervals(rows.add_prefix("saving against: "), rolled)
            for name, rows in slack_saves.groupby(period)
        }
    )
    show(rolling_savings)

# %% [markdown]
# **What do you conclude?** What does the single validation period say about slack, and what do the
# ten months say? Which do you trust more, and why? Does the model with slack beat flagging nobody
# in the test months? Give one reason why its results may be too optimistic.

# %% [markdown] question="one_split" points=4
# The single period rejects slack: the validation lift falls from 2.34 to 2.06. The ten months
# prefer it. It has the higher ROC AUC in nine, and saves 0.036 per order against the original,
# although that interval starts at about 0. I trust the ten months more, because they cover more
# kinds of month. Validation holds only March, where the two ROC AUCs are almost equal, and April,
# the one month of the ten where slack ranks worse. Most of the saving against flagging nobody comes
# from one crisis, in February and March.
#
# In the test months, slack removes the loss: 0.433 against 0.482, with 0.440 for flagging nobody.
# But the interval of the saving against flagging nobody is about -0.07 to 0.09, so it does not
# clearly beat doing nothing. And slack was chosen from a dozen versions by people who could see
# these months, so its results are probably too good.
#
# **Marking guide.** The single period may mislead because it is short and not typical. Rolling
# validation also refits each month without class weights, so accept that as a reason for the
# change. Slack was chosen with the test months in view.
#
# - 1: Reports what the single period and the ten months say about slack, with figures.
# - 1: Says which of the two you trust more, with a reason.
# - 1: Uses an interval to say whether slack beats flagging nobody in the test months.
# - 1: Gives a reason why the results of slack may be too optimistic.

# %% [markdown]
# Read more in the lesson:
# [rolling validation](README.md#rolling-validation).
#
# ## 3. Optional: turn scores into probabilities (30 minutes)
#
# *"Why do you search for a threshold? You know the costs. Can't you calculate it?"*
#
# We can, if we know an order's real **probability** (its chance) $p$ of being late. If we do not
# flag it, the **expected cost** is $10p$. If we flag it, the expected cost is $1 - p$. So we should
# flag when $10p \ge 1 - p$, which is when $p \ge 1/11$.
#
# But our original model's scores are not probabilities. It was fitted with **balanced class
# weights**, as if half of all orders were late. We can undo that with **odds**. A probability $p$
# has the odds $p / (1 - p)$, and odds $o$ give back the probability $o / (1 + o)$. The weights
# changed the odds of every order by about the same factor, so:
#
# $$\text{real odds} = \text{odds of the score} \times \text{odds of the late rate in train}$$
#
# **Guess.** Which probability does a score of 0.5 mean?
#
# **By hand.** In train, 20% of the orders were late. Turn these scores into probabilities.
#
# | score | 0.5 | 0.8 | 0.2 | 0 | 1 |
# |---|---|---|---|---|---|
#
# <details><summary>Answer</summary>
#
# The odds of 20% are 1/4. The first three scores have the odds 1, 4 and 1/4, so the real odds are
# 1/4, 1 and 1/16. The probabilities are 0.2, 0.5 and 1/17. The scores 0 and 1 do not change.
#
# </details>
#
# ### Exercise: `undo_class_weights`
#
# `scores` come from a model with balanced class weights. `positive_rate` is the late rate of its
# training data, above 0 and below 1. Return an array or a Series with the probability for each
# score.
#
# - **Scores of 0 and 1.** A score of 0 gives the probability 0, and a score of 1 gives the
#   probability 1.


# %% exercise="undo_class_weights" points=4
def undo_class_weights(scores, positive_rate):
    ### BEGIN SOLUTION
    scores = np.asarray(scores)
    late = scores * positive_rate
    on_time = (1 - scores) * (1 - positive_rate)
    return late / (late + on_time)
    ### END SOLUTION


# %% [markdown]
# How do we judge probabilities? The **Brier score** is the mean of $(p - \text{outcome})^2$,
# where the outcome is 1 for a late order and 0 for the others. Lower is better, and 0 is perfect.
#
# **By hand.** What is the Brier score of these probabilities?
#
# | late | 1 | 0 | 0 | 1 | 0 |
# |---|---|---|---|---|---|
# | **probability** | 0.8 | 0.1 | 0.5 | 0.4 | 0.2 |
#
# <details><summary>Answer</summary>
#
# (0.04 + 0.01 + 0.25 + 0.36 + 0.04) / 5 = 0.14.
#
# </details>
#
# ### Exercise: `brier_score`
#
# `y` holds 0 and 1, and `chances` holds numbers from 0 to 1. Return the Brier score, as one number.
#
# - **One outcome only.** Your function must also work when every order is late, or when none is.


# %% exercise="brier_score" points=3
def brier_score(y, chances):
    ### BEGIN SOLUTION
    errors = np.asarray(chances) - np.asarray(y)
    return np.mean(errors**2)
    ### END SOLUTION


# %% [markdown]
# We can also *learn* how to turn scores into probabilities, from orders that the model was not
# fitted on. This is called **calibrating** the model. There are two common methods of
# calibration.
#
# - **Platt scaling** fits a logistic regression that predicts the outcome from the logarithm of
#   the score's odds (`logit`).
# - **Isotonic regression** fits a curve of steps that never goes down.
#
# We fit both on validation. Then we ask which score each of them turns into a probability of 1/11.
#
# **Guess.** Will that be near the threshold that the first lab found by searching?

# %%
valid, test = models.scored(data)
train_rate = data.train["late"].mean()
platt = LogisticRegression().fit(logit(valid[["score"]]), valid["late"])
isotonic = IsotonicRegression(out_of_bounds="clip").fit(valid["score"], valid["late"])
calibrators = {
    "Platt": lambda rows: platt.predict_proba(logit(rows[["score"]]))[:, 1],
    "isotonic": lambda rows: isotonic.predict(rows["score"]),
}

candidates = pd.DataFrame({"score": np.arange(5, 96) / 100})
thresholds_found = {
    "by searching": audit.choose_threshold(valid["late"], valid["score"], candidates["score"]),
    **{
        f"{name} reaches 1/11": candidates["score"][method(candidates) >= 1 / 11].min()
        for name, method in calibrators.items()
    },
}
show(pd.Series(thresholds_found, name="threshold on the score"))

# %% [markdown]
# Now we compare all the methods, and flag at 1/11 with each. The last row is a baseline with no
# model: it gives every order the late rate of train. The sum of the probabilities is a forecast of
# the number of late orders.
#
# **Guess.** Which method has the best Brier score on validation? Will it also be the best on test?

# %%
if tutor.ready("undo_class_weights", "brier_score"):
    methods = {
        "raw scores": lambda rows: rows["score"],
        "weights undone": lambda rows: undo_class_weights(rows["score"], train_rate),
        **calibrators,
        "train's late rate": lambda rows: np.full(len(rows), train_rate),
    }
    on_valid, on_test = (
        pd.DataFrame({name: np.asarray(method(rows), float) for name, method in methods.items()})
        for rows in (valid, test)
    )
    calibration = pd.DataFrame(
        {
            name: {
                "validation Brier": float(brier_score(valid["late"], on_valid[name])),
                "validation cost": bill(valid, on_valid[name] >= 1 / 11).mean(),
                "test Brier": float(brier_score(test["late"], on_test[name])),
                "test cost": bill(test, on_test[name] >= 1 / 11).mean(),
            }
            for name in methods
        }
    ).T.assign(**{"test forecast": on_test.sum().round().astype(int)})
    show(calibration)
    print(f"In fact, {test['late'].sum():,} test orders were late.")

    forecasts = pd.concat(
        chances[["weights undone", "Platt"]].assign(late=rows["late"], week=weeks.week_of(rows))
        for chances, rows in [(on_valid, valid), (on_test, test)]
    ).rename(columns={"late": "really late"})
    words = "Week of purchase (test starts on 1 May)", "Mean probability, or late rate"
    title = "Do the probabilities match what happened?"
    show(plots.lines(forecasts.groupby("week").mean(), *words, title, percent=True))

# %% [markdown]
# **What do you conclude?** Compare the score at which Platt scaling reaches 1/11 with the
# threshold from the search. Which methods look best on validation, and what happens to them on
# test? Why? On test, is any method clearly better than the baseline in the last row, by its Brier
# score or by its cost?

# %% [markdown] question="calibration" points=4
# They agree: Platt reaches 1/11 at a score of 0.46, and the search found 0.48. So the search was
# finding the score at which 1 in 11 validation orders was late.
#
# Platt and isotonic have the best Brier scores on validation, about 0.095, but they were fitted on
# those same orders. On test they are worse than undoing the weights, 0.054 against 0.043, and they
# forecast about 3,200 late orders where there were 1,115. They learned validation's late rate of
# 12%, which came from the crisis in March, and only 4% of test was late.
#
# On test, the baseline's Brier score is as good as that of any method, and none costs less than
# flagging nobody. So calibration alone does not make this model save money. Its probabilities are
# too high when the months are calm.
#
# **Marking guide.** The third point needs that Platt and isotonic learned validation's unusually
# high late rate. The conclusion is that calibration alone saves no money.
#
# - 1: Compares the calculated threshold with the one from the search, with figures.
# - 1: Says which methods are best on validation, and how they do on test, with figures.
# - 1: Explains the change from validation to test.
# - 1: Compares the methods with the baseline or with flagging nobody, and draws a conclusion.

# %% [markdown]
# Read more in the lesson:
# [calibration](README.md#platt-scaling-isotonic-regression-and-the-brier-score).
#
# ## 4. Optional: give each order its own cost (20 minutes)
#
# *"A late sofa hurts us more than a late phone case. Why do you treat them the same?"*
#
# Suppose that the cost of a miss is proportional to the price. An order with the average price
# still costs 10, and an order with twice that price costs 20. This is our assumption: the data does
# not tell us what a late order costs.
#
# The rule from part 3 still works. Flag an order when the expected cost of flagging is at most
# the expected cost of not flagging:
#
# $$(1 - p) \times \text{alarm cost} \le p \times \text{miss cost}$$
#
# Each order now has its own threshold. This is called **cost-sensitive** decision making. It needs
# probabilities: a ranking is not enough.
#
# **Guess.** Can it be right to flag an order with a probability of 2%, and not one with a
# probability of 30%?
#
# **By hand.** A false alarm costs 1. Which of these orders do we flag?
#
# | | A | B | C | D | E |
# |---|---|---|---|---|---|
# | **probability** | 0.02 | 0.3 | 0.1 | 0.25 | 0.05 |
# | **miss cost** | 100 | 2 | 9.5 | 3 | 10 |
#
# <details><summary>Answer</summary>
#
# For A, flagging is expected to cost 0.98, and not flagging 2. So we flag A. We also flag C (0.9
# < 0.95) and D (0.75 = 0.75). We do not flag B (0.7 > 0.6) or E (0.95 > 0.5).
#
# </details>
#
# ### Exercise: `flag_by_cost`
#
# `chances` and `miss_costs` have one value for each order, and every cost is above 0. Return an
# array or a Series with True for each order to flag, and False for the others.
#
# - **Equal costs.** If the two expected costs are equal, flag the order.
# - **Other costs.** `alarm_cost` is one number, and it is not always 1.
# - **Probabilities of 0 and 1.** An order with the probability 0 is never flagged, and an order
#   with the probability 1 always is.


# %% exercise="flag_by_cost" points=4
def flag_by_cost(chances, miss_costs, alarm_cost=1):
    ### BEGIN SOLUTION
    chances, miss_costs = np.asarray(chances), np.asarray(miss_costs)
    if_flagged = (1 - chances) * alarm_cost
    if_not_flagged = chances * miss_costs
    return if_flagged <= if_not_flagged
    ### END SOLUTION


# %% [markdown]
# For the probabilities, we fit the original model without class weights. That gives nearly the
# same probabilities as undoing the weights. An order's `size` is its price divided by the mean
# price in train. A miss now has another cost, so do not compare the next table with earlier ones.
#
# **Guess.** On test, will a threshold for each order cost less than flagging nobody?

# %%
priced = models.scored(data, balanced=False)[1].rename(columns={"score": "chance"})
priced = priced.assign(size=priced["price"] / data.train["price"].mean())

if tutor.ready("flag_by_cost"):
    own_flags = np.asarray(flag_by_cost(priced["chance"], 10 * priced["size"]), dtype=bool)
    policies = {
        "flag nobody": np.zeros(len(priced), dtype=bool),
        "one threshold, 1/11": priced["chance"] >= 1 / 11,
        "a threshold for each order": own_flags,
    }
    own_bills = pd.DataFrame(
        {name: bill(priced, flags, 10 * priced["size"]) for name, flags in policies.items()}
    )
    own_costs = pd.DataFrame(
        {"share flagged": pd.DataFrame(policies).mean(), "cost": own_bills.mean()}
    )
    own_savings = with_intervals(own_bills.rsub(own_bills["flag nobody"], axis=0), priced)
    show(own_costs.join(own_savings.rename(columns={"estimate": "saving"})))
    print("The last row's saving, if we resample blocks of neighbouring weeks:")
    own_blocks = weeks.by_blocks(own_bills["flag nobody"] - own_bills.iloc[:, -1], priced)
    show(own_blocks, plots.flags_by_price(priced.assign(flagged=own_flags), 1 / 11))

# %% [markdown]
# **What do you conclude?** Compare "one threshold" with "a threshold for each order". Which
# orders do they treat differently? What does each cost, compared with flagging nobody? Why is a
# ranking not enough for the second policy?

# %% [markdown] question="own_costs" points=3
# A threshold for each order flags expensive orders even when their probability is low, and skips
# cheap orders even when their probability is high. It costs 0.353 per order, against 0.453 with one
# threshold and 0.490 for flagging nobody. The saving of 0.137 is likely, but not certain: its
# interval is 0.02 to 0.25 from single weeks, and starts at about 0 from longer blocks.
#
# The policy multiplies the probability by a cost, so the probability's value matters, and not only
# its rank. The raw scores are several times too high, so with them we would flag far too many
# orders.
#
# **Marking guide.** An expected cost needs the value of the probability. On simulated orders the
# saving is smaller, and its interval includes 0.
#
# - 1: Says which orders the two policies treat differently.
# - 1: Compares the cost with one threshold and with flagging nobody, with figures.
# - 1: Explains why a ranking is not enough for a threshold for each order.

# %% [markdown]
# Read more in the lesson:
# [a threshold for each order](README.md#cost-sensitive-decisions-a-threshold-for-each-order).
#
# ## 5. Optional: the saving curve and your recommendation (30 minutes)
#
# *"Nobody here is sure that a miss costs 10. What if it is 3, or 50? And do I need your model?"*
#
# The **cost ratio** is the cost of a miss at the average price, divided by the cost of a false
# alarm. A **saving curve** shows the saving at each ratio. It is a *sensitivity analysis*: it
# shows whether our decision depends on a number that we guessed.
#
# **By hand.** The ratio is 10, so a miss costs 10 × size. A false alarm costs 1. What is the
# saving per order, compared with flagging nobody?
#
# | | A | B | C | D | E |
# |---|---|---|---|---|---|
# | **late** | 1 | 0 | 1 | 0 | 0 |
# | **probability** | 0.1 | 0.2 | 0.1 | 0.02 | 0.3 |
# | **size** | 2 | 1 | 0.5 | 1 | 0.1 |
#
# <details><summary>Answer</summary>
#
# The miss costs are 20, 10, 5, 10 and 1, so we flag A and B. B is a false alarm (1) and C is a miss
# (5), so the cost is 6 / 5 = 1.2. Flagging nobody misses A and C: 25 / 5 = 5. The saving is 3.8.
#
# </details>
#
# ### Exercise: `saving_curve`
#
# `y` (0 or 1), `chances` and `sizes` have one value for each order. `ratios` is an array of
# different numbers above 0. At each ratio, a miss costs `ratio * size` and a false alarm costs 1.
# Flag the orders as `flag_by_cost` does: you may call it. Return a DataFrame with one row for each
# ratio, with the ratios as its index, and with three columns:
#
# 1. `cost`: the cost per order of these flags;
# 2. `cost_nobody`: the cost per order of flagging nobody;
# 3. `saving`: `cost_nobody` minus `cost`. It is negative if the flags lose money.
#
# Keep the rows in the order of `ratios`.
#
# - **Calm weeks.** Your function must also work when no order is late, and when no order is
#   flagged.


# %% exercise="saving_curve" points=5
def saving_curve(y, chances, sizes, ratios):
    ### BEGIN SOLUTION
    late, rows = np.asarray(y) == 1, []
    for ratio in ratios:
        miss_costs = ratio * np.asarray(sizes)
        flagged = np.asarray(flag_by_cost(chances, miss_costs))
        cost = np.mean(miss_costs * (late & ~flagged) + (~late & flagged))
        nobody = np.mean(miss_costs * late)
        rows.append({"cost": cost, "cost_nobody": nobody, "saving": nobody - cost})
    return pd.DataFrame(rows, index=ratios)
    ### END SOLUTION


# %% [markdown]
# We call your function for each week of test, and resample the weeks to get an interval.
#
# Flagging nobody is not the only policy without a model. The **price rule** gives every order the
# same probability, the late rate of train, and then flags by cost. So it flags the expensive
# orders. At a high ratio it flags almost everybody. The next cell gives our saving against each of
# these two policies. The difference between the two estimates is the price rule's own saving.
#
# **Guess.** At a ratio of 10, how much of our saving does the price rule get without the model?

# %%
RATIOS = np.array([2, 3, 5, 10, 20, 30, 50, 100])


def weekly_savings(rows):
    """A row for each week, and a column for each ratio."""
    curves = {
        week: saving_curve(part["late"], part["chance"], part["size"], RATIOS)["saving"].to_numpy()
        for week, part in rows.groupby(weeks.week_of(rows))
    }
    return pd.DataFrame(curves, index=pd.Index(RATIOS, name="ratio")).T


if tutor.ready("saving_curve"):
    by_model, by_price = weekly_savings(priced), weekly_savings(priced.assign(chance=train_rate))
    week_sizes = weeks.week_of(priced).value_counts()
    saving_tables = {
        "Against flagging nobody": weeks.interval(by_model, week_sizes),
        "Against the price rule": weeks.interval(by_model - by_price, week_sizes),
    }
    show(pd.concat(saving_tables, axis=1), plots.saving_curves(saving_tables))

# %% [markdown]
# We scored both policies on the *same* orders. A trial that gives each policy its own orders has
# much wider intervals. But only a control group, chosen at random, can show how many delays a flag
# prevents.
#
# **What do you recommend?** Write to the operations manager, in about 200 words. Say which policy
# you propose, how much it saves and how sure you are. Say at which cost ratios the model beats the
# price rule, and why these numbers may be too optimistic. Then describe a trial on new orders: what
# you compare, on which orders, for how long, and which result would make you stop. Your intervals
# come from 18 weeks.

# %% [markdown] question="recommendation" points=5
# I propose a trial of flagging by expected cost, with a threshold for each order. If an average
# miss costs 10 false alarms, it would have saved 0.137 per order from May to August, against
# flagging nobody (95% interval: about 0 to 0.25).
#
# Most of that saving needs no model. Flagging the expensive orders gets all but 0.022 of it, and
# the interval for that rest includes 0. The model seems to add something at ratios of 20 and more.
# At 5 or less, we cannot show any saving. So please measure what a late order really costs us.
#
# These figures are probably too good. We chose the policy after seeing these months. We also
# assumed that the cost follows the price, and that a flag removes all of it.
#
# We fix the model, the costs and both policies now. For a year, we score both on the same new
# orders, without acting: 18 weeks could not separate them. We keep the model only if its saving
# against the price rule has an interval above 0. Then we act on a random half of the flags, to
# learn how many delays they prevent.
#
# **Marking guide.** Any proposal earns its points if the student's figures support it, and so does
# the price rule alone. The figures are optimistic because we had seen test, or assumed the costs.
# The last point needs new orders, a rule fixed in advance, and either both policies scored on the
# same orders, or a random control group to measure what a flag prevents. Giving the model and the
# price rule separate orders for a few months could not tell them apart.
#
# - 1: Proposes one policy, and gives its saving with an interval from your own output.
# - 1: Compares with the price rule, and says how much of the saving is due to the model.
# - 1: Says at which cost ratios the saving is clear, and at which it is not.
# - 1: Gives a reason why the figures may be too optimistic.
# - 1: Describes a trial that can answer its question: its orders, its length and its rule.

# %% [markdown]
# Read more in the lesson: [the recommendation](README.md#the-recommendation).
#
# ## What next
#
# Hand in this notebook. Next on [the core path](README.md#your-path) is
# [the review lab](review-lab.ipynb).
#
# *The orders are from the Brazilian E-Commerce Public Dataset by Olist (CC BY-NC-SA 4.0), unless
# they are marked as simulated.*
