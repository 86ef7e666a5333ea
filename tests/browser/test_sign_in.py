"""The host link, and what a player's identity keeps."""

from playwright.async_api import expect

from furball_server.auth.tokens import AccessFile
from tests.browser.steps import button


async def test_the_host_link_signs_in_leaves_no_trace_and_replaces_no_token_unasked(
    serve, open_page, tmp_path
):
    tokens = AccessFile(tmp_path / "access.sqlite")
    own, strangers = tokens.add("ann"), tokens.add("eve")
    server = await serve(access_file=tokens.path, behind_proxy=True)
    address = f"http://den.test:{server.port}/"
    page = await open_page(f"{address}#token={own}")
    await button(page, "Play with friends").click()
    await button(page, "Create match").click()
    invitation = await page.get_by_label("Invite link").input_value()
    assert invitation.startswith(f"{address}#match=") and "&" not in invitation
    await page.go_back()
    assert own not in page.url

    await page.goto(f"{address}#token={strangers[:-3]}")
    await expect(page.get_by_role("alert")).to_contain_text("does not work")
    for choice, name in (("Stay as ann", "ann"), ("Sign in as eve", "eve")):
        await page.goto(f"{address}#token={strangers}")
        await button(page, choice).click()
        await expect(page.get_by_role("banner")).to_contain_text(name)
        await page.reload()
        await expect(page.get_by_role("banner")).to_contain_text(name)
