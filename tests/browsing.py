"""The page in a real browser. An error in its scripts fails the test."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import wait_for

MARKUP = "<img src=x onerror=alert(1)>"
PHONE, LAPTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 640}
PATIENCE = 60_000

# A hidden tab shows events at once, with none of the pauses in which people read them.
_UNWATCHED = "Object.defineProperty(document, 'hidden', {value: true})"
_NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port};
        location /plain/ {{ proxy_pass {url}/; }}
        location /sockets/ {{
            proxy_pass {url}/;
            proxy_http_version 1.1;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $http_connection;
        }}
    }}
}}
"""


def program(*names):
    path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    return found or pytest.skip(f"needs {names[0]} on the PATH")


def chromium():
    """The headless shell is the same engine without the windows, which cost most of a visit."""
    return program("chromium-headless-shell", "chromium")


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which others would meet.
def browser():
    path = chromium()
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Open an address as a new visitor, who says yes to every question."""
    errors = []

    def note(line):
        is_about_the_network = line.text.startswith(("Failed to load resource", "WebSocket"))
        if line.type == "error" and not is_about_the_network:
            errors.append(line.text)

    def visit(address, *, size=PHONE, is_paced=False, prepare=lambda page: None):
        context = browser.new_context(viewport=size, reduced_motion="reduce")
        context.set_default_timeout(PATIENCE)
        context.on("console", note)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("request", lambda r: is_own(r.url, address) or errors.append(r.url))
        context.on("dialog", lambda dialog: dialog.accept())
        if not is_paced:
            context.add_init_script(_UNWATCHED)
            context.add_init_script(tapped_at("-Infinity"))  # No wait for a double tap to pass.
        prepare(page := context.new_page())
        page.goto(address)
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert not errors


def tapped_at(time):
    return f"Object.defineProperty(Event.prototype, 'timeStamp', {{get: () => {time}}})"


def is_own(url, address):
    """A page from a file may ask for nothing but itself, and what it has made."""
    if url.startswith("blob:"):
        return True
    return (
        url == address.partition("#")[0] if address.startswith("file:") else "//127.0.0.1:" in url
    )


def seat_link(base, url, token):
    return f"{base}/#{url.removeprefix('/v1')}/seat/{token}"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def stop_the_clock(page):
    page.clock.install(time=0)
    page.clock.pause_at(1)


def is_asked(page):
    """Wait until this player must move, or the game is over."""
    page.wait_for_selector(".hint:has-text('Your turn.'), .afterwards")
    return not page.locator(".afterwards").count()


def table_of(page, server):
    return server.http.get(f"/v1{page.url.partition('#')[2]}").json()


def scores_shown(page):
    return [
        float(text.replace(",", "")) for text in page.locator(".score").all_text_contents() if text
    ]


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@contextmanager
def proxied(server, folder):
    """Yields nginx's address. Under /plain it has its defaults, and under /sockets passes those."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "nginx.conf").write_text(_NGINX.format(port=port, url=server.url))
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]
    with subprocess.Popen(command) as nginx:
        try:
            wait_for(lambda: nginx.poll() is not None or (folder / "nginx.pid").exists())
            yield f"http://127.0.0.1:{port}"
        finally:
            nginx.terminate()
