import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(os.name == "nt", reason="the command's place in the target folder differs")
def test_a_wheel_works_outside_the_checkout(corpus_file, tmp_path):
    def run(*arguments, **options):
        return subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True, **options)

    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", Path(__file__).parents[1])
    (wheel,) = tmp_path.glob("dist/*.whl")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", "site", wheel)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    home = Path(
        run(
            sys.executable, "-c", "import colligate; print(colligate.__path__[0])", env=environment
        ).stdout.strip()
    )
    assert home == tmp_path / "site/colligate"
    assert (home / "py.typed").exists()

    for first in (True, False):
        said = run(
            "site/bin/colligate", "learn", corpus_file, "-o", "model", "--effort", "quick", env=environment
        )
        assert said.stderr.count("Compiling") == first
    tree = run("site/bin/colligate", "parse", "model", "-", input="The dog saw a gull.", env=environment)
    assert re.match(r"\(S \(X\d \(T", tree.stdout)


def test_a_kernel_is_compiled_anew_when_what_it_imports_changes(tmp_path):
    (tmp_path / "scaling.py").write_text(
        "from colligate.base.kernels import kernel\nfrom factor import FACTOR\n\n"
        "@kernel\ndef scaled(x):\n    return FACTOR * x\n"
    )
    for factor in (2, 30):
        (tmp_path / "factor.py").write_text(f"FACTOR = {factor}")
        program = [sys.executable, "-c", "import scaling; print(scaling.scaled(1))"]
        assert int(subprocess.check_output(program, cwd=tmp_path)) == factor
