# ---
# jupyter:
#   week: week-04
# ---

# %% [markdown]
# # Project: evaluate your own model
#
# In the labs you judged someone else's model. Now judge yours. In seven steps you go from a file of
# scores to a model card that a colleague could act on. Allow about two hours.
#
# The code is written for you, with `labkit.audit`, a library that you can keep using at work. Your
# part is the judgement. **Quote your own figures in each answer**: your marker reads the answers,
# and does not have your data. A model that turns out to be useless can earn full marks.
#
# Run it all once as it stands. It uses a **simulated** example: a streaming service predicts who
# will cancel at their next renewal, and phones the flagged ones with an offer.

# %%
from pathlib import Path

import numpy as np

from labkit import audit, plots
from labkit.audit.example import save_example
from labkit.audit.report import charts
from labkit.display import viewer

OUT = Path("my-project")  # everything that this notebook writes goes here

# %% [markdown]
# ## Your file (15 minutes)
#
# You need a CSV or Parquet file with a row for each validation and test case. In the notebook where
# you fitted your model, something like this makes one:
#
# ```python
# rows = pd.concat([valid.assign(split="validation"), test.assign(split="test")])
# rows["score"] = model.predict_proba(rows[features])[:, 1]
# rows["rule"] = rows["support_tickets"]  # what people would rank by without a model
# rows.to_csv("my-predictions.csv", index=False)
# ```
#
# Put the file beside this notebook. Then change the names below, and go on one step at a time.

# %%
FILE = save_example(OUT)  # yours: FILE = "my-predictions.csv"

rows = audit.read_predictions(
    FILE,
    label="cancelled",  # what happened: 1 and 0, yes and no, or true and false
    score="score",  # higher means more likely to be positive
    split="split",  # says validation or test
    baseline="tickets_rule",  # a simple rule's scores, or None
    time="renewal_date",  # or None
    slices=["support_tickets", "region", "plan"],  # three ways to group the rows: see step 3
    show=["days_idle", "support_tickets", "final_year"],  # to read beside the mistakes
    # If a message asks for an option such as --date-order dmy, add it here: date_order="dmy",
)
valid = rows.part("validation")
show = viewer(rows.source)
valid

# %% [markdown]
# Steps 1 to 4 use validation only. Test stays shut until step 5.
#
# ## 1. What does a mistake cost? (20 minutes)
#
# *"Whom should we act on?"*
#
# Say what is done with a flagged case, then price the two mistakes in one unit. In the example a
# miss loses an account that a call might have kept, worth 40 on average. A false alarm wastes a
# call and a discount, worth 5.
#
# **By hand first.** With those costs, flag 9 cases of which 1 is positive. You avoid one miss (40)
# and pay for 8 false alarms (40). So flagging breaks even at a precision of 1 in 9. Work out the
# same for your costs before you run the cell.

# %%
MISS_COST, ALARM_COST = 40, 5

costs = {"miss_cost": MISS_COST, "alarm_cost": ALARM_COST}
break_even = ALARM_COST / (ALARM_COST + MISS_COST)
nobody, everybody = MISS_COST * valid.y.mean(), ALARM_COST * (1 - valid.y.mean())
print(f"Break-even precision: {break_even:.1%}")
print(f"Cost per row with no model: {nobody:.3f} flagging nobody, {everybody:.3f} everybody")

# %% [markdown]
# Your model must beat the cheaper of those two. **Guess** its best threshold, and how much it
# saves. A threshold of `inf` means that flagging nobody is cheapest.

# %%
threshold = audit.choose_round_threshold(valid.y, valid.scores, **costs)
curve = audit.cost_curve(valid.y, valid.scores, np.union1d(valid.scores, threshold), **costs)
show(
    curve.loc[[threshold], ["cost", "flagged", "precision", "recall"]],
    plots.cost_curve(curve["cost"], nobody, everybody, threshold, unit="row"),
)

# %% [markdown]
# The costs are estimates. How much would it matter if a miss cost half as much, or twice?

