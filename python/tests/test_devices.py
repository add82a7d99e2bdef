import fire_render as fr
import pytest
from fire_render._devices import choose


def gpu(index, cuda):
    return fr.DeviceInfo(index, f"H100 #{index}", "NVIDIA 580", False, True, cuda, None)


CPU = fr.DeviceInfo(3, "llvmpipe", "Mesa", True, False, None, None)
# As with CUDA_VISIBLE_DEVICES=2,0.
SERVER = [gpu(0, 1), gpu(1, None), gpu(2, 0), CPU]


@pytest.mark.parametrize(
    ("wanted", "index"), [(None, 2), ("cuda", 2), ("cuda:1", 0), ("cpu", 3), ("h100", 2)]
)
def test_the_choice_follows_cudas_order_and_not_vulkans(wanted, index):
    assert choose(wanted, SERVER, ["H100", "H100"], True).index == index


def test_a_hidden_gpu_is_never_taken():
    hidden = [gpu(0, None), CPU]
    assert choose(None, hidden, [], True) is CPU
    assert choose(None, hidden, [], False).index == 0
    with pytest.raises(fr.DeviceError, match=r"#1 \(hidden by CUDA_VISIBLE_DEVICES"):
        choose("#1", SERVER, ["H100", "H100"], True)
    with pytest.raises(fr.DeviceError, match="cuda:2.*Check CUDA_VISIBLE_DEVICES"):
        choose("cuda:2", SERVER, ["H100", "H100"], True)


def test_a_gpu_without_its_vulkan_driver_is_an_error_and_not_the_cpu():
    with pytest.raises(fr.DeviceError, match="llvmpipe.*CUDA found H100.*DRIVER_CAPABILITIES"):
        choose(None, [CPU], ["H100"], False)


def test_the_renderers_device_is_listed(device):
    assert device.device in fr.devices()
