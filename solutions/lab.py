# ---
# jupyter:
#   week: week-04
# ---

# %% [markdown]
# # Lab: will this order arrive late?
#
# Olist is a Brazilian marketplace. Its operations team wants to know, at the moment of purchase,
# which orders will arrive late, so that someone can chase the seller or warn the customer. A model
# already gives each order a **score**. Your job is to find out whether the team should use it.
#
# | Move | The question | Minutes |
# |---|---|---|
# | 1. Thresholds | Which orders do we flag? | 20 |
# | 2. Costs | Which threshold is cheapest? | 30 |
# | 3. Reliability | Is a score a chance? | 20 |
# | 4. Slices | Where does the model fail? | 20 |
# | 5. Mistakes | Why does it fail there? | 20 |
# | 6. Uncertainty | How sure are we of the test score? | 30 |
# | 7. The future | Does it still pay next month? | 30 |
# | 8. The model card | What must the next person know? | 20 |
#
# Run a cell with **Shift+Enter**. In each exercise, put your code in place of
# `raise NotImplementedError()`, run that cell, and run the check below it. The check tells you what
# is wrong and why, and the cell after it has hints. If you are stuck, go on: the later moves work
# without it. To write an answer, double-click the cell that says YOUR ANSWER HERE.

# %%
import numpy as np
import pandas as pd

from labkit import audit, card, models, orders, plots
from labkit.checks import Tutor
from labkit.display import viewer
from labkit.metrics import lift

tutor = Tutor("lab", globals())
data = orders.load()
show = viewer(data.source)
print(data.source)

# %% [markdown]
# If that line says *simulated*, the real orders could not be downloaded. The lab and your marks are
# the same either way. Always quote the figures that you see on your own screen.
#
# ## What is already decided (5 minutes)
#
# - **The target.** An order is `late` (1) if it arrives on a day after the promised day.
# - **The features.** Only what is known at purchase: distance, promised days, price, freight,
#   weight, the two states. Reviews are left out, because they are written after delivery.
# - **The split** is by time, since the model will be used on the future. It learns from *train* (to
#   February 2018). We make our choices on *validation* (March and April). *Test* (May to August)
#   stays shut until move 6.
# - **The model** is a logistic regression. Late orders are rare, so it gives them extra weight.
# - **The baseline** is a rule that needs no model: score each order by how often orders to the
#   customer's state were late in train.

# %%
models.late_model()

# %%
valid, test = models.scored(data)
print(f"Validation: {len(valid):,} orders, {valid['late'].mean():.1%} of them late")
show(valid[["customer_state", "distance_km", "promised_days", "score", "late"]].head())

# %% [markdown]
# ### Rules for every exercise
#
# Hidden tests try your functions on inputs that you have not seen. They enforce the rules listed
# with each exercise, these two, and nothing else.
#
# - **Any index.** `y`, `scores`, `flagged` and `samples` may be NumPy arrays or pandas Series. A
#   Series or a frame may have any index, even one with repeats, so pick rows by position and not by
#   label. Series that are passed together share one index.
# - **As asked.** Return the type, the names and the order of rows that are asked for, round
#   nothing, and leave the inputs as you found them.
#
# `y` holds 0 and 1, and `flagged` holds True and False. Extra columns in a result are fine. Use
# NumPy, pandas, scikit-learn or plain loops, as you like, but do the sums yourself: an answer that
# calls `labkit.audit` earns nothing. The main idea of an exercise earns 60% of its points. Once it
# is right, the rules earn the rest.
#
# ## 1. A score needs a threshold (20 minutes)
#
# *"Don't give me scores. Which orders do I chase?"*
#
# We **flag** an order when its score is at or above a **threshold**. Each order then lands in one
# of four places:
#
# | | Flagged | Not flagged |
# |---|---|---|
# | **Late** | caught | **miss** |
# | **On time** | **false alarm** | left alone |
#
# **Precision** is the share of the flagged orders that are late. **Recall** is the share of the
# late orders that are flagged.
#
# **Guess.** At a threshold of 0.5, how many of every ten flagged orders will be late?
#
# **By hand.** At 0.5, what are the share flagged, the precision and the recall of these orders?
#
# | late | 1 | 0 | 0 | 1 | 1 |
# |---|---|---|---|---|---|
# | **score** | 0.9 | 0.7 | 0.4 | 0.3 | 0.1 |
#
# <details><summary>Answer</summary>
#
# Two of the five are flagged: 0.4. One of those two is late, so precision is 1/2. One of the three
# late orders is caught, so recall is 1/3.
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
    show(
        threshold_table(valid["late"], valid["score"], np.array([0.5, 0.6, 0.7, 0.8])),
        plots.threshold_trade(threshold_table(valid["late"], valid["score"], GRID)),
    )

