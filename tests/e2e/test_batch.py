"""`maskwright batch`."""

import gzip
import json
import subprocess
import time

import pytest

from programs import BUILD, NEVER_END, maskwright, schema_format

HELLO = [{"role": "user", "content": "Hello"}]


def line(custom_id, url="/v1/chat/completions", **body):
    return json.dumps({"custom_id": custom_id, "method": "POST", "url": url, "body": body})


class Job:
    def __init__(self, folder, model):
        self.input, self.output = folder / "in.jsonl", folder / "out.jsonl"
        self.arguments = ["batch", "--model", model, "--threads", "1"]
        self.arguments += ["--input", self.input, "--output", self.output]

    def run(self, lines=None):
        if lines is not None:
            self.input.write_text("\n".join(lines))
        return maskwright(*self.arguments)

    def results(self):
        return [json.loads(text) for text in self.output.read_bytes().splitlines()]


@pytest.fixture
def job(tmp_path, tiny_model):
    return Job(tmp_path, tiny_model)


def test_each_line_gets_its_result_or_its_error_in_order(job):
    done = job.run(
        [
            "\ufeff" + line("chat", messages=HELLO, response_format=schema_format({"const": 7})),
            "{not json",
            "\r",
            line("text", "/v1/completions", prompt="a", guided_choice=["b"]) + "\r",
            line("response", "/v1/responses", input="a", guided_choice=["c"]),
            line("chat", messages=HELLO),
            line("route", "/v1/embeddings"),
            line("schema", messages=HELLO, response_format=schema_format(False)),
            line("stream", messages=HELLO, stream=True),
        ]
    )
    assert done.returncode == 0
    assert "[####################] 8 of 8" in done.stderr
    assert "3 succeeded and 5 failed" in done.stderr
    chat, syntax, text, response, twice, route, schema, stream = results = job.results()
    assert {tuple(result) for result in results} == {("id", "custom_id", "response", "error")}
    assert (chat["error"], chat["response"]["status_code"]) == (None, 200)
    assert chat["response"]["body"]["choices"][0]["message"]["content"] == "7"
    assert text["response"]["body"]["choices"][0]["text"] == "b"
    assert response["response"]["body"]["output"][0]["content"][0]["text"] == "c"
    assert (syntax["custom_id"], syntax["response"]) == (None, None)
    assert twice["error"]["message"].startswith("line 6: custom_id")
    assert (route["custom_id"], route["error"]["param"]) == ("route", "url")
    assert (schema["error"]["code"], schema["response"]["status_code"]) == ("unsatisfiable", 400)
    assert stream["error"]["param"] == "stream"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_as_windows_editors_save_it(job, encoding):
    lines = [line(name, messages=HELLO, guided_choice=["é"]) for name in "ab"]
    job.input.write_text("\n" + "\n\n".join(lines), encoding, newline="\r\n")
    assert "2 succeeded and 0 failed" in job.run().stderr
    assert [result["custom_id"] for result in job.results()] == ["a", "b"]


@pytest.mark.parametrize(
    "save",
    [
        lambda lines: gzip.compress("\n".join(lines).encode()),
        lambda lines: "\r".join(lines).encode(),
        lambda lines: json.dumps([json.loads(text) for text in lines], indent=2).encode(),
    ],
)
def test_a_file_in_any_form_that_check_reads(job, save):
    job.input.write_bytes(save([line(name, messages=HELLO, max_tokens=1) for name in "ab"]))
    assert "2 succeeded and 0 failed" in job.run().stderr
    job.output.write_bytes(job.output.read_bytes()[:-9])
    assert "resuming after 1" in job.run().stderr
    assert [result["custom_id"] for result in job.results()] == ["a", "b"]


def test_damaged_gzip_is_refused_before_anything_runs(job):
    job.input.write_bytes(gzip.compress(line("a", messages=HELLO).encode())[:-12])
    done = job.run()
    assert (done.returncode, job.output.exists()) == (2, False)
    assert "gzip" in done.stderr


def test_after_a_kill_no_line_is_lost_or_repeated(job):
    ids = [f"r{i}" for i in range(200)]
    lines = [line(name, messages=HELLO, max_tokens=30, logit_bias=NEVER_END) for name in ids]
    job.input.write_text("\n".join([*lines, lines[0]]))
    with subprocess.Popen(
        [BUILD / "maskwright", *job.arguments], stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None and not (job.output.exists() and job.output.stat().st_size):
            time.sleep(0.002)
        process.kill()
    survived = job.output.read_bytes()
    assert 0 < survived.count(b"\n") < len(ids)
    assert job.run().returncode == 0
    assert job.output.read_bytes().startswith(survived[: survived.rindex(b"\n")])
    assert [result["custom_id"] for result in job.results()] == [*ids, "r0"]
    assert [bool(result["error"]) for result in job.results()] == [False] * len(ids) + [True]


@pytest.mark.parametrize("cut", [1, 2, 100])
def test_a_result_that_was_cut_short_is_made_again(job, cut):
    job.run([line(name, messages=HELLO, max_tokens=1) for name in "ab"])
    whole = job.output.read_bytes()
    job.output.write_bytes(whole[:-cut])
    assert "resuming after 1" in job.run().stderr
    assert [result["custom_id"] for result in job.results()] == ["a", "b"]

    whole = job.output.read_bytes()
    assert (job.run().returncode, job.output.read_bytes()) == (0, whole)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_results_of_the_first_release_are_resumed(job, encoding):
    """The ids are stored in users' files, so they depend on nothing that may change."""
    first, second = "batch_req_1_1_87414dc96ab1e3e6", "batch_req_1_3_90eee06f0701fc05"
    earlier = (
        f'{{"id":"{first}","custom_id":"é","response":{{"status_code":200,"request_id":"{first}",'
        '"body":{}},"error":null}\n'
        f'{{"id":"{second}","custom_id":null,"response":null,"error":{{"message":"line 3"}}}}\n'
    ).encode()
    job.output.write_bytes(earlier)
    lines = [
        '{"custom_id": "é", "url": "/v1/completions", "body": {"prompt": "a"}} \t',
        "",
        " {not json",
        line("new", messages=HELLO, max_tokens=1),
    ]
    job.input.write_text("\n".join(lines), encoding, newline="\r\n")
    assert "resuming after 2" in job.run().stderr
    assert job.output.read_bytes().startswith(earlier)
    assert [result["custom_id"] for result in job.results()] == ["é", None, "new"]


def test_an_output_that_holds_anything_else_is_left_alone(job):
    job.run([line("a", messages=HELLO, max_tokens=1)])
    for content in [job.output.read_bytes(), b"my notes"]:
        job.output.write_bytes(content)
        done = job.run([line("a", messages=HELLO, max_tokens=2)])
        assert (done.returncode, job.output.read_bytes()) == (2, content)
        assert "is not a result for" in done.stderr


def test_a_missing_input_is_named_and_makes_no_output(job):
    done = job.run()
    assert (done.returncode, job.output.exists()) == (2, False)
    assert "in.jsonl" in done.stderr
