#!/usr/bin/env bash
# Scores this crate and instructor on two public labelled sets; docs/benchmarks.md has the method.
#
#   benches/accuracy/run.sh FOLDER [ROWS]
#
# FOLDER has bookings.jsonl and intents.jsonl, of which the first ROWS are scored, or else all.
#
# With DEEPSEEK_API_KEY it asks DeepSeek. Without, it asks a small model on a local Ollama, which
# takes about two hours on two cores. Replies are kept, so a run that was stopped goes on.
set -euo pipefail

data=$(cd "${1:?usage: run.sh FOLDER [ROWS]}" && pwd)
cd "$(dirname "$0")/.."
LOCAL_MODEL=${LOCAL_MODEL:-HuggingFaceTB/SmolLM2-1.7B-Instruct}
# shellcheck source=examples/local-model/ollama.sh
. ../examples/local-model/ollama.sh

cargo build --bin accuracy
[ -x "$cache/python/bin/pip" ] || python3 -m venv "$cache/python"
"$cache/python/bin/pip" install --quiet --disable-pip-version-check instructor==1.18.0

if [ -z "${DEEPSEEK_API_KEY:-}" ]; then
  export OLLAMA_NUM_PARALLEL=8 OLLAMA_CONTEXT_LENGTH=2048
  start_ollama "${OLLAMA_PORT:-21434}"
  quantize
  printf 'FROM "%s"\n' "$gguf" >"$cache/Modelfile"
  ollama create "$model_name-q8" -f "$cache/Modelfile" >"$cache/create.log" 2>&1 ||
    fail "Ollama refused the quantized model; see $cache/create.log"
  export DEEPSEEK_BASE_URL=$ollama_url DEEPSEEK_MODEL=$model_name-q8
fi

kept=$cache/accuracy/$(printf %s "${DEEPSEEK_MODEL:-deepseek-v4-pro}" | tr -c '[:alnum:].-' _)
"$cache/python/bin/python" accuracy/peer.py "$data" "$kept" "${@:2}"
cargo run --quiet --bin accuracy -- "$data" "$kept" "${@:2}"
