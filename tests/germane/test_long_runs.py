"""Threads, executors, interruptions and checkpoints."""

import json
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
import types
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

import germane
import relevance
import stopping
from germane.cli import run
from germane.run import Runtime, checkpoint
from germane.run.progress import Progress

STORED = Path(__file__).parent / "stored"
METHODS = [{}, {"search": "forward", "stop": "permutation", "max_features": 3}]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals or fork")

X = np.random.default_rng(0).normal(size=(300, 70))
y = X[:, 1] + X[:, 40] ** 2 + np.sin(2 * X[:, 69])


@pytest.fixture
def after_first_step(monkeypatch):
    """Arrange for something to happen once a run has finished its first step."""

    def arrange(action):
        monkeypatch.setattr(Progress, "say", lambda _, status: status.startswith("Step 1:") and action())

    return arrange


def interrupt():
    raise KeyboardInterrupt


def process_pool():
    return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    with distributed.Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        yield client


class Recording(ThreadPoolExecutor):
    """Keeps the size of each task as it would travel."""

    def __init__(self):
        super().__init__(1)
        self.sizes = []

    def submit(self, *task):
        self.sizes.append(len(pickle.dumps(task)))
        return super().submit(*task)


def test_map_keeps_the_order_and_draws_tasks_lazily():
    tasks = iter(range(1000))
    with Runtime(threads=2) as runtime:
        results = runtime.map(abs, tasks)
        assert [next(results) for _ in range(5)] == [0, 1, 2, 3, 4]
        assert next(tasks) < 20
        assert list(runtime.map(lambda _: threading.current_thread(), [0])) == [threading.current_thread()]


def test_spread_batches_equal_one_batch_and_carry_only_their_columns():
    rng = np.random.default_rng(1)
    wide = np.c_[rng.normal(size=(300, 399)), rng.integers(0, 3, 300)]
    layout = {"groups": [(j,) for j in range(397)] + [(398, 397), (399,)], "categorical": (399,)}
    base, additions = (398, 7), [(j,) for j in range(8, 398)]
    with Recording() as executor, Runtime(executor=executor) as runtime:
        spread = runtime.bind(relevance.DeltaTest())(wide, y, **layout)(base, additions)
    assert (
        spread.tolist()
        == relevance.scorer(relevance.DeltaTest(), wide, y, **layout)(base, additions).tolist()
    )
    assert max(executor.sizes) < wide.nbytes / 8


def test_a_process_pool_gives_the_serial_result_and_raises_once_broken(after_first_step):
    with process_pool() as pool:
        for method in METHODS:
            assert germane.select(X, y, executor=pool, **method) == germane.select(X, y, threads=1, **method)
        first = germane.select(X, y).steps[:1]
        after_first_step(lambda: pool.submit(os._exit, 1).exception())
        with pytest.raises(BrokenExecutor) as caught:
            germane.select(X, y, executor=pool)
    assert (caught.value.result.steps, caught.value.result.complete) == (first, False)


@pytest.mark.parametrize("method", METHODS)
def test_dask_gives_the_serial_result(client, method):
    assert germane.select(X, y, executor=client.get_executor(), **method) == germane.select(X, y, **method)


def test_the_command_line_runs_on_a_scheduler(client, tmp_path, capsys):
    pd.DataFrame(X).assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    arguments = ["select", str(tmp_path / "table.csv"), "--target", "y", "--json"]
    before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
    assert run([*arguments, "--scheduler", client.scheduler.address]) == 0
    assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before
    on_cluster = capsys.readouterr().out
    assert run(arguments) == 0
    assert on_cluster == capsys.readouterr().out


@pytest.fixture(scope="module")
def long_table():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(50_000, 6))
    return table, table[:, 0] + 0.03 * table[:, 1] + rng.normal(size=len(table))


