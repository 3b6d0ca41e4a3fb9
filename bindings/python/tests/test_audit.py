import hashlib
import json
import os
import pickle
import signal
import threading
import time
import traceback

import numpy as np
import pandas as pd
import pytest
from conftest import people

import bkg

QUICK = {"folds": 4, "search": 8}


class Lattice:
    """Stores each feature's offset to a lattice."""

    tolerance_range = (0.1, 10.0)

    def enroll(self, readings, rng):
        offsets = readings.mean(axis=0) % self.tolerance
        return offsets, self.key_gen(readings.mean(axis=0), offsets)

    def key_gen(self, reading, offsets):
        return np.round((reading - offsets) / self.tolerance)


class Signs:
    def enroll(self, readings, rng):
        return None, readings[0] > 0

    def key_gen(self, reading, template):
        return reading > 0


class Sound:
    """A random key under a salted hash of the reading, which must match exactly."""

    def pad(self, salt, reading):
        digest = hashlib.sha512(salt + np.round(reading).astype(int).tobytes()).digest()
        return np.frombuffer(digest[:32], np.uint8), digest[32:]

    def enroll(self, readings, rng):
        salt, key = rng.bytes(16), rng.bytes(32)
        pad, check = self.pad(salt, readings[0])
        wrapped = pad ^ np.frombuffer(key, np.uint8)
        return {"salt": salt, "check": check, "wrapped": wrapped}, key

    def key_gen(self, reading, template):
        pad, check = self.pad(template["salt"], reading)
        matches = check == template["check"]
        return (pad ^ template["wrapped"]).tobytes() if matches else None


def verdicts(report):
    return [v["verdict"] for v in report["schemes"][0]["requirements"].values()]


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("--target-frr 0.1", {"target_frr": 0.1}),
        ("--target-frr 0.1,0.3 --seed 4", {"target_frr": (0.1, 0.3), "seed": 4}),
        ("--all-semantics --probes 2", {"all_semantics": True, "probes": 2}),
    ],
)
def test_to_dict_is_the_commands_json(command, options, keywords):
    command("simulate pen -o pens --subjects 8 --samples 8")
    line = f"audit pens --scheme biometric-hash --folds 4 --search 8 --json {options}"
    report = bkg.audit("pens", "biometric-hash", **QUICK, **keywords)
    assert report.to_dict() == json.loads(command(line))


def test_the_study_is_the_commands(command):
    readings, subjects = people(count=10, samples=10, features=4)
    np.savez("people.npz", readings=readings, subjects=subjects)
    report = bkg.study("people.npz", three_step=True)
    assert report.to_dict() == json.loads(
        command("study people.npz --three-step --json")
    )
    assert len(pd.DataFrame(report.tables()["sweep"])["reduced.rr"]) == 40


def test_lattice_offsets_are_linked_and_the_tolerance_meets_each_target(corpus):
    report = bkg.audit(corpus, Lattice(), target_frr=[0.05, 0.4], **QUICK)
    assert verdicts(report) == ["broken"] * 3
    tables = {name: pd.DataFrame(rows) for name, rows in report.tables().items()}
    assert np.allclose(tables["schemes"].frr, [0.05, 0.4], atol=0.08)
    assert tables["privacy"].set_index("attack").succeeded["learned-linking"].all()
    assert len(tables["subjects"]) == 80 and "best-first" in set(
        tables["attacks"].attack
    )


def test_the_sound_control_has_no_attack_found():
    readings, subjects = people(noise=0.001)
    report = bkg.audit(bkg.Corpus.from_arrays(5 * readings, subjects), Sound(), **QUICK)
    assert verdicts(report) == ["no-attack-found"] * 3
    assert report["schemes"][0]["rates"]["frr"] < 0.3


class IronMask:
    """A random rotation takes the reading to a codeword with 8 entries of ±1."""

    def enroll(self, readings, rng):
        mean = readings.mean(axis=0)
        word = self.decode(rng.normal(size=len(mean)))
        turn = np.linalg.qr(rng.normal(size=(len(mean), len(mean))))[0]
        gap = turn @ mean / np.linalg.norm(mean) - word / 8**0.5
        turn -= 2 * np.outer(gap, gap @ turn) / (gap @ gap)
        return (turn, hashlib.sha256(word.tobytes()).digest()), word

    def decode(self, values):
        return (np.sign(values) * (abs(values) >= np.sort(abs(values))[-8])).astype(int)

    def key_gen(self, reading, template):
        return self.decode(template[0] @ reading)


class CheckedIronMask(IronMask):
    def key_gen(self, reading, template):
        word = super().key_gen(reading, template)
        return word if hashlib.sha256(word.tobytes()).digest() == template[1] else None


class ListedIronMask(IronMask):
    """Its key is the entries' places, and then their signs."""

    def enroll(self, readings, rng):
        template, _ = super().enroll(readings, rng)
        return template, self.key_gen(readings.mean(axis=0), template)

    def key_gen(self, reading, template):
        word = super().key_gen(reading, template)
        return np.concatenate([np.flatnonzero(word), word[word != 0]])


