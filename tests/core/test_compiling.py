import os
import subprocess
import sys

import pytest

MODULE = "from feltbench.core import compiled\n\n@compiled\ndef twice(x):\n    return 2 * x\n"


@pytest.mark.slow
@pytest.mark.parametrize("is_writable", [True, False])
def test_code_is_compiled_whether_or_not_a_folder_can_keep_it(is_writable, tmp_path):
    (tmp_path / "solver.py").write_text(MODULE)
    # A file in a folder's place stops even root from writing there.
    (tmp_path / "home").touch()
    if not is_writable:
        (tmp_path / "__pycache__").touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "NUMBA_CACHE_DIR"), str(tmp_path / "home"))
    command = [sys.executable, "-c", "import solver; print(solver.twice(21))"]
    ended = subprocess.run(command, cwd=tmp_path, env=os.environ | homes, capture_output=True, text=True, check=False)
    assert (ended.stdout, ended.stderr) == ("42\n", "")
    assert any(tmp_path.rglob("*.nbi")) == is_writable
