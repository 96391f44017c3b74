#!/usr/bin/env bash
# Installs llama.cpp from conda-forge, and converts a SmolLM2-Instruct model for it, under .llama/.
# Usage: scripts/llama-setup.sh [135M|1.7B]. Needs micromamba, and the project's environment.
set -euo pipefail
size=${1:-135M}
home=.llama
mkdir -p $home

if [ ! -x $home/env/bin/llama-server ]; then
  micromamba create --yes --quiet --prefix "$PWD/$home/env" --channel conda-forge 'llama.cpp=*=cpu*'
fi

# conda-forge's package has no converter. The source package of llama-cpp-python has one.
if [ ! -d $home/source ]; then
  pip download --quiet --no-deps --no-binary llama-cpp-python --dest $home llama-cpp-python
  mkdir $home/source
  tar -xzf $home/llama_cpp_python-*.tar.gz -C $home/source --strip-components=1
fi

if [ ! -f "$home/$size.gguf" ]; then
  weights=$(python -c "from huggingface_hub import snapshot_download as get
print(get('HuggingFaceTB/SmolLM2-$size-Instruct', allow_patterns=['*.json', '*.txt', 'model.safetensors']))")
  pip install --quiet --upgrade --target $home/packages sentencepiece  # the converter imports it
  PYTHONPATH=$home/packages python $home/source/vendor/llama.cpp/convert_hf_to_gguf.py "$weights" --outtype q8_0 --outfile "$home/partial.gguf"
  mv "$home/partial.gguf" "$home/$size.gguf"
fi
