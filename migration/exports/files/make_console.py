"""Writes the output of the OpenTelemetry Python SDK's console exporter into otel/."""

from pathlib import Path

from openinference_spans import all_spans
from opentelemetry.sdk.trace.export import ConsoleSpanExporter

FOLDER = Path(__file__).parent / "otel"

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / "console.txt").open("w") as output:
        ConsoleSpanExporter(out=output).export(all_spans())
    (FOLDER / "console.jsonl").write_text("".join(span.to_json(indent=None) + "\n" for span in all_spans()))
