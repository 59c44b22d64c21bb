import numpy as np
import pandas as pd


# %% right: a loop over rows
def evaluation_gate(report):
    reasons = []
    segments = report.drop(index="ALL")
    for name, row in segments.iterrows():
        if row["n"] < 200:
            reasons.append(f"{name}: too few applicants")
            continue
        if not row["auc"] >= 0.70:
            reasons.append(f"{name}: AUC is {row['auc']:.2f}")
        if not row["tpr_good_payers"] >= 0.75:
            reasons.append(f"{name}: TPR is {row['tpr_good_payers']:.2f}")
    gap = segments["tpr_good_payers"].max() - segments["tpr_good_payers"].min()
    if gap > 0.10:
        reasons.append(f"the gap is {gap:.2f}")
    return reasons


# %% right: masks, small slices left out of the gap
def evaluation_gate(report):
    rows = report[report.index != "ALL"]
    big = rows[rows["n"] >= 200]
    reasons = [f"Only a few people in {name}." for name in rows.index[rows["n"] < 200]]
    for column, limit in {"auc": 0.7, "tpr_good_payers": 0.75}.items():
        reasons += [
            f"{column} too low ({name})" for name in big.index[big[column].fillna(0) < limit]
        ]
    tpr = big["tpr_good_payers"].dropna()
    if len(tpr) > 1 and np.ptp(tpr.to_numpy()) > 0.1 + 1e-9:
        reasons.append(f"Gap between {tpr.idxmax()} and {tpr.idxmin()} is too wide")
    return reasons


# %% right: dicts, the gap first, and prints
def evaluation_gate(report):
    rows = {k: v for k, v in report.to_dict("index").items() if k != "ALL"}
    rates = [v["tpr_good_payers"] for v in rows.values() if pd.notna(v["tpr_good_payers"])]
    reasons = ["TPR GAP"] if rates and round(max(rates) - min(rates), 9) > 0.1 else []
    for name, row in rows.items():
        limits = {"n": 200} if row["n"] < 200 else {"auc": 0.7, "tpr_good_payers": 0.75}
        for column, limit in limits.items():
            if pd.isna(row[column]) or row[column] < limit:
                reasons.append(f"segment={name!r} fails {column}>={limit}")
    print(reasons)
    return reasons


# %% right: a generator of reasons, and every pair for the gap
def objections_to(rows):
    for row in rows.itertuples():
        if row.n < 200:
            yield f"{row.Index} is too small, so its auc and tpr are not judged"
        else:
            if np.isnan(row.auc) or row.auc < 0.7:
                yield f"{row.Index}'s ranking is not shown to be good"
            if np.isnan(row.tpr_good_payers) or row.tpr_good_payers < 0.75:
                yield f"too few {row.Index} good payers get a loan"
    rates = rows["tpr_good_payers"]
    if any(a - b > 0.1 and not np.isclose(a - b, 0.1) for a in rates for b in rates):
        yield f"tpr_gap too wide: {rates.to_dict()}"


def evaluation_gate(report):
    return sorted(objections_to(report.drop("ALL", errors="ignore")))


# %% wrong: NaN passes
def evaluation_gate(report):
    reasons = []
    segments = report.drop(index="ALL")
    for name, row in segments.iterrows():
        if row["n"] < 200:
            reasons.append(f"{name}: too few applicants")
            continue
        if row["auc"] < 0.70:
            reasons.append(f"{name}: AUC is {row['auc']:.2f}")
        if row["tpr_good_payers"] < 0.75:
            reasons.append(f"{name}: TPR is {row['tpr_good_payers']:.2f}")
    gap = segments["tpr_good_payers"].max() - segments["tpr_good_payers"].min()
    if gap > 0.10:
        reasons.append(f"the gap is {gap:.2f}")
    return reasons


