"""Tables are data frames. pandas is imported on the first one, which parsing never needs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from pandas import DataFrame

Table: TypeAlias = "DataFrame"


def table(columns: Mapping[str, Any]) -> Table:
    from pandas import DataFrame

    return DataFrame(columns, copy=False)
