"""How reports name models."""

import re
from collections.abc import Mapping

from inducta.fitting.model import Model


def file_stem(model: str) -> str:
    return re.sub(r"[^\w.=-]+", "_", model).strip("_.")


def model_settings(models: Mapping[str, Model]) -> dict[str, str]:
    """For each model's label, which of its parameters are free, and the values of the others."""
    return {
        f"model {label}": ", ".join(
            f"{p.name} free" if p.free else f"{p.name} = {p.default:g}" for p in model.parameters
        )
        for label, model in models.items()
    }
