"""A model's identification of tokens beside listeners' votes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Agreement:
    """For each token: the category that was meant, the model's probabilities and the listeners' shares."""

    meant: pd.Series
    model: pd.DataFrame
    listeners: pd.DataFrame

    @property
    def confusions(self) -> pd.DataFrame:
        """The mean share of each category `heard` for each one `meant`."""
        shares = {
            name: getattr(self, name).groupby(self.meant).mean().stack() for name in ("model", "listeners")
        }
        return pd.DataFrame(shares).rename_axis(["meant", "heard"]).reset_index()

    @property
    def errors(self) -> pd.DataFrame:
        """The `confusions` in which another category is heard than was meant."""
        return self.confusions.query("meant != heard")

    @property
    def shortfall(self) -> pd.Series:
        """For each token, the share of listeners who were right, less 1 if the model was."""
        return self._listeners_right - (self.model.idxmax(axis=1) == self.meant)

    @property
    def _listeners_right(self) -> np.ndarray:
        meant = self.listeners.columns.get_indexer(self.meant)
        return self.listeners.to_numpy()[np.arange(len(meant)), meant]

    @property
    def summary(self) -> pd.Series:
        """Accuracies, and correlations between the model and the listeners."""
        chosen, errors = self.model.idxmax(axis=1), self.errors
        with np.errstate(invalid="ignore", divide="ignore"):  # listeners may make no errors
            measures = {
                "model_accuracy": (chosen == self.meant).mean(),
                "listener_accuracy": self._listeners_right.mean(),
                "agreement_with_majority": (chosen == self.listeners.idxmax(axis=1)).mean(),
                "correlation_by_token": self.model.stack().corr(self.listeners.stack()),
                "correlation_of_errors": errors["model"].corr(errors["listeners"]),
            }
        return pd.Series(measures, name="value").rename_axis("measure")

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        return self.summary.to_frame().to_html()
