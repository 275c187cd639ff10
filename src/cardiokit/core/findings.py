"""Things about the data or a result that its reader should know."""

from dataclasses import dataclass

NOT_A_DEVICE = "cardiokit is a research tool, not a medical device. Do not use it for diagnosis."


@dataclass(frozen=True)
class Finding:
    """`kind` is a stable snake_case tag for scripts; `message` is for people."""

    kind: str
    message: str


@dataclass(frozen=True)
class GradedFinding(Finding):
    """`level` is "alert" for what is urgent, "finding" for the heart, or else "note"."""

    level: str
