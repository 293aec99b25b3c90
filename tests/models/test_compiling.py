import shutil
import subprocess
import sys

from models import compiling


def test_a_kept_kernel_is_compiled_again_when_a_file_that_it_imports_changes(tmp_path):
    package = tmp_path / "models"
    package.mkdir()
    shutil.copy(compiling.__file__, package)
    (package / "__init__.py").touch()
    (package / "kernel.py").write_text(
        "from models.compiling import compile_and_keep\nfrom models.sizes import SIZE\n"
        "@compile_and_keep\ndef size():\n    return SIZE\nprint(size())\n"
    )
    for size in (32, 64):
        (package / "sizes.py").write_text(f"SIZE = {size}")
        assert int(subprocess.check_output([sys.executable, "-B", "-c", "import models.kernel"], cwd=tmp_path)) == size
