"""Changes that the user reversed or rejected, which are not proposed again."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from memclean.core.plans import Cause, Hold, Kind


@dataclass(frozen=True)
class Veto:
    """A change that the user reversed or rejected.

    It bars changes among `notes`, and between `others` and those of them that were `returned`
    (all, if it names none). With one note and no others, it bars a change of that `kind` to the
    note alone. With `watch`, it pauses that watch at `text`.
    """

    notes: tuple[str, ...]
    others: tuple[str, ...] = ()
    kind: str = ""
    watch: str = ""
    text: str = ""
    user: str = ""
    run: str = ""
    id: int = 0
    returned: tuple[str, ...] = ()


class Vetoes:
    def __init__(self, vetoes: Iterable[Veto] = ()) -> None:
        self._covering: dict[str, list[tuple[Veto, frozenset[str]]]] = defaultdict(list)
        self.paused: dict[tuple[str, str], Veto] = {}
        for veto in vetoes:
            if veto.watch:
                self.paused[veto.watch, veto.text] = veto
                continue
            among, returned = frozenset(veto.notes), frozenset(veto.returned or veto.notes)
            wider = among.union(veto.others)
            for note_id in veto.notes:
                self._covering[note_id].append((veto, wider if note_id in returned else among))

    def between(self, a: str, b: str) -> Hold | None:
        for one, other in ((a, b), (b, a)):
            for veto, members in self._covering.get(one, ()):
                if other in members:
                    return _vetoed(veto)
        return None

    def alone(self, note_id: str, kind: Kind) -> Hold | None:
        found = (veto for veto, _ in self._covering.get(note_id, ()) if veto.kind == kind)
        return next(map(_vetoed, found), None)


def _vetoed(veto: Veto) -> Hold:
    return Hold(Cause.VETOED, f"you reversed or rejected this (veto {veto.id})")
