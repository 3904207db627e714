import subprocess

import pytest


@pytest.fixture
def applied(tmp_path):
    """Give what real `git apply` makes of a tree, or None if it refuses the patch."""
    count = iter(range(10_000))

    def apply(patch, tree):
        (folder := tmp_path / f"tree{next(count)}").mkdir()
        for name, content in tree.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode())
        env = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin:/usr/local/bin", "GIT_CEILING_DIRECTORIES": str(tmp_path)}
        done = subprocess.run(
            ("git", "apply", "--allow-empty"), input=patch, cwd=folder, env=env, capture_output=True, check=False
        )
        files = (path for path in folder.rglob("*") if path.is_file())
        return (
            None if done.returncode else {str(path.relative_to(folder)): path.read_bytes().decode() for path in files}
        )

    return apply


@pytest.fixture
def patch(program, tmp_path):
    """Give the exit code, the patch and the warnings of a path."""

    def make(path, **options):
        done = program("changes", path, "--patch", "-o", tmp_path / "out.diff", **options)
        return done.returncode, (tmp_path / "out.diff").read_bytes(), done.stderr

    return make
