import subprocess
import sys

INNER = "from asmpipe.jit import kernel\nSTEP = {}\n@kernel\ndef inner(x):\n    return x * {}\n"
OUTER = """from asmpipe.jit import kernel
from inner import STEP, inner
@kernel
def outer(x):
    return inner(x) + STEP
"""


def test_cached_machine_code_follows_the_content_of_imported_kernels(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)

    def run(step, factor):
        (tmp_path / "inner.py").write_text(INNER.format(step, factor))
        code = "from outer import outer; print(outer(1), len(outer.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path).split()

    assert run(10, 2) == [b"12", b"0"]
    assert run(10, 2) == [b"12", b"1"]
    assert run(10, 3) == [b"13", b"0"]
