import jax.monitoring
import pytest

from built_in import smoke_settings
from gengap.pipeline.results.cell import Cell

COMPILED = []
jax.monitoring.register_event_duration_secs_listener(
    lambda event, *_, **__: COMPILED.append(event) if "backend_compile" in event else None
)


@pytest.mark.parametrize("name", ["convolutional_kernel", "grokking_decoder", "grokking_transformer", "ntk_width"])
def test_a_second_repeat_compiles_nothing(name):
    settings = smoke_settings(name).model_dump(mode="json")
    jax.clear_caches()
    counts = []
    for repeat in range(2):
        COMPILED.clear()
        Cell(name, 0, repeat, settings).compute()
        counts.append(len(COMPILED))
    assert counts[0] > 0 == counts[1]
