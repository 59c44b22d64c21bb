"""The one error that commands report as a sentence."""


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the remedy."""
