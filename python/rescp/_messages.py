"""Errors and warnings that name options, which the command line spells as its flags."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple


class Option(NamedTuple):
    name: str


class Message(str):
    """Text joined from pieces. As a string it shows each `Option` as a Python keyword."""

    __slots__ = ("pieces",)
    pieces: tuple[str | Option, ...]

    def __new__(cls, *pieces: str | Option) -> Message:
        message = super().__new__(cls, _joined(pieces, "`{}`".format))
        message.pieces = pieces
        return message

    def spelled(self, spell: Callable[[str], str]) -> str:
        return _joined(self.pieces, spell)

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, self.pieces


def _joined(pieces: tuple[str | Option, ...], spell: Callable[[str], str]) -> str:
    return "".join(spell(piece.name) if isinstance(piece, Option) else piece for piece in pieces)
