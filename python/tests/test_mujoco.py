import os

import numpy as np
import pytest

os.environ.setdefault("MUJOCO_GL", "egl")

import mujoco
from fire_render.mujoco import MujocoWorlds

pytestmark = pytest.mark.filterwarnings("ignore:.*does not support batches:RuntimeWarning")

SIZE = (160, 120)
XML = """
<mujoco>
  <visual><quality offsamples="0" numslices="64" numstacks="64"/></visual>
  <asset>
    <texture name="grid" type="2d" builtin="checker" width="64" height="64" rgb1=".2 .3 .4" rgb2=".8 .8 .8"/>
    <material name="grid" texture="grid" texrepeat="4 4"/>
    <mesh name="wedge" vertex="0 0 0  .5 0 0  0 .4 0  0 0 .6  .3 .3 .3"/>
    <hfield name="hill" nrow="3" ncol="4" size=".5 .4 .3 .1" elevation="0 1 0 0  1 3 2 0  0 1 0 1"/>
  </asset>
  <worldbody>
    <light pos="0 0 4"/>
    <geom type="plane" size="3 3 .1" material="grid"/>
    <geom type="hfield" hfield="hill" pos="-1 1 .15"/>
    <geom type="box" size=".2 .2 .2" pos="0 -1 1" group="3"/>
    <camera name="front" pos="0 -3.2 2" xyaxes="1 0 0 0 .5 1"/>
    <camera name="calibrated" pos="3 0 2" xyaxes="0 1 0 -.5 0 1" resolution="160 120"
            sensorsize=".032 .024" focal=".03 .028" principal=".002 -.003"/>
    <body pos="0 0 .9" euler="0 0 20">
      <joint axis="0 1 0"/>
      <geom type="capsule" fromto="0 0 0 .8 0 0" size=".12" rgba="1 .2 .2 1"/>
      <body pos=".8 0 0" euler="30 0 0">
        <joint type="ball"/>
        <geom type="cylinder" size=".15 .25" pos=".3 0 0" euler="20 40 0" rgba=".2 1 .2 1"/>
        <geom type="ellipsoid" size=".3 .15 .2" pos=".3 .5 0"/>
        <camera name="wrist" pos="0 -1.5 .6" xyaxes="1 0 0 0 .5 1" fovy="70"/>
      </body>
    </body>
    <body pos="-.9 -.5 .6"><freejoint/><geom type="mesh" mesh="wedge" rgba=".2 .2 1 1"/></body>
    <body pos=".5 1 .5">
      <freejoint/>
      <geom type="box" size=".3 .2 .1"/>
      <geom type="sphere" size=".25" pos="0 0 .4" rgba="1 1 0 .3"/>
    </body>
  </worldbody>
</mujoco>
"""
CAMERAS = ["front", "calibrated", "wrist"]


def stepped(model, steps):
    data = mujoco.MjData(model)
    for _ in range(steps):
        mujoco.mj_step(model, data)
    mujoco.mj_forward(model, data)
    return data


def test_depth_and_ids_agree_with_mujocos_own_renderer(device):
    model = mujoco.MjModel.from_xml_string(XML)
    states = [stepped(model, steps) for steps in (0, 130)]
    worlds = MujocoWorlds(model, CAMERAS, count=2, size=SIZE, depth=True, ids=True, device=device)
    assert np.allclose(worlds.poses()[0, :, :3], states[0].xpos, atol=1e-6)
    worlds.update(states)
    pictures, seen = worlds.render(), set()
    with mujoco.Renderer(model, SIZE[1], SIZE[0]) as theirs:
        for index, (data, camera) in enumerate((a, b) for a in states for b in CAMERAS):
            theirs.update_scene(data, camera)
            theirs.enable_segmentation_rendering()
            ids = theirs.render()[..., 0] + 1
            theirs.enable_depth_rendering()
            depth = theirs.render()
            theirs.disable_depth_rendering()
            same = ids == pictures.ids[index]
            assert same.mean() > 0.998, camera
            error = np.abs(depth - pictures.depth[index])[same & (ids > 0)]
            assert np.median(error) < 5e-4 and np.quantile(error, 0.995) < 0.01, camera
            seen.update(pictures.ids[index].ravel().tolist())
    assert seen == {0, 1, 2, 4, 5, 6, 7, 8, 9}


SQUARE = """vertex="-1 -1 0  1 -1 0  1 1 0  -1 1 0  0 0 -.5" texcoord="0 1  1 1  1 0  0 0  0 0"
            face="0 1 2  0 2 3  1 0 4  2 1 4  3 2 4  0 3 4" """


@pytest.mark.parametrize("uniform", ["false", "true"])
@pytest.mark.parametrize(
    "geom", ['type="plane" size="1.5 1 .1"', 'type="plane" size="0 0 .1"', 'type="mesh" mesh="m"']
)
def test_textures_lie_as_in_mujoco(device, geom, uniform):
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
      <visual><quality offsamples="0"/></visual>
      <asset>
        <texture name="t" type="2d" builtin="checker" width="64" height="64" rgb1="1 0 0" rgb2="0 1 0"/>
        <material name="t" texture="t" texrepeat="2 1" texuniform="{uniform}"/>
        <mesh name="m" {SQUARE}/>
      </asset>
      <worldbody><camera pos="0 0 4"/><geom {geom} material="t"/></worldbody>
    </mujoco>""")
    ours = MujocoWorlds(model, 0, size=96, ids=True, device=device).render()[0]
    with mujoco.Renderer(model, 96, 96) as renderer:
        renderer.update_scene(stepped(model, 0), 0)
        theirs = renderer.render()
    is_red = [(it[..., 0] > it[..., 1])[ours.ids > 0] for it in (ours.color, theirs)]
    assert 0.4 < is_red[0].mean() < 0.6 and (is_red[0] == is_red[1]).mean() > 0.93


def test_translucent_geoms_can_be_hidden(device):
    model = mujoco.MjModel.from_xml_string(XML)
    worlds = MujocoWorlds(model, "front", translucent="hide", ids=True, device=device)
    assert {8, 9} & set(worlds.render().ids.ravel().tolist()) == {8}


def test_wrong_arguments_are_named(device):
    model = mujoco.MjModel.from_xml_string(XML)
    for name, value in [("count", 2.5), ("groups", 1), ("groups", ["0"]), ("translucent", True)]:
        with pytest.raises((TypeError, ValueError), match=name):
            MujocoWorlds(model, np.int64(0), device=device, **{name: value})
    with pytest.raises(ValueError, match="call mj_forward"):
        MujocoWorlds(model, np.int64(0), device=device).update(mujoco.MjData(model))
    with pytest.raises(ValueError, match="no camera 'side'"):
        MujocoWorlds(model, ["side"], device=device)
    with pytest.raises(ValueError, match="data must be one MjData for each of 2"):
        MujocoWorlds(model, "front", count=2, device=device).update(stepped(model, 0))
