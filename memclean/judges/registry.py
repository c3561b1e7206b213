"""The judges that the `judge` setting can name."""

from collections.abc import Callable

from memclean.judges.base import Judge, JudgeOptions
from memclean.judges.claude import ClaudeJudge
from memclean.judges.embedded import EmbeddedJudge
from memclean.judges.mem0_llm import Mem0Judge
from memclean.judges.openai_style import OpenAIJudge

JUDGES: dict[str, Callable[[JudgeOptions], Judge]] = {
    "embedded": lambda options: EmbeddedJudge(options.model_dir),
    "mem0": Mem0Judge,
    "claude": ClaudeJudge,
    "openai": OpenAIJudge,
}
