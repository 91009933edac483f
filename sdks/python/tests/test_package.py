"""The wheel, installed outside the repository, runs the example and the manual's snippets."""

import re
import subprocess
import sys

import pytest
from support import PACKAGE, Server, run


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, PACKAGE], check=True)
    [wheel] = folder.glob("tellwhy-*-py3-none-any.whl")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder / "site", wheel], check=True
    )
    assert (folder / "site/tellwhy/py.typed").exists()
    return str(folder / "site")


def test_the_example(installed, running_server):
    code = (PACKAGE / "examples/support_desk.py").read_text()
    trace_id = run(code, PYTHONPATH=installed, TELLWHY_URL=running_server.url).stdout.split()[-1]
    spans = running_server.named(trace_id)
    assert spans["answer"]["output"][0]["text"].strip() == "Refunds reach your card within five working days."
    assert spans["context.assemble"]["truncation"]["dropped_blocks"] == 1


def test_the_manual(installed, provider, tmp_path):
    snippets = re.findall(r"```python\n(.*?)```", (PACKAGE.parents[1] / "docs/sdks.md").read_text(), re.DOTALL)
    provider.failures["Where is my order?"] = 1
    with Server(tmp_path) as server:
        with_models = {"OPENAI_BASE_URL": provider.url, "OPENAI_API_KEY": "none"}
        done = run("\n".join(snippets), PYTHONPATH=installed, TELLWHY_URL=server.url, **with_models)
        calls = server.sql("SELECT retry_count, output_tokens FROM spans WHERE kind = 'llm' AND NOT error ORDER BY 1")
    assert [tuple(call.values()) for call in calls] == [(0, 9), (1, 9)]
    assert done.stdout.split()[-2:] == ["insufficient_data", "False"]
