"""Measures what the crate costs a user's build, in programs generated under target/.

    compile.py [instructions] [check] [render] [crates] [clean]

With no argument it takes every measure. Times are the CPU time of cargo and its children, without
incremental compilation. `instructions` needs valgrind.
"""
import resource
import shutil
import statistics
import sys

from programs import OURS, OURS_WITHOUT_CLIENT, ROOT, TOKIO
from programs import packages_in, rstructor, run_cargo, write_package

WORK = ROOT / "benches/target/compile"
SHARED_TARGET = WORK / "shared"
TYPES = 200


def write_program(name, dependencies, source):
    return write_package(WORK / name, dependencies, source)


def cargo(folder, *arguments, target=SHARED_TARGET, **variables):
    return run_cargo(folder, *arguments, target=target, **variables)


def cpu_time_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_cargo(folder, command, target=SHARED_TARGET):
    (folder / "src/main.rs").touch()
    before = cpu_time_of_children()
    cargo(folder, command, target=target)
    return cpu_time_of_children() - before


def count_instructions(folder):
    """The instructions that rustc runs to check the program, without its dependencies."""
    counts = WORK / "cachegrind.out"
    wrapper = WORK / "count.sh"
    valgrind = f'valgrind -q --tool=cachegrind --cache-sim=no --cachegrind-out-file="{counts}"'
    wrapper.write_text(f'#!/bin/sh\nexec {valgrind} "$@"\n')
    wrapper.chmod(0o755)

    (folder / "src/main.rs").touch()
    cargo(folder, "check", RUSTC_WORKSPACE_WRAPPER=str(wrapper))
    last_line = counts.read_text().splitlines()[-1]
    return int(last_line.removeprefix("summary:"))


def compare(label, programs, rounds, measure):
    """Measures the programs in turn, and prints the median ratio of each to the first.

    Returns the rounds, each as a measurement by program name.
    """
    samples = []
    for _ in range(rounds):
        samples.append({name: measure(folder) for name, folder in programs.items()})

    base, *others = programs
    for name in others:
        ratio = statistics.median(sample[name] / sample[base] for sample in samples)
        print(f"{label}, {name} / {base}: {ratio:.3f}", flush=True)
    return samples


def structs(derives, enum_derives=None, main=""):
    """The source of many structs with eight documented fields, one of them of a derived enum."""
    types = ["String", "Option<String>", "u32", "Option<i64>", "f64", "bool", "Vec<String>", "Kind"]
    fields = ""
    for index, field_type in enumerate(types):
        fields += f"/// What field {index} holds\nfield_{index}: {field_type},\n"

    source = f"#[derive({enum_derives or derives})] enum Kind {{ A, B }}\n"
    for index in range(TYPES):
        source += f"/// Type {index}.\n#[derive({derives})]\nstruct S{index} {{\n{fields}}}\n"
    return source + f"fn main() {{ {main} }}\n"


def programs_with_derives(serde):
    """The structs with only the derives `serde`, and with each crate's derive beside those."""
    ours = structs(f"{serde}, deepseek_typed::JsonOutput", f"{serde}, deepseek_typed::Schema")
    by_schemars = structs(f"{serde}, schemars::JsonSchema")
    programs = {
        "serde alone": write_program("alone", [], structs(serde)),
        "deepseek-typed": write_program("ours", [OURS_WITHOUT_CLIENT], ours),
        "schemars": write_program("with-schemars", ['schemars = "1"'], by_schemars),
    }
    # rstructor needs both of serde's derives.
    if "Serialize" in serde:
        by_rstructor = structs(f"{serde}, rstructor::Instructor")
        programs["rstructor"] = write_program("with-rstructor", [rstructor("derive")], by_rstructor)

    for folder in programs.values():
        cargo(folder, "check")
    return programs


def instructions():
    programs = programs_with_derives("serde::Deserialize")
    label = f"instructions to check {TYPES} structs with Deserialize"
    compare(label, programs, 1, count_instructions)


def check():
    for serde in ["serde::Serialize, serde::Deserialize", "serde::Deserialize"]:
        programs = programs_with_derives(serde)
        label = f"cargo check of {TYPES} structs with {serde.replace('serde::', '')}"
        compare(label, programs, 9, lambda folder: time_cargo(folder, "check"))


def program_that_uses(name, expression):
    """A program that uses `expression` once for each struct, whose number takes the place of {}."""
    uses = [f"std::hint::black_box({expression.format(index)});" for index in range(TYPES)]
    source = structs("serde::Deserialize, DeepSeekTool", main="".join(uses))
    return write_program(name, [OURS_WITHOUT_CLIENT], "use deepseek_typed::prelude::*;\n" + source)


def render():
    programs = {
        "no text": program_that_uses("no-text", '"{}"'),
        "PROMPT": program_that_uses("prompt", "S{}::PROMPT"),
        "DEFINITION": program_that_uses("definition", "S{}::DEFINITION"),
    }
    for folder in programs.values():
        cargo(folder, "build")

    label = f"cargo build of {TYPES} structs"
    samples = compare(label, programs, 5, lambda folder: time_cargo(folder, "build"))
    for name in ["PROMPT", "DEFINITION"]:
        seconds = statistics.median(sample[name] - sample["no text"] for sample in samples)
        print(f"rendering {name} adds per type: {seconds / TYPES * 1000:.0f} ms")


def minimal_program(name, dependency, derive, main):
    source = f"""
        #[derive(serde::Serialize, serde::Deserialize, {derive})]
        struct City {{ name: String }}

        #[tokio::main]
        async fn main() {{ {main} }}
    """
    return write_program(name, [dependency, TOKIO], source)


def minimal_clients():
    """Programs that extract one value."""
    by_peer = """
        use rstructor::LLMClient;
        let _ = rstructor::OpenAIClient::from_env().unwrap().materialize::<City>("Oslo").await;
    """
    by_us = """
        use deepseek_typed::prelude::*;
        let _ = City::extract(&Client::from_env().unwrap(), "Oslo").await;
    """
    peer = rstructor("derive", "openai")
    return {
        "rstructor": minimal_program("minimal-peer", peer, "rstructor::Instructor", by_peer),
        "deepseek-typed": minimal_program("minimal-ours", OURS, "deepseek_typed::JsonOutput", by_us),
    }


def crates():
    programs = minimal_clients()
    programs["deepseek-typed without `client`"] = minimal_program(
        "minimal-bare", OURS_WITHOUT_CLIENT, "deepseek_typed::JsonOutput", ""
    )
    for name, folder in programs.items():
        dependencies = packages_in(folder, SHARED_TARGET)
        print(f"crates in a minimal program, {name}: {len(dependencies)}")


def clean():
    def build_from_nothing(folder):
        shutil.rmtree(WORK / "clean", ignore_errors=True)
        return time_cargo(folder, "build", target=WORK / "clean")

    compare("clean build CPU", minimal_clients(), 3, build_from_nothing)


wanted = sys.argv[1:]
for measure in [instructions, check, render, crates, clean]:
    if not wanted or measure.__name__ in wanted:
        measure()
