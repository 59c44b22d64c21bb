# ---
# jupyter:
#   week: week-04
# ---

# %% [markdown]
# # Credit lab: accurate for whom?
#
# A lender wants to approve small loans by model. Most of its applicants have a *formal* job, with
# payslips and a long file at the credit bureau. Some are *informal* traders, whose files are thin.
# The model's headline figures look fine, and you are asked to sign it off.
#
# **The applicants are simulated.** That lets us know the truth behind them. None of these figures
# describes a real lender or real people.
#
# | Part | The question | Minutes |
# |---|---|---|
# | 1. Slices | Does the headline hold for everyone? | 25 |
# | 2. Calibration | Can we price a loan from the probability? | 15 |
# | 3. Averages | Why did the headline hide it? | 15 |
# | 4. Cures | What mends it, and who pays? | 25 |
# | 5. Sign-off | What must we ask every time? | 20 |
# | 6. The gate | How do we stop it from happening again? | 20 |
# | 7. Limits | Can a model be fair in every sense? | 15 |
#
# It works like the first lab: write your code in place of `raise NotImplementedError()`, run the
# check below it, and ask for a hint if you need one. If you are stuck, go on.

# %%
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, roc_auc_score

from labkit import audit, credit, plots
from labkit.checks import Tutor
from labkit.display import viewer

tutor = Tutor("credit-lab", globals())
show = viewer(credit.SOURCE)
train, test = credit.load()
print(credit.SOURCE)
show(test.head())

# %% [markdown]
# `repaid` is 1 for a **good payer**. The three signals are in standard units, so 0 is average. Note
# that a high score is now good news: it is the chance of repaying, and we **approve** at 0.5 or
# more.
#
# ### Rules for every exercise
#
# Hidden tests enforce the rules listed with each exercise, these two, and nothing else.
#
# - **Any index.** A `frame` may have any index, even one with repeats.
# - **As asked.** Return the type, the names and the order of rows that are asked for, round
#   nothing, and leave the inputs as you found them.
#
# Extra columns in a result are fine. Use any library except `labkit.audit`. The main idea of an
# exercise earns 60% of its points, and its rules earn the rest.
#
# ## 1. The headline, and what is under it (25 minutes)
#
# *"The model uses bureau score and income stability, as every lender's does. Can we ship it?"*

# %%
test["p_baseline"] = credit.baseline(train, test)

print(f"Accuracy:          {accuracy_score(test['repaid'], test['p_baseline'] >= 0.5):.1%}")
print(f"ROC AUC:           {roc_auc_score(test['repaid'], test['p_baseline']):.2f}")
print(f"Mean probability:  {test['p_baseline'].mean():.1%}")
print(f"Share that repaid: {test['repaid'].mean():.1%}")

# %% [markdown]
# **Guess.** Informal traders are 15% of the applicants. What is the AUC among them alone? What
# share of the good payers whom we turn away are informal?
#
# **By hand.** What share of these applicants is approved? What share of the good payers? How many
# good payers are wrongly rejected?
#
# | repaid | 1 | 1 | 1 | 0 | 0 |
# |---|---|---|---|---|---|
# | **probability** | 0.9 | 0.6 | 0.3 | 0.7 | 0.2 |
#
# <details><summary>Answer</summary>
#
# Three of five are approved. Two of the three good payers are, and one is wrongly rejected. The
# second figure is the recall of the first lab, also called the true positive rate (TPR).
#
# </details>
#
# ### Exercise: `slice_report`
#
# `frame` has the columns `segment` and `repaid`, and `prob_col` names its column of probabilities.
# Return a DataFrame whose index has `"ALL"`, for the whole frame, and each segment that occurs in
# it, whatever their names, in any order.
#
# | Column | Holds |
# |---|---|
# | `n` | the number of applicants |
# | `accuracy` | the share decided rightly: approved and repaid, or rejected and did not |
# | `auc` | the ROC AUC of the probabilities, as from `roc_auc_score` |
# | `approval_rate` | the share approved |
# | `tpr_good_payers` | the share of the good payers who are approved |
# | `wrongly_rejected` | the number of good payers who are rejected |
# | `mean_pred` | the mean probability |
# | `actual_repay` | the share that repaid |
#
# - **On the threshold.** A probability that equals the threshold is approved.
# - **Undefined rates.** `auc` is NaN if everyone in a slice repaid or nobody did, and
#   `tpr_good_payers` is NaN if nobody did.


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
    report = slice_report(test, prob_col)
    report = report.set_index("segment") if "segment" in report else report
    return report.loc[["ALL", "formal", "informal"]]