# %% wrong: ALL is taken to be first
def evaluation_gate(report):
    reasons = []
    segments = report.iloc[1:]
    for name, row in segments.iterrows():
        if row["n"] < 200:
            reasons.append(f"{name}: too few applicants")
            continue
        if not row["auc"] >= 0.70:
            reasons.append(f"{name}: AUC is {row['auc']:.2f}")
        if not row["tpr_good_payers"] >= 0.75:
            reasons.append(f"{name}: TPR is {row['tpr_good_payers']:.2f}")
    gap = segments["tpr_good_payers"].max() - segments["tpr_good_payers"].min()
    if gap > 0.10:
        reasons.append(f"the gap is {gap:.2f}")
    return reasons


# %% wrong: small slices are judged too
def evaluation_gate(report):
    reasons = []
    segments = report.drop(index="ALL")
    for name, row in segments.iterrows():
        if row["n"] < 200:
            reasons.append(f"{name}: too few applicants")
        if not row["auc"] >= 0.70:
            reasons.append(f"{name}: AUC is {row['auc']:.2f}")
        if not row["tpr_good_payers"] >= 0.75:
            reasons.append(f"{name}: TPR is {row['tpr_good_payers']:.2f}")
    gap = segments["tpr_good_payers"].max() - segments["tpr_good_payers"].min()
    if gap > 0.10:
        reasons.append(f"the gap is {gap:.2f}")
    return reasons


# %% wrong: one reason for each segment at most
def evaluation_gate(report):
    reasons = []
    segments = report.drop(index="ALL")
    for name, row in segments.iterrows():
        if row["n"] < 200:
            reasons.append(f"{name}: too few applicants")
            continue
        if not row["auc"] >= 0.70:
            reasons.append(f"{name}: AUC is {row['auc']:.2f}")
        elif not row["tpr_good_payers"] >= 0.75:
            reasons.append(f"{name}: TPR is {row['tpr_good_payers']:.2f}")
    gap = segments["tpr_good_payers"].max() - segments["tpr_good_payers"].min()
    if gap > 0.10:
        reasons.append(f"the gap is {gap:.2f}")
    return reasons


# %% wrong: exactly 200 is too few
def evaluation_gate(report):
    reasons = []
    segments = report.drop(index="ALL")
    for name, row in segments.iterrows():
        if row["n"] <= 200:
            reasons.append(f"{name}: too few applicants")
            continue
        if not row["auc"] >= 0.70:
            reasons.append(f"{name}: AUC is {row['auc']:.2f}")
        if not row["tpr_good_payers"] >= 0.75:
            reasons.append(f"{name}: TPR is {row['tpr_good_payers']:.2f}")
    gap = segments["tpr_good_payers"].max() - segments["tpr_good_payers"].min()
    if gap > 0.10:
        reasons.append(f"the gap is {gap:.2f}")
    return reasons


# %% wrong: a gap on the limit fails
def evaluation_gate(report):
    reasons = []
    segments = report.drop(index="ALL")
    for name, row in segments.iterrows():
        if row["n"] < 200:
            reasons.append(f"{name}: too few applicants")
            continue
        if not row["auc"] >= 0.70:
            reasons.append(f"{name}: AUC is {row['auc']:.2f}")
        if not row["tpr_good_payers"] >= 0.75:
            reasons.append(f"{name}: TPR is {row['tpr_good_payers']:.2f}")
    gap = segments["tpr_good_payers"].max() - segments["tpr_good_payers"].min()
    if gap >= 0.10:
        reasons.append(f"the gap is {gap:.2f}")
    return reasons


# %% right: mention ALL/other
def evaluation_gate(report):
    s = report.drop("ALL", errors="ignore")
    o = []
    for k, r in s.iterrows():
        if r.n < 200:
            o.append(f"{k}: too few")
            continue
        if not r.auc >= 0.7:
            o.append(f"{k}: auc below the limit that ALL segments must meet")
        if not r.tpr_good_payers >= 0.75:
            o.append(f"{k}: tpr low")
    t = s.tpr_good_payers
    g = t.max() - t.min()
    if g > 0.1 + 1e-9:
        o.append("gap too wide")
    return o


