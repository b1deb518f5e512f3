import pytest


@pytest.fixture
def write(tmp_path):
    """Save lines that are parted by " / " as a file."""

    def write(lines, name="trials.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(lines.replace(" / ", "\n") + "\n", encoding="utf-8")
        return path

    return write
