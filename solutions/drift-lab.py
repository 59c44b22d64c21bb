# ---
# jupyter:
#   week: week-04
#   after: lab
#   order: 5
# ---

# %% [markdown]
# # Drift lab: what could we have known, and when?
#
# In the first lab, a threshold saved money in March and April, and lost money from May to August.
# Now the operations manager wants to know why. Was our interval too narrow? Would another policy
# have done better? Would a monitor have warned us?
#
# **This is a post-mortem**: we try these ideas after seeing test. So a good result here is only a
# proposal, which must be tested on new orders.
#
# | Part | The question | Minutes |
# |---|---|---|
# | 1. Blocks | Are the orders in test really independent? | 30 |
# | 2. Late labels | Which outcomes do we know today? | 20 |
# | 3. The replay | Which policy would have saved money? | 35 |
# | 4. The monitor | When would it have warned us, and how often without a reason? | 30 |
#
# **This whole lab is optional.** Finish [the core path](README.md#your-path) first. The checks and
# hints work as in the first lab.

# %%
import numpy as np
import pandas as pd

from labkit import audit, models, orders, plots, tidy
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
# Hidden tests, some with large inputs, check only each exercise's rules and these two.
#
# - **Any index.** `y`, `scores`, `blocks` and `periods` may be NumPy arrays or pandas Series. A
#   Series or a DataFrame may have any index, even one with repeated labels, so select rows by
#   position and not by label. Series that are passed together have the same index.
# - **As asked.** Keep the `def` line as it is. Return the type, the names and the order of rows
#   that the exercise asks for. Do not round, and do not change the inputs.
#
# The input rows may be in any order, and extra columns in a result are fine. You may use any
# library except `labkit.audit`. A function that is right on ordinary inputs earns 60% of the
# points. If it also follows the rules, it earns the other 40%.
#
# ## 1. Orders in the same week are not independent (30 minutes)
#
# *"Your first interval for the lift was narrow. But we have good weeks and bad weeks. Can I trust
# that interval?"*
#
# When we resample single orders, we assume that they are **independent**: one late order tells us
# nothing about the next. But a strike or a big sale delays many orders in the same week. The
# chart shows the late rate of each week. For its second line we *shuffled* the outcomes: we put
# them in a random order, so that the weeks differ only by chance.

# %%
week = test["purchased_at"].dt.to_period("W").dt.start_time
weekly = test.groupby(week)["late"].mean()
scrambled = pd.Series(np.random.default_rng(0).permutation(test["late"]), index=test.index)
rates = {"as it happened": weekly, "outcomes shuffled": scrambled.groupby(week).mean()}
title = "Do the weeks differ by more than chance?"
show(plots.lines(pd.DataFrame(rates), "Week of purchase", "Late rate", title, percent=True))

# %% [markdown]
# ### The block bootstrap
#
# The **block bootstrap** resamples whole groups of rows, called *blocks*. Here a block is a week.
# The orders of a week are all drawn together, or not at all.
#
# **Guess.** How much wider will the interval for the lift be?
#
# **By hand.** Five orders are in the weeks A, A, A, B, C. A resample draws three weeks: A, C, A.
# How many orders are in the resample?
#
# <details><summary>Answer</summary>
#
# Seven: the three orders of week A twice, and the one order of week C. Every resample has the same
# number of weeks, but not the same number of orders.
#
# </details>
#
# ### Exercise: `block_bootstrap`
#
# `blocks` gives each row's block: a number, a name or a date. Count the different blocks. To make
# one resample, draw that number of blocks. Draw with replacement, and give each block the same
# chance. Take all the rows of a block, once for each time that it was drawn. Return an array with
# `metric(y, scores)` for each of `n_resamples` resamples.
#
# - **Repeatable.** The same `seed` gives the same values, and another seed gives other values. Use
#   any random generator.
# - **Every resample.** Keep each resample, even if it has no late order and `metric` gives NaN.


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
# Is the gain over the baseline still above zero? The library widens an interval from few weeks.

# %%
paired = audit.compare(test["late"], test["score"], test["baseline_score"], groups=week)
show(paired.rename({"a": "the model's lift", "b": "the rule's lift"}))