# %% [markdown]
# At the far right only a handful of orders are flagged, so precision jumps about.
#
# Could one number sum this up? **F1** blends precision and recall, but it prices a miss and a false
# alarm alike, and they seldom cost the same. To judge the ranking as a whole there are two usual
# choices. **ROC AUC** is the chance that a late order outscores an on-time one. When late orders
# are rare it can look good while most flags are wrong. **Average precision** (PR AUC) watches the
# flags themselves. A random ranking gets about the late rate, so we divide by that and call the
# result **lift**: 1 is no better than chance.

# %%
from sklearn.metrics import average_precision_score, roc_auc_score

for column in ("score", "baseline_score"):
    print(
        f"{column:15} ROC AUC {roc_auc_score(valid['late'], valid[column]):.2f}"
        f"   average precision {average_precision_score(valid['late'], valid[column]):.2f}"
        f"   lift {lift(valid['late'], valid[column]):.2f}"
    )

# %% [markdown]
# **What do you conclude?** Tell the operations lead, in two or three sentences with your figures,
# what moving the threshold from 0.5 to 0.7 would change. Can this table say which is better?

# %% [markdown] question="the_trade" points=2
# At 0.5 we flag 33% of orders and catch 64% of the late ones, but only 23% of the flags are right.
# At 0.7 we flag 8% and 37% are right, but we catch only 26%. The table cannot choose between them:
# that depends on what a miss and a false alarm cost.
#
# **Marking guide.** The figures in the model answers are from all the real orders. A student's own
# figures differ if their orders are simulated or a personal sample.
#
# - 1: Says how precision and recall change between the two thresholds, with your own figures.
# - 1: Says whether the table alone can choose a threshold, and what else is needed.

# %% [markdown]
# ## 2. Costs choose the threshold (30 minutes)
#
# *"So which threshold? I don't want a curve, I want a number."*
#
# The data cannot answer that until someone prices the mistakes. Say that the team agrees on this: a
# **miss costs 10** (a complaint, a refund, a lost customer) and a **false alarm costs 1** (a few
# minutes of chasing). A caught order and an order left alone cost nothing. These are assumptions,
# and belong in every report.
#
# **By hand.** What is the cost per order here?
#
# | late | 1 | 1 | 0 | 0 | 0 |
# |---|---|---|---|---|---|
# | **flagged** | no | no | yes | no | no |
#
# <details><summary>Answer</summary>
#
# Two misses and one false alarm: (2 × 10 + 1 × 1) / 5 = 4.2.
#
# </details>

# %% [markdown]
# ### Exercise: `cost_per_order`
#
# Return one number: the cost of all the misses and false alarms, divided by the number of orders.
#
# - **Other costs.** Use `miss_cost` and `alarm_cost` as given. They may be fractions, or zero.
# - **One class.** It also works when no order is late or all are, and when none is flagged or all
#   are.


# %% exercise="cost_per_order" points=5
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    ### BEGIN SOLUTION
    late, flagged = np.asarray(y) == 1, np.asarray(flagged)
    misses = (late & ~flagged).sum()
    false_alarms = (~late & flagged).sum()
    return (miss_cost * misses + alarm_cost * false_alarms) / len(late)
    ### END SOLUTION


# %% [markdown]
# Before any model, price the two policies that need none. A model must beat the cheaper.

# %%
if tutor.ready("cost_per_order"):
    no_flags = np.zeros(len(valid), dtype=bool)
    print(f"Flag nobody:    {cost_per_order(valid['late'], no_flags):.3f} per order")
    print(f"Flag everybody: {cost_per_order(valid['late'], ~no_flags):.3f} per order")

