"""How many answers survive `memclean compact --ratio 0.25`, and what it costs in CPU time.

python -m benchmarks.conversations DIR

The picker's weights were chosen on the first three conversations.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.measuring import show
from benchmarks.sets import read_lines, write_lines

_TUNED_ON = 3
_ALONE = (
    "import json, sys, time, memclean; messages = list(map(json.loads, open(sys.argv[1]))); "
    "began = time.process_time(); memclean.compact(messages); print(time.process_time() - began)"
)


def run(*arguments: object) -> tuple[float, str]:
    """Return a Python process's CPU seconds, start-up included, and what it printed."""
    began = sum(os.times()[2:4])
    printed = subprocess.check_output([sys.executable, *map(str, arguments)], text=True)
    return sum(os.times()[2:4]) - began, printed


def compacted(messages: list[Any], work: Path) -> tuple[list[Any], float, float]:
    """Return the result, the command's CPU seconds, and those of the compaction alone."""
    source, output = write_lines(work / "in.jsonl", messages), work / "out.jsonl"
    seconds, _ = run("-m", "memclean", "compact", source, "--output", output, "--ratio", 0.25)
    return read_lines(output), seconds, json.loads(run("-c", _ALONE, source)[1])


def text_of(messages: list[Any]) -> str:
    return "\n".join(message["content"] for message in messages).lower()


def main(shared: Path, work: Path) -> None:
    chats = read_lines(shared / "data" / "conversations" / "conversations.jsonl")
    survived = []
    for chat in chats:
        after, seconds, _ = compacted(chat["messages"], work)
        survived.append([each["answer"].lower() in text_of(after) for each in chat["questions"]])
        share = len(text_of(after)) / len(text_of(chat["messages"]))
        show(chat["id"], kept=sum(survived[-1]), of=len(survived[-1]), size=share, seconds=seconds)
    for title, rows in (("tuned on", survived[:_TUNED_ON]), ("held out", survived[_TUNED_ON:])):
        kept, asked = sum(map(sum, rows)), sum(map(len, rows))
        show(title, kept=kept, of=asked, share=kept / asked)
    # No message is used twice, since repeats are cheap to drop.
    messages = [message for chat in chats for message in chat["messages"]]
    tenth = len(messages) // 10
    short, long = (compacted(messages[:count], work)[1:] for count in (tenth, 10 * tenth))
    show(f"{tenth} messages", seconds=short[0], without_start_up=short[1])
    show(f"{10 * tenth} messages", seconds=long[0], without_start_up=long[1])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
