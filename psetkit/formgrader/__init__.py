"""A Jupyter server extension that keeps nbgrader's Formgrader in step with the log of decisions.

Installing psetkit turns it on. It puts a mixin before some of the Formgrader's handlers, and a
course that does not use psetkit gets nbgrader's own behaviour.
"""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _link_jupyter_server_extension(server: Any) -> None:
    """Jupyter links every extension before it loads any, so nbgrader has not yet set its routes."""
    from nbgrader.server_extensions.formgrader import apihandlers as api
    from nbgrader.server_extensions.formgrader import handlers as pages

    from psetkit.formgrader import saving, showing
    from psetkit.formgrader.handler import Current

    mixins: dict[type, type] = {
        api.GradeCollectionHandler: saving.Grades,
        api.GradeHandler: saving.Grades,
        api.CommentCollectionHandler: saving.Comments,
        api.CommentHandler: saving.Comments,
        api.SubmissionCollectionHandler: showing.Totals,
        api.SubmissionHandler: showing.Totals,
        api.StudentSubmissionCollectionHandler: showing.Totals,
        api.StudentCollectionHandler: showing.CourseTotals,
        api.ReleaseAllFeedbackHandler: showing.ReleaseFeedback,
        api.ReleaseFeedbackHandler: showing.ReleaseFeedback,
        pages.SubmissionHandler: showing.SubmissionPage,
    }
    for routes, usual in ((api.default_handlers, Current), (pages.default_handlers, showing.Page)):
        for place, (address, handler, *options) in enumerate(routes):
            if issubclass(handler, pages.BaseHandler) and not issubclass(handler, Current):
                mixed = type(handler.__name__, (mixins.get(handler, usual), handler), {})
                routes[place] = (address, mixed, *options)


def _load_jupyter_server_extension(server: Any) -> None:
    """Jupyter requires this hook. All the work is done on linking."""
