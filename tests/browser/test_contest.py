"""A whole contest, from the command that starts it to its final."""

import csv
import re
import zipfile

from playwright.async_api import expect

from furball_cli import main
from tests.cli.contest.hosting import EXAMPLES, hosting

TRIAL_MS = 200_000  # the first trial may have to compile the rules


async def sign_in(open_page, link, name, **options):
    page = await open_page(link, **options)
    button = page.get_by_role("button", name=f"Sign in as {name}")
    await expect(button).to_be_visible()
    assert "token" not in page.url
    await button.click()
    return page


async def save(page, label):
    async with page.expect_download() as downloading:
        await page.get_by_role("link", name=label, exact=True).click()
    return await (await downloading.value).path()


async def upload(page, path, verdict):
    await page.locator("input[type=file]").set_input_files(path)
    await page.get_by_role("button", name="Upload").dblclick()
    await expect(page.get_by_role("heading", name=verdict)).to_be_visible(timeout=TRIAL_MS)


def with_a_slip(starter, path):
    with zipfile.ZipFile(starter) as good, zipfile.ZipFile(path, "w") as broken:
        for name in good.namelist():
            broken.writestr(name, good.read(name).replace(b"import json", b"import jsno"))
    return path


async def test_a_class_enters_mends_its_bots_and_sees_the_final(open_page, tmp_path, capsys, console_errors):
    async with hosting(tmp_path, "--port", 0, season_pairs=1) as url:
        main(["contest", "link", str(tmp_path / "cup.toml")])
        teacher = await sign_in(open_page, capsys.readouterr().out.strip(), "Organiser")
        await teacher.get_by_label("A class list").set_input_files(EXAMPLES / "class.csv")
        await teacher.get_by_role("button", name="Invite the class").click()
        rows = csv.DictReader((await save(teacher, "Download the links")).read_text("utf-8-sig").splitlines())
        links = {row["name"]: row["link"] for row in rows}
        ada = await sign_in(open_page, links["Ada"], "Ada")
        bo = await sign_in(open_page, links["Bo"], "Bo", phone=True)

        starter = await save(ada, "python")
        await upload(ada, with_a_slip(starter, tmp_path / "broken.zip"), "Version 1: failed its trial")
        await expect(ada.locator("pre")).to_contain_text("No module named 'jsno'")
        her_log = ada.url
        await upload(ada, starter, "Version 2: playing")
        await upload(bo, starter, "Version 1: playing")
        for private in (her_log, f"{her_log}/bot.zip", her_log.replace(url, f"{url}/api")):
            assert (await bo.request.get(private)).status == 403

        await ada.get_by_role("link", name="the standings").click()
        while not re.search(r"Ada\s+version 2\s+\d+", await ada.locator("tr.mine").inner_text()):
            await ada.wait_for_timeout(500)
            await ada.reload()

        await teacher.get_by_role("link", name="Close uploads now").click()
        await teacher.get_by_role("button", name="Set the deadline").click()
        await expect(teacher.get_by_role("heading", name="Invite")).to_be_visible()
        await bo.get_by_role("link", name="Final", exact=True).click()
        await expect(bo.locator("tbody tr")).to_have_count(2, timeout=TRIAL_MS)
        await expect(bo.locator("tr.mine")).to_contain_text("too close to call with Ada")
        assert await bo.evaluate("document.documentElement.scrollWidth") == bo.viewport_size["width"]

        await bo.get_by_role("link", name="My bot").click()
        await bo.get_by_role("link", name="All games").click()
        await bo.locator(".games a").first.click()
        await expect(bo.get_by_role("heading", name="The log of")).to_have_text(["The log of Bo"])
        await bo.get_by_role("link", name="Watch with the debrief").click()
        await expect(bo.locator(".debrief-summary")).not_to_be_empty(timeout=TRIAL_MS)

        # On a shared computer, Back must not undo signing out.
        await ada.get_by_role("button", name="Sign out").click()
        await ada.wait_for_url(f"{url}/join")
        await ada.go_back()
        assert ada.url == f"{url}/"
        await expect(ada.get_by_role("heading", name="Sign in")).to_be_visible()
        console_errors[:] = [error for error in console_errors if "status of 401" not in error]
