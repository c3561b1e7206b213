"""Print the pairs of an unlabelled store that the screen is keenest on, ready for labelling."""

import argparse
from pathlib import Path

from memclean.cleaning.neighbours import Search
from memclean.core.notes import Note
from memclean.judges.embedded.judge import WEIGHTS
from training.cache import Cache
from training.examples import Example
from training.fit_screen import hardest, load_screen


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.mine", description=__doc__)
    parser.add_argument("stores", type=Path, nargs="+", help="one note per line, oldest first")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--count", type=int, default=350, help="pairs for each store")
    args = parser.parse_args()

    cache, screen = Cache(args.cache), load_screen(WEIGHTS)
    for path in args.stores:
        texts = dict.fromkeys(filter(None, path.read_text("utf-8").splitlines()))
        notes = [Note(f"{number:06}", text) for number, text in enumerate(texts)]
        pairs = [
            Example((pair.newer.text, pair.older.text), (), "unlabelled")
            for pair in cache.candidates(notes, Search())
        ]
        print(f"# {path.name}")
        for example in hardest(pairs, screen, cache, args.count):
            newer, older = example.texts
            print(f"? | {older} | {newer}")


if __name__ == "__main__":
    main()