# %% [markdown]
# ### Coverage
#
# A wider interval is not always a better one. Over many test sets, a 95% interval should contain
# the true value 95 times in 100. How often it really does is its **coverage**.
#
# We can measure coverage in a simulation, where we know the true value. Each simulated week has its
# own late rate, and the average is 10%. A test set has 50 weeks of 100 orders.
#
# **Guess.** We make 100 test sets. How many of their intervals will contain 10% if we resample
# orders? And if we resample weeks?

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
# Our test set has only 18 weeks, and a bad week often follows a bad week. So even the wider
# interval is probably a little too narrow.
#
# **What do you conclude?** Give both intervals for the lift. Which would you report? Use the
# simulation to say why. Can we still say that the model beats the baseline rule?

# %% [markdown] question="which_interval" points=3
# I would report the interval from weeks, about 1.54 to 2.53. It is more than twice as wide as the
# interval from orders, 1.72 to 2.06. The weeks differ by much more than chance. In the simulation,
# the intervals from orders contained the true value only 60 times in 100. The intervals from weeks
# did so 91 times, which is close to 95. The gain over the rule is still above zero, 0.40 to
# 1.39, so the model still beats this rule.
#
# **Marking guide.** The model answers quote all the real orders. A student's figures differ on
# simulated orders or a personal sample. The interval from weeks is the right one, by its coverage.
# The last point needs the interval of the gain.
#
# - 1: Gives both intervals for the lift, and chooses one.
# - 1: Supports the choice with figures from the simulation.
# - 1: Says whether the model still beats the rule, and supports that with an interval.

# %% [markdown]
# Read more in [the lesson's section on resampling weeks](README.md#the-block-bootstrap).
#
# ## 2. Labels arrive late (20 minutes)
#
# *"It is 1 April. How many of March's orders were late? Just look at the delivered ones."*
#
# An order's **label** is its outcome: late or on time. On any morning, we know the label if the
# order has been delivered. We also know it if the promised day is over, because an order that has
# not arrived by then is late.
#
# **Guess.** Is the late rate of the delivered orders too high, too low, or about right?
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
# A was on time, and B was late. C has not arrived, but its promised day is over, so it is late. D
# is unknown. E is also unknown, because it could still arrive today.
#
# </details>
#
# ### Exercise: `known_labels`
#
# `frame` has the columns `promised_on` (a date, at midnight), `delivered_at` (a date and time) and
# `late`. `day` is a `pd.Timestamp` at midnight. Return an array or a Series with a value for each
# order, in the frame's order. The value is the order's `late` (1 or 0) if that is known when `day`
# begins, and NaN if it is not.
#
# - **The day itself.** Nothing on `day` has happened yet, not even at 00:00. A promise for `day` is
#   not over, and a delivery on `day` is not known.


# %% exercise="known_labels" points=5
def known_labels(frame, day):
    ### BEGIN SOLUTION
    delivered = frame["delivered_at"] < day
    overdue = frame["promised_on"] < day
    return frame["late"].where(delivered | overdue)
    ### END SOLUTION


# %% [markdown]
# We can estimate the late rate of March's orders from three groups: the delivered orders, all
# orders with a known outcome, or the orders whose promised day is over. The chart shows the three
# estimates on each morning.

# %%
LAUNCH = pd.Timestamp("2018-05-01")

if tutor.ready("known_labels"):
    march = valid[valid["purchased_at"].dt.month == 3]
    estimates = {}
    for morning in pd.date_range("2018-04-01", "2018-05-15"):
        estimates[morning] = {
            "delivered orders": march["late"][march["delivered_at"] < morning].mean(),
            "every known outcome": pd.Series(known_labels(march, morning))
            .dropna()
            .astype(float)
            .mean(),
            "orders whose promised day is over": march["late"][
                march["promised_on"] < morning
            ].mean(),
        }
    axes = "The morning on which we ask", "Late rate", "How many of March's orders were late?"
    truth = march["late"].mean(), "the final late rate"
    show(plots.lines(pd.DataFrame(estimates).T, *axes, truth, percent=True))
    unknown = pd.isna(known_labels(valid, LAUNCH)).sum()
    print(f"On 1 May, {unknown:,} of the {len(valid):,} validation outcomes were still unknown.")

# %% [markdown]
# **What do you conclude?** How wrong is each estimate on 1 April, and why? For each estimate, think
# about which orders are counted and which are not. Which orders would you use for a weekly report?

