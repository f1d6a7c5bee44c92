"""`ctx.http`: requests that keep to the step's limits, and fail with Skillrail's errors."""

from skillrail.sdk.http.client import ANY_STATUS, HttpClient
from skillrail.sdk.http.errors import error_for_status, json_object

__all__ = ["ANY_STATUS", "HttpClient", "error_for_status", "json_object"]
