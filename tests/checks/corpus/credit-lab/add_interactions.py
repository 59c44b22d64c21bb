import numpy as np
import pandas as pd


# %% right: copy and loop
def add_interactions(frame):
    out = frame.copy()
    out["inf"] = (out["segment"] == "informal").astype(int)
    for name in ["bureau_score", "income_stability", "cash_flow"]:
        out[name + "_x_inf"] = out[name] * out["inf"]
    return out


# %% right: assign and where
def add_interactions(frame):
    marker = np.where(frame["segment"] == "informal", 1.0, 0.0)
    extra = {
        f"{c}_x_inf": np.where(marker, frame[c], 0)
        for c in ["bureau_score", "income_stability", "cash_flow"]
    }
    return frame.assign(**extra, inf=marker)


# %% right: mul and concat
def add_interactions(frame):
    marker = frame["segment"].eq("informal").astype("int8").rename("inf")
    products = frame[["bureau_score", "income_stability", "cash_flow"]].mul(marker, axis=0)
    return pd.concat([frame, marker, products.add_suffix("_x_inf")], axis=1)


# %% right: row by row
def add_interactions(frame):
    rows = frame.to_dict("records")
    for row in rows:
        row["inf"] = int(row["segment"] == "informal")
        for c in ["bureau_score", "income_stability", "cash_flow"]:
            row[c + "_x_inf"] = row[c] * row["inf"]
    return pd.DataFrame(rows, index=frame.index)


# %% wrong: no copy
def add_interactions(frame):
    out = frame
    out["inf"] = (out["segment"] == "informal").astype(int)
    for name in ["bureau_score", "income_stability", "cash_flow"]:
        out[name + "_x_inf"] = out[name] * out["inf"]
    return out


# %% wrong: dummies
def add_interactions(frame):
    out = frame.copy()
    out["inf"] = pd.get_dummies(out["segment"])["informal"].astype(int)
    for name in ["bureau_score", "income_stability", "cash_flow"]:
        out[name + "_x_inf"] = out[name] * out["inf"]
    return out


# %% wrong: category codes
def add_interactions(frame):
    out = frame.copy()
    out["inf"] = out["segment"].astype("category").cat.codes.astype(int)
    for name in ["bureau_score", "income_stability", "cash_flow"]:
        out[name + "_x_inf"] = out[name] * out["inf"]
    return out


# %% wrong: marks the formal
def add_interactions(frame):
    out = frame.copy()
    out["inf"] = (out["segment"] == "formal").astype(int)
    for name in ["bureau_score", "income_stability", "cash_flow"]:
        out[name + "_x_inf"] = out[name] * out["inf"]
    return out


# %% wrong: a new Series with its own index
def add_interactions(frame):
    out = frame.copy()
    out["inf"] = pd.Series([s == "informal" for s in out["segment"]]).astype(int)
    for name in ["bureau_score", "income_stability", "cash_flow"]:
        out[name + "_x_inf"] = out[name] * out["inf"]
    return out


# %% wrong: everyone who is not formal
def add_interactions(frame):
    out = frame.copy()
    out["inf"] = (out["segment"] != "formal").astype(int)
    for name in ["bureau_score", "income_stability", "cash_flow"]:
        out[name + "_x_inf"] = out[name] * out["inf"]
    return out


# %% wrong: only the known columns are kept
def add_interactions(frame):
    out = frame[["segment", "bureau_score", "income_stability", "cash_flow", "repaid"]].copy()
    out["inf"] = (out["segment"] == "informal").astype(int)
    for name in ["bureau_score", "income_stability", "cash_flow"]:
        out[name + "_x_inf"] = out[name] * out["inf"]
    return out


# %% right: bool
def add_interactions(frame):
    o = frame.copy()
    o["inf"] = o.segment == "informal"
    for c in ["bureau_score", "income_stability", "cash_flow"]:
        o[c + "_x_inf"] = o[c] * o["inf"]
    return o
