# ---
# jupyter:
#   week: week-04
# ---

# %% [markdown]
# # Drift lab: what could we have known, and when?
#
# In the first lab, a threshold that saved money in spring lost money in summer. Now the operations
# lead wants a post-mortem. Was our interval honest? Could a better policy have coped? Would a
# monitor have warned us?
#
# **This is a post-mortem on test, not a new score.** We have seen test, and we try these ideas
# because of what we saw. Whatever looks good here is a proposal, to be tried on new orders.
#
# | Part | The question | Minutes |
# |---|---|---|
# | 1. Blocks | Were there really 25,000 independent orders? | 30 |
# | 2. Late labels | Which outcomes do we know today? | 20 |
# | 3. The replay | Which policy would have paid? | 35 |
# | 4. The monitor | When would it have rung, and how often for nothing? | 30 |
#
# Do the first lab before this one. The checks and hints work in the same way.

# %%
import numpy as np
import pandas as pd

from labkit import audit, models, orders, plots
from labkit.checks import Tutor
from labkit.display import viewer
from labkit.metrics import lift

tutor = Tutor("drift-lab", globals())
data = orders.load()
show = viewer(data.source)
valid, test = models.scored(data)
print(data.source)

# %% [markdown]
# ### Rules for every exercise
#
# Hidden tests enforce the rules listed with each exercise, these two, and nothing else.
#
# - **Any index.** `y`, `scores`, `blocks` and `periods` may be NumPy arrays or pandas Series. A
#   Series or a frame may have any index, even one with repeats, so pick rows by position and not by
#   label. Series that are passed together share one index.
# - **As asked.** Return the type, the names and the order of rows that are asked for, round
#   nothing, and leave the inputs as you found them.
#
# Rows may come in any order, and extra columns in a result are fine. Use any library except
# `labkit.audit`. The main idea of an exercise earns 60% of its points, and its rules earn the rest.
#
# ## 1. Orders of one week share their fate (30 minutes)
#
# *"You gave me a narrow interval for the lift. Then each month came out somewhere else. Why?"*
#
# Resampling orders assumes that each one is late or not independently of the others. But a strike
# or a sale hits a whole week's orders together.

# %%
week = test["purchased_at"].dt.to_period("W").dt.start_time
weekly = test.groupby(week)["late"].mean()
scrambled = pd.Series(np.random.default_rng(0).permutation(test["late"]), index=test.index)
rates = {"as it happened": weekly, "outcomes shuffled": scrambled.groupby(week).mean()}
title = "Do the weeks differ by more than chance?"
show(plots.lines(pd.DataFrame(rates), "Week of purchase", "Late rate", title, percent=True))

# %% [markdown]
# The **block bootstrap** resamples whole weeks, so that the orders of a week come and go together.
#
# **Guess.** How much wider will the interval for the lift be?
#
# **By hand.** Five orders are in the weeks A, A, A, B, C. A resample draws three weeks: A, C, A.
# How many orders does it hold?
#
# <details><summary>Answer</summary>
#
# Seven: A's three orders twice, and C's one. The number of weeks is fixed, and the number of orders
# varies.
#
# </details>
#
# ### Exercise: `block_bootstrap`
#
# `blocks` has each row's block: a number, a name or a date. For one resample, draw as many blocks
# as there are, with replacement and each with the same chance, and take all the rows of each block
# as often as it was drawn. Return an array with `metric(y, scores)` for each of `n_resamples`
# resamples.
#
# - **Repeatable.** The same `seed` gives the same values, and another seed gives others. Use any
#   random generator.
# - **Every resample.** Keep each one, even if it holds no late order and `metric` gives NaN.


