#!/usr/bin/env bash
# Runs each target for some seconds (default 600), the first starting from the reply cases.
# Needs cargo-fuzz and python3. The decoder has no unsafe code, so it runs on stable, with no sanitizer.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p fuzz/corpus/decode
python3 - <<'SEEDS'
import json, pathlib

seeds = ['{"n": 1, "set": [1, 2], "more": [{"any": [1, 1.5, "x", {"id": 1, "t": "B", "ip": "::1"}]}]}', '{"items": [{"zip": "1"}]}']
for line in open("tests/fixtures/reply-cases.jsonl", encoding="utf-8"):
    message = json.loads(line)["message"]
    seeds += [message.get("content")] + [call["function"]["arguments"] for call in message.get("tool_calls") or []]
for index, seed in enumerate(filter(None, seeds)):
    pathlib.Path(f"fuzz/corpus/decode/seed-{index}").write_text(seed, encoding="utf-8")
SEEDS
cargo fuzz run --sanitizer none decode -- -max_total_time="${1:-600}" -max_len=2048 -timeout=5
cargo fuzz run --sanitizer none flood -- -max_total_time="${1:-600}" -max_len=48 -timeout=2 -malloc_limit_mb=64
