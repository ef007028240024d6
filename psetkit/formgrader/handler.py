"""What all of the Formgrader's handlers gain."""

import json
from functools import cached_property
from typing import Any

from nbgrader.server_extensions.formgrader.base import BaseHandler
from tornado.web import HTTPError

from psetkit.base.errors import PsetError
from psetkit.course import Course, quote_database_path

Record = dict[str, Any]  # one row of the Formgrader's API


class Current(BaseHandler):
    """A handler that reads the gradebook afresh, and can amend the records that it sends."""

    @cached_property
    def course(self) -> Course | None:
        """The course, if it uses psetkit."""
        config = self.settings["nbgrader_formgrader"].load_config()
        if "psetkit" not in str(config.Autograde.get("exporter_class", "")):
            return None
        return Course(self.coursedir, config)

    def prepare(self, **options: Any) -> Any:
        """Forget the rows of earlier requests, which nbgrader keeps for as long as it runs."""
        quote_database_path(self.coursedir)
        if gradebook := self.settings["nbgrader_gradebook"]:
            gradebook.close()
        return super().prepare(**options)

    def amend(self, course: Course, records: list[Record]) -> None:
        """Change the records before they are sent. By default they stay as they are."""

    def write(self, chunk: Any) -> None:
        """Send a reply, with its records amended."""
        amends = type(self).amend is not Current.amend
        if amends and self.get_status() == 200:
            reply = json.loads(chunk)
            try:
                if self.course:
                    self.amend(self.course, reply if isinstance(reply, list) else [reply])
            except PsetError as error:
                raise HTTPError(500, "%s", error) from None
            chunk = json.dumps(reply)
        super().write(chunk)
