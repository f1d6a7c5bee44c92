"""llama.cpp's server on loopback, with a small model."""

import json
from contextlib import contextmanager

import gguf
from safetensors.torch import load_file

from skillrail.sdk.models import fetch_model
from tests.cluster import Process, free_port, until
from tests.operations.servers import answers, program

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "llama-key"


@contextmanager
def llama_server(folder, context_tokens):
    """Gives the base URL."""
    server, port = program("llama-server"), free_port()
    _write_gguf(fetch_model(MODEL, ["*.json", "*.txt", "*.safetensors"], print), folder / "m.gguf")
    options = {"model": folder / "m.gguf", "host": "127.0.0.1", "port": port, "api-key": KEY}
    options |= {"ctx-size": context_tokens, "parallel": 1, "threads": 1}
    command = [server, *(part for k, v in options.items() for part in (f"--{k}", str(v)))]
    process = Process(command, folder / "server.log")

    def is_up():
        assert process.popen.poll() is None, process.log.read_text()
        return answers(f"http://127.0.0.1:{port}/health")

    try:
        until(is_up)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()


def _write_gguf(source, target):
    """The model's makers publish it as safetensors, which llama.cpp does not read."""
    config = json.loads((source / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary = json.loads((source / "vocab.json").read_text())
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if t.startswith("<|") else kinds.NORMAL for t in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(source / "model.safetensors").items():
        weights = (tensor.half() if tensor.ndim > 1 else tensor.float()).numpy()
        if count := heads.get(name.split(".")[-2]):  # the two rotate positions in another order
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
