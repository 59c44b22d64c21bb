# ---
# jupyter:
#   week: week-04
#   order: 4
#   review: true
# ---

# %% [markdown]
# # Review lab: should we launch this model?
#
# In the other labs, a heading told you which check to run. At work, nobody does. A colleague says
# that their model is ready, and you must decide whether to believe it.
#
# A **case** is a request to launch a model, which means to start using it. It has a short text
# from the colleague, called the **brief**, and a file of predictions. Some of the models are good,
# and some are not. Every case also has something that looks like a problem and is not one. All the
# cases are invented, and their data is simulated.
#
# You write no new function here. Do the first lab before this one.
#
# ## 1. Your six answers (10 minutes)
#
# As in the first lab, a row is flagged when `score >= threshold`, and only misses and false alarms
# cost money. Each case has its own two costs. A **positive** is a row whose outcome is 1, like a
# late order. The **positive rate** is the share of such rows, like the late rate.
#
# - **`threshold`** (1 point). Choose it on validation. It is right if its cost there is within 5%
#   of the lowest cost.
# - **`saving`** (3 points). A 95% interval, `(low, high)`, for what *your* threshold saves **on
#   test**, in euros per row. Compare with flagging nobody or flagging everybody, whichever is
#   cheaper on test. A loss is negative. Resample rows or whole weeks. The small differences that
#   random resampling gives do not matter.
# - **`calibrated`** (1 point). Can the scores be read as probabilities on validation? Use 5 or 10
#   bins. Answer `True` if, in every bin with at least 200 rows, the mean score is within 0.05 of
#   the positive rate. Otherwise answer `False`.
# - **`problem`** (2 points). `"none"`, `"slice"`, `"drift"` or `"leak"`. A case has at most one.
# - **`where`** (2 points, if `problem` is right). For `"slice"`, the slice's value, such as
#   `"suburbs"`. For `"leak"`, the feature's name. Otherwise `None`.
# - **`act`** (1 point). `True` if the team should launch the model as the brief proposes, and
#   otherwise `False`.
#
# In this lab, the three problems have these exact meanings:
#
# - **slice**: in one slice, the model ranks the rows no better than random scores would (a ROC AUC
#   near 0.5). This is so on both validation and test.
# - **drift**: a good threshold has a positive saving on validation and a negative saving on test.
#   Again, compare with the cheaper of flagging nobody and flagging everybody. Here that is often
#   everybody. A change that still leaves a saving does not count.
# - **leak**: the model uses a feature that will not yet be known when the score is calculated.
#
# If a case has one of these problems, the team should not launch. If it has none, read how the
# brief uses the scores. If it uses them as probabilities, they must also be calibrated. If it uses
# them only to flag or sort rows, they do not need to be.
#
# You lose points only once for each mistake. For example, if you do not find a problem and
# therefore say `act=True`, you lose nothing for `act`.

# %%
import numpy as np
import pandas as pd

from labkit import audit, review
from labkit.display import viewer

tutor = review.Tutor(globals())
show = viewer("Simulated data")

# %% [markdown]
# ### Your tools
#
# You may copy in your functions from the other labs, or use `labkit.audit`, which has the same
# calculations. Nobody will tell you which of them a case needs. Below, `y` is the column `outcome`,
# `scores` is the column `score`, and `dates` is the column `date`.
#
# - `audit.by_period(y, scores, dates, threshold, miss_cost, alarm_cost)` gives figures for each
#   month.
# - `audit.by_slice(y, scores, column, threshold, miss_cost, alarm_cost)` gives figures for each
#   slice, such as `n`, `positive_rate`, `recall` and `roc_auc`. Pass a whole column, not its name.
# - `audit.choose_threshold(y, scores, miss_cost=..., alarm_cost=...)` gives the cheapest threshold.
# - `audit.reliability(y, scores)` gives the mean score and the observed rate in each bin.
# - `audit.saving(y, scores, threshold, miss_cost, alarm_cost)` gives the `saving` against each
#   policy that needs no model, with its interval from `low` to `high`. Its row `cheapest` repeats
#   the row of the cheaper policy.
#
# If you leave out the costs, these functions use the first lab's 10 and 1.
#
# ## 2. Practice (20 minutes)
#
# Practice is not marked. Every whole number gives a different case. Read the brief first.

# %%
case = review.practice(1)  # for another case, change this number
case

# %% [markdown]
# The file is `case.rows`. Its columns are `split`, `date`, `outcome`, `score`, and two columns to
# slice by. Those two, and the costs, change from case to case. Use the names below in your
# analysis, and it will work on every case.

# %%
valid = case.rows[case.rows["split"] == "validation"]
test = case.rows[case.rows["split"] == "test"]
columns = list(case.rows.columns[4:])
miss_cost, alarm_cost = case.miss_cost, case.alarm_cost

