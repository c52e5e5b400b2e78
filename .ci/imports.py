#!/usr/bin/env python3
"""Checks the two rules on imports in docs/architecture.md, which hold inside each crate.

Cargo keeps the crates in order, but the compiler lets a crate's modules import each other freely.
So this checks that a folder imports only from folders below it, and that no files import each
other, directly or through others. A re-export is followed to the file that defines the name.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# From the top down. The members of one layer may not import each other either.
CLIENT_LAYERS = [
    ["documents", "eval", "guide"],
    ["extract", "chat"],
    ["stream"],
    ["client"],
    ["session"],
    ["protocol", "revise", "parse"],
    ["outcome"],
]
RUNTIME_LAYERS = [["decode"], ["schema"], ["source"], ["json"], ["outcome"], ["lean", "lock"]]

COMMENT = re.compile(r"^\s*//.*$", re.MULTILINE)
UNIT_TESTS = re.compile(r"^#\[cfg\((all\()?test.*?\]\s*mod \w+ \{.*", re.MULTILINE | re.DOTALL)
USE = re.compile(r"^\s*(pub(?:\([^)]*\))? )?use ([^;]+);", re.MULTILINE)
INLINE_PATH = re.compile(r"(?<![$\w:])(?:crate|super)(?:::\w+)+")


def expand(tree):
    """Turns `a::{b, c::{d}}` into the paths `a::b` and `a::c::d`, each as a tuple."""
    paths = []
    prefixes = [()]
    current = ()
    for token in re.findall(r"\w+|[{},*]", re.sub(r"\s+as\s+\w+", "", tree)) + [","]:
        if token == "{":
            prefixes.append(prefixes[-1] + current)
            current = ()
        elif token in "},":
            if current:
                paths.append(prefixes[-1] + current)
            current = ()
            if token == "}":
                prefixes.pop()
        else:
            current += (token,)
    return paths


class Crate:
    """The files of one crate, each under its module path."""

    def __init__(self, folder):
        self.files = {}
        self.imports = {}
        self.reexports = {}
        for file in sorted(folder.rglob("*.rs")):
            module = file.relative_to(folder).with_suffix("").parts
            if module[-1] in ("mod", "lib"):
                module = module[:-1]
            self.files[module] = file
            self.read(module, file)

    def read(self, module, file):
        code = UNIT_TESTS.sub("", COMMENT.sub("", file.read_text()))
        self.imports[module] = []
        self.reexports[module] = {}
        for visibility, tree in USE.findall(code):
            for path in expand(tree):
                if visibility:
                    # The first one counts: the prelude exports the root's names once more.
                    self.reexports[module].setdefault(path[-1], path)
                else:
                    self.imports[module].append(path)
        for path in INLINE_PATH.findall(USE.sub("", code)):
            self.imports[module].append(tuple(path.split("::")))

    def resolve(self, module, path):
        """The module that defines `path` as `module` wrote it, or None for another crate's."""
        is_ours = path[0] in ("crate", "super", "self") or module + path[:1] in self.files
        if not is_ours:
            return None
        for name in path:
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif module + (name,) in self.files:
                module += (name,)
            elif name in self.reexports[module]:
                source = self.reexports[module][name]
                is_own_macro = source == (name,)
                return module if is_own_macro else self.resolve(module, source)
            elif name != "self":
                break
        return module

    def graph(self):
        """For each module, the other modules that it imports."""
        return {
            module: {self.resolve(module, path) for path in paths} - {None, module}
            for module, paths in self.imports.items()
        }

    def name(self, module):
        return str(self.files[module].relative_to(ROOT))


def cycles(crate):
    graph = crate.graph()

    def reachable(start):
        seen = set()
        todo = list(graph[start])
        while todo:
            module = todo.pop()
            if module not in seen:
                seen.add(module)
                todo.extend(graph[module])
        return seen

    reach = {module: reachable(module) for module in graph}
    groups = {
        tuple(sorted(other for other in reach[module] if module in reach[other]))
        for module in graph
    }
    for group in sorted(groups - {()}):
        yield "these files import each other: " + ", ".join(map(crate.name, group))


def upward_imports(crate, layers):
    depth = {folder: index for index, layer in enumerate(layers) for folder in layer}
    for module, targets in crate.graph().items():
        if not module:
            continue
        if module[0] not in depth:
            yield f"{crate.name(module)} is in no layer"
            continue
        for target in sorted(targets):
            folder = target[0] if target else None
            if folder != module[0] and depth.get(folder, -1) <= depth[module[0]]:
                yield f"{crate.name(module)} imports {crate.name(target)}, which is not below it"


def main():
    client, quotes, runtime, macros = (
        Crate(ROOT / folder) for folder in ("client", "quotes", "runtime", "macros/src")
    )
    faults = [*upward_imports(client, CLIENT_LAYERS), *upward_imports(runtime, RUNTIME_LAYERS)]
    for crate in (client, quotes, runtime, macros):
        faults.extend(cycles(crate))
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
