"""isogc presets: list the built-in specs, or print one."""

import argparse

from ..frontend import preset_names, preset_text
from .common import Subparsers, add_json_argument, print_json


def register(subparsers: Subparsers) -> None:
    summary = "list the built-in specs, or print one"
    parser = subparsers.add_parser("presets", help=summary, description=summary)
    parser.add_argument("name", metavar="NAME", nargs="?", help="the preset to print")
    add_json_argument(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    if arguments.name is None:
        _list_presets(arguments.json)
    elif arguments.json:
        print_json(_describe(arguments.name))
    else:
        print(preset_text(arguments.name), end="")
    return 0


def _list_presets(as_json: bool) -> None:
    presets = [_describe(name) for name in preset_names()]
    if as_json:
        print_json(presets)
        return
    width = max(len(preset["name"]) for preset in presets)
    for preset in presets:
        print(f"{preset['name']:{width}}  {preset['summary']}")


def _describe(name: str) -> dict[str, str]:
    text = preset_text(name)
    opening_comment = text.partition("\n")[0]
    return {"name": name.lower(), "summary": opening_comment.removeprefix("# "), "spec": text}
