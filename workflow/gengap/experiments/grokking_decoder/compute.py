from functools import cache, partial
from pathlib import Path

from numpy.random import Generator

from gengap.experiments._grokking.running import adam_for, run_task
from gengap.experiments.grokking_decoder.settings import Settings
from gengap.experiments.tidy import Tables
from gengap.nets.classification import Model
from gengap.nets.contract import Network
from gengap.nets.decoder import decoder, decoder_parameters


def compute(settings: Settings, rng: Generator, checkpoints: Path | None) -> Tables:
    sizes = {"tokens": settings.tokens, "width": settings.width, "layers": settings.layers}
    return run_task(
        settings,
        rng,
        lambda stream: Network(decoder_parameters(stream, **sizes), _model(settings.heads)),
        adam_for(settings, warmup_steps=settings.warmup_steps),
        checkpoints=checkpoints,
        batch_size=settings.batch_size,
    ).tables()


@cache  # Compiled code is kept by the identity of the model.
def _model(heads: int) -> Model:
    return partial(decoder, heads=heads)
