"""The default judge: a cheap screen and a fine-tuned reader, both on this machine."""

from memclean.judges.embedded.judge import EmbeddedJudge

__all__ = ["EmbeddedJudge"]
