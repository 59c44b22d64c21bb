# ---
# jupyter:
#   week: week-04
#   order: 6
#   limit: An answer about the simulated example earns at most half of them.
# ---

# %% [markdown]
# # Project: evaluate your own model
#
# Now evaluate a model of your own, from a file of scores to a model card. It takes about two and a
# half hours. Do it in the week after [the core path](README.md#your-path).
#
# The code is written for you, with the library `labkit.audit`. Your part is the judgement. **Give
# your own numbers in each answer**, because the marker does not have your data. We mark your
# evaluation, so even a useless model can earn full marks.
#
# First run the whole notebook once, without changes. It uses a **simulated** example: a video
# streaming service predicts who will cancel their subscription, and phones the flagged customers
# with an offer.
#
# > **The example limits your mark.** An answer about this example earns at most half of its points,
# > unless your instructor has allowed it. For full marks, use your own model and data.
#
# ## First: the problem card (15 minutes)
#
# A **problem card** says which decision the model is for. Write it before you see any result, or
# you may choose a goal only because the model reaches it. It has no points, but every later answer
# depends on it. Double-click the next cell, and replace each example with your own answer.

# %% [markdown]
# - **The decision.** Who does what with a flagged case? *Example: the customer team phones the
#   customer, and offers a discount.*
# - **One case.** What is one row of your data? *Example: one account, at one renewal of its
#   subscription.*
# - **The target.** What exactly is a positive, and when do you learn it? *Example: the customer
#   cancels. We know this on the day of the renewal.*
# - **The moment of the score.** When is the score made? A feature that is known only later is
#   leakage. *Example: one week before the renewal.*
# - **The two mistakes.** What happens after a miss (false negative), and after a false alarm (false
#   positive)? *Example: we lose a customer whom a call might have kept; we waste a call and a
#   discount.*
# - **The baseline.** What would people do without a model? *Example: phone the customers who asked
#   for support most often.*
# - **The split.** How are train, validation and test divided? *Example: by time. January to March
#   is validation, and April to June is test.*
# - **Success.** Which result on test would make you use the model? *Example: it costs less than
#   phoning nobody, phoning everybody and the baseline.*

# %%
from pathlib import Path

from labkit import audit, card, plots
from labkit.audit.example import save_example
from labkit.audit.report import charts
from labkit.display import viewer

OUT = Path("my-project")  # everything that this notebook writes goes here

# %% [markdown]
# ## Your file (15 minutes)
#
# You need a CSV or Parquet file with a row for each validation and test case. Make it where you
# fitted your model:
#
# ```python
# rows = pd.concat([valid.assign(split="validation"), test.assign(split="test")])
# rows["score"] = model.predict_proba(rows[features])[:, 1]
# rows["rule"] = rows["support_tickets"]  # the baseline from your problem card
# rows.to_csv("my-predictions.csv", index=False)
# ```
#
# **Do you have only train and test?** Divide test in two, and call one half validation. If your
# rows have dates, use the earlier half. Otherwise:
#
# ```python
# valid, test = train_test_split(test, test_size=0.5, stratify=test["cancelled"], random_state=0)
# ```
#
# **Do you have cross-validation, and no test set?** Score each row with a model that did not see
# it. Then divide the rows in two in the same way, and keep those scores. If the same folds also
# chose your model, say so in step 5, because the results are then a little too good.
#
# ```python
# rows["score"] = cross_val_predict(model, X, y, method="predict_proba")[:, 1]
# ```
#
# **Did you balance the classes by sampling?** That is fine for train. But in validation and test it
# makes precision and savings look far too good. Use the original rows if you can. If you cannot,
# set `PREVALENCE` in step 1 to the real positive rate.
#
# Put the file in this notebook's folder, and change the names below.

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
    show=["days_idle", "support_tickets", "final_year"],  # to show with the mistakes, in step 4
    # If a message asks for an option such as --date-order dmy, add it here: date_order="dmy",
)
valid = rows.part("validation")
show = viewer(rows.source)
valid

# %% [markdown]
# Steps 1 to 4 use only validation. Do not look at test until step 5.
#
# ## 1. What does a mistake cost? (20 minutes)
#
# *"Which cases should we act on?"*
#
# Give the two mistakes on your problem card a cost, in the same unit. In the example, a miss costs
# 40 on average, and a false alarm costs 5.
#
# **By hand.** With those costs, suppose that you flag 9 cases and 1 of them is positive. You avoid
# one miss (40), and you pay for 8 false alarms (40). So the break-even precision is 1 in 9.
# Calculate it for your own costs, and then put your costs in the next cell.