@posix_only
@pytest.mark.parametrize("moment", ["submit", "scatter"])
def test_dask_survives_a_worker_killed_with_its_data(client, long_table, monkeypatch, moment):
    expected, calls, original = germane.select(*long_table), count(), getattr(client, moment)
    workers = client.run(os.getpid)

    def kill_once(*arguments, **options):
        if next(calls) == 3:
            os.kill(workers[options["workers"][0]], signal.SIGKILL)
        return original(*arguments, **options)

    monkeypatch.setattr(client, moment, kill_once)
    assert germane.select(*long_table, executor=client.get_executor()) == expected
    client.wait_for_workers(2)
    assert client.run(os.getpid) != workers


def test_dask_sends_each_block_to_a_worker_once_and_takes_it_back(client, long_table, monkeypatch):
    sent, tasks, scatter, submit = [], [], client.scatter, client.submit

    def noting_data(parcel, **options):
        if isinstance(parcel.value, stopping.Block):
            sent.append((parcel.value.features.columns.line[0, :3].tobytes(), *options["workers"]))
        return scatter(parcel, **options)

    def noting_tasks(function, data, *parcels, **options):
        tasks.append(len(data))
        return submit(function, data, *parcels, **options)

    monkeypatch.setattr(client, "scatter", noting_data)
    monkeypatch.setattr(client, "submit", noting_tasks)
    assert germane.select(*long_table, executor=client) == germane.select(*long_table)
    assert len(set(sent)) == len(sent) >= 3 and len({worker for _, worker in sent}) == 2
    assert len(tasks) > 2 * len(sent) and max(tasks) < long_table[0].nbytes / 20
    deadline = time.monotonic() + 10
    while any(client.has_what().values()):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_an_error_on_a_dask_worker_is_raised_here(client):
    with Runtime(executor=client) as runtime, pytest.raises(ZeroDivisionError):
        list(runtime.map(lambda task: 1 / task, range(3)))


def test_work_that_an_ended_run_left_behind_gives_up():
    with Runtime(threads=2) as runtime:
        pass
    with pytest.raises(CancelledError):
        list(runtime.map(abs, range(5)))


def test_several_threads_at_once_agree_and_leave_blas_as_it_was():
    expected, before = germane.select(X, y), threadpool_info()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: germane.select(X, y), range(3))) == [expected] * 3
    assert threadpool_info() == before


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_works_after_a_fork():
    expected = germane.select(X, y, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(germane.select, (X, y), {"threads": 2}).get(120) == expected


@posix_only
def test_ctrl_c_does_not_wait_for_the_work_in_hand():
    release = threading.Event()

    def steps():
        yield "finished"
        os.kill(os.getpid(), signal.SIGINT)
        yield release.wait(60)

    seen, previous = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), Runtime() as runtime:
        seen.extend(runtime.interruptible(steps()))
    signal.signal(signal.SIGINT, previous)
    release.set()
    assert seen == ["finished"]


@pytest.mark.parametrize("method", METHODS)
def test_an_interrupted_run_keeps_its_steps_and_resumes(method, tmp_path, after_first_step, monkeypatch):
    expected, path = germane.select(X, y, **method), tmp_path / "run.jsonl"
    after_first_step(interrupt)
    with pytest.raises(KeyboardInterrupt) as caught:
        germane.select(X, y, checkpoint=path, **method)
    assert caught.value.result.steps == expected.steps[:1]
    assert str(caught.value.result).startswith("Unfinished")
    monkeypatch.undo()
    assert germane.select(X, y, checkpoint=path, **method) == expected
    with Recording() as executor:
        assert germane.select(X, y, checkpoint=path, executor=executor, **method) == expected
    assert executor.sizes == []


def test_ctrl_c_on_the_command_line_prints_the_finished_steps(tmp_path, after_first_step, capsys):
    pd.DataFrame(X).assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    after_first_step(interrupt)
    assert (
        run(["select", str(tmp_path / "table.csv"), "-t", "y", "--json", "--output", str(tmp_path / "o.csv")])
        == 130
    )
    content = json.loads(capsys.readouterr().out)
    assert (len(content["features"]), content["complete"]) == (1, False)
    assert not (tmp_path / "o.csv").exists()


