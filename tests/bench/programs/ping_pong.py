"""The twin of ping_pong.ts. Prints the makespan."""

import sys

from simgrid import Actor, Engine, Host, Mailbox

PAIRS, ROUNDS = 500, 100


def serve(ping, pong, size):
    for number in range(ROUNDS):
        ping.put(number, size)
        pong.get()


def answer(ping, pong, size):
    for _ in range(ROUNDS):
        pong.put(ping.get(), size)


engine = Engine(sys.argv)
engine.load_platform("platform.xml")
for pair in range(PAIRS):
    shared = Mailbox.by_name(f"ping-{pair}"), Mailbox.by_name(f"pong-{pair}"), 1000 + 100 * pair
    Actor.create(f"ping-{pair}", Host.by_name(f"n{2 * pair}"), serve, *shared)
    Actor.create(f"pong-{pair}", Host.by_name(f"n{2 * pair + 1}"), answer, *shared)
engine.run()
print(repr(Engine.clock))
