"""The programs of twins.ts, for SimGrid. Prints the dates that one of them marks, as JSON."""

import json
import sys

from simgrid import (Actor, Engine, Host, Mailbox, NetworkFailureException, TimeoutException,
                     this_actor)

marks = {}
box = Mailbox.by_name


def mark(label):
    marks[label] = Engine.clock


def spawn(host, body, *args):
    return Actor.create("actor", Host.by_name(f"n{host}"), body, *args)


def deaths():
    def compute(label, flops):
        this_actor.execute(flops)
        mark(f"{label} done")

    def lead():
        children = [spawn(host, compute, f"{host} {size}", size * 4e8)
                    for host in (2, 1, 3) for size in (1, 5)]
        for at, child in enumerate(children):
            child.join()
            mark(f"joined {at}")

    spawn(0, lead)


def cut_off():
    def send(me, mailbox, size):
        try:
            box(mailbox).put(1, size)
            mark(f"{me} has sent")
        except NetworkFailureException:
            mark(f"{me} has lost its receiver")

    def receive(me, mailbox):
        try:
            box(mailbox).get()
            mark(f"{me} has received")
        except NetworkFailureException:
            mark(f"{me} has lost its sender")

    for at, (source, destination) in enumerate([(0, 1), (1, 0), (2, 3), (0, 2), (3, 0), (0, 3)]):
        spawn(source, send, at, f"box {at}", 10**8)
        spawn(destination, receive, at, f"box {at}")


def retries():
    def send():
        attempt = 0
        for message in range(8):
            while True:
                attempt += 1
                try:
                    box("far").put(message, 3 * 10**7)
                    break
                except NetworkFailureException:
                    mark(f"attempt {attempt} fails")
                    this_actor.sleep_for(0.21)
            mark(f"message {message} is sent")
            this_actor.execute(2e8)

    def receive():
        count = 0
        while count < 8:
            try:
                box("far").get()
                count += 1
            except NetworkFailureException:
                pass

    spawn(3, send)
    spawn(4, receive)


def lost_tasks():
    def work(host):
        while True:
            try:
                task = box(f"to {host}").get()
            except NetworkFailureException:
                continue
            this_actor.execute(2.3e8 + task * 1e7)
            mark(f"{host} has done {task}")

    def lead(host):
        worker = spawn(host, work, host)
        for task in range(6):
            try:
                box(f"to {host}").put(task, 10**7, 1.0)
            except NetworkFailureException:
                mark(f"{host} has lost {task}")
                this_actor.sleep_for(0.3)
            except TimeoutException:
                mark(f"{host} has not taken {task}")
        worker.kill()

    for host in range(1, 5):
        spawn(0, lead, host)


def respawns():
    done = []

    def work():
        while len(done) < 12:
            this_actor.execute(3.3e8)
            done.append(1)
            mark(f"step {len(done)}")

    def watch():
        life = 0
        while len(done) < 12:
            life += 1
            spawn(2, work).join()
            mark(f"life {life} ends")
            this_actor.sleep_for(0.25)

    spawn(0, watch)


engine = Engine(sys.argv)
engine.load_platform(sys.argv[1])
globals()[sys.argv[2]]()
engine.run()
print(json.dumps(marks))
