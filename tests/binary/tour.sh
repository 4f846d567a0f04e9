# Runs each main command of the program $1 once, in the current folder.
set -e
program=$1
prony() { "$program" "$@"; }
prony examples .
prony check batch-cluster.xml jobs.json
prony route -p flat.xml node-0 node-9
prony replay -p fat-tree.xml --paje halo.paje halo.trace
prony batch -p batch-cluster.xml -w jobs.json --scheduler fcfs.ts -e plug-in
prony convert site.swf -o site.json
prony run -p flat.xml halo.ts -- 2 2
echo '{"command": "run", "args": ["-p", "flat.xml", "master-workers.ts"]}' > one.json
prony sweep one.json -o study
prony report plug-in halo.paje study -o all.html
prony types
prony crashes .
prony ps
prony --licenses
