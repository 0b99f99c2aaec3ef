"""How far annotators agree, and who or what is the trouble."""

from .outcomes import confusion_table, diagnosis_table, failures
from .run import agree, agree_on_complete
from .wording import summary

__all__ = ["agree", "agree_on_complete", "confusion_table", "diagnosis_table", "failures", "summary"]
