#!/usr/bin/env python3
"""Times whole commands, beside each other and beside the last release, as a Markdown table."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from compare import ROOT, hardware

RELEASE = "502962e"
Row = tuple[str, "Run", str]


@dataclass(frozen=True)
class Run:
    seconds: float
    mebibytes: float
    output: Any


def main() -> None:
    print(f"{hardware()}\n")
    print("| Work | Time | Peak memory | Beside |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        bkg = built(ROOT)
        for work, own, beside in (*simulated(bkg), *beside_release(bkg)):
            figures = f"{own.seconds:.1f} s | {own.mebibytes:.0f} MiB"
            print(f"| {work} | {figures} | {beside} |")


def simulated(bkg: Path) -> Iterator[Row]:
    yield "`bkg audit`, with no corpus", run(bkg, "audit --json"), ""
    for kind, causes in [("independent", 4096), ("dependent", 6)]:
        own = run(bkg, f"audit --keys {key_table(causes)} --json")
        yield f"Key table of 40 simulated subjects and 4,096 {kind} elements", own, ""

    narrow, wide = (run(bkg, f"calibrate {people(100, n)} -o {n}") for n in (512, 2048))
    work = "`calibrate`, 100 simulated subjects of 2,048 features"
    yield ratio(work, wide, narrow, "at 512 features")
    small, middle, whole = (
        run(bkg, f"audit {people(count, 512)} --scheme grid-lock --json")
        for count in (200, 2000, 10_000)
    )
    work = "Grid lock, 2,000 simulated subjects of 512 features"
    yield ratio(work, middle, small, "at 200 subjects")
    yield ratio("The same, 10,000 subjects", whole, middle, "at 2,000")


def beside_release(bkg: Path) -> Iterator[Row]:
    if not os.environ.get("BKG_DATA"):
        return
    Path("data").symlink_to(Path(ROOT, os.environ["BKG_DATA"]))
    source = ROOT / "target" / RELEASE
    if not source.exists():
        source.mkdir()
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], cwd=source, input=archive, check=True)
    programs = (bkg, built(source))
    pens = "--scheme biometric-hash --scheme hao-wah --scheme grid-lock"
    eyes = "iris-simulated/hard.tsv --scheme sample-lock"
    for work, line in [
        ("SVC2004, three schemes", f"svc2004-task2 {pens}"),
        ("Sample lock, simulated irises", eyes),
    ]:
        own, old = (run(program, f"audit data/{line} --json") for program in programs)
        if trials(own) != trials(old):
            sys.exit(f"{work}: {trials(own)} owners' trials, and not {trials(old)}")
        yield ratio(work, own, old, "in the last release")


def ratio(work: str, own: Run, other: Run, where: str) -> Row:
    times = own.seconds / other.seconds
    return work, own, f"{times:.2f}× its {other.seconds:.1f} s {where}"


def trials(audit: Run) -> list[int]:
    return [s["rates"]["frr_interval"]["trials"] for s in audit.output["schemes"]]


def people(count: int, features: int) -> str:
    """Ten noisy samples each of people who differ in 24 hidden ways."""
    rng, name = np.random.default_rng(1), f"{count}-{features}"
    means = rng.normal(size=(count, 24)) @ rng.normal(size=(24, features)) / 24**0.5
    readings = np.repeat(means.astype(np.float32), 10, axis=0)
    readings += 1.3 * rng.standard_normal(readings.shape, dtype=np.float32)
    np.save(f"{name}.npy", readings)
    np.save(f"{name}-labels.npy", np.arange(len(readings)) // 10)
    return f"{name}.npy --labels {name}-labels.npy"


def key_table(causes: int) -> str:
    rng, path = np.random.default_rng(2), f"{causes}.csv"
    means = rng.normal(size=(40, causes)) @ rng.normal(size=(causes, 4096))
    means /= causes**0.5
    with open(path, "w") as file:
        print(
            "template,subject,kind", *(f"k{n}" for n in range(4096)), sep=",", file=file
        )
        for owner in range(40):
            others = [(other, "random") for other in range(40) if other != owner]
            for subject, kind in [
                (owner, "enroll"),
                *[(owner, "genuine")] * 5,
                *others,
            ]:
                key = np.round(1.5 * means[subject] + rng.normal(size=4096) / 1e4)
                print(
                    owner,
                    subject,
                    kind,
                    ",".join(map(str, key.astype(int).tolist())),
                    sep=",",
                    file=file,
                )
    return path


def built(source: Path) -> Path:
    build = ["cargo", "build", "--quiet", "--locked", "--release", "-p", "bkg-cli"]
    subprocess.run([*build, "--target-dir", "target"], cwd=source, check=True)
    return source / "target/release/bkg"


def run(program: Path, line: str) -> Run:
    """GNU time gives the peak memory: a child of this process would inherit ours."""
    command = ["/usr/bin/time", "-f", "%M", str(program), *line.split()]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"bkg {line}: {done.stderr}")
    output = json.loads(done.stdout) if "--json" in line else None
    return Run(seconds, int(done.stderr.split()[-1]) / 1024, output)


if __name__ == "__main__":
    main()
