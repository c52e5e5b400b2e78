#!/usr/bin/env bash
# Shows the library at work with no key: runs the `extract` example against a small local model.
# See `usage` below for how to run it.
set -euo pipefail

usage() {
  cat >&2 <<'END'
Runs the `extract` example against a small model on this machine; no key is needed.

  examples/local-model.sh "text" ["another text" ...]

The first run fetches about 800 MB. LOCAL_MODEL picks another Hugging Face model, and
LOCAL_MODEL_CACHE another folder than ~/.cache/deepseek-typed.
END
}

# extract TEXT: runs the example. The key is emptied, so that yours is not sent to the local server.
extract() {
  SMALL_MODEL=1 \
    DEEPSEEK_API_KEY='' \
    DEEPSEEK_BASE_URL=$ollama_url \
    DEEPSEEK_MODEL=$model_name \
    cargo run --quiet --example extract -- "$1"
}

if [ $# -eq 0 ] || [ "$1" = -h ] || [ "$1" = --help ]; then
  usage
  exit 2
fi

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=examples/local-model/ollama.sh
. "$here/local-model/ollama.sh"
cd "$here/.."

say "building the example"
cargo build --example extract
start_ollama

# A text that fails does not stop the others, but shows in the exit code.
status=0
for text in "$@"; do
  say "asking $model_id, which is far smaller than DeepSeek and often wrong"
  if ! extract "$text"; then
    status=1
  fi
done
exit $status
