#!/usr/bin/env bash
# Scores extractions on two public labelled sets; docs/benchmarks.md has the method.
#
#   benches/accuracy/run.sh peer FOLDER [ROWS]      this crate against instructor
#   benches/accuracy/run.sh quotes FOLDER [ROWS]    plain strings against quotes, on the bookings
#   benches/accuracy/run.sh corrections             how corrections end, on generated rows
#
# FOLDER has bookings.jsonl and intents.jsonl, of which the first ROWS are scored, or else all.
#
# With DEEPSEEK_API_KEY it asks DeepSeek. Without, it asks a small model on a local Ollama, which
# takes up to two hours on two cores. Replies are kept, so a run that was stopped goes on.
set -euo pipefail

usage="usage: run.sh peer|quotes FOLDER [ROWS], or run.sh corrections"
comparison=${1:?$usage}
[ "$comparison" = corrections ] || data=$(cd "${2:?$usage}" && pwd)
cd "$(dirname "$0")/.."
LOCAL_MODEL=${LOCAL_MODEL:-HuggingFaceTB/SmolLM2-1.7B-Instruct}
# shellcheck source=examples/local-model/ollama.sh
. ../examples/local-model/ollama.sh

cargo build --bin accuracy --bin corrections

if [ -z "${DEEPSEEK_API_KEY:-}" ]; then
  export OLLAMA_NUM_PARALLEL=8 OLLAMA_CONTEXT_LENGTH=2048
  start_ollama "${OLLAMA_PORT:-21434}"
  quantize
  printf 'FROM "%s"\n' "$gguf" >"$cache/Modelfile"
  ollama create "$model_name-q8" -f "$cache/Modelfile" >"$cache/create.log" 2>&1 ||
    fail "Ollama refused the quantized model; see $cache/create.log"
  export DEEPSEEK_BASE_URL=$ollama_url DEEPSEEK_MODEL=$model_name-q8
fi

if [ "$comparison" = corrections ]; then
  # The wording of the corrections was tried on the seed 1.
  cargo run --quiet --bin corrections -- 2 12
  exit
fi

kept=$cache/accuracy/$(printf %s "${DEEPSEEK_MODEL:-deepseek-v4-pro}" | tr -c '[:alnum:].-' _)
if [ "$comparison" = peer ]; then
  [ -x "$cache/python/bin/pip" ] || python3 -m venv "$cache/python"
  "$cache/python/bin/pip" install --quiet --disable-pip-version-check instructor==1.18.0
  "$cache/python/bin/python" accuracy/peer.py "$data" "$kept" "${@:3}"
fi
cargo run --quiet --bin accuracy -- "$comparison" "$data" "$kept" "${@:3}"
