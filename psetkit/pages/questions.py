"""The assignment's questions, as the class's results name them."""

from dataclasses import dataclass

from psetkit.gradebook.standing import Question, Standing
from psetkit.model.result import CellResult


@dataclass(frozen=True)
class Asked:
    """`name` is the cell's id, with its notebook's name first where two notebooks share the id."""

    key: Question
    name: str
    label: str
    max_score: float
    manual: bool


def judged_cells(standing: Standing) -> dict[Question, CellResult]:
    notebooks = standing.result.notebooks if standing.result else []
    return {(notebook.name, cell.id): cell for notebook in notebooks for cell in notebook.cells}


def asked_questions(standings: list[Standing]) -> list[Asked]:
    """In the notebooks' order. An empty class has none."""
    marks = standings[0].marks if standings else {}
    labels = {key: cell.label for s in standings for key, cell in judged_cells(s).items()}
    ids, several = [cell for _, cell in marks], len({notebook for notebook, _ in marks}) > 1
    return [
        Asked(
            key,
            f"{mark.notebook}.{mark.cell}" if ids.count(mark.cell) > 1 else mark.cell,
            (f"{mark.notebook}: " if several else "") + labels.get(key, mark.cell),
            mark.max_score,
            mark.manual,
        )
        for key, mark in marks.items()
    ]
