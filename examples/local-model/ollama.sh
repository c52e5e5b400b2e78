# Shell functions that fetch a small model and serve it with Ollama on loopback.
#
# Source this file from a Bash script, and call `start_ollama`. Every server that is started here
# is stopped when that script exits.
#
# It reads:
#   LOCAL_MODEL        a Hugging Face model whose weights are one model.safetensors
#   LOCAL_MODEL_CACHE  the folder for the model and for any programs that have to be installed
#
# It sets:
#   model_id           the model's name on Hugging Face
#   model_name         its name in Ollama
#   cache              the absolute path of the cache folder
#   ollama_url         the base URL of the API, after `start_ollama`
#   gguf               the path of the quantized model, after `quantize`

ollama_version=0.24.0
llama_cpp_version=9222

# A server has two minutes to start.
startup_polls=240
seconds_between_polls=0.5

server_pids=()

say() {
  printf '==> %s\n' "$*" >&2
}

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

is_on_path() {
  command -v "$1" >/dev/null
}

# install_package PACKAGE VERSION PREFIX PROGRAM: installs the package that has PROGRAM.
install_package() {
  local package=$1
  local spec="$package=$2"
  local prefix=$3
  local program=$4
  local installer

  if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
    fail "$program is not on PATH, and there is no micromamba, mamba or conda to install it with; install one of these"
  fi

  # On Linux there are GPU builds too, which are far larger.
  if [ "$(uname)" = Linux ]; then
    spec="$spec=cpu*"
  fi

  say "installing $package from conda-forge into $prefix"
  "$installer" create -y -q -p "$prefix" --override-channels -c conda-forge "$spec" >&2 ||
    fail "could not install $spec"
}

# need PROGRAM PACKAGE VERSION: takes PROGRAM from PATH, or else from conda-forge's PACKAGE.
need() {
  local program=$1
  local package=$2
  local version=$3
  local prefix=$cache/programs/$package

  if is_on_path "$program"; then
    return
  fi
  if [ ! -x "$prefix/bin/$program" ]; then
    install_package "$package" "$version" "$prefix" "$program"
  fi
  PATH=$PATH:$prefix/bin
}

is_port_in_use() {
  (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

# Prints a loopback port, from 20000 to 29999, that nothing listens on.
free_port() {
  local port
  while true; do
    port=$((20000 + RANDOM % 10000))
    if ! is_port_in_use "$port"; then
      echo "$port"
      return
    fi
  done
}

# serve LOG URL COMMAND...: starts a server, and waits until URL answers.
serve() {
  local log=$1
  local url=$2
  shift 2

  "$@" >"$log" 2>&1 &
  local pid=$!
  server_pids+=("$pid")

  for _ in $(seq "$startup_polls"); do
    if curl -fs --noproxy '*' -o /dev/null "$url"; then
      return
    fi
    # There is no use in waiting for a server that has exited.
    if ! kill -0 "$pid" 2>/dev/null; then
      break
    fi
    sleep "$seconds_between_polls"
  done
  fail "the server did not start; see $log"
}

stop_servers() {
  local pid
  # Under `set -u`, the Bash 3 of macOS takes an empty array for an unset one. Hence this form.
  for pid in ${server_pids[@]+"${server_pids[@]}"}; do
    if kill "$pid" 2>/dev/null; then
      wait "$pid" 2>/dev/null || true
    fi
  done
  server_pids=()
}

# Downloads those of the model's files that the cache lacks.
fetch_model() {
  local folder=$cache/models/$model_name
  local file
  mkdir -p "$folder"

  for file in config.json generation_config.json tokenizer.json tokenizer_config.json model.safetensors; do
    if [ -f "$folder/$file" ]; then
      continue
    fi
    # A file gets its name only when it is whole, so an interrupted download is done again.
    say "fetching $file of $model_id"
    curl -fL --progress-bar -o "$folder/$file.part" "https://huggingface.co/$model_id/resolve/main/$file" ||
      fail "could not fetch $file of $model_id from huggingface.co; check LOCAL_MODEL and the network"
    mv "$folder/$file.part" "$folder/$file"
  done
}

# Converts the downloaded model to Ollama's format, unless Ollama has it already.
import_model() {
  if ollama show "$model_name" >/dev/null 2>&1; then
    return
  fi

  say "converting the model"
  printf 'FROM "%s"\n' "$cache/models/$model_name" >"$cache/Modelfile"
  ollama create "$model_name" -f "$cache/Modelfile" >"$cache/create.log" 2>&1 ||
    fail "Ollama could not convert $model_id; see $cache/create.log"
}

# start_ollama [PORT]: serves the model as $model_name at $ollama_url.
start_ollama() {
  need ollama ollama "$ollama_version"
  fetch_model

  local port=${1:-$(free_port)}
  export OLLAMA_HOST=127.0.0.1:$port
  export OLLAMA_MODELS=$cache/ollama
  export OLLAMA_NO_CLOUD=1
  export no_proxy=127.0.0.1
  ollama_url=http://$OLLAMA_HOST/v1

  say "starting Ollama on $OLLAMA_HOST"
  serve "$cache/ollama.log" "http://$OLLAMA_HOST/api/version" ollama serve
  import_model
}

# Writes the model with 8-bit weights (Q8_0) to $gguf. Ollama must be running.
quantize() {
  local converted
  need llama-server llama.cpp "$llama_cpp_version"

  gguf=$cache/$model_name.gguf
  if [ -f "$gguf" ]; then
    return
  fi

  say "quantizing the model"
  converted=$(ollama show --modelfile "$model_name" | sed -n 's/^FROM //p')
  # Ollama's conversion names the wrong pre-tokenizer, which splits JSON badly.
  llama-quantize --override-kv tokenizer.ggml.pre=str:smollm "$converted" "$gguf.part" Q8_0 >"$cache/quantize.log" 2>&1 ||
    fail "could not prepare the model; see $cache/quantize.log"
  mv "$gguf.part" "$gguf"
}

# What follows runs when the file is sourced.

trap stop_servers EXIT
trap 'exit 130' INT TERM

# A pasted name may have spaces around it, or a slash at its end.
model_id=${LOCAL_MODEL:-HuggingFaceTB/SmolLM2-360M-Instruct}
model_id=$(printf %s "$model_id" | tr -d '[:space:]' | sed 's|/*$||')
model_name=$(printf %s "$model_id" | tr '/[:upper:]' '-[:lower:]')

cache=${LOCAL_MODEL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/deepseek-typed}
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)

if ! is_on_path curl; then
  fail "this script needs curl"
fi
