"""The small network that gives a PCFG its probabilities, so that similar states share what they learn."""

import numpy as np
import torch
from torch.nn.functional import gelu, rms_norm
from torch.optim.adam import adam

from colligate.base.arrays import Floats
from colligate.parsing.chart import Tables

_WIDTH = 64
_GAIN = 2.0  # on normalised states; at 1 the rules stay too flat, and the trees lose five points


class Network:
    """The chart gives the gradient of the tables; PyTorch only carries it back to the parameters."""

    def __init__(
        self, shares: Floats, nonterminals: int, preterminals: int, rng: np.random.Generator
    ) -> None:
        """Leaves are divided by `shares`, the symbols' relative frequencies, which keeps them near 1."""

        def draw(spread: float, *shape: int) -> torch.Tensor:
            return torch.tensor(spread * rng.standard_normal(shape, np.float32), requires_grad=True)

        states = nonterminals + preterminals
        self._m, self._shares = nonterminals, shares.astype(np.float32)[:, None]
        self._parameters = [
            draw(1, states, _WIDTH),
            draw(_WIDTH**-0.5, 3, _WIDTH, _WIDTH),
            draw(0.05, 3, 1, _WIDTH),
            draw(0.5 * _WIDTH**-0.5, 2, _WIDTH, states),
            draw((2 / (len(shares) + _WIDTH)) ** 0.5, _WIDTH, len(shares)),
            draw(0.05, len(shares)),
            draw(0.1, nonterminals),
        ]
        self._moments = [[torch.zeros_like(p) for p in self._parameters] for _ in range(2)]
        self._steps = [torch.zeros(()) for _ in self._parameters]
        self._outputs: tuple[torch.Tensor, ...] = ()

    def tables(self) -> Tables:
        states, weights, biases, as_child, emit, emit_bias, start = self._parameters
        m, normal = self._m, rms_norm(states, [_WIDTH])
        parents = states[:m] + gelu(normal[:m] @ weights[:2] + biases[:2])  # (side, m, width)
        tags = states[m:] + gelu(normal[m:] @ weights[2] + biases[2])
        children = (_GAIN * rms_norm(parents, [_WIDTH]) @ as_child).softmax(2).reshape(2 * m, -1).T
        emissions = torch.addmm(emit_bias, rms_norm(tags, [_WIDTH]), emit, alpha=_GAIN).softmax(1)
        self._outputs = (emissions.T @ children[m:], children[:m], start.softmax(0))
        leaf, rule, root = (output.detach().numpy() for output in self._outputs)
        return Tables.floored(leaf / self._shares, rule, root)

    def ascend(self, gradient: Tables, rate: float) -> None:
        """One step of Adam, given the gradient of the tables that were last asked for."""
        slopes = [torch.from_numpy(slope) for slope in gradient._replace(leaf=gradient.leaf / self._shares)]
        gradients = [
            slope.contiguous() for slope in torch.autograd.grad(self._outputs, self._parameters, slopes)
        ]
        # The function and not the class, whose first step imports PyTorch's compiler.
        with torch.no_grad():
            adam(
                self._parameters,
                gradients,
                self._moments[0],
                self._moments[1],
                [],
                self._steps,
                fused=True,
                amsgrad=False,
                beta1=0.75,
                beta2=0.999,
                lr=rate,
                weight_decay=0,
                eps=1e-8,
                maximize=True,
            )
