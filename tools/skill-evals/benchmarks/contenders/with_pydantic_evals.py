"""pydantic-evals at its best: with the bare client, and writing no log."""

import bare
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected

cases = [Case(name=each["id"], inputs=each, expected_output="BUG") for each in bare.prompts()]
dataset = Dataset(name="bench", cases=cases, evaluators=[EqualsExpected()])
report = dataset.evaluate_sync(bare.classify, max_concurrency=bare.JOBS, progress=False)
assert (len(report.cases), report.averages().assertions) == (len(cases), 1)
