"""poollint.io/ annotations: each key of a declared workload, written with dashes."""

import re
from typing import Any

from pydantic import ValidationError

from poollint.model.config import ANNOTATION_PREFIX, DeclaredWorkload
from poollint.model.finding import InputError, Problem, Remedy, Trouble
from poollint.model.origin import Origin
from poollint.model.text import Text
from poollint.readers.declarations.convert import declared_workload
from poollint.readers.declarations.schema import WorkloadModel, faults
from poollint.sources.objects import Json


def read_annotations(
    annotations: Json, origin: Origin, problems: list[Problem]
) -> DeclaredWorkload:
    """One that is wrong is reported and left out; the others still count."""
    fields = {}
    for key, value in annotations.items():
        field = key.removeprefix(ANNOTATION_PREFIX).replace("-", "_")
        try:
            value = _classes(Text(str(value), origin)) if field == "traffic" else str(value)
            WorkloadModel.model_validate({field: value})
        except (ValidationError, InputError) as error:
            cause = next(faults(error))[1] if isinstance(error, ValidationError) else str(error)
            remedy = Remedy(re.sub(r"(?<=[a-z])_(?=[a-z])", "-", cause))
            message = f"the annotation {key} cannot be used, so it does nothing"
            problems.append(Problem(Trouble.IGNORED, message, origin.child(key), remedy, key))
        else:
            fields[field] = value
    return declared_workload(WorkloadModel.model_validate(fields), origin, _spelt)


def _spelt(field: str) -> str:
    return ANNOTATION_PREFIX + field.replace("_", "-")


def _classes(text: Text) -> Any:
    from poollint.parsing.yaml_nodes import compose
    from poollint.readers.declarations.config_file import plain

    return next((plain(root, text) for root in compose(text)), None)
