"""Serves SmolLM2 with llama.cpp, on one thread. Any arguments go to llama-server.

The first run downloads the model from Hugging Face, and converts it to llama.cpp's format.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import gguf
import huggingface_hub
import numpy as np
import safetensors

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "smollm2-135m-instruct"
PORT = 8089
CACHE = Path(os.environ.get("MODEL_DIR", Path.home() / ".cache" / "tellwhy-examples"))


def add_shape(writer: gguf.GGUFWriter, config: dict[str, int]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text(encoding="utf-8"))
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)


def add_weights(writer: gguf.GGUFWriter, source: Path, config: dict[str, int]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    stored = (source / "model.safetensors").read_bytes()
    for name, tensor in sorted(safetensors.deserialize(stored)):  # type: ignore[no-untyped-call, unused-ignore]
        # The weights are bfloat16, which NumPy lacks. Each is the upper half of a float32.
        halves = np.frombuffer(tensor["data"], dtype=np.uint16)
        weights = (halves.astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring rows of a head together, and Transformers the head's two halves.
            by_half = weights.reshape(-1, 2, head_size // 2, weights.shape[1])
            weights = by_half.swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        new_name = names[name.removesuffix(".weight")] + ".weight"
        writer.add_tensor(new_name, gguf.quantize(weights, kind), raw_dtype=kind)


def get_model() -> Path:
    """Does for this one model what llama.cpp's convert_hf_to_gguf.py does, without needing PyTorch."""
    path = CACHE / f"{NAME}-q8_0.gguf"
    if path.exists():
        return path
    for file in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        huggingface_hub.hf_hub_download(REPOSITORY, file, local_dir=CACHE / NAME)
    config = json.loads((CACHE / NAME / "config.json").read_text(encoding="utf-8"))
    partial = path.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, CACHE / NAME)
    add_weights(writer, CACHE / NAME, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return partial.rename(path)


def main() -> None:
    server = shutil.which("llama-server")
    if server is None:
        sys.exit("llama-server is not on the PATH. Install llama.cpp: https://github.com/ggml-org/llama.cpp")
    options = f"--alias {NAME} --port {PORT} --threads 1 --parallel 1 --ctx-size 512 --cache-ram 0 --verbosity 1"
    command = [server, "--model", str(get_model()), *options.split(), *sys.argv[1:]]
    print(f"Serving {NAME} at http://127.0.0.1:{PORT}/v1", flush=True)
    os.execv(server, command)


if __name__ == "__main__":
    main()