class OpenIronMask(CheckedIronMask):
    elements = IronMask.key_gen


@pytest.fixture(scope="module")
def embeddings():
    """Simulated: they fill 48 of 128 directions, and have unit length."""
    readings, subjects = people(features=48, noise=0.2)
    readings = readings @ np.random.default_rng(1).normal(size=(48, 128))
    readings /= np.linalg.norm(readings, axis=1, keepdims=True)
    return bkg.Corpus.from_arrays(readings, subjects)


@pytest.mark.parametrize("scheme", [IronMask(), ListedIronMask(), OpenIronMask()])
def test_ironmask_falls_to_the_oracle(embeddings, scheme):
    found = bkg.audit(embeddings, scheme, folds=4, search=15)["schemes"][0]
    search = found["attacks"]["oracle-search"]
    assert found["strength"]["median_bits"] <= search["median_bits"] <= 14
    assert search["median_basis"] == "executed" and found["attacked"] == "generic"
    assert found["privacy"]["oracle-inversion"]["cosine"] > 0.8
    assert found["requirements"]["sbp"]["verdict"] == "broken"


def test_a_scheme_that_checks_gets_a_ceiling_and_is_asked_for_its_elements(embeddings):
    report = bkg.audit(embeddings, CheckedIronMask(), **QUICK)
    found, summary = report["schemes"][0], " ".join(str(report).split())
    ceiling = found["attacks"]["impostors"]["median_bits"]
    assert f"at most {ceiling:.1f} bits" in summary
    assert "elements(reading, template)" in summary
    assert found["requirements"]["wbp"]["verdict"] == "not-tested"


@pytest.mark.parametrize("uses_masks", [False, True])
def test_made_up_bits_are_of_the_same_type_as_real_ones(uses_masks):
    kinds, distinct = set(), set()

    class Noting(Signs):
        def key_gen(self, reading, template):
            kinds.add((type(reading), reading.dtype, reading.shape))
            distinct.add(reading.tobytes())
            return np.asarray(reading)

    scheme = Noting()
    scheme.uses_masks = uses_masks
    readings, subjects = people(features=64, noise=0.01)
    bkg.audit(bkg.Corpus.from_arrays(readings > 0, subjects), scheme, **QUICK)
    assert len(kinds) == 1 and len(distinct) > 10 * len(readings)


def test_error_rates_within_a_tolerance_are_numpys(corpus):
    scheme = Signs()
    scheme.within = 6
    signs = people()[0].reshape(40, 8, 24) > 0
    accepted = (signs[:, None, None, 0] != signs[None, :, 4:]).sum(axis=3) <= 6
    own = np.eye(40, dtype=bool)
    rates = bkg.audit(corpus, scheme, **QUICK)["schemes"][0]["rates"]
    assert rates["frr"] == pytest.approx(1 - accepted[own].mean())
    assert rates["far_random"] == pytest.approx(accepted[~own].mean())


def test_a_batch_form_takes_most_calls_and_changes_no_figure(corpus):
    rows = {"one": 0, "batch": 0}

    class Batched(Signs):
        name = "Signs"

        def key_gen(self, reading, template):
            rows["one"] += 1
            return reading > 0

        def key_gen_batch(self, readings, template):
            rows["batch"] += len(readings)
            return readings > 0

    plain, batched = (bkg.audit(corpus, s, **QUICK) for s in (Signs(), Batched()))
    assert plain.to_dict() == batched.to_dict()
    assert rows["batch"] > 10 * rows["one"]


def test_no_subject_is_scored_by_a_fit_that_saw_them(corpus):
    strangers = set()

    class Spy(Signs):
        def __init__(self):
            self.seen = set()

        def fit(self, subjects):
            self.seen.update(row.tobytes() for own in subjects for row in own)
            assert len(self.seen) == 30 * 8

        def enroll(self, readings, rng):
            strangers.update({readings[0].tobytes()} - self.seen)
            readings[:] = 0  # It has a copy, so this harms nothing.
            return None, [1] * 24

    spy = Spy()
    bkg.audit(corpus, spy, **QUICK)
    assert {row.tobytes() for row in people()[0][::8]} <= strangers and not spy.seen