# %% exercise="block_bootstrap" points=7
def block_bootstrap(y, scores, blocks, metric, n_resamples=1000, seed=0):
    ### BEGIN SOLUTION
    y, scores, blocks = np.asarray(y), np.asarray(scores), np.asarray(blocks)
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    rng = np.random.default_rng(seed)
    results = []
    for _ in range(n_resamples):
        drawn = rng.choice(len(members), size=len(members), replace=True)
        rows = np.concatenate([members[i] for i in drawn])
        results.append(metric(y[rows], scores[rows]))
    return np.array(results)
    ### END SOLUTION


# %%
if tutor.ready("block_bootstrap"):
    rng = np.random.default_rng(0)
    outcomes, ranks = test["late"].to_numpy(), test["score"].to_numpy()
    picks = (rng.integers(len(test), size=len(test)) for _ in range(1000))
    lifts = {
        "resampling orders": [lift(outcomes[pick], ranks[pick]) for pick in picks],
        "resampling weeks": block_bootstrap(test["late"], test["score"], week, lift),
    }
    ranges = {name: np.quantile(values, [0.025, 0.975]) for name, values in lifts.items()}
    show(plots.bootstrap(lifts, ranges, title="Does it matter what we resample?"))

# %% [markdown]
# Does the gain over the rule survive? The library pairs the two on the same resampled weeks.

# %%
paired = audit.compare(test["late"], test["score"], test["baseline_score"], groups=week)
show(paired.rename({"a": "the model's lift", "b": "the rule's lift"}))

# %% [markdown]
# Wider is not always better. A 95% interval makes a promise: over many test sets, it holds the true
# value 95 times in 100. We can put that to the test in a made-up world, where we know the truth.
# Each week draws its own late rate, 10% on average, and a test set is 50 weeks of 100 orders.
#
# **Guess.** Of 100 intervals of each kind, how many will hold 10%?

# %%
world = np.random.default_rng(0)
weeks = np.repeat(np.arange(50), 100)
found = {"Resampling orders": [], "Resampling weeks": []}
for _ in range(100):
    rate_that_week = world.beta(3, 27, size=50)  # 3 / (3 + 27) = 10% on average
    was_late = world.random(len(weeks)) < rate_that_week[weeks]
    # The weeks are equally large, so the late rate of a resample is the mean of its weeks' rates.
    units = was_late, was_late.reshape(50, 100).mean(axis=1)
    for name, values in zip(found, units, strict=True):
        means = world.choice(values, size=(300, len(values))).mean(axis=1)
        found[name].append(np.quantile(means, [0.025, 0.975]))

tables = {name: pd.DataFrame(ends, columns=["low", "high"]) for name, ends in found.items()}
viewer("A simulation, not real data")(plots.intervals(tables, 0.10, "Late rate"))

# %% [markdown]
# Blocks are no magic. Our test set has only 18 weeks, and a bad week tends to follow a bad week, so
# even the wider interval is on the narrow side.
#
# **What do you conclude?** Which interval would you report for the lift, and why? Does the claim
# that the model beats the rule still stand?

# %% [markdown] question="which_interval" points=3
# I would report the one from weeks, about 1.55 to 2.55. It is more than twice as wide as the one
# from orders, 1.72 to 2.06. Weeks differ by far more than chance, and in the simulation the
# intervals from orders then held the truth only 60 times in 100, while those from weeks did 91
# times, close to the promised 95. The gain over the rule is still above zero, about 0.5 to
# 1.3, so that claim stands.
#
# **Marking guide.** The figures in the model answers are from all the real orders. A student's own
# figures differ if their orders are simulated or a personal sample.
#
# - 1: Gives both intervals for the lift, and chooses the one that suits these orders.
# - 1: Supports the choice with how often each kind of interval held the truth in the simulation.
# - 1: Uses the interval of the gain to say whether the model still beats the rule.