# %% [markdown] question="late_labels" points=3
# In the end, 19% of March's orders were late. On 1 April the delivered orders gave 5%, because the
# late orders are exactly the ones that have not arrived yet. This is selection bias. All known
# outcomes gave 13%, which is still too low: we can learn early that an order is on time, but we
# learn that it is late only after its promised day.
#
# I would use the orders whose promised day is over, because they are not selected by their outcome.
# They gave 24%, which is too high for the whole month: they were bought in early March, which was
# the worst part. So I would report them by the week of their promised day, and not as "March".
#
# **Marking guide.** The second point needs that an order's outcome affects whether it is counted
# yet. For the last point, accept the orders whose promised day is over, or another choice that is
# well argued.
#
# - 1: Says how wrong the estimates are on 1 April, and in which direction, with your own figures.
# - 1: Explains where the errors come from.
# - 1: Chooses the orders for a weekly report, with a sound reason.

# %% [markdown]
# Read more in [the lesson's section on monitoring](README.md#monitoring).
#
# ## 3. Replay May to August (35 minutes)
#
# *"You said that we should choose the threshold again each month. Would that have helped?"*
#
# Here a **policy** is a function that decides one day's flags. To **replay** a policy, we go
# through the past one day at a time. This is also called a *backtest*. Each morning the policy
# sees only the outcomes of orders whose promised day is over. Those are all known, so there is no
# leakage.
#
# **By hand.** It is 10 May. Which of these orders does the policy decide on? Whose outcome may it
# see?
#
# | | A | B | C | D |
# |---|---|---|---|---|
# | **purchased** | 20 April | 1 May | 10 May, 15:00 | 11 May |
# | **promised** | 9 May | 10 May | 25 May | 30 May |
#
# <details><summary>Answer</summary>
#
# It decides on C, without seeing C's outcome. It may learn only from A. B's promised day is not
# over, and D has not been bought yet.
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
# of the orders purchased from `start` to `end`, in any order. It has all their columns (`late`
# too), and the policy's decision in a new column, `flagged`.
#
# - **Quiet days.** Some days have no orders, and you do not have to call the policy on those days.
#   On other days `past` may be empty. Call the policy anyway. If there is no order at all from
#   `start` to `end`, return an empty DataFrame.
# - **Whole days.** A day starts at its midnight, and ends just before the next midnight.
# - **Other columns.** `frame` may have more columns, which may have missing values. Keep those
#   columns in `past`, in `today` and in the result. Do not drop an order for a missing value.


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
# We start to use the model on 1 May, with four policies. None of them sees an order from train.
#
# - *Fixed threshold* is chosen once, from the validation outcomes that were known on 1 May.
# - *Re-chosen monthly* chooses a new threshold each month, from the outcomes of the last 30 days.
# - *Top 10% each day* flags the highest scores of the day.
# - *Flag nobody* needs no model.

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
    """Your replay of May to August."""
    return replay_policy(history, policy, LAUNCH, pd.Timestamp("2018-08-31"))


def bill(replayed, miss_cost):
    """What each order cost, indexed by its day of purchase."""
    is_late, is_flagged = replayed["late"] == 1, replayed["flagged"].astype(bool)
    each = miss_cost * (is_late & ~is_flagged) + 1 * (~is_late & is_flagged)
    return each.set_axis(replayed["purchased_at"].dt.normalize())


# %% [markdown]
# **Guess.** Put the four policies in order, from cheapest to most expensive. Which of them cost
# less than flagging nobody?

# %%
if tutor.ready("replay_policy"):
    replays = {name: summer(policy) for name, policy in policies(10).items()}
    bills = {name: bill(replayed, 10) for name, replayed in replays.items()}
    show(pd.Series({name: each.mean() for name, each in bills.items()}, name="cost per order"))

    daily = pd.DataFrame({name: each.groupby(level=0).sum() for name, each in bills.items()})
    saved = daily.drop(columns="flag nobody").rsub(daily["flag nobody"], axis=0).cumsum()
    axes = "Day of purchase", "Total saving so far", "Which policy has saved most?"
    show(plots.lines(saved, *axes, (0, "flag nobody")))

# %% [markdown]
# What did the policies do? For each month, compare the share that each policy flagged with the late
# rate.

# %%
if tutor.ready("replay_policy"):

    def by_month(replayed, column):
        month = replayed["purchased_at"].dt.to_period("M").rename("month")
        return replayed[column].astype(float).groupby(month).mean()

    shares = {name: by_month(replayed, "flagged") for name, replayed in replays.items()}
    shares["late rate"] = by_month(test, "late")
    show(pd.DataFrame(shares).T)

