"""Collecting judgments in the browser. Only `serve_study` needs the extra `annotate`."""

from .annotators import study_links
from .codes import verify_codes
from .creating import create_study
from .exclusion import exclude_annotators
from .exporting import export_study
from .serving import serve_study
from .status import study_status
from .store import backup_study
from .wording import status_summary

__all__ = [
    "backup_study",
    "create_study",
    "exclude_annotators",
    "export_study",
    "serve_study",
    "status_summary",
    "study_links",
    "study_status",
    "verify_codes",
]