# %% [markdown]
# **Guess.** Is the cheapest threshold above or below 0.5? How much will it save?
#
# **By hand.** Which of 0.25, 0.5 and 0.75 is cheapest for the five orders of move 1?
#
# <details><summary>Answer</summary>
#
# 0.25 has one miss and two false alarms, 12 / 5. At 0.5 it is 21 / 5, and at 0.75 it is 20 / 5. So
# 0.25.
#
# </details>
#
# ### Exercise: `cheapest_threshold`
#
# `grid` is a NumPy array of thresholds in increasing order. Return the one with the lowest cost per
# order. You may call your `cost_per_order`: a mistake in it loses no points here.
#
# - **On the threshold.** A score that equals the threshold is flagged.
# - **Other costs.** Use `miss_cost` and `alarm_cost` as given.
# - **Ties.** Of equally cheap thresholds, return the lowest.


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
# You have done it by hand, so from here on the library may do it for us. It should agree with you.
# This is the threshold that we keep for the rest of the lab.

# %%
CHOSEN = audit.choose_threshold(valid["late"], valid["score"], GRID)

curve = audit.cost_curve(valid["late"], valid["score"], GRID)
nobody, everybody = 10 * valid["late"].mean(), 1 * (1 - valid["late"].mean())
show(
    plots.cost_curve(curve["cost"], nobody, everybody, CHOSEN),
    curve.loc[[CHOSEN], ["cost", "flagged", "precision", "recall", "misses", "false_alarms"]],
)

# %% [markdown]
# *"Most of those flags are wrong. How can that pay?"*
#
# The **break-even precision** is the precision at which flagging costs exactly as much as it saves.
# It depends on which flags you pay for.
#
# **By hand.** You flag 110 orders, at our costs of 10 and 1. How many must be late for you to break
# even (a) if you pay for every flag, and (b) if you pay only for the false alarms?
#
# <details><summary>Answer</summary>
#
# (a) You pay 110, and each late order saves 10. So 11 orders, a precision of 10%.
# (b) With 10 late orders you save 100 and pay for 100 false alarms. So 10 orders, or 9.09%.
# `cost_per_order` charges only for false alarms, so (b) is the one that goes with it.
#
# </details>
#
# ### Exercise: `break_even_precision`
#
# Return the break-even precision for any two costs above zero, as a share such as 0.1. By default
# every flag costs `alarm_cost`, as in (a). A result above 1 says that flagging never pays: return
# it as it is, or as 1.
#
# - **Only false alarms.** With `pay_every_flag=False`, a right flag is free, as in (b).


# %% exercise="break_even_precision" points=3
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    ### BEGIN SOLUTION
    if pay_every_flag:
        return alarm_cost / miss_cost
    return alarm_cost / (alarm_cost + miss_cost)
    ### END SOLUTION


# %%
if tutor.ready("break_even_precision"):
    print(f"Precision at {CHOSEN:.2f}: {curve.loc[CHOSEN, 'precision']:.1%}")
    print(f"Break-even:        {break_even_precision(10, 1, pay_every_flag=False):.1%}")

# %% [markdown]
# **What do you conclude?** Recommend a threshold. Say what it saves against the better of the two
# policies that need no model, why its low precision is acceptable, and what would change your mind.

# %% [markdown] question="the_threshold" points=3
# I recommend 0.48. It costs 0.669 per order on validation, against 0.882 for flagging everybody
# (24% less) and 1.184 for flagging nobody (43% less). Only 22% of its flags are right, but one
# catch pays for ten false alarms, so anything above 9.1% pays. All this rests on the 10 to 1 ratio:
# if a miss cost only 5, the threshold would be well above 0.5.
#
# **Marking guide.** Break-even precision compares a policy with flagging nobody, and with nothing
# else. For the last point, accept that the costs are assumptions or that the late rate may change.
#
# - 1: Recommends a threshold, and compares its cost with a policy that needs no model.
# - 1: Compares the precision of the flags with the break-even precision.
# - 1: Names something that would change the recommendation.

