# ---
# jupyter:
#   week: week-04
#   order: 2
# ---

# %% [markdown]
# # Credit lab: accurate for whom?
#
# A lender wants to use a model to approve small loans. Its applicants are in two groups, which we
# call **segments**. Most are *formal*: they have a job with a regular salary. Some are *informal*:
# they are traders, such as market sellers, who mostly use cash.
#
# A *credit bureau* records how people have repaid loans, and gives each person a score. It knows
# little about informal applicants. The model's overall results look good, and you are asked to
# approve it.
#
# **The applicants are simulated.** None of these numbers describes a real lender or real people.
#
# **Parts 1, 4 and 6 are on [the core path](README.md#your-path).** They do not need the optional
# parts.
#
# | Part | The question | Path | Minutes |
# |---|---|---|---|
# | 1. Slices | Are the overall results true for each segment? | **core** | 25 |
# | 2. Calibration | Can we set a loan's price from the probability? | optional | 15 |
# | 3. Averages | Why did the overall results hide the problem? | optional | 15 |
# | 4. Fixes | What fixes the problem, and who loses from the fix? | **core** | 25 |
# | 5. Questions | What must we ask about every model? | optional | 25 |
# | 6. The gate | How do we stop the next bad model? | **core** | 35 |
# | 7. Fairness | Can a model be fair in every sense? | optional | 20 |
#
# If you cannot finish an exercise, continue.

# %%
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, roc_auc_score

from labkit import audit, credit, personal, plots, tidy
from labkit.checks import Tutor
from labkit.display import viewer

tutor = Tutor("credit-lab", globals())
train, test = credit.load()
show = viewer(personal.source(credit.SOURCE))
print(personal.source(credit.SOURCE))
show(test.head())

# %% [markdown]
# `repaid` is 1 for a **good payer**, who repaid the loan, and 0 for a bad payer. The three features
# are scaled so that 0 is about average.
#
# The model gives each applicant a probability of repaying, so here a high value is good. We
# **approve** an applicant whose probability is 0.5 or more. So a *false negative* is a good payer
# who is rejected, and a *false positive* is a bad payer who is approved.
#
# The next cell fits the lender's model, our *baseline*, and two more for part 4.

# %%
test["p_baseline"] = credit.baseline(train, test)
test["p_cash_flow"] = credit.with_cash_flow(train, test)
test["p_fixed"] = credit.context_aware(train, test)

# %% [markdown]
# ### Rules for every exercise
#
# Hidden tests, some with large inputs, check only each exercise's rules and these two.
#
# - **Any index.** A `frame` may have any index, even one with repeated labels.
# - **As asked.** Keep the `def` line as it is. Return the type, the names and the order of rows
#   that the exercise asks for. Do not round, and do not change the inputs.
#
# Extra columns in a result are fine. You may use any library except `labkit.audit`. A function
# that is right on ordinary inputs earns 60% of the points. If it also follows the rules, it earns
# the other 40%.
#
# ## 1. Results overall and by segment (25 minutes)
#
# *"The model uses the bureau's score and the stability of income, like every lender's model. Can we
# start using it?"*

# %%
print(f"Accuracy:          {accuracy_score(test['repaid'], test['p_baseline'] >= 0.5):.1%}")
print(f"ROC AUC:           {roc_auc_score(test['repaid'], test['p_baseline']):.2f}")
print(f"Mean probability:  {test['p_baseline'].mean():.1%}")
print(f"Share that repaid: {test['repaid'].mean():.1%}")

