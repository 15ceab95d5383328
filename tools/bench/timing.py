"""Wall time, CPU time and peak memory of a command with all its processes. Linux only."""

import os
import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(sys.executable).parent
REPOSITORY = Path(__file__).parents[2]


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float
    status: int

    def __str__(self) -> str:
        failed = f"  exit {self.status}" if self.status else ""
        return f"{self.wall:7.2f} s wall {self.cpu:7.2f} s CPU {self.megabytes:6.0f} MB{failed}"


def measure(command: list[str | Path], folder: Path) -> Cost:
    environment = os.environ | {"FEEDSCRAPE_RULES_REFRESH_HOURS": "0", "PYTHONPATH": str(REPOSITORY)}
    done, samples = threading.Event(), [0]

    def watch() -> None:
        while not done.wait(0.1):
            samples.append(_resident_bytes(process.pid))

    cpu, began = _children_cpu(), time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    threading.Thread(target=watch, daemon=True).start()
    status = process.wait()
    done.set()
    return Cost(time.perf_counter() - began, _children_cpu() - cpu, max(samples) / 2**20, status)


def start_project(folder: Path, sources: dict[str, str]) -> None:
    (folder / "records").mkdir(parents=True, exist_ok=True)
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = feedscrape.settings\n")
    for name, config in sources.items():
        (folder / "records" / f"{name}.yaml").write_text(config)


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _resident_bytes(pid: int) -> int:
    with suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
        return own + sum(_resident_bytes(int(child)) for child in children)
    return 0
