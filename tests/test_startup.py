import platform
import subprocess
import sys

import pytest

REPEATED_WORK = """
import resource, numpy as np, asmpipe.model

def faults():
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt

for _ in range(3):
    before = faults()
    images = [np.ones((377, 377), np.float32) for _ in range(8)]
    del images
print(faults() - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators have other rules")
def test_a_second_image_reuses_the_memory_of_the_first():
    pages = 8 * 377**2 * 4 // 4096
    assert int(subprocess.check_output([sys.executable, "-c", REPEATED_WORK])) < pages / 10