# %% [markdown]
# ## 3. A score need not be a probability (20 minutes)
#
# *"This order scores 0.8. Can I tell the customer that there is an 80% chance of a delay?"*
#
# To find out, sort the orders into bins by score, and compare each bin's mean score with the share
# of its orders that were late. If the two agree, the scores are **calibrated**.
#
# **Guess.** Of the orders that score above 0.8, what share is late?
#
# **By hand.** Put the five orders of move 1 into two bins, 0 to 0.5 and 0.5 to 1.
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
# Cut the range from 0 to 1 into `bins` bins of equal width. Return a DataFrame with a row for each
# bin, lowest first, and the columns `n`, `mean_score` and `observed_rate`. Any index will do.
#
# - **Empty bins.** A bin with no orders gets no row.
# - **Edges.** A score of exactly 0 is in the first bin, and one of exactly 1 is in the last. A
#   score on the edge between two bins goes in one of them, whichever you like.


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
# Beside our model, here is the same one fitted without the extra weight on late orders.

# %%
unweighted, _ = models.scored(data, balanced=False)
both = {"Our model": valid, "Without class weights": unweighted}

print(f"Late rate: {data.train['late'].mean():.3f} on train, {valid['late'].mean():.3f} here")
for name, rows in both.items():
    mean_score, its_lift = rows["score"].mean(), lift(rows["late"], rows["score"])
    print(f"{name:22} mean score {mean_score:.3f}   lift {its_lift:.2f}")

if tutor.ready("reliability_table"):
    tables = {name: reliability_table(rows["late"], rows["score"]) for name, rows in both.items()}
    show(tables["Our model"], plots.reliability(tables))

# %% [markdown]
# **What do you conclude?** What would you tell the customer whose order scores 0.8 or more? Why are
# our model's scores off? Name one use of them that this harms, and one that it does not.

# %% [markdown] question="scores_as_chances" points=3
# About 36% of the 170 orders above 0.8 were late, so "about one in three". The class weights fit
# the model as if half of all orders were late, which pushes every score up: the mean score is 0.47
# and the late rate 0.12. Without them the mean is 0.07, close to train's late rate, and the lift is
# much the same. This harms anything that reads a score as a chance, such as a message to a customer
# or a forecast of refunds. It does not harm the ranking, or a threshold chosen on validation.
#
# **Marking guide.**
#
# - 1: Tells the customer a chance that comes from the reliability table, not from the score.
# - 1: Names the choice in training that made the scores too high or too low.
# - 1: Names one use of the scores that is harmed, and one that is not.

# %% [markdown]
# ## 4. The average hides the failures (20 minutes)
#
# *"You catch about two late orders in three. Is that true for my region?"*
#
# A **slice** is a group of orders that share something. Three kinds deserve a look: what the model
# leans on, what the business cares about, and where failing would be unfair. Always report a
# slice's `n`. A recall from four late orders says next to nothing.
#
# **Guess.** Is recall higher for orders within one state, or for orders that cross a border?
#
# **By hand.** At a threshold of 0.5, what is the recall in each state?
#
# | state | SP | SP | RJ | RJ | BA |
# |---|---|---|---|---|---|
# | **late** | 1 | 1 | 1 | 0 | 0 |
# | **score** | 0.2 | 0.6 | 0.8 | 0.7 | 0.3 |
#
# <details><summary>Answer</summary>
#
# SP 1/2, RJ 1/1. BA has no late order, so its recall is undefined. A 0 would say that we missed
# them all.
#
# </details>

# %% [markdown]
# ### Exercise: `slice_report`
#
# `frame` has the columns `late` and `score`, and `by` is the name of another. Return a DataFrame
# with a row for each value of that column, in any order, named in the index or in a column of the
# same name. Its other columns are `n`, `positives` (how many are late), `flagged` (a share),
# `precision` and `recall`.
#
# - **On the threshold.** A score that equals the threshold is flagged.
# - **Undefined rates.** Precision is NaN for a slice with nothing flagged, and recall is NaN for
#   one with no late order.
# - **Missing values.** Any other column may have gaps, and no order is dropped. Those with a gap in
#   `by` form one more slice, under any label.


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
# First, what the model leans on: the route and the distance.

# %%
BANDS = {"to 100 km": 100, "100 to 500 km": 500, "500 to 1,000 km": 1000, "over 1,000 km": np.inf}
band = pd.cut(valid["distance_km"], [-1, *BANDS.values()], labels=list(BANDS))
valid["distance_band"] = band.astype(object)
valid["route"] = np.where(valid["same_state"], "within one state", "across states")
overall = curve.loc[CHOSEN, "recall"]


