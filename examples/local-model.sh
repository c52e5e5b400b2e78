#!/usr/bin/env bash
# Runs the `extract` example against a small model on this machine; no key is needed.
#
#   examples/local-model.sh "text" ["another text" ...]
#
# The first run fetches about 800 MB. LOCAL_MODEL picks another Hugging Face model, and
# LOCAL_MODEL_CACHE another folder than ~/.cache/deepseek-typed.
set -euo pipefail

if [ $# -eq 0 ] || [ "$1" = -h ] || [ "$1" = --help ]; then
  sed -n '2,7s/^# \{0,1\}//p' "$0" >&2
  exit 2
fi
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=examples/local-model/ollama.sh
. "$here/local-model/ollama.sh"
cd "$here/.."

say "building the example"
cargo build --example extract
start_ollama

status=0
for text in "$@"; do
  say "asking $model_id, which is far smaller than DeepSeek and often wrong"
  SMALL_MODEL=1 DEEPSEEK_API_KEY='' DEEPSEEK_BASE_URL=$ollama_url DEEPSEEK_MODEL=$model_name \
    cargo run --quiet --example extract -- "$text" || status=1
done
exit $status
