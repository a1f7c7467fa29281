"""`Trainer`: the three stages of Gu et al. (2022), for any backbone that yields distances."""

import numpy as np
import safetensors.torch
import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from colligate.base.errors import InputError
from colligate.parsing.neural.feed import Feed
from colligate.parsing.neural.inference import find_spans, new_backbone
from colligate.parsing.neural.lessons import Lessons
from colligate.parsing.neural.machine import Machine
from colligate.parsing.neural.masking import local_places
from colligate.parsing.neural.objective import Objective
from colligate.parsing.neural.parser import TransformerParser
from colligate.parsing.neural.recipe import Recipe

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")
_STEPS_BETWEEN_CHECKS = 50  # looking at a loss makes a GPU wait


class Trainer:
    """All chance follows from the seed and the step, so nothing done between steps changes the run."""

    def __init__(self, lessons: Lessons, recipe: Recipe, seed: int, machine: Machine) -> None:
        self._lessons, self._recipe, self._seed, self._machine = lessons, recipe, seed, machine
        self._feed = Feed(lessons, recipe, seed)
        self.step = 0
        self.steps = min(filter(None, (recipe.steps, recipe.epochs * self._feed.epoch_steps)))
        self.last_stage = round(recipe.masking_from * self.steps)
        """The step at which stage 3 starts."""
        self.warm_up_steps = min(round(recipe.warm_up_epochs * self._feed.epoch_steps), self.last_stage)

        with machine.seeded(self._chance(0)):
            self._objective = Objective(new_backbone(recipe, lessons.vocabulary.size), recipe).to(
                machine.device
            )
        self._parameters = dict(self._objective.named_parameters())
        self._optimizer = torch.optim.Adam(
            self._parameters.values(),
            betas=(recipe.beta1, recipe.beta2),
            eps=recipe.epsilon,
            weight_decay=recipe.weight_decay,
            fused=True,
        )
        self._bfloat16 = machine.uses_bfloat16(recipe.precision)
        self._loss: nn.Module = self._objective
        if machine.processes > 1:
            # Looking for unused parameters also stops the buckets from being laid out anew after the first
            # step, which would round a resumed run's sums differently.
            self._loss = DistributedDataParallel(self._objective, find_unused_parameters=True)

    def phrase_weight(self, step: int) -> float:
        fading = self._recipe.warm_up and step < self.warm_up_steps
        return self._recipe.warm_up_weight * (1 - step / self.warm_up_steps) if fading else 0.0

    def advance(self) -> torch.Tensor:
        """Take one step. Returns this process's part of the loss."""
        recipe, machine = self._recipe, self._machine
        if self.step >= self.last_stage and recipe.masking != "plain" and self._feed.local is None:
            self._find_local_phrases()
        batch = self._feed.batch(self.step, machine.rank, machine.processes)
        with (
            machine.seeded(self._chance(1, self.step, machine.rank)),
            torch.autocast(machine.device.type, torch.bfloat16, self._bfloat16),
        ):
            loss = self._loss(batch, self.phrase_weight(self.step))
        (loss * machine.processes).backward()  # the processes' gradients are averaged
        nn.utils.clip_grad_norm_(self._parameters.values(), recipe.clip, foreach=True)
        ramp = min((self.step + 1) / (min(recipe.ramp_steps, self.steps // 10) + 1), 1)
        self._optimizer.param_groups[0]["lr"] = recipe.rate * ramp * (1 - self.step / self.steps)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self.step += 1
        if (self.step % _STEPS_BETWEEN_CHECKS == 0 or self.step == self.steps) and not loss.isfinite():
            raise InputError(f"training diverged by step {self.step}; set a rate below {recipe.rate}.")
        return loss.detach()

    def parser(self) -> TransformerParser:
        """A copy of the backbone as it stands."""
        weights = self._objective.backbone.state_dict()
        arrays = {name: tensor.cpu().numpy().copy() for name, tensor in weights.items()}
        return TransformerParser(self._recipe, self._lessons.vocabulary, arrays, str(self._machine.device))

    def checkpoint(self) -> bytes:
        tensors = {"progress": torch.tensor([self.step, self._feed.cursor])}
        if self._feed.local is not None:
            tensors["local"] = torch.from_numpy(self._feed.local)
        for name, parameter in self._parameters.items():
            state = {"weight": parameter.detach(), **self._optimizer.state.get(parameter, {})}
            tensors |= {f"{kind}/{name}": tensor.cpu() for kind, tensor in state.items()}
        return safetensors.torch.save(tensors)

    def resume(self, checkpoint: bytes) -> None:
        """Before stage 3, the checkpoint may be of a run with another kind of masking."""
        tensors, device = safetensors.torch.load(checkpoint), self._machine.device
        self.step, self._feed.cursor = tensors["progress"].tolist()
        self._feed.local = tensors["local"].numpy() if "local" in tensors else None
        for name, parameter in self._parameters.items():
            if f"step/{name}" in tensors:  # any other is as it started
                parameter.detach().copy_(tensors[f"weight/{name}"])
                self._optimizer.state[parameter] = {
                    kind: tensors[f"{kind}/{name}"].to(device, copy=True) for kind in _MOMENTS
                }

    def _find_local_phrases(self) -> None:
        backbone, ids = self._objective.backbone, self._lessons.ids
        spans = find_spans(backbone.eval(), self._recipe, ids, self._lessons.offsets)
        self._feed.local = local_places(spans, len(ids), self._recipe.local_words)
        backbone.train()

    def _chance(self, *stream: int) -> int:
        return int(np.random.SeedSequence(self._seed, spawn_key=stream).generate_state(1)[0])
