"""An answer's mark and comment, worked out from the log."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from psetkit.base.text import count, points
from psetkit.gradebook.decisions import (
    Decision,
    GiveFullMarks,
    Refer,
    SetBonus,
    SetComment,
    SetMark,
    latest,
)
from psetkit.model.rubric import Item, score_of

BLANK = "No response."
CHANGED = "This answer changed after it was marked."


@dataclass(slots=True)
class Mark:
    """One question's score and comment. `manual` says that a TA marks it."""

    notebook: str
    cell: str
    max_score: float
    manual: bool
    digest: str = ""  # of the answer as it was last graded
    auto_score: float | None = None
    manual_score: float | None = None
    items: tuple[str, ...] | None = None  # the rubric items that apply, if it was marked by rubric
    rubric: Sequence[Item] = ()
    extra_credit: float = 0.0
    needs_mark: bool = False
    manual_comment: str = ""
    auto_comment: str = ""  # for staff: that it is blank, or what it had before it changed
    lapsed_score: float | None = None  # the mark of the answer that this one replaced
    marked_by: Decision | None = None
    bonus_by: Decision | None = None
    referred_by: Decision | None = None
    rival: Decision | None = None  # another marker's different mark, which does not stand

    @property
    def score(self) -> float | None:
        """The points earned, or None while there is neither a manual nor an automatic score."""
        score = self.auto_score if self.manual_score is None else self.manual_score
        return None if score is None else round(score + self.extra_credit, 6)

    def score_given(self, decision: Decision, rubric: Sequence[Item]) -> float | None:
        """The score that a decision gives this question, under the rubric as it now is."""
        match decision.action:
            case SetMark(None, tuple(items)):
                return score_of(rubric, items, self.max_score)
            case SetMark(score):
                return score
        return self.max_score

    def apply(
        self, decisions: Sequence[Decision], digests: Collection[str], rubric: Sequence[Item]
    ) -> None:
        """Take in the question's decisions. Those on another answer than `digests` have lapsed."""
        current = [
            d for d in decisions if d.digest in digests or isinstance(d.action, GiveFullMarks)
        ]
        if (comment := latest(current, SetComment)) and isinstance(comment.action, SetComment):
            self.manual_comment = comment.action.text
        if (bonus := latest(current, SetBonus)) and isinstance(bonus.action, SetBonus):
            self.extra_credit, self.bonus_by = bonus.action.points, bonus
        if marking := latest(current, SetMark, GiveFullMarks):
            self._take_mark(marking, rubric)
            self.rival = self._rival(current, marking, rubric)
        else:
            self._recall([d for d in decisions if d.digest not in digests], rubric)
        last = latest(current, SetMark, GiveFullMarks, Refer)
        if last and isinstance(last.action, Refer):
            self.referred_by, self.needs_mark = last, True

    def _take_mark(self, marking: Decision, rubric: Sequence[Item]) -> None:
        self.marked_by, self.manual_score = marking, self.score_given(marking, rubric)
        self.needs_mark = self.score is None
        if not isinstance(action := marking.action, SetMark):
            return
        self.items, self.rubric = action.items, rubric
        if action.points is None:
            if not {*(action.items or ())} <= {item.id for item in rubric}:
                self._review("It was marked with a rubric item that has since been removed.")
        elif action.points > self.max_score and action.out_of != self.max_score:
            self._review("Its mark is above the question's new maximum.")

    def _review(self, why: str) -> None:
        self.needs_mark, self.auto_comment = True, why

    def _rival(
        self, current: Sequence[Decision], marking: Decision, rubric: Sequence[Item]
    ) -> Decision | None:
        """The mark given just before or after the one that stands, if another marker's differs."""
        others = [d for d in current if isinstance(d.action, SetMark) and d is not marking]
        if not others or not isinstance(marking.action, SetMark):
            return None
        other = others[-1]
        differs = self.score_given(other, rubric) not in (None, self.manual_score)
        if other.id > marking.id:  # It came from a page that was out of date.
            return other if differs else None
        unaware = not marking.action.knowing and other.by.who != marking.by.who
        return other if differs and unaware else None

    def _recall(self, lapsed: Sequence[Decision], rubric: Sequence[Item]) -> None:
        """Tell staff what the earlier answer had, and ask for a review where points hang on it."""
        if not lapsed:
            return
        before = Mark(self.notebook, self.cell, self.max_score, self.manual)
        before.apply(lapsed, {decision.digest for decision in lapsed}, rubric)
        had = []
        if before.manual_score is not None:
            self.lapsed_score = before.manual_score
            had.append(f"It had {points(before.manual_score)} of {points(self.max_score)}.")
            # A written answer awaits its mark anyway, unless it is blank.
            self.needs_mark |= not self.manual
        if before.extra_credit and not self.bonus_by:
            had.append(f"It had {count(before.extra_credit, 'point')} of extra credit.")
            self.needs_mark = True
        if before.manual_comment:
            had.append(f'The comment was: "{before.manual_comment}"')
        if had:
            self.auto_comment = " ".join([CHANGED, *had])
