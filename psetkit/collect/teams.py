"""Teams, from a roster's column and from the names in a group download."""

from collections import Counter, defaultdict
from collections.abc import Collection

from psetkit.base.errors import PsetError
from psetkit.base.text import did_you_mean, fold
from psetkit.collect.download import Download
from psetkit.lms.rosters import Roster

NO_TEAM = ("", "none", "na", "no", "noteam", "solo", "alone", "individual", "tbd", "unassigned")
MAX_MEMBERS = 12


def read_teams(
    roster: Roster | None, column: str | None, download: Download, recorded: Collection[str]
) -> tuple[list[str] | None, list[str]]:
    """The team of each student on the roster, or None if it has no teams, and notes for the TA.

    Files that are named for one of these teams, or for one on record, are marked as the team's.
    """
    if not roster:
        _mark_files(download, recorded)
        return None, []
    certain = _named_column(roster, column) if column else roster.columns.team
    index = roster.columns.group if certain is None else certain
    teams = _same_spelling([row[index] for row in roster.rows])
    # A team may be called after a member, whose own folder is then not the team's.
    people = {name for person in roster.people for name in (fold(person.id), *person.spellings)}
    named = _mark_files(download, [t for t in (*teams, *recorded) if fold(t) not in people])
    if certain is None:
        if named.isdisjoint(teams):
            return None, _unused_groups(roster, index)
        teams = [team if team in named else "" for team in teams]
    for team, size in Counter(filter(None, teams)).items():
        if size > MAX_MEMBERS and not column:
            assert index is not None
            raise PsetError(
                f"{roster.name} puts {size} students in the team {team!r}. If they all share one "
                f"grade, add --teams {roster.table.header[index]!r}. If not, add --no-teams."
            )
    return teams, []


def _named_column(roster: Roster, column: str) -> int:
    index = roster.table.column(column)
    if index is None:
        hint = did_you_mean(column, roster.table.header)
        raise PsetError(f"{roster.name} has no column called {column!r}. {hint}")
    return index


def _same_spelling(typed: list[str]) -> list[str]:
    """Each team under its first spelling, since case and spaces vary in a typed list."""
    first: dict[str, str] = {}
    return [
        "" if fold(team) in NO_TEAM else first.setdefault("".join(team.casefold().split()), team)
        for team in typed
    ]


def _mark_files(download: Download, teams: Collection[str]) -> set[str]:
    """Mark the files that are named for a team, and return those teams."""
    by_folded = defaultdict(set)
    for team in filter(fold, teams):
        by_folded[fold(team)].add(team)
    # An LMS drops punctuation from names, so "1.12" and "11.2" cannot be told apart.
    distinct = {folded: min(names) for folded, names in by_folded.items() if len(names) == 1}
    labels = [label for submitter in download.submitters for label in submitter.labels]
    for label in labels if distinct else ():
        download.lms.mark_team(label, distinct)
    return {label.team for label in labels} - {""}


def _unused_groups(roster: Roster, index: int | None) -> list[str]:
    title = "" if index is None else roster.table.header[index]
    if not fold(title).startswith("group"):
        return []
    return [
        f"The column {title!r} is not taken for teams. If it gives them, add --teams {title!r}."
    ]
