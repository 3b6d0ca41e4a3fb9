"""Fails if the source files of a crate import each other in a circle.

A name counts as imported from the file that defines it, whatever re-exports lie
between. Re-exports, comments and unit tests are no imports.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Name = tuple[str, ...]

IGNORED = r'//[^\n]*|(?<=pub)\(in [^)]*\)|(?<!\')"(?:\\.|[^"\\])*"|^#\[cfg\(test\)\]\nmod \w+ \{.*'
USE = r"(pub(?:\([^)]*\))? )?\buse ([^;<]+);"


def names(tree: str) -> Iterator[Name]:
    """`a::{b, c::d}` gives a::b and a::c::d."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        members = [group[1] + own.strip() for own in group[2].split(",") if own.strip()]
        tree = tree.replace(group[0], ",".join(members))
    return (tuple(own.split()[0].split("::")) for own in tree.split(","))


def cycle(source: Path) -> list[Path]:
    files = {
        tuple(
            p
            for p in file.relative_to(source).with_suffix("").parts
            if p not in ("lib", "main", "mod")
        ): file
        for file in source.rglob("*.rs")
    }
    texts = {
        module: re.sub(IGNORED, "", file.read_text(), flags=re.DOTALL | re.MULTILINE)
        for module, file in files.items()
    }
    uses = {
        module: [
            (bool(public), name)
            for public, tree in re.findall(USE, text)
            for name in names(tree)
        ]
        for module, text in texts.items()
    }

    def home(module: Name, name: Name) -> Name | None:
        """The module that defines `name`, as `module` spells it."""
        first, rest = name[0], name[1:]
        steps = {"crate": (), "self": module, "super": module[:-1]}
        inner = steps.get(first, (*module, first))
        if inner in files:
            return home(inner, rest) if rest else inner
        for _, used in uses[module]:
            if used[-1] == first and len(used) > 1 and used[0] != first:
                is_ours = used[0] in steps or (*module, used[0]) in files
                return home(module, used + rest) if is_ours else None
        return module

    graph = {}
    for module, text in texts.items():
        body = re.sub(USE, "", text)
        spelt = [
            tuple(path.split("::")) for path in re.findall(r"\b\w+(?:::\w+)+", body)
        ]
        imported = [
            name
            for _, name in uses[module]
            if re.search(rf"\b{re.escape(name[-1])}\b", body)
        ]
        homes = {home(module, name) for name in spelt + imported}
        graph[files[module]] = {
            files[own] for own in homes if own is not None and own != module
        }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


for source in sorted(Path().glob("*/*/src")):
    if files := cycle(source):
        sys.exit("These files form a cycle:\n  " + "\n  imports ".join(map(str, files)))
