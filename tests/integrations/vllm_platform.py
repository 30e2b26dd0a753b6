"""vLLM's CPU platform, less its demands on a worker that computes. See vllm_worker.py."""

from vllm.platforms.cpu import CpuPlatform


class Platform(CpuPlatform):
    @classmethod
    def check_and_update_config(cls, vllm_config):
        pass

    @classmethod
    def update_block_size_for_backend(cls, vllm_config):
        pass


def select():
    return "vllm_platform.Platform"
