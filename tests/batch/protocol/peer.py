"""A scheduler on libzmq that rejects every job, and misbehaves as told: ENDPOINT [QUIRK [TEXT]].

Its first line is the address that it has bound. A quirk shows at the first submission.
"""

import json
import os
import sys
import time

import zmq

endpoint, quirk, text = (sys.argv[1:] + ["", ""])[:3]
socket = zmq.Context().socket({"router": zmq.ROUTER, "publisher": zmq.PUB}.get(quirk, zmq.REP))
if quirk == "heartbeats":
    socket.heartbeat_ivl, socket.heartbeat_timeout = 50, 1000
if quirk == "password":
    socket.plain_server = True
socket.bind(endpoint)
print(socket.last_endpoint.decode(), flush=True)
if quirk == "publisher":
    time.sleep(100)

while True:
    *envelope, body = socket.recv_multipart()
    request = json.loads(body)
    now, events = request["now"], request["events"]
    jobs = [event["data"]["job"] for event in events if event["type"] == "JOB_SUBMITTED"]
    decisions = []
    for job in jobs:
        decisions.append(("SET_JOB_METADATA", {"job_id": job["id"], "metadata": job.get("note", "")}))
        decisions.append(("REJECT_JOB", {"job_id": job["id"]}))
    decisions = [{"timestamp": now, "type": kind, "data": data} for kind, data in decisions]
    frames = [json.dumps({"now": now, "events": decisions}, ensure_ascii=False).encode()]
    if jobs and quirk == "dies":
        os._exit(7)
    if jobs and quirk == "dies-leaving-child":
        if os.fork() == 0:
            time.sleep(100)
        os._exit(7)
    if jobs and quirk == "thinks":
        print("thinking", os.getpid(), flush=True)
        time.sleep(100)
    if jobs and quirk == "heartbeats":
        time.sleep(1.5)
    if jobs and quirk == "says":
        frames = [text.encode()]
    if jobs and quirk == "two-frames":
        frames.append(b"more")
    socket.send_multipart(envelope + frames)
    if events[-1]["type"] == "SIMULATION_ENDS":
        break