def sliced(by):
    report = slice_report(valid, by, CHOSEN)
    return report.set_index(by) if by in report else report


if tutor.ready("slice_report"):
    show(sliced("route"))
    by_distance = sliced("distance_band").sort_index(key=lambda bands: bands.map(BANDS.get))
    show(plots.slices(by_distance, overall=overall, title="Does recall depend on distance?"))

# %% [markdown]
# Next, what the business cares about: São Paulo (SP) is its largest market. The same chart asks the
# question of fairness too: does a customer's chance of a warning depend on where they live?

# %%
if tutor.ready("slice_report"):
    by_state = sliced("customer_state").sort_values("n", ascending=False)
    ends = pd.concat([by_state.head(8), by_state.tail(3)])
    title = "Recall in the eight largest states and the three smallest"
    show(plots.slices(ends, overall=overall, title=title))

# %% [markdown]
# **What do you conclude?** Name the slice that worries you most, with its recall and n, and say why
# it matters. Name one figure in these charts that you would not trust.

# %% [markdown] question="where_it_fails" points=3
# Within one state the model catches 15% of late orders (n = 5,237), against 78% across states
# (n = 8,564). So in São Paulo, the largest market, recall is 20% (n = 5,973) while in Rio it is 99%
# (n = 1,671): a customer's chance of a warning depends on their address. The overall 68% describes
# neither. I would not trust the three smallest states, whose recall rests on a few late orders.
#
# **Marking guide.** Low recall alone is not a failure: in a slice that is seldom late, few flags
# are what the costs ask for. Accept any slice that the student's figures support. If their notebook
# shows only recall for each slice, accept a reason from the business or from fairness for the
# second point.
#
# - 1: Names a slice that is a worry, with its n and a figure from your own output.
# - 1: Explains why it is a worry, with more than its recall: its late rate, ROC AUC or cost.
# - 1: Names a figure that rests on too few orders to be trusted.

# %% [markdown]
# ## 5. Read the mistakes (20 minutes)
#
# *"Fine, it fails there. Why? What should we build next?"*
#
# Start by comparing the late orders that we missed with the late orders that we caught.
#
# **Guess.** Are the missed ones further away or nearer? Are they more days late or fewer?

# %%
late_orders = valid[valid["late"] == 1]
was_caught = late_orders["score"] >= CHOSEN
groups = {"missed": late_orders[~was_caught], "caught": late_orders[was_caught]}
LABELS = {
    "distance_km": "Distance (km)",
    "promised_days": "Days promised",
    "days_late": "Days late",
    "freight": "Freight (R$)",
}
show(
    pd.DataFrame({f"{name} (median)": g[list(LABELS)].median() for name, g in groups.items()}),
    plots.mistake_profile(groups, LABELS),
)

# %% [markdown]
# Then read single orders. The most telling are those on which the model was most confident.
#
# **By hand.** In the five orders of move 1, at 0.5, which miss is the most confident?
#
# <details><summary>Answer</summary>
#
# The one that scores 0.1. For a miss, the lower the score, the surer the model was that all was
# well. For a false alarm it is the other way round.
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
#   mistakes of a kind, return just those, even if there are none.
# - **Ties.** Equal scores may come in any order, but never return more than `k`.
# - **Missing values.** Other columns may have gaps. No order is dropped for that.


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
# **What do you conclude?** Write two hypotheses about what the model cannot see. For each, give the
# evidence above, and a feature, known at purchase, that would put it to the test.

# %% [markdown] question="two_hypotheses" points=4
# 1. Nearby orders are late because of the seller, not the road. Missed orders travel a median of
#    371 km and caught ones 814 km, and the model knows nothing about a seller but their state. Test
#    it with the seller's late rate on orders whose outcome was known before this purchase.
# 2. A long promise can be a warning. The ten most confident misses were promised about 30 days, and
#    the model reads that as slack, where it may mean that Olist expected trouble. Test it with the
#    promise divided by the usual promise for that route.
#
# **Marking guide.** Other hypotheses are welcome, and one that later fails its test still earns its
# points. A feature such as days late or the review is leakage, and does not earn its point.
#
# - 1: Supports the first hypothesis with evidence from your own output.
# - 1: Tests the first hypothesis with a feature that is known at the time of purchase.
# - 1: Supports the second hypothesis with evidence from your own output.
# - 1: Tests the second hypothesis with a feature that is known at the time of purchase.

