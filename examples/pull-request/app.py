"""Sends each support ticket to a team."""

import openai
import tellwhy

RULES = """\
Name the team for the customer's ticket, in one word:
- billing: charges, invoices and refunds
- shipping: parcels, delivery and returns
- account: signing in, passwords and personal data
"""
TEMPLATE = tellwhy.Template("triage", [{"role": "system", "content": RULES}, {"role": "user", "content": "{ticket}"}])
MODEL = "gpt-4o-mini"

client = openai.OpenAI()


@tellwhy.observe
def triage(ticket: str) -> str:
    prompt = tellwhy.assemble(TEMPLATE, variables={"ticket": ticket})
    with tellwhy.inference(MODEL, prompt.messages, base_url=client.base_url) as call:
        reply = call.response(client.chat.completions.create(model=MODEL, messages=prompt.messages))
    return (reply.choices[0].message.content or "").strip(" .\n").lower()