print(f"A miss costs {miss_cost}, and a false alarm costs {alarm_cost}. Slice by {columns}.")
show(valid.head())

# %%
# Your analysis. Add as many cells as you need.

# %% [markdown]
# Now decide on your answers: replace each `...`, and run the cell. You can type a number or use a
# variable. The feedback gives the right answers, so only your first try shows what you know.

# %%
case.check(
    threshold=...,
    saving=(..., ...),
    calibrated=...,
    problem=...,
    where=...,
    act=...,
)

# %% [markdown]
# Then go back, change the number, and run the cells again.
#
# You are ready when you have had full points, at the first try, on a case of each kind: none,
# slice, drift and leak. If you are learning alone, continue until you also get five new cases
# right, one after another. That shows that you have learnt this week's lesson.
#
# ## 3. Your three marked cases (30 minutes)
#
# Your student id chooses your cases, so other students have other cases. Type it **before** you
# start: another id gives other cases, and your answers would not fit them. If you work in a pair,
# use one partner's id.
#
# These cases have no `check`. You get the same feedback as in practice after they are marked.
#
# For marking, the notebook runs again from top to bottom. So analyse each case in its own cells, or
# type your answers as plain numbers and words.

# %%
STUDENT_ID = ""  # type your student id between the quotes
DRAW = "sample"  # the name of your instructor's set of cases: do not change it

case_1, case_2, case_3 = review.marked(STUDENT_ID, DRAW)

# %% [markdown]
# ### Case 1

# %%
case_1

# %%
# Your analysis of case_1.

# %% [markdown]
# Give your answers for case 1. The next cell repeats them, and says whether they are complete.

# %% exercise="review_1" points=10
### BEGIN SOLUTION
# The file cannot show a leak, so start with the brief: every feature is known when the score is
# calculated. Tutors are told each score as a fact, so this use needs probabilities.
valid, test = (case_1.rows[case_1.rows["split"] == name] for name in ("validation", "test"))
costs = {"miss_cost": case_1.miss_cost, "alarm_cost": case_1.alarm_cost}

threshold = audit.choose_threshold(valid["outcome"], valid["score"], **costs)
print(f"1. The cheapest threshold on validation is {threshold}. What does it save on test?")
saving = audit.saving(test["outcome"], test["score"], threshold, **costs)
show(saving[["against", "saving", "low", "high"]])
print("The whole interval is above 0, even against the cheaper policy. So there is no drift.")

print("\n2. Are the scores probabilities?")
show(audit.reliability(valid["outcome"], valid["score"], bins=5).iloc[:, :3])
print("No. The highest scores are much too high, and the lowest are too low.")

print("\n3. Does the model rank well in every slice?")
slices = pd.concat(
    audit.by_slice(valid["outcome"], valid["score"], valid[column], threshold, **costs)
    for column in ("language", "device")
)
show(slices[["n", "positive_rate", "recall", "roc_auc"]])
print("No. For Arabic the ROC AUC is about 0.5, as for random scores.")
print("Laptops have a low recall, but a good ROC AUC. Fewer of those learners leave: no problem.")

review_1 = {
    "threshold": threshold,
    "saving": np.array(saving.loc["cheapest", ["low", "high"]]),
    "calibrated": False,
    "problem": "slice",
    "where": "Arabic",
    "act": False,
}
print("\nSo do not launch: one slice is ranked at random, and the use needs probabilities.")
### END SOLUTION

# %% [markdown]
# ### Case 2

# %%
case_2

# %%
# Your analysis of case_2.

# %% [markdown]
# Give your answers for case 2.

# %% exercise="review_2" points=10
### BEGIN SOLUTION
# The same three steps find nothing wrong in the file. But the brief has a leak: the delays on the
# first day of the stay are not known when the score is calculated.
review_2 = {
    "threshold": 0.217,
    "saving": (2.47, 3.36),
    "calibrated": True,
    "problem": "leak",
    "where": "flight_delays",
    "act": False,
}
### END SOLUTION

# %% [markdown]
# ### Case 3

# %%
case_3

# %%
# Your analysis of case_3.

# %% [markdown]
# Give your answers for case 3.

# %% exercise="review_3" points=10
### BEGIN SOLUTION
# The scores are too low to be probabilities. But they only turn on a lamp, which needs a ranking
# and a threshold. Seeded bread has a low recall because it seldom fails. So the team should launch.
review_3 = {
    "threshold": 0.12,
    "saving": (2.52, 3.93),
    "calibrated": False,
    "problem": "none",
    "where": None,
    "act": True,
}
### END SOLUTION

# %% [markdown]
# That is the end of the core path. Next come the optional parts, and then the project: see
# [your path](README.md#your-path).