# %% [markdown]
# ## 2. Labels arrive late (20 minutes)
#
# *"It is 1 April. How did March go? Just look at what has been delivered."*
#
# On any morning, an order's outcome is known if it has been delivered. It is also known if its
# promised day is over: if it has not come by then, it is late, whenever it turns up.
#
# **Guess.** Is the late rate among delivered orders too high, too low, or about right?
#
# **By hand.** It is the morning of 10 May. What do we know about each order?
#
# | | A | B | C | D | E |
# |---|---|---|---|---|---|
# | **promised** | 20 May | 5 May | 8 May | 20 May | 10 May |
# | **delivered** | 7 May | 9 May | 15 May | 12 May | 14 May |
#
# <details><summary>Answer</summary>
#
# A was on time and B was late. C has not come, but its day is over, so it is late. D is unknown. So
# is E, which could still come today.
#
# </details>
#
# ### Exercise: `known_labels`
#
# `frame` has the columns `promised_on` (a date, at midnight), `delivered_at` (a date and time) and
# `late`. `day` is a `pd.Timestamp` at midnight. Return an array or a Series with a value for each
# order, in the frame's order: its `late` (1 or 0) if that is known as `day` begins, and NaN if not.
#
# - **The day itself.** Nothing on `day` has happened yet, not even at 00:00. A promise for `day`
#   is not over, and a delivery on `day` is not known.


# %% exercise="known_labels" points=5
def known_labels(frame, day):
    ### BEGIN SOLUTION
    delivered = frame["delivered_at"] < day
    overdue = frame["promised_on"] < day
    return frame["late"].where(delivered | overdue)
    ### END SOLUTION


# %% [markdown]
# Here are three ways to estimate March's late rate, as they would have looked each morning.

# %%
LAUNCH = pd.Timestamp("2018-05-01")

if tutor.ready("known_labels"):
    march = valid[valid["purchased_at"].dt.month == 3]
    estimates = {}
    for morning in pd.date_range("2018-04-01", "2018-05-15"):
        estimates[morning] = {
            "delivered orders": march["late"][march["delivered_at"] < morning].mean(),
            "every known outcome": pd.Series(known_labels(march, morning)).mean(),
            "orders whose promised day is over": march["late"][
                march["promised_on"] < morning
            ].mean(),
        }
    axes = "The morning on which we ask", "Late rate of March's orders", "How did March go?"
    truth = march["late"].mean(), "as it turned out"
    show(plots.lines(pd.DataFrame(estimates).T, *axes, truth, percent=True))
    unknown = pd.isna(known_labels(valid, LAUNCH)).sum()
    print(f"On 1 May, {unknown:,} of the {len(valid):,} validation outcomes were still unknown.")

# %% [markdown]
# **What do you conclude?** How wrong is each estimate on 1 April, and why? For each, ask what
# decides whether an order is counted yet. Which orders would you put on a dashboard?

# %% [markdown] question="late_labels" points=3
# March ended at 19% late. On 1 April the delivered orders said 5%, because late orders are the very
# ones that have not come yet. All known outcomes said 13%, still too low: an order can be known to
# be on time early, but known to be late only once its day is over. I would use the orders whose
# promised day is over, since they are not picked by their outcome. They said 24%, too high for all
# March: the first to fall due are the first that were bought, and early March was its worst part.
# So I would label them by the week in which they were due, and not as "March".
#
# **Marking guide.** For the last point, accept the orders whose promised day is over, or another
# choice that is well argued.
#
# - 1: Says how wrong the estimates are on 1 April, and in which direction, with your own figures.
# - 1: Explains the error by what decides whether an order is counted yet.
# - 1: Chooses the orders for a dashboard, with a sound reason.

