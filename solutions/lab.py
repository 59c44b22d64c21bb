# ---
# jupyter:
#   week: week-04
#   order: 1
# ---

# %% [markdown]
# # Lab: will this order arrive late?
#
# Olist is an online marketplace in Brazil. Its operations team wants to know, at the moment of
# purchase, which orders will arrive late. Then someone can contact the seller or warn the customer.
# A model gives each order a **score** from 0 (low risk) to 1 (high risk). Should the team use it?
#
# This is the first of four steps on [the core path](README.md#your-path). If you have not done
# weeks 1 to 3 of this course, read [Before you start](before-you-start.md).
#
# The lab has eight *moves*. Each starts with a question from the team's manager, in italics.
#
# | Move | The question | Minutes |
# |---|---|---|
# | 1. Thresholds | Which orders do we flag? | 30 |
# | 2. Costs | Which threshold is cheapest? | 35 |
# | 3. Calibration | Is a score a probability? | 20 |
# | 4. Slices | For which orders does the model work badly? | 25 |
# | 5. Mistakes | What do its mistakes have in common? | 25 |
# | 6. Uncertainty | How sure are we of the result on test? | 35 |
# | 7. Drift | Does the model still save money in later months? | 40 |
# | 8. The model card | What must the next person know? | 20 |
#
# - Run a cell with **Shift+Enter**.
# - **Guess** and **By hand** are for you alone. They are not marked.
# - In an **exercise**, replace `raise NotImplementedError()` with your code. Run that cell, and
#   then the check below it. The check tells you what is wrong and why. For help, run the cell after
#   the check and click a hint.
# - If you cannot finish an exercise, continue. The later moves work without it.
# - To write an answer in words, double-click the cell that says YOUR ANSWER HERE.

# %%
import numpy as np
import pandas as pd

from labkit import audit, card, models, orders, plots, tidy, weeks
from labkit.checks import Tutor
from labkit.display import viewer
from labkit.metrics import lift
from labkit.slider import slider

tutor = Tutor("lab", globals())
data = orders.load()
show = viewer(data.source)
print(data.source)

# %% [markdown]
# If that line says *simulated*, the real orders are not in use. The exercises and your marks are
# the same. Always answer with the numbers on your own screen.
#
# ## What is already decided (10 minutes)
#
# - **The target.** An order is `late` (1) if it arrives on a day after the promised day. Otherwise
#   it is on time (0).
# - **The features.** The model uses only what is known at purchase: distance, the *promise* (the
#   number of days until the promised day), price, freight (the shipping charge), weight, number
#   of items, and the states (regions of Brazil) of the seller and the customer.
# - **No leakage.** A customer's review would predict a late order very well, but it is written
#   after delivery. Giving a model information that it will not have when it is used is called
#   **leakage**. It makes the model look better than it is. So reviews are left out.
# - **The split** is by time, because the model will be used on future orders. It learns from
#   *train* (January 2017 to February 2018). We make our choices on *validation* (March and April).
#   We do not look at *test* (May to August) until move 6.
# - **The model** is a logistic regression. Late orders are rare, so in training each one counts
#   more than an on-time order. This is done with **class weights**.
# - **The baseline** is a simple rule that the model must beat. The *late rate* is the share of
#   orders that are late. Our baseline, the *state rule*, scores each order by the late rate that
#   the customer's state had in train.

# %%
valid, test = models.scored(data)
unweighted, _ = models.scored(data, balanced=False)  # without class weights, for move 3

print(f"Validation: {len(valid):,} orders, {valid['late'].mean():.1%} of them late")
show(valid[["customer_state", "distance_km", "promised_days", "score", "late"]].head())

# %% [markdown]
# ### Rules for every exercise
#
# Hidden tests call your functions with new inputs, some as large as the real data. They check only
# each exercise's rules and these two.
#
# - **Any index.** `y`, `scores`, `flagged` and `samples` may be NumPy arrays or pandas Series. A
#   Series or a DataFrame may have any index, even one with repeated labels, so select rows by
#   position and not by label. Series that are passed together have the same index.
# - **As asked.** Keep the `def` line as it is. Return the type, the names and the order of rows
#   that the exercise asks for. Do not round, and do not change the inputs.
#
# `y` holds the true outcomes: 1 for late and 0 for on time. `flagged` holds True and False. Extra
# columns in a result are fine. You may use NumPy, pandas, scikit-learn or plain loops, but an
# answer that calls `labkit.audit` earns no points. A function that is right on ordinary inputs
# earns 60% of the points. If it also follows the rules, it earns the other 40%.
#
# Your work is marked with pandas 3. If you have an older version, as on Colab, the checks tell you
# about code that works only there.
#
# ## 1. A score needs a threshold (30 minutes)
#
# *"I cannot use scores. Which orders should my team act on?"*
#
# We **flag** an order, which means that we pick it for action, when its score is at or above a
# **threshold**.
#
# ### The confusion matrix
#
# Each order is now one of four kinds. A table that counts the four kinds is a **confusion matrix**.
# A late order is called a *positive*, because it is what we are looking for.
#
# | | Flagged | Not flagged |
# |---|---|---|
# | **Late** | **true positive**: we *catch* it | **false negative**: a *miss* |
# | **On time** | **false positive**: a *false alarm* | **true negative** |
#
# ### Precision and recall
#
# - **Precision** is the share of the flagged orders that are late.
# - **Recall** is the share of the late orders that are flagged. It is also called the true positive
#   rate.
# - The **false positive rate** is the share of the on-time orders that are flagged.
#
# **Guess.** At a threshold of 0.5, how many of every ten flagged orders will be late?
#
# **By hand.** At a threshold of 0.5, what are the share flagged, the precision and the recall of
# these five orders?
#
# | late | 1 | 0 | 0 | 1 | 1 |
# |---|---|---|---|---|---|
# | **score** | 0.9 | 0.7 | 0.4 | 0.3 | 0.1 |
#
# <details><summary>Answer</summary>
#
# Two of the five orders are flagged, so the share flagged is 0.4. One of those two is late, so
# precision is 1/2. One of the three late orders is flagged, so recall is 1/3. There is one false
# positive (0.7), and there are two false negatives (0.3 and 0.1).
#
# </details>

# %% [markdown]
# ### Exercise: `threshold_table`
#
# `thresholds` is a NumPy array. Return a DataFrame with a row for each threshold, the thresholds as
# its index, and the columns `flagged` (a share from 0 to 1), `precision` and `recall`.
#
# - **On the threshold.** A score that equals the threshold is flagged.
# - **Undefined rates.** Precision is NaN when nothing is flagged, and recall is NaN when no order
#   is late.


# %% exercise="threshold_table" points=5
def threshold_table(y, scores, thresholds):
    ### BEGIN SOLUTION
    late, scores = np.asarray(y) == 1, np.asarray(scores)
    rows = []
    for threshold in thresholds:
        flagged = scores >= threshold
        caught = (late & flagged).sum()
        precision = caught / flagged.sum() if flagged.any() else np.nan
        recall = caught / late.sum() if late.any() else np.nan
        rows.append([flagged.mean(), precision, recall])
    return pd.DataFrame(rows, index=thresholds, columns=["flagged", "precision", "recall"])
    ### END SOLUTION


