"""Whatever a program does, it gets a clear status and the run goes on."""

import json
import math
import shlex
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import svm_oracle as so
from processes import has_ended
from svm_oracle.candidates.interface import Request
from svm_oracle.candidates.programs import conversation, messages, program
from svm_oracle.cli import run

ADAPTER = Path(__file__).with_name("moody_adapter.py")
SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "protocol.schema.json").read_text())
GREETING = {"protocol": 1, "name": "moody", "version": "2.5"}


def command(*moods, **greeting):
    return shlex.join([sys.executable, "-S", str(ADAPTER), json.dumps(GREETING | greeting), *moods])


def started(*moods, **greeting):
    return closing(so.Program(command(*moods, **greeting)).start(time_limit=2))


def request(C=1, X=((1,), (-1,)), y=(1, -1), **keywords):
    problem = so.Problem(X, y, C, **keywords)
    return Request(problem=problem, declaration=so.Declaration(), queries=problem.X)


def test_the_published_schema_is_current_and_tells_the_messages_apart():
    assert SCHEMA == json.loads(json.dumps(messages.schema()))
    jsonschema.validate(GREETING, SCHEMA)
    jsonschema.validate({"echo": 0.5, "w": [1, None], "b": "NaN"}, SCHEMA)
    for wrong in (GREETING | {"protocol": 2}, {"echo": 0.5, "bias": 1}, {"w": [1]}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, SCHEMA)


def test_the_greeting_gives_the_declaration_and_the_version():
    with started(declaration={"loss": "squared_hinge", "parameter": "1/nC"}) as session:
        profile = session.profile()
    assert profile.declaration == so.Declaration(loss="squared_hinge", parameter="1/nC")
    assert profile.versions == {"moody": "2.5"}


def test_floats_survive_the_round_trip_and_one_process_serves_every_case():
    random = np.random.default_rng(0)
    rows = random.standard_normal((2, 500)) * 10.0 ** random.integers(-300, 50, 500)
    rows[0, :2] = 5e-324, 0.1 + 0.2
    with started("fine") as session:
        first, second = (session.fit(request(X=rows)).answer for _ in range(2))
    assert first.w.tobytes() == rows[0].tobytes()
    assert first.b == second.b
    assert has_ended(first.b)


def test_no_echo_survives_16_digits():
    echoes = [conversation.echo_for(serial) for serial in range(1000)]
    assert len(set(echoes)) == 1000
    assert all(float(f"{echo:.16g}") != echo for echo in echoes)


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"y": ["no", "yes"]}, {"task": "c-svc", "C": 1, "y": [-1, 1]}),
        ({"C": math.inf}, {"task": "c-svc", "y": [1, -1]}),
        ({"task": "nu-svc", "nu": 0.3}, {"task": "nu-svc", "nu": 0.3, "y": [1, -1]}),
        ({"task": "one-class", "y": None}, {"task": "one-class", "nu": 0.5}),
        ({"task": "epsilon-svr", "y": [3, 7]}, {"task": "epsilon-svr", "C": 1, "epsilon": 0.1, "y": [3, 7]}),
        ({"kernel": "rbf", "gamma": 2}, {"task": "c-svc", "C": 1, "y": [1, -1], "kernel": "rbf", "gamma": 2}),
    ],
)
def test_a_request_holds_what_its_problem_has_and_no_more(given, sent):
    tasks = ["c-svc", "nu-svc", "one-class", "epsilon-svr"]
    with started("tells", tasks=tasks, kernels=["linear", "rbf"]) as session:
        line = json.loads(session.fit(request(**given)).output or "{}")
    jsonschema.validate(line, SCHEMA)
    always = {"echo": line["echo"], "kernel": "linear", "seed": 0, "X": [[1], [-1]], "queries": [[1], [-1]]}
    assert line == always | sent


def test_it_is_asked_only_what_its_greeting_offers():
    by_class = request(X=[[1], [2], [-1]], y=[1, 1, -1], sample_weight=[3, 3, 2])
    by_row = replace(by_class, problem=replace(by_class.problem, sample_weight=[3, 4, 2]))
    with started("tells") as plain, started("tells", weights="class") as classes:
        for asked in (by_class, request(kernel="rbf"), request(task="nu-svc"), replace(request(), batch=1)):
            assert plain.fit(asked).ending == "unsupported"
        assert json.loads(classes.fit(by_class).output)["class_weight"] == [2, 3]
        assert classes.fit(by_row).ending == "unsupported"
    with started("tells", weights="sample") as rows:
        assert json.loads(rows.fit(by_row).output)["sample_weight"] == [3, 4, 2]