# %% [markdown]
# ## 6. A number needs an interval (30 minutes)
#
# *"Is the model really better than the rule, or did it get lucky?"*
#
# All our choices are made, so now we open test, once. Nothing that we see there may change the
# model or the threshold. If it did, test would be a second validation set, and we would have no
# honest score left.

# %%
print(f"Test: {len(test):,} orders, {test['late'].mean():.1%} of them late")
print(f"Lift of the model: {lift(test['late'], test['score']):.2f}")
print(f"Lift of the rule:  {lift(test['late'], test['baseline_score']):.2f}")

# %% [markdown]
# Other orders would have given other numbers. We cannot collect new test sets, but we can imitate
# them. A **resample** draws as many rows as test has, from test, *with replacement*: some orders
# come twice and some not at all. Here is one. Run the cell a few times.

# %%
resample = test.sample(len(test), replace=True)
print(f"Lift on one resample: {lift(resample['late'], resample['score']):.2f}")

# %% [markdown]
# Doing that a thousand times is the **bootstrap**. To compare two models, measure both on the
# *same* resample and take the difference, the **gain**. Whatever luck they share then cancels.
#
# **Guess.** How far will the model's lift move from one resample to the next: by 0.01, 0.1 or 1?
#
# **By hand.** Five orders have `y` = 1, 0, 0, 1, 0. A resample draws the positions 3, 3, 0, 4, 1,
# counting from 0. What is its `y`? Which scores go with it?
#
# <details><summary>Answer</summary>
#
# 1, 1, 1, 0, 0. Both models' scores are taken at those same five positions, so that every label
# stays with its own scores.
#
# </details>
#
# ### Exercise: `paired_bootstrap`
#
# Draw `n_resamples` resamples, each with as many rows as `y`. Every row has the same chance at
# every draw, late or not. Return a DataFrame with a row for each resample and three columns: `a` is
# `metric(y, scores_a)` on that resample, `b` is the same for `scores_b`, and `gain` is a minus b.
#
# - **Repeatable.** The same `seed` gives the same table, and another seed gives another. Use any
#   random generator.
# - **Every resample.** Keep each one, even if it holds no late order and `metric` gives NaN.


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
# A **95% interval** is the middle 95% of the resampled values.
#
# **By hand.** The values are 0, 1, 2, ... 1000. Where does their middle 95% start and end?
#
# <details><summary>Answer</summary>
#
# 2.5% are left out at each end, so 25 to 975.
#
# </details>
#
# ### Exercise: `percentile_interval`
#
# Return `(low, high)`: the two percentiles between which the middle `level` of `samples` lies. Any
# usual way of computing a percentile is fine.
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
    boot = paired_bootstrap(test["late"], test["score"], test["baseline_score"], lift)
    lifts, gains = {"model": boot["a"], "rule": boot["b"]}, {"model minus rule": boot["gain"]}
    ranges = {name: percentile_interval(values) for name, values in (lifts | gains).items()}
    show(
        plots.bootstrap(lifts, ranges, reference=(1, "chance")),
        plots.bootstrap(gains, ranges, "Gain in lift", (0, "no gain"), "Is the gain above zero?"),
    )

# %% [markdown]
# The last digit of an interval depends on the random draws, so expect it to vary from here on.
#
# You might have guessed that answer from the first chart. Now try a closer race: the model against
# a slightly blurred copy of itself.

# %%
if tutor.ready("paired_bootstrap", "percentile_interval"):
    blurred = test["score"] + np.random.default_rng(0).normal(0, 0.085, len(test))
    race = paired_bootstrap(test["late"], test["score"], blurred, lift, n_resamples=300)
    for name, column in {"model": "a", "blurred copy": "b", "gain": "gain"}.items():
        low, high = percentile_interval(race[column])
        print(f"{name:13} {low:.2f} to {high:.2f}")

# %% [markdown]
# **What do you conclude?** Report the test lift and the gain over the rule as you would to a
# colleague. Then use the closer race to explain why "do the two intervals overlap?" is the wrong
# test.