if tutor.ready("slice_report"):
    before = report_on("p_baseline")
    label, title = "Share of the good payers who are approved", "Whose good payers get a loan?"
    show(before, plots.slices(before, "tpr_good_payers", label, title=title))
    counts = before[["n", "wrongly_rejected"]]
    print("The informal share of each:")
    show((counts.loc["informal"] / counts.loc["ALL"]).rename("informal"))

# %% [markdown]
# **What do you conclude?** In two or three sentences, with figures: how well does the model serve
# each segment, and who bears its mistakes?

# %% [markdown] question="for_whom" points=3
# For formal applicants it works: AUC 0.87, and 93% of good payers approved (n = 10,206). For
# informal traders it is a coin toss: AUC 0.53, and 61% of good payers approved (n = 1,794). They
# are 15% of the applicants, but 429 of the 907 good payers turned away, which is 47%.
#
# **Marking guide.** The figures in the model answers are from all the applicants. A student's own
# figures differ if they have a personal sample.
#
# - 1: Describes both segments, with your own figures and each segment's n.
# - 1: Says what the lower ROC AUC means for the decisions in that segment.
# - 1: Compares a segment's share of the wrong rejections with its share of the applicants.

# %% [markdown]
# ## 2. Calibration, segment by segment (15 minutes)
#
# *"We set each loan's interest rate and limit from the probability. It is right on average, so we
# are safe?"*
#
# **Guess.** Of the informal traders who are given about 0.2, what share repay?
#
# **By hand.** Ten applicants are given 0.2 and ten are given 0.8. In each group five repay. Is the
# mean probability right? Are the probabilities?
#
# <details><summary>Answer</summary>
#
# The mean is 0.5, and half repay, so it is exactly right. Every single probability is off by 0.3.
#
# </details>
#
# ### Exercise: `calibration_by_slice`
#
# Return a dict with a reliability table for each segment, and none for `ALL`. Cut the range from 0
# to 1 into `bins` bins of equal width. Each table is a DataFrame with a row for each bin, lowest
# first, and the columns `n`, `mean_score` (the mean probability) and `observed_rate` (the share
# that repaid). You may copy in your `reliability_table` from the first lab, and call it.
#
# - **Empty bins.** A bin with no applicants gets no row.
# - **Edges.** A probability of exactly 0 is in the first bin, and one of exactly 1 is in the last.
#   One on the edge between two bins goes in one of them, whichever you like.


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
    tables = calibration_by_slice(test, prob_col)
    if isinstance(tables, pd.DataFrame):  # one stacked table is accepted too
        tables = {s: calibration_by_slice(part, prob_col) for s, part in test.groupby("segment")}
    return plots.reliability(tables, "Share that repaid", title)


if tutor.ready("calibration_by_slice"):
    show(calibration_chart("p_baseline", "Does the probability mean the same in each segment?"))

# %% [markdown]
# **What do you conclude?** If interest rates follow the probability, what happens to an informal
# trader who is given 0.2, and to the lender when one is given 0.9?

# %% [markdown] question="pricing" points=2
# The informal curve is nearly flat: about 60% repay, whatever the model says. A trader who is given
# 0.2 is refused or overcharged for a risk that they do not carry. One who is given 0.9 gets a price
# and a limit that are far too generous, and the lender loses. The two errors cancel in the mean.
#
# **Marking guide.**
#
# - 1: Reads from the chart how often informal traders repay at low and at high probabilities.
# - 1: Describes the harm in both directions: to the trader, and to the lender.

# %% [markdown]
# ## 3. Why the average hid it (15 minutes)
#
# *"Next year we open in the street markets, where most applicants are informal. Will the accuracy
# hold?"*
#
# Three things kept the failure out of sight.
#
# 1. **An average weights by headcount.** A slice of 15% can fail and move it only a little.
# 2. **Features measure some people better than others.** A bureau score sums up a long file, and a
#    thin file gives a low and noisy one.
# 3. **The training loss ignores who pays.** It adds up errors, and is content to put them all on
#    one group.
#
# The first of these also means that an overall figure belongs to one *mix* of applicants.
#
# **Guess.** What will the accuracy be where 60% of the applicants are informal?
#
# **By hand.** A model is right for 80% of formal applicants and 50% of informal ones. What is its
# accuracy if 10% are informal? If 60% are?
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
# from the same names to their shares, which add up to 1. Return the overall rate under that mix, as
# one number.
#
# - **By name.** The two may list the segments in different orders.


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
# The model is the same in all four lines. This sum works for a rate that is out of all applicants.
# For a rate out of the good payers you need their mix, and AUC cannot be mixed like this at all.
#
# ## 4. Three cures (25 minutes)
#
# *"Then just lower the bar for the traders."*
#
# **Guess.** With a lower threshold more good payers are approved. What happens to the others?

