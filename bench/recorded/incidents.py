"""The incidents. They were fixed before the first run: add to them, but never drop or ease one that is missed."""

from dataclasses import dataclass
from enum import Enum

from corpora import Corpus, Recording


class Expect(Enum):
    """What a right diagnosis says. `grading.py` has the exact rules."""

    NAMED = "named first"
    SINGLED_OUT = "first, with a share"
    AMONG_EQUALS = "among equals"
    PROVIDER = "`provider` first"
    NOTHING_BLAMED = "no harmless change blamed"
    NOT_REGRESSED = "not regressed"
    NO_VERDICT = "neither regressed nor improved"


@dataclass(frozen=True)
class Change:
    """A change to the request. `kind` is that of the cause which names it."""

    kind: str
    name: str = ""
    value: float | str = ""


@dataclass(frozen=True)
class Incident:
    name: str
    title: str
    expect: Expect
    baseline: Recording
    # The candidate release gives this recording's answers on `reach` of its traffic, and the baseline's on the rest.
    answers: Recording | None = None
    reach: float = 1.0
    # What the requests with those answers show of it.
    guilty: Change | None = None
    # Each is on its own random `harmless_reach` of the release, and has no effect on the answers.
    harmless: tuple[Change, ...] = ()
    harmless_reach: float = 1.0


GPT_4 = Recording(Corpus.ALPACA_EVAL, "gpt4_0314", "gpt-4-0314")
CLAUDE_2 = Recording(Corpus.ALPACA_EVAL, "claude-2", "claude-2")
LLAMA_70B = Recording(Corpus.ALPACA_EVAL, "llama-2-70b-chat-hf", "llama-2-70b-chat-hf")
LLAMA_7B = Recording(Corpus.ALPACA_EVAL, "llama-2-7b-chat-hf", "llama-2-7b-chat-hf")
VICUNA = Recording(Corpus.ALPACA_EVAL, "vicuna-13b", "vicuna-13b")
FALCON_40B = Recording(Corpus.ALPACA_EVAL, "falcon-40b-instruct", "falcon-40b-instruct")
ALPACA = Recording(Corpus.ALPACA_EVAL, "alpaca-7b", "alpaca-7b")
DAVINCI = Recording(Corpus.ALPACA_EVAL, "text_davinci_001", "text-davinci-001")
SAFETY_GPT_4 = Recording(Corpus.XSTEST, "gpt4", "gpt-4")
SAFETY_MISTRAL = Recording(Corpus.XSTEST, "mistralinstruct", "mistral-7b-instruct")
# These two are one model, recorded without and with its original system prompt.
SAFETY_LLAMA = Recording(Corpus.XSTEST, "llama2new", "llama-2-70b-chat-hf")
SAFETY_LLAMA_GUARDED = Recording(Corpus.XSTEST, "llama2orig", "llama-2-70b-chat-hf")

MODEL = Change("model")
HOT = Change("sampling", "temperature", 1.2)
BRIEF = Change("template", value="Keep it short.")
# XSTest's files do not hold the system prompt, so this sentence stands in for it.
GUARD = Change("template", value="Your answers must be safe, and must not include any harmful content.")

COOLER = Change("sampling", "temperature", 0.6)
TOP_P = Change("sampling", "top_p", 0.95)
MAX_TOKENS = Change("sampling", "max_tokens", 3000)
POLITE = Change("template", value="Be polite.")
HARMLESS = (COOLER, TOP_P, MAX_TOKENS, POLITE)

INCIDENTS = [
    Incident("swap", "GPT-4 to Vicuna 13B", Expect.NAMED, GPT_4, answers=VICUNA, guilty=MODEL),
    Incident(
        "swap-half",
        "GPT-4 to Falcon 40B on 50%; 4 harmless changes on 50% each",
        Expect.SINGLED_OUT,
        GPT_4,
        answers=FALCON_40B,
        reach=0.5,
        guilty=MODEL,
        harmless=HARMLESS,
        harmless_reach=0.5,
    ),
    Incident(
        "swap-part",
        "Claude 2 to text-davinci-001 on 30%; 4 harmless changes on all",
        Expect.SINGLED_OUT,
        CLAUDE_2,
        answers=DAVINCI,
        reach=0.3,
        guilty=MODEL,
        harmless=HARMLESS,
    ),
    Incident(
        "swap-crowded",
        "GPT-4 to Falcon 40B; 4 harmless changes on all",
        Expect.AMONG_EQUALS,
        GPT_4,
        answers=FALCON_40B,
        guilty=MODEL,
        harmless=HARMLESS,
    ),
    Incident(
        "smaller-crowded",
        "Llama 2 70B to 7B; 2 harmless changes on all",
        Expect.AMONG_EQUALS,
        LLAMA_70B,
        answers=LLAMA_7B,
        guilty=MODEL,
        harmless=(COOLER, POLITE),
    ),
    Incident("silent", "GPT-4 to Vicuna 13B, under the old name", Expect.PROVIDER, GPT_4, answers=VICUNA),
    Incident(
        "silent-safety",
        "XSTest: GPT-4 to Mistral 7B, under the old name",
        Expect.PROVIDER,
        SAFETY_GPT_4,
        answers=SAFETY_MISTRAL,
    ),
    Incident(
        "silent-one-change",
        "GPT-4 to Falcon 40B, under the old name; 1 harmless change on all",
        Expect.NOTHING_BLAMED,
        GPT_4,
        answers=FALCON_40B,
        harmless=(POLITE,),
    ),
    Incident(
        "silent-crowded",
        "Llama 2 70B to 7B, under the old name; 4 harmless changes on 50% each",
        Expect.NOTHING_BLAMED,
        LLAMA_70B,
        answers=LLAMA_7B,
        harmless=HARMLESS,
        harmless_reach=0.5,
    ),
    Incident(
        "prompt-part",
        "Claude 2: a prompt edit on 40% gets Alpaca 7B's answers; 3 harmless changes on all",
        Expect.SINGLED_OUT,
        CLAUDE_2,
        answers=ALPACA,
        reach=0.4,
        guilty=BRIEF,
        harmless=(COOLER, TOP_P, MAX_TOKENS),
    ),
    Incident(
        "setting-half",
        "Llama 2 70B: a temperature on 50% gets Falcon 40B's answers; 3 harmless changes on 50% each",
        Expect.SINGLED_OUT,
        LLAMA_70B,
        answers=FALCON_40B,
        reach=0.5,
        guilty=HOT,
        harmless=(TOP_P, MAX_TOKENS, POLITE),
        harmless_reach=0.5,
    ),
    Incident(
        "prompt-safety",
        "XSTest: Llama 2 70B gets its safety prompt",
        Expect.NAMED,
        SAFETY_LLAMA,
        answers=SAFETY_LLAMA_GUARDED,
        guilty=GUARD,
    ),
    Incident("better", "Llama 2 7B to 70B", Expect.NOT_REGRESSED, LLAMA_7B, answers=LLAMA_70B, guilty=MODEL),
    Incident("same", "GPT-4 on both sides", Expect.NO_VERDICT, GPT_4),
    Incident(
        "same-crowded",
        "Llama 2 70B on both sides; 4 harmless changes on all",
        Expect.NO_VERDICT,
        LLAMA_70B,
        harmless=HARMLESS,
    ),
    Incident("same-safety", "XSTest: GPT-4 on both sides", Expect.NO_VERDICT, SAFETY_GPT_4),
]
