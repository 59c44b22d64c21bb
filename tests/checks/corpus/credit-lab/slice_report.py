import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.metrics import roc_auc_score


# %% right: a helper and a transposed dict
def slice_report(frame, prob_col, threshold=0.5):
    def summary(part):
        approved = part[prob_col] >= threshold
        good = part["repaid"] == 1
        both = part["repaid"].nunique() == 2
        return {
            "n": len(part),
            "accuracy": (approved == good).mean(),
            "auc": roc_auc_score(part["repaid"], part[prob_col]) if both else np.nan,
            "approval_rate": approved.mean(),
            "tpr_good_payers": approved[good].mean(),
            "wrongly_rejected": (good & ~approved).sum(),
            "mean_pred": part[prob_col].mean(),
            "actual_repay": good.mean(),
        }

    rows = {"ALL": summary(frame)}
    for name, part in frame.groupby("segment"):
        rows[name] = summary(part)
    return pd.DataFrame(rows).T


# %% right: plain loops, AUC by counting pairs
def slice_report(frame, prob_col, threshold=0.5):
    groups = {"ALL": []}
    for name, y, p in zip(frame["segment"], frame["repaid"], frame[prob_col], strict=True):
        groups["ALL"].append((y, p))
        groups.setdefault(name, []).append((y, p))
    rows = []
    for people in groups.values():
        n = len(people)
        good = [p for y, p in people if y == 1]
        bad = np.array([p for y, p in people if y == 0])
        hits = sum(p >= threshold for p in good)
        wins = sum((bad < p).sum() + (bad == p).sum() / 2 for p in good)
        rows.append(
            {
                "n": n,
                "accuracy": (hits + (bad < threshold).sum()) / n,
                "auc": wins / len(good) / len(bad) if good and len(bad) else float("nan"),
                "approval_rate": sum(p >= threshold for _, p in people) / n,
                "tpr_good_payers": hits / len(good) if good else float("nan"),
                "wrongly_rejected": len(good) - hits,
                "mean_pred": sum(p for _, p in people) / n,
                "actual_repay": len(good) / n,
            }
        )
    return pd.DataFrame(rows, index=list(groups))


# %% right: groupby apply with scikit-learn, which warns, and ALL last
def slice_report(frame, prob_col, threshold=0.5):
    def one(part):
        y, decided = part["repaid"], (part[prob_col] >= threshold).astype(int)
        return pd.Series(
            {
                "n": len(part),
                "accuracy": metrics.accuracy_score(y, decided),
                "auc": metrics.roc_auc_score(y, part[prob_col]),
                "approval_rate": decided.mean(),
                "tpr_good_payers": metrics.recall_score(y, decided, zero_division=np.nan),
                "wrongly_rejected": metrics.confusion_matrix(y, decided, labels=[0, 1])[1, 0],
                "mean_pred": part[prob_col].mean(),
                "actual_repay": y.mean(),
            }
        )

    table = frame.groupby("segment").apply(one)
    table.loc["ALL"] = one(frame)
    return table


# %% right: a doubled frame, named aggregation, ranks and extra columns
def slice_report(frame, prob_col, threshold=0.5):
    rows = pd.concat([frame, frame.assign(segment="ALL")], ignore_index=True)
    rows["yes"] = rows[prob_col] >= threshold
    rows["correct"] = rows["yes"] == rows["repaid"]
    rows["missed"] = ~rows["yes"] & (rows["repaid"] == 1)
    rows["good_rank"] = rows.groupby("segment")[prob_col].rank() * rows["repaid"]
    out = rows.groupby("segment").agg(
        n=("yes", "size"),
        accuracy=("correct", "mean"),
        approval_rate=("yes", "mean"),
        wrongly_rejected=("missed", "sum"),
        mean_pred=(prob_col, "mean"),
        actual_repay=("repaid", "mean"),
        good=("repaid", "sum"),
        ranks=("good_rank", "sum"),
    )
    good = out["good"]
    out["auc"] = (out["ranks"] - good * (good + 1) / 2) / (good * (out["n"] - good))
    out["tpr_good_payers"] = 1 - out["wrongly_rejected"] / good
    print(out)
    return out


# %% wrong: strictly above the threshold
def slice_report(frame, prob_col, threshold=0.5):
    def summary(part):
        approved = part[prob_col] > threshold
        good = part["repaid"] == 1
        both = part["repaid"].nunique() == 2
        return {
            "n": len(part),
            "accuracy": (approved == good).mean(),
            "auc": roc_auc_score(part["repaid"], part[prob_col]) if both else np.nan,
            "approval_rate": approved.mean(),
            "tpr_good_payers": approved[good].mean(),
            "wrongly_rejected": (good & ~approved).sum(),
            "mean_pred": part[prob_col].mean(),
            "actual_repay": good.mean(),
        }

    rows = {"ALL": summary(frame)}
    for name, part in frame.groupby("segment"):
        rows[name] = summary(part)
    return pd.DataFrame(rows).T


