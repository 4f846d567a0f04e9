<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="star" routing="Floyd">
    <host id="n0" speed="1Gf" />
    <host id="n1" speed="1Gf" state_file="once.profile" />
    <host id="n2" speed="1Gf" state_file="often.profile" />
    <host id="n3" speed="1Gf" speed_file="load.profile" />
    <host id="n4" speed="1Gf" />
    <router id="hub" />
    <link id="l0" bandwidth="100MBps" latency="50us" />
    <link id="l1" bandwidth="100MBps" latency="50us" />
    <link id="l2" bandwidth="100MBps" latency="50us" />
    <link id="l3" bandwidth="100MBps" latency="50us" />
    <link id="l4" bandwidth="100MBps" latency="50us" state_file="link.profile" />
    <route src="n0" dst="hub">
      <link_ctn id="l0" />
    </route>
    <route src="n1" dst="hub">
      <link_ctn id="l1" />
    </route>
    <route src="n2" dst="hub">
      <link_ctn id="l2" />
    </route>
    <route src="n3" dst="hub">
      <link_ctn id="l3" />
    </route>
    <route src="n4" dst="hub">
      <link_ctn id="l4" />
    </route>
  </zone>
</platform>