# %% [markdown]
# *"What if a miss costs more than we thought?"*
#
# The costs of 10 and 1 were an assumption. At other costs, we compare only with the cheaper of
# flagging nobody and flagging everybody.
#
# **Guess.** Does the model save money when a miss costs 5? 20? 100?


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
    axes = "Cost of a miss, in false alarms", "Saving", "At which costs does the model save money?"
    show(savings, plots.lines(savings, *axes, (0, "flag nobody or everybody"), percent=True))

# %% [markdown]
# **What do you conclude?** Report the results of the replay to the manager, including the bad
# ones. Why does a new threshold each month not save more? At which costs of a miss does the model
# save money? How much can you trust the best of these policies?

# %% [markdown] question="the_replay" points=4
# At costs of 10 and 1, no policy is clearly cheaper than flagging nobody, which costs 0.440 per
# order. The fixed threshold costs 0.551. Choosing it again each month lowers that to 0.454, which
# is still a loss. Flagging the top 10% each day costs about the same as flagging nobody. The
# monthly choice uses orders that were bought weeks ago, so it fits a month that is already over.
#
# The model saves money when a miss costs about 20 to 50 false alarms. There, flagging nobody and
# flagging everybody are both expensive. We tried several policies and costs on test after we had
# seen it, so the best result is too optimistic. It is a proposal for a trial on new orders.
#
# **Marking guide.** For the second point, accept that labels arrive late or that conditions keep
# changing. The last point needs that we had already seen test.
#
# - 1: Compares the cost of each policy with the cost of flagging nobody, with your own figures.
# - 1: Explains why choosing the threshold again each month does not do better.
# - 1: Says at which costs of a miss the model saves money, from your own table.
# - 1: Says how far the best policy can be trusted, and why.

# %% [markdown]
# Read more in [the lesson's section on what to do about drift](README.md#what-to-do-about-drift).
#
# ## 4. A monitor (30 minutes)
#
# *"I cannot wait four months to find out. Warn me when something changes."*
#
# Suppose that the true rate is $p$, and that orders are independent. In a period with $n$ orders,
# the rate that we observe is nearly always in the range
#
# $$p \pm z \sqrt{p(1-p)/n}$$
#
# with $z = 3$. A **monitor** raises an **alarm** when the observed rate is outside that range. A
# chart of this is called a *control chart*.
#
# An alarm when nothing has really changed is a **false alert**. (A *false alarm* is an on-time
# order that is flagged.)
#
# **By hand.** We expect a late rate of 10%. This week 3 of 100 orders are late. Does the monitor
# raise an alarm? What if 12 of 400 are late?
#
# <details><summary>Answer</summary>
#
# For 100 orders the range is 10% ± 9%. The observed 3% is inside it, so there is no alarm. For 400
# orders the range is 10% ± 4.5%, so the same 3% raises an alarm.
#
# </details>
#
# ### Exercise: `drift_alarm`
#
# `y` holds 0 and 1, and `periods` gives each row's period: a number or a date. Return a DataFrame
# with a row for each period, earliest first, and the periods as its index. Its columns are `n`,
# `rate`, `low` and `high` (the range above, with `expected_rate` as $p$), and `alarm`. `alarm` is
# True if the rate is below `low` or above `high`. You may limit the range to between 0 and 1, but
# you do not have to.
#
# - **Small periods.** A period with fewer than `min_n` rows keeps its row and its range, but never
#   raises an alarm.
# - **On the limit.** A rate that equals `low` or `high` is inside the range. A rate just beyond
#   them is not.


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
# Each Monday we check the week before, and compare it with what we knew on 1 May. We monitor two
# rates.
#
# - The **late rate** needs labels, so it uses the orders whose promised day was in that week.
# - The **share flagged** needs no labels, so it uses the orders that were bought in that week.
#
# **Guess.** Which of the two rates raises an alarm first, and when?


# %%
def next_monday(dates):
    return dates.dt.to_period("W").dt.start_time + pd.Timedelta(days=7)


def watch(rows, values, dates, expected):
    """Your monitor's table for the Mondays from 1 May to the end of August."""
    monday = next_monday(rows[dates])
    seen = monday.between(LAUNCH, "2018-08-31")
    return tidy.table(drift_alarm(rows[values][seen], monday[seen], expected))


def first_alarms(tables):
    raised = {name: table.index[table["alarm"].astype(bool)] for name, table in tables.items()}
    for name, days in raised.items():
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
# An average can hide a change here too. So we give each route its own monitor, with its own
# expected rate.