# %%
GRID = np.arange(5, 96) / 100  # 0.05, 0.06, ... 0.95

if tutor.ready("threshold_table"):
    trade = tidy.thresholds(threshold_table(valid["late"], valid["score"], GRID))
    show(trade.loc[[0.5, 0.6, 0.7, 0.8]], plots.threshold_trade(trade))

# %% [markdown]
# At the highest thresholds very few orders are flagged, so precision is unstable there.
#
# ### The ROC curve and the precision-recall curve
#
# Run the next cell, and drag the slider. Watch the orders move between the four cells of the
# confusion matrix. Can you find a threshold with few false positives *and* few false negatives?
#
# Each threshold is also one point on two curves. The **ROC curve** shows recall against the false
# positive rate. The **precision-recall curve** shows precision against recall.

# %%
slider(valid["late"], valid["score"], source=data.source, with_costs=False)

# %% [markdown]
# The curves judge the **ranking**: how well the scores put late orders above on-time orders. One
# number summarises each curve.
#
# - **ROC AUC** is the area under the ROC curve. It is the probability that a random late order has
#   a higher score than a random on-time order. Random scores get 0.5, and perfect scores get 1.
# - **Average precision**, or **PR AUC**, is the area under the precision-recall curve. Random
#   scores get about the late rate. We divide it by the late rate, and call the result **lift**.
#   Random scores have a lift of about 1.
#
# When late orders are rare, ROC AUC can look good while most flags are wrong. So we use lift to
# compare two rankings of the *same* orders. Lift depends on the late rate, so we use ROC AUC to
# compare *different* groups of orders, or different months.

# %%
from sklearn.metrics import average_precision_score, roc_auc_score

rankings = {"model": valid["score"], "baseline rule": valid["baseline_score"]}
for name, ranking in rankings.items():
    print(
        f"{name:14} ROC AUC {roc_auc_score(valid['late'], ranking):.2f}"
        f"   average precision {average_precision_score(valid['late'], ranking):.2f}"
        f"   lift {lift(valid['late'], ranking):.2f}"
    )
points = {name: plots.curve_points(valid["late"], ranking) for name, ranking in rankings.items()}
show(plots.curves(points, marked=[0.5, 0.7]))

# %% [markdown]
# We do not use **F1**, which combines precision and recall, because it treats a miss and a false
# alarm as equally bad.
#
# **What do you conclude?** Tell the manager what would change if the threshold went from 0.5 to
# 0.7. Write two or three sentences, with numbers from your table. Can this table say which
# threshold is better?

# %% [markdown] question="the_trade" points=2
# At 0.5 we flag 33% of orders and catch 64% of the late ones, but only 23% of the flags are right.
# At 0.7 we flag 8%, and 37% of the flags are right, but we catch only 26% of the late orders. The
# table cannot choose between them. That depends on what a miss and a false alarm cost.
#
# **Marking guide.** The model answers quote all the real orders. A student's figures differ on
# simulated orders or a personal sample. The second point needs the costs of the two mistakes.
#
# - 1: Says how precision and recall change between the two thresholds, with your own figures.
# - 1: Says whether the table alone can choose a threshold, and why.

# %% [markdown]
# Read more in [move 1 of the lesson](README.md#move-1-a-score-needs-a-threshold).
#
# ## 2. Costs choose the threshold (35 minutes)
#
# *"So which threshold should we use? I need one number."*
#
# That depends on what each mistake costs. Suppose that the team agrees:
#
# - A **miss costs 10**: a complaint, a refund, perhaps a lost customer.
# - A **false alarm costs 1**: a few minutes of someone's time.
# - The other two kinds of order cost nothing.
#
# These costs are assumptions, so every report must state them.
#
# **By hand.** What is the cost per order here?
#
# | late | 1 | 1 | 0 | 0 | 0 |
# |---|---|---|---|---|---|
# | **flagged** | no | no | yes | no | no |
#
# <details><summary>Answer</summary>
#
# There are two misses and one false alarm: (2 × 10 + 1 × 1) / 5 = 4.2.
#
# </details>

# %% [markdown]
# ### Exercise: `cost_per_order`
#
# Return one number: the cost of all the misses and false alarms, divided by the number of orders.
#
# - **Other costs.** Use `miss_cost` and `alarm_cost` as given. They may be fractions, or zero.
# - **One class.** Your function must also work when no order is late or all are, and when no order
#   is flagged or all are.


# %% exercise="cost_per_order" points=5
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    ### BEGIN SOLUTION
    late, flagged = np.asarray(y) == 1, np.asarray(flagged)
    misses = (late & ~flagged).sum()
    false_alarms = (~late & flagged).sum()
    return (miss_cost * misses + alarm_cost * false_alarms) / len(late)
    ### END SOLUTION


# %% [markdown]
# A **policy** is a rule for deciding which orders to flag. The two simplest policies are to flag
# nobody, and to flag everybody.

# %%
if tutor.ready("cost_per_order"):
    no_flags = np.zeros(len(valid), dtype=bool)
    print(f"Flag nobody:    {cost_per_order(valid['late'], no_flags):.3f} per order")
    print(f"Flag everybody: {cost_per_order(valid['late'], ~no_flags):.3f} per order")

# %% [markdown]
# **Guess.** Is the cheapest threshold above or below 0.5? How much will it save?
#
# **By hand.** Here are the five orders of move 1 again. Which threshold is cheapest: 0.25, 0.5 or
# 0.75?
#
# | late | 1 | 0 | 0 | 1 | 1 |
# |---|---|---|---|---|---|
# | **score** | 0.9 | 0.7 | 0.4 | 0.3 | 0.1 |
#
# <details><summary>Answer</summary>
#
# At 0.25 there is one miss and there are two false alarms, so the cost is 12 / 5. At 0.5 the cost
# is 21 / 5, and at 0.75 it is 20 / 5. So 0.25 is cheapest.
#
# </details>
#
# ### Exercise: `cheapest_threshold`
#
# `grid` is a NumPy array of thresholds in increasing order. Return the threshold with the lowest
# cost per order. You may call your `cost_per_order`: a mistake in that function loses no points
# here.
#
# - **On the threshold.** A score that equals the threshold is flagged.
# - **Other costs.** Use `miss_cost` and `alarm_cost` as given.
# - **Ties.** If several thresholds are equally cheap, return the lowest.


# %% exercise="cheapest_threshold" points=5
def cheapest_threshold(y, scores, grid, miss_cost=10, alarm_cost=1):
    ### BEGIN SOLUTION
    costs = [cost_per_order(y, scores >= threshold, miss_cost, alarm_cost) for threshold in grid]
    return grid[np.argmin(costs)]
    ### END SOLUTION


# %%
if tutor.ready("cheapest_threshold"):
    for price in (2, 5, 10, 20):
        best = cheapest_threshold(valid["late"], valid["score"], GRID, miss_cost=price)
        print(f"If a miss costs {price:2}, the cheapest threshold is {best:.2f}")

# %% [markdown]
# The library `labkit.audit` should agree with you. We keep the cheapest threshold as `CHOSEN`.

# %%
CHOSEN = audit.choose_threshold(valid["late"], valid["score"], GRID)

