"""Synthetic subject lines, worded so that the simulated model's mistakes are understandable."""

import pandas as pd
from numpy.random import Generator

_OPENINGS = {
    "Auto Generated": (
        "Automatic reply: out of office",
        "Undeliverable: your statement",
        "Read receipt: your new card",
        "Delivery delayed: message {ref}",
        "Mailbox full: message returned",
        "Ticket {ref} has been logged",
        "Remittance advice {ref}",
        "Scheduled report {ref} is ready",
    ),
    "Payments": (
        "Transfer of £{amount} not received",
        "Direct debit taken twice",
        "Change to my standing order",
        "Refund of £{amount} still pending",
        "Sending £{amount} abroad",
        "Payment {ref} went astray",
        "Salary not showing in my account",
        "Cheque for £{amount} not cleared",
    ),
    "Cards": (
        "Card ending {card} was declined",
        "Replacement card has not come",
        "Cash machine kept my card",
        "PIN reminder for card {card}",
        "Contactless has stopped working",
        "Using my card on holiday",
        "Lost my card ending {card}",
        "Raising the limit on card {card}",
    ),
    "Account Changes": (
        "New address from next month",
        "Updating my phone number",
        "Adding a joint account holder",
        "Closing savings account {ref}",
        "Change of surname on my account",
        "Switching to paperless statements",
        "New signatory for our club",
        "Moving to a student account",
    ),
}
_OTHER = (
    "Branch opening hours",
    "Question about mortgage rates",
    "Booking an appointment",
    "Copy of my interest certificate",
    "Cannot sign in to online banking",
)
_VAGUE = (
    "Following up on our phone call",
    "About your letter, ref {ref}",
    "Re: a message from your bank",
    "A question about my account",
)
_ENDINGS = {
    "robot": ("do not reply", "no action needed", "system notice", "sent automatically"),
    "calm": ("please advise", "quick question", "can you help?", "details attached", "thank you"),
    "urgent": ("need help today", "I suspect fraud", "please call me now", "URGENT please"),
    "quietly urgent": ("rent is due at noon", "I fly out tonight", "this was not me"),
    "only loud": ("important!!", "not urgent at all", "ASAP if you can", "priority customer"),
    "complaint": ("very disappointed", "formal complaint", "third time of asking", "poor service"),
}
_UNSURE = 0.3


def subjects(rng: Generator, truth: pd.DataFrame, scores: pd.DataFrame) -> list[str]:
    picks = rng.integers(0, 1_000_000, (len(truth), 3)).tolist()
    rows = zip(truth.to_dict("records"), (scores >= _UNSURE).to_dict("records"), picks, strict=True)
    lines = []
    for has, seems, (first, second, number) in rows:
        topic = next((topic for topic in _OPENINGS if has[topic]), None)
        openings = _OTHER if topic is None else _OPENINGS[topic] if seems[topic] else _VAGUE
        if has["Urgent"]:
            tone = "urgent" if seems["Urgent"] else "quietly urgent"
        elif seems["Urgent"]:
            tone = "only loud"
        elif seems["Auto Generated"]:
            tone = "robot"
        else:
            tone = "complaint" if seems["Complaint"] else "calm"
        endings = _ENDINGS[tone]
        line = f"{openings[first % len(openings)]} - {endings[second % len(endings)]}"
        lines.append(
            line.format(ref=f"{number:06}", card=f"{number % 10_000:04}", amount=20 + number % 980)
        )
    return lines
