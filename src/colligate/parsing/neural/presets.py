"""The presets, and a user's changes to them."""

import math
import os
import tomllib
from collections.abc import Mapping
from dataclasses import fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

from colligate.base.errors import InputError, check_choice
from colligate.corpus.sources import named_file
from colligate.parsing.neural.recipe import STRUCTFORMER, TREE_TRANSFORMER, Recipe

Config: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

_PAPER_STRUCTFORMER = Recipe()
_PAPER_TREE_TRANSFORMER = Recipe(
    backbone=TREE_TRANSFORMER,
    vocabulary=30_000,
    least_count=2,
    word_pieces="google-bert/bert-base-uncased",
    longest=59,  # the published limits of 60 and 70 count the start token
    drop_above=69,
    layers=10,
    attention_dropout=0.1,
    decoder="layers",
    lowest_layer=2,
    steps=60_000,
    epochs=0,
    batch_tokens=0,
    batch_sentences=64,
    rate=1e-4,
    beta2=0.98,
    weight_decay=0.0,
    clip=1.5,
    mask_rate=1 / 7,
    mask_unknown=True,
    random_share=0.1,
    kept_share=0.1,
)
_SMALL = Recipe(
    vocabulary=100,
    classes=96,
    least_count=3,
    ending_letters=2,
    longest=50,
    width=64,
    heads=4,
    feed_forward=64,
    dropout=0.0,
    epochs=30,
    batch_tokens=512,
    rate=3e-3,
    ramp_steps=200,
    weight_decay=0.0,
    mask_unknown=True,
    phrase_block=300,
    phrase_stop_word_at="auto",
    precision="float32",
)
_SMALL_STRUCTFORMER = replace(
    _SMALL,
    layers=2,
    kernel=3,
    attention_dropout=0.3,
    decoder="binary",
    steps=12_000,
    mask_rate=0.35,
    warm_up_weight=0.1,
)
_SMALL_TREE_TRANSFORMER = replace(
    _SMALL,
    backbone=TREE_TRANSFORMER,
    layers=5,
    decoder="layers",
    steps=8000,
    mask_rate=0.4,
    warm_up_weight=0.3,
)
PRESETS = {
    "paper": {STRUCTFORMER: _PAPER_STRUCTFORMER, TREE_TRANSFORMER: _PAPER_TREE_TRANSFORMER},
    "small": {STRUCTFORMER: _SMALL_STRUCTFORMER, TREE_TRANSFORMER: _SMALL_TREE_TRANSFORMER},
}


def read_config(config: Config) -> dict[str, Any]:
    """The settings in a mapping or a TOML file."""
    if isinstance(config, Mapping):
        changes, place = dict(config), "config"
    else:
        place = os.fspath(config)
        try:
            changes = tomllib.loads(named_file(Path(config)).text("utf-8"))
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f'{place}: {error}; write lines like steps = 900 or masking = "plain".'
            ) from None
    known = ["preset", *(field.name for field in fields(Recipe) if field.name != "backbone")]
    for name, value in changes.items():
        if name not in known:
            near = get_close_matches(str(name).lower(), known, 1)
            remedy = f"did you mean {near[0]}?" if near else f"use {', '.join(known)}."
            if isinstance(value, dict):
                remedy = f"remove the heading [{name}]."
            raise InputError(f"{place}: there is no setting {name!r}; {remedy}")
    return changes


def make_recipe(backbone: str, preset: str, length: float, changes: Mapping[str, Any]) -> Recipe:
    """A preset that trains `length` times as long, and then has `changes` made to it.

    A length that the user gives in steps or epochs is the only limit, and so is a batch size.
    """
    check_choice("preset", preset, PRESETS)
    base = PRESETS[preset][backbone]
    settings = {"steps": math.ceil(base.steps * length), "epochs": math.ceil(base.epochs * length)}
    for rivals in (("steps", "epochs"), ("batch_tokens", "batch_sentences")):
        if any(changes.get(name) for name in rivals):
            settings |= dict.fromkeys(rivals, 0)
    return replace(base, **{**settings, **changes})
