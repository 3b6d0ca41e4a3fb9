from collections.abc import Iterable


class Error(Exception):
    """Anything that bkg itself raises."""


class Mismatch(Error):
    """The samples or the second secret are wrong. It never says which."""


class Refused(Error):
    """The samples would give a weak or an unusable key. The message says what to do.

    `reason` is "too-few-samples", "simple-figure", "unusual", "typical",
    "inconsistent", "one-place", "scale", "blank", "masked", "patterned",
    "weak-profile" or "other". If
    most samples agree, `odd` has the indices of those that do not.
    """

    def __init__(
        self, message: str, odd: Iterable[int] = (), reason: str = "other"
    ) -> None:
        super().__init__(message)
        self.odd: list[int] = list(odd)
        self.reason: str = reason


class InputError(Error, ValueError):
    """A file, an array or an option cannot be used."""


class TemplateError(InputError):
    """A template or profile is damaged, of another kind, or from a later release."""
