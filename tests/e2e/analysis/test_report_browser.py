"""The report in Chromium. HALFTRIP_SCAN_HOSTS=1024 runs the test of a full scan with a million pairs."""

import contextlib
import os
import re
import shutil

import pytest
from harness import rail_scans
from harness.reports import MARKUP, finding, full_of, launch, launches, point, save, scan, write_report

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.keys import Keys
except ImportError:
    webdriver = None

pytestmark = pytest.mark.no_runtime

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
ENGINES = ["mpi", "rma", "shmem", "upcxx", "upc", "sixth", "seventh", "eighth"]


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def tell(self, command, **arguments):
        return self.driver.execute_cdp_cmd(f"Emulation.{command}", arguments)

    def open(self, path):
        self.driver.get(path.as_uri())

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def each(self, selector, expression):
        """`expression` of each element `e`."""
        return self.run(f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})", selector)

    def point_at(self, selector):
        self.run("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        webdriver.ActionChains(self.driver, duration=0).move_to_element(self.find(selector)).perform()

    def point_at_shade(self, shade):
        """Points at the middle of the first square of a shade in the first map. Returns its place and side."""
        box = self.run(
            """const path = document.querySelector(`.squares > [display=inline] .h${arguments[0]}`);
            path.closest("figure").scrollIntoView({block: "center"});
            const {x, y} = path.getPointAtLength(0.5).matrixTransform(path.getScreenCTM());
            return document.elementFromPoint(x, y) === path && {x, y, side: path.getScreenCTM().a};""",
            shade,
        )
        assert box, f"no square of shade {shade} is in view"
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": box["x"], "y": box["y"]})
        return box

    def click_at(self, box):
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "x": box["x"], "y": box["y"], "button": "left", "clickCount": 1}
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    @property
    def tip(self):
        return " ".join(
            self.run("const tip = document.querySelector('.tip'); return tip.hidden ? '' : tip.innerText").split()
        )

    @property
    def complaints(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    @contextlib.contextmanager
    def looking(self, media="screen", scheme="light", width=1200, scripts=True):
        def emulate(media, scheme, width, scripts):
            self.tell("setEmulatedMedia", media=media, features=[{"name": "prefers-color-scheme", "value": scheme}])
            self.tell("setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
            self.tell("setScriptExecutionDisabled", value=not scripts)

        emulate(media, scheme, width, scripts)
        try:
            yield
        finally:
            emulate("screen", "light", 1200, True)


@pytest.fixture(scope="module")
def chromium():
    program, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (webdriver and program and driver):
        pytest.skip("needs Chromium, ChromeDriver and Python's selenium: scripts/install-packages.sh browser")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in [*FLAGS.split(), "--disable-component-update", "--window-size=1200,1000"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as session:
        yield Browser(session)


@pytest.fixture
def browser(chromium):
    """A script's error, or a request that the page's policy blocks, fails the test."""
    yield chromium
    assert chromium.complaints == []


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    """A page with every section."""
    tails = {"count": 5000, "p50_ns": 1000, "p99_ns": 2000, "p999_ns": 3000, "max_ns": 9000}
    curves = [
        record
        for number, engine in enumerate(ENGINES, 1)
        for record in launch(
            *(point(size, number * (992 + size), tails=tails if number == 1 else {}) for size in (8, 1024, 2**20)),
            test="pingpong",
            engine=engine,
            op="put",
        )
    ]
    hosts = [f"a-rather-long-name-{index}.example.org" for index in range(40)]
    links = scan(hosts, {}, finding("slow-host", "slow", host=hosts[3]))
    old, new = launches({8: 1000, 16: 1000}), launches({8: 1000, 16: 2000}, run={"tuning": {"UCX_TLS": "rc," * 99}})
    return write_report(tmp_path_factory.mktemp("report"), old, [*new, *curves, *links, *rail_scans.troubled()])


def luminance(colour):
    """As WCAG 2 defines it."""
    shares = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(colour, other):
    low, high = sorted([luminance(colour), luminance(other)])
    return (high + 0.05) / (low + 0.05)


def test_the_page_loads_nothing_and_its_policy_lets_no_other_script_or_file_in(browser, everything):
    browser.open(everything)

    assert browser.run("return performance.getEntriesByType('resource').length") == 0
    assert set(browser.each("[src], [href]", "(e.getAttribute('src') ?? e.getAttribute('href'))[0]")) == {"#", "d"}
    assert browser.complaints == []
    browser.driver.execute_async_script(
        """const script = document.body.appendChild(document.createElement("script"));
        script.text = "window.ran = true";
        Object.assign(new Image(), {onerror: () => arguments[0](), src: "picture.png"});"""
    )
    assert browser.run("return window.ran") is None
    assert ["Content Security Policy" in complaint for complaint in browser.complaints] == [True, True]


def test_values_show_on_hover_and_by_keyboard(browser, everything):
    browser.open(everything)

    browser.point_at("#pingpong figure .s0 .dot:nth-last-of-type(2)")
    assert browser.tip.startswith("Time (µs) at 1 KiB mpi put 2.016 1.814 to 2.218 rma put 4.032 3.629 to 4.435")
    browser.point_at("#pingpong h2")
    assert browser.tip == ""

    chart = browser.find("#pingpong figure > svg")
    chart.send_keys(Keys.HOME)
    assert browser.tip.startswith("Time (µs) at 8 B mpi put 1.000")
    chart.send_keys(Keys.RIGHT * 5, Keys.LEFT)
    assert " at 1 KiB " in browser.tip
    browser.find("#pingpong .legend li").send_keys(Keys.ENTER)
    chart.send_keys(Keys.END)
    assert browser.tip.startswith("Time (µs) at 1 MiB rma put")
    chart.send_keys(Keys.ESCAPE)
    assert browser.tip == ""


def test_charts_and_maps_are_there_without_scripts(browser, everything):
    with browser.looking(scripts=False):
        browser.open(everything)

        assert browser.each(".tip, .tools", "1") == []
        widths = browser.each(
            "#pingpong figure .line, #rail_1_0 .squares .h1:first-child", "e.getBoundingClientRect().width"
        )
        assert len(widths) == 2 * len(ENGINES) + 2 and min(widths) > 300


@pytest.mark.parametrize(
    ("media", "scheme", "dark"), [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)]
)
def test_text_lines_and_shades_stand_out_in_light_in_dark_and_on_paper(browser, everything, media, scheme, dark):
    with browser.looking(media, scheme):
        browser.open(everything)

        (paper,) = browser.each("body", "getComputedStyle(e).backgroundColor")
        words = browser.each("main *, figure text", "getComputedStyle(e)[e.tagName == 'text' ? 'fill' : 'color']")
        lines = set(browser.each("#pingpong figure .line", "getComputedStyle(e).stroke"))
        shades = browser.each("#rail_1_0 figure:first-child .shade", "getComputedStyle(e).stroke")

    assert (luminance(paper) < 0.1) == dark
    assert min(contrast(colour, paper) for colour in set(words)) >= 4.5
    assert len(lines) == len(ENGINES) and min(contrast(colour, paper) for colour in lines) >= 3
    # So a map can be read with no sense of colour at all.
    steps = [contrast(shade, paper) for shade in shades]
    assert len(steps) == 7 and steps == sorted(steps)


def test_a_folded_list_of_hosts_is_printed_whole_or_says_that_it_has_more(browser, everything):
    with browser.looking(media="print"):
        browser.open(everything)

        assert "node7\n16 more" in browser.find(".not-tested").text
        browser.run("dispatchEvent(new Event('beforeprint'))")
        assert "node22, node23" in browser.find(".not-tested").text


def test_nothing_sticks_out_of_a_narrow_screen_or_of_its_picture(browser, everything):
    outside = """{
        const [text, picture] = [e, e.ownerSVGElement].map((node) => node.getBoundingClientRect());
        const beyond = Math.max(picture.left - text.left, text.right - picture.right, picture.top - text.top);
        return beyond > 2 ? e.textContent : "";
    }"""
    with browser.looking(width=360):
        browser.open(everything)
        browser.each("details", "e.open = true")

        assert browser.run("return document.documentElement.scrollWidth <= document.documentElement.clientWidth")
        assert set(browser.each("figure text", outside)) == {""}


def test_markup_stays_text_on_the_page_and_in_what_its_script_shows(browser, tmp_path):
    browser.open(write_report(tmp_path, save(tmp_path / "<img src=x>.jsonl", full_of(MARKUP))))

    assert browser.driver.title == "halftrip report: <img src=x>.jsonl"
    browser.find(".panel figure > svg").send_keys(Keys.END)
    assert f"skipped: {MARKUP}" in browser.tip
    browser.find(".tools input").send_keys("%n3", Keys.ENTER)
    assert f"{MARKUP}3" in browser.tip and MARKUP in browser.find(".tools output").text
    assert browser.each("img, [onload], [onerror]", "1") == [] and len(browser.each("script", "1")) == 1


def test_one_bad_link_in_a_full_scan_is_seen_and_zoomed_to(browser, tmp_path):
    count = int(os.environ.get("HALFTRIP_SCAN_HOSTS", "160"))
    hosts = [f"node{index}" for index in range(count)]
    page = write_report(tmp_path, scan(hosts, {("node37", "node101"): 3000}))
    browser.open(page)

    assert page.stat().st_size < 150_000 + 3 * count**2
    for _ in range(4):
        square = browser.point_at_shade(5)
        assert square["side"] >= 3
        found = re.match(r"node37 → node101 about ([\d,]+) MB/s, 30% of the median about 1.5 µs", browser.tip)
        assert found and int(found[1].replace(",", "")) == pytest.approx(3000, rel=0.005), browser.tip
        browser.click_at(square)
    labels = browser.each(".scan figure:first-child [data-part=labels] text", "e.textContent")
    assert [label for label in labels if label] == hosts[29:45] + hosts[93:109]

    picture = browser.find(".scan figure > svg")
    picture.send_keys(Keys.DOWN * 10, Keys.LEFT)
    assert browser.tip.startswith("node47 → node100 about ")
    picture.send_keys("0")
    assert browser.each(".scan [data-part=labels] text", "e.textContent")[0] == "node0"


@pytest.mark.parametrize("count", [20, 129])
def test_the_whole_map_is_as_it_was_drawn_after_zooming_in_and_out(browser, tmp_path, count):
    hosts = [f"node{index}" for index in range(count)]
    blame = finding("slow-link", "slow", to=hosts[0], **{"from": hosts[-1]})
    page = write_report(
        tmp_path,
        scan(hosts, {(hosts[-1], hosts[0]): 3000}, blame, finding("slow-host", "slow", host="node7"), rounds=2),
    )
    parts = ".squares > [display=inline], .faults *, [data-part=labels] text:not(:empty)"
    boxes = "{ const box = e.getBoundingClientRect(); return [box.x + scrollX, box.y + scrollY, box.width]; }"

    def positions():
        return [number for box in browser.each(parts, boxes) for number in box]

    browser.open(page)
    whole = positions()

    assert browser.point_at_shade(5)["side"] >= 3
    browser.find(".scan figure > svg").send_keys("+")
    assert positions() != pytest.approx(whole, abs=0.2)
    browser.find(".scan figure > svg").send_keys("0")
    assert positions() == pytest.approx(whole, abs=0.2)


def test_a_tip_has_the_switches_the_share_of_the_slower_ends_limit_and_what_is_dead(browser, tmp_path):
    hosts = rail_scans.nodes(5)
    adapters = {host: {"switch": "east" if host < "node2" else "west"} for host in hosts}
    adapters["node2"] |= {"limit_mb_per_s": 8000}
    adapters["node3"] |= {"tested": False, "reason": MARKUP}
    notes = [finding("unreachable", "down", host="node4"), rail_scans.between("unreachable", "node1", "node2")]
    rates = {("node0", "node1"): 10000, ("node0", "node2"): 4000, ("node1", "node2"): 0, ("node2", "node1"): 0}
    browser.open(
        write_report(tmp_path, rail_scans.rail("ib0", hosts, *notes, adapters=adapters, rates=rates, dead=["node4"]))
    )

    def tip_after(keys):
        browser.find(".scan figure > svg").send_keys(keys)
        return browser.tip

    assert re.match(
        r"node0 → node1 Switch: east 10,000 MB/s, .*, 80% of the limit of 12,500 MB/s", tip_after(Keys.RIGHT)
    )
    assert re.match(r"node0 → node2 Switches: east → west .*, 50% of the limit of 8,000 MB/s", tip_after(Keys.RIGHT))
    assert tip_after(Keys.RIGHT).endswith(f"Not tested on node3: {MARKUP}") and "limit" not in browser.tip
    assert tip_after(Keys.RIGHT).endswith("Fault: node4 is unreachable")
    assert tip_after(Keys.DOWN * 2 + Keys.LEFT * 3).endswith("not measured Fault: an unreachable pair")


def test_switches_follow_the_zoom_and_get_their_names_when_there_is_room(browser, tmp_path):
    hosts = rail_scans.nodes(320)
    adapters = {host: {"switch": f"leaf{index // 8}"} for index, host in enumerate(hosts)}
    rates = {("node100", host): 3000 for host in hosts}
    browser.open(write_report(tmp_path, rail_scans.rail("ib0", hosts, adapters=adapters, rates=rates, rounds=1)))
    names = ".scan figure:first-child [data-part=switches] text"
    assert browser.each(names, "1") == [] and set(browser.each(".borders", "e.getAttribute('display')")) == {"none"}

    browser.find(".tools input").send_keys("node100", Keys.ENTER)

    columns = browser.each(".scan figure:first-child [data-part=labels]:has(+ .faults) text", "e.textContent")
    shown = dict.fromkeys(adapters[host]["switch"] for host in columns if host)
    assert list(shown)[1] in browser.each(names, "e.textContent") and set(browser.each(names, "e.textContent")) <= set(
        shown
    )
    assert set(browser.each(".borders", "e.getAttribute('display')")) == {"inline"}
    assert len(set(browser.each(".squares, .overlay", "e.getAttribute('viewBox')"))) == 1


def test_a_host_is_found_in_a_quick_scan_of_1024(browser, tmp_path):
    hosts = [f"node{index}" for index in range(1024)]
    blame = finding("slow-sender", "slow", host="node700")
    page = write_report(tmp_path, scan(hosts, {("node700", "node703"): 1234.5678}, blame, rounds=8))
    browser.open(page)

    assert page.stat().st_size < 250_000
    browser.find(".tools input").send_keys("node700", Keys.ENTER)
    assert browser.tip.startswith("node700 → node703 1,235 MB/s, 12% of the median 1.5 µs")
    assert browser.tip.endswith("Fault: a slow sender")
    square = browser.point_at_shade(6)
    (arrow,) = browser.each(".faults path", "e.getBoundingClientRect().toJSON()")
    assert square["y"] - square["side"] / 2 < arrow["top"] < arrow["bottom"] < square["y"] + square["side"] / 2

    browser.find(".scan figure > svg").send_keys(Keys.LEFT * 4)
    assert browser.tip.startswith("node700 → node699 not measured")
    browser.find(".tools input").send_keys("x", Keys.ENTER)
    assert "No host matches" in browser.find(".tools output").text
