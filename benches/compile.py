"""Measures what the crate costs a user's build, in programs generated under target/.

    compile.py [check] [render] [crates] [clean]

Times are the CPU time of cargo and its children, without incremental compilation.
"""
import os
import resource
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "benches/target/compile"
OURS = f'deepseek-typed = {{ path = "{ROOT}" }}'
OURS_ALONE = f'deepseek-typed = {{ path = "{ROOT}", default-features = false }}'
TYPES = 200


def program(name, dependency, source):
    folder = WORK / name
    (folder / "src").mkdir(parents=True, exist_ok=True)
    (folder / "Cargo.toml").write_text(
        f'[workspace]\n[package]\nname = "{name}"\nedition = "2024"\n[dependencies]\n{dependency}\n'
        'serde = { version = "1", features = ["derive"] }\nserde_json = "1"\n'
    )
    (folder / "src/main.rs").write_text("#![allow(dead_code)]\n" + source)
    return folder


def cargo(folder, *arguments, target=WORK / "shared"):
    environment = os.environ | {"CARGO_INCREMENTAL": "0", "CARGO_TARGET_DIR": str(target)}
    return subprocess.run(["cargo", *arguments, "-q"], cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def cpu(folder, command, **where):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    (folder / "src/main.rs").touch()
    before = spent()
    cargo(folder, command, **where)
    return spent() - before


def compare(label, programs, rounds, measure):
    """Measures the programs in turn, and prints the median ratio of each to the first."""
    samples = [[measure(folder) for folder in programs.values()] for _ in range(rounds)]
    base, *others = programs
    for index, name in enumerate(others, 1):
        print(f"{label}, {name} / {base}: {statistics.median(row[index] / row[0] for row in samples):.2f}", flush=True)
    return samples


def structs(derives, nested="", main=""):
    """Eight documented fields each, one of them of a derived enum."""
    types = ["String", "Option<String>", "u32", "Option<i64>", "f64", "bool", "Vec<String>", "Kind"]
    fields = "".join(f"/// What field {index} holds\nfield_{index}: {type},\n" for index, type in enumerate(types))
    source = f"#[derive({nested or derives})] enum Kind {{ A, B }}\n"
    source += "".join(f"/// Type {index}.\n#[derive({derives})]\nstruct S{index} {{\n{fields}}}\n" for index in range(TYPES))
    return source + f"fn main() {{ {main} }}\n"


def check():
    # rstructor needs both of serde's derives; ours needs one, which is the harder comparison.
    for serde, peers in [("serde::Serialize, serde::Deserialize", True), ("serde::Deserialize", False)]:
        ours = structs(f"{serde}, deepseek_typed::JsonOutput", f"{serde}, deepseek_typed::Schema")
        programs = {"serde alone": program("alone", "", structs(serde)), "deepseek-typed": program("ours", OURS_ALONE, ours)}
        programs["schemars"] = program("with-schemars", 'schemars = "1"', structs(f"{serde}, schemars::JsonSchema"))
        if peers:
            peer = 'rstructor = { version = "=0.6.0", default-features = false, features = ["derive"] }'
            programs["rstructor"] = program("with-rstructor", peer, structs(f"{serde}, rstructor::Instructor"))
        for folder in programs.values():
            cargo(folder, "check")
        compare(f"cargo check of {TYPES} structs with {serde.replace('serde::', '')}", programs, 9, lambda folder: cpu(folder, "check"))


def render():
    def mentioning(name, text):
        main = "".join(f"std::hint::black_box({text.format(index)});" for index in range(TYPES))
        return program(name, OURS_ALONE, "use deepseek_typed::prelude::*;\n" + structs("serde::Deserialize, DeepSeekTool", main=main))

    programs = {"no text": mentioning("no-text", '"{}"'), "PROMPT": mentioning("prompt", "S{}::PROMPT"), "DEFINITION": mentioning("definition", "S{}::DEFINITION")}
    for folder in programs.values():
        cargo(folder, "build")
    samples = compare(f"cargo build of {TYPES} structs", programs, 5, lambda folder: cpu(folder, "build"))
    for index, name in list(enumerate(programs))[1:]:
        print(f"rendering {name} adds per type: {statistics.median(row[index] - row[0] for row in samples) / TYPES * 1000:.0f} ms")


def minimal():
    tokio = '\ntokio = { version = "1", features = ["macros", "rt-multi-thread"] }'

    def source(derive, body):
        return f"#[derive(serde::Serialize, serde::Deserialize, {derive})] struct City {{ name: String }}\n#[tokio::main] async fn main() {{ {body} }}"

    peer = 'rstructor = { version = "=0.6.0", default-features = false, features = ["derive", "openai"] }'
    by_peer = 'use rstructor::LLMClient; let _ = rstructor::OpenAIClient::from_env().unwrap().materialize::<City>("Oslo").await;'
    by_us = 'use deepseek_typed::prelude::*; let _ = City::extract(&Client::from_env().unwrap(), "Oslo").await;'
    return {
        "rstructor": program("minimal-peer", peer + tokio, source("rstructor::Instructor", by_peer)),
        "deepseek-typed": program("minimal-ours", OURS + tokio, source("deepseek_typed::JsonOutput", by_us)),
        "deepseek-typed without `client`": program("minimal-bare", OURS_ALONE + tokio, source("deepseek_typed::JsonOutput", "")),
    }


def crates():
    for name, folder in minimal().items():
        tree = cargo(folder, "tree", "--edges", "normal,build", "--prefix", "none").splitlines()[1:]
        print(f"crates in a minimal program, {name}: {len({tuple(line.split()[:2]) for line in tree})}")


def clean():
    def build(folder):
        shutil.rmtree(WORK / "clean", ignore_errors=True)
        return cpu(folder, "build", target=WORK / "clean")

    compare("clean build CPU", dict(list(minimal().items())[:2]), 3, build)


for measure in [check, render, crates, clean]:
    if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
        measure()