# %% [markdown]
# ## 3. Live through the summer (35 minutes)
#
# *"You said that we should re-choose the threshold as we go. Would that have saved us?"*
#
# A **policy** is a function that decides one day's flags. To **replay** it fairly, we walk through
# the calendar and show it only what was known each morning.
#
# **By hand.** On 10 May, which of these does a policy decide on, and whose outcome may it see?
#
# | | A | B | C | D |
# |---|---|---|---|---|
# | **purchased** | 20 April | 1 May | 10 May, 15:00 | 11 May |
# | **promised** | 9 May | 10 May | 25 May | 30 May |
#
# <details><summary>Answer</summary>
#
# It decides on C, without its outcome. It may learn from A alone: B's promised day is not over, and
# D has not been bought.
#
# </details>
#
# ### Exercise: `replay_policy`
#
# `frame` has the columns `order_id`, `purchased_at` (a date and time), `promised_on`, `score` and
# `late`. `start` and `end` are `pd.Timestamp`s at midnight. For each day from `start` to `end`,
# both included and in order, call `policy(day, past, today)` once, where:
#
# 1. `day` is that day, as a `pd.Timestamp` at midnight;
# 2. `past` is the rows of `frame` whose promised day is before `day`;
# 3. `today` is the rows purchased on `day`, **without** the column `late`.
#
# The policy returns a NumPy array with True or False for each row of `today`. Return one DataFrame
# of the orders purchased from `start` to `end`, in any order, with all their columns (`late` too)
# and the policy's decision in a new column, `flagged`.
#
# - **Quiet days.** Some days have no orders, and the policy need not be called on those. On other
#   days `past` may be empty, and the policy is called all the same.
# - **Whole days.** A day runs from its midnight right up to the next one.
# - **Other columns.** `frame` may have more columns, with gaps in them. They go wherever their rows
#   go, and no order is dropped for a gap.


# %% exercise="replay_policy" points=8
def replay_policy(frame, policy, start, end):
    ### BEGIN SOLUTION
    purchase_day = frame["purchased_at"].dt.normalize()
    decided = []
    for day in pd.date_range(start, end):
        past = frame[frame["promised_on"] < day]
        today = frame[purchase_day == day]
        flagged = policy(day, past, today.drop(columns="late"))
        decided.append(today.assign(flagged=flagged))
    return pd.concat(decided)
    ### END SOLUTION


# %% [markdown]
# Here are four policies. None of them sees an order that the model was trained on. The fixed
# threshold is chosen from the validation outcomes that were known on 1 May.

# %%
GRID = np.arange(5, 96) / 100
history = pd.concat([valid, test])[["order_id", "purchased_at", "promised_on", "score", "late"]]
at_launch = valid[(valid["delivered_at"] < LAUNCH) | (valid["promised_on"] < LAUNCH)]


def policies(miss_cost):
    """A policy by name, if a miss costs this much and a false alarm costs 1."""

    def cheapest(rows):
        return audit.choose_threshold(rows["late"], rows["score"], GRID, miss_cost)

    launched, chosen = cheapest(at_launch), {}

    def fixed(day, past, today):
        return today["score"].to_numpy() >= launched

    def monthly(day, past, today):
        if day.month not in chosen:  # on the 1st, from the orders due in the 30 days before
            chosen[day.month] = cheapest(past[past["promised_on"] >= day - pd.Timedelta(days=30)])
        return today["score"].to_numpy() >= chosen[day.month]

    def capacity(day, past, today):
        return today["score"].rank(ascending=False, method="first").to_numpy() <= len(today) // 10

    def nobody(day, past, today):
        return np.zeros(len(today), dtype=bool)

    return {
        "fixed threshold": fixed,
        "re-chosen monthly": monthly,
        "top 10% each day": capacity,
        "flag nobody": nobody,
    }


def summer(policy):
    return replay_policy(history, policy, LAUNCH, pd.Timestamp("2018-08-31"))


def bill(replayed, miss_cost):
    """What each order cost, indexed by its day of purchase."""
    is_late, is_flagged = replayed["late"] == 1, replayed["flagged"].astype(bool)
    each = miss_cost * (is_late & ~is_flagged) + 1 * (~is_late & is_flagged)
    return each.set_axis(replayed["purchased_at"].dt.normalize())


# %% [markdown]
# **Guess.** Put the four in order, from cheapest to dearest. Which do better than doing nothing?

