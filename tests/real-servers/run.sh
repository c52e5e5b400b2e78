#!/usr/bin/env bash
# Runs tests/suite/real_servers.rs against Ollama and llama-server with a small model, installing
# both from conda-forge unless they are on PATH. The first run fetches about 2 GB.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=examples/local-model/ollama.sh
. "$here/../../examples/local-model/ollama.sh"
cd "$here/../.."

cargo test --test suite --no-run
need llama-server llama.cpp 9222
start_ollama

gguf=$cache/$model_name.gguf
if [ ! -f "$gguf" ]; then
  say "preparing the model for llama-server"
  # Ollama's conversion names the wrong pre-tokenizer, which splits JSON badly.
  converted=$(ollama show --modelfile "$model_name" | sed -n 's/^FROM //p')
  llama-quantize --override-kv tokenizer.ggml.pre=str:smollm "$converted" "$gguf.part" Q8_0 >"$cache/quantize.log" 2>&1 ||
    fail "could not prepare the model; see $cache/quantize.log"
  mv "$gguf.part" "$gguf"
fi

port=$(free_port)
say "starting llama-server on 127.0.0.1:$port"
# The model's own chat template ignores tools.
serve "$cache/llama-server.log" "http://127.0.0.1:$port/health" \
  llama-server --model "$gguf" --host 127.0.0.1 --port "$port" --ctx-size 4096 --parallel 1 \
  --jinja --chat-template-file "$here/tools.jinja"

OLLAMA_URL=$ollama_url LLAMA_SERVER_URL=http://127.0.0.1:$port/v1 LOCAL_MODEL_NAME=$model_name \
  cargo test --test suite real_servers -- --ignored --test-threads 1 --nocapture