curve = audit.cost_curve(valid["late"], valid["score"], GRID)
nobody, everybody = 10 * valid["late"].mean(), 1 * (1 - valid["late"].mean())
show(
    plots.cost_curve(curve["cost"], nobody, everybody, CHOSEN),
    curve.loc[[CHOSEN], ["cost", "flagged", "precision", "recall", "misses", "false_alarms"]],
)

# %% [markdown]
# ### Compared with what?
#
# *"Good. How much shall I tell my director that the model saves?"*
#
# **Guess.** Take a percentage from the chart. Then look back at "What is already decided". Could
# the team do anything else without our model?

# %%
rule_grid = np.unique(valid["baseline_score"])
rule_costs = audit.cost_curve(valid["late"], valid["baseline_score"], rule_grid)["cost"]
rule_cost, model_cost = rule_costs.min(), curve.loc[CHOSEN, "cost"]

others = {"Flag nobody": nobody, "Flag everybody": everybody, "State rule, at its best": rule_cost}
for name, other in others.items():
    print(f"{name:24} costs {other:.3f}. The model costs {1 - model_cost / other:.0%} less.")

# %% [markdown]
# ### Break-even precision
#
# *"Most of those flags are wrong. How can that save money?"*
#
# One right flag pays for several wrong flags. At the **break-even precision**, the flags cost
# exactly as much as they save.
#
# **By hand.** You flag 110 orders. A miss costs 10. How many of the 110 must be late, so that you
# save as much as you pay? Answer (a) if every flag costs 1, and (b) if only a false alarm costs
# 1.
#
# <details><summary>Answer</summary>
#
# (a) You pay 110, and each late order saves 10. So 11 orders must be late, a precision of 10%.
#
# (b) With 10 late orders you save 100, and you pay for 100 false alarms. So 10 orders must be late,
# a precision of 9.09%. `cost_per_order` charges only for false alarms, so (b) is our case.
#
# </details>
#
# ### Exercise: `break_even_precision`
#
# Return the break-even precision for any two costs above zero, as a share such as 0.1. By default
# every flag costs `alarm_cost`, as in (a). A result above 1 means that flagging never saves money:
# return it as it is, or as 1.
#
# - **Only false alarms.** With `pay_every_flag=False`, a right flag is free, as in (b).


# %% exercise="break_even_precision" points=3
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    ### BEGIN SOLUTION
    if pay_every_flag:
        return alarm_cost / miss_cost
    return alarm_cost / (alarm_cost + miss_cost)
    ### END SOLUTION


# %% [markdown]
# Precision above break-even shows only that a policy is cheaper than flagging nobody. Compare these
# two policies.

# %%
if tutor.ready("break_even_precision"):
    print(f"Break-even precision: {break_even_precision(10, 1, pay_every_flag=False):.1%}")
    precision_there = curve.loc[CHOSEN, "precision"]
    print(f"Flag at {CHOSEN:.2f}:   precision {precision_there:.1%}, cost {model_cost:.3f}")
    print(f"Flag everybody: precision {valid['late'].mean():.1%}, cost {everybody:.3f}")

# %% [markdown]
# **What do you conclude?** Recommend a threshold. Which one saving should the director hear, and
# why that one? Is the precision of the flags acceptable? What would change your recommendation?

# %% [markdown] question="the_threshold" points=3
# I recommend 0.48, which costs 0.669 per order on validation. The model saves 9%, because without
# it the team would use the state rule, which costs 0.738. Most of the 43% against flagging nobody
# needs no model. Only 22% of the flags are right, but any precision above 9.1% is cheaper than
# flagging nobody. All this depends on the costs of 10 and 1. If a miss cost only 5, I would choose
# a higher threshold.
#
# **Marking guide.** The first point needs the saving against the cheapest alternative, which is the
# state rule. Break-even precision compares a policy only with flagging nobody. For the last point,
# accept that the costs are assumptions or that the late rate may change.
#
# - 1: Recommends a threshold, gives one saving, and says why that comparison is the right one.
# - 1: Compares the precision of the flags with the break-even precision.
# - 1: Names something that would change the recommendation.

# %% [markdown]
# Read more in [move 2 of the lesson](README.md#move-2-costs-choose-the-threshold).
#
# ## 3. A score is not always a probability (20 minutes)
#
# *"This order scores 0.8. Can I tell the customer that there is an 80% chance of a delay?"*
#
# To find out, group the orders by score. Each group is called a **bin**. Then compare each bin's
# mean score with its *observed rate*: the share of its orders that were late. If the two agree in
# every bin, the scores are **calibrated**. The chart of this comparison is a **reliability
# diagram**, also called a calibration curve.
#
# **Guess.** Of the orders that score above 0.8, what share is late?
#
# **By hand.** Put these orders into two bins, 0 to 0.5 and 0.5 to 1. What are each bin's mean score
# and observed rate?
#
# | late | 1 | 0 | 0 | 1 | 1 |
# |---|---|---|---|---|---|
# | **score** | 0.9 | 0.7 | 0.4 | 0.3 | 0.1 |
#
# <details><summary>Answer</summary>
#
# The low bin has 3 orders, a mean score of 0.27 and an observed rate of 2/3. The high bin has 2
# orders, a mean score of 0.8 and an observed rate of 1/2.
#
# </details>

# %% [markdown]
# ### Exercise: `reliability_table`
#
# Divide the range from 0 to 1 into `bins` bins of equal width. Return a DataFrame with a row for
# each bin, lowest first, and the columns `n` (the number of orders), `mean_score` and
# `observed_rate`. The result may have any index.
#
# - **Empty bins.** A bin with no orders gets no row.
# - **Edges.** A score of exactly 0 is in the first bin, and a score of exactly 1 is in the last. A
#   score on the edge between two bins may go in either of them.


# %% exercise="reliability_table" points=5
def reliability_table(y, scores, bins=5):
    ### BEGIN SOLUTION
    rows = pd.DataFrame({"late": np.asarray(y), "score": np.asarray(scores)})
    rows["bin"] = np.floor(rows["score"] * bins).clip(upper=bins - 1)
    return rows.groupby("bin").agg(
        n=("late", "size"), mean_score=("score", "mean"), observed_rate=("late", "mean")
    )
    ### END SOLUTION


# %% [markdown]
# We compare our model with the same model fitted without class weights.

# %%
both = {"Our model": valid, "Without class weights": unweighted}

print(f"Late rate: {data.train['late'].mean():.3f} on train, {valid['late'].mean():.3f} here")
for name, rows in both.items():
    mean_score, its_lift = rows["score"].mean(), lift(rows["late"], rows["score"])
    print(f"{name:22} mean score {mean_score:.3f}   lift {its_lift:.2f}")

if tutor.ready("reliability_table"):
    tables = {k: tidy.table(reliability_table(v["late"], v["score"])) for k, v in both.items()}
    for name, bins_found in tables.items():
        print(f"\n{name}")
        show(bins_found)

# %% [markdown]
# In the second table, one bin holds most of the orders and hides their differences. So the lower
# chart uses bins of **equal count**, from `pd.qcut`.

