"""The version of all that psetkit stores."""

from psetkit.base.errors import PsetError

FORMAT = 2


def refuse_newer(found: int, what: str) -> None:
    """Stop before misreading, or spoiling, what a later release wrote."""
    if found > FORMAT:
        raise PsetError(
            f"{what} is in format {found}, and this psetkit reads up to format {FORMAT}. "
            "Upgrade psetkit."
        )
