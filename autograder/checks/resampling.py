"""Mistakes that any bootstrap can make."""

from autograder.checks.spec import Mistake

EVERY_RESAMPLE = "Every resample"
_GENERATOR = "np.random.default_rng(seed)"

MISTAKES = [
    Mistake(
        "without replacement",
        {"replace=True": "replace=False"},
        "Drawing without replacement only shuffles the data, so the metric can never move.",
    ),
    Mistake(
        "reseeded inside the loop",
        {"rng.choice": f"{_GENERATOR}.choice"},
        "The generator starts again from the same seed for each resample. Seed it once, before "
        "the loop.",
    ),
    Mistake(
        "seed not used",
        {_GENERATOR: "np.random"},
        "Your draws do not come from `seed`. Make the generator from it, and draw from that.",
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
