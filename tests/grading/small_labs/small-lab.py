# ---
# jupyter:
#   week: week-04
#   checks: autograder.checks.lab
# ---

# %% [markdown]
# # A small lab, for tests
#
# - **Any index.** `y` and `flagged` may be NumPy arrays, or pandas Series with any index.
# - **As asked.** Return the type that is asked for, and leave the inputs as you found them.

# %%
import numpy as np
import pandas as pd  # noqa: F401

from labkit.checks import Tutor

tutor = Tutor("small-lab", globals())
y, flagged = np.array([1, 1, 0, 0, 0]), np.array([False, False, True, False, False])

# %% [markdown]
# ### Exercise: `cost_per_order`
#
# Return the cost of all the misses and false alarms, divided by the number of orders.
#
# - **Other costs.** Use `miss_cost` and `alarm_cost` as given.
# - **One class.** It also works when no order is late, or all are.


# %% exercise="cost_per_order" points=5
def cost_per_order(y, flagged, miss_cost=10, alarm_cost=1):
    ### BEGIN SOLUTION
    late, flagged = np.asarray(y) == 1, np.asarray(flagged)
    misses = (late & ~flagged).sum()
    false_alarms = (~late & flagged).sum()
    return (miss_cost * misses + alarm_cost * false_alarms) / len(late)
    ### END SOLUTION


# %%
if tutor.ready("cost_per_order"):
    print(f"Cost per order: {cost_per_order(y, flagged):.2f}")

# %% [markdown]
# **What do you conclude?** What do these flags cost, and which mistake is the expensive one?

# %% [markdown] question="the_cost" points=2
# The flags cost 4.20 per order. Almost all of that comes from the two misses, which cost ten each.
#
# **Marking guide.** Accept any rounding.
#
# - 1: Gives the cost per order.
# - 1: Says that a miss is the expensive mistake.

# %% [markdown]
# ### Exercise: `break_even_precision`
#
# Return the precision at which flagging costs as much as it saves.
#
# - **Only false alarms.** With `pay_every_flag=False`, a right flag is free.


# %% exercise="break_even_precision" points=3
def break_even_precision(miss_cost, alarm_cost, pay_every_flag=True):
    ### BEGIN SOLUTION
    if pay_every_flag:
        return alarm_cost / miss_cost
    return alarm_cost / (alarm_cost + miss_cost)
    ### END SOLUTION


# %% [markdown]
# **What do you conclude?** Should the team flag orders if one flag in five is right?

# %% [markdown] question="the_advice" points=3
# Yes. A precision of 20% is above the break-even precision of 10%, so the flags save more than they
# cost. That changes if a miss costs less than five false alarms.
#
# **Marking guide.**
#
# - 2: Compares the precision with the break-even precision.
# - 1: Names something that would change the advice.