KILLED_RUN = """
import os, numpy, germane, germane.run.progress
germane.run.progress.Progress.say = lambda _, status: status.startswith("Step 2") and os.kill(os.getpid(), 9)
germane.select(numpy.load("X.npy"), numpy.load("y.npy"), checkpoint="run.jsonl")
"""


@posix_only
def test_a_killed_run_resumes_even_from_a_torn_line(tmp_path):
    np.save(tmp_path / "X.npy", X)
    np.save(tmp_path / "y.npy", y)
    assert subprocess.run([sys.executable, "-c", KILLED_RUN], cwd=tmp_path).returncode == -signal.SIGKILL
    path = tmp_path / "run.jsonl"
    path.write_bytes(path.read_bytes()[:-20])
    with Recording() as resumed, Recording() as afresh:
        assert germane.select(X, y, checkpoint=path, executor=resumed) == germane.select(
            X, y, executor=afresh
        )
    assert 0 < len(resumed.sizes) < len(afresh.sizes)
    assert all(json.loads(line) for line in path.read_text().splitlines())


def test_a_checkpoint_of_another_run_is_refused(tmp_path):
    germane.select(X, y, checkpoint=(path := tmp_path / "run.jsonl"))
    saved = path.read_bytes()
    for change, cause in [
        ({"y": np.r_[y[:-1], 0]}, "data"),
        ({"alpha": 0.1}, "alpha"),
        ({"seed": 1}, "seed"),
    ]:
        with pytest.raises(ValueError, match=f"differs in {cause}"):
            germane.select(**{"X": X, "y": y, "checkpoint": path, **change})
    assert path.read_bytes() == saved


def test_a_checkpoint_tells_two_functions_of_one_name_apart(tmp_path):
    options = {"search": "forward", "stop": "size", "max_features": 1, "checkpoint": tmp_path / "run.jsonl"}
    germane.select(X, y, criterion=lambda X, y: X.max(), **options)
    with pytest.raises(ValueError, match="criterion"):
        germane.select(X, y, criterion=lambda X, y: X.min(), **options)


@pytest.mark.parametrize("content", [b"a,b\n1,2\n", b'{"version": 1}\n', b"[]", b"\xff\xfe\x00"])
def test_a_file_that_is_no_checkpoint_is_left_alone(tmp_path, content):
    (path := tmp_path / "precious").write_bytes(content)
    with pytest.raises(ValueError, match="not a checkpoint"):
        germane.select(X, y, checkpoint=path)
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    ("name", "method"), [("default", {}), ("scored", {"criterion": "delta", "stop": "rising"})]
)
def test_a_checkpoint_of_the_first_release_opens_and_its_answers_are_computed_again(name, method, tmp_path):
    table = np.random.default_rng(0).normal(size=(120, 4))
    target = table[:, 1] + table[:, 3] ** 2
    table[::9, 0] = np.nan
    select = partial(germane.select, table, target, **method)
    path = Path(shutil.copy(STORED / f"checkpoint-1-{name}.jsonl", tmp_path))
    written = path.read_bytes()
    with pytest.raises(ValueError, match="differs in seed"):
        select(checkpoint=path, seed=1)
    with Recording() as first, Recording() as second, Recording() as afresh:
        assert select(checkpoint=path, executor=first) == select(executor=afresh)
        assert select(checkpoint=path, executor=second) == select()
    assert (len(first.sizes), second.sizes) == (len(afresh.sizes), [])
    assert path.read_bytes().startswith(written)


def tasks_to_finish(path):
    with Recording() as executor:
        result = germane.select(X, y, checkpoint=path, executor=executor)
    assert result == germane.select(X, y)
    return len(executor.sizes)


