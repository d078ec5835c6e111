"""Random numbers, colours and smooth fields for the simulation."""

import cv2
import numpy as np


class Chance(np.random.Generator):
    def __init__(self, seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def odds(self, share: float) -> bool:
        return self.random() < share

    def scale(self, low: float, high: float) -> float:
        """A number that is as likely to be in any one octave as in another."""
        return float(low * (high / low) ** self.random())

    def tint(self, spread: float) -> np.ndarray:
        """Three factors, the largest of which is one."""
        logs = self.normal(0, spread, 3)
        return np.exp(logs - logs.max(), dtype=np.float32)

    def field(self, shape: tuple[int, ...], grain: float, stretch: float = 1) -> np.ndarray:
        """Noise of about unit size that changes over `grain` pixels; it may have channels."""
        height, width, *channels = shape
        coarse = int(height / grain) + 2, int(width / grain / stretch) + 2, *channels
        noise = self.standard_normal(coarse, np.float32)
        return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)
