"""The machine's own Chromium or Chrome, which can reach nothing but loopback."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PLACES = [
    "chromium",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
]
PROGRAM = next(filter(None, map(shutil.which, PLACES)), None)
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE = 120_000  # milliseconds


@contextmanager
def chromium():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=PROGRAM, args=FLAGS, timeout=PATIENCE)


@contextmanager
def opened(browser, url, **options):
    """The page must log nothing, open no dialog, and ask for nothing but itself."""
    page, complaints = browser.new_page(**options), []
    page.set_default_timeout(PATIENCE)
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == url or complaints.append(request.url))
    page.goto(url)
    yield page
    page.close()
    assert complaints == []
