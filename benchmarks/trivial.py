"""`memclean` with a judge that costs nothing, for measuring everything but the judge.

python -m benchmarks.trivial clean STORE ...
"""

import sys
from collections.abc import Iterator, Sequence

from benchmarks.label_judge import ReplyingJudge
from memclean.cli import main
from memclean.core.verdicts import NO, Answer, Findings, Relation, Request, Verdict
from memclean.judges.base import Judge
from memclean.judges.registry import JUDGES

_COVERS = Verdict(Relation.NEWER_COVERS, "It starts with the other.")
_BOTH = Verdict(Relation.BOTH)


class PrefixJudge(Judge):
    """A note covers an older one that it starts with."""

    name = fingerprint = "prefix"

    def answer(self, requests: Sequence[Request]) -> Iterator[Answer]:
        for request in requests:
            if request.notes[0].id.startswith("probe-"):
                yield from ReplyingJudge(None).answer([request])
                continue
            verdicts = {
                pair.key: _COVERS if pair.newer.text.startswith(pair.older.text) else _BOTH
                for pair in request.pairs
            }
            yield Answer(request, Findings(verdicts, {ask.key: NO for ask in request.asks}))


if __name__ == "__main__":
    JUDGES["prefix"] = lambda options: PrefixJudge()
    sys.argv += ["--judge", "prefix"]
    main()
