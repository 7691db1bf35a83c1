"""`gengap copy`: an experiment of one's own, starting from another."""

import argparse
import keyword
import re
from pathlib import Path

from gengap.commands.init import write_new

DESCRIPTION = "Copy an experiment into experiments/ under a new name, to be edited. Nothing is overwritten."


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="gengap copy", description=DESCRIPTION)
    parser.add_argument("name", metavar="NAME", help="one of those in `gengap list`")
    parser.add_argument("new", metavar="NEW", help="the copy's name")
    name, new = vars(parser.parse_args(arguments)).values()

    from gengap.pipeline import catalog
    from gengap.pipeline.config.loading import NAME, Config, names_a_rule
    from gengap.pipeline.copying import copied_files

    config = Config(checking=[])
    config.require_experiment(name, "NAME")
    if not re.fullmatch(NAME, new) or keyword.iskeyword(new):
        parser.error(
            f"{new} cannot name a Python module. Start with a letter, and use letters, digits and underscores."
        )
    has_file = any(Path(catalog.OWN, new + end).exists() for end in ("", ".py"))
    if has_file or new in [*config.names, *config.topics] or names_a_rule(new, config.names):
        parser.error(f"the name {new} is taken. Choose another.")
    write_new(copied_files(config.experiment(name), new))
    print(f"\nNext: gengap run {new}")
    return 0