# %% [markdown] question="how_sure" points=3
# On test the model's lift is 1.87 (95% interval about 1.72 to 2.06) and the rule's is 1.10. The
# gain is 0.77 (about 0.65 to 0.92), so it is not luck of the sample. In the closer race the two
# intervals overlap, yet the interval of the gain is above zero. A resample that is kind to one
# model is kind to the other, so each lift moves much more than their difference does.
#
# **Marking guide.** The ends of an interval vary with the random generator.
#
# - 1: Reports the lift on test with its interval.
# - 1: Uses the interval of the gain to say whether the model beats the rule.
# - 1: Explains why two overlapping intervals do not settle which model is better.

# %% [markdown]
# ## 7. The world moves (30 minutes)
#
# *"It beats the rule, and the threshold saved money on validation. So we launch?"*
#
# **Guess.** What does our threshold save on test, against flagging nobody?

# %%
on_test = audit.cost_curve(test["late"], test["score"], [CHOSEN]).iloc[0]
print(f"Cost per order at {CHOSEN:.2f}:      {on_test['cost']:.3f}")
print(f"Cost of flagging nobody:     {10 * test['late'].mean():.3f}")
print(f"Precision of the flags:      {on_test['precision']:.1%}")

# %% [markdown]
# To see what happened, slice by time.
#
# **By hand.** Each of two months has 100 orders, and in each we flag 40 and catch half of the late
# ones. The first has 20 late orders and the second has 4. Does flagging pay in each?
#
# <details><summary>Answer</summary>
#
# First month: 10 misses and 30 false alarms cost 1.30 per order, against 2.00 for flagging nobody.
# Second month: 2 misses and 38 false alarms cost 0.58, against 0.40. Recall did not move, but
# precision fell from 25% to 5%.
#
# </details>
#
# ### Exercise: `monthly_report`
#
# `frame` has the columns `late`, `score` and `purchased_at` (datetimes, in any order). Return a
# DataFrame with a row for each month, earliest first, labelled as you like. Its
# columns are `n`, `late_rate`, `mean_score`, `flagged` (a share), `precision`, `cost` and
# `cost_nobody`. The last two are per order: with this threshold, and with nobody flagged.
#
# - **Two years.** March 2017 and March 2018 are different months.
# - **On the threshold.** A score that equals the threshold is flagged.
# - **Quiet months.** A month may have no late order, or nothing flagged. With nothing flagged,
#   precision is NaN. A month with no orders at all needs no row.
# - **Missing values.** Other columns may have gaps. No order is dropped for that.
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
BREAK_EVEN = 1 / 11  # case (b) of move 2
since_march = pd.concat([valid, test], ignore_index=True)
by_month = since_march.groupby(since_march["purchased_at"].dt.to_period("M").rename("month"))

if tutor.ready("monthly_report"):
    monthly = monthly_report(since_march, CHOSEN).set_axis(list(by_month.groups))
    show(monthly, plots.months(monthly, BREAK_EVEN))

# %% [markdown]
# The late rate is not all that moved. Compare the share flagged with what the model was being fed.

# %%
show(by_month[["promised_days", "distance_km", "score"]].mean())

# %% [markdown]
# *"Your threshold sends me a different amount of work every month. My team can chase one order in
# ten."*
#
# Planning by **capacity** flags a fixed share, whatever the scores are doing.
#
# **By hand.** The scores are 0.2, 0.9, 0.4, 0.7, 0.1, and there is capacity for 50%. Which are
# flagged?
#
# <details><summary>Answer</summary>
#
# Half of five is 2.5, and the team cannot go over. So two: 0.9 and 0.7.
#
# </details>
#
# ### Exercise: `flag_top`
#
# Return True or False for each score, in the order given: True for the highest `share` of them.
#
# - **Round down.** Of n scores, flag `floor(share * n)`. That may be none of them, or all.
# - **Ties.** Flag exactly that many even if scores are equal, whichever of the equal ones you like.
#   Scores that are merely close are not equal.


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
        top = rows["late"][np.asarray(flag_top(rows["score"], 0.10))]
        print(f"{name:12} {len(top):5,} flagged, precision {top.mean():5.1%}")
    print(f"Break-even is {BREAK_EVEN:.1%}")

# %% [markdown]
# These figures are a diagnosis, not a new score. We thought of them after seeing test, and they
# have no interval, so only new orders can confirm them.
#
# **What do you conclude?** Why did a threshold that paid on validation do this on test? Propose
# what the team should do and what it should monitor. A colleague suggests reporting the threshold
# that is cheapest on test instead: answer them.

