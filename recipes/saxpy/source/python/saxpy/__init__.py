"""SAXPY on AMD GPUs, or on the CPU where there is none."""

from array import array
from typing import Iterable, List

from saxpy._native import device, saxpy_into

__all__ = ["device", "saxpy"]


def saxpy(a: float, x: Iterable[float], y: Iterable[float]) -> List[float]:
    """Returns a * x + y."""
    result = array("f", y)
    saxpy_into(a, array("f", x), result)
    return result.tolist()