# %%
equal_count = unweighted.groupby(pd.qcut(unweighted["score"], 5), observed=True).agg(
    n=("late", "size"), mean_score=("score", "mean"), observed_rate=("late", "mean")
)
if tutor.ready("reliability_table"):
    show(plots.reliability(tables | {"Without class weights": equal_count}))

# %% [markdown]
# **What do you conclude?** What would you tell a customer whose order scores 0.8 or more? Why do
# our model's scores differ from the observed rates? Name one use of the scores for which this
# difference is a problem, and one for which it is not.

# %% [markdown] question="scores_as_chances" points=3
# About 36% of the 170 orders above 0.8 were late, so I would say "about one in three". The class
# weights train the model as if half of all orders were late, which makes every score too high: the
# mean score is 0.47 and the late rate is 0.12. Without the weights the mean score is 0.07, close to
# the late rate in train, and the lift is about the same. This harms any use that reads a score as a
# probability, such as a message to a customer or a forecast of refunds. It does not harm the
# ranking, or a threshold that was chosen on validation.
#
# **Marking guide.** The chance must come from the reliability table, and not from the score. The
# cause is the class weights.
#
# - 1: Tells the customer a chance, and supports it with your own figures.
# - 1: Names the cause of the difference between the scores and the observed rates.
# - 1: Names one use of the scores that is harmed, and one that is not.

# %% [markdown]
# Read more in [move 3 of the lesson](README.md#move-3-a-score-is-not-always-a-probability).
#
# ## 4. The average hides the failures (25 minutes)
#
# *"You catch about two of every three late orders. Is that true in my region?"*
#
# A **slice** is a group of orders with something in common. Slice by what the model depends on, by
# what matters to the business, and by groups for whom a failure would be unfair. Always report a
# slice's size, `n`: four late orders tell you almost nothing.
#
# **Guess.** An order's *route* is either within one state or across states. For which route is
# recall higher?
#
# **By hand.** At a threshold of 0.5, what is the recall in each state? SP, RJ and BA are São Paulo,
# Rio de Janeiro and Bahia.
#
# | state | SP | SP | RJ | RJ | BA |
# |---|---|---|---|---|---|
# | **late** | 1 | 1 | 1 | 0 | 0 |
# | **score** | 0.2 | 0.6 | 0.8 | 0.7 | 0.3 |
#
# <details><summary>Answer</summary>
#
# Recall is 1/2 in SP and 1/1 in RJ. BA has no late order, so its recall is undefined (NaN). A
# recall of 0 would mean that BA had late orders and we missed them all.
#
# </details>

# %% [markdown]
# ### Exercise: `slice_report`
#
# `frame` has the columns `late` and `score`, and `by` is the name of another column. Return a
# DataFrame with a row for each value of that column, in any order. Put the values in the index,
# or in a column with the same name as in `frame`. The other columns are `n`, `positives` (how
# many orders are late), `flagged` (a share), `precision` and `recall`.
#
# - **On the threshold.** A score that equals the threshold is flagged.
# - **Undefined rates.** Precision is NaN for a slice with nothing flagged, and recall is NaN for a
#   slice with no late order.
# - **Missing values.** Any other column may have missing values. Do not drop an order for that. The
#   orders with a missing value in `by` form one more slice, with any label. The column `by` may be
#   categorical, like a column from `pd.cut`.


