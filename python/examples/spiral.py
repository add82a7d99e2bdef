"""Draws the README's picture: 10,000 spheres in a spiral, some of which are lamps."""

import fire_render as fr
import numpy as np

COUNT = 10_000
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))

scene = fr.Scene()
scene.add(fr.Mesh.plane(400), fr.Material((0.32, 0.29, 0.28), roughness=0.9))
finishes = [
    fr.Material((1.0, 0.72, 0.3), metallic=1, roughness=0.25),
    fr.Material((0.02, 0.12, 0.45), roughness=0.15),
    fr.Material((0.8, 0.78, 0.72), roughness=0.6),
    fr.Material((0.95, 0.5, 0.35), metallic=1, roughness=0.35),
    fr.Material((0.02, 0.25, 0.3), roughness=0.2),
]
ember = fr.Material((0, 0, 0), emission=(2.6, 0.75, 0.1))
sphere = fr.Mesh.sphere(1, segments=48)

for index in range(COUNT):
    angle, distance = index * GOLDEN_ANGLE, 0.8 * np.sqrt(index + 0.5)
    radius = 0.36 + 0.2 * np.sin(0.6 * distance + 3 * angle)
    position = (distance * np.cos(angle), radius, distance * np.sin(angle))
    is_lamp = index % 31 == 8
    scene.add(sphere, ember if is_lamp else finishes[index % 5], position=position, scale=radius)
    if is_lamp and distance < 40:
        scene.add_light(5, position=position, color=(1, 0.35, 0.08), range=5)

picture = fr.render(
    scene,
    camera=fr.Camera.look_at(eye=(0, 5, 11), target=(0, 0, -5), fov=28),
    size=(1280, 480),
    environment="dramatic",
    environment_intensity=0.35,
    sun=fr.Sun((-3, 1.3, -1), intensity=2.5, color=(1, 0.85, 0.7)),
    exposure=1,
    bloom=True,
    ambient_occlusion=True,
)
picture.save("spiral.png")
