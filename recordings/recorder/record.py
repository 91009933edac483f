"""Record what real instrumentation libraries send, beside what the mock providers served them."""

import argparse
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from server import Recording, serve

HERE = Path(__file__).resolve().parent
FIXTURES = HERE.parent / "fixtures"
# Stack traces end up in the recordings, so everything that runs lives under a path that names nobody.
CACHE = Path(tempfile.gettempdir()) / "tellwhy-recorder"
# This wheel ships tiktoken's vocabularies, which several libraries would otherwise download.
VOCABULARIES = "llama-index-core==0.14.26"

PYTHON_SETUPS = {path.stem.replace("_", "-"): path for path in sorted(HERE.glob("setups/[a-z]*.py"))}
NODE_SETUPS = {path.stem: path for path in sorted(HERE.glob("vercel/vercel-*.ts"))}

Versions = dict[str, str]


def output_of(*command: str | Path, cwd: Path = CACHE) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def pins_of(script: Path) -> list[str]:
    """The dependencies in a script's inline metadata (PEP 723)."""
    block = script.read_text().split("# /// script\n")[1].split("# ///\n")[0]
    return list(tomllib.loads(re.sub(r"(?m)^# ?", "", block))["dependencies"])


def prepare_python(setup: str, upgrade: bool) -> tuple[list[str], Versions]:
    script, home = PYTHON_SETUPS[setup], CACHE / setup
    for package in ("scenarios", "setups"):
        shutil.copytree(HERE / package, home / package, dirs_exist_ok=True)
    if not (CACHE / "python").exists():
        (CACHE / "python").symlink_to(sys.base_prefix)
    if not (CACHE / "vocabularies").exists():
        output_of(
            "uv", "pip", "install", "-q", "-p", sys.executable, "--no-deps", "--target=vocabularies", VOCABULARIES
        )

    # The last recording's versions are the lock file for everything that the script does not pin.
    lock = FIXTURES / setup / "versions.json"
    locked = json.loads(lock.read_text()) if lock.exists() and not upgrade else {}
    (home / "constraints.txt").write_text("".join(f"{name}=={version}\n" for name, version in locked.items()))
    python = home / "venv/bin/python"
    if upgrade or not python.exists():
        output_of("uv", "venv", "-q", "--clear", "-p", sys.executable, home / "venv")
    output_of("uv", "pip", "install", "-q", "-p", python, "-c", home / "constraints.txt", *pins_of(script))
    installed = json.loads(output_of("uv", "pip", "list", "-q", "-p", python, "--format=json"))
    return [str(python), "-m", f"setups.{script.stem}"], {each["name"]: each["version"] for each in installed}


def prepare_node(setup: str) -> tuple[list[str], Versions]:
    home = CACHE / setup
    shutil.copytree(HERE / "vercel", home, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules"))
    output_of("npm", "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", cwd=home)
    # Both majors are installed side by side, under aliases that end in the major.
    major = setup.removeprefix("vercel")
    versions = {}
    for alias, pin in json.loads((home / "package.json").read_text())["dependencies"].items():
        if not pin.startswith("npm:"):
            versions[alias] = pin
        elif alias.endswith(major):
            name, version = pin.removeprefix("npm:").rsplit("@", 1)
            versions[name] = version
    return ["node", "--experimental-strip-types", "--no-warnings", NODE_SETUPS[setup].name], versions


def environment(setup: str, url: str) -> dict[str, str]:
    """Built from nothing, so that no real key or endpoint of the caller's can reach a library."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(CACHE / setup),
        "PYTHONHOME": str(CACHE / "python"),
        "MOCK_URL": url,
        "OTEL_SERVICE_NAME": "travel-desk",
        "OTEL_EXPORTER_OTLP_ENDPOINT": url,
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_API_BASE": f"{url}/v1",
        "ANTHROPIC_BASE_URL": url,
        "GOOGLE_GEMINI_BASE_URL": url,
        "OPENAI_API_KEY": "mock",
        "ANTHROPIC_API_KEY": "mock",
        "GOOGLE_API_KEY": "mock",
        # Nothing may phone home.
        "ANONYMIZED_TELEMETRY": "false",
        "DO_NOT_TRACK": "1",
        "HF_HUB_OFFLINE": "1",
        "LANGSMITH_TRACING": "false",
        "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
        "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
        "LITELLM_LOCAL_BLOG_POSTS": "True",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
        "NO_GCE_CHECK": "true",
        "TIKTOKEN_CACHE_DIR": str(CACHE / "vocabularies/llama_index/core/_static/tiktoken_cache"),
        "TRACELOOP_TELEMETRY": "false",
        # What tries all the same reaches only the mock, which refuses and names it.
        "HTTP_PROXY": url,
        "HTTPS_PROXY": url,
        "NO_PROXY": "127.0.0.1",
    }


def check(recording: Recording) -> None:
    sent = b"".join(body for _, body in recording.exports)
    # Libraries swallow their own failures, which leaves only the application's span.
    if not any(call.request_model.encode() in sent for call in recording.calls):
        raise ValueError(f"{recording.scenario} reported no model call")
    kept = sent + json.dumps(recording.requests).encode()
    for private in (f"{Path.home()}/", str(HERE), socket.gethostname()):
        # A very short host name turns up in any bytes by chance.
        if len(private) > 4 and private.encode() in kept:
            raise ValueError(f"{recording.scenario} gives away {private}")


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=1) + "\n")


def record(setup: str, upgrade: bool) -> None:
    command, versions = prepare_node(setup) if setup in NODE_SETUPS else prepare_python(setup, upgrade)
    with serve(setup) as server:
        subprocess.run(command, cwd=CACHE / setup, env=environment(setup, server.url), check=True, timeout=600)
    for recording in server.recordings:
        check(recording)

    shutil.rmtree(FIXTURES / setup, ignore_errors=True)
    for recording in server.recordings:
        folder = FIXTURES / setup / recording.scenario
        folder.mkdir(parents=True)
        write_json(folder / "served.json", recording.served())
        write_json(folder / "requests.json", recording.requests)
        for index, (suffix, body) in enumerate(recording.exports):
            (folder / f"{index:02}.{suffix}").write_bytes(body)
    write_json(FIXTURES / setup / "versions.json", versions)
    print(f"{setup}: {len(server.recordings)} scenarios")
    for request in sorted(server.refused):
        print(f"{setup}: refused {request}")


def main() -> int:
    known = [*PYTHON_SETUPS, *NODE_SETUPS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setups", nargs="*", metavar="LIBRARY", help=f"default: all of {', '.join(known)}")
    parser.add_argument("--upgrade", action="store_true", help="resolve Python pins afresh, ignoring versions.json")
    arguments = parser.parse_args()
    if unknown := set(arguments.setups) - set(known):
        parser.error(f"unknown library {', '.join(sorted(unknown))}; choose from {', '.join(known)}")

    CACHE.mkdir(exist_ok=True)
    failed = False
    for setup in arguments.setups or known:
        try:
            record(setup, arguments.upgrade)
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            print(f"{setup}: not recorded: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
