"""A study's status in a few lines."""

from collections.abc import Iterator

from .status import Status

_MOST_LISTED = 30


def status_summary(status: Status) -> str:
    """What `annotate status` prints."""
    blocks = ["\n".join(_overview(status)), "\n".join(_annotator_table(status["annotators"]))]
    if status["agreement"]:
        from ..agreement import summary

        blocks.append(summary(status["agreement"]).rstrip())
        blocks.append("For more on agreement, pipe `annotate export` into `agree`.")
    else:
        blocks.append("No agreement yet: no item has two answers.")
    return "\n\n".join(blocks) + "\n"


def _overview(status: Status) -> Iterator[str]:
    tasks, checks, excluded = status["tasks"], status["left_out"]["gold_checks"], status["left_out"]["excluded"]
    yield f"Task:      {status['task']}, {status['workers']:,} annotator{'s' * (status['workers'] > 1)} an item"
    yield f"Answers:   {status['answers']:,} of {status['answers_needed']:,}"
    yield f"Complete:  {status['items_complete']:,} of {status['items']:,} items"
    yield f"Disputed:  {status['disputed']:,}, of which {status['adjudicated']:,} adjudicated"
    if status["seconds_per_item"] is not None:
        yield f"Time:      {status['seconds_per_item']:.1f} s an item (median)"
    yield f"Tasks:     {tasks['done']:,} done, about {tasks['projected']:,} in all, of size {tasks['size']}"
    if cost := status.get("cost"):
        yield f"Cost:      {cost['done']:,.2f} so far, about {cost['projected']:,.2f} in all"
    if checks or excluded:
        yield f"Left out:  answers to gold checks {checks:,}, of excluded annotators {excluded:,}"


def _annotator_table(people: list[Status]) -> Iterator[str]:
    """Of very many, those who failed the most gold checks."""
    listed = people
    if len(people) > _MOST_LISTED:
        listed = sorted(people, key=lambda person: person["gold_right"] - person["gold_checks"])[:_MOST_LISTED]
    width = max(len("annotator"), *(len(person["annotator"]) for person in listed))
    yield f"{'annotator':{width}}  answers  s/item  gold right"
    for person in listed:
        seconds = "-" if person["seconds_per_item"] is None else f"{person['seconds_per_item']:.1f}"
        gold = f"{person['gold_right']} of {person['gold_checks']}" if person["gold_checks"] else "-"
        mark = "  excluded" * person["excluded"] + f"  {person['set_aside']:,} set aside" * bool(
            person["set_aside"]
        )
        yield f"{person['annotator']:{width}}  {person['answers']:7,}  {seconds:>6}  {gold:>10}{mark}"
    if len(listed) < len(people):
        yield f"... and {len(people) - len(listed):,} more, who failed no more gold checks than these; see --json"
