from collections.abc import Iterable


class Error(Exception):
    """Anything that bkg itself raises."""


class Mismatch(Error):
    """The samples or the second secret are wrong. It never says which."""


class Refused(Error):
    """The samples would give a weak or an unusable key. The message says what to do.

    If most samples agree, `odd` has the indices of those that do not.
    """

    def __init__(self, message: str, odd: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.odd: list[int] = list(odd)


class InputError(Error, ValueError):
    """A file, an array or an option cannot be used.

    Where the message names an option of the command, such as `--time-unit ms`, pass
    the keyword of that name: `time_unit="ms"`.
    """


class TemplateError(InputError):
    """A template or profile is damaged, of another kind, or from a later release."""