# %% [markdown]
# **Guess.** Informal traders are 15% of the applicants. What is the ROC AUC for them alone? Of the
# good payers whom we reject, what share are informal?
#
# **By hand.** What share of these five applicants is approved? What share of the good payers is
# approved? How many good payers are rejected?
#
# | repaid | 1 | 1 | 1 | 0 | 0 |
# |---|---|---|---|---|---|
# | **probability** | 0.9 | 0.6 | 0.3 | 0.7 | 0.2 |
#
# <details><summary>Answer</summary>
#
# Three of the five are approved. Two of the three good payers are approved. This share is the
# recall of the first lab, also called the **true positive rate** (TPR). One good payer is rejected:
# a false negative.
#
# </details>
#
# ### Exercise: `slice_report`
#
# `frame` has the columns `segment` and `repaid`, and `prob_col` is the name of its column of
# probabilities. Return a DataFrame with a row `"ALL"`, for the whole frame, and a row for each
# segment in the frame. The segments may have any names. Put the names in the index, in any order.
#
# | Column | Meaning |
# |---|---|
# | `n` | the number of applicants |
# | `accuracy` | the share of right decisions: approved and repaid, or rejected and did not repay |
# | `auc` | the ROC AUC of the probabilities, as from `roc_auc_score` |
# | `approval_rate` | the share approved |
# | `tpr_good_payers` | the share of the good payers who are approved |
# | `wrongly_rejected` | the number of good payers who are rejected |
# | `mean_pred` | the mean probability |
# | `actual_repay` | the share that repaid |
#
# - **On the threshold.** A probability that equals the threshold is approved.
# - **Undefined rates.** `auc` is NaN if everyone in a slice repaid or nobody did, and
#   `tpr_good_payers` is NaN if nobody repaid.


