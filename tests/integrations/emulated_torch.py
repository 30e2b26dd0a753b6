"""Makes real torch tensors look as if they were on CUDA device 0.

Their memory is the host's, which the emulated kernels can read. Those run only when their stream is
waited for, and that happens before each torch operation on a device tensor, as a stream's order
would have it. Of those operations, a graph captures only `long`, with which mw.sample ends.
"""

import contextlib
import ctypes
from types import SimpleNamespace
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from maskwright import _core

GPU = torch.device("cuda", 0)
DLPACK_CUDA = 2
LIBRARY = ctypes.CDLL(_core.__file__)
HAS_KERNELS = hasattr(LIBRARY, "emulated_stream")


def address(tensor):
    return tensor.untyped_storage().data_ptr()


def tensors_in(*values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


class Stream:
    """Without the emulated kernels, nothing is ever queued on it."""

    def __init__(self):
        self.cuda_stream = 0
        if HAS_KERNELS:
            LIBRARY.emulated_stream.restype = ctypes.c_void_p
            self.cuda_stream = LIBRARY.emulated_stream()
        self.handle = ctypes.c_void_p(self.cuda_stream)

    def wait(self):
        assert not HAS_KERNELS or LIBRARY.emulated_wait(self.handle) == 0

    def begin_capture(self):
        assert LIBRARY.emulated_begin_capture(self.handle) == 0

    def end_capture(self):
        """Returns a function that runs what was captured."""
        graph = ctypes.c_void_p()
        assert LIBRARY.emulated_end_capture(self.handle, ctypes.byref(graph)) == 0

        def replay():
            assert LIBRARY.emulated_replay(graph, self.handle) == 0
            self.wait()

        return replay


class EmulatedGpu(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.stream = Stream()
        self.on_device, self.pinned = {}, {}  # By address. They are kept, so none is reused.
        self.captured = None
        self.blocking_uploads = 0
        self.uploaded_bytes = 0

    def __torch_function__(self, function, types, arguments=(), options=None):
        options = dict(options or {})
        inputs = tensors_in(arguments, options)
        is_on_device = any(address(tensor) in self.on_device for tensor in inputs)
        if function in (torch.Tensor.device.__get__, torch.Tensor.is_cuda.__get__) and is_on_device:
            return GPU if function == torch.Tensor.device.__get__ else True
        if function is torch.Tensor.__dlpack__ and is_on_device:
            return self._export(arguments[0])
        if function is torch.Tensor.pin_memory:
            return self._place(arguments[0].clone(), self.pinned)
        if is_on_device and self.captured is None:
            self.stream.wait()
        if function is torch.Tensor.cpu:
            return arguments[0].clone()
        if function is torch.Tensor.to:
            return self._move(*arguments, **options)

        is_pinned = options.pop("pin_memory", False)
        if str(options.get("device")).startswith("cuda"):
            options["device"], is_on_device = "cpu", True
        result = function(*arguments, **options)
        for tensor in tensors_in(result) if is_on_device or is_pinned else ():
            self._place(tensor, self.pinned if is_pinned else self.on_device)
        if self.captured is not None and function is torch.Tensor.long:
            self.captured += [self.stream.end_capture(), lambda: result.copy_(arguments[0])]
            self.stream.begin_capture()
        return result

    @staticmethod
    def _place(tensor, memory):
        if address(tensor):
            memory[address(tensor)] = tensor
        return tensor

    def _move(self, tensor, *arguments, **options):
        device, dtype, non_blocking, _ = torch._C._nn._parse_to(*arguments, **options)
        was_on_device = address(tensor) in self.on_device
        is_on_device = was_on_device if device is None else device.type == "cuda"
        if is_on_device and not was_on_device:
            self.uploaded_bytes += tensor.nbytes
            self.blocking_uploads += not (non_blocking and address(tensor) in self.pinned)
        moved = tensor.to(dtype or tensor.dtype, copy=is_on_device != was_on_device)
        return self._place(moved, self.on_device) if is_on_device else moved

    @staticmethod
    def _export(tensor):
        capsule = torch.utils.dlpack.to_dlpack(tensor)
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        after_data = pointer(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)
        (ctypes.c_int32 * 2).from_address(after_data)[:] = [DLPACK_CUDA, GPU.index]
        return capsule

    @contextlib.contextmanager
    def capture(self, graph):
        self.stream.wait()
        steps = self.captured = []
        self.stream.begin_capture()
        yield
        steps.append(self.stream.end_capture())
        self.captured = None
        graph.replay = lambda: [step() for step in steps]


@contextlib.contextmanager
def emulated_gpu():
    gpu = EmulatedGpu()
    with (
        mock.patch.multiple(
            torch.cuda,
            _lazy_init=lambda: None,
            current_device=lambda: 0,
            current_stream=lambda device=None: gpu.stream,
            is_current_stream_capturing=lambda: gpu.captured is not None,
            CUDAGraph=SimpleNamespace,
            graph=gpu.capture,
        ),
        gpu,
    ):
        yield gpu
        gpu.stream.wait()


def through_the_gpu(processor):
    """A logits processor for a model on the CPU, which shows `processor` its scores on the GPU."""

    def process(input_ids, scores):
        with emulated_gpu():
            result = processor(input_ids.to(GPU), scores.to(GPU))
            assert result.is_cuda
            return result.cpu()

    return process
