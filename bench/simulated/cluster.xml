<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- One rank to a node, and a switch that never limits. A message crosses two links, and so takes 2 microseconds to arrive. -->
<platform version="4.1">
  <cluster id="cluster" prefix="node-" suffix="" radical="0-1023" speed="1Gf" bw="10GBps" lat="1us" sharing_policy="SPLITDUPLEX"/>
</platform>