# %%
MISS_COST, ALARM_COST = 40, 5
PREVALENCE = None  # only for rows that were sampled by class: the real positive rate, such as 0.03

costs = {"miss_cost": MISS_COST, "alarm_cost": ALARM_COST, "prevalence": PREVALENCE}
break_even = ALARM_COST / (ALARM_COST + MISS_COST)
positive_rate = PREVALENCE or valid.y.mean()
nobody, everybody = MISS_COST * positive_rate, ALARM_COST * (1 - positive_rate)
print(f"Break-even precision: {break_even:.1%}")
print(f"Cost per row with no model: {nobody:.3f} flagging nobody, {everybody:.3f} everybody")

rule, rule_cost = None, None
if valid.baseline is not None:
    rule = audit.choose_threshold(valid.y, valid.baseline, **costs)
    rule_cost = audit.cost_curve(valid.y, valid.baseline, [rule], **costs)["cost"].item()
    print(f"Cost per row with the baseline, at its cheapest threshold: {rule_cost:.3f}")

# %% [markdown]
# Your model must cost less than all of those policies. First see what each threshold would do.

# %%
curve = audit.cost_curve(valid.y, valid.scores, valid.scores.unique(), **costs).sort_index()
show(plots.threshold_trade(curve))

# %% [markdown]
# **Guess** the best threshold, and how much it saves. A threshold of `inf` (infinity) means that
# flagging nobody is cheapest.

# %%
threshold = audit.choose_round_threshold(valid.y, valid.scores, **costs)
chosen = audit.cost_curve(valid.y, valid.scores, [threshold], **costs)
show(
    chosen[["cost", "flagged", "precision", "recall"]],
    plots.cost_curve(curve["cost"], nobody, everybody, threshold, unit="row", baseline=rule_cost),
)

# %% [markdown]
# The costs are estimates. What would change if a miss cost half as much, or twice as much?

# %%
for miss_cost in (MISS_COST / 2, MISS_COST, MISS_COST * 2):
    other_costs = costs | {"miss_cost": miss_cost}
    best = audit.choose_round_threshold(valid.y, valid.scores, **other_costs)
    flagged = audit.cost_curve(valid.y, valid.scores, [best], **other_costs)["flagged"].item()
    print(f"A miss costs {miss_cost:g}: threshold {best:g}, {flagged:.0%} flagged")

# %% [markdown]
# **Your answer.** What do you predict, and what is done with a flagged case? Give your two costs
# with your reasons, the threshold, and the break-even precision. On validation, what does the model
# save against the cheapest alternative? How much does the threshold depend on the costs?

# %% [markdown] question="costs" points=4
# On the simulated example: we predict who cancels at renewal, and we phone the flagged customers
# with an offer. A miss costs 40, the average value that a call would keep. A false alarm costs 5,
# for the call and the discount. The break-even precision is 5 / 45 = 11.1%. The cheapest threshold
# is 0.54. It costs 3.268 per account, which is 21% less than the cheapest alternative, the baseline
# (4.143). The threshold changes little if a miss costs 20 (0.6), but at 80 we would phone 88% of
# accounts. So the value of a kept account is the most important estimate.
#
# **Marking guide.** Every student has different data, so mark the reasoning and the use of their
# own figures, never the model's quality. An answer about the simulated example earns at most half
# of each question's points, unless you allowed it. A break-even precision of alarm / miss is right
# too, if the answer says that every flag is paid for.
#
# - 1: Says what is done with a flag, and gives the two costs with a reason for each.
# - 1: Chooses the threshold on validation, and compares its cost with the cheapest alternative.
# - 1: Gives a break-even precision that follows from your costs.
# - 1: Says how the decision would change with other costs.

# %% [markdown]
# Read more in [move 2 of the lesson](README.md#move-2-costs-choose-the-threshold).
#
# ## 2. Is a score a probability? (10 minutes)
#
# *"This case scores 0.7. Is that a 70% chance?"*
#
# **Guess** whether your scores are calibrated. Did you train with class weights, or add or remove
# rows to balance the classes?