# %%
for miss_cost in (MISS_COST / 2, MISS_COST, MISS_COST * 2):
    best = audit.choose_round_threshold(valid.y, valid.scores, miss_cost, ALARM_COST)
    flagged = (valid.scores >= best).mean()
    print(f"A miss costs {miss_cost:g}: threshold {best:g}, {flagged:.0%} flagged")

# %% [markdown]
# **Your answer.** What do you predict, and what is done with a flag? Give your two costs and the
# reasons for them, the threshold, and the break-even precision. Does the model pay on validation,
# and how much does that choice depend on the costs?

# %% [markdown] question="costs" points=4
# On the simulated example: we predict who cancels at renewal, and phone those flagged with an
# offer. A miss costs 40, the value that a call would keep on average. A false alarm costs 5, for
# the call and the discount. Flagging breaks even at a precision of 5 / 45 = 11.1%. The cheapest
# threshold is 0.54. It costs 3.268 per account, against 5.165 for flagging nobody and 4.354 for
# flagging everybody, so the model pays. The choice holds if a miss costs 20 (0.6), but at 80 we
# would phone 88% of accounts. The value of a kept account is the figure to get right.
#
# **Marking guide.** Every student has different data, so mark the reasoning and the use of their
# own figures, never the model's quality. An answer about the bundled example earns at most half of
# each question's points, unless you allowed it. A break-even precision of alarm / miss is right
# too, if the answer says that every flag is paid for.
#
# - 1: Says what is done with a flag, and gives the two costs with a reason for each.
# - 1: Chooses the threshold on validation, and compares its cost with flagging nobody and with
#   flagging everybody.
# - 1: Gives a break-even precision that follows from your costs.
# - 1: Says how the decision would change with other costs.

# %% [markdown]
# ## 2. Is a score a probability? (10 minutes)
#
# *"This case scores 0.7. Is that a 70% chance?"*
#
# **Guess** from how you trained the model. Did you weight the classes, or resample them?

# %%
if valid.scores.between(0, 1).all():
    bins = audit.reliability(valid.y, valid.scores, bins=5)
    show(bins, plots.reliability({"validation": bins}, "Share that were positive"))
    print(f"Mean score {valid.scores.mean():.3f}, positive rate {valid.y.mean():.3f}")
else:
    print(f"Scores run from {valid.scores.min():g} to {valid.scores.max():g}: not probabilities.")

# %% [markdown]
# **Your answer.** Can your scores be read as chances? Quote a bin with its n, or the range of the
# scores. What is the likely cause, and does it matter for the way you use them?

# %% [markdown] question="reliability" points=2
# No. The 822 accounts scored 0.6 to 0.8 have a mean score of 0.688, and 0.240 of them cancelled.
# Scores that are all too high are what class weights produce. That does not harm the calls, because
# the threshold was chosen on these same scores. It would harm a forecast of lost revenue, so we
# would recalibrate before making one.
#
# **Marking guide.** A very small bin does not support a conclusion.
#
# - 1: Says whether the scores can be read as probabilities, with figures that support it.
# - 1: Gives a likely cause, and says whether your use needs probabilities or only a ranking.

# %% [markdown]
# ## 3. For whom does it fail? (20 minutes)
#
# *"It works on average. Does it work for my customers?"*
#
# Name three columns in `slices=[...]` above: one that the model leans on, one that the business
# cares about, and one where failing would be unfair. A column of measurements is cut into bands for
# you.
#
# **Guess** the weakest slice. Then read each bar with its interval: 4 caught of 4 is a recall of
# 100%, but its interval starts at 51%.

# %%
overall = curve.loc[threshold, "recall"]
for column in valid.slices:
    table = audit.by_slice(valid.y, valid.scores, valid.slices[column], threshold, **costs)
    show(
        charts.recall(table, overall, "validation"),
        table[["n", "positives", "recall", "recall_low", "recall_high", "roc_auc", "note"]],
    )

# %% [markdown]
# **Your answer.** Why these three columns? For each, give the weakest slice with its n and its
# interval. Which weakness is real, which could be chance, and who bears the cost?

