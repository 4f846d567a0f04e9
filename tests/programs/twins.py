"""The programs of twins.ts, for SimGrid. Prints the dates that one of them marks, as JSON."""

import json
import sys

from simgrid import (Actor, Barrier, Comm, Engine, Host, Mailbox, Mutex, NetworkFailureException,
                     Semaphore, TimeoutException, this_actor)

marks = {}
box = Mailbox.by_name


def mark(label):
    marks[label] = Engine.clock


def spawn(host, body, *args):
    return Actor.create("actor", Host.by_name(f"n{host}"), body, *args)


def ping_pong():
    sizes = [0, 1, 257, 258, 1420, 9376, 65472, 65473, 10**6, 10**8]

    def serve():
        for size in sizes:
            box("ping").put(size, size)
            mark(f"sent {size}")
            box("pong").get()
            mark(f"answered {size}")

    def answer():
        for size in sizes:
            this_actor.execute(1e5)
            box("pong").put(box("ping").get(), size)

    spawn(0, serve)
    spawn(1, answer)


def master_workers():
    def work(worker):
        this_actor.sleep_for(worker * 1e-3)
        while (task := box("tasks").get()) >= 0:
            this_actor.execute(1e8 + task * 7919 % 101 * 1e7)
            mark(f"task {task} by {worker}")

    def lead():
        for task in range(30):
            box("tasks").put(task, 10**6 + 1000 * task)
        for _ in range(5):
            box("tasks").put(-1, 0)
        mark("master")

    spawn(0, lead)
    for worker in range(5):
        spawn(1 + worker % 2, work, worker)


def all_to_all():
    def exchange(me):
        others = [other for other in range(6) if other != me]
        this_actor.sleep_for(me * 1.3e-3)
        receives = [box(f"{other}-{me}").get_async() for other in others]
        sends = [box(f"{me}-{other}").put_async(me, 10**5 * (1 + 7 * me + other)) for other in others]
        for left in range(len(sends), 0, -1):
            del sends[Comm.wait_any(sends)]
            mark(f"{me} has {left - 1} left")
        Comm.wait_all([comm for comm, _ in receives])
        mark(f"{me} done")

    for me in range(6):
        spawn(me, exchange, me)


def synchronization():
    mutex, semaphore, barrier = Mutex(), Semaphore(2), Barrier(5)

    def work(me):
        for step in range(3):
            this_actor.execute(1e7 * (1 + (3 * me + step) % 5))
            semaphore.acquire()
            this_actor.sleep_for(0.023 + me * 1e-3)
            semaphore.release()
            mutex.lock()
            this_actor.execute(1.7e7)
            mark(f"{me} holds at {step}")
            mutex.unlock()
            barrier.wait()
            mark(f"{me} passes {step}")

    for me in range(5):
        spawn(me % 2, work, me)


def time_outs():
    def send():
        try:
            box("nobody").put(1, 100, 0.25)
        except TimeoutException:
            mark("nobody came")
        sending = box("late").put_async(1, 10**8)
        if Comm.wait_any_for([sending], 0.5) < 0:
            mark("not yet")
        sending.wait()
        mark("sent")
        box("late").put_init(2, 10**6).detach()
        mark("posted")

    def receive():
        this_actor.sleep_for(0.5)
        box("late").get()
        if Semaphore(0).acquire_timeout(0.125):
            mark("no permit")
        box("late").get()
        mark("received")

    spawn(0, send)
    spawn(1, receive)


def life_cycle():
    def compute(label, flops):
        this_actor.execute(flops)
        mark(label)

    def send():
        box("doomed").put(1, 10**9)

    def receive():
        try:
            box("doomed").get()
        except NetworkFailureException:
            mark("cut off")

    def lead():
        children = [spawn(1, compute, f"child {index}", 1e9 * (index + 1)) for index in range(4)]
        sender = spawn(2, send)
        spawn(3, receive)
        background = this_actor.exec_async(3e9)
        children[0].join()
        mark("joined")
        children[3].kill()
        sender.kill()
        children[2].join()
        background.wait()
        mark("over")

    spawn(0, lead)


engine = Engine(sys.argv)
engine.load_platform(sys.argv[1])
globals()[sys.argv[2]]()
engine.run()
print(json.dumps(marks))