# %%
if tutor.ready("drift_alarm"):
    by_route = {}
    for name, same in {"Late rate within one state": 1, "Late rate across states": 0}.items():
        then, now = (rows[rows["same_state"] == same] for rows in (at_launch, live))
        by_route[name] = watch(now, "late", "promised_on", then["late"].mean())
    show(plots.alarms(by_route, "Did both routes change in the same way?"))
    first_alarms(by_route)

# %% [markdown]
# A monitor needs a good expected rate. Our expected rate is the average of two very different
# months, March and April. The next cell runs the monitor on those two months, and on a *calm*
# period with fewer changes, March to October 2017.

# %%
calm = data.train[data.train["promised_on"].between("2017-03-01", "2017-10-31")]

if tutor.ready("drift_alarm"):
    spring = valid[valid["promised_on"] < LAUNCH]
    for name, rows in {"March and April 2018": spring, "March to October 2017": calm}.items():
        own = drift_alarm(rows["late"], next_monday(rows["promised_on"]), rows["late"].mean())
        show(plots.alarms({name: tidy.table(own)}, "Alarms against the period's own average"))

# %% [markdown]
# ### False alerts
#
# If a monitor raises too many alarms, people ignore it. We count every alarm in the calm period
# as a false alert, although a few may be real changes. For comparison, we also shuffle the
# outcomes of that period, so that nothing really changes from week to week. There are only 36
# weeks, so the shares below are not precise.
#
# **Guess.** In theory, $z = 3$ gives a false alert in about 3 of every 1,000 weeks. How often
# will there be a false alert if each state has its own monitor?


# %%
def alert_rate(rows, z, by):
    """The share of weeks in which the monitor of at least one slice raises an alarm."""
    raised = [
        drift_alarm(part["late"], next_monday(part["promised_on"]), part["late"].mean(), z)["alarm"]
        for _, part in rows.groupby(by)
    ]
    return pd.concat(raised).astype(bool).groupby(level=0).any().mean()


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
# A team would run several monitors together: the late rate and the share flagged, each overall and
# on both routes.
#
# **Guess.** In how many calm weeks does at least one of these six raise an alarm?

# %%
if tutor.ready("drift_alarm"):
    fitted = models.late_model().fit(data.train, data.train["late"])
    earlier = data.train.assign(flag=(fitted.predict_proba(data.train)[:, 1] >= CHOSEN).astype(int))
    six = []
    for values, dates in {"late": "promised_on", "flag": "purchased_at"}.items():
        quiet = earlier[earlier[dates].between("2017-03-01", "2017-10-31")]
        for rows in quiet, quiet[quiet["same_state"]], quiet[~quiet["same_state"]]:
            table = drift_alarm(rows[values], next_monday(rows[dates]), rows[values].mean())
            six.append(table["alarm"].astype(bool))
    any_alarm = pd.concat(six).groupby(level=0).any()
    print(f"At least one alarm in {any_alarm.sum()} of {len(any_alarm)} calm weeks.")

# %% [markdown]
# **What do you conclude?** When could the team first have known that something had changed? Give
# two reasons why false alerts can be more common than in theory. Then propose a monitor: what it
# watches, how often it will give a false alert, and what the team does after an alarm.

# %% [markdown] question="the_monitor" points=4
# The late rate was below its range on the first Monday, 7 May, and in nearly every week after that.
# So the team could have known within a week or two. The monitor raised alarms before 1 May too,
# because the late rate was never steady in March and April. The share flagged left its range in
# May, and that needed no labels.
#
# False alerts are more common than 3 in 1,000 for two reasons. Real weeks differ by more than
# independent orders would. And with a monitor for each state, there are many chances of an alarm
# each week.
#
# I would watch the late rate and the share flagged, overall and by route, with z = 3. These six
# raised an alarm in 12 of 36 calm weeks, so an alarm only starts a check. The team compares
# precision with break-even in a control group that nobody acts on, and stops if it is lower.
#
# **Marking guide.** For the last point, the rate of false alerts must fit the number of monitors
# that the student proposes. Simulated orders give few false alerts.
#
# - 1: Gives the date on which the team could first have known, from your own output.
# - 1: Gives one reason why false alerts are more common than the formula says.
# - 1: Gives a second, different reason.
# - 1: Proposes a monitor: what it watches, how often it will be wrong, and what the team then does.

# %% [markdown]
# Read more in [the lesson's section on monitoring](README.md#monitoring).
# Next on [your path](README.md#your-path) is [the project](project.ipynb).
#
# *The orders are from the Brazilian E-Commerce Public Dataset by Olist (CC BY-NC-SA 4.0), unless
# they are marked as simulated.*