# %% [markdown] question="slices" points=3
# The model leans on support tickets, the teams are organised by region, and students have the least
# money to spare. Overall recall is 0.557. With no ticket it is 0.452 (n = 3,257, interval 0.400 to
# 0.506): quiet leavers are missed. The east is the lowest region, at 0.549 (n = 1,649, 0.482 to
# 0.614), which is no different from the rest. The islands look best, but rest on 6 positives.
# Students are the real failure: 0.189 (n = 718, 0.127 to 0.272), with a ROC AUC of 0.501, a coin
# toss. They seldom get the offer that others get.
#
# **Marking guide.** "No slice is clearly weak" is a full answer when the intervals say so. Low
# recall in a slice with few positives is not by itself a weakness.
#
# - 1: Names three columns, with a reason for each.
# - 1: Gives the weakest slice of each column, with a figure and its n.
# - 1: Uses the intervals to tell a real weakness from chance in a small slice.

# %% [markdown]
# ## 4. What do the mistakes share? (20 minutes)
#
# *"What would you try next?"*
#
# First set the missed positives beside the caught ones. Then read the ten most confident mistakes
# in each direction, row by row. Add columns to `show=[...]` above until you can picture each case.

# %%
if profile := charts.profile(valid, threshold):
    show(profile)

mistakes = audit.confident_mistakes(valid.y, valid.scores, threshold)
about = valid.slices.assign(**valid.details).loc[mistakes.index]
show(about.assign(score=mistakes["score"]).set_index(mistakes["mistake"], append=True))

# %% [markdown]
# **Your answer.** Write two hypotheses. For each: the pattern that you saw, what might cause it,
# and a check that could prove you wrong without touching test.

# %% [markdown] question="hypotheses" points=4
# First: students are about an eighth of the accounts but six of the ten surest misses, and five of
# those six are in their final year. Perhaps they leave when the student price ends, however much
# they watch. Add `final_year` as a feature; if recall for students on validation does not rise,
# this is wrong.
#
# Second: the surest false alarms have been idle for weeks, and stayed. Perhaps some people always
# watch in bursts, so a long gap is normal for them. Compare each gap with that account's usual gap;
# if false alarms and caught accounts look alike on that, this is wrong.
#
# **Marking guide.** "More data" and "a bigger model" are not hypotheses.
#
# - 1: The first hypothesis names a pattern in your own rows, and a possible cause.
# - 1: Its check could fail, and uses only what is known when the score is made.
# - 1: The second hypothesis names a pattern in your own rows, and a possible cause.
# - 1: The second check could also fail, and uses only what is known when the score is made.

# %% [markdown]
# ## 5. How good is it, and how sure are you? (15 minutes)
#
# *"Is it better than what we do now?"*
#
# **Stop here until your model and threshold are final.** Once you change something because of what
# test showed, test is only a second validation set.
#
# **Guess** the lift on test. Then `a` is your model, `b` is the baseline, and `gain` is their
# difference on the same 1,000 resamples.

# %%
test = rows.part("test")
show(audit.compare(test.y, test.scores, test.baseline, metric="lift"))

# %% [markdown]
# That interval treats rows as independent. If the cases of one week share their fate, resample
# whole weeks. It takes eight weeks or more to mean much.

# %%
weeks = None if test.dates is None else test.dates.dt.to_period("W")
if weeks is not None and weeks.nunique() >= 8:
    show(audit.compare(test.y, test.scores, test.baseline, groups=weeks))
else:
    print("There are too few weeks to resample.")

# %% [markdown]
# **Your answer.** Give one test score with its interval, and the gain over your baseline with its
# interval. Why is that baseline a fair one? What can you claim, and what can you not?

# %% [markdown] question="uncertainty" points=3
# Lift on test is 2.683 (2.439 to 2.947), and the rule's is 1.340. The gain is 1.343 (1.120 to
# 1.600), or 1.061 to 1.665 when whole weeks are resampled. The rule is fair because it is how the
# call list is made today. The gain's interval is above zero, so the model ranks better than the
# rule on accounts like these. That says nothing yet about money, or about another season.
#
# **Marking guide.** Do not give the last point to an answer that argues from whether two separate
# intervals overlap.
#
# - 1: Gives a test score with its interval.
# - 1: Uses a baseline that someone might really use, and says why it is fair.
# - 1: Draws its conclusion from the interval of the gain.

