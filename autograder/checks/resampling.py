"""Mistakes that any bootstrap can make."""

from autograder.checks.spec import Mistake

EVERY_RESAMPLE = "Every resample"
_GENERATOR = "np.random.default_rng(seed)"

MISTAKES = [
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