# %%
if tutor.ready("replay_policy"):
    replays = {name: summer(policy) for name, policy in policies(10).items()}
    bills = {name: bill(replayed, 10) for name, replayed in replays.items()}
    show(pd.Series({name: each.mean() for name, each in bills.items()}, name="cost per order"))

    daily = pd.DataFrame({name: each.groupby(level=0).sum() for name, each in bills.items()})
    saved = daily.drop(columns="flag nobody").rsub(daily["flag nobody"], axis=0).cumsum()
    axes = "Day of purchase", "Saved so far, against flagging nobody", "Who is ahead?"
    show(plots.lines(saved, *axes, (0, "flag nobody")))

# %% [markdown]
# What did the policies do? Set the share that each flagged beside the share that was late.

# %%
if tutor.ready("replay_policy"):

    def by_month(replayed, column):
        month = replayed["purchased_at"].dt.to_period("M").rename("month")
        return replayed[column].astype(float).groupby(month).mean()

    shares = {name: by_month(replayed, "flagged") for name, replayed in replays.items()}
    shares["late rate"] = by_month(test, "late")
    show(pd.DataFrame(shares).T)

# %% [markdown]
# *"And if a miss costs us more than we thought?"*
#
# The ratio of 10 to 1 was an assumption. With each other ratio, the model has to beat the cheaper
# of flagging nobody and flagging everybody.
#
# **Guess.** Does it pay when a miss costs 5? 20? 100?


# %%
def month_by_month(policy):
    """A quicker replay, for a policy that changes only on the 1st of a month."""
    decided = []
    for month, rows in test.groupby(test["purchased_at"].dt.to_period("M")):
        past = history[history["promised_on"] < month.start_time]
        decided.append(rows.assign(flagged=policy(month.start_time, past, rows[["score"]])))
    return pd.concat(decided)


if tutor.ready("replay_policy"):
    late_rate, savings = test["late"].mean(), {}
    for price in (5, 10, 15, 20, 30, 50, 100):
        no_model = min(price * late_rate, 1 - late_rate)
        priced = policies(price)
        again = {k: month_by_month(priced[k]) for k in ("fixed threshold", "re-chosen monthly")}
        savings[price] = {name: 1 - bill(r, price).mean() / no_model for name, r in again.items()}
    savings = pd.DataFrame(savings).T.rename_axis("a miss costs")
    axes = "Cost of a miss, in false alarms", "Saving", "At which costs does the model pay?"
    show(savings, plots.lines(savings, *axes, (0, "the best policy with no model"), percent=True))

# %% [markdown]
# **What do you conclude?** Report the replay to the operations lead as it is. Why does re-choosing
# not do better? At which costs does the model pay? How far may you trust the best of these
# policies?

# %% [markdown] question="the_replay" points=4
# At 10 to 1 nothing clearly beats doing nothing, which costs 0.440 per order. The fixed threshold
# costs 0.551. Re-choosing it monthly cuts that to 0.454, which is still a loss, and the daily top
# 10% about breaks even. Re-choosing always looks back at orders bought weeks ago, so it is tuned to
# a month that has passed.
#
# The model pays when a miss costs roughly 20 to 50 false alarms, where flagging nobody and flagging
# everybody are both dear. We tried several policies and ratios on test after seeing it, so the best
# of them is flattered. It is a candidate for a trial on new orders, and not a result.
#
# **Marking guide.** For the second point, accept that labels arrive late or that conditions keep
# changing.
#
# - 1: Compares the cost of each policy with the cost of flagging nobody, with your own figures.
# - 1: Explains why choosing the threshold again each month does not do better.
# - 1: Says at which costs of a miss the model pays, from your own table.
# - 1: Says how far the best policy can be trusted, given that we had already seen test.

