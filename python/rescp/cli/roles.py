"""Which column is which, by the options or by default."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

from rescp.cli import layout

_ANSWERS = {"yes": True, "true": True, "no": False, "false": False}


def share_of(args: Namespace) -> bool | str | None:
    share = getattr(args, "share", None)
    return None if share is None else _ANSWERS.get(share.casefold(), share)


@dataclass(frozen=True)
class Roles:
    series: list[str]
    time_parts: list[str]
    target: str
    cutoff: str
    forecasts: list[str]
    features: list[str]
    band: list[str]
    groups: list[str]

    @classmethod
    def named_in(cls, args: Namespace) -> Roles:
        return cls(
            args.id_col or ["unique_id"],
            [name or layout.INDEX for name in args.time_col or ["ds"]],
            args.target_col or "y",
            args.cutoff_col or "cutoff",
            args.forecast_col or [],
            getattr(args, "feature", None) or [],
            getattr(args, "band_cols", None) or [],
            [share] if isinstance(share := share_of(args), str) else [],
        )

    @property
    def time(self) -> str:
        """Times that come in several columns get a new one."""
        return self.time_parts[0] if len(self.time_parts) == 1 else "ds"

    @property
    def keys(self) -> list[str]:
        return [*self.series, *self.time_parts, self.time, self.cutoff]


def keywords(args: Namespace) -> dict[str, Any]:
    """The library's keywords for those key columns that the user has named."""
    roles = Roles.named_in(args)
    names = {
        "id_col": roles.series if len(roles.series) > 1 else roles.series[0],
        "time_col": roles.time,
        "target_col": roles.target,
        "cutoff_col": roles.cutoff,
    }
    return {option: name for option, name in names.items() if getattr(args, option)}