# %% wrong: gap only passing
def evaluation_gate(report):
    s = report.drop("ALL", errors="ignore")
    o = []
    for k, r in s.iterrows():
        if r.n < 200:
            o.append(f"{k}: too few")
            continue
        if not r.auc >= 0.7:
            o.append(f"{k}: auc low")
        if not r.tpr_good_payers >= 0.75:
            o.append(f"{k}: tpr low")
    t = s.tpr_good_payers[s.tpr_good_payers >= 0.75]
    g = t.max() - t.min()
    if g > 0.1 + 1e-9:
        o.append("gap too wide")
    return o


# %% wrong: contains ALL
def evaluation_gate(report):
    s = report[~report.index.str.upper().str.contains("ALL")]
    o = []
    for k, r in s.iterrows():
        if r.n < 200:
            o.append(f"{k}: too few")
            continue
        if not r.auc >= 0.7:
            o.append(f"{k}: auc low")
        if not r.tpr_good_payers >= 0.75:
            o.append(f"{k}: tpr low")
    t = s.tpr_good_payers
    g = t.max() - t.min()
    if g > 0.1 + 1e-9:
        o.append("gap too wide")
    return o


# %% right: quotes ALL figure
def evaluation_gate(report):
    s = report.drop("ALL", errors="ignore")
    o = []
    for k, r in s.iterrows():
        if r.n < 200:
            o.append(f"{k}: too few")
            continue
        if not r.auc >= 0.7:
            o.append(
                f"{k}: auc {r.auc:.2f} is below 0.70"
                + (f" (ALL: {report.auc['ALL']:.2f})" if "ALL" in report.index else "")
            )
        if not r.tpr_good_payers >= 0.75:
            o.append(f"{k}: tpr low")
    t = s.tpr_good_payers
    g = t.max() - t.min()
    if g > 0.1 + 1e-9:
        o.append("gap too wide")
    return o


# %% right: names best segment too
def evaluation_gate(report):
    s = report.drop("ALL", errors="ignore")
    o = []
    for k, r in s.iterrows():
        if r.n < 200:
            o.append(f"{k}: too few")
            continue
        if not r.auc >= 0.7:
            o.append(f"{k}: auc low")
        if not r.tpr_good_payers >= 0.75:
            o.append(
                f"{k}: tpr below 0.75 (best is {s.tpr_good_payers.idxmax() if s.tpr_good_payers.notna().any() else None})"
            )
    t = s.tpr_good_payers
    g = t.max() - t.min()
    if g > 0.1 + 1e-9:
        o.append("gap too wide")
    return o


# %% right: formal wording
def evaluation_gate(report):
    s = report.drop("ALL", errors="ignore")
    o = []
    for k, r in s.iterrows():
        if r.n < 200:
            o.append(f"{k}: too few")
            continue
        if not r.auc >= 0.7:
            o.append(f"{k}: auc fails the formal limit")
        if not r.tpr_good_payers >= 0.75:
            o.append(f"{k}: tpr low")
    t = s.tpr_good_payers
    g = t.max() - t.min()
    if g > 0.1 + 1e-9:
        o.append("gap too wide")
    return o


# %% wrong: ALL in the gap
def evaluation_gate(report):
    segments = report.drop(index="ALL")
    reasons = []
    for name, row in segments.iterrows():
        if row["n"] < 200:
            reasons.append(f"{name}: too small, with {row['n']:.0f} applicants")
            continue
        for metric, floor in {"auc": 0.70, "tpr_good_payers": 0.75}.items():
            if not row[metric] >= floor:  # unlike `<`, this also catches NaN
                reasons.append(f"{name}: {metric} is {row[metric]:.2f}, and must reach {floor}")
    gap = np.ptp(report["tpr_good_payers"].dropna())
    if round(gap, 9) > 0.10:  # in binary, 0.8 - 0.7 is a hair over 0.1
        reasons.append(f"the gap in good payers approved is {gap:.2f}")
    return reasons


# %% wrong: the first ten reasons
def evaluation_gate(report):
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
    return reasons[:10]
