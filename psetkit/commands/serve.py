"""Open the staff pages: collect, grade, mark and export in a browser."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from psetkit.commands import positive


def add_arguments(parser: ArgumentParser) -> None:
    """Add the options. The pages list the assignments, so none is named."""
    add = parser.add_argument
    add("--port", type=positive, help="the port on 127.0.0.1 (default: the last one used, or 8765)")
    add("--url", default="", help="the address at which a hub's proxy shows that port")
    add("--new-link", action="store_true", help="make a new link; the old one stops working")


def run(args: Namespace) -> None:
    """Serve the course in the current folder until Ctrl+C."""
    from psetkit.course import Course
    from psetkit.serve import serve

    def announce(link: str) -> None:
        print(f"The staff pages are at\n\n    {link}\n")
        print("Anyone with this link can change grades. Press Ctrl+C to stop.", flush=True)

    serve(Course.open(Path.cwd()), announce, args.port, args.url, args.new_link)