# %%
traders = test[test["segment"] == "informal"]
paid = traders["repaid"] == 1
lowered = {}
for bar in (0.5, 0.4, 0.3, 0.2):
    passes = traders["p_baseline"] >= bar
    lowered[f"threshold {bar}"] = {
        "approved": passes.mean(),
        "good payers approved": passes[paid].mean(),
        "bad payers approved": passes[~paid].mean(),
        "approved who repay": paid[passes].mean(),
    }
show(pd.DataFrame(lowered).T)
print(f"If we approved every trader, {paid.mean():.3f} would repay.")

# %% [markdown]
# A threshold only picks a point on the ranking. To rank better, the model needs information.
#
# *"A trader has no payslips, but money goes through their phone every day. Use that."*
#
# So we add `cash_flow` as a third signal. **Guess** the informal AUC now.

# %%
test["p_cash_flow"] = credit.with_cash_flow(train, test)
for name, applicants in test.groupby("segment"):
    print(f"{name:9} AUC {roc_auc_score(applicants['repaid'], applicants['p_cash_flow']):.2f}")

# %% [markdown]
# A logistic regression has one weight for each signal, and the majority sets it. An **interaction**
# is a signal multiplied by a 0/1 marker of a group. It lets that signal have another weight there.
#
# **By hand.** A formal applicant and an informal one each have a cash flow of 1.5. What are their
# `inf` and `cash_flow_x_inf`?
#
# <details><summary>Answer</summary>
#
# 0 and 0 for the formal one; 1 and 1.5 for the informal one.
#
# </details>
#
# ### Exercise: `add_interactions`
#
# Return a copy of `frame`, with its rows in the same order and four more columns. `inf` is 1 where
# `segment` is `"informal"` and 0 elsewhere. `bureau_score_x_inf`, `income_stability_x_inf` and
# `cash_flow_x_inf` are each that signal times `inf`.
#
# - **Any segments.** It also works if everyone is in one segment, or if there is a third.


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
    print("The weight that the model gives each signal:")
    show(pd.DataFrame({"formal": usual, "informal": usual + extra}, index=credit.SIGNALS))

# %% [markdown]
# `credit.context_aware` fits that same model, so you can go on in any case.
#
# **Guess.** Does anyone do worse under it?

# %%
test["p_fixed"] = credit.context_aware(train, test)

if tutor.ready("slice_report"):
    reports = {"baseline": report_on("p_baseline"), "context-aware": report_on("p_fixed")}
    CHARTED = {
        "auc": "ROC AUC",
        "tpr_good_payers": "Share of good payers approved",
        "wrongly_rejected": "Good payers rejected",
    }
    show(pd.concat(reports), plots.before_after(reports, CHARTED))
if tutor.ready("calibration_by_slice"):
    show(calibration_chart("p_fixed", "And now, does the probability mean the same?"))

# %% [markdown]
# **What do you conclude?** Why did the first two cures fail, and the third work? Who is worse off
# after it, and by how much?

# %% [markdown] question="the_cures" points=4
# A lower threshold lets in good and bad payers at nearly the same rate: those approved repay about
# as often as if we approved everyone. Cash flow alone takes informal AUC only to 0.60, because its
# one weight is set by the formal majority, for whom it says little. With interactions it gets a
# large weight for traders: their AUC is 0.84, and their wrong rejections fall from 429 to 180.
#
# Formal good payers pay: their wrong rejections rise from 478 to 705. The baseline had been
# generous to them, and the total, 907 to 885, hides the transfer.
#
# **Marking guide.**
#
# - 1: Explains why a lower threshold does not fix the problem.
# - 1: Explains why cash flow helps much more with the interactions than without them.
# - 1: Says how much better informal traders are served, with your own figures.
# - 1: Says who is worse off, and by how much, with your own figures.

