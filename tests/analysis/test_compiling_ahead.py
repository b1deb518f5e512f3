import time

import numba

from inducta.studies.compiling import compiling_ahead


def test_helpers_start_only_on_compiling_and_leave_the_first_call_alone(tmp_path):
    def calls(*names):
        return [f"open({str(tmp_path / name)!r}, 'w')" for name in names]

    with compiling_ahead(calls("a", "b"), jobs=2), compiling_ahead(calls("c", "d"), jobs=1):
        pass
    with compiling_ahead(calls("e", "f"), jobs=1), compiling_ahead(calls("first", "last"), jobs=2):
        numba.njit(lambda: 1)()
        deadline = time.monotonic() + 60
        while not (tmp_path / "last").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
    assert [file.name for file in tmp_path.iterdir()] == ["last"]
