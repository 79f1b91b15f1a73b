"""Which of Spring's profiles are active, and whether a profile expression holds."""

import re
from collections.abc import Collection

from poollint.model.origin import NOWHERE
from poollint.model.text import Doubt, Gap, Text
from poollint.readers.clients.jvm.config.settings import Settings, Source

MAX_PROFILES = 100
_MAX_EXPRESSION_LENGTH = 200


def active_profiles(settings: Settings) -> list[Text]:
    """Lowest first: those included, then those named, each followed by its group."""
    included = [
        profile
        for source in settings.sources
        for profile in settings.only(source).listed("spring.profiles.include")
    ]
    waiting = included + settings.listed("spring.profiles.active")
    waiting = waiting or settings.listed("spring.profiles.default") or [Text("default", NOWHERE)]
    profiles: dict[str, Text] = {}
    while waiting and len(profiles) < MAX_PROFILES:
        profile = waiting.pop(0)
        if profile.value not in profiles:
            profiles[profile.value] = profile
            waiting[:0] = settings.listed(f"spring.profiles.group.{profile.value}")
    return list(profiles.values())


def unproven(profiles: list[Text]) -> list[Source]:
    """A stand-in for the files of whichever profile is really active, if that is in doubt."""
    for profile in profiles:
        if profile.assumed or not profile.complete:
            why = Gap(profile.assumed or profile.why_unknown)
            return [Source({}, gap=Gap(Doubt("the active profile is not proven: ", why)))]
    return []


def holds(expression: str, active: Collection[str]) -> bool:
    """Such as "prod & !(eu | us)". Spring refuses to mix & and | without parentheses."""
    tokens = re.findall(r"[()&|!]|[^()&|!\s]+", expression[:_MAX_EXPRESSION_LENGTH])[::-1]

    def term() -> bool:
        token = tokens.pop() if tokens else ""
        if token == "!":
            return not term()
        return terms() if token == "(" else token in active

    def terms() -> bool:
        result = term()
        while tokens and (operator := tokens.pop()) != ")":
            result = term() and result if operator == "&" else term() or result
        return result

    return terms()
