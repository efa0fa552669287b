"""A single choice in the sentences that the pages, the report and the commands share."""

from metrics_core.policy import EVERYTHING, NOTHING, Policy
from metricscope.decide.single_choice import (
    ChoiceAdvice,
    advise_choice,
    outcome,
    promised,
    rates,
    unused_settings,
)
from metricscope.decide.wording import money_range, period, rough, short_threshold
from metricscope.formatting import joined, money, percent, plural, threshold_text
from metricscope.project.settings import TOP_CLASS, Settings
from metricscope.study.base import Study

LABELS_ALONE = (
    "The single choice is what the decision applies. The figures for each label judge that label "
    "alone, at a threshold of its own."
)


def rule_text(policy: Policy, exact: bool = True) -> str:
    if policy.threshold == EVERYTHING:
        return "Accept every row's top class"
    if policy.threshold == NOTHING:
        return "Send every row to a person"
    score = (threshold_text if exact else short_threshold)(policy.threshold)
    return f"Accept the top class where it scores {score} or more, and send the rest to a person"


def in_use_text(study: Study, model: str, settings: Settings) -> str:
    policy, now = settings.policy(model, TOP_CLASS), outcome(study, model, settings)
    right = f", of which {percent(now.accuracy)} are right" if now.accepted else ""
    rows = plural(now.accepted + now.deferred, "row")
    each = period(settings, study, now.accepted + now.deferred)
    return (
        f"{rule_text(policy)}. That accepts {now.accepted:,} of the {rows}{right}, and costs "
        f"{money(now.cost, settings.currency)} {each}."
    )


def advice_text(study: Study, model: str, settings: Settings) -> str:
    advice, target = advise_choice(study, model, settings), promised(settings)
    held, currency = advice.held_out, settings.currency
    is_promised = target is not None and advice.status in ("ok", "provisional")
    aim = f"{100 * (target or 0):.10g}%"
    purpose = f", to be 95% sure that at least {aim} of the accepted are right" * is_promised
    right = f" and gets {percent(held.accuracy)} of those right" if held.accepted else ""
    cost = rough(held.cost, currency, advice.cost_high - advice.cost_low)
    ends = money_range(advice.cost_low, advice.cost_high, currency)
    each = period(settings, study, held.accepted + held.deferred)
    sentences = [
        f"{rule_text(advice.policy, exact=is_promised)}{purpose}.",
        f"On new rows, expect that it accepts {percent(held.share, 0)}{right}, at a cost of "
        f"about {cost} {each} (95% range {ends}).",
        _caution(advice, aim, study, model, settings),
        "Deferring more would cost less, but the team has no capacity for it." * advice.rationed,
    ]
    if unused := unused_settings(study, settings):
        sentences.append(
            f"The costs or live rates that are set for {joined(unused)} play no part: a single "
            "choice prices all classes alike, at their rates in the files."
        )
    return " ".join(filter(None, sentences))


def _caution(advice: ChoiceAdvice, aim: str, study: Study, model: str, settings: Settings) -> str:
    priced, more = rates(study, model, settings), plural(advice.needed, f"more {study.unit_noun}")
    if advice.status == "target_not_met":
        return f"No threshold can promise {aim} on this data, so this is the cheapest instead."
    if advice.status == "not_enough_data":
        return f"It takes at least {more} to promise {aim}, so this is the cheapest instead."
    if advice.over_capacity:
        return "Keeping that promise defers more rows than the team can review."
    if promised(settings) is None and priced.deferral >= priced.wrong:
        return "Deferring a row costs as much as getting it wrong, so it never pays."
    if advice.status == "provisional":
        return f"It is provisional: it rests on few rows of one outcome, and needs {more} of those."
    return ""
