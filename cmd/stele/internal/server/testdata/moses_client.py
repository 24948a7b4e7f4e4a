"""Calls translate with Python's standard XML-RPC client. Takes the URLs of a chart model and a phrase model."""
import sys
import xmlrpc.client

chart, phrases = (xmlrpc.client.ServerProxy(url + "/RPC2") for url in sys.argv[1:])


def same(got, want):
    if got != want:
        raise AssertionError(f"got {got!r}, want {want!r}")


def spans(reply):
    return [(s["src-start"], s["src-end"], s["tgt-start"], s["tgt-end"]) for s in reply["align"]]


def refused(code, part, method, *params):
    try:
        method(*params)
    except xmlrpc.client.Fault as fault:
        same((fault.faultCode, part if part in fault.faultString else fault.faultString), (code, part))
    else:
        raise AssertionError(f"{params!r} was not refused")


same(chart.translate({"text": "le chat noir dort"}), {"text": "the black cat sleeps"})
same(chart.translate({"text": "", "align": True, "word-align": True, "sg": False}), {"text": "", "align": [], "word-align": []})
same(chart.translate({"text": "</value> &amp; 猫 ]]>"})["text"], "</value> &amp; 猫 ]]>")
same(xmlrpc.client.ServerProxy(sys.argv[1] + "/RPC2", encoding="iso-8859-1").translate({"text": "café"})["text"], "café")

reply = chart.translate({"text": "le chat noir dort chat", "align": "true", "word-align": "true", "report-all-factors": "true"})
same([(link["source-word"], link["target-word"]) for link in reply["word-align"]], [(0, 0), (1, 2), (2, 1), (3, 3), (4, 4)])
same(spans(reply), [(0, 3, 0, 3), (4, 4, 4, 4)])

reply = phrases.translate({"text": "chat noir", "align": True})
same((reply["text"], spans(reply)), ("jet black cat", [(1, 1, 0, 1), (0, 0, 2, 2)]))

best, second = chart.translate({"text": "chat", "nbest": 5, "nbest-distinct": True, "add-score-breakdown": True})["nbest"]
same((best["hyp"], second["hyp"], round(best["totalScore"] - second["totalScore"], 5)), ("cat", "tomcat", 0.7))
same("Cost= 0.2 " in best["fvals"], True)
for distinct in True, False:
    listed = [item["hyp"] for item in chart.translate({"text": "le chat noir dort", "nbest": 50, "nbest-distinct": distinct})["nbest"]]
    same(len(set(listed)) == len(listed), distinct)

marked = '<n translation="dog">chat</n>'
same(chart.translate({"text": marked, "xml-input": "exclusive"})["text"], "dog")
same("chat</n>" in chart.translate({"text": marked, "xml-input": "pass-through"})["text"], True)
refused(400, "sometimes", chart.translate, {"text": marked, "xml-input": "sometimes"})

first, second = (chart.translate({"text": "chat", "session-id": 1})["session-id"] for _ in range(2))
same((first, second), (2, 3))
same(chart.translate({"text": "chat", "session-id": first}), {"text": "cat", "session-id": first})
same(chart.close_session({"session-id": first}), "Session closed")

refused(400, '"text" is missing', chart.translate, {})
refused(400, "one struct", chart.translate)
refused(400, "must be a string", chart.translate, {"text": ["chat"]})
refused(400, "whole number", chart.translate, {"text": "chat", "nbest": "many"})
refused(400, "from 1 to 1000", chart.translate, {"text": "chat", "nbest": 1001})
refused(400, '"sg" is not supported', chart.translate, {"text": "chat", "sg": "true"})
refused(400, '"weights" is not supported', chart.translate, {"text": "chat", "weights": "LM0=1"})
refused(400, '"updater"', chart.updater, {"source": "a"})
refused(413, "5001 characters", chart.translate, {"text": "a" * 5001})
