import itertools
import os
import signal
import threading

import numpy as np
import pytest

import maskwright as mw


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_a_child_can_use_what_another_thread_was_using(vocabulary):
    compiler = mw.Compiler(vocabulary)
    numbers = itertools.count()
    latest = 0
    stop = threading.Event()

    def use(number):
        constraint = compiler.regex(f"{number}(a|b)*a(a|b){{8}}")
        constraint.matcher(max_tokens=50).fill_mask(np.zeros(constraint.mask_words, np.int32))

    def keep_compiling():
        nonlocal latest
        while not stop.is_set():
            latest = next(numbers)
            use(latest)

    thread = threading.Thread(target=keep_compiling)
    thread.start()
    try:
        for _ in range(20):
            if (child := os.fork()) == 0:
                status = 1
                try:
                    signal.signal(signal.SIGALRM, signal.SIG_DFL)
                    signal.alarm(30)
                    use(latest)
                    status = 0
                finally:
                    os._exit(status)
            assert os.waitpid(child, 0)[1] == 0
    finally:
        stop.set()
        thread.join()