def test_answers_of_another_algorithm_are_computed_again(tmp_path, monkeypatch):
    everything = tasks_to_finish(path := tmp_path / "run.jsonl")
    monkeypatch.setattr(checkpoint, "ALGORITHM", checkpoint.ALGORITHM + 1)
    assert [tasks_to_finish(path), tasks_to_finish(path)] == [everything, 0]


@pytest.mark.parametrize("damage", ["numbers", "line"])
def test_only_a_damaged_answer_is_computed_again(damage, tmp_path):
    everything = tasks_to_finish(path := tmp_path / "run.jsonl")
    header, first, *others = path.read_text().splitlines()
    entry = json.loads(first)
    entry["arrays"][1]["base64"] = entry["arrays"][0]["base64"]
    broken = json.dumps(entry) if damage == "numbers" else first[:40]
    path.write_text("\n".join([header, broken, *others, ""]))
    assert 0 < tasks_to_finish(path) < everything
    assert tasks_to_finish(path) == 0


def test_a_users_functions_stay_on_the_calling_thread():
    seen = set()

    def criterion(X, y):
        seen.add(threading.current_thread())
        return abs(np.corrcoef(X[:, 0], y)[0, 1])

    def rule(claim, trial):
        seen.add(threading.current_thread())
        return claim.gain > 0.1

    class Mean:
        def fit(self, X, y):
            seen.add(threading.current_thread())

        def predict(self, X):
            return X.mean(axis=1)

    for method in [
        {"stop": partial(stopping.conditional_test, adjustment=stopping.Regressor(Mean()))},
        {"criterion": criterion, "search": "stepwise"},
        {
            "method": germane.Stepwise(
                partial(stopping.conditional_test, partial(relevance.scorer, criterion))
            )
        },
        {"stop": stopping.AllOf([stopping.Rising(), rule])},
    ]:
        germane.select(X, y, threads=2, **method)
        germane.frequencies(X[:100, :4], y[:100], runs=2, threads=2, **method)
    assert seen == {threading.current_thread()}


LATE_THREAD = """
import threading, numpy, germane
def work():
    threading.main_thread().join()
    X = numpy.random.default_rng(0).normal(size=(2000, 40))
    for method in {}, {"criterion": "mi", "stop": "rising"}, {"criterion": "r2", "stop": "gain"}:
        print(germane.select(X, X[:, 1] + X[:, 2], threads=2, **method).indices in ([1, 2], [2, 1]))
threading.Thread(target=work).start()
"""


@pytest.mark.skipif(
    sys.version_info[:2] == (3, 12) and sys.version_info[2] < 3, reason="starts no late thread"
)
def test_it_works_in_a_thread_that_outlives_the_main_script():
    done = subprocess.run([sys.executable, "-c", LATE_THREAD], capture_output=True, text=True, timeout=300)
    assert done.stdout.split() == ["True"] * 3, done.stderr


def test_progress_goes_to_standard_error_only_when_asked_for(capsys):
    germane.select(X, y)
    assert capsys.readouterr() == ("", "")
    result = germane.select(X, y, progress=True)
    out, err = capsys.readouterr()
    assert (out, err.count("Step ")) == ("", len(result.steps))


def test_progress_in_a_terminal_shows_names_as_text(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with Runtime(progress=True) as runtime:
        runtime.progress.say("[bold]x\x1b[31m")
    assert r"[bold]x\x1b[31m" in capsys.readouterr().err


def test_progress_in_a_notebook_is_one_display_that_is_cleared():
    shell = pytest.importorskip("IPython.core.interactiveshell").InteractiveShell
    shown, notebook = [], shell.instance()
    notebook.kernel = types.SimpleNamespace()
    notebook.display_pub.publish = lambda data, update=False, **_: shown.append((data["text/plain"], update))
    try:
        germane.select(X, y, progress=True)
    finally:
        shell.clear_instance()
    assert shown[0][0].startswith("Searching 70 features")
    assert [update for _, update in shown].count(False) == 1
    assert shown[-1] == ("", True)
