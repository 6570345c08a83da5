"""The base of every document that Stylemix reads or writes."""

from pydantic import BaseModel, ConfigDict


class Document(BaseModel):
    """An unknown key is an error, and NaN is written as null."""

    model_config = ConfigDict(extra="forbid", ser_json_inf_nan="null")
