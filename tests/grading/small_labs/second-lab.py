# ---
# jupyter:
#   week: week-04
#   checks: autograder.checks.lab
# ---

# %% [markdown]
# # A second lab, for tests that add labs up
#
# - **Any index.** `scores` may be a NumPy array, or a pandas Series with any index.
# - **As asked.** Return the type that is asked for, and leave the inputs as you found them.

# %%
import numpy as np
import pandas as pd  # noqa: F401

from labkit.checks import Tutor

tutor = Tutor("second-lab", globals())

# %% [markdown]
# ### Exercise: `flag_top`
#
# Return True or False for each score, in the order given: True for the highest `share` of them.
#
# - **Round down.** Of n scores, flag `floor(share * n)`.
# - **Ties.** Flag exactly that many even if scores are equal.


# %% exercise="flag_top" points=3
def flag_top(scores, share):
    ### BEGIN SOLUTION
    count = int(np.floor(share * len(scores)))
    highest_first = np.argsort(-np.asarray(scores))
    flagged = np.zeros(len(scores), dtype=bool)
    flagged[highest_first[:count]] = True
    return flagged
    ### END SOLUTION


# %% [markdown]
# **Your model card.** Write the rows **Intended use** and **Not for**.

# %% [markdown] question="model_card" points=4
# **Intended use.** To choose the orders that the team chases first. **Not for.** Judging sellers.
#
# **Marking guide.**
#
# - 2: "Intended use" says who acts on a flag.
# - 2: "Not for" names a use that the evidence rules out.
