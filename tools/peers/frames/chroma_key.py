"""Measures how much of each pixel a model covers, by drawing it in a key colour.

In an ordinary picture, a model cannot be told from the floor and shadows behind it.
A copy that only emits green can: the rest of the scene is grey, and samples are
averaged in linear light, so a pixel's excess of green is in proportion to its coverage.
"""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

# Dark enough that the tone mapper does not compress it.
KEY_GREEN = 0.5
# Less coverage than this is the tint of the light on grey, or rounding.
NOISE = 0.03
GLB_HEADER = struct.Struct("<4sIII4s")  # with the header of the JSON chunk


def key_material(original: dict[str, Any]) -> dict[str, Any]:
    """Keeps only what decides which pixels are drawn."""
    pbr = original.get("pbrMetallicRoughness", {})
    alpha = pbr.get("baseColorFactor", [1, 1, 1, 1])[3]
    black = {"baseColorFactor": [0, 0, 0, alpha], "metallicFactor": 0}
    kept = original.keys() & {"alphaMode", "alphaCutoff", "doubleSided"}
    return {name: original[name] for name in kept} | {
        "pbrMetallicRoughness": pbr | black,
        "emissiveFactor": [0, KEY_GREEN, 0],
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
    }


def write_keyed_model(model: Path, glb: Path) -> None:
    """Writes a self-contained copy of a glTF or GLB file in the key colour."""
    text, binary_chunk = model.read_bytes(), b""
    if text.startswith(b"glTF"):
        end = GLB_HEADER.size + GLB_HEADER.unpack_from(text)[3]
        text, binary_chunk = text[GLB_HEADER.size : end], text[end:]
    gltf = json.loads(text)

    for item in gltf.get("buffers", []) + gltf.get("images", []):
        if not item.get("uri", "data:").startswith("data:"):
            data = base64.b64encode((model.parent / unquote(item["uri"])).read_bytes())
            item["uri"] = f"data:application/octet-stream;base64,{data.decode()}"
    # The last one is for primitives that have no material.
    gltf["materials"] = list(map(key_material, [*gltf.get("materials", []), {}]))
    for mesh in gltf.get("meshes", []):
        for primitive in mesh["primitives"]:
            primitive.setdefault("material", len(gltf["materials"]) - 1)
    used = {*gltf.get("extensionsUsed", []), "KHR_materials_specular"}
    gltf["extensionsUsed"] = sorted(used)

    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    length = GLB_HEADER.size + len(text) + len(binary_chunk)
    header = GLB_HEADER.pack(b"glTF", 2, length, len(text), b"JSON")
    glb.write_bytes(header + text + binary_chunk)


def coverage(srgb: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each pixel's share, from 0 to 1, in a picture of keyed models."""
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    red, green, blue = np.moveaxis(linear, 2, 0)
    share = (green - (red + blue) / 2) / KEY_GREEN
    return np.asarray(np.where(share > NOISE, share, 0).clip(max=1), dtype=np.float32)
