"""The error that bad input causes."""


class Error(Exception):
    """A fault in the user's input. It prints as `FILE:LINE:COL: error: ...` when the place is known."""

    def __init__(self, message: str, place: str | None = None) -> None:
        super().__init__(message, place)
        self.message, self.place = message, place

    def __str__(self) -> str:
        return f"{self.place}: error: {self.message}" if self.place else f"error: {self.message}"


class Mismatch(Error):
    """Verification found inputs on which the output differs from the input."""
