"""What can go wrong that is not our own bug. Each message names the cause, and the limit or the choices."""


class PasseurError(Exception):
    """An error to show to the user as it is."""


class InvalidInput(PasseurError):
    """A request, an option or a file is malformed or ambiguous."""


class LimitExceeded(PasseurError):
    """An input is past a stated limit."""


class UnknownModel(PasseurError):
    """No model has this name."""


class UnsupportedLanguagePair(PasseurError):
    """No model, or not the chosen one, translates this pair."""


class Unsupported(PasseurError):
    """This model, or this installation, cannot do what was asked."""


class BadArtifact(PasseurError):
    """An artifact is damaged, incomplete or of a newer format."""
