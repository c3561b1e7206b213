"""Trains the reader and the screen together, on the labels and the teacher's answers."""

from __future__ import annotations

import logging

import torch
from torch import Tensor, nn
from torch.nn import functional

from memclean.judges.embedded.labels import REPEATS, UPDATES, Kind, Label
from training.learning import learn
from training.lessons import ALONE, Corpus, Lessons, Source, Tokens, drawn
from training.networks.reader import Reader
from training.networks.screen import Screen
from training.networks.teacher import NEVER
from training.teaching import hardest, is_plain_fact

log = logging.getLogger(__name__)

_RATE = 2e-4
_EPOCHS = 4
_TOKENS_PER_STEP = 24_576
_TEMPERATURE = 2.0
_TRUST_IN_LABELS = 0.5
_HARD_SHARE, _EASY_SHARE = 0.12, 0.06  # of the neighbours, in each epoch
_SCREENED = 768  # pairs of one memory in a step
_SINGLE_NOTES = 24
_REALISTIC_TIMES = 3
_WEIGHTS = (1.0, 1.0, 0.4, 0.1)  # of the losses: relation, screen, kind, small talk


def distil(
    model: nn.ModuleDict, corpus: Corpus, lessons: Lessons, logits: Tensor, tokens: Tokens
) -> None:
    """Each step reads a batch of pairs, and screens the notes of one memory."""
    fits = tokens.fit(lessons)
    lessons, logits = lessons[fits], logits[fits]
    wanted = _targets(logits, lessons.allowed)
    always = lessons.is_pair & (lessons.source != Source.NEIGHBOURS)
    always |= hardest(lessons, logits, _HARD_SHARE)
    steps = []
    for _ in range(_EPOCHS):
        rows = (always | drawn(lessons.is_pair, _EASY_SHARE)).nonzero()[:, 0]
        steps += [rows[batch] for batch in tokens.batches(lessons[rows], _TOKENS_PER_STEP)]
    log.info("distilling %d pairs an epoch", len(rows))
    notes = NoteLosses(model["reader"], model["screen"], corpus, lessons, wanted, tokens)
    weights = torch.tensor(_WEIGHTS, device=corpus.device)

    def losses(rows: Tensor) -> Tensor:
        ids, roles, mask = tokens.inputs(lessons.older[rows], lessons.newer[rows])
        relations, *_ = model["reader"](model["reader"].look_up(ids), roles, mask)
        return weights * torch.stack([_gap(relations, wanted[rows]), *notes.draw()])

    learn(model, steps, losses, _RATE)


class NoteLosses:
    """The losses of all that starts from single notes: the screen, the kinds and small talk."""

    def __init__(
        self,
        reader: Reader,
        screen: Screen,
        corpus: Corpus,
        lessons: Lessons,
        wanted: Tensor,
        tokens: Tokens,
    ) -> None:
        self._reader, self._screen, self._tokens = reader, screen, tokens
        self._lessons = lessons
        parts = [wanted[:, list(labels)].sum(1) for labels in ([Label.BOTH], REPEATS, UPDATES)]
        self._hints = torch.stack(parts, 1)
        singles = lessons[~lessons.is_pair]
        self._telling = singles.newer[~is_plain_fact(singles)]
        self._kinds = wanted.new_zeros(len(corpus.texts), len(Kind))
        self._kinds[singles.newer] = wanted[~lessons.is_pair, : len(Kind)]
        self._is_chat = wanted.new_zeros(len(corpus.texts))
        chats = wanted.new_tensor([memory.origin.small_talk for memory in corpus.memories])
        self._is_chat[singles.newer] = chats[singles.memory]
        whole = lessons.is_pair & (lessons.source != Source.VARIANT)
        self._memories = [
            rows
            for number, memory in enumerate(corpus.memories)
            if len(rows := (whole & (lessons.memory == number)).nonzero()[:, 0])
            for _ in range(_REALISTIC_TIMES if memory.origin.realistic else 1)
        ]

    def draw(self) -> list[Tensor]:
        rows = _some(self._memories[torch.randint(len(self._memories), ())], _SCREENED)
        ends = [self._lessons.older[rows], self._lessons.newer[rows]]
        named = torch.cat([*ends, _some(self._telling, _SINGLE_NOTES)])
        notes, places = named.unique(return_inverse=True)
        ids, roles, mask = self._tokens.inputs(torch.full_like(notes, ALONE), notes)
        _, kinds, small_talk, tokens = self._reader(self._reader.look_up(ids), roles, mask)
        older, newer = places[: 2 * len(rows)].view(2, -1)
        pair = (tokens.index_select(0, side) for side in (older, newer))
        hints = functional.pad(self._screen(*pair, mask[older], mask[newer]), (1, 0))
        return [
            _gap(hints, self._hints[rows]),
            _gap(kinds, self._kinds[notes]),
            functional.binary_cross_entropy_with_logits(small_talk.float(), self._is_chat[notes]),
        ]


def _targets(logits: Tensor, allowed: Tensor) -> Tensor:
    """Blend the teacher's chances with those that it would give, told the label."""
    softened = torch.where(logits > NEVER, logits / _TEMPERATURE, NEVER)
    told = softened.masked_fill(~allowed, -torch.inf)
    return softened.softmax(-1).lerp(told.softmax(-1), _TRUST_IN_LABELS)


def _gap(logits: Tensor, wanted: Tensor) -> Tensor:
    """A row of zeros wants nothing."""
    chances = (logits.float() / _TEMPERATURE).log_softmax(-1)
    return _TEMPERATURE * functional.kl_div(chances, wanted, reduction="batchmean")


def _some(rows: Tensor, count: int) -> Tensor:
    return rows[torch.randperm(len(rows), device=rows.device)[:count]]
