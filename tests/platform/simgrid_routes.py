"""Prints as JSON the routes that SimGrid finds between the hosts named on standard input."""

import json
import os
import sys

import simgrid

engine = simgrid.Engine(["simgrid_routes", "--log=root.thresh:critical"])
engine.load_platform(sys.argv[1])
engine.netzone_root.seal()
hosts = [simgrid.Host.by_name(name) for name in json.load(sys.stdin)]
routes = []
for source in hosts:
    for destination in hosts:
        links, latency = source.route_to(destination)
        routes.append({"links": [[link.name, link.bandwidth] for link in links], "latency": latency})
print(json.dumps(routes), flush=True)
# SimGrid's own clean-up can crash when no simulation has run.
os._exit(0)
