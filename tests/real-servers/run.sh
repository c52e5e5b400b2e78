#!/usr/bin/env bash
# Runs tests/suite/real_servers.rs against Ollama and llama-server with a small model, installing
# both from conda-forge unless they are on PATH. The first run fetches about 2 GB.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=examples/local-model/ollama.sh
. "$here/../../examples/local-model/ollama.sh"
cd "$here/../.."

cargo test --test suite --no-run
start_ollama

quantize
printf 'FROM "%s"\nTEMPLATE """%s\n"""\n' "$gguf" "$(cat "$here/tools.gotmpl")" >"$cache/Modelfile"
ollama create "$model_name-tools" -f "$cache/Modelfile" >"$cache/create.log" 2>&1 ||
  fail "Ollama refused the template with tools; see $cache/create.log"

port=$(free_port)
say "starting llama-server on 127.0.0.1:$port"
# The model's own chat template ignores tools.
serve "$cache/llama-server.log" "http://127.0.0.1:$port/health" \
  llama-server --model "$gguf" --host 127.0.0.1 --port "$port" --ctx-size 4096 --parallel 1 \
  --jinja --chat-template-file "$here/tools.jinja"

OLLAMA_URL=$ollama_url LLAMA_SERVER_URL=http://127.0.0.1:$port/v1 LOCAL_MODEL_NAME=$model_name \
  cargo test --test suite real_servers -- --ignored --test-threads 1 --nocapture
