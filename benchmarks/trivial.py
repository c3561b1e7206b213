"""`memclean` with a judge that costs nothing, for measuring everything but the judge.

python -m benchmarks.trivial clean STORE ...
"""

from collections.abc import Iterator, Sequence

from benchmarks.label_judge import ReplyingJudge
from memclean.app import workspace
from memclean.cli import main
from memclean.core.verdicts import Answer, Findings, Lifetime, Relation, Request, Timing, Verdict

_COVERS = Verdict(Relation.NEWER_COVERS, "It starts with the other.")
_BOTH = Verdict(Relation.BOTH)


class PrefixJudge:
    """A note covers an older one that it starts with."""

    name = fingerprint = "prefix"
    reads_groups = False

    def answer(self, requests: Sequence[Request]) -> Iterator[Answer]:
        for request in requests:
            if request.notes[0].id.startswith("probe-"):
                yield from ReplyingJudge(None).answer([request])
                continue
            verdicts = {
                pair.key: _COVERS if pair.newer.text.startswith(pair.older.text) else _BOTH
                for pair in request.pairs
            }
            timings = {note.key: Timing(Lifetime.LASTING) for note in request.dated}
            yield Answer(request, Findings(verdicts, timings))


if __name__ == "__main__":
    workspace.choose_judge = lambda *_: PrefixJudge()
    main()
