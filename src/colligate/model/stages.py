"""Keeping each finished stage of learning in the model's folder, so that the same command goes on from it."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import numpy as np
import safetensors.numpy

from colligate.base.files import replacing, writing
from colligate.base.folders import DAMAGE
from colligate.base.parts import Part
from colligate.base.progress import log
from colligate.model.folder import tensor_bytes

Learned = TypeVar("Learned")

_DATA = "__data__"


class Stages:
    """A stage's file is named after all that it rests on, so no other run takes it up."""

    def __init__(self, folder: Path | None, *inputs: object) -> None:
        self._folder, self._digest = folder, hashlib.sha256(repr((version("colligate"), inputs)).encode())

    def note(self, *inputs: object) -> None:
        """Make the later stages depend on these, by their `repr`."""
        self._digest.update(repr(inputs).encode())

    def run(
        self,
        name: str,
        learn: Callable[[], Learned],
        save: Callable[[Learned], Part],
        restore: Callable[[Part], Learned],
        *inputs: object,
    ) -> Learned:
        if self._folder is None:
            return learn()
        self.note(name, *inputs)
        path = self._folder / f"stage-{self._digest.hexdigest()[:16]}.safetensors"
        with suppress(*DAMAGE):  # and then it is learned anew
            arrays = safetensors.numpy.load(path.read_bytes())
            learned = restore(Part(json.loads(arrays.pop(_DATA).tobytes()), arrays))
            log.info("Going on with the %s of an earlier run.", name)
            return learned
        data, arrays = save(learned := learn())
        with writing(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(tensor_bytes(arrays | {_DATA: np.frombuffer(json.dumps(data).encode(), np.uint8)}))
        return learned