# %%
if valid.scores.between(0, 1).all():
    bins = audit.reliability(valid.y, valid.scores, bins=5, prevalence=PREVALENCE)
    show(bins, plots.reliability({"validation": bins}, "Share that were positive"))
    overall = audit.by_slice(valid.y, valid.scores, valid.split, threshold, **costs).iloc[0]
    print(f"Mean score {overall['mean_score']:.3f}, positive rate {positive_rate:.3f}")
else:
    print(f"Scores run from {valid.scores.min():g} to {valid.scores.max():g}: not probabilities.")

# %% [markdown]
# **Your answer.** Can your scores be read as probabilities? Give one bin with its n, or the range
# of the scores. What in your training probably explains this result? Does it matter for the way
# that you use the scores?

# %% [markdown] question="reliability" points=2
# No. The 822 accounts that score 0.6 to 0.8 have a mean score of 0.688, and 0.240 of them
# cancelled. Class weights make all scores too high in this way. That does not harm the calls,
# because the threshold was chosen on these same scores. It would harm a forecast of lost income, so
# we would calibrate the scores before making one.
#
# **Marking guide.** A very small bin does not support a conclusion.
#
# - 1: Says whether the scores can be read as probabilities, with figures that support it.
# - 1: Gives a likely cause, and says whether your use needs probabilities or only a ranking.

# %% [markdown]
# Read more in [move 3 of the lesson](README.md#move-3-a-score-is-not-always-a-probability).
#
# ## 3. For whom does it fail? (20 minutes)
#
# *"It works on average. Does it work for my customers?"*
#
# In the cell that reads your file, name three columns in `slices=[...]`, and run that cell again.
# Choose one that the model depends on, one that matters to the business, and one where a failure
# would be unfair. A column of measurements is divided into ranges for you.
#
# Low recall alone is not a failure. If a slice's positive rate is below break-even, few flags may
# be correct. So also read each slice's ROC AUC and cost. Then check the interval in the table: 4
# caught of 4 is a recall of 100%, but its interval starts at 51%.
#
# **Guess** which slice is the weakest.

# %%
intervals = ["recall", "recall_low", "recall_high", "roc_auc", "roc_auc_low", "roc_auc_high"]
for column in valid.slices:
    table = audit.by_slice(valid.y, valid.scores, valid.slices[column], threshold, **costs)
    largest = table[table["n"].rank(ascending=False, method="first") <= 8]  # for the chart
    title = f"How good is the model, by {column}?"
    show(
        plots.slice_overview(largest, break_even, title, unit="row", positive="positive"),
        table[["n", "positive_rate", *intervals, "cost", "cost_nobody", "note"]],
    )

# %% [markdown]
# **Your answer.** Why did you choose these three columns? For each column, give the weakest slice,
# with its n and an interval. Which weakness is real, and which could be chance? Who is harmed?

# %% [markdown] question="slices" points=3
# The model depends on support tickets, the teams are organised by region, and students have the
# least money. By tickets, the lowest ROC AUC in a large slice is 0.657, with one ticket (n = 1,959,
# interval 0.618 to 0.694), and the flags still save money there. With no ticket, recall is only
# 0.452, but those accounts seldom cancel, so that is not a failure. The north is the lowest region,
# at 0.705 (n = 2,450, 0.671 to 0.737), which could be chance. The islands have too few accounts to
# judge (n = 55).
#
# Students are the real failure. Their ROC AUC is 0.501 (n = 718, 0.443 to 0.559), which is no
# better than random, and their recall is 0.189 although they cancel most often. They seldom get the
# offer that others get.
#
# **Marking guide.** "No slice is clearly weak" is a full answer when the intervals say so. Low
# recall in a slice with a low positive rate is not by itself a weakness.
#
# - 1: Names three columns, with a reason for each.
# - 1: Gives the weakest slice of each column, with a figure and its n.
# - 1: Uses the intervals to tell a real weakness from chance in a small slice.

# %% [markdown]
# Read more in [move 4 of the lesson](README.md#move-4-the-average-hides-the-failures).
#
# ## 4. What do the mistakes have in common? (20 minutes)
#
# *"What would you try next?"*
#
# Read the ten most confident misses and the ten most confident false alarms, row by row. To see
# more columns, add them to `show=[...]` in the cell that reads your file, and run it again.
#
# Rows that are picked by score share whatever the model uses. So the second table gives each
# mistake a **twin**: a row with nearly the same score and the other outcome. How do they differ?

