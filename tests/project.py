"""A user's folder, worked on through the real commands."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

PROGRAMS = Path(sys.executable).parent


class Project:
    def __init__(self, root):
        self.root = root
        self.records = root / "records"
        self.output = root / "output"
        self.records.mkdir(parents=True)
        (root / "scrapy.cfg").write_text("[settings]\ndefault = feedscrape.settings\n")
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not (name.lower().endswith("_proxy") or name.startswith(("FEEDSCRAPE_", "SCRAPY_", "PYTHONDONTWRITE")))
        }
        self.env = inherited | {"FEEDSCRAPE_RULES_REFRESH_HOURS": "0", "FEEDSCRAPE_RULES_REPO": str(root / "no-rules")}

    def write(self, name, text):
        """A file under records/; a name without a suffix is a source."""
        path = self.records / (name if "." in name else f"{name}.yaml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
        return path

    def start(self, *args, program="scrapy", env=None, **options):
        defaults = {"cwd": self.root, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([PROGRAMS / program, *map(str, args)], env=self.env | (env or {}), **defaults | options)

    def run(self, *args, status=0, **options):
        """Run `scrapy ARGS` and check its exit status, unless `status` is None."""
        with self.start(*args, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=180)
            finally:
                process.kill()
        assert "Traceback" not in stderr, stderr
        assert status in (None, process.returncode), f"exit {process.returncode}\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def crawl(self, *args, **options):
        return self.run("crawl", "feeds", *args, **options)

    def feed(self, name):
        return json.loads((self.output / f"{name}.json").read_bytes())

    def items(self, name):
        return self.feed(name)["items"]

    def titles(self, name):
        return [item.get("title") for item in self.items(name)]

    def health(self, name):
        """The source's entry in index.json."""
        return self.feed("index")["sources"][name]

    def problems(self, name):
        return "\n".join(self.health(name)["problems"])

    def files(self):
        """Every output file's bytes and time of change."""
        return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.output.iterdir()}
