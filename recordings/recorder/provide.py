"""Run a command against the mock providers, with telemetry off, and print the calls that they served."""

import json
import subprocess
import sys
from pathlib import Path

from mocks.model import Model
from record import environment
from server import Recording, serve

# The command must name its own back end, and brings its own interpreter.
LEFT_OUT = {"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_SERVICE_NAME", "PYTHONHOME", "TIKTOKEN_CACHE_DIR"}


def main() -> None:
    recording = Recording("plain", Model("command", "plain"))
    with serve("command") as server:
        server.recordings.append(recording)
        variables = {name: value for name, value in environment("command", server.url).items() if name not in LEFT_OUT}
        variables["HOME"] = str(Path.cwd())
        subprocess.run(sys.argv[1:], env=variables, stdout=sys.stderr, check=True, timeout=180)
    print(json.dumps(recording.served()))


if __name__ == "__main__":
    main()
