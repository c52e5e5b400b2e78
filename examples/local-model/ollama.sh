# Shell functions that put a small model behind a local Ollama. Sourced, not run.
#
#   LOCAL_MODEL        a Hugging Face model with one model.safetensors
#   LOCAL_MODEL_CACHE  where the model and any installed programs are kept

model_id=${LOCAL_MODEL:-HuggingFaceTB/SmolLM2-360M-Instruct}
model_id=$(printf %s "$model_id" | tr -d '[:space:]' | sed 's|/*$||')
model_name=$(printf %s "$model_id" | tr '/[:upper:]' '-[:lower:]')
cache=${LOCAL_MODEL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/deepseek-typed}
servers=()

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }

stop_servers() {
  for pid in ${servers[@]+"${servers[@]}"}; do
    kill "$pid" 2>/dev/null && wait "$pid" 2>/dev/null || true
  done
  servers=()
}
trap stop_servers EXIT
trap 'exit 130' INT TERM

mkdir -p "$cache"
cache=$(cd "$cache" && pwd)
command -v curl >/dev/null || fail "this script needs curl"

# need PROGRAM PACKAGE VERSION: takes PROGRAM from PATH, or installs PACKAGE from conda-forge.
need() {
  local program=$1 prefix=$cache/programs/$2 spec="$2=$3" installer
  command -v "$program" >/dev/null && return
  if [ ! -x "$prefix/bin/$program" ]; then
    installer=$(command -v micromamba || command -v mamba || command -v conda) ||
      fail "$program is not on PATH, and there is no micromamba, mamba or conda to install it with; install one of these"
    [ "$(uname)" != Linux ] || spec="$spec=cpu*"
    say "installing $2 from conda-forge into $prefix"
    "$installer" create -y -q -p "$prefix" --override-channels -c conda-forge "$spec" >&2 || fail "could not install $spec"
  fi
  PATH=$PATH:$prefix/bin
}

# Prints a loopback port that nothing listens on.
free_port() {
  local port
  while port=$((20000 + RANDOM % 10000)); (exec 3<>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

# serve LOG URL COMMAND...: starts a server, and waits until URL answers.
serve() {
  local log=$1 url=$2
  shift 2
  "$@" >"$log" 2>&1 &
  servers+=($!)
  for _ in $(seq 240); do
    curl -fs --noproxy '*' -o /dev/null "$url" && return
    kill -0 $! 2>/dev/null || break
    sleep 0.5
  done
  fail "the server did not start; see $log"
}

fetch_model() {
  local folder=$cache/models/$model_name file
  mkdir -p "$folder"
  for file in config.json generation_config.json tokenizer.json tokenizer_config.json model.safetensors; do
    [ ! -f "$folder/$file" ] || continue
    say "fetching $file of $model_id"
    curl -fL --progress-bar -o "$folder/$file.part" "https://huggingface.co/$model_id/resolve/main/$file" ||
      fail "could not fetch $file of $model_id from huggingface.co; check LOCAL_MODEL and the network"
    mv "$folder/$file.part" "$folder/$file"
  done
}

# start_ollama [PORT]: serves the model as $model_name at $ollama_url.
start_ollama() {
  need ollama ollama 0.24.0
  fetch_model
  OLLAMA_HOST=127.0.0.1:${1:-$(free_port)}
  export OLLAMA_HOST OLLAMA_MODELS=$cache/ollama OLLAMA_NO_CLOUD=1 no_proxy=127.0.0.1
  ollama_url=http://$OLLAMA_HOST/v1
  say "starting Ollama on $OLLAMA_HOST"
  serve "$cache/ollama.log" "http://$OLLAMA_HOST/api/version" ollama serve
  if ! ollama show "$model_name" >/dev/null 2>&1; then
    say "converting the model"
    printf 'FROM "%s"\n' "$cache/models/$model_name" >"$cache/Modelfile"
    ollama create "$model_name" -f "$cache/Modelfile" >"$cache/create.log" 2>&1 ||
      fail "Ollama could not convert $model_id; see $cache/create.log"
  fi
}

# Puts the model as Q8_0 into $gguf. Ollama must be running.
quantize() {
  local converted
  need llama-server llama.cpp 9222
  gguf=$cache/$model_name.gguf
  if [ ! -f "$gguf" ]; then
    say "quantizing the model"
    # Ollama's conversion names the wrong pre-tokenizer, which splits JSON badly.
    converted=$(ollama show --modelfile "$model_name" | sed -n 's/^FROM //p')
    llama-quantize --override-kv tokenizer.ggml.pre=str:smollm "$converted" "$gguf.part" Q8_0 >"$cache/quantize.log" 2>&1 ||
      fail "could not prepare the model; see $cache/quantize.log"
    mv "$gguf.part" "$gguf"
  fi
}
