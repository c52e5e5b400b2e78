"""Measures what the library adds to a release program with one struct: bytes, and time to compile.

    size.py [--rebuild-peer]

The programs use Cargo's default release profile, and a stripped copy of each is measured. A time is
rustc's CPU time for the program and for every crate of the library, its macros included. No other
dependency counts.

Everything is kept in CARGO_TARGET_DIR, or else in target/size, so that a second run rebuilds only
deepseek-typed. rstructor's time is then that of its last build. --rebuild-peer takes it again, which
a figure that is to be published needs.
"""
import argparse
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from programs import OURS, OURS_WITHOUT_CLIENT, ROOT, TOKIO
from programs import packages_in, rstructor, run_cargo, write_package

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "benches/target/size")).resolve()
REQWEST = 'reqwest = { version = "0.13", default-features = false, features = ["json", "rustls"] }'

STRUCT = """
    /// An order.
    #[derive(Debug, serde::Serialize, serde::Deserialize, DERIVE)]
    struct Order {
        /// Who placed it.
        customer: String,
        quantity: u32,
        note: Option<String>,
        tags: Vec<String>,
    }
"""

POST_WITH_REQWEST = """
    let body = serde_json::json!({"messages": [{"role": "user", "content": text}]});
    let request = reqwest::Client::new().post(std::env::var("URL").unwrap()).json(&body);
    let order = request.send().await.unwrap().json::<Order>().await;
"""
EXTRACT_WITH_OURS = """
    use deepseek_typed::prelude::*;
    let order = Order::extract(&Client::from_env().unwrap(), &text).await;
"""
EXTRACT_WITH_PEER = """
    use rstructor::LLMClient;
    let order = rstructor::OpenAIClient::from_env().unwrap().materialize::<Order>(&text).await;
"""
PARSE_WITH_SERDE = "let order = serde_json::from_str::<Order>(&text);"
PARSE_WITH_OURS = "let order = deepseek_typed::parse::<Order>(&text);"


@dataclass
class Program:
    folder: Path

    @staticmethod
    def write(name, dependencies, derive, statements):
        """A program whose `statements` make an `order` of a `text`."""
        main = "#[tokio::main] async fn main()" if TOKIO in dependencies else "fn main()"
        source = f"""
            {STRUCT.replace("DERIVE", derive)}
            {main} {{
                let text = std::env::args().nth(1).unwrap();
                {statements}
                println!("{{order:?}}");
            }}
        """
        folder = write_package(TARGET / "programs" / name, dependencies, source)
        # All programs then have the same versions of the dependencies that they share.
        shutil.copy(ROOT / "benches/Cargo.lock", folder)
        (folder / "cpu-times").mkdir(exist_ok=True)
        return Program(folder)

    def packages(self, library):
        """The names of the library's packages, such as `rstructor_derive`, and the program's own."""
        names = [name for name, _ in packages_in(self.folder, TARGET) if name.startswith(library)]
        return [*sorted(names), self.folder.name]

    def clean(self, library):
        selection = [f"--package={name}" for name in self.packages(library)]
        run_cargo(self.folder, "clean", "--release", *selection, target=TARGET)

    def build(self):
        """Builds the program, and returns its stripped size in bytes."""
        timing = {
            "RUSTC_WRAPPER": str(ROOT / "benches/timed-rustc.sh"),
            "CPU_TIMES": str(self.folder / "cpu-times"),
        }
        run_cargo(self.folder, "build", "--release", target=TARGET, **timing)

        stripped = self.folder / "stripped"
        subprocess.run(["strip", "-o", stripped, TARGET / "release" / self.folder.name], check=True)
        return stripped.stat().st_size

    def cpu_seconds(self, library):
        """The time that the last build of each of those packages took, by name."""
        seconds = {}
        for name in self.packages(library):
            records = list((self.folder / "cpu-times").glob(f"{name}.*"))
            if not records:
                raise SystemExit(f"no time is recorded for {name}; run with --rebuild-peer")
            seconds[name] = sum(read_times(record) for record in records)
        return seconds


def read_times(record):
    """The shell's `times` ends in the user and system time of its children: `0m1.50s 0m0.25s`."""
    children = record.read_text().splitlines()[-1]
    times = re.findall(r"(\d+)m([\d.]+)s", children)
    return sum(60 * int(minutes) + float(seconds) for minutes, seconds in times)


def print_added(label, size, base):
    print(f"added to {label}: {(size - base) / 1e6:.3f} MB ({size:,} less {base:,} bytes)", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rebuild-peer", action="store_true")
    arguments = parser.parse_args()

    our_derive = "deepseek_typed::JsonOutput"
    peer_dependency = rstructor("derive", "openai")
    post = Program.write("post-alone", [REQWEST, TOKIO], "", POST_WITH_REQWEST)
    ours = Program.write("extract-ours", [OURS, TOKIO], our_derive, EXTRACT_WITH_OURS)
    peer = Program.write("extract-peer", [peer_dependency, TOKIO], "rstructor::Instructor", EXTRACT_WITH_PEER)
    parse = Program.write("parse-alone", [], "", PARSE_WITH_SERDE)
    parse_ours = Program.write("parse-ours", [OURS_WITHOUT_CLIENT], our_derive, PARSE_WITH_OURS)

    ours.clean("deepseek-typed")
    if arguments.rebuild_peer:
        peer.clean("rstructor")

    post_size = post.build()
    print_added("a program that posts with reqwest, deepseek-typed", ours.build(), post_size)
    print_added("a program that posts with reqwest, rstructor", peer.build(), post_size)
    print_added("a program that parses with serde_json, deepseek-typed", parse_ours.build(), parse.build())

    our_seconds = ours.cpu_seconds("deepseek-typed")
    peer_seconds = peer.cpu_seconds("rstructor")
    for name, seconds in (our_seconds | peer_seconds).items():
        print(f"CPU time to compile {name}: {seconds:.1f} s")
    ratio = sum(our_seconds.values()) / sum(peer_seconds.values())
    print(f"CPU time to compile the library and the program, deepseek-typed / rstructor: {ratio:.2f}")


main()
