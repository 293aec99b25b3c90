"""What can go wrong in serving, beyond `models.errors`."""

from models.errors import PasseurError


class MissingKey(PasseurError):
    """The server has API keys, and the request carries none."""


class WrongKey(PasseurError):
    """The request's key is not one of the server's."""


class CrossOrigin(PasseurError):
    """A web page of another origin asks a server without keys for work."""


class UnknownHost(PasseurError):
    """A request calls a server without keys by a name that may be another site's."""


class NotFound(PasseurError):
    """Nothing is stored under this name, or it has expired."""


class TryLater(PasseurError):
    """The same request may be accepted after `seconds`."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class RateLimited(TryLater):
    """The caller has used up this minute's requests."""


class Overloaded(TryLater):
    """The queue is full."""


class WorkerLost(PasseurError):
    """An input killed or hung every worker that tried it, or workers cannot start."""


class InternalError(PasseurError):
    """A bug of ours. The log has its stack."""
