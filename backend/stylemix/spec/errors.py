"""The one error that users can put right themselves."""


class InputError(Exception):
    """A file or specification that cannot be used. The message names the cause and the remedy.

    `code` is stable, for programs. `key` is the specification key to set, and `row` counts
    respondents from 1.
    """

    def __init__(
        self,
        message: str,
        code: str = "invalid_input",
        *,
        key: str | None = None,
        column: str | None = None,
        row: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.key = key
        self.column = column
        self.row = row
