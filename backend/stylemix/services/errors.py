"""Why a request is turned down, when the fault is not in a file or a specification."""


class Refusal(Exception):
    """`status` is the HTTP status, and `code` is stable, for programs."""

    def __init__(self, status: int, code: str, message: str, *, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message
        self.retry_after = retry_after


def not_found(what: str) -> Refusal:
    return Refusal(404, "not_found", f"There is no such {what}. It may have been deleted.")


def forbidden(message: str) -> Refusal:
    return Refusal(403, "forbidden", message)