# %%
mistakes = audit.confident_mistakes(valid.y, valid.scores, threshold)
twins = audit.twins(valid.y, valid.scores)[mistakes["position"]]
about = valid.slices.assign(**valid.details).assign(score=valid.scores)
show(
    about.iloc[mistakes["position"]].set_index(mistakes["mistake"].to_numpy(), append=True),
    about.iloc[twins].set_index("twin of a " + mistakes["mistake"].to_numpy(), append=True),
)
if profile := charts.profile(valid, threshold):
    show(profile)

# %% [markdown]
# **Your answer.** Write two hypotheses. For each, give the pattern that you saw, a possible cause,
# and a check that could show that you are wrong. The check must not use test.

# %% [markdown] question="hypotheses" points=4
# First: five of the ten most confident misses are students in their final year, and none of
# their twins is. Perhaps they leave when the student price ends, however much they watch. I would
# add `final_year` as a feature. If ROC AUC for students on validation does not rise, I am wrong.
#
# Second: the most confident false alarms did not use the service for weeks. But nor did their
# twins, who cancelled, so the length of a break cannot separate them. Perhaps a long break is
# normal for some people. I would compare each break with that account's usual break. If false
# alarms and their twins are alike in this too, I am wrong.
#
# **Marking guide.** "More data" and "a bigger model" are not hypotheses. A pattern that the twins
# share counts only if the answer says so, and looks for something that separates them.
#
# - 1: The first hypothesis names a pattern in your own rows, and a possible cause.
# - 1: Its check could fail, and uses only what is known when the score is made.
# - 1: The second hypothesis names a pattern in your own rows, and a possible cause.
# - 1: The second check could also fail, and uses only what is known when the score is made.

# %% [markdown]
# Read more in [move 5 of the lesson](README.md#move-5-read-the-mistakes).
#
# ## 5. How good is it, and how sure are you? (15 minutes)
#
# *"Is it better than what we do now?"*
#
# **Stop here until your model and threshold are final.** If you change something because of what
# you see on test, then test becomes a second validation set.
#
# **Guess** the lift on test. In the table, `a` is your model and `b` is the baseline. `gain` is
# their difference, measured on the same 1,000 resamples.

# %%
test = rows.part("test")
show(audit.compare(test.y, test.scores, test.baseline, metric="lift", prevalence=PREVALENCE))

# %% [markdown]
# That interval assumes that the rows are independent. If one event can affect many cases in the
# same week, resample whole weeks. You need at least eight weeks for this.

# %%
weeks = None if test.dates is None else test.dates.dt.to_period("W")
if weeks is not None and weeks.nunique() >= 8:
    show(audit.compare(test.y, test.scores, test.baseline, groups=weeks, prevalence=PREVALENCE))
else:
    weeks = None
    print("There are too few weeks to resample.")

# %% [markdown]
# **Your answer.** Give one result on test, such as the lift, with its interval. Give the gain
# over your baseline with its interval. Why is your baseline a fair one? What can you conclude,
# and what can you not conclude?

# %% [markdown] question="uncertainty" points=3
# Lift on test is 2.683 (2.403 to 2.947), and the baseline's is 1.340. The gain is 1.343 (1.094 to
# 1.601), or 1.004 to 1.716 when whole weeks are resampled. The baseline is fair because the team
# chooses its calls in that way today. The interval of the gain is above zero, so the model ranks
# accounts like these better than this baseline. That says nothing yet about money, about other
# baselines, or about another season.
#
# **Marking guide.** The last point needs the interval of the gain. Do not give it to an answer that
# argues from whether two separate intervals overlap.
#
# - 1: Gives a test score with its interval.
# - 1: Uses a baseline that someone might really use, and says why it is fair.
# - 1: Says whether the model beats the baseline, from the right evidence.

# %% [markdown]
# Read more in [move 6 of the lesson](README.md#move-6-a-number-needs-an-interval).
#
# ## 6. Does it still save money? (15 minutes)
#
# *"If we had used the model, would we have saved money?"*
#
# We keep the threshold from step 1. **Guess** whether it saves money on test, and in every month.

# %%
money = ["n", "positive_rate", "flagged", "precision", "cost", "cost_nobody"]
show(audit.by_slice(rows.y, rows.scores, rows.split, threshold, **costs)[money])

print("The saving per row on test against each alternative, with its 95% interval:")
others = {"baseline": test.baseline, "baseline_threshold": rule}
show(audit.saving(test.y, test.scores, threshold, **costs, **others, groups=weeks))

