"""The one error that commands report as a sentence."""


class InputError(ValueError):
    """Something the user can put right. The message names the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows. The lines of ours that raised it would only hide the message."""
        return [str(self)]
