"""Writes and builds the small programs that compile.py and size.py measure."""
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

OURS = f'deepseek-typed = {{ path = "{ROOT}" }}'
OURS_WITHOUT_CLIENT = f'deepseek-typed = {{ path = "{ROOT}", default-features = false }}'
TOKIO = 'tokio = { version = "1", features = ["macros", "rt-multi-thread"] }'


def rstructor(*features):
    listed = ", ".join(f'"{feature}"' for feature in features)
    return f'rstructor = {{ version = "=0.6.0", default-features = false, features = [{listed}] }}'


def write_package(folder, dependencies, source):
    """Writes a package that also depends on serde and serde_json, and returns its folder."""
    manifest = [
        "[workspace]",
        "[package]",
        f'name = "{folder.name}"',
        'edition = "2024"',
        "[dependencies]",
        'serde = { version = "1", features = ["derive"] }',
        'serde_json = "1"',
        *dependencies,
    ]
    (folder / "src").mkdir(parents=True, exist_ok=True)
    write_if_changed(folder / "Cargo.toml", "\n".join(manifest))
    write_if_changed(folder / "src/main.rs", "#![allow(dead_code)]\n" + source)
    return folder


def write_if_changed(path, text):
    """Cargo rebuilds a file that was written again, even with the same text."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def run_cargo(folder, *arguments, target, **variables):
    variables |= {"CARGO_INCREMENTAL": "0", "CARGO_TARGET_DIR": str(target)}
    done = subprocess.run(
        ["cargo", *arguments, "-q"],
        cwd=folder,
        env=os.environ | variables,
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    )
    return done.stdout


def packages_in(folder, target):
    """The name and the version of each package that the program in `folder` depends on."""
    tree = run_cargo(folder, "tree", "--edges", "normal,build", "--prefix", "none", target=target)
    # The first line is the program. Each other starts with a package's name and version.
    return {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
