"""What a student is shown of an ordinary assignment whose cells hide tests.

A process that has run a hidden test can quote it in all that it says afterwards. So that run gives
only the scores, and any words come from a second process, which runs the released cells.
"""

from psetkit.judge.examine import Examination
from psetkit.model.notebook import Cell, is_code, notes, released_source


def cells_to_show(cells: list[Cell], scored: Examination, tainted_from: int) -> list[Cell]:
    """The released form of the cells, as far as the last whose words need a second run."""
    wordy = [
        position
        for position, cell in enumerate(cells)
        if position >= tainted_from and cell.get("outputs") and "released" not in notes(cell)
    ]
    for position, verdict in scored.verdicts().items():
        if scored.file_repairs() or any(outcome.withheld for outcome in verdict.outcomes):
            wordy.append(position)
    return [_as_released(cell) for cell in cells[: max(wordy, default=-1) + 1]]


def replace_words(
    cells: list[Cell], scored: Examination, shown_cells: list[Cell], shown: Examination
) -> None:
    """Give the scored cells the outputs and the messages of the run without hidden tests."""
    for cell, twin in zip(cells, shown_cells, strict=False):
        # The page drops the outputs of a cell with hidden tests, and a TA needs them.
        if is_code(cell) and "released" not in notes(cell):
            cell["outputs"] = twin["outputs"]
    verdicts = scored.verdicts()
    for position, verdict in shown.verdicts().items():
        for ours, theirs in zip(verdicts[position].outcomes, verdict.outcomes, strict=True):
            if ours.withheld and theirs.lost_points:
                ours.finding.message = theirs.finding.message


def _as_released(cell: Cell) -> Cell:
    kept = {key: value for key, value in notes(cell).items() if key != "released"}
    return cell | {
        "source": released_source(cell),
        "metadata": cell["metadata"] | {"psetkit": kept},
    }
