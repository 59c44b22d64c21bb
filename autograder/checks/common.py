"""Rules and messages that several exercises share."""

from autograder.checks.spec import Edit, Mistake

ON_THRESHOLD, UNDEFINED, OTHER_COSTS = "On the threshold", "Undefined rates", "Other costs"
TIES, REPEATABLE, EMPTY_BINS, EDGES = "Ties", "Repeatable", "Empty bins", "Edges"
OTHER_LEVELS, ON_THE_LIMIT, MISSING = "Other levels", "On the limit", "Missing values"
EVERY_RESAMPLE = "Every resample"

STRICTLY_ABOVE = Mistake(
    "> for >=",
    {">= threshold": "> threshold"},
    "You get that result if a score must be above the threshold. A score that is equal to the "
    "threshold counts too.",
)
THRESHOLD_IGNORED = Mistake(
    "threshold fixed at 0.5",
    {">= threshold": ">= 0.5"},
    "That is the result at a threshold of 0.5. Use the threshold that you are given.",
)
WRONG_SIDE = Mistake(
    "low scores chosen",
    {">= threshold": "< threshold"},
    "You select the scores below the threshold. Select those at or above it.",
)

_GENERATOR = "np.random.default_rng(seed)"
BOOTSTRAP_MISTAKES = [
    Mistake(
        "without replacement",
        {"replace=True": "replace=False"},
        "Drawing without replacement only changes the order of the data, so the metric never "
        "changes. Draw with replacement.",
    ),
    Mistake(
        "reseeded inside the loop",
        {"rng.choice": f"{_GENERATOR}.choice"},
        "The random generator starts again from the same seed for each resample. Create it once, "
        "before the loop.",
    ),
    Mistake(
        "seed not used",
        {_GENERATOR: "np.random"},
        "Your draws do not depend on `seed`. Create the random generator from `seed`, and draw "
        "with that generator.",
    ),
    Mistake(
        "seed fixed",
        {_GENERATOR: "np.random.default_rng(42)"},
        "Your generator always starts from the same number. Use the `seed` that you are given.",
    ),
    Mistake(
        "wrong number of resamples",
        {"range(n_resamples)": "range(n_resamples - 1)"},
        "Draw exactly `n_resamples` resamples, and keep the result of each.",
    ),
]


def by_label(edit: Edit | str) -> Mistake:
    """With an argument's name, the edit reads that argument one label at a time."""
    loop = f"np.array([{edit}[i] for i in range(len({edit}))])"
    return Mistake(
        "rows picked by label",
        {f"np.asarray({edit})": loop} if isinstance(edit, str) else edit,
        "On a Series, square brackets and `.loc` select by the labels of the index, not by "
        "position. These labels are not 0, 1, 2, ... Convert the inputs to NumPy arrays first.",
    )


def changes_frame(edit: Edit) -> Mistake:
    return Mistake(
        "changes the caller's frame",
        edit,
        "When you add a column to `frame`, the table outside your function changes too. Keep the "
        "new values in a variable, or work on a copy.",
    )


def drops_rows(edit: Edit) -> Mistake:
    return Mistake(
        "rows with a gap dropped",
        edit,
        "You leave out an order that has a missing value (NaN) in another column. `dropna` looks "
        "at every column.",
    )


def zero_for_undefined(rate: str, lacking: str, edit: Edit) -> Mistake:
    return Mistake(
        f"0 for an undefined {rate}",
        edit,
        f"With {lacking}, {rate} is 0 / 0. That is undefined, so return NaN. A 0 would look "
        "like a failure of the model. scikit-learn gives 0 unless you set `zero_division`.",
    )


def count_for_share(column: str, edit: Edit) -> Mistake:
    return Mistake(
        "a count for a share",
        edit,
        f"Your `{column}` is a count. It should be a share of the rows, from 0 to 1.",
    )