# %% [markdown]
# ## 6. Does it still pay? (15 minutes)
#
# *"If we had switched it on, would we have saved money?"*
#
# The threshold is the one from step 1. **Guess** whether it beats flagging nobody on test, and
# whether it does so in every month.

# %%
money = ["n", "positive_rate", "flagged", "precision", "cost", "cost_nobody"]
show(audit.by_slice(rows.y, rows.scores, rows.split, threshold, **costs)[money])

if rows.dates is not None:
    periods = audit.by_period(rows.y, rows.scores, rows.dates, threshold, **costs, period="month")
    show(charts.periods(periods, break_even), periods[money])

# %% [markdown]
# **Your answer.** What did the decision cost on test, against doing nothing? Explain any change
# from validation. Name two things to monitor, how soon you would know each, and the level at which
# you would act.

# %% [markdown] question="monitoring" points=4
# At 0.54 the cost on test is 3.318 per account, against 5.116 for flagging nobody, and it pays in
# every month. Little changed from validation (3.268) because the positive rate hardly moved, from
# 0.129 to 0.128, and precision stayed far above break-even.
#
# We would watch the share flagged each week, which is known at once, and look into it if it leaves
# 20% to 40%. We would watch precision each month, once the renewals are in, on a random group that
# we do not phone, because a call changes the outcome. If it is under 11.1% we stop the calls and
# choose the threshold again on recent months.
#
# **Marking guide.** Do not give the first point if the threshold was chosen again on test. A model
# that loses money loses no points.
#
# - 1: Compares the cost on test, at the threshold from validation, with flagging nobody.
# - 1: Explains the change from validation, or why there is none, by rates in your own output.
# - 1: Names two things to monitor, and how soon each is known.
# - 1: Gives a level at which to act, and the action.

# %% [markdown]
# ## 7. The model card (20 minutes)
#
# *"I have two minutes. What must I know before I use this?"*
#
# This cell writes a full report, and a card with your figures filled in. Did it notice anything
# that you did not?

# %%
evaluation = audit.evaluate(rows, **costs)
print(*audit.summary(evaluation), sep="\n\n", end="\n\n")
for path in audit.write_report(evaluation, OUT):
    print("Wrote", path)

# %% [markdown]
# Open `my-project/MODEL_CARD.md` and replace every *To do* with your own words. Keep the unwelcome
# numbers. Once you have edited the card it is safe: running the cell again writes fresh figures to
# `MODEL_CARD.new.md`.
#
# **Your answer.** Paste your finished card here.

# %% [markdown] question="card" points=5
# The rows that the figures cannot fill, for the simulated example:
#
# - **What it predicts.** Whether an account cancels at its next renewal, scored a week before.
# - **Intended use.** Choosing whom the retention team phones with an offer.
# - **Not for.** Student plans, forecasts of revenue, or setting anyone's price.
# - **Data and split.** Simulated renewals. January to March is validation, April to June is test.
# - **Features and model.** Idle days, support tickets and plan, all known a week before renewal.
#   The scores rank accounts, and are far too high to be chances.
# - **Before using it.** Test on a random group that a call really keeps an account. Handle students
#   by another rule. Stop if monthly precision is under 11.1%.
#
# **Marking guide.**
#
# - 1: Every row of the card is filled in.
# - 1: "Intended use" and "Not for" are specific, and follow from your evidence.
# - 1: The figures agree with your answers above, and keep their intervals and n.
# - 1: The worst finding is stated plainly.
# - 1: A stranger could act on "Before using it".

# %% [markdown]
# ## Keep it
#
# You do not need this notebook next time. In a terminal, one command writes the same report, and
# another fails a build when a slice is badly served. Add `--help` to either for its options.
#
# ```
# labkit evaluate my-predictions.csv --label cancelled --score score --split split --out my-report
# labkit gate my-predictions.csv --label cancelled --score score --slice plan
# ```
#
# If you began with `python start.py`, put those two words in front of `labkit`.
