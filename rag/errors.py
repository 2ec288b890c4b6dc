"""Every failure that a user can cause or cure. A message names the cause and the cure."""

from pydantic import ValidationError


class RagError(Exception):
    """Base of all our errors."""


class UsageError(RagError):
    """The request itself is wrong."""


class UnknownPaperError(RagError):
    pass


class SourceError(RagError):
    """A file, feed or record cannot be read."""


class StorageError(RagError):
    pass


class ModelError(RagError):
    pass


class ServerError(RagError):
    """A server that the user named does not answer, so there is no fallback."""


class BusyError(RagError):
    pass


class Cancelled(BaseException):
    """The caller has left. Like KeyboardInterrupt, it must pass through `except Exception`."""


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message


def explain(error: BaseException) -> str:
    if isinstance(error, RagError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
    return f"Unexpected {type(error).__name__}: {one_line(error)}. Run the command with --debug to see where."


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__
