"""`Recipe`: every setting of a transformer parser. docs/transformers.md explains each."""

import math
from dataclasses import dataclass, fields

from colligate.base.errors import InputError, check_choice

STRUCTFORMER, TREE_TRANSFORMER = BACKBONES = ("structformer", "tree-transformer")
PHRASE_SOURCES = ("core", "idioms", "both", "none")

_CHOICES = {
    "backbone": BACKBONES,
    "relation_weights": ("softmax", "sigmoid"),
    "decoder": ("binary", "flat", "layers"),
    "phrases": PHRASE_SOURCES,
    "phrase_stop_word_at": ("none", "start", "end", "auto"),
    "warm_up_heights": ("all", "child", "literal"),
    "masking": ("guided", "plain", "phrase", "span"),
    "precision": ("auto", "float32", "bfloat16"),
}
_LEAST = {
    **dict.fromkeys(["vocabulary", "least_count", "layers", "heads", "feed_forward", "parser_layers"], 1),
    **dict.fromkeys(["kernel", "threads", "phrase_block"], 1),
    **dict.fromkeys(["width", "local_words", "phrase_min_count", "phrase_max_words"], 2),
    "longest": 3,
}
_SHARES = (
    *("split_threshold", "descent_threshold", "mask_rate", "random_share", "kept_share"),
    *("masking_from", "protection"),
)
_BELOW_ONE = ("dropout", "attention_dropout", "beta1", "beta2")
_ABOVE_ZERO = ("rate", "epsilon", "clip", "mask_rate")
_KINDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text in quotes"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    """The defaults are StructFormer's, as published."""

    backbone: str = STRUCTFORMER

    vocabulary: int = 10_000
    classes: int = 0
    least_count: int = 1
    ending_letters: int = 0
    word_pieces: str = ""
    longest: int = 500
    drop_above: int = 0

    layers: int = 8
    width: int = 512
    heads: int = 8
    feed_forward: int = 2048
    dropout: float = 0.1
    attention_dropout: float = 0.0
    parser_layers: int = 3
    kernel: int = 9
    positions: bool = True
    siblings: bool = False
    relation_weights: str = "softmax"

    decoder: str = "flat"
    slack: float = 0.0
    lowest_layer: int = 0
    split_threshold: float = 0.8
    descent_threshold: float = 0.7

    steps: int = 0
    epochs: int = 100
    batch_tokens: int = 4096
    batch_sentences: int = 0
    rate: float = 3e-4
    ramp_steps: int = 0
    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-9
    weight_decay: float = 1.2e-6
    clip: float = 0.25

    mask_rate: float = 0.3
    mask_unknown: bool = False
    random_share: float = 0.0
    kept_share: float = 0.0

    phrases: str = "core"
    phrase_min_count: int = 2
    phrase_max_words: int = 5
    phrase_block: int = 20
    phrase_stop_word_at: str = "none"
    warm_up: bool = True
    warm_up_weight: float = 0.02
    warm_up_epochs: float = 1.0
    warm_up_heights: str = "all"
    masking: str = "guided"
    masking_from: float = 0.8
    protection: float = 0.9
    local_words: int = 3

    precision: str = "auto"
    threads: int = 1
    checkpoint_seconds: float = 60.0

    def __post_init__(self) -> None:
        for field in fields(self):
            _check(field.name, getattr(self, field.name), type(field.default))
        layered = self.backbone == TREE_TRANSFORMER
        faults = {
            "width is not an even multiple of heads; change one": self.width % self.heads or self.width % 2,
            "kernel is even; use an odd number": not self.kernel % 2,
            "lowest_layer is not below layers; lower it": layered and self.lowest_layer >= self.layers,
            'StructFormer has no decoder "layers"; use "binary" or "flat"': (
                self.decoder == "layers" and not layered
            ),
            "steps and epochs are both 0; set one": not (self.steps or self.epochs),
            "batch_tokens and batch_sentences are both 0 or both set; set one, and the other to 0": (
                bool(self.batch_tokens) == bool(self.batch_sentences)
            ),
            "random_share and kept_share add up to more than 1; lower one": (
                self.random_share + self.kept_share > 1
            ),
            "drop_above is below longest; raise it, or use 0": 0 < self.drop_above < self.longest,
        }
        for fault, found in faults.items():
            if found:
                raise InputError(f"{fault}.")

    @property
    def lead(self) -> int:
        """The number of start tokens before each sentence."""
        return int(self.backbone == TREE_TRANSFORMER)


def _check(name: str, value: object, kind: type) -> None:
    if type(value) not in ((int, float) if kind is float else (kind,)):
        raise InputError(f"{name} is {value!r}; use {_KINDS[kind]}.")
    if name in _CHOICES:
        check_choice(name, value, _CHOICES[name])
    if isinstance(value, int | float):
        least = _LEAST.get(name, 0)
        demands = {
            f"{least} or more": least <= value < math.inf,
            "more than 0": name not in _ABOVE_ZERO or value > 0,
            "a share from 0 to 1": name not in _SHARES or value <= 1,
            "less than 1": name not in _BELOW_ONE or value < 1,
        }
        for demand, met in demands.items():
            if not met:
                raise InputError(f"{name} is {value!r}; use {demand}.")
