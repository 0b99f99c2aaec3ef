"""`essentiality`: tells what its inputs are, and hands them to the scoring of that kind."""

from collections.abc import Mapping

from ..corpus import Corpus, CorpusLike, Inputs, as_corpus, sort_inputs
from ..corpus.discovery import head
from ..errors import InputError, UsageError
from ..tables.rows import Rows
from ..tables.sources import TableFile, TableLike, read_table
from . import expert, votes
from .crowd import count_votes, is_vote_file
from .judged import count_judgments
from .listed import Listed


def essentiality(
    inputs: Inputs,
    *,
    corpus: CorpusLike | None = None,
    pairs: TableLike | None = None,
    coreferent: bool = False,
    values: Mapping[str, float] | None = None,
    skip_bad: bool = False,
) -> Rows:
    """Links with a `score` from 0 to 1.

    `inputs` is a corpus with expert labels (KNP's, or CorefUD's `Bridge`), bridging judgments, or crowd-vote JSON
    Lines, which need `corpus`.

    With `pairs`, the result has exactly that table's rows. For expert labels, `coreferent` extends each to the
    antecedent's coreferent mentions, and `values` replaces the scores of `essential`, `ambiguous` or `optional`.
    `skip_bad` leaves out and counts malformed documents, and answers that break the task's rules.
    """
    named = sort_inputs(inputs, has_corpus=corpus is not None, skip_bad=skip_bad)
    listed = None if pairs is None else Listed.read(pairs)
    if isinstance(named, Corpus):
        scoring = expert.Scoring.checked(values, coreferent)
        return expert.listed_pairs(named, scoring, listed) if listed else expert.labelled_pairs(named, scoring)
    if coreferent or values:
        raise UsageError("--coreferent and --value are for expert labels, not for votes")
    corpus = None if corpus is None else as_corpus(corpus)
    polls = _polls(named, corpus, skip_bad)
    return votes.listed_pairs(polls, listed, corpus) if listed else votes.voted_pairs(polls)


def _polls(tables: list[TableLike], corpus: Corpus | None, skip_bad: bool) -> votes.Polls:
    files = [table.source for table in tables if isinstance(table, TableFile)]
    vote_files = [file for file in files if is_vote_file(head(file))]
    if not vote_files:
        names = [t.source.stem if isinstance(t, TableFile) else f"table {at}" for at, t in enumerate(tables, 1)]
        return count_judgments(list(zip(map(read_table, tables), names, strict=True)), corpus, skip_bad)
    if len(vote_files) < len(tables):
        raise UsageError(f"{vote_files[0].name} holds crowd votes, which cannot be mixed with other tables")
    if corpus is None:
        raise InputError("crowd votes count base phrases; name their KNP files with --corpus", vote_files[0].name)
    return count_votes(vote_files, corpus)