# %% [markdown]
# ## 4. A monitor (30 minutes)
#
# *"I can't wait four months for a post-mortem. Ring a bell when the world has moved."*
#
# Suppose that a rate is really $p$, and that orders are independent. In a period with $n$ orders,
# the rate that we observe will nearly always lie within
#
# $$p \pm z \sqrt{p(1-p)/n}$$
#
# with $z = 3$. A monitor raises an **alarm** when it lies outside. (That is a warning about a whole
# period, and not the flag on one order. One that rings for nothing we call a **false alert**.)
#
# **By hand.** We expect 10%. This week 3 of 100 orders are late. Alarm? And 12 of 400?
#
# <details><summary>Answer</summary>
#
# For 100 orders the range is 10% ± 9%, so 3% is inside. For 400 it is 10% ± 4.5%, so the same 3%
# raises the alarm.
#
# </details>
#
# ### Exercise: `drift_alarm`
#
# `y` holds 0 and 1, and `periods` has each row's period, a number or a date. Return a DataFrame
# with a row for each period, earliest first and with the periods as its index. Its columns are `n`,
# `rate`, `low` and `high` (the range above, with `expected_rate` as $p$), and `alarm`, which is
# True if the rate is outside the range on either side. You may cut the range off at 0 and 1, or
# leave it.
#
# - **Small periods.** A period with fewer than `min_n` rows keeps its row and its range, but never
#   raises the alarm.
# - **On the limit.** A rate that equals `low` or `high` is inside, and one just past it is not.


# %% exercise="drift_alarm" points=5
def drift_alarm(y, periods, expected_rate, z=3, min_n=30):
    ### BEGIN SOLUTION
    table = pd.Series(np.asarray(y)).groupby(np.asarray(periods)).agg(n="size", rate="mean")
    margin = z * np.sqrt(expected_rate * (1 - expected_rate) / table["n"])
    table["low"] = expected_rate - margin
    table["high"] = expected_rate + margin
    outside = (table["rate"] < table["low"]) | (table["rate"] > table["high"])
    table["alarm"] = outside & (table["n"] >= min_n)
    return table
    ### END SOLUTION


# %% [markdown]
# Each Monday the monitor looks back at one week, and expects what we knew at launch. For the late
# rate it takes the orders that were due that week. The share flagged needs no labels, so for that
# it takes the orders that were bought.
#
# **Guess.** Which of the two rings first, and when?


# %%
def next_monday(dates):
    return dates.dt.to_period("W").dt.start_time + pd.Timedelta(days=7)


def watch(rows, values, dates, expected):
    """Your monitor's table for the Mondays from launch to the end of August."""
    monday = next_monday(rows[dates])
    seen = monday.between(LAUNCH, "2018-08-31")
    return drift_alarm(rows[values][seen], monday[seen], expected)


def first_alarms(tables):
    rung = {name: table.index[table["alarm"].astype(bool)] for name, table in tables.items()}
    for name, days in rung.items():
        first = f"first on {pd.Timestamp(days[0]):%d %B}" if len(days) else "never"
        print(f"{name}: {len(days)} alarms in {len(tables[name])} weeks, {first}")


CHOSEN = audit.choose_threshold(at_launch["late"], at_launch["score"], GRID)
live = pd.concat([valid, test]).assign(flag=lambda rows: (rows["score"] >= CHOSEN).astype(int))

if tutor.ready("drift_alarm"):
    monitors = {
        "Late rate": watch(live, "late", "promised_on", at_launch["late"].mean()),
        "Share flagged": watch(live, "flag", "purchased_at", (valid["score"] >= CHOSEN).mean()),
    }
    show(plots.alarms(monitors))
    first_alarms(monitors)

# %% [markdown]
# The average hides things here too. Now each route gets its own monitor, with its own expectation.

# %%
if tutor.ready("drift_alarm"):
    by_route = {}
    for name, same in {"Late rate within one state": 1, "Late rate across states": 0}.items():
        then, now = (rows[rows["same_state"] == same] for rows in (at_launch, live))
        by_route[name] = watch(now, "late", "promised_on", then["late"].mean())
    show(plots.alarms(by_route, "Did both routes move in the same way?"))
    first_alarms(by_route)