# %% [markdown] question="the_future" points=4
# At 0.48 test costs 0.551 per order, and flagging nobody costs 0.440. The threshold was chosen on
# two months that included March, when 19% of orders were late. On test 4.4% were, while shorter
# promises pushed the share flagged to 73% by August. Precision fell to 7.0%, below the break-even
# of 9.1%. The ranking weakened too: lift went from 2.34 to 1.87.
#
# I would not launch this threshold. I would try a threshold re-chosen on recent orders, or a fixed
# capacity, on new orders and against doing nothing. Each week I would monitor the late rate, the
# share flagged, and precision against break-even. A threshold picked on test is fitted to test: its
# cost would be hindsight, and we would have no honest estimate left.
#
# **Marking guide.** There are two causes, and either one earns the second point: the late rate
# fell, and the false positive rate rose. A fall in lift does not show a weaker ranking, because
# lift cannot be compared across periods.
#
# - 1: Compares the cost on test with the cost of flagging nobody, with your own figures.
# - 1: Explains the change from validation by a rate that moved, with your own figures.
# - 1: Proposes what the team should do, and something to monitor.
# - 1: Answers the colleague who wants to choose the threshold on test, with a reason.

# %% [markdown]
# ## 8. Write it down (20 minutes)
#
# *"You leave on Friday. What does the next person need to know?"*
#
# A **model card** is one page that travels with a model, unwelcome numbers included. This cell
# fills in the rows that are facts, and leaves the judgement to you. It never overwrites a card that
# you have edited.

# %%
result = audit.compare(test["late"], test["score"], test["baseline_score"])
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
    "Performance": f"Lift on test: {spans['a']}. Gain over the state rule: {spans['gain']}.",
    "Decision": f"Flag at {CHOSEN:.2f}, the cheapest threshold on validation if a miss costs 10 "
    f"and a false alarm 1. On test that costs {on_test['cost']:.3f} per order, and flagging "
    f"nobody costs {10 * test['late'].mean():.3f}.",
}
title = "late orders" + (" (simulated data)" if data.simulated else "")
print("Your card is in", card.save("my-card/MODEL_CARD.md", card.render(title, facts)))

# %% [markdown]
# Open that file from the file browser on the left, and write its four to-do rows: **Intended use**,
# **Not for**, **Where it fails** and **Before using it**. Paste those four rows here for your
# marker.

# %% [markdown] question="model_card" points=4
# **Intended use.** To rank new orders so that the operations team knows which to chase first.
#
# **Not for.** Telling a customer their chance of a delay, judging sellers, or flagging at 0.48
# without a new trial.
#
# **Where it fails.** On validation it catches 15% of late orders within one state (n = 5,237) and
# 20% in São Paulo (n = 5,973), against 68% overall. In calm months its flags cost more than they
# save.
#
# **Before using it.** Agree the two costs again, and choose the threshold on recent orders. Watch
# the late rate, the share flagged and precision weekly, by route too. Stop flagging when precision
# stays below 9.1%.
#
# **Marking guide.**
#
# - 1: "Intended use" says who acts on a flag, and what they do.
# - 1: "Not for" names a use that your evidence rules out.
# - 1: "Where it fails" names a slice or a period, with a figure and its n.
# - 1: "Before using it" names something to monitor, and a level at which to stop.

# %% [markdown]
# ## Before you hand in

# %%
tutor.progress()

# %% [markdown]
# Save the notebook. Then open a terminal (*File > New > Terminal*) and run
# `labkit check my-lab.ipynb`. It restarts and runs everything from the top, so you know that
# nothing worked only by luck of cell order. Hand in this notebook and your `MODEL_CARD.md`.
#
# Next: `my-credit-lab.ipynb` asks *accurate for whom?*, `my-drift-lab.ipynb` lives through the
# summer one day at a time, and `my-project.ipynb` takes these moves to a model of your own.
#
# *The orders are from the Brazilian E-Commerce Public Dataset by Olist (CC BY-NC-SA 4.0), unless
# they are marked as simulated. The outline follows the course at `evisp/ml-course-labs` on GitHub.
# Model cards are from Mitchell et al., "Model Cards for Model Reporting".*
