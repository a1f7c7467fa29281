"""The model folder: `model.json`, and the JSON and safetensors files that it lists.

A listed file is named after its checksum. Saving therefore never touches a file of the old model until
`model.json` has been replaced, in one step, and a damaged file is known by its name.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from colligate.base.arrays import Arrays
from colligate.base.errors import InputError
from colligate.base.files import replacing, writing
from colligate.base.folders import FolderKind
from colligate.base.parts import Part

FORMAT_VERSION = 4
"""Each version only adds to the one before, so an older model is read as it is."""

_MANIFEST = "model.json"
_PART_FILE = re.compile(
    r"(?:lexicon|tagger|parser|labels|grammar|search|stage|checkpoint)-([0-9a-f]{16})\.(?:json|safetensors)"
)
MODEL = FolderKind("a model", _MANIFEST, "colligate model", _PART_FILE, "restore a copy, or learn it again")


def tensor_bytes(arrays: Arrays) -> bytes:
    # safetensors writes an array's memory as it lies, so a transposed one would be scrambled.
    return safetensors.numpy.save({key: np.ascontiguousarray(array) for key, array in arrays.items()})


def write_folder(folder: Path, facts: Mapping[str, Any], parts: Mapping[str, Part]) -> None:
    """Files in the folder that are not a model's stay. Checkpoints go."""
    MODEL.check_target(folder)
    files, listing = dict[str, bytes](), dict[str, list[str]]()
    for name, (data, arrays) in parts.items():
        contents = {
            "json": json.dumps(data, ensure_ascii=False).encode(),
            "safetensors": tensor_bytes(arrays),
        }
        listing[name] = [f"{name}-{_checksum(content)}.{suffix}" for suffix, content in contents.items()]
        files.update(zip(listing[name], contents.values(), strict=True))
    manifest = {"format": MODEL.format, "format_version": FORMAT_VERSION, **facts, "parts": listing}
    files[_MANIFEST] = json.dumps(manifest, ensure_ascii=False, indent=2).encode() + b"\n"

    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            with replacing(folder / name) as stream:
                stream.write(content)
        MODEL.tidy(folder, files)


def read_folder(folder: Path) -> tuple[dict[str, Any], dict[str, Part]]:
    if not (folder / _MANIFEST).is_file():
        if any(folder.glob("stage-*")) or any(folder.glob("checkpoint-*")):
            raise InputError(f"{folder} is not finished; run the same `colligate learn` again to go on.")
        fault = f"is not a model, for it has no {_MANIFEST}" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {fault}; name the folder that `colligate learn` wrote.")
    with MODEL.checking(folder / _MANIFEST):
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != MODEL.format:
            raise ValueError("it is not colligate's")
        if manifest["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{folder} has format version {manifest['format_version']!r}, and this colligate reads "
                f"versions up to {FORMAT_VERSION}; upgrade colligate."
            )
        parts = {}
        for name, (data_file, array_file) in manifest["parts"].items():
            data, arrays = _read_checked(folder, data_file), _read_checked(folder, array_file)
            parts[name] = Part(json.loads(data), safetensors.numpy.load(arrays))
    return manifest, parts


def _read_checked(folder: Path, name: str) -> bytes:
    named = _PART_FILE.fullmatch(name)
    if not named:
        raise ValueError(f"it lists {name!r}")
    with MODEL.checking(folder / name):
        content = (folder / name).read_bytes()
        if _checksum(content) != named[1]:
            raise ValueError("this file has been changed or cut short")
    return content


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