@pytest.mark.parametrize(
    ("mood", "ending", "words"),
    [
        ("chatters", "broken", "'optimization finished', which is not JSON"),
        ("endlessx", "broken", "without end"),
        ("endless" + " " * 9 + "\n", "broken", "without end"),
        ("endless{}\n", "broken", "missing required field `echo`"),
        ("quits", "broken", "ended without a reply"),
        ("rounds", "broken", "17 significant digits"),
        ('{"bias": 1}', "broken", "unknown field `bias`"),
        ('{"w": [[[1]]]}', "broken", "$.w[0]"),
        ('{"w": null}', "broken", "does not state f"),
        ('{"scores": [1]}', "broken", "scores has shape (1,), but must hold one number for each query"),
        ('{"w": [NaN]}', "malformed", "w holds NaN"),
        ('{"w": ["-Inf"]}', "malformed", "w holds infinity"),
        ('{"b": null}', "malformed", "b holds NaN"),
        ('{"error": "no step \\ud800"}', "raised", "no step ?"),
        ('{"unsupported": "too few rows"}', "unsupported", "too few rows"),
        ('{"w": 2}', "answered", ""),
    ],
)
def test_a_broken_adapter_is_told_from_a_wrong_solver_and_the_next_case_is_clean(mood, ending, words):
    with started(mood, "fine") as session:
        outcome = session.fit(request(1))
        assert (outcome.ending, words in outcome.message) == (ending, True), outcome.message
        assert session.fit(request(2)).answer.w == [1]


def test_a_second_reply_is_not_taken_for_the_next_case():
    with started("repeats", "fine") as session:
        assert [session.fit(request(C)).ending for C in (1, 2, 2)] == ["answered", "broken", "answered"]


@pytest.mark.parametrize(
    ("mood", "ending", "words"), [("dies", "died", "code 7"), ("hangs", "timeout", "2 s")]
)
def test_it_is_restarted_and_its_children_are_ended(mood, ending, words):
    with started(mood, "fine") as session:
        session.fit(request(2))  # a first fit is given longer
        outcome = session.fit(request(1))
        assert outcome.ending == ending
        assert words in outcome.message
        assert has_ended(outcome.output)
        assert session.fit(request(2)).ending == "answered"


def test_the_end_of_standard_error_stays_with_its_case():
    with started("complains", "fine") as session:
        loud, quiet = session.fit(request(1)), session.fit(request(2))
    assert loud.output.strip().endswith("x the end")
    assert len(loud.output) <= 4000
    assert quiet.output == ""


def test_an_adapter_that_never_works_is_named_and_not_restarted_for_ever():
    cases = [so.Problem([[k], [-1]], [1, -1]) for k in range(1, 6)]
    with started("chatters") as session:
        outcomes = [session.fit(replace(request(), problem=case)) for case in cases]
    assert [outcome.message.startswith("Not asked") for outcome in outcomes] == [False] * 3 + [True] * 2
    results = so.grade(so.Program(command("chatters")), cases=["five-point", "two-points"])
    assert [diagnosis.code for diagnosis in results.diagnoses] == ["broken-adapter"]
    assert results.counts == {"crash": 2}


def test_garbage_is_no_refusal_of_data_that_is_not_separable():
    adapter = so.Program(command("chatters", declaration={"form": "hard-margin"}))
    assert so.grade(adapter, cases=["five-point-hard"]).cases[0].status == "crash"


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (command(protocol=2), "It speaks protocol 2"),
        (command(declaration={"los": "hinge"}), "unknown field `los`"),
        (command(declaration={"parameter_factor": -1}), "must be a positive number"),
        (command(kernels=["sigmoid"]), "sigmoid"),
        (shlex.join([sys.executable, "-c", "print('Welcome')"]), "'Welcome', which is not JSON"),
        (shlex.join([sys.executable, "-c", "import absent"]), "No module named 'absent'"),
        (shlex.join([sys.executable, "-c", "input()"]), "no greeting"),
        ("no-such-program --flag", "There is no program 'no-such-program'"),
        (shlex.quote(str(ADAPTER)), "Put its interpreter first"),
        ("'unclosed", "No closing quotation"),
        (" ", "empty"),
    ],
)
def test_a_program_that_cannot_start_is_bad_input(typed, words, capsys, monkeypatch):
    monkeypatch.setattr(program, "GREETING_SECONDS", 1.5)
    assert run(["grade", "--command", typed, "--case", "five-point", "--time-limit", "1"]) == 2
    assert words in capsys.readouterr().err


def test_the_command_can_be_configured_and_its_replay_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("svm-oracle.toml").write_text(f"command = {json.dumps(command('fine'))}\ncase = ['five-point']")
    assert run(["grade", "--json", "-"]) == 1
    (case,) = json.loads(capsys.readouterr().out)["cases"]
    assert run([*shlex.split(case["replay"])[1:], "--json", "-"]) == 1
    assert json.loads(capsys.readouterr().out)["cases"][0]["candidate"]["w"] == case["candidate"]["w"]


def test_two_candidates_are_refused_and_an_adapter_is_never_overwritten(tmp_path, capsys):
    assert run(["grade", "--command", "Rscript", "adapter.R"]) == 2
    assert "quote a program together with its arguments" in capsys.readouterr().err
    (source := tmp_path / "adapter.py").write_text("pass")
    assert run(["grade", "--command", shlex.join([sys.executable, str(source)]), "--json", str(source)]) == 2
    assert source.read_text() == "pass"
