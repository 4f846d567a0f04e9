<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-5" speed="1Gf" core="2"
    bw="100MBps" lat="50us" bb_bw="300MBps" bb_lat="0us" />
</platform>