# %% wrong: AUC of the decisions
def slice_report(frame, prob_col, threshold=0.5):
    def summary(part):
        approved = part[prob_col] >= threshold
        good = part["repaid"] == 1
        both = part["repaid"].nunique() == 2
        return {
            "n": len(part),
            "accuracy": (approved == good).mean(),
            "auc": roc_auc_score(part["repaid"], approved) if both else np.nan,
            "approval_rate": approved.mean(),
            "tpr_good_payers": approved[good].mean(),
            "wrongly_rejected": (good & ~approved).sum(),
            "mean_pred": part[prob_col].mean(),
            "actual_repay": good.mean(),
        }

    rows = {"ALL": summary(frame)}
    for name, part in frame.groupby("segment"):
        rows[name] = summary(part)
    return pd.DataFrame(rows).T


# %% wrong: precision in place of recall
def slice_report(frame, prob_col, threshold=0.5):
    def summary(part):
        approved = part[prob_col] >= threshold
        good = part["repaid"] == 1
        both = part["repaid"].nunique() == 2
        return {
            "n": len(part),
            "accuracy": (approved == good).mean(),
            "auc": roc_auc_score(part["repaid"], part[prob_col]) if both else np.nan,
            "approval_rate": approved.mean(),
            "tpr_good_payers": good[approved].mean(),
            "wrongly_rejected": (good & ~approved).sum(),
            "mean_pred": part[prob_col].mean(),
            "actual_repay": good.mean(),
        }

    rows = {"ALL": summary(frame)}
    for name, part in frame.groupby("segment"):
        rows[name] = summary(part)
    return pd.DataFrame(rows).T


# %% wrong: TPR is NaN whenever the AUC is
def slice_report(frame, prob_col, threshold=0.5):
    def summary(part):
        approved = part[prob_col] >= threshold
        good = part["repaid"] == 1
        both = part["repaid"].nunique() == 2
        return {
            "n": len(part),
            "accuracy": (approved == good).mean(),
            "auc": roc_auc_score(part["repaid"], part[prob_col]) if both else np.nan,
            "approval_rate": approved.mean(),
            "tpr_good_payers": approved[good].mean() if both else np.nan,
            "wrongly_rejected": (good & ~approved).sum(),
            "mean_pred": part[prob_col].mean(),
            "actual_repay": good.mean(),
        }

    rows = {"ALL": summary(frame)}
    for name, part in frame.groupby("segment"):
        rows[name] = summary(part)
    return pd.DataFrame(rows).T


# %% wrong: the threshold is fixed at 0.5
def slice_report(frame, prob_col, threshold=0.5):
    def summary(part):
        approved = part[prob_col] >= 0.5
        good = part["repaid"] == 1
        both = part["repaid"].nunique() == 2
        return {
            "n": len(part),
            "accuracy": (approved == good).mean(),
            "auc": roc_auc_score(part["repaid"], part[prob_col]) if both else np.nan,
            "approval_rate": approved.mean(),
            "tpr_good_payers": approved[good].mean(),
            "wrongly_rejected": (good & ~approved).sum(),
            "mean_pred": part[prob_col].mean(),
            "actual_repay": good.mean(),
        }

    rows = {"ALL": summary(frame)}
    for name, part in frame.groupby("segment"):
        rows[name] = summary(part)
    return pd.DataFrame(rows).T


# %% wrong: wrongly rejected rebuilt from the rate and cut down
def slice_report(frame, prob_col, threshold=0.5):
    def summary(part):
        approved = part[prob_col] >= threshold
        good = part["repaid"] == 1
        both = part["repaid"].nunique() == 2
        return {
            "n": len(part),
            "accuracy": (approved == good).mean(),
            "auc": roc_auc_score(part["repaid"], part[prob_col]) if both else np.nan,
            "approval_rate": approved.mean(),
            "tpr_good_payers": approved[good].mean(),
            "wrongly_rejected": int(good.sum() * (1 - approved[good].mean())) if good.any() else 0,
            "mean_pred": part[prob_col].mean(),
            "actual_repay": good.mean(),
        }

    rows = {"ALL": summary(frame)}
    for name, part in frame.groupby("segment"):
        rows[name] = summary(part)
    return pd.DataFrame(rows).T


# %% right: names in a column called slice
def slice_report(frame, prob_col, threshold=0.5):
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
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("slice").reset_index()


# %% wrong: the first ten rows
def slice_report(frame, prob_col, threshold=0.5):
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
    return pd.DataFrame.from_dict(rows, orient="index").head(10)