@pytest.mark.parametrize("method", ["fit", "enroll", "key_gen"])
def test_an_exception_arrives_with_its_traceback(corpus, method):
    def fault_of_my_own(*arguments):
        raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine") as raised:
        bkg.audit(corpus, type("Faulty", (Signs,), {method: fault_of_my_own})())
    assert traceback.extract_tb(raised.tb)[-1].name == "fault_of_my_own"


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"enroll": lambda *_: np.zeros(3)}, r"return \(template, key\)"),
        ({"enroll": lambda *_: (object(), [1])}, "cannot read"),
        ({"key_gen": lambda *_: [0.5]}, "whole numbers"),
        ({"key_gen": lambda *_: "ab12"}, "as bytes"),
        ({"key_gen": lambda *_: [1]}, "has 1 elements.* 24"),
        ({"key_gen_batch": lambda *_: []}, "one key a reading"),
        ({"key_gen_batch": lambda _, rows, t: rows[::-1] > 0}, "other keys than"),
        (
            {
                "enroll": lambda own, rows, _: (
                    setattr(own, "kept", rows[0]),
                    [1] * 24,
                ),
                "key_gen": lambda own, reading, _: reading == own.kept,
            },
            "kept in the object",
        ),
        ({"tolerance_range": (3, 1)}, "low <= high"),
    ],
)
def test_a_result_of_the_wrong_kind_is_explained(corpus, members, cause):
    with pytest.raises(bkg.InputError, match=cause):
        bkg.audit(corpus, type("Odd", (Signs,), members)())


def test_a_template_is_copied_and_cannot_be_changed(corpus):
    class Buffered(Lattice):
        name, buffer = "Lattice", np.empty(24)

        def enroll(self, readings, rng):
            self.buffer[:], key = super().enroll(readings, rng)
            return self.buffer, key

    class Changing(Lattice):
        def key_gen(self, reading, offsets):
            offsets -= reading
            return np.round(offsets)

    plain, buffered = (bkg.audit(corpus, s, **QUICK) for s in (Lattice(), Buffered()))
    assert plain.to_dict() == buffered.to_dict()
    with pytest.raises(ValueError, match="read-only"):
        bkg.audit(corpus, Changing(), **QUICK)


@pytest.mark.parametrize("spell", [np.array, np.uint8, np.ndarray.tolist])
@pytest.mark.parametrize(("repeats", "broken"), [(1, ["sbp"]), (8, ["wbp", "sbp"])])
def test_a_commitment_leaks_however_it_spells_its_bits(spell, repeats, broken):
    class Commitment:
        def enroll(self, readings, rng):
            key = rng.random(256 // repeats) < 0.5
            return spell(np.repeat(key, repeats) ^ readings[0]), key

        def key_gen(self, reading, template):
            votes = (reading != template).reshape(-1, repeats)
            return votes.mean(axis=1) > 0.5

    readings, subjects = people(features=256, noise=0.02)
    chips = bkg.Corpus.from_arrays(readings > 0, subjects)
    found = bkg.audit(chips, Commitment(), folds=4, search=4)["schemes"][0]
    assert all(found["requirements"][name]["verdict"] == "broken" for name in broken)


@pytest.mark.parametrize("option", [{"folds": -1}, {"search": 300}, {"budget": 0.5}])
def test_a_bad_option_is_named(corpus, option):
    with pytest.raises(bkg.InputError, match=f"{next(iter(option))} must be a whole"):
        bkg.audit(corpus, "biohashing", **option)


def test_ctrl_c_stops_the_work_while_other_threads_run(corpus):
    calls = []

    class Slow(Signs):
        def key_gen(self, reading, template):
            calls.append(time.sleep(0.01))

    # A shell's background job starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    eyes = bkg.Corpus.simulate("iris", subjects=30, samples=6)
    for work in (lambda: bkg.calibrate(eyes), lambda: bkg.audit(corpus, Slow())):
        # The timer fires only if the interpreter is released.
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            work()
    made = len(calls)
    time.sleep(0.1)
    assert len(calls) == made < 10_000


def test_progress_reaches_its_total(corpus):
    steps = []
    bkg.audit(corpus, "biohashing", progress=lambda *step: steps.append(step), **QUICK)
    assert steps[-1] == ("biohashing", 48, 48)


def test_a_report_is_saved_and_shown_with_names_as_text(corpus, tmp_path):
    mine = type("Mine", (Signs,), {"name": "<b>&_"})
    report = bkg.audit(corpus, [mine(), mine(), "fuzzy-vault"], **QUICK)
    assert [s["name"] for s in report["schemes"]] == [
        "<b>&_",
        "<b>&_ (2)",
        "fuzzy-vault",
    ]
    for name in ("r.html", "r.tex", "r.json", "plots"):
        report.save(tmp_path / name)
    for page in ((tmp_path / "r.html").read_text(), report._repr_html_()):
        assert "<svg" in page and "&lt;b&gt;" in page and "<b>" not in page
    assert r"\&\_" in (tmp_path / "r.tex").read_text()
    assert (tmp_path / "plots/simulated-trade-off-strength.svg").exists()
    assert "replay" in report.text() and "replay" not in str(report)
    assert pickle.loads(pickle.dumps(report))._repr_html_() == report._repr_html_()
    (tmp_path / "paper.tex").write_text("my paper")
    with pytest.raises(FileExistsError, match="paper.tex"):
        report.save(tmp_path / "paper.tex")
