"""Who stands at a console, and how much each may have of the computer."""

from enum import IntEnum
from typing import NamedTuple

from marki import limits


class Role(IntEnum):
    """Each may work all the controls of those before it."""

    VISITOR = 0  # at a kiosk, which keeps no record and has no way to files
    STUDENT = 1  # in a class, with files of their own but none of the server's
    OWNER = 2  # whoever started the console
    TEACHER = 3  # the owner of a class

    @property
    def caps(self) -> "Caps":
        if self is Role.VISITOR:
            return Caps(slides=limits.KIOSK_SLIDES)
        if self is Role.STUDENT:
            return Caps(
                knobs=limits.STUDENT_KNOBS,
                slides=limits.STUDENT_SLIDES,
                presentations=limits.STUDENT_PRESENTATIONS,
                upload_bytes=limits.STUDENT_UPLOAD_BYTES,
                upload_files=limits.STUDENT_UPLOAD_FILES,
                picture_pixels=limits.STUDENT_PICTURE_PIXELS,
                undo_bytes=6_000_000,
                time_share=limits.STUDENT_TIME_PERCENT / 100,
                frame_s=0.12,
            )
        return Caps()


class Caps(NamedTuple):
    knobs: int = limits.CONSOLE_KNOBS
    slides: int = limits.SLIDES
    presentations: int = 2**62
    upload_bytes: int = limits.UPLOAD_BYTES
    upload_files: int = limits.UPLOAD_FILES
    picture_pixels: int = limits.PICTURE_PIXELS
    undo_bytes: int = 300_000_000
    time_share: float | None = None  # of one core, for the machine, and as much for its page
    frame_s: float = 0.012  # the shortest time from one frame to the next
