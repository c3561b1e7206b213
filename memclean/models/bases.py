"""The two public models that memclean runs itself, and where their files are."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from memclean.core.errors import MemcleanError

FILES = ("model.safetensors", "tokenizer.json")


@dataclass(frozen=True)
class Base:
    """A model on Hugging Face. The trained weights fit this revision of it and no other."""

    repo: str
    revision: str

    @property
    def name(self) -> str:
        return self.repo.partition("/")[2]

    def locate(self, model_dir: Path | None) -> Path:
        """Return the folder with `FILES`: `model_dir / name`, or else Hugging Face's cache."""
        if model_dir is None:
            return self._fetch()
        folder = model_dir / self.name
        for file in FILES:
            if not (folder / file).is_file():
                raise MemcleanError(
                    f"{folder / file} is missing; copy it from https://huggingface.co/{self.repo}"
                )
        return folder

    def _fetch(self) -> Path:
        from huggingface_hub.constants import HF_HUB_CACHE

        # The hub's client takes half a second to import, and makes a request of its own.
        folder = Path(HF_HUB_CACHE, f"models--{self.repo.replace('/', '--')}", "snapshots")
        if all((folder / self.revision / file).is_file() for file in FILES):
            return folder / self.revision
        from huggingface_hub import hf_hub_download

        try:
            paths = [hf_hub_download(self.repo, file, revision=self.revision) for file in FILES]
        except Exception as error:  # the hub passes on whatever its HTTP client raises
            raise MemcleanError(
                f"cannot download {self.repo} ({type(error).__name__}); "
                "check the network, or set model_dir to a folder that holds the models"
            ) from error
        return Path(paths[0]).parent


MINILM = Base(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
DEBERTA = Base(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
)
