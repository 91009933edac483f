"""The results, as Markdown."""

from grading import Finding, Result
from truth import Harm

COLUMNS = ("Release", "Change", "True harm, alone", "`prove` says", "Gain when undone", "Exact", "Calls")


def markdown(results: list[Result]) -> str:
    lines = [row(*COLUMNS), "|---|---|---|---|---|---|--:|"]
    for result in results:
        lines += rows(result)
    exact = sum(result.is_exact for result in results)
    lines += ["", f"The causes are exactly the harmful changes, in bold, in {exact} of {len(results)} releases."]
    return "\n".join(lines)


def rows(result: Result) -> list[str]:
    release, truth = result.release, result.truth
    outcome = result.outcome.replace("_", " ")
    exact = "yes" if result.is_exact else "**no**"
    title = f"{release.version}, `{release.score}`"
    lines = [row(title, "All three", harm(truth.whole), outcome, "", exact, str(result.calls))]
    for change, finding in result.findings.items():
        label = f"**{change.label}**" if truth.is_harmful(change) else change.label
        lines.append(
            row("", label, harm(truth.alone[change]), finding.verdict.replace("_", " "), gain(finding), "", "")
        )
    lines += [row("", f"Not a change: {stray}", "", "cause", "", "", "") for stray in result.strays]
    return lines


def harm(measured: Harm) -> str:
    return estimate(measured.mean, measured.low, measured.high)


def gain(finding: Finding) -> str:
    if finding.effect is None or finding.interval is None:
        return ""
    return estimate(finding.effect, *finding.interval)


def estimate(mean: float, low: float, high: float) -> str:
    return f"{mean:+z.2f} ({low:+z.2f} to {high:+z.2f})".replace("-", "\N{MINUS SIGN}")


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