if rows.dates is not None:
    periods = audit.by_period(rows.y, rows.scores, rows.dates, threshold, **costs, period="month")
    show(charts.periods(periods, break_even), periods[money])

# %% [markdown]
# **Your answer.** What did the decision save on test, against the cheapest alternative? Is that a
# success, by your problem card? Explain any change from validation. Name two things to monitor.
# For each, say how soon and on which cases you measure it, and when and how you would act.

# %% [markdown] question="monitoring" points=4
# At 0.54 the cost on test is 3.318 per account. That is 0.787 (0.553 to 1.024) less than the
# cheapest alternative, the baseline, so it is a success by our problem card. It costs less than
# flagging nobody in every month. Little changed from validation (3.268), because the positive rate
# hardly changed, from 0.129 to 0.128.
#
# We would watch the share flagged each week. It is known at once, and we would investigate if it is
# outside 20% to 40%. We would watch precision each month, when the renewals are known. We would
# measure it on a random group that we do not phone, because a call changes the outcome. If it is
# below 11.1%, we stop the calls and choose the threshold again on recent months.
#
# **Marking guide.** Do not give the first point if the threshold was chosen again on test. A model
# that loses money loses no points. The second point needs a rate, such as the positive rate or
# precision. If acting changes the outcome, a rule that uses outcomes earns the last point only if
# it is measured on cases that nobody acts on.
#
# - 1: Makes a fair comparison of the cost on test with the cheapest alternative.
# - 1: Explains the change from validation, or why there is none, from your own output.
# - 1: Names two things to monitor, and how soon each is known.
# - 1: Says on which cases to measure, at what level to act, and what to do.

# %% [markdown]
# Read more in [move 7 of the lesson](README.md#move-7-the-world-moves).
#
# ## 7. The model card (20 minutes)
#
# *"I have two minutes. What must I know before I use this model?"*
#
# The first cell writes a full report. Did it find anything that you did not? The second shows the
# calculated parts of your model card.

# %%
evaluation = audit.evaluate(rows, **costs)
print(*audit.summary(evaluation), sep="\n\n", end="\n\n")
for path in audit.write_report(evaluation, OUT, card=False):
    print("Wrote", path)

# %%
card.draft(OUT / "MODEL_CARD.md", audit.model_card(evaluation))

# %% [markdown]
# **Your answer.** Write the rest of the card in the next cell. Use your problem card, and include
# the bad results. The last cell of this notebook joins your words and the calculated parts in
# `my-project/MODEL_CARD.md`. Do not edit that file.

# %% [markdown] question="card" points=5 card=true
# **What it predicts.** Whether an account cancels at its next renewal. The score is made one week
# before.
#
# **Intended use.** The customer team uses it to choose whom to phone with an offer.
#
# **Not for.** Student plans, forecasts of income, or setting anyone's price.
#
# **Data.** Simulated renewals, one row for each account.
#
# **Split.** By time. January to March is validation, and April to June is test.
#
# **Features.** Days without use, support tickets and plan. All are known one week before the
# renewal.
#
# **Model.** The scores rank the accounts. They are much too high to be probabilities.
#
# **Where it fails.** For students the ranking is no better than random: ROC AUC 0.501 on validation
# (n = 718).
#
# **Before using it.** Keep a random control group that we never phone, to learn whether a call
# keeps an account. Stop if its monthly precision is below 11.1%. Use another rule for students.
#
# **Marking guide.**
#
# - 1: Every row of the card is filled in.
# - 1: "Intended use" and "Not for" are specific, and follow from your evidence.
# - 1: The figures agree with your answers above, and keep their intervals and n.
# - 1: The worst finding is stated plainly.
# - 1: A stranger could act on "Before using it".

# %% [markdown]
# Read more in [move 8 of the lesson](README.md#move-8-write-the-model-card).
#
# ## Use it again
#
# Next time, use a terminal. The first command writes the report, and the rules for a gate. The
# second is that gate: it fails when the model saves no money, or works badly for a slice.
#
# ```
# labkit evaluate my.csv --label y --score p --slice plan --miss-cost 40 --alarm-cost 5 --out report
# labkit gate my.csv --label y --score p --config report/gate.toml
# ```
#
# If you started with `python start.py`, write `python start.py labkit` in place of `labkit`.
#
# [Your path](README.md#your-path) lists the optional work that is left.
