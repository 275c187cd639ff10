"""The model file: a zip of a JSON manifest and `.npy` arrays. No pickle."""

import json
import math
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from cardiokit.core import limits
from cardiokit.core.errors import CardiokitError
from cardiokit.core.files import atomic_file
from cardiokit.models.codec import decode, encode
from cardiokit.models.model import Model
from cardiokit.recipes.front_ends.table import are_sound

FORMAT, FORMAT_VERSION, MANIFEST = "cardiokit-model", 1, "manifest.json"


def save_model(model: Model, path: Path | str) -> None:
    """Write the file atomically. The same model gives the same bytes."""
    with atomic_file(Path(path)) as scratch, ZipFile(scratch, "w") as archive:

        def write(name: str, content: bytes | str) -> str:
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=3)
            return name

        def store(array: NDArray[Any]) -> str:
            np.save(buffer := BytesIO(), array, allow_pickle=False)
            return write(f"arrays/{len(archive.filelist)}.npy", buffer.getvalue())

        manifest = {"format": FORMAT, "format_version": FORMAT_VERSION}
        write(MANIFEST, json.dumps(manifest | {"model": encode(model, store)}, indent=1))
        _check_size(archive, "The model")


def load_model(path: Path | str) -> Model:
    """Read a model file, and check that it predicts."""
    if not Path(path).is_file():
        raise CardiokitError(f"There is no model file {path}. Make one with 'cardiokit train'.")
    try:
        with ZipFile(path) as archive:
            _check_size(archive, path)
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format_version"] > FORMAT_VERSION:
                raise CardiokitError(
                    f"{path} has format version {manifest['format_version']}, newer than this "
                    f"cardiokit reads ({FORMAT_VERSION}). Upgrade cardiokit."
                )
            model = decode(manifest["model"], lambda name: _array(archive.read(name)))
        model.front_end.check_available()
        _rehearse(model)
    except CardiokitError:
        raise
    except Exception as error:  # any part of a damaged file may be wrong in any way
        raise CardiokitError(
            f"{path} is damaged or is not a cardiokit model ({type(error).__name__}: {error}). "
            "Copy it again, or train a new one."
        ) from error
    return model


def _check_size(archive: ZipFile, source: object) -> None:
    limits.MODEL_BYTES.check(sum(item.file_size for item in archive.infolist()), source)


def _array(content: bytes) -> NDArray[Any]:
    """NumPy allocates what a header claims before it reads, so the claim is checked first."""
    npy.read_magic(buffer := BytesIO(content))
    shape, _, dtype = npy.read_array_header_1_0(buffer)
    if math.prod(shape) * max(dtype.itemsize, 1) > len(content) - buffer.tell():
        raise ValueError("an array is cut short")
    return np.load(BytesIO(content), allow_pickle=False)


def _rehearse(model: Model) -> None:
    probabilities = model.pipeline.probabilities(model.reference[None])
    model.pipeline.calibration.decide(probabilities)
    schema = model.front_end.schema
    if not (
        isinstance(model, Model)
        and probabilities.shape == (1, len(model.classes))
        and np.isfinite(probabilities).all()
        and model.positive in (None, *model.classes)
        and all(isinstance(name, str) for name in (*model.classes, *model.id_columns, model.task))
        and model.kind in (("table",) if schema else ("beats", "ecg", "ppg"))
        and all(column.is_sound for column in schema)
        and (not schema or are_sound(model.front_end.options))
        and sum(len(column.outputs) for column in schema) in (0, len(model.reference))
    ):
        raise ValueError("its parts do not fit together")
