"""Pictures of glTF models and simulated worlds, as NumPy arrays or CUDA tensors.

Importing opens no device. `render` draws one file, and `Worlds` thousands of cameras at a time.
"""

from ._camera import Camera
from ._devices import DeviceInfo, devices
from ._look import Look, Sun
from ._native import CudaTensor, DeviceError, LoadError, Node, NotInBatchesError
from ._pictures import Picture, Pictures
from ._renderer import Renderer, render
from ._scene import Material, Mesh, Scene
from ._worlds import Worlds

__all__ = [
    "Camera",
    "CudaTensor",
    "DeviceError",
    "DeviceInfo",
    "LoadError",
    "Look",
    "Material",
    "Mesh",
    "Node",
    "NotInBatchesError",
    "Picture",
    "Pictures",
    "Renderer",
    "Scene",
    "Sun",
    "Worlds",
    "devices",
    "render",
]