# %% exercise="slice_report" points=5
def slice_report(frame, by, threshold):
    ### BEGIN SOLUTION
    rows = {}
    for name, part in frame.groupby(by, dropna=False):
        late, flagged = part["late"] == 1, part["score"] >= threshold
        rows[name] = {
            "n": len(part),
            "positives": late.sum(),
            "flagged": flagged.mean(),
            "precision": late[flagged].mean(),  # pandas gives NaN for the mean of nothing
            "recall": flagged[late].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")
    ### END SOLUTION


# %% [markdown]
# The model depends most on the route and the distance, so we start with those.

# %%
BANDS = {"to 100 km": 100, "100 to 500 km": 500, "500 to 1,000 km": 1000, "over 1,000 km": np.inf}
valid["distance_band"] = pd.cut(valid["distance_km"], [-1, *BANDS.values()], labels=list(BANDS))
valid["route"] = np.where(valid["same_state"], "within one state", "across states")
overall = curve.loc[CHOSEN, "recall"]


def sliced(by):
    """Your report on validation, with the slices' names as its index."""
    return tidy.slices(slice_report(valid, by, CHOSEN), valid[by])


if tutor.ready("slice_report"):
    show(sliced("route"))
    by_distance = sliced("distance_band").sort_index(key=lambda bands: bands.map(BANDS.get))
    show(plots.slices(by_distance, overall=overall, title="Does recall depend on distance?"))

# %% [markdown]
# ### Is low recall a failure?
#
# **By hand.** A slice has 100 orders, and 4 of them are late. The model cannot tell which. What
# does it cost to flag none of them (recall 0%)? What does it cost to flag them all (recall 100%)?
#
# <details><summary>Answer</summary>
#
# Flagging none gives 4 misses, which cost 40. Flagging all gives 96 false alarms, which cost 96.
# Here a recall of 0% is the better decision, because the slice's late rate, 4%, is below the
# break-even precision.
#
# </details>
#
# So recall alone cannot judge a slice. Ask three more questions about each one.
#
# 1. **Late rate.** Is it below the break-even precision? Then few flags, and a low recall, may be
#    correct.
# 2. **ROC AUC.** Can the model rank the orders *inside* the slice? A ROC AUC near 0.5 means that
#    it cannot.
# 3. **Cost.** Do the flags cost less than flagging nobody in this slice?
#
# The library's `audit.by_slice` is like your `slice_report`, with these columns added.

# %%
BREAK_EVEN = 1 / 11  # case (b) of move 2

routes = audit.by_slice(valid["late"], valid["score"], valid["route"], CHOSEN)
show(plots.slice_overview(routes, BREAK_EVEN, "How good is the model on each route?"))

# %% [markdown]
# Next, the customer's state. It matters to the business, and for fairness: does a warning depend on
# where you live?

# %%
states = audit.by_slice(valid["late"], valid["score"], valid["customer_state"], CHOSEN)
ends = pd.concat([states.nlargest(5, "n"), states.nsmallest(2, "n")])
show(plots.slice_overview(ends, BREAK_EVEN, "The five largest states, and the two smallest"))

# %% [markdown]
# **What do you conclude?** Which slice worries you most? Give its n, and explain why it worries
# you. Use its late rate, ROC AUC or cost, and not only its recall. Then name one number in these
# charts that you would not trust.

# %% [markdown] question="where_it_fails" points=3
# Orders within one state (n = 5,237) worry me most. Their recall is only 15%, but that alone is not
# a failure: 4.9% of them are late, which is below break-even, so few flags are mostly what the
# costs ask for. The weakness is the ranking. Their ROC AUC is 0.59, against 0.71 across states, and
# their flags save nothing: they cost 0.52 per order, against 0.49 for flagging nobody. I would not
# trust any figure for the two smallest states, which have fewer than ten orders each.
#
# **Marking guide.** Low recall alone is not a failure: in a slice that is seldom late, few flags
# are what the costs ask for. Accept any slice that the student's figures support. In the real
# orders MG is a good choice too: its late rate is above break-even, and its recall is 14%. The last
# point needs a figure that comes from too few orders.
#
# - 1: Names a slice that is a worry, with its n and a figure from your own output.
# - 1: Explains why it is a worry, with more than its recall: its late rate, ROC AUC or cost.
# - 1: Names a figure that you would not trust, and says why.

# %% [markdown]
# Read more in [move 4 of the lesson](README.md#move-4-the-average-hides-the-failures).
#
# ## 5. Read the mistakes (25 minutes)
#
# *"Why does it make these mistakes? What should we build next?"*
#
# Studying a model's mistakes is called **error analysis**. A common first step is to compare the
# late orders that we missed with those that we caught.
#
# **Guess.** Which orders travel further: the missed orders or the caught orders?

# %%
late_orders = valid[valid["late"] == 1]
was_caught = late_orders["score"] >= CHOSEN
groups = {"missed": late_orders[~was_caught], "caught": late_orders[was_caught]}
LABELS = {
    "distance_km": "Distance (km)",
    "promised_days": "Days promised",
    "days_late": "Days late",
}
show(plots.mistake_profile(groups, LABELS))

# %% [markdown]
# A second step is to read the mistakes on which the model was most confident.
#
# **By hand.** At a threshold of 0.5, which of these misses is the most confident?
#
# | late | 1 | 0 | 0 | 1 | 1 |
# |---|---|---|---|---|---|
# | **score** | 0.9 | 0.7 | 0.4 | 0.3 | 0.1 |
#
# <details><summary>Answer</summary>
#
# The order that scores 0.1. The most confident miss has the lowest score: the model was sure that
# it would be on time. The most confident false alarm has the highest score.
#
# </details>
#
# ### Exercise: `worst_mistakes`
#
# `frame` has the columns `late` and `score`. Return two DataFrames, `(misses, false_alarms)`. Each
# holds the `k` most confident mistakes of its kind, most confident first, as rows of `frame` with
# all their columns.
#
# - **Only mistakes.** A score that equals the threshold is flagged. If there are fewer than `k`
#   mistakes of a kind, return only those, even if there are none.
# - **Ties.** Equal scores may come in any order, but never return more than `k` rows.
# - **Missing values.** Other columns may have missing values. Do not drop an order for that.


# %% exercise="worst_mistakes" points=4
def worst_mistakes(frame, threshold, k=10):
    ### BEGIN SOLUTION
    late, flagged = frame["late"] == 1, frame["score"] >= threshold
    misses = frame[late & ~flagged].sort_values("score").head(k)
    false_alarms = frame[~late & flagged].sort_values("score", ascending=False).head(k)
    return misses, false_alarms
    ### END SOLUTION


# %%
if tutor.ready("worst_mistakes"):
    READ = ["score", "seller_state", "customer_state", "distance_km", "promised_days", "days_late"]
    worst_misses, worst_alarms = worst_mistakes(valid, CHOSEN)
    print("The most confident misses")
    show(worst_misses[READ])
    print("The most confident false alarms (days_late is negative for an early order)")
    show(worst_alarms[READ])
    print(f"For comparison, the median promise is {valid['promised_days'].median():.0f} days.")

# %% [markdown]
# ### Check the pattern
#
# Write down one pattern that you see in the mistakes.
#
# **Guess.** If you pick the model's *right* decisions in the same way, will your pattern disappear?

# %%
on_time = valid[valid["late"] == 0]
lowest_misses = late_orders.nsmallest(10, "score")
picked = {
    "late, not flagged (misses)": groups["missed"],
    "on time, not flagged": on_time[on_time["score"] < CHOSEN],
    "late, flagged": groups["caught"],
    "on time, flagged (false alarms)": on_time[on_time["score"] >= CHOSEN],
    "ten most confident misses": lowest_misses,
    "on time, with scores as low": on_time[on_time["score"] <= lowest_misses["score"].max()],
    "ten most confident false alarms": on_time.nlargest(10, "score"),
    "ten late orders with the highest scores": late_orders.nlargest(10, "score"),
}
FEATURES = ["distance_km", "promised_days"]
show(pd.DataFrame({name: rows[FEATURES].median() for name, rows in picked.items()}).T)

# %% [markdown]
# Compare these medians in pairs. How does the model compute a score, and what do we select when we
# select by score?
#
# To learn what the model does *not* know, compare orders with the same score and different
# outcomes. We give each late order a **twin**: the on-time order with the nearest score. This is
# called *matching*. We also look at columns that the model does not have.


# %%
def with_clues(rows):
    days = pd.Timedelta(days=1)
    rows = rows.assign(day=(rows["purchased_at"] - pd.Timestamp("2018-03-01")) / days)
    if data.has_sellers:
        rows["dispatch"] = (rows["handed_at"] - rows["purchased_at"]) / days
    return rows.sort_values("score")


late_side = with_clues(late_orders)
twins = pd.merge_asof(late_side[["score"]], with_clues(on_time), on="score", direction="nearest")
CLUES = {name: LABELS[name] for name in FEATURES} | {"day": "Day of purchase (0 is 1 March)"}
if data.has_sellers:
    CLUES["dispatch"] = "Days until the seller sent the parcel"
sides = {"late": late_side, "on-time twin": twins}
show(
    pd.DataFrame({f"{name} (median)": rows[list(CLUES)].median() for name, rows in sides.items()}),
    plots.mistake_profile(sides, CLUES, "How do late orders differ from their twins?"),
)

# %% [markdown]
# A **hypothesis** is a possible explanation that a test could show to be wrong. To test one, add a
# feature and see whether ROC AUC or cost improves. Recall is not enough, because it rises whenever
# more orders are flagged.
#
# **What do you conclude?** Write two hypotheses about information that the model does not have. For
# each, give your evidence from the output above, and a new feature that would test it. Avoid
# leakage: the feature must be known at the time of purchase.

# %% [markdown] question="two_hypotheses" points=4
# Distance and promise are not evidence: they are almost the same for late orders and their twins.
#
# 1. Some sellers are slow. Late orders were sent after a median of 2.9 days, and their twins after
#    2.1. We do not know that at purchase, so I would add the seller's mean days on earlier orders,
#    and see whether the cost on validation falls.
# 2. Delays come in periods. The median late order was bought on day 14, and its twin on day 32. I
#    would add the mean delivery time of the parcels that arrived in the last three weeks, and see
#    whether ROC AUC rises.
#
# **Marking guide.** A fair comparison sets late orders beside on-time orders with similar scores.
# "Missed orders travel less far than caught ones" is not one: it only repeats the model's weights.
# Accept other hypotheses, even wrong ones. An order's own days late, or its own days until sending,
# is leakage, and does not earn the point for a feature.
#
# - 1: Supports the first hypothesis with a fair comparison from your own output.
# - 1: Tests the first hypothesis with a feature that is known at the time of purchase.
# - 1: Supports the second hypothesis with a fair comparison from your own output.
# - 1: Tests the second hypothesis with a feature that is known at the time of purchase.

# %% [markdown]
# Read more in [move 5 of the lesson](README.md#move-5-read-the-mistakes).
#
# ## 6. A number needs an interval (35 minutes)
#
# *"Is the model really better than the baseline rule, or was it lucky?"*
#
# We have made all our choices, so now we look at test.

# %%
print(f"Test: {len(test):,} orders, {test['late'].mean():.1%} of them late")
print(f"Lift of the model: {lift(test['late'], test['score']):.2f}")
print(f"Lift of the rule:  {lift(test['late'], test['baseline_score']):.2f}")

# %% [markdown]
# ### The bootstrap
#
# Other orders would have given other numbers. To imitate them, a **resample** draws as many rows as
# test has, at random and *with replacement*: some orders are drawn twice or more, and some never.
# Run this cell a few times.

# %%
resample = test.sample(len(test), replace=True)
print(f"Lift on one resample: {lift(resample['late'], resample['score']):.2f}")

# %% [markdown]
# Doing this many times, often 1,000, is the **bootstrap**. To compare two models, measure both on
# the *same* resample and subtract. We call the difference the **gain**. This is a *paired*
# bootstrap.
#
# **Guess.** How much will the model's lift change from one resample to the next: by about 0.01, 0.1
# or 1?
#
# **By hand.** Five orders have `y` = 1, 0, 0, 1, 0. A resample draws the positions 3, 3, 0, 4, 1,
# counting from 0. What is its `y`? Which scores go with it?
#
# <details><summary>Answer</summary>
#
# Its `y` is 1, 1, 1, 0, 0. Both models' scores are taken at those same five positions, so that
# every outcome stays with its own scores.
#
# </details>
#
# ### Exercise: `paired_bootstrap`
#
# Draw `n_resamples` resamples, each with as many rows as `y`. In every draw, every row has the same
# chance, whether it is late or not. `metric` is a function such as `lift`. Return a DataFrame with
# a row for each resample and three columns: `a` is `metric(y, scores_a)` on that resample, `b` is
# the same for `scores_b`, and `gain` is `a` minus `b`.
#
# - **Repeatable.** The same `seed` gives the same table, and another seed gives another table. Use
#   any random generator.
# - **Every resample.** Keep each resample, even if it has no late order and `metric` gives NaN.


# %% exercise="paired_bootstrap" points=7
def paired_bootstrap(y, scores_a, scores_b, metric, n_resamples=1000, seed=0):
    ### BEGIN SOLUTION
    y, scores_a, scores_b = np.asarray(y), np.asarray(scores_a), np.asarray(scores_b)
    rng = np.random.default_rng(seed)
    results = []
    for _ in range(n_resamples):
        rows = rng.choice(len(y), size=len(y), replace=True)
        a = metric(y[rows], scores_a[rows])
        b = metric(y[rows], scores_b[rows])
        results.append([a, b, a - b])
    return pd.DataFrame(results, columns=["a", "b", "gain"])
    ### END SOLUTION


# %% [markdown]
# The middle 95% of the resampled values is a 95% **confidence interval**, or *interval* for short.
#
# **By hand.** The values are 0, 1, 2, ... 1000. Where does their middle 95% start and end?
#
# <details><summary>Answer</summary>
#
# Leave out 2.5% of the values at each end. The interval is 25 to 975.
#
# </details>
#
# ### Exercise: `percentile_interval`
#
# Return two percentiles of `samples`, `(low, high)`. A share `level` of the values lies between
# them, and the rest is divided equally between the two ends. Any usual way of computing a
# percentile is fine.
#
# - **Other levels.** `level` is a share, such as 0.8 or 0.99.


# %% exercise="percentile_interval" points=3
def percentile_interval(samples, level=0.95):
    ### BEGIN SOLUTION
    tail = (1 - level) / 2
    low, high = np.quantile(samples, [tail, 1 - tail])
    return low, high
    ### END SOLUTION


# %%
if tutor.ready("paired_bootstrap", "percentile_interval"):
    boot = tidy.table(paired_bootstrap(test["late"], test["score"], test["baseline_score"], lift))
    lifts, gains = {"model": boot["a"], "rule": boot["b"]}, {"model minus rule": boot["gain"]}
    ranges = {name: percentile_interval(values) for name, values in (lifts | gains).items()}
    show(
        plots.bootstrap(lifts, ranges, reference=(1, "random scores")),
        plots.bootstrap(gains, ranges, "Gain in lift", (0, "no gain"), "Is the gain above zero?"),
    )

# %% [markdown]
# Now compare our model with a damaged copy, in which a quarter of the scores are replaced by 0. Do
# their two intervals overlap? Does the interval of the gain include zero?

# %%
if tutor.ready("paired_bootstrap", "percentile_interval"):
    damaged = test["score"].where(np.random.default_rng(0).random(len(test)) > 0.25, 0)
    race = tidy.table(paired_bootstrap(test["late"], test["score"], damaged, lift, 300))
    for name, column in {"model": "a", "damaged copy": "b", "gain": "gain"}.items():
        low, high = percentile_interval(race[column])
        print(f"{name:13} {low:.2f} to {high:.2f}")

# %% [markdown]
# ### Whole weeks, and a second baseline
#
# - A strike or a storm delays many orders in the same week, so orders are not independent. It is
#   safer to resample **whole weeks**. We do that from here on. With so few weeks, the library also
#   makes the interval wider than the middle 95%.
# - A model may beat one baseline and not another. Our second rule is *shortest promise first*. We
#   thought of it after seeing test, so its result can make us doubt the model, but cannot recommend
#   the rule.
#
# **Guess.** Does the model also beat the second rule?

# %%
week = test["purchased_at"].dt.to_period("W")
result = audit.compare(test["late"], test["score"], test["baseline_score"], groups=week)
second = audit.compare(test["late"], test["score"], -test["promised_days"], groups=week)

print("Lift on test, with 95% intervals from resampled weeks")
show(
    result.set_axis(["model", "state rule", "gain over the state rule"]),
    second.set_axis(["model", "shortest promise first", "gain over shortest promise first"]),
)
print(f"Shortest promise first, on validation: {lift(valid['late'], -valid['promised_days']):.2f}")

# %% [markdown]
# **What do you conclude?** Report the model's lift on test, and its gain, as you would to a
# colleague. Say which baseline you compared it with. Then use the damaged copy to explain why "do
# the two intervals overlap?" is the wrong way to compare two models.

# %% [markdown] question="how_sure" points=3
# On test the model's lift is 1.87 (95% interval 1.33 to 2.72, from resampled weeks). Its gain
# over the state rule is 0.77 (0.40 to 1.39). That interval is above zero, so the model ranks
# better than this rule. I cannot say the same for "shortest promise first": the interval of that
# gain includes zero.
#
# The intervals of the model and the damaged copy overlap, but the gain's interval is above zero.
# A resample that is easy for one model is also easy for the other, so each lift changes much more
# than their difference does.
#
# **Marking guide.** Accept intervals from resampled orders (about 1.72 to 2.06 for the lift) or
# weeks. Their ends vary with the random generator. The second point needs the interval of the gain.
# On a few personal samples the damaged copy does not show the effect: then the explanation alone
# earns the last point.
#
# - 1: Reports the lift on test with its interval.
# - 1: Says whether the model beats a baseline, and supports that with an interval.
# - 1: Uses the damaged copy to explain what is wrong with asking whether intervals overlap.

# %% [markdown]
# Read more in [move 6 of the lesson](README.md#move-6-a-number-needs-an-interval).
#
# ## 7. The world moves (40 minutes)
#
# *"The threshold saved money on validation. Can we start using it?"*
#
# The **saving** is the cost of the cheapest alternative minus the cost of our flags. A negative
# saving is a loss.
#
# **Guess.** What does our threshold save on test?

# %%
on_test = audit.cost_curve(test["late"], test["score"], [CHOSEN]).iloc[0]
rule_on_test = audit.cost_curve(test["late"], test["baseline_score"], [rule_costs.idxmin()]).iloc[0]
saved = audit.saving(test["late"], test["score"], CHOSEN, groups=week).loc["nobody"]
saved_text = f"{saved['saving']:.2f} (95% interval {saved['low']:.2f} to {saved['high']:.2f})"

print(f"Flag at {CHOSEN:.2f}:   cost {on_test['cost']:.3f}, precision {on_test['precision']:.1%}")
print(f"Flag everybody: cost {1 - test['late'].mean():.3f}")
print(f"State rule:     cost {rule_on_test['cost']:.3f}")
print(f"Flag nobody:    cost {10 * test['late'].mean():.3f}")
print(f"Saving per order, against flagging nobody: {saved_text}")

# %% [markdown]
# A bad week often follows a bad week. So we also resample *blocks* of neighbouring weeks. How far
# from zero does each interval of the saving end?

# %%
each_saves = (test["score"] >= CHOSEN) * np.where(test["late"] == 1, 10, -1)
show(weeks.by_blocks(each_saves, test))

# %% [markdown]
# ### Drift, month by month
#
# Data changes over time. This is called **drift**. To see it, slice by month.
#
# **By hand.** Two months have 100 orders each. In each month we flag 40 orders and catch half of
# the late ones. The first month has 20 late orders, and the second has 4. Does flagging save money
# in each month?
#
# <details><summary>Answer</summary>
#
# First month: 10 misses and 30 false alarms cost 1.30 per order, and flagging nobody costs 2.00.
# Flagging saves money.
#
# Second month: 2 misses and 38 false alarms cost 0.58, and flagging nobody costs 0.40. Flagging
# loses money. Recall did not change, but precision fell from 25% to 5%.
#
# </details>
#
# ### Exercise: `monthly_report`
#
# `frame` has the columns `late`, `score` and `purchased_at` (dates with times, in any order).
# Return a DataFrame with a row for each month, earliest first, with any index. Its columns are
# `n`, `late_rate`, `mean_score`, `flagged` (a share), `precision`, `cost` and `cost_nobody`.
# `cost` is the cost per order with this threshold, and `cost_nobody` is the cost per order of
# flagging nobody.
#
# - **Two years.** March 2017 and March 2018 are different months.
# - **On the threshold.** A score that equals the threshold is flagged.
# - **Quiet months.** A month may have no late order, or nothing flagged. With nothing flagged,
#   precision is NaN. A month with no orders at all needs no row.
# - **Missing values.** Other columns may have missing values. Do not drop an order for that.
# - **Other costs.** Use `miss_cost` and `alarm_cost` as given.


# %% exercise="monthly_report" points=5
def monthly_report(frame, threshold, miss_cost=10, alarm_cost=1):
    ### BEGIN SOLUTION
    rows = {}
    for month, part in frame.groupby(frame["purchased_at"].dt.to_period("M")):
        late, flagged = part["late"], part["score"] >= threshold
        rows[month] = {
            "n": len(part),
            "late_rate": late.mean(),
            "mean_score": part["score"].mean(),
            "flagged": flagged.mean(),
            "precision": late[flagged].mean(),
            "cost": cost_per_order(late, flagged, miss_cost, alarm_cost),
            "cost_nobody": miss_cost * late.mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")
    ### END SOLUTION


# %%
since_march = pd.concat([valid, test], ignore_index=True)
by_month = since_march.groupby(since_march["purchased_at"].dt.to_period("M").rename("month"))

if tutor.ready("monthly_report"):
    monthly = tidy.table(monthly_report(since_march, CHOSEN)).set_axis(list(by_month.groups))
    show(monthly, plots.months(monthly, BREAK_EVEN))

# %% [markdown]
# The model's inputs can drift too. Compare these means with the share flagged.

# %%
show(by_month[["promised_days", "distance_km", "score"]].mean())

# %% [markdown]
# ### What changed the cost?
#
# The cost per order depends on three rates:
#
# cost = 10 × late rate × (1 − recall) + 1 × (1 − late rate) × false positive rate
#
# So we can change one rate at a time, from its value on validation to its value on test.
#
# **Guess.** Suppose that only the late rate had changed. Would the flags save money on test?


# %%
def three_rates(rows):
    is_late, is_flagged = rows["late"] == 1, rows["score"] >= CHOSEN
    return {
        "late rate": is_late.mean(),
        "recall": is_flagged[is_late].mean(),
        "false positive rate": is_flagged[~is_late].mean(),
    }


then, now = three_rates(valid), three_rates(test)
only_late_rate = then | {"late rate": now["late rate"]}
steps = pd.DataFrame(
    [then, only_late_rate, now],
    index=["validation", "if only the late rate had changed", "test"],
)
steps["cost"] = (
    10 * steps["late rate"] * (1 - steps["recall"])
    + 1 * (1 - steps["late rate"]) * steps["false positive rate"]
)
steps["cost_nobody"] = 10 * steps["late rate"]
show(steps)
print(f"ROC AUC on validation: {roc_auc_score(valid['late'], valid['score']):.2f}")
print(f"ROC AUC on test:       {roc_auc_score(test['late'], test['score']):.2f}")

# %% [markdown]
# Without an interval, we cannot tell whether the two ROC AUCs differ only by chance.
#
# ### Which orders changed the cost?
#
# **Guess.** On test, for which route do the flags do worse, compared with flagging nobody?

# %%
test["route"] = np.where(test["same_state"], "within one state", "across states")
test_routes = audit.by_slice(test["late"], test["score"], test["route"], CHOSEN)
show(plots.slice_overview(test_routes, BREAK_EVEN, "And how good is it on test?"))

# %% [markdown]
# ### Planning by capacity
#
# *"Your threshold gives my team a different amount of work every month. We can act on one order in
# ten."*
#
# To plan by the team's **capacity**, flag a fixed share of the orders: those with the highest
# scores.
#
# **By hand.** The scores are 0.2, 0.9, 0.4, 0.7 and 0.1. The team can act on 50% of the orders.
# Which orders are flagged?
#
# <details><summary>Answer</summary>
#
# Half of five is 2.5, and the team cannot do more than that. So two orders are flagged: 0.9 and
# 0.7.
#
# </details>
#
# ### Exercise: `flag_top`
#
# Return True or False for each score, in the order given. True marks the highest scores, and
# `share` says how many: 0.1 means the top 10%.
#
# - **Round down.** Of n scores, flag `floor(share * n)`. That may be none of them, or all.
# - **Ties.** Flag exactly that many, even if some scores are equal. You may choose any of the equal
#   scores. Scores that are only very close are not equal.


# %% exercise="flag_top" points=3
def flag_top(scores, share):
    ### BEGIN SOLUTION
    count = int(np.floor(share * len(scores)))
    highest_first = np.argsort(-np.asarray(scores))
    flagged = np.zeros(len(scores), dtype=bool)
    flagged[highest_first[:count]] = True
    return flagged
    ### END SOLUTION


# %%
if tutor.ready("flag_top"):
    periods = {"All of test": test} | {f"{m}": rows for m, rows in list(by_month)[2:]}
    for name, rows in periods.items():
        top = rows["late"][np.asarray(flag_top(rows["score"], 0.10), dtype=bool)]
        print(f"{name:12} {len(top):5,} flagged, precision {top.mean():5.1%}")
    print(f"Break-even is {BREAK_EVEN:.1%}")

# %% [markdown]
# We had this idea after we saw test, so only new orders can confirm it.
#
# **What do you conclude?**
#
# 1. What did the threshold cost on test, compared with flagging nobody? Which route causes the
#    difference?
# 2. Why is the result so different from validation?
# 3. What should the team do, and what should it monitor?
# 4. A colleague says: "Find the threshold that is cheapest on test, and report its cost instead."
#    What do you answer?

# %% [markdown] question="the_future" points=4
# 1. At 0.48, test costs 0.551 per order and flagging nobody costs 0.440: a loss of 0.11. Its
#    interval is about 0 to 0.23, so the loss is likely but not certain. All of it comes from orders
#    across states, which looked best on validation. They cost 0.61, against 0.39 for flagging
#    nobody. Within one state the flags cost 0.47, against 0.51.
# 2. The late rate fell from 11.8% to 4.4%. That alone gives a cost of 0.457, about the same as
#    flagging nobody. The false positive rate also rose, from 33% to 46%, as promises became
#    shorter. Precision fell to 7.0%, below the break-even of 9.1%.
# 3. I would not use this threshold: nothing shows that it saves money. I would try a threshold
#    chosen on recent orders, or a fixed capacity, on new orders. Each week I would monitor the late
#    rate and the share flagged, by route.
# 4. A threshold that is chosen on test is fitted to test. Its cost there would be too optimistic,
#    and we would have no fair estimate left.
#
# **Marking guide.** Either cause earns the second point: the late rate fell, or the false positive
# rate rose. A weaker ranking does not: lift cannot be compared across periods, and the interval of
# the fall in ROC AUC includes zero on the real orders.
#
# - 1: Compares the cost on test with flagging nobody, overall and by route, with your own figures.
# - 1: Explains the change from validation, with your own figures.
# - 1: Proposes what the team should do, and something to monitor.
# - 1: Answers the colleague who wants to choose the threshold on test, with a reason.

# %% [markdown]
# Read more in [move 7 of the lesson](README.md#move-7-the-world-moves).
#
# ## 8. Write the model card (20 minutes)
#
# *"You leave on Friday. What does the next person need to know?"*
#
# A **model card** is one page that says what a model is for, how well it works and where it fails.
# It includes the bad results. This cell fills in the rows that are facts.

# %%
spans = result.apply("{0.estimate:.2f} (95% interval {0.low:.2f} to {0.high:.2f})".format, axis=1)
parts = {"Train": data.train, "Validation": valid, "Test": test}

facts = {
    "What it predicts": "At purchase, whether an order will arrive after its promised day.",
    "Data": f"{data.source}. Delivered orders only, bought from January 2017 to August 2018.",
    "Split": "By purchase time. "
    + " ".join(f"{k}: {len(v):,} orders, {v['late'].mean():.1%} late." for k, v in parts.items()),
    "Features": ", ".join(f"`{name}`" for name in models.NUMBERS + models.CATEGORIES) + ".",
    "Model": "Logistic regression with balanced class weights. On validation its mean score is "
    f"{valid['score'].mean():.2f} and the late rate is {valid['late'].mean():.2f}.",
    "Performance": f"Lift on test: {spans['a']}. Gain over the state rule: {spans['gain']}. "
    "The intervals come from resampled weeks.",
    "Decision": f"Flag at {CHOSEN:.2f}, the cheapest threshold on validation if a miss costs 10 "
    f"and a false alarm 1. There it costs {model_cost:.3f} per order, and the state rule "
    f"{rule_cost:.3f}. On test it costs {on_test['cost']:.3f}, and flagging "
    f"nobody costs {10 * test['late'].mean():.3f}. The saving is {saved_text}.",
}
title = "late orders" + (" (simulated data)" if data.simulated else "")
card.draft("my-card/MODEL_CARD.md", card.render(title, facts))

# %% [markdown]
# ### When do we stop?
#
# *"That is easy. We stop when precision stays below break-even."*
#
# **By hand.** We flag 100 orders, and 20 of them would be late. The team contacts the sellers, and
# 15 of those 20 now arrive on time. Did the flags save money? What precision does the manager see?
#
# <details><summary>Answer</summary>
#
# The flags prevented 15 misses, which saves 150, and 80 false alarms cost 80. But only 5 of the
# flagged orders are late, so the manager sees a precision of 5%, and stops a system that works.
#
# Acting on a flag changes the outcome. So pick some orders at random, and never act on them. This
# is a **control group**. Measure precision there.
#
# </details>

# %% [markdown]
# Write one or two sentences for each of the other four rows. The last cell joins all the rows in
# `my-card/MODEL_CARD.md`. Do not edit that file.

# %% [markdown] question="model_card" points=4 card=true
# **Intended use.** To rank new orders, so that the operations team knows which sellers to contact
# first.
#
# **Not for.** Telling a customer the probability of a delay, judging sellers, or flagging at 0.48
# without a trial on new orders.
#
# **Where it fails.** On test it loses money on orders across states: 0.61 per order, against 0.39
# for flagging nobody (n = 15,094). On validation it ranked orders within one state badly, with a
# ROC AUC of 0.59 (n = 5,237).
#
# **Before using it.** Confirm the two costs, and choose the threshold on recent orders. Keep a
# random tenth of the orders as a control group. Each week, monitor its late rate and precision, by
# route. Stop flagging on a route when that precision stays below 9.1% for a month.
#
# **Marking guide.** A rule that uses outcomes, such as precision or the late rate, earns the last
# point only if it is measured on orders that nobody acts on.
#
# - 1: "Intended use" says who acts on a flag, and what they do.
# - 1: "Not for" names a use that your evidence rules out.
# - 1: "Where it fails" names a slice or a period, with a figure and its n.
# - 1: "Before using it" says what to monitor, on which orders, and at what level to stop.

# %% [markdown]
# Read more in [move 8 of the lesson](README.md#move-8-write-the-model-card).
#
# ## What next
#
# Hand in this notebook. Then open [the credit lab](credit-lab.ipynb), and do its parts 1, 4 and 6.
# That is the next step on [the core path](README.md#your-path).
#
# *The orders are from the Brazilian E-Commerce Public Dataset by Olist (CC BY-NC-SA 4.0), unless
# they are marked as simulated. The outline follows the course at `evisp/ml-course-labs` on GitHub.
# Model cards are from Mitchell et al., "Model Cards for Model Reporting".*
