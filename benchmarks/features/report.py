"""The table, and the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tabulate import tabulate

from benchmarks.features.cases import Feature
from benchmarks.features.rig import Cost

MOST_RATIO = 1.5
MOST_GROWTH = 12.5  # for ten times the input, with room for noise
_MEMORY_NOISE_MB = 100
_WORST_SHOWN = 5


@dataclass(eq=False)
class Row:
    """One feature through one interface, at each size."""

    feature: Feature
    interface: str
    costs: list[Cost] = field(default_factory=list)
    floors: list[float] = field(default_factory=list)

    def record(self, size: int, cost: Cost, floor: float) -> None:
        """Keep the least of each, if this size has been timed before."""
        self.costs[size : size + 1] = [min([cost, *self.costs[size : size + 1]])]
        self.floors[size : size + 1] = [min([floor, *self.floors[size : size + 1]])]

    @property
    def ratio(self) -> float:
        return self.costs[-1].seconds / self.floors[-1]

    @property
    def growth(self) -> float | None:
        return self.costs[-1].seconds / self.costs[-2].seconds if len(self.costs) > 1 else None

    @property
    def faults(self) -> list[str]:
        faults = [f"costs {self.ratio:.2f}x its floor"] * (self.ratio > MOST_RATIO)
        if self.growth:
            faults += [f"takes {self.growth:.1f}x the time for 10x the input"] * (self.growth > MOST_GROWTH)
            small, usual, large = (cost.megabytes for cost in self.costs)
            if large - small > MOST_GROWTH * max(usual - small, 0) + _MEMORY_NOISE_MB:
                faults.append(f"takes {small:.0f}, {usual:.0f} and then {large:.0f} MB")
        return faults

    def cells(self) -> list[str]:
        times = [f"{_ms(cost.seconds)} / {_ms(floor)}" for cost, floor in zip(self.costs, self.floors, strict=True)]
        sign = "+" * self.interface.startswith("/")
        return [
            f"{self.feature.name}, {self.feature.sizes[-1]:,} {self.feature.unit}"
            if self.growth
            else self.feature.name,
            f"`{self.interface}`",
            *[*times, "", ""][:3],
            f"{self.ratio:.2f}",
            f"{self.growth:.1f}" if self.growth else "",
            f"{sign}{self.costs[-1].megabytes:,.0f}",
        ]


def markdown(rows: Sequence[Row]) -> str:
    cells = [row.cells() for row in rows]
    for row, above, line in zip(rows[1:], rows, cells[1:], strict=False):
        if row.feature is above.feature:
            line[0] = ""
    headers = ["Feature, large size", "Interface", "Small", "Usual", "Large", "Ratio", "Growth", "MB"]
    table = tabulate(cells, headers, "pipe", disable_numparse=True, colalign=["left"] * 2 + ["right"] * 6)
    worst = sorted(rows, key=lambda row: -row.ratio)[:_WORST_SHOWN]
    ratios = [f"- {row.feature.name}, `{row.interface}`: {row.ratio:.2f}" for row in worst]
    return "\n".join(
        ["Milliseconds of processor time, as Passeur / floor.", "", table, "", "The worst ratios:", "", *ratios]
    )


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:,.{int(seconds < 0.01)}f}"
