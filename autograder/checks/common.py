"""Rules and messages that several exercises share."""

from autograder.checks.spec import Edit, Mistake

ON_THRESHOLD, UNDEFINED, OTHER_COSTS = "On the threshold", "Undefined rates", "Other costs"
TIES, REPEATABLE, EMPTY_BINS, EDGES = "Ties", "Repeatable", "Empty bins", "Edges"
OTHER_LEVELS, ON_THE_LIMIT, MISSING = "Other levels", "On the limit", "Missing values"

STRICTLY_ABOVE = Mistake(
    "> for >=",
    {">= threshold": "> threshold"},
    "That is what you get if a score must be strictly above the threshold. Equal counts too.",
)
THRESHOLD_IGNORED = Mistake(
    "threshold fixed at 0.5",
    {">= threshold": ">= 0.5"},
    "That is the result at a threshold of 0.5. Use the threshold that you are given.",
)
WRONG_SIDE = Mistake(
    "low scores chosen",
    {">= threshold": "< threshold"},
    "You pick the scores below the threshold. It is the high scores that should be picked.",
)


def by_label(edit: Edit) -> Mistake:
    return Mistake(
        "rows picked by label",
        edit,
        "On a Series, square brackets and `.loc` go by the labels of the index, and not by "
        "position. These labels are not 0, 1, 2, ... Turn the inputs into NumPy arrays first.",
    )


def changes_frame(edit: Edit) -> Mistake:
    return Mistake(
        "changes the caller's frame",
        edit,
        "Setting a column on `frame` sets it on the caller's own table. Keep the new values in a "
        "variable, or work on a copy.",
    )


def drops_rows(edit: Edit) -> Mistake:
    return Mistake(
        "rows with a gap dropped",
        edit,
        "An order with a gap in some other column is left out. `dropna` looks at every column.",
    )


def zero_for_undefined(rate: str, lacking: str, edit: Edit) -> Mistake:
    return Mistake(
        f"0 for an undefined {rate}",
        edit,
        f"With {lacking}, {rate} is 0 out of 0. That is undefined, and a 0 would read as a "
        "failure that never happened. scikit-learn gives 0 unless you set `zero_division`.",
    )


def count_for_share(column: str, edit: Edit) -> Mistake:
    return Mistake(
        "a count for a share",
        edit,
        f"Your `{column}` is a count. It should be a share of the rows, from 0 to 1.",
    )
