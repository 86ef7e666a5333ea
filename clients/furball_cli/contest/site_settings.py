"""Gives a contest's site the parts that only the command knows: the replay viewer and the starters."""

from furball_cli.contest.bot_zip import starter_zip
from furball_cli.tournament.starters import LANGUAGES
from furball_clients.replay_page import to_html
from furball_server.contest_site.visit import SiteSettings


def site_settings(url: str) -> SiteSettings:
    return SiteSettings(
        replay_page=lambda replay, debrief: to_html(replay, debrief=debrief),
        starters={language: starter_zip(language) for language in LANGUAGES},
        url=url,
    )