# %% exercise="slice_report" points=7
def slice_report(frame, prob_col, threshold=0.5):
    ### BEGIN SOLUTION
    rows = {}
    for name, part in [("ALL", frame), *frame.groupby("segment")]:
        good, approved = part["repaid"] == 1, part[prob_col] >= threshold
        rows[name] = {
            "n": len(part),
            "accuracy": (approved == good).mean(),
            "auc": roc_auc_score(good, part[prob_col]) if good.nunique() == 2 else np.nan,
            "approval_rate": approved.mean(),
            "tpr_good_payers": approved[good].mean(),
            "wrongly_rejected": (good & ~approved).sum(),
            "mean_pred": part[prob_col].mean(),
            "actual_repay": good.mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")
    ### END SOLUTION


# %%
def report_on(prob_col):
    """Your report on test, with its rows in the order that the charts use."""
    report = tidy.slices(slice_report(test, prob_col), test["segment"])
    return report.loc[["ALL", "formal", "informal"]]


if tutor.ready("slice_report"):
    before = report_on("p_baseline")
    label, title = "Share of the good payers who are approved", "Which good payers get a loan?"
    show(before, plots.slices(before, "tpr_good_payers", label, title=title))
    counts = before[["n", "wrongly_rejected"]]
    print("The share who are informal, of all applicants and of the wrongly rejected:")
    show((counts.loc["informal"] / counts.loc["ALL"]).rename("informal"))

# %% [markdown]
# **What do you conclude?** How well does the model work for each segment? Compare each segment's
# share of the wrongly rejected with its share of the applicants. Write two or three sentences,
# with your numbers and each segment's n.

# %% [markdown] question="for_whom" points=3
# For formal applicants the model works: its ROC AUC is 0.87, and it approves 93% of good payers (n
# = 10,206). For informal traders it is almost random: its ROC AUC is 0.53, and it approves 61% of
# good payers (n = 1,794). Informal traders are 15% of the applicants, but they are 429 of the 907
# good payers who are rejected, which is 47%.
#
# **Marking guide.** A student's figures differ from the model answers on a personal sample.
#
# - 1: Describes both segments, with your own figures and each segment's n.
# - 1: Says what each segment's ROC AUC means for the decisions in that segment.
# - 1: Compares a segment's share of the wrong rejections with its share of the applicants.

# %% [markdown]
# Read more in [part 1 of the lesson](README.md#part-1-results-overall-and-by-segment).
# **On the core path, go to part 4 now.**
#
# ## 2. Optional: calibration in each segment (15 minutes)
#
# *"We set each loan's interest rate and size from the probability. The probability is right on
# average. Is that enough?"*
#
# **Guess.** Of the informal traders whose probability is about 0.2, what share repay?
#
# **By hand.** Ten applicants have a probability of 0.2, and ten have 0.8. In each group, five
# repay. Is the mean probability right? Is each applicant's probability right?
#
# <details><summary>Answer</summary>
#
# The mean probability is 0.5, and half of the applicants repay, so the mean is exactly right. But
# each applicant's probability is wrong by 0.3.
#
# </details>
#
# ### Exercise: `calibration_by_slice`
#
# Return a dict with a reliability table for each segment, and none for `ALL`. Divide the range from
# 0 to 1 into `bins` bins of equal width. Each table is a DataFrame with a row for each bin, lowest
# first, and the columns `n`, `mean_score` (the mean probability) and `observed_rate` (the share
# that repaid). You may copy your `reliability_table` from the first lab into this cell, and call
# it.
#
# - **Empty bins.** A bin with no applicants gets no row.
# - **Edges.** A probability of exactly 0 is in the first bin, and a probability of exactly 1 is in
#   the last. A probability on the edge between two bins may go in either of them.


# %% exercise="calibration_by_slice" points=5
def calibration_by_slice(frame, prob_col, bins=10):
    ### BEGIN SOLUTION
    tables = {}
    for segment, part in frame.groupby("segment"):
        rows = part.assign(score=part[prob_col])
        rows["bin"] = np.floor(rows["score"] * bins).clip(upper=bins - 1)
        tables[segment] = rows.groupby("bin").agg(
            n=("repaid", "size"), mean_score=("score", "mean"), observed_rate=("repaid", "mean")
        )
    return tables
    ### END SOLUTION


# %%
def calibration_chart(prob_col, title):
    tables = tidy.tables(calibration_by_slice(test, prob_col), test["segment"])
    return plots.reliability(tables, "Share that repaid", title)


if tutor.ready("calibration_by_slice"):
    show(calibration_chart("p_baseline", "Is the baseline calibrated in each segment?"))

# %% [markdown]
# Calibrated probabilities lie on the dotted line. In each segment, what share repay at a
# probability of about 0.25?
#
# **What do you conclude?** The lender charges more interest when the probability is lower. What
# happens to an informal trader whose probability is 0.2? What happens to the lender when an
# informal trader's probability is 0.9?

# %% [markdown] question="pricing" points=2
# The informal curve is nearly flat: about 60% repay, whatever the model says. A trader with 0.2 is
# rejected, or pays for a risk that is not real. A trader with 0.9 gets a loan that is too cheap and
# too large, and the lender loses money. The two errors cancel in the mean.
#
# **Marking guide.** The second point needs the harm in both directions.
#
# - 1: Reads from the chart how often informal traders repay at low and at high probabilities.
# - 1: Says what follows for the trader with 0.2, and for the lender at 0.9.

# %% [markdown]
# Read more in [part 2 of the lesson](README.md#part-2-calibration-in-each-segment).
#
# ## 3. Optional: why the average hid the problem (15 minutes)
#
# *"Next year we open offices in street markets, where most applicants are informal. Will the
# accuracy stay the same?"*
#
# Three things hid the problem.
#
# 1. **In an average, a large group counts more.** The model can fail for 15% of the applicants, and
#    the average changes only a little.
# 2. **A feature can measure some people better than others.** The bureau has little information
#    about a trader, so a trader's bureau score is low and *noisy*: much of it is random.
# 3. **Training minimises the total error.** It does not check whether most of that error falls on
#    one group.
#
# So an overall result is true only for one *mix* of the segments.
#
# **Guess.** What will the accuracy be where 60% of the applicants are informal?
#
# **By hand.** A model is right for 80% of formal applicants and for 50% of informal applicants.
# What is its accuracy if 10% of the applicants are informal? And if 60% are?
#
# <details><summary>Answer</summary>
#
# 0.9 × 0.8 + 0.1 × 0.5 = 0.77, and 0.4 × 0.8 + 0.6 × 0.5 = 0.62.
#
# </details>
#
# ### Exercise: `rate_under_mix`
#
# `rates` is a Series with a rate for each segment, indexed by the segments' names. `mix` is a dict
# from the same names to their shares, which add up to 1. Return the overall rate for that mix, as
# one number.
#
# - **By name.** `rates` and `mix` may list the segments in different orders.


# %% exercise="rate_under_mix" points=3
def rate_under_mix(rates, mix):
    ### BEGIN SOLUTION
    return sum(rates[segment] * share for segment, share in mix.items())
    ### END SOLUTION


# %%
is_right = (test["p_baseline"] >= 0.5) == test["repaid"]
accuracy_by_segment = is_right.groupby(test["segment"]).mean()

if tutor.ready("rate_under_mix"):
    for informal_share in (0.15, 0.4, 0.6, 0.9):
        shares = {"informal": informal_share, "formal": 1 - informal_share}
        expected = rate_under_mix(accuracy_by_segment, shares)
        print(f"{informal_share:.0%} informal: accuracy {expected:.1%}")

# %% [markdown]
# This calculation works for a share of *all* applicants, such as accuracy. For a share of the good
# payers, you need the mix of the good payers. It does not work for ROC AUC.
#
# Read more in [part 3 of the lesson](README.md#part-3-why-the-average-hid-the-problem).
#
# ## 4. Three possible fixes (25 minutes)
#
# ### First: a lower threshold
#
# *"Then use a lower threshold for the traders."*
#
# The share of the bad payers who are approved is the **false positive rate** (FPR).
#
# **Guess.** With a lower threshold, the true positive rate rises. What happens to the false
# positive rate?

# %%
traders = test[test["segment"] == "informal"]
paid = traders["repaid"] == 1
lowered = {}
for bar in (0.5, 0.4, 0.3, 0.2, 0):
    passes = traders["p_baseline"] >= bar
    lowered[f"threshold {bar}"] = {
        "approved": passes.mean(),
        "good payers approved (TPR)": passes[paid].mean(),
        "bad payers approved (FPR)": passes[~paid].mean(),
        "approved who repay (precision)": paid[passes].mean(),
        "wrong decisions": (passes != paid).mean(),
    }
show(pd.DataFrame(lowered).T)

# %% [markdown]
# The last row approves every trader, and needs no model.
#
# ### Second: a new feature
#
# *"A trader has no salary, but is paid through their phone every day. Use that."*
#
# The money that comes in and goes out is called *cash flow*. We add `cash_flow` as a third feature.
#
# **Guess.** What is the ROC AUC for informal traders now?

# %%
for name, applicants in test.groupby("segment"):
    print(f"{name:9} ROC AUC {roc_auc_score(applicants['repaid'], applicants['p_cash_flow']):.2f}")

# %% [markdown]
# ### Third: interactions
#
# A logistic regression has one weight for each feature. An **interaction** is a new feature: an old
# feature multiplied by a column that is 1 for one group and 0 for everyone else. With it, the
# feature can have a different weight in that group.
#
# **By hand.** The column `inf` (short for "informal") is 1 for an informal applicant and 0 for a
# formal one. `cash_flow_x_inf` is `cash_flow` times `inf`. A formal applicant and an informal
# applicant each have a cash flow of 1.5. What are their `inf` and `cash_flow_x_inf`?
#
# <details><summary>Answer</summary>
#
# They are 0 and 0 for the formal applicant, and 1 and 1.5 for the informal applicant.
#
# </details>
#
# ### Exercise: `add_interactions`
#
# Return a copy of `frame`, with its rows in the same order and four more columns. `inf` is 1 where
# `segment` is `"informal"`, and 0 elsewhere. `bureau_score_x_inf`, `income_stability_x_inf` and
# `cash_flow_x_inf` are each that feature times `inf`.
#
# - **Any segments.** Your function must also work if everyone is in one segment, or if there is a
#   third segment.


# %% exercise="add_interactions" points=3
def add_interactions(frame):
    ### BEGIN SOLUTION
    wider = frame.copy()
    wider["inf"] = (wider["segment"] == "informal").astype(int)
    for signal in ["bureau_score", "income_stability", "cash_flow"]:
        wider[f"{signal}_x_inf"] = wider[signal] * wider["inf"]
    return wider
    ### END SOLUTION


# %%
if tutor.ready("add_interactions"):
    FEATURES = [*credit.SIGNALS, "inf", *(f"{name}_x_inf" for name in credit.SIGNALS)]
    model = LogisticRegression(max_iter=1000).fit(
        add_interactions(train)[FEATURES], train["repaid"]
    )
    usual, extra = model.coef_[0, :3], model.coef_[0, 4:]
    print("The weight that the model gives each feature:")
    show(pd.DataFrame({"formal": usual, "informal": usual + extra}, index=credit.SIGNALS))

# %% [markdown]
# We call this the *context-aware* model. Its probabilities are already in the column `p_fixed`.
#
# **Guess.** Is this model worse than the baseline for any group of applicants?

# %%
if tutor.ready("slice_report"):
    reports = {"baseline": report_on("p_baseline"), "context-aware": report_on("p_fixed")}
    CHARTED = {
        "auc": "ROC AUC",
        "tpr_good_payers": "Share of good payers approved",
        "wrongly_rejected": "Good payers rejected",
    }
    show(pd.concat(reports), plots.before_after(reports, CHARTED))

# %% [markdown]
# Look at the formal applicants whom the baseline approves and the new model rejects. Which model
# is right about them?

# %%
dropped = test.query("segment == 'formal' and p_baseline >= 0.5 and p_fixed < 0.5")
show(dropped[["p_baseline", "p_fixed", "repaid"]].mean().rename(f"mean of {len(dropped)}"))

# %% [markdown]
# **What do you conclude?** Why were the first two fixes not enough, and why did the third work?
# How much better is the context-aware model for informal traders? For whom is it worse, and by
# how much?

# %% [markdown] question="the_cures" points=4
# A lower threshold makes fewer mistakes, but no fewer than approving every trader. It approves more
# good and bad payers alike, because it does not change the ranking. Cash flow alone raises the
# informal ROC AUC only to 0.60: its one weight mostly fits the formal applicants, for whom it says
# little. With interactions it gets a large weight for traders. Their ROC AUC is 0.84, and their
# wrong rejections fall from 429 to 180.
#
# Formal good payers are worse off: their wrong rejections rise from 478 to 705. The baseline's
# probabilities were too high for them: of those who lose their loan, only 44% repay.
#
# **Marking guide.** The first point needs the unchanged ranking.
#
# - 1: Says what a lower threshold changes for traders, and what it does not change.
# - 1: Explains the difference between the second fix and the third.
# - 1: Says how much better informal traders are served, with your own figures.
# - 1: Says who is worse off, and by how much, with your own figures.

# %% [markdown]
# Read more in [part 4 of the lesson](README.md#part-4-three-possible-fixes).
# **On the core path, go to part 6 now.**
#
# ## 5. Optional: seven questions before you approve a model (25 minutes)
#
# *"What should we have asked the first time?"*
#
# 1. Will the model be used on the same mix of people as the test set has?
# 2. For which slices could it work differently?
# 3. What does each kind of mistake cost, and who pays that cost?
# 4. Is it calibrated in each slice?
# 5. How large is each slice, and how wide is its interval?
# 6. If slices differ, is information missing, or is it a choice of policy?
# 7. Will we monitor each slice when the model is in use?
#
# Your function from part 2 answers question 4 for the new model.

# %%
if tutor.ready("calibration_by_slice"):
    show(calibration_chart("p_fixed", "Is the new model calibrated in each segment?"))

# %% [markdown]
# ### Question 5: the Wilson interval
#
# Suppose that a slice has 4 good payers, and all 4 are approved. Every resample then gives 100%,
# so the bootstrap says "100% to 100%". That is far too confident. The **Wilson interval** works
# for small slices too. Suppose that $n$ cases include some *successes* (here, approvals), and $p$
# = successes / $n$. The interval is *centre* ± *margin*:
#
# $$\text{centre} = \frac{p + z^2/(2n)}{1 + z^2/n} \qquad
# \text{margin} = \frac{z\,\sqrt{p(1-p)/n + z^2/(4n^2)}}{1 + z^2/n}$$
#
# Here $z$ depends on the interval's `level`, such as 0.95. It is the point that has a share (1 −
# `level`) / 2 of the normal distribution above it. For 0.95, $z$ is `stats.norm.ppf(0.975)`,
# about 1.96.
#
# **Guess**, and then calculate **by hand** with $z = 2$. If 4 of 4 are approved, how low could the
# true rate be?
#
# <details><summary>Answer</summary>
#
# The centre is 1.5 / 2 = 0.75 and the margin is 0.5 / 2 = 0.25. So the interval is 50% to 100%.
#
# </details>
#
# ### Exercise: `wilson_interval`
#
# Return `(low, high)`. `n` is at least 1.
#
# - **Other levels.** `level` is a share, such as 0.8 or 0.99.
# - **All or none.** The same formula is used when `successes` is 0 or `n`.


# %% exercise="wilson_interval" points=5
def wilson_interval(successes, n, level=0.95):
    ### BEGIN SOLUTION
    p, z = successes / n, stats.norm.ppf(1 - (1 - level) / 2)
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return centre - margin, centre + margin
    ### END SOLUTION


# %% [markdown]
# The lender wants at least 75% of informal good payers to be approved. How many informal good
# payers must the test set have, before the whole interval is above 75%?

# %%
if tutor.ready("wilson_interval"):
    got_a_loan = test.query("segment == 'informal' and repaid == 1")["p_fixed"] >= 0.5
    evidence = {}
    for size in (5, 20, 100, len(got_a_loan)):
        hits = int(got_a_loan.head(size).sum())
        low, high = wilson_interval(hits, size)
        evidence[f"{hits} approved"] = {"n": size, "rate": hits / size, "low": low, "high": high}
    label, title = "Share of informal good payers approved", "How much does a small slice tell us?"
    evidence = pd.DataFrame(evidence, dtype=float).T
    show(evidence, plots.slices(evidence, "rate", label, title=title, floor=0.75))

# %% [markdown]
# ### Question 6: missing information, or policy?
#
# When two slices have different approval rates, compare the ROC AUC inside each slice.
#
# - **ROC AUC is much lower in one slice.** The model lacks information (*signal*) about that slice,
#   or does not use it. Try other features, or interactions.
# - **ROC AUC is similar, but the rates differ.** The rates come from the threshold, and from how
#   many in each slice repay. Whether to accept that is a choice of *policy*: a person must decide.
#
# Which of these two describes the baseline? Which describes the context-aware model?

# %%
SHOWN = {
    "n": "n",
    "positive_rate": "repaid",
    "roc_auc": "ROC AUC",
    "flagged": "approved",
    "recall": "good payers approved (TPR)",
    "false_positive_rate": "bad payers approved (FPR)",
}


def by_segment(prob_col):
    table = audit.by_slice(test["repaid"], test[prob_col], test["segment"], 0.5)
    return table[list(SHOWN)].rename(columns=SHOWN)


show(pd.concat({"baseline": by_segment("p_baseline"), "context-aware": by_segment("p_fixed")}))

# %% [markdown]
# **What do you conclude?** The lender wants to use the context-aware model in the street markets.
# Answer questions 1, 5 and 6 for that plan, in one or two sentences each. The table in part 4 has
# each segment's accuracy.

# %% [markdown] question="sign_off" points=3
# Question 1: No. In test, 15% of the applicants are informal, and in the markets most are. So I
# expect an accuracy nearer to the informal 76% than to the overall 80%.
#
# Question 5: There are 1,094 informal good payers, and 84% are approved (81% to 86%), which is
# clearly above 75%. With only 20 we could not be sure.
#
# Question 6: The baseline lacked information: its ROC AUC was 0.53 for traders and 0.87 for formal
# applicants. Cash flow fixed that. Now the two are similar, 0.84 and 0.87, but 84% and 90% of good
# payers are approved. Whether to remove that gap with a separate threshold is a choice of policy.
#
# **Marking guide.** The last point needs both missing information and policy.
#
# - 1: Answers question 1 for the street markets, and says what follows for the accuracy.
# - 1: Answers question 5 with an interval for a segment, and its n.
# - 1: Answers question 6 for the baseline and for the context-aware model, with your own figures.

# %% [markdown]
# Read more in [part 5 of the lesson](README.md#part-5-seven-questions-before-you-approve-a-model).
#
# ## 6. A gate that blocks a bad model (35 minutes)
#
# *"We train the model again every month. Will you be here to check the slices each time?"*
#
# No, so we write the checks as code. A **gate** is an automatic test that a model must pass before
# it is used. The lender agrees on these limits:
#
# | For | The limit |
# |---|---|
# | each segment | `n` at least 200 |
# | each segment | `auc` at least 0.70 |
# | each segment | `tpr_good_payers` at least 0.75 |
# | the segments together | the *gap*, highest `tpr_good_payers` minus lowest, at most 0.10 |
#
# **By hand.** How many limits does this report break?
#
# | | n | auc | tpr_good_payers |
# |---|---|---|---|
# | **formal** | 900 | 0.85 | 0.92 |
# | **informal** | 300 | NaN | 0.78 |
#
# <details><summary>Answer</summary>
#
# Two. The gap is 0.14. And the informal `auc` is NaN, so nothing shows that it is at least 0.70.
#
# </details>
#
# ### Exercise: `evaluation_gate`
#
# `report` is a table like the one from `slice_report`, with any number of segments. Return a list
# of reasons: one string for each limit that is broken. Return an empty list if no limit is broken.
# Use your own words, but a reason about a segment must name that segment. Put the word "gap" in the
# reason about the gap, and in no other reason.
#
# - **Not ALL.** The row `ALL` may be in any position. It is not a segment, so do not check it, and
#   do not include it in the gap.
# - **Small slices.** A segment with too few applicants gets only that one reason. Do not check its
#   `auc` and `tpr_good_payers`. You may include it in the gap or leave it out.
# - **Undefined rates.** An `auc` or `tpr_good_payers` that is NaN breaks its limit. You may choose
#   whether a NaN also breaks the limit on the gap.
# - **On the limit.** A value exactly on its limit passes. A value just beyond its limit does not.


# %% exercise="evaluation_gate" points=7
def evaluation_gate(report):
    ### BEGIN SOLUTION
    segments = report.drop(index="ALL")
    reasons = []
    for name, row in segments.iterrows():
        if row["n"] < 200:
            reasons.append(f"{name}: too small, with {row['n']:.0f} applicants")
            continue
        for metric, floor in {"auc": 0.70, "tpr_good_payers": 0.75}.items():
            if not row[metric] >= floor:  # unlike `<`, this also catches NaN
                reasons.append(f"{name}: {metric} is {row[metric]:.2f}, and must reach {floor}")
    gap = segments["tpr_good_payers"].max() - segments["tpr_good_payers"].min()
    if round(gap, 9) > 0.10:  # in binary, 0.8 - 0.7 is a hair over 0.1
        reasons.append(f"the gap in good payers approved is {gap:.2f}")
    return reasons
    ### END SOLUTION


# %%
if tutor.ready("slice_report", "evaluation_gate"):
    for column in ("p_baseline", "p_cash_flow", "p_fixed"):
        objections = evaluation_gate(report_on(column))
        print(f"{column}: {'BLOCKED' if objections else 'passes'}", *objections, sep="\n    ")

# %% [markdown]
# ### Can a bad model pass the gate?
#
# The library's `audit.gate`, with `audit.Rules.exact`, checks our four limits. In its messages,
# *flagging* means approving, and *recall* is the true positive rate.
#
# Suppose that a bug changes every probability `p` of the context-aware model to `0.5 + p / 2`.
#
# **Guess.** Who is approved now? Does the gate block this model?

# %%
test["p_bug"] = 0.5 + test["p_fixed"] / 2
four_limits = audit.Rules.exact(threshold=0.5)

print(audit.gate(test["repaid"], test["p_bug"], test["segment"], four_limits))
with_bug = audit.by_slice(test["repaid"], test["p_bug"], test["segment"], 0.5)
show(with_bug[["n", "roc_auc", "flagged", "recall", "false_positive_rate"]])

# %% [markdown]
# Go through the four limits. Does any of them look at the bad payers who are approved?
#
# We make the gate stricter with two more rules:
#
# - In each segment, the false positive rate is at most 0.5.
# - The model **must save money** (`must_pay`): its decisions must cost less than approving
#   everybody, and less than rejecting everybody. For now, the two kinds of mistake each cost 1.

# %%
stricter = audit.Rules.exact(
    threshold=0.5, max_false_positive_rate=0.5, must_pay=True, miss_cost=1, alarm_cost=1
)

for column in ("p_bug", "p_fixed"):
    print(f"{column}:", audit.gate(test["repaid"], test[column], test["segment"], stricter))

# %% [markdown]
# ### Can a good model fail the gate?
#
# *"A bad loan costs us twice as much as a lost customer."*
#
# So approving a bad payer costs 2, and rejecting a good payer costs 1. Then we should approve
# only when the probability is at least 2/3. At 2/3, the expected cost of approving (1/3 × 2)
# equals the expected cost of rejecting (2/3 × 1).
#
# **Guess.** Does the context-aware model pass our first gate at that threshold?

# %%
loan_costs = audit.cost_curve(test["repaid"], test["p_fixed"], [0.5, 2 / 3], 1, alarm_cost=2)
show(loan_costs["cost"].rename("cost per applicant"))

at_two_thirds = audit.Rules.exact(threshold=2 / 3)
print(audit.gate(test["repaid"], test["p_fixed"], test["segment"], at_two_thirds))

# %% [markdown]
# The limits were chosen for two mistakes that cost the same. When the costs change, the lender must
# choose them again. Test every gate with a model that must fail, and with one that must pass.
#
# The library's default rules also block a model that flags nearly everybody, and allow for chance.
#
# Read more in [part 6 of the lesson](README.md#part-6-a-gate-that-blocks-a-bad-model).
# **On the core path, go to the end of this notebook now.**
#
# ## 7. Optional: four kinds of fairness (20 minutes)
#
# *"Why do we allow any gap? Make the model fair."*
#
# "Fair" can mean at least four things.
#
# - **Calibration:** a probability means the same in each segment.
# - **Demographic parity:** the same share of applicants is approved in each segment.
# - **Equal opportunity:** the same share of good payers is approved in each segment. The true
#   positive rates are equal.
# - **Equalised odds** (also spelled *equalized*): the true positive rates are equal, *and* the
#   false positive rates are equal.
#
# The context-aware model is calibrated in both segments, and no threshold changes that. We keep 0.5
# for formal applicants, and try other thresholds for traders. Each is one point on the traders' ROC
# curve. Equalised odds needs the TPR gap and the FPR gap to be zero at the same threshold.
#
# **Guess.** Is there a threshold at which all the gaps are zero?

# %%
formal, informal = (part for _, part in test.groupby("segment"))
for name, part in {"formal": formal, "informal": informal}.items():
    ranking = roc_auc_score(part["repaid"], part["p_fixed"])
    print(f"{name:9} {part['repaid'].mean():.0%} repay, ROC AUC {ranking:.2f}")


def measures(applicants, threshold):
    approved, repays = applicants["p_fixed"] >= threshold, applicants["repaid"] == 1
    return pd.Series(
        {
            "share approved (demographic parity)": approved.mean(),
            "TPR (equal opportunity, equalised odds)": approved[repays].mean(),
            "FPR (equalised odds)": approved[~repays].mean(),
        }
    )


for_traders = np.arange(30, 51) / 100
gaps = pd.DataFrame({t: measures(informal, t) for t in for_traders}).T - measures(formal, 0.5)
axes = "Threshold for traders", "Gap: informal minus formal"
show(plots.lines(gaps, *axes, "Can all the gaps be zero at once?", (0, "no gap"), percent=True))

# %% [markdown]
# - **Proxies.** The law often forbids decisions that depend on sex, ethnicity or other *protected
#   attributes*. `segment` is not a protected attribute, but it can be closely related to one.
#   Then it is called a *proxy*. Whether a model may use such a column is a legal question, and
#   the answer differs between countries.
# - **Domain knowledge.** No metric suggested cash flow. That idea came from someone who knows how
#   traders work.
# - **This is a simulation.** We put the information into cash flow ourselves, so the fix was
#   certain to work. Also, a real lender never learns whether a rejected applicant would have
#   repaid.
#
# **What do you conclude?** Which kinds of fairness can the lender have together, and which not?
# Why? Which would you require, and what do you lose by choosing it?

# %% [markdown] question="which_fairness" points=3
# Calibration holds at every threshold, so it can be combined with equal opportunity (at about 0.39)
# or with demographic parity (0.36). No threshold makes all the gaps zero. Equalised odds fails
# because the two ROC curves differ: where the false positive rates are equal (0.44), the traders'
# true positive rate is lower. Even equal curves would not give demographic parity too, because the
# segments repay at different rates, 70% and 61%.
#
# I would require calibration and equal opportunity. Then more bad payers among the traders get a
# loan, and two people with the same probability can get different answers.
#
# **Marking guide.** For the second point, accept different ROC curves as the reason against
# equalised odds, or different shares who repay (*base rates*) as the reason against demographic
# parity with another kind. Base rates alone do not prevent equalised odds.
#
# - 1: Says, from the chart, which kinds of fairness can hold together.
# - 1: Gives the reason for one conflict, and says between which kinds it is.
# - 1: Chooses a kind of fairness, and says what that choice gives up.

# %% [markdown]
# Read more in [part 7 of the lesson](README.md#part-7-four-kinds-of-fairness).
#
# ## What next
#
# Hand in this notebook. Next on [the core path](README.md#your-path) is part 1 of
# [the repair lab](repair-lab.ipynb). If it is not released yet, open
# [the review lab](review-lab.ipynb).
#
# *The example follows David Taiwo Balogun, "The Case for Context-Aware Model Evaluation".*