# %% [markdown]
# ## 5. Seven questions before sign-off (20 minutes)
#
# *"What should we have asked the first time?"*
#
# 1. Will the model meet the same mix of people as the test set holds?
# 2. Which slices could it serve differently?
# 3. What does each error cost, and whom?
# 4. Is it calibrated in each slice?
# 5. How large is each slice, and how wide is its interval?
# 6. Is a gap a problem of data, which better features can mend, or a choice of policy, which
#    someone must own?
# 7. Will we monitor it by slice after launch?
#
# You have tools for most of these. The fifth needs one more. If 4 good payers of 4 are approved,
# every resample also gives 100%, so a bootstrap says "100% to 100%". The **Wilson interval** does
# better. With $p$ = successes / $n$, it is *centre* ± *margin*:
#
# $$\text{centre} = \frac{p + z^2/(2n)}{1 + z^2/n} \qquad
# \text{margin} = \frac{z\,\sqrt{p(1-p)/n + z^2/(4n^2)}}{1 + z^2/n}$$
#
# Here $z$ is the point of the normal curve that leaves half of 1 − `level` above it. For 95% that
# is `stats.norm.ppf(0.975)`, about 1.96.
#
# **Guess**, then work out **by hand** with $z = 2$: how low could the true rate be, given 4 of 4?
#
# <details><summary>Answer</summary>
#
# The centre is 1.5 / 2 = 0.75 and the margin is 0.5 / 2 = 0.25. So 50% to 100%.
#
# </details>
#
# ### Exercise: `wilson_interval`
#
# Return `(low, high)`. `n` is at least 1.
#
# - **Other levels.** `level` is a share, such as 0.8 or 0.99.
# - **All or none.** The same formula holds when `successes` is 0 or `n`.


# %% exercise="wilson_interval" points=5
def wilson_interval(successes, n, level=0.95):
    ### BEGIN SOLUTION
    p, z = successes / n, stats.norm.ppf(1 - (1 - level) / 2)
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * np.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return centre - margin, centre + margin
    ### END SOLUTION


# %% [markdown]
# Suppose that the test set had held fewer informal good payers. Could we have told that the new
# model approves at least 75% of them?

# %%
if tutor.ready("wilson_interval"):
    got_a_loan = test.query("segment == 'informal' and repaid == 1")["p_fixed"] >= 0.5
    evidence = {}
    for size in (5, 20, 100, len(got_a_loan)):
        hits = int(got_a_loan.head(size).sum())
        low, high = wilson_interval(hits, size)
        evidence[f"{hits} approved"] = {"n": size, "rate": hits / size, "low": low, "high": high}
    label, title = "Share of informal good payers approved", "How much does a small slice tell us?"
    evidence = pd.DataFrame(evidence).T
    show(evidence, plots.slices(evidence, "rate", label, title=title, floor=0.75))

# %% [markdown]
# **What do you conclude?** Answer questions 1, 5 and 6 for the context-aware model and the launch
# in the street markets, in a sentence or two each. Part 4's table has each segment's accuracy.

# %% [markdown] question="sign_off" points=3
# 1: No. Test is 15% informal and the markets are mostly informal, so expect an accuracy nearer the
# informal 76% than the overall 80%. 5: There are 1,094 informal good payers, and 84% are approved
# (81% to 86%), clearly above 75%. With 20 we could not have told. 6: Most of the gap was a problem
# of data, and cash flow mended it. Whether to close the remaining 7 points with a separate
# threshold is a choice of policy.
#
# **Marking guide.**
#
# - 1: Compares the mix of applicants in the test set and in the markets, and says what follows.
# - 1: Gives an interval for a segment, with its n.
# - 1: Says which part of the gap came from missing information, and which is a choice of policy.

