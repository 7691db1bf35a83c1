"""`gengap init`: a new project, copied from `gengap/starter/`."""

import argparse
import os
import shlex
from pathlib import Path

from gengap._support.files import write_whole
from gengap.home import PACKAGE
from gengap.pipeline.errors import GengapError

STARTER = PACKAGE / "starter"


def main(arguments: list[str]) -> int:
    description = "Start a project with a config and an example experiment. Nothing is overwritten."
    parser = argparse.ArgumentParser(prog="gengap init", description=description)
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")
    folder = parser.parse_args(arguments).folder

    from gengap.pipeline.copying import files_in

    write_new(files_in(STARTER, folder))
    print(f"\nNext: cd {shlex.quote(str(folder))} && gengap run")
    return 0


def write_new(files: dict[Path, bytes]) -> None:
    if taken := [str(path) for path in files if os.path.lexists(path)]:
        raise GengapError(f"Nothing was written, because these exist already: {', '.join(taken)}")
    try:
        for path, content in files.items():
            write_whole(path, content)
    except OSError as error:
        raise GengapError(f"Cannot write the project: {error}") from None
    print(*(f"Wrote {path}" for path in files), sep="\n")
