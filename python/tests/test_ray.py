import json
import os
import shutil
import signal
import sys

import pytest
from conftest import KNIGHT, ROOT

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
sys.path.insert(0, str(ROOT / "python/examples"))

import ray
import ray_dataset


@pytest.fixture
def cluster():
    ray.init(
        address="local",
        num_cpus=2,
        num_gpus=0,
        include_dashboard=False,
        object_store_memory=100 << 20,
        runtime_env={"env_vars": {"PYTHONPATH": os.pathsep.join(sys.path)}},
        _node_ip_address="127.0.0.1",
    )
    yield
    ray.shutdown()


def files_in(folder):
    return {it.relative_to(folder): it.read_bytes() for it in folder.rglob("*") if it.is_file()}


def test_a_run_with_a_killed_worker_equals_an_undisturbed_one(tmp_path, cluster):
    models, killed = tmp_path / "models", tmp_path / "killed"
    (models / "more").mkdir(parents=True)
    for name in ["a", "b", "more/a", "more/c"]:
        shutil.copy(KNIGHT, models / f"{name}.glb")
    shutil.copy(ROOT / ".ci/triangle.gltf", models)
    (models / "broken.glb").write_bytes(KNIGHT.read_bytes()[:999])

    class Dying(ray_dataset.Draw):
        def draw(self, name):
            error = super().draw(name)
            if name == "more/a.glb" and not killed.exists():
                killed.touch()
                # As if it had died in the middle of a file.
                (self.out / name / "depth.npy").write_bytes(b"\x93NUM")
                os.kill(os.getpid(), signal.SIGKILL)
            return error

    for out, actor in [("calm", ray_dataset.Draw), ("disturbed", Dying)]:
        ray_dataset.run(models, tmp_path / out, 2, False, 2, 32, actor)
    calm = files_in(tmp_path / "calm")
    assert killed.exists() and len(calm) == 5 * 5 + 1
    assert files_in(tmp_path / "disturbed") == calm
    rows = json.loads((tmp_path / "calm/index.json").read_text())["models"]
    assert [row["model"] for row in rows if row["error"]] == ["broken.glb"]
