"""Look-alikes of what experiment programs write. Each holds the same three trials, the second one missed."""

import json

import pytest

from inducta.learning.trials import read_trials

SCREENS = [
    {"trial_index": 0, "stimulus": "<p>Press a key</p>", "key_press": 32, "rt": 5000},
    {"trial_index": 1, "stimulus": "x", "key_press": 65, "rt": 500, "correct": True},
    {"trial_index": 2, "stimulus": "+", "key_press": None, "rt": None},
    {"trial_index": 3, "stimulus": "y", "key_press": -1, "rt": -1, "correct": False},
    {"trial_index": 4, "stimulus": "x", "key_press": 66, "rt": 700, "correct": False},
]


def frame(level, **fields):
    lines = [f"Level: {level}", "*** LogFrame Start ***", *(f"{k}: {v}" for k, v in fields.items())]
    return "".join("\t" * (level - 1) + line + "\r\n" for line in [*lines, "*** LogFrame End ***"])


def eprime_trial(stimulus, key, score, time):
    return frame(
        3, Stim=stimulus, **{"Probe.RESP": key, "Probe.CRESP": "a", "Probe.ACC": score, "Probe.RT": time}
    )


EXPORTS = {
    "jsPsych 6": (json.dumps(SCREENS).encode(), {}),
    "JATOS": (f"{json.dumps(SCREENS[:2])}\n{json.dumps(SCREENS[2:])}\n".encode(), {}),
    "jsPsych 8": (
        b'"trial_type","trial","stimulus","response","rt","correct"\n'
        b'"html","NaN","<p style=""a,b"">","null","null",""\n'
        b'"k","NaN","x","a","500","true"\n"k","NaN","y","null","null","false"\n"k","1","x","b","700","false"',
        {},
    ),
    "PsychoPy": (
        "stim,resp.keys,resp.corr,resp.rt,loop.resp.keys,loop.resp.corr,intro.keys,\n,,,,,,space,\n"
        "x,\"['a', 'space']\",1,\"[0.5, 0.9]\",a,1,,\ny,None,0,,None,0,,\nx,b,0,0.7,b,0,,\n".encode(
            "utf-8-sig"
        ),
        {},
    ),
    "Gorilla": (
        b"Participant Private ID,Trial Number,Zone Type,Reaction Time,Response,Correct,picture,note\n"
        b'7,BEGIN TASK,,,,0,,\n7,1,audio,1,AUDIO STARTED,0,x,"two\nlines"\n7,1,keyboard,500,a ,1,x,\n'
        b"7,2,keyboard,3000,,0,y,\n7,3,keyboard,700,b,0,x,\n7,END TASK,,,,0,,\nEND OF FILE,,,,,,,\n",
        {"columns": {"stimulus": "picture"}, "where": {"zone type": "keyboard"}},
    ),
    "E-Prime log": (
        (
            "*** Header Start ***\r\nSubject: 7\r\nSessionTime: 10:15:00\r\n*** Header End ***\r\n"
            + frame(2, Procedure="Welcome")
            + eprime_trial("x", "a", 1, 500)
            + eprime_trial("y", "", 0, 0)
            + eprime_trial("x", "b", 0, 700)
            + frame(2, Procedure="Main", Block=4)
            + frame(1, Subject=7)
        ).encode("utf-16"),
        {"where": {"Block": 4, "SessionTime": "10:15:00"}},
    ),
    "E-DataAid": (
        b"STRING\tSTRING\tSTRING\tSTRING\tSTRING\rSUBJECT\tVARIABLE\tVARIABLE\tVARIABLE\tVARIABLE\r1\t2\t2\t2\t2\r"
        b"Subject\tStim[Trial]\tP.RESP\tP.ACC\tP.RT\r7\tNULL\tNULL\tNULL\tNULL\r"
        b"7\tx\ta\t1\t500\r7\ty\t\t0\t0\r7\tx\tb\t0\t700\r",
        {},
    ),
    "OpenSesame": (
        b"acc,accuracy,correct,response,response_time,stimulus,subject_nr\n"
        b"100,1,undefined,a,500,x,7\n50,0,undefined,None,2000,y,7\n33,0,undefined,b,700,x,7\n",
        {},
    ),
    "lab.js": (
        "sender,,ended_on,duration,stimulus,response,correct,meta\n"
        '説明、はじめに,,response,900,,続ける,,"{""a"":1,""b"":2}"\n課題,,response,500,x,a,true,\n'
        "sender,,ended_on,duration,stimulus,response,correct,meta\n"
        "課題,,timeout,2000,y,,,\n課題,,response,700,x,b,false,\nloop,,completion,9000,,,,\n".encode("cp932"),
        {"where": {"sender": "課題"}},
    ),
    "BIDS": (
        b"onset\ttrial_type\tstimulus\tResponse\tresponse_time\tCorrect\n1\tt\tx\ta\t0.5\t1.000\n"
        b"2\tt\tn/a\tn/a\tn/a\tn/a\n3\tt\ty\t-\t0.000\t-1\n4\tt\tx\tb\t0.7\t0\n",
        {},
    ),
}


@pytest.mark.parametrize("program", EXPORTS)
def test_each_program_s_file_gives_the_same_trials(tmp_path, program):
    content, options = EXPORTS[program]
    (tmp_path / "7.txt").write_bytes(content)
    trials = read_trials(tmp_path / "7.txt", **options)
    assert trials["participant"].tolist() == ["7"] * 3
    assert trials["stimulus"].tolist() == ["x", "y", "x"]
    assert trials["response"].fillna("missed").tolist() == ["a", "missed", "b"]
    assert trials["correct"].fillna(9).tolist() == [1, 9, 0]
    assert trials["rt"].fillna(9).tolist() == [0.5, 9, 0.7]
