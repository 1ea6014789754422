<?xml version="1.0" encoding="UTF-8"?>
<report version="1">
  <experiment wall_seconds="0.755722045" processes="1" threads="2" complete="true" repeats="1" command="triangular"/>
  <finding rank="1" id="9d844a77d09a" property="waits" severity="0.319582325" confidence="1" gain_seconds="0.241515408">
    <location file="examples/triangular.c" line="13" function="main"/>
    <argument name="r" value="parallel for at triangular.c:13"/>
    <argument name="e" value="experiment 1"/>
    <argument name="rank_basis" value="program"/>
    <message>parallel for loses 483 ms, or 32% of its time.</message>
    <advice>Act now.</advice>
    <hotspot function="main" seconds="0.47928" file="examples/triangular.c" line="16"/>
    <finding rank="1" id="c7e219ef5c12" property="one_is_slow" severity="0.317749975" confidence="1" gain_seconds="0.240130661">
      <location file="examples/triangular.c" line="13" function="main"/>
      <argument name="r" value="parallel for at triangular.c:13"/>
      <argument name="e" value="experiment 1"/>
      <argument name="t" value="thread 1"/>
      <argument name="rank_basis" value="program"/>
      <message>Thread 1 works for 737 ms, and the median for 497 ms.</message>
    </finding>
  </finding>
  <note property="several_runs">There are 7 runs.</note>
  <skipped property="waits_for_a_send" reason="no trace was recorded (--trace)"/>
</report>
