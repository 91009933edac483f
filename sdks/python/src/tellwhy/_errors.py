"""What is raised when the server is asked and that fails."""


class ApiError(Exception):
    """The server refused, or with no `status`, could not be reached."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