# %% [markdown]
# ## 6. A gate that blocks (20 minutes)
#
# *"The model is retrained every month. Will you be here to look at the slices each time?"*
#
# No, so we write the sign-off as a test that stops a release. The lender agrees on these limits:
#
# | For | The limit |
# |---|---|
# | each segment | `n` at least 200 |
# | each segment | `auc` at least 0.70 |
# | each segment | `tpr_good_payers` at least 0.75 |
# | the segments together | the gap, highest `tpr_good_payers` minus lowest, at most 0.10 |
#
# **By hand.** On how many counts does this report fail?
#
# | | n | auc | tpr_good_payers |
# |---|---|---|---|
# | **formal** | 900 | 0.85 | 0.92 |
# | **informal** | 300 | NaN | 0.78 |
#
# <details><summary>Answer</summary>
#
# Two. The gap is 0.14, and nothing shows that the informal AUC is at least 0.70.
#
# </details>
#
# ### Exercise: `evaluation_gate`
#
# `report` is a table like the one from `slice_report`, with any number of segments. Return a list
# with one string for each limit that is broken, and an empty list if none is. The wording is yours,
# but a reason about a segment must name that segment. Put the word "gap" in the reason about the
# gap, and in no other.
#
# - **Not ALL.** The row `ALL`, wherever it stands, is not a segment and is not judged.
# - **Small slices.** A segment with too few applicants gets that one reason. Its `auc` and
#   `tpr_good_payers` are not judged, and whether it counts towards the gap is up to you.
# - **Undefined rates.** An `auc` or `tpr_good_payers` that is NaN breaks its limit. Whether a NaN
#   also breaks the limit on the gap is up to you.
# - **On the limit.** A value exactly on its limit passes, and one just past it does not.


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
# The library has the same gate. In a test suite it is one line, `assert audit.gate(...)`, and in a
# pipeline it is the command `labkit gate`.

# %%
audit.gate(test["repaid"], test["p_baseline"], test["segment"])

# %% [markdown]
# ## 7. What a gate cannot settle (15 minutes)
#
# *"Why allow a gap at all? Make it fair."*
#
# Here are three things that "fair" can mean.
#
# - **Calibration:** a probability means the same in each segment.
# - **Equal opportunity:** good payers are approved at the same rate in each.
# - **Demographic parity:** applicants are approved at the same rate in each.
#
# We can move all three by adding a bonus to each trader's probability. For calibration the chart
# compares only the means. Part 2 showed that equal means do not prove it, but unequal ones do rule
# it out.
#
# **Guess.** Is there a bonus at which all three hold?

# %%
formal, informal = (part for _, part in test.groupby("segment"))
print(f"Repaid: {formal['repaid'].mean():.0%} of formal, {informal['repaid'].mean():.0%} informal")


def three_measures(applicants, bonus):
    chance, repays = (applicants["p_fixed"] + bonus).clip(0, 1), applicants["repaid"] == 1
    return pd.Series(
        {
            "calibration: mean probability minus share repaid": chance.mean() - repays.mean(),
            "equal opportunity: good payers approved": (chance[repays] >= 0.5).mean(),
            "demographic parity: applicants approved": (chance >= 0.5).mean(),
        }
    )


bonuses = np.arange(0, 21) / 100
gaps = pd.DataFrame({b: three_measures(informal, b) - three_measures(formal, 0) for b in bonuses}).T
axes = "Bonus added to each trader's probability", "Informal minus formal"
show(plots.lines(gaps, *axes, "Can all three gaps be zero at once?", (0, "no gap"), percent=True))

# %% [markdown]
# Three more limits to keep in mind:
#
# - **Proxies.** `segment` is not an attribute that the law usually protects, but it can stand in
#   for one, as a postcode can. Slice by whatever changes how well people are measured. Whether a
#   model may *use* such a column is a question of law, and differs between countries.
# - **Domain knowledge.** No metric suggested cash flow. That took someone who knows how traders
#   live.
# - **This is a simulation.** We put the signal there, so the cure was sure to work. A real lender
#   also never learns whether the people it rejected would have repaid.
#
# **What do you conclude?** Which of the three would you hold this lender to, and what do you give
# up by choosing it?

# %% [markdown] question="which_fairness" points=3
# No bonus closes all three gaps, and the segments' different repayment rates, 70% and 61%, are why.
# Calibration holds with no bonus, while the other two need about 0.11 and
# 0.14. I would keep the probabilities calibrated, because prices are set from them, and cap the gap
# in good payers approved. That gives up parity: fewer traders than formal applicants get a loan.
# Someone accountable should make that choice, and write it down.
#
# **Marking guide.** Any choice earns the last point if the answer says what it gives up.
#
# - 1: Says, from the chart, whether the kinds of fairness can all hold at once.
# - 1: Names the difference between the two segments that causes this.
# - 1: Chooses one kind of fairness, and says what that choice gives up.

# %% [markdown]
# ## Before you hand in

# %%
tutor.progress()

# %% [markdown]
# Save the notebook, open a terminal (*File > New > Terminal*), and run
# `labkit check my-credit-lab.ipynb`.
#
# *The example follows David Taiwo Balogun, "The Case for Context-Aware Model Evaluation".*