# %% [markdown]
# A monitor is only as good as its expectation, and ours is the average of two uneven months. Try it
# on the weeks before launch, and on a much calmer stretch, March to October 2017.

# %%
calm = data.train[data.train["promised_on"].between("2017-03-01", "2017-10-31")]

if tutor.ready("drift_alarm"):
    spring = valid[valid["promised_on"] < LAUNCH]
    for name, rows in {"Spring 2018, before launch": spring, "March to October 2017": calm}.items():
        own = drift_alarm(rows["late"], next_monday(rows["promised_on"]), rows["late"].mean())
        show(plots.alarms({name: own}, "Does it ring against a period's own average?"))

# %% [markdown]
# A bell that always rings is soon switched off. We count every alarm in the calm stretch as a false
# alert, which is a judgement: you may think one of them worth a call. To compare, we also shuffle
# its outcomes, so that truly nothing changes from week to week. There are only 36 weeks, so the
# shares below are rough.
#
# **Guess.** By the formula, $z = 3$ rings in about 3 weeks of 1,000. How often will it ring with
# a monitor for each state?


# %%
def alert_rate(rows, z, by):
    """The share of weeks in which the monitor of at least one slice rings."""
    rung = [
        drift_alarm(part["late"], next_monday(part["promised_on"]), part["late"].mean(), z)["alarm"]
        for _, part in rows.groupby(by)
    ]
    return pd.concat(rung).astype(bool).groupby(level=0).any().mean()


if tutor.ready("drift_alarm"):
    calm = calm.assign(everyone=0)
    shuffled = calm.assign(late=np.random.default_rng(0).permutation(calm["late"]))
    alerts = {
        f"z = {z}": {
            f"{name}, {monitor}": alert_rate(rows, z, by)
            for name, rows in {"shuffled": shuffled, "as it happened": calm}.items()
            for monitor, by in {
                "one monitor": "everyone",
                "one per state": "customer_state",
            }.items()
        }
        for z in (2, 3, 4)
    }
    print("The share of calm weeks with an alert:")
    show(pd.DataFrame(alerts))

# %% [markdown]
# **What do you conclude?** When could the team first have known? Give two reasons why false alerts
# can be commoner than the formula says. Propose a monitor: what it watches, when it rings, and what
# the team then does.

# %% [markdown] question="the_monitor" points=4
# The late rate was below its range on the first Monday, 7 May, and in nearly every week after, so
# the team could have known within a week or two. It rang before launch too: spring's average was
# never a steady level. The share flagged left its range in May, with no labels at all. By route,
# lateness across states stayed low, while local lateness rose in August.
#
# False alerts are commoner than 3 in 1,000 because real weeks differ by more than independent
# orders would, and because a monitor per state has many chances to ring each week. I would watch
# the late rate and the share flagged, overall and by route, at z = 3, and expect a false alert in
# about one calm week in ten. When it rings, the team compares precision with break-even, and pauses
# the flags if it is below.
#
# **Marking guide.** The two reasons: the orders of a week are not independent, and many monitors
# (or small slices) have many chances to raise an alarm.
#
# - 1: Gives the date on which the team could first have known, from your own output.
# - 1: Gives one reason why false alerts are more common than the formula says.
# - 1: Gives a second, different reason.
# - 1: Proposes a monitor: what it watches, when it raises an alarm, and what the team then does.

# %% [markdown]
# ## Before you hand in

# %%
tutor.progress()

# %% [markdown]
# Save the notebook, open a terminal (*File > New > Terminal*), and run
# `labkit check my-drift-lab.ipynb`.
#
# *The orders are from the Brazilian E-Commerce Public Dataset by Olist (CC BY-NC-SA 4.0), unless
# they are marked as simulated.*
